//! Holds a backend's neighbours and forces against Ewald's sum, and its motion against SHAKE and RATTLE in f64.

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::clusters::Cluster;
use super::ewald::Exact;
use super::{Conformation, Molecules};
use crate::patterns::Difference;
use crate::patterns::check::{Errors, Squares, sample};
use crate::patterns::neighbours::check_neighbours;
use crate::random::jitter;

/// Pair visits that the forces of one check may cost.
const BUDGET: usize = 30_000_000;
const FEWEST_FOLLOWED: usize = 192;
const MOST_CLUSTERS: usize = 20_000;
/// Sweeps over a cluster's constraints, each of which halves their error or better.
const SWEEPS: usize = 100;

fn vector(values: &[f32; 4]) -> DVec3 {
    Vec3::from_slice(values).as_dvec3()
}

/// Mends `vectors` one constraint at a time, along its span in `positions`. `excess` takes the difference of its two vectors,
/// its span and its squared length, and gives how many spans that difference is too long by.
fn sweep(
    cluster: &Cluster,
    positions: &[DVec3],
    masses: &[f64],
    vectors: &mut [DVec3],
    excess: fn(DVec3, DVec3, f64) -> f64,
) {
    for ([head, tail], squared) in (0..SWEEPS).flat_map(|_| cluster.constraints()) {
        let span = positions[head] - positions[tail];
        let impulse = span * excess(vectors[head] - vectors[tail], span, squared.into())
            / (masses[head].recip() + masses[tail].recip());
        vectors[head] -= impulse / masses[head];
        vectors[tail] += impulse / masses[tail];
    }
}

fn shake(moved: DVec3, span: DVec3, squared: f64) -> f64 {
    (moved.length_squared() - squared) / (2.0 * moved.dot(span))
}

fn rattle(velocity: DVec3, span: DVec3, _: f64) -> f64 {
    velocity.dot(span) / span.length_squared()
}

/// One step of a cluster under the backend's own forces.
fn motion(pattern: &Molecules, cluster: &Cluster, before: &Conformation, after: &Conformation) -> Squares {
    let near = &pattern.near;
    let dt = f64::from(near.dt);
    let atoms = Vec::from_iter(cluster.atoms().iter().map(|&atom| atom as usize));
    let each = |values: &[[f32; 4]]| Vec::from_iter(atoms.iter().map(|&atom| vector(&values[atom])));
    let masses = Vec::from_iter(atoms.iter().map(|&atom| f64::from(before.particles.velocities[atom][3])));
    let root = vector(&before.particles.positions[atoms[0]]);
    let whole = |state: &Conformation| {
        Vec::from_iter(each(&state.particles.positions).into_iter().map(|at| near.space.shortest_exactly(at - root)))
    };
    let kick = |velocities: &mut [DVec3], state: &Conformation, positions: &[DVec3]| {
        for (k, force) in each(&state.forces).into_iter().enumerate() {
            velocities[k] += 0.5 * dt * force / masses[k];
        }
        sweep(cluster, positions, &masses, velocities, rattle);
    };

    let start = whole(before);
    let mut velocities = each(&before.particles.velocities);
    kick(&mut velocities, before, &start);
    let mut free = start.clone();
    sweep(cluster, &start, &masses, &mut free, shake);
    for (k, velocity) in velocities.iter_mut().enumerate() {
        free[k] += 0.5 * dt * *velocity;
        if let Some(bath) = near.thermostat {
            let kept = (-dt / f64::from(bath.relaxation)).exp();
            let spread = (f64::from(bath.temperature) * (1.0 - kept * kept) / masses[k]).sqrt();
            *velocity =
                kept * *velocity + spread * jitter(bath.seed, before.particles.step, atoms[k] as u32).as_dvec3();
        }
        free[k] += 0.5 * dt * *velocity;
    }
    let mut positions = free.clone();
    sweep(cluster, &start, &masses, &mut positions, shake);
    velocities.iter_mut().enumerate().for_each(|(k, velocity)| *velocity += (positions[k] - free[k]) / dt);
    kick(&mut velocities, after, &positions);

    // Positions are held to the scale of velocities, less what f32 cannot resolve in this box.
    let resolution = 4.0 * f64::from(f32::EPSILON) * root.abs().max(near.space.size.as_dvec3()).max_element();
    let of_atom = |k: usize| {
        let error_in = |state: &Conformation| {
            let astray = (whole(state)[k].distance(positions[k]) - resolution).max(0.0) / dt;
            vector(&state.particles.velocities[atoms[k]]).distance(velocities[k]).hypot(astray)
        };
        let first = vector(&before.particles.velocities[atoms[k]]);
        let size = velocities[k].distance(first).hypot(0.1 * first.length()).hypot(1e-3);
        Squares::of(Errors { result: error_in(after), unchanged: error_in(before) }, size)
    };
    (0..atoms.len()).map(of_atom).sum()
}

pub fn check(pattern: &Molecules, before: &Conformation, after: &Conformation, steps: u64) -> Difference {
    let particles = &after.particles;
    let vectors = [&particles.positions, &particles.velocities, &after.forces];
    if let Some(failure) = vectors.into_iter().find_map(|values| Difference::of_non_finite(values.as_flattened())) {
        return failure;
    }
    let count = particles.positions.len();
    let followed = sample(count, (BUDGET / count).max(FEWEST_FOLLOWED));
    let sampled = followed.len() < count;
    if let Some(failure) = check_neighbours(&pattern.near, particles, &followed) {
        return failure.on_sample(sampled);
    }
    let felt = Exact::new(pattern, &particles.positions).felt(&followed);
    let of_atom = |(&atom, felt): (&usize, &super::ewald::Felt)| {
        let error_in = |state: &Conformation| vector(&state.forces[atom]).distance(felt.force);
        // In a crystal the forces cancel, and only their size can give a scale.
        let size = felt.force.length().max(0.1 * felt.squares.sqrt());
        Squares::of(Errors { result: error_in(after), unchanged: error_in(before) }, size)
    };
    let forces: Squares = followed.iter().zip(&felt).map(of_atom).sum();
    let mut parts =
        vec![Difference::new("relative L2 error of the forces", forces.relative(), 1e-3).on_sample(sampled)];
    if steps > 0 {
        let clusters = &pattern.clusters.each;
        let followed = sample(clusters.len(), MOST_CLUSTERS);
        let motion: Squares =
            followed.par_iter().map(|&number| motion(pattern, &clusters[number], before, after)).sum();
        parts.push(Difference::new("relative error in the change of velocity", motion.relative(), 1e-3));
    }
    Difference::of_all(parts)
}
