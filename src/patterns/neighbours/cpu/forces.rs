//! Forces from the lists, a register of neighbours at a time, and what a step or a measurement does with them.

use glam::Vec3;
use pulp::Simd;

use super::Outcome;
use super::search::Lists;
use crate::formula::{BLOCK, Blocks, Real, Vector};
use crate::patterns::lanes::Lanes;
use crate::patterns::neighbours::state::{MOST_CHOSEN, Sums};
use crate::patterns::neighbours::{BINS, Body, Boundary, Effect, Neighbours, Pair, PairRule, Reach, Surroundings};
use crate::random::{jitter, scramble};

/// All particles, and the lists of those from `first` on.
pub struct Chunk<'a, R> {
    pub world: &'a Neighbours<R>,
    pub positions: &'a [[f32; 4]],
    pub velocities: &'a [[f32; 4]],
    pub ids: &'a [u32],
    pub lists: &'a Lists,
    pub first: usize,
    /// The time over which a conservative force acts on the stored velocity.
    pub kick: f32,
    /// Farther than this from a periodic face, a particle has no image in its list.
    pub margin: f32,
}

/// A register of list entries. Lanes that are no neighbours have a `weight` of zero, and no force or energy.
struct Met<'a, S: Simd> {
    indices: &'a [u32],
    pair: Pair<Lanes<S>>,
    weight: Lanes<S>,
    force: Vector<Lanes<S>>,
    energy: Lanes<S>,
}

/// What one particle after another needs for its list.
struct Workspace<'a, S: Simd> {
    /// For each register of entries: the offset, the tag and the squared distance.
    near: Vec<[Lanes<S>; 5]>,
    /// If the rule has a radial program: that, and its outputs for each register.
    radial: Option<Blocks<'a>>,
    outputs: Vec<[Lanes<S>; 2]>,
}

impl<'a, S: Simd> Workspace<'a, S> {
    fn new(rule: &'a impl PairRule) -> Self {
        Self { near: Vec::new(), radial: rule.radial().map(Blocks::new), outputs: Vec::new() }
    }

    /// Runs the radial program over the first so many `registers` of entries.
    #[inline(always)]
    fn run_radial(&mut self, simd: S, registers: usize, own_tag: f32, table: &[f32]) {
        let Some(radial) = &mut self.radial else { return };
        let width = Lanes::<S>::COUNT;
        self.outputs.clear();
        for block in self.near[..registers].chunks(BLOCK / width) {
            let count = block.len() * width;
            let mut squares = [0.0; BLOCK];
            let mut tags = [0.0; BLOCK];
            for (register, [.., tag, squared]) in block.iter().enumerate() {
                squares[register * width..][..width].copy_from_slice(squared.each());
                tags[register * width..][..width].copy_from_slice(tag.each());
            }
            radial.set(0, squares[..count].iter().copied());
            radial.set(1, std::iter::repeat_n(own_tag, count));
            radial.set(2, tags[..count].iter().copied());
            radial.run(count, &|_, place, _| table[place as usize]);
            for first in (0..count).step_by(width) {
                self.outputs.push([
                    Lanes::load(simd, &radial.output(0)[first..]),
                    Lanes::load(simd, &radial.output(1)[first..]),
                ]);
            }
        }
    }
}

impl<R: PairRule> Chunk<'_, R> {
    /// The force on a particle.
    #[inline(always)]
    fn interact<S: Simd>(
        &self,
        simd: S,
        own: usize,
        workspace: &mut Workspace<S>,
        mut watch: impl FnMut(Met<S>),
    ) -> Vec3 {
        let body = Body::new(&self.positions[own], &self.velocities[own]);
        let zero = Lanes::splat(simd, 0.0);
        let spread = |vector: Vec3| Vector([zero.of(vector.x), zero.of(vector.y), zero.of(vector.z)]);
        let [period, inverse] = self.world.space.periods();
        let tilt = self.world.space.tilt;
        let is_tilted = !tilt.is_none();
        let wraps = (body.position.min(period - body.position).cmplt(Vec3::splat(self.margin))
            & period.cmpgt(Vec3::ZERO))
        .any();
        let fixed = if let Reach::Fixed(cutoff) = self.world.reach { cutoff * cutoff } else { f32::INFINITY };
        let list = self.lists.of(own - self.first).chunks_exact(Lanes::<S>::COUNT);
        let near = &mut workspace.near;
        if near.len() < list.len() {
            near.resize(list.len(), [zero; 5]);
        }
        // In two loops, since one would be a chain of latencies too long for the processor to overlap with the next.
        for (indices, near) in list.clone().zip(&mut *near) {
            // SAFETY: a search lists only particles and the sentinel, and there is a record for each.
            let [x, y, z, tag] = unsafe { Lanes::gather(simd, self.positions, indices) };
            let [mut x, mut y, mut z] = (spread(body.position) - Vector([x, y, z])).0;
            if wraps {
                let layers = z.in_periods(inverse.z);
                z = z.less(layers, period.z);
                if is_tilted {
                    y = y.less(layers, tilt.yz);
                }
                let rows = y.in_periods(inverse.y);
                y = y.less(rows, period.y);
                if is_tilted {
                    x = x.less(layers, tilt.xz).less(rows, tilt.xy);
                }
                x = x.less(x.in_periods(inverse.x), period.x);
            }
            *near = [x, y, z, tag, x.mul_add(x, y.mul_add(y, z * z))];
        }
        let is_radial = self.world.rule.radial().is_some();
        if is_radial {
            workspace.run_radial(simd, list.len(), body.tag, self.world.rule.table());
        }
        let mut sum = Vector([zero; 3]);
        for (register, (indices, &[x, y, z, tag, squared])) in list.zip(&workspace.near).enumerate() {
            // SAFETY: as above.
            let [vx, vy, vz, mass] =
                if R::READS_MOTION { unsafe { Lanes::gather(simd, self.velocities, indices) } } else { [zero; 4] };
            let pair = Pair {
                offset: Vector([x, y, z]),
                squared,
                tags: [zero.of(body.tag), tag],
                masses: [zero.of(body.mass), mass],
                velocity: spread(body.velocity) - Vector([vx, vy, vz]),
            };
            let bound = if R::SIZED { (tag + pair.tags[0]) * (tag + pair.tags[0]) } else { zero.of(fixed) };
            let Effect { force: Vector([x, y, z]), energy } = if is_radial {
                let [push, energy] = workspace.outputs[register];
                Effect { force: pair.offset * push, energy }
            } else {
                self.world.rule.interact(&pair)
            };
            let force = Vector([
                squared.if_under(bound, x, zero),
                squared.if_under(bound, y, zero),
                squared.if_under(bound, z, zero),
            ]);
            sum = sum + force;
            let weight = squared.if_under(bound, zero.of(1.0), zero);
            let energy = squared.if_under(bound, energy, zero);
            watch(Met { indices, pair, weight, force, energy });
        }
        Vec3::new(sum.0[0].sum(), sum.0[1].sum(), sum.0[2].sum())
    }
}

/// The forces alone, for an integrator that has other forces too.
pub struct PairForces<'a, R> {
    pub chunk: Chunk<'a, R>,
    pub forces: &'a mut [Vec3],
}

impl<R: PairRule> pulp::WithSimd for PairForces<'_, R> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let mut workspace = Workspace::new(&self.chunk.world.rule);
        for (own, force) in (self.chunk.first..).zip(self.forces) {
            *force = self.chunk.interact(simd, own, &mut workspace, |_| ());
        }
    }
}

pub struct Step<'a, R> {
    pub chunk: Chunk<'a, R>,
    pub number: u32,
    /// The positions when the lists were made, and how far from them a particle may go.
    pub anchors: &'a [[f32; 4]],
    pub leash: f32,
    pub next_positions: &'a mut [[f32; 4]],
    pub next_velocities: &'a mut [[f32; 4]],
}

impl<R: PairRule> pulp::WithSimd for Step<'_, R> {
    type Output = Outcome;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Outcome {
        let chunk = &self.chunk;
        let number = self.number;
        let mut stale = false;
        let mut blown = false;
        let world = chunk.world;
        let space = &chunk.world.space;
        let [kept, variance] = chunk.world.bath();
        let surroundings = Surroundings::<f32>::at_step(number, space, world.rule.turn_period());
        let mut workspace = Workspace::new(&chunk.world.rule);
        for own in chunk.first..chunk.first + self.next_positions.len() {
            let body = Body::new(&chunk.positions[own], &chunk.velocities[own]);
            let force = chunk.interact(simd, own, &mut workspace, |_| ());
            let mut velocity = if R::CONSERVATIVE {
                body.velocity + force * (chunk.kick / body.mass)
            } else {
                Vec3::from(world.rule.steer(&surroundings.of(&body, Vector(force.into()))).0)
            };
            let mut stride = velocity * world.dt;
            if let Some(bath) = world.thermostat {
                let noise = jitter(bath.seed, number, chunk.ids[own]) * space.axes();
                velocity = velocity * kept + noise * (variance / body.mass).sqrt();
                stride = 0.5 * (stride + velocity * world.dt);
            }
            let sound = stride.length_squared() < world.longest_stride().powi(2);
            let mut position = body.position + stride;
            if space.is(Boundary::Walls).any() {
                let wall = position.clamp(Vec3::ZERO, space.size);
                let crossed = wall.cmpne(position) & space.is(Boundary::Walls);
                position = Vec3::select(crossed, (2.0 * wall - position).clamp(Vec3::ZERO, space.size), position);
                velocity = Vec3::select(crossed, -velocity, velocity);
            }
            blown |= !sound;
            stale |= position.distance_squared(Vec3::from_slice(&self.anchors[own])) > self.leash * self.leash;
            self.next_positions[own - chunk.first] = position.extend(body.tag).to_array();
            self.next_velocities[own - chunk.first] = velocity.extend(body.mass).to_array();
        }
        Outcome { stale, blown }
    }
}

pub struct Measure<'a, R> {
    pub chunk: Chunk<'a, R>,
    pub count: usize,
    pub picked: Option<u32>,
}

pub struct Measured {
    /// For each particle: its velocity at the time of its position, its census and its sums.
    pub particles: Vec<([f32; 4], [u32; 2], Sums)>,
    pub histogram: [u64; BINS],
    /// The neighbours of the picked particle, if it is in this chunk.
    pub chosen: Vec<u32>,
}

impl<R: PairRule> pulp::WithSimd for Measure<'_, R> {
    type Output = Measured;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Measured {
        let chunk = &self.chunk;
        let order = Lanes::order(simd);
        let mut all = Measured { particles: Vec::with_capacity(self.count), histogram: [0; BINS], chosen: Vec::new() };
        let per_bin = BINS as f32 / chunk.world.reach.cutoff();
        let mut workspace = Workspace::new(&chunk.world.rule);
        for own in chunk.first..chunk.first + self.count {
            let zero = Lanes::splat(simd, 0.0);
            let mut energy = zero;
            let mut virial = zero;
            let mut census = [0u32; 2];
            let force = chunk.interact(
                simd,
                own,
                &mut workspace,
                #[inline(always)]
                |met| {
                    energy = energy + met.energy;
                    virial = virial + zero.if_under(met.weight, met.force.dot(met.pair.offset), zero);
                    let bins = met.pair.squared.sqrt() * zero.of(per_bin);
                    for lane in (0..Lanes::<S>::COUNT).filter(|&lane| met.weight.each()[lane] > 0.0) {
                        let id = chunk.ids[met.indices[order[lane]] as usize];
                        census = [census[0] + 1, census[1].wrapping_add(scramble(id))];
                        all.histogram[(bins.each()[lane] as usize).min(BINS - 1)] += 1;
                        if self.picked == Some(chunk.ids[own]) && all.chosen.len() < MOST_CHOSEN {
                            all.chosen.push(id);
                        }
                    }
                },
            );
            let Body { mut velocity, mass, .. } = Body::new(&chunk.positions[own], &chunk.velocities[own]);
            if chunk.kick > 0.0 && force.is_finite() {
                velocity += force * (chunk.kick / mass);
            }
            let terms = Vec3::new(energy.sum(), virial.sum(), mass * velocity.length_squared());
            let sums = Sums { terms, links: census[0], headings: velocity.normalize_or_zero(), padding: 0 };
            all.particles.push((velocity.extend(mass).to_array(), census, sums));
        }
        all
    }
}
