//! The right answer: all pairs, in f64.

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::{Body, Boundary, Neighbours, Pair, PairRule, Particles, Reach, Surroundings, rule};
use crate::formula::{Program, Vector};
use crate::patterns::Difference;
use crate::patterns::check::{Errors, Squares, sample};
use crate::random::{jitter, scramble};

/// Pair visits that one check may cost.
const BUDGET: u64 = 400_000_000;
/// Rounding grows chaotically, so a check follows no more steps than this.
const MOST_STEPS: u64 = 10;
const SAMPLE: u64 = 256;
/// A pair this close to the edge of the neighbourhood, relative to its radius, may fall on either side.
const DOUBT: f64 = 1e-5;

/// Particles in f64.
struct Exact<'a, R> {
    world: &'a Neighbours<R>,
    given: &'a Particles,
    interaction: Program,
    positions: Vec<DVec3>,
    velocities: Vec<DVec3>,
}

impl<'a, R: PairRule> Exact<'a, R> {
    fn new(world: &'a Neighbours<R>, given: &'a Particles) -> Self {
        let vectors = |values: &[[f32; 4]]| values.iter().map(|value| Vec3::from_slice(value).as_dvec3()).collect();
        Self {
            world,
            given,
            interaction: rule::interaction(&world.rule),
            positions: vectors(&given.positions),
            velocities: vectors(&given.velocities),
        }
    }

    fn shortest(&self, offset: DVec3) -> DVec3 {
        self.world.space.shortest_exactly(offset)
    }

    /// Of a particle's position in f32.
    fn resolution(&self, own: usize) -> f64 {
        f64::from(f32::EPSILON) * self.positions[own].abs().max(self.world.space.size.as_dvec3()).max_element()
    }

    fn tag(&self, particle: usize) -> f64 {
        self.given.positions[particle][3].into()
    }

    fn mass(&self, particle: usize) -> f64 {
        self.given.velocities[particle][3].into()
    }

    /// Every other particle, with its distance and that at which the neighbourhood ends.
    fn others(&self, own: usize) -> Vec<(usize, f64, f64)> {
        let distance = |other: usize| self.shortest(self.positions[own] - self.positions[other]).length();
        let mut all: Vec<_> = (0..self.positions.len())
            .filter(|&other| other != own && !self.world.excludes(own, other))
            .map(|other| (other, distance(other), 0.0))
            .collect();
        match self.world.reach {
            Reach::Fixed(cutoff) => all.iter_mut().for_each(|entry| entry.2 = cutoff.into()),
            Reach::Radii { .. } => all.iter_mut().for_each(|entry| entry.2 = self.tag(own) + self.tag(entry.0)),
            Reach::Nearest { k, .. } => {
                let mut edge = f64::MAX;
                if all.len() > k as usize {
                    let (nearer, next, _) = all.select_nth_unstable_by(k as usize, |a, b| a.1.total_cmp(&b.1));
                    edge = (nearer.iter().map(|entry| entry.1).fold(0.0, f64::max) + next.1) / 2.0;
                }
                all.iter_mut().for_each(|entry| entry.2 = edge);
            }
        }
        all
    }

    /// The sum of the forces on a particle, and that of their magnitudes.
    fn force(&self, own: usize) -> (DVec3, f64) {
        let mut sum = DVec3::ZERO;
        let mut magnitudes = 0.0;
        for (rank, (other, distance, edge)) in self.others(own).into_iter().enumerate() {
            if if let Reach::Nearest { k, .. } = self.world.reach { rank < k as usize } else { distance < edge } {
                let pair = Pair {
                    offset: Vector(self.shortest(self.positions[own] - self.positions[other]).into()),
                    squared: distance * distance,
                    tags: [self.tag(own), self.tag(other)],
                    masses: [self.mass(own), self.mass(other)],
                    velocity: Vector((self.velocities[own] - self.velocities[other]).into()),
                };
                let force = DVec3::from(
                    self.interaction
                        .evaluate::<3>(&pair.inputs(), |_, index, _| self.world.rule.table()[index as usize]),
                );
                sum += force;
                magnitudes += force.length();
            }
        }
        (sum, magnitudes)
    }

    /// Moves a particle for one step, through the bath and off the walls.
    fn drift(&mut self, own: usize, step: u32) {
        let world = self.world;
        let before = self.velocities[own];
        let mut velocity = before;
        let dt = f64::from(world.dt);
        if let Some(bath) = world.thermostat {
            let kept = (-dt / f64::from(bath.relaxation)).exp();
            let spread = (f64::from(bath.temperature) * (1.0 - kept * kept) / self.mass(own)).sqrt();
            velocity = before * kept + (jitter(bath.seed, step, own as u32) * world.space.axes()).as_dvec3() * spread;
        }
        let mut position = self.positions[own] + (before + velocity) * dt / 2.0;
        for axis in (0..3).filter(|&axis| world.space.boundary[axis] == Boundary::Walls) {
            let side = f64::from(world.space.size[axis]);
            let wall = position[axis].clamp(0.0, side);
            if wall != position[axis] {
                position[axis] = (2.0 * wall - position[axis]).clamp(0.0, side);
                velocity[axis] = -velocity[axis];
            }
        }
        self.positions[own] = position;
        self.velocities[own] = velocity;
    }

    /// Whether the backend's count of a particle's neighbours, and the sum of their fingerprints, are right.
    fn has_right_neighbours(&self, own: usize) -> bool {
        let resolution = self.resolution(own);
        let mut sure = [0u32; 2];
        let mut doubtful = Vec::new();
        let with = |[count, sum]: [u32; 2], other: usize| [count + 1, sum.wrapping_add(scramble(other as u32))];
        for (other, distance, edge) in self.others(own) {
            if (distance - edge).abs() <= DOUBT * distance + resolution {
                doubtful.push(other);
            } else if distance < edge {
                sure = with(sure, other);
            }
        }
        let found = self.given.census[own];
        if doubtful.len() > 8 {
            return (sure[0]..=sure[0] + doubtful.len() as u32).contains(&found[0]);
        }
        let chosen = |set: u32| doubtful.iter().enumerate().filter(move |(at, _)| set >> at & 1 == 1);
        (0..1 << doubtful.len()).any(|set| chosen(set).fold(sure, |sums, (_, &other)| with(sums, other)) == found)
    }
}

pub fn steps_per_check(count: u32) -> u64 {
    (BUDGET / u64::from(count).pow(2).max(1)).clamp(3, MOST_STEPS + 2) - 2
}

/// A failure, unless the `followed` particles have exactly their neighbours.
pub fn check_neighbours<R: PairRule>(
    world: &Neighbours<R>,
    state: &Particles,
    followed: &[usize],
) -> Option<Difference> {
    let exact = Exact::new(world, state);
    let wrong = followed.par_iter().filter(|&&own| !exact.has_right_neighbours(own)).count();
    // Within a radius neighbours are mutual, and that can be checked of every particle however many there are.
    let balance = |sum: u32, (id, &[count, fingerprints]): (u32, &[u32; 2])| {
        sum.wrapping_add(fingerprints).wrapping_sub(count.wrapping_mul(scramble(id)))
    };
    let one_sided = !matches!(world.reach, Reach::Nearest { .. }) && (0..).zip(&state.census).fold(0, balance) != 0;
    Difference::of_faults("particles with wrong neighbours", wrong)
        .or(Difference::of_faults("neighbours that are not mutual", one_sided.into()))
}

/// Follows every particle if that is affordable. Otherwise follows a sample for one step, taking the new positions of
/// their neighbours from `after`. The neighbour sets in `after` must be exact.
pub fn check<R: PairRule>(world: &Neighbours<R>, before: &Particles, after: &Particles, steps: u64) -> Difference {
    let vectors = [&after.positions, &after.velocities];
    if let Some(failure) = vectors.into_iter().find_map(|values| Difference::of_non_finite(values.as_flattened())) {
        return failure;
    }
    let count = before.positions.len();
    let sampled = steps == 1 && 3 * (count as u64).pow(2) > BUDGET;
    let followed = sample(count, if sampled { (BUDGET / (3 * count as u64)).clamp(8, SAMPLE) as usize } else { count });
    let mut exact = Exact::new(world, before);
    let got = Exact::new(world, after);
    let dt = f64::from(world.dt);
    if let Some(failure) = check_neighbours(world, after, &followed) {
        return failure.on_sample(sampled);
    }

    let forces_in = |state: &Exact<R>| followed.par_iter().map(|&own| state.force(own)).collect::<Vec<_>>();
    let mut forces = forces_in(&exact);
    for step in (0..steps as u32).map(|step| before.step.wrapping_add(step)) {
        for (&own, (force, _)) in followed.iter().zip(&forces) {
            exact.velocities[own] = if R::CONSERVATIVE {
                exact.velocities[own] + force * 0.5 * dt / exact.mass(own)
            } else {
                let body = Body::new(&before.positions[own], &before.velocities[own]);
                let surroundings = Surroundings::<f64>::at_step(step, &world.space, world.rule.turn_period());
                DVec3::from(world.rule.steer(&surroundings.of(&body, Vector(force.to_array()))).0)
            };
            exact.drift(own, step);
        }
        if R::CONSERVATIVE {
            forces = forces_in(if sampled { &got } else { &exact });
            for (&own, (force, _)) in followed.iter().zip(&forces) {
                exact.velocities[own] += force * 0.5 * dt / f64::from(before.velocities[own][3]);
            }
        }
    }

    // Velocities show wrong forces. Positions are held to the same scale, less what f32 cannot resolve in this box.
    let start = Exact::new(world, before);
    let term = |(&own, &(_, magnitudes)): (&usize, &(DVec3, f64))| {
        let error_in = |state: &Exact<R>| {
            let astray = state.shortest(state.positions[own] - exact.positions[own]).length();
            let astray = (astray - 4.0 * got.resolution(own) * steps as f64).max(0.0) / (dt * steps as f64);
            state.velocities[own].distance(exact.velocities[own]).hypot(if steps == 0 { 0.0 } else { astray })
        };
        let change = exact.velocities[own].distance(start.velocities[own]);
        // On a lattice at rest the forces cancel, and only their size can give a scale.
        let cancelled = 0.03 * magnitudes * dt / exact.mass(own);
        let size = change.hypot(0.01 * start.velocities[own].length()).hypot(cancelled);
        Squares::of(Errors { result: error_in(&got), unchanged: error_in(&start) }, size)
    };
    let squares: Squares = followed.iter().zip(&forces).map(term).sum();
    Difference::new("relative error in the change of velocity", squares.relative(), 2e-3).on_sample(sampled)
}

/// The number of a particle's neighbours or, where that is fixed, the distance of the farthest.
#[cfg(test)]
pub fn finding<R: PairRule>(world: &Neighbours<R>, state: &Particles, own: usize) -> f64 {
    let neighbours = Exact::new(world, state).others(own).into_iter().filter(|&(_, distance, edge)| distance < edge);
    match world.reach {
        Reach::Nearest { .. } => neighbours.map(|(_, distance, _)| distance).fold(0.0, f64::max),
        _ => neighbours.count() as f64,
    }
}
