//! Neighbours on threads and SIMD: particles sorted by cell, full Verlet lists, eight pairs to an operation.

use std::ops::Range;

use glam::{UVec3, Vec3};
use rayon::prelude::*;

use super::grid::Grid;
use super::{Neighbours, PairRule, Particles, Totals, blown_up};
use crate::error::Result;
use crate::patterns::{Held, Progress, Stepper, with_simd};

const LANES: usize = 8;
/// Particles in one task.
const CHUNK: usize = 256;

type Lanes = [f32; LANES];

/// The lists of one chunk, each padded to whole lanes with the index of the sentinel.
#[derive(Default, Clone)]
struct Lists {
    entries: Vec<u32>,
    ends: Vec<usize>,
}

impl Lists {
    fn each(&self) -> impl Iterator<Item = &[u32]> {
        let starts = std::iter::once(&0).chain(&self.ends);
        starts.zip(&self.ends).map(|(&start, &end)| &self.entries[start..end])
    }
}

pub struct Cpu<R> {
    world: Neighbours<R>,
    grid: Grid,
    /// These two end with a sentinel that is no distance from anything: not a number.
    positions: Vec<[f32; 4]>,
    next: Vec<[f32; 4]>,
    /// Half a step behind the positions if `kick_owed`.
    velocities: Vec<[f32; 4]>,
    kick_owed: bool,
    ids: Vec<u32>,
    /// The positions when the lists were made.
    anchors: Vec<[f32; 4]>,
    lists: Vec<Lists>,
    stale: bool,
}

fn xyz(value: &[f32; 4]) -> Vec3 {
    Vec3::from_slice(value)
}

fn wrapped(position: &[f32; 4], size: Vec3) -> [f32; 4] {
    xyz(position).rem_euclid(size).extend(position[3]).to_array()
}

/// The offsets from the nearest images of eight points to `own`, and their squared lengths.
#[inline(always)]
fn offsets(own: &[f32; 4], others: &[Lanes; 3], size: [f32; 3]) -> ([Lanes; 3], Lanes) {
    let (mut offsets, mut squared) = ([[0.0; LANES]; 3], [0.0; LANES]);
    for axis in 0..3 {
        let inverse = size[axis].recip();
        for lane in 0..LANES {
            let offset = own[axis] - others[axis][lane];
            offsets[axis][lane] = offset - size[axis] * (offset * inverse).round_ties_even();
            squared[lane] += offsets[axis][lane] * offsets[axis][lane];
        }
    }
    (offsets, squared)
}

#[inline(always)]
fn gather(positions: &[[f32; 4]], indices: &[u32; LANES]) -> [Lanes; 3] {
    let mut columns = [[0.0; LANES]; 3];
    for lane in 0..LANES {
        let position = positions[(indices[lane] as usize).min(positions.len() - 1)];
        (0..3).for_each(|axis| columns[axis][lane] = position[axis]);
    }
    columns
}

/// The force on a particle and, if `TOTALS`, its neighbours, energy and r·F.
#[inline(always)]
fn interact<R: PairRule, const TOTALS: bool>(
    world: &Neighbours<R>,
    positions: &[[f32; 4]],
    own: &[f32; 4],
    list: &[u32],
) -> (Vec3, [f32; 3]) {
    let (mut force, mut sums) = ([[0.0; LANES]; 3], [[0.0; LANES]; 3]);
    for indices in list.as_chunks().0 {
        let (offsets, squared) = offsets(own, &gather(positions, indices), world.size);
        for lane in 0..LANES {
            let within = squared[lane] < world.cutoff * world.cutoff;
            let [push, energy] = world.rule.pair(squared[lane]);
            let terms = [1.0, energy, push * squared[lane]];
            for axis in 0..3 {
                let part = push * offsets[axis][lane];
                force[axis][lane] += if within { part } else { 0.0 };
                sums[axis][lane] += if TOTALS && within { terms[axis] } else { 0.0 };
            }
        }
    }
    (Vec3::from(force.map(|lanes| lanes.iter().sum())), sums.map(|lanes| lanes.iter().sum()))
}

impl<R: PairRule> Cpu<R> {
    pub fn new(world: &Neighbours<R>, Particles { mut positions, velocities }: Particles) -> Self {
        positions.push([f32::NAN; 4]);
        Self {
            world: world.clone(),
            grid: Grid::new(world.size, world.reach(), world.count),
            next: positions.clone(),
            positions,
            kick_owed: false,
            ids: (0..world.count).collect(),
            anchors: Vec::new(),
            lists: vec![Lists::default(); velocities.len().div_ceil(CHUNK)],
            velocities,
            stale: true,
        }
    }

    /// Sorts the particles by cell, and returns where each cell starts.
    fn sort(&mut self) -> Vec<u32> {
        let (grid, size, count) = (self.grid, Vec3::from(self.world.size), self.ids.len());
        self.positions[..count].par_iter_mut().for_each(|position| *position = wrapped(position, size));
        let cells: Vec<usize> =
            self.positions[..count].par_iter().map(|p| grid.index(grid.cell_of(xyz(p), size))).collect();
        let mut starts = vec![0; grid.len() as usize + 1];
        cells.iter().for_each(|&cell| starts[cell] += 1);
        (1..starts.len()).for_each(|cell| starts[cell] += starts[cell - 1]);
        let mut order = vec![0; count];
        for (particle, &cell) in cells.iter().enumerate().rev() {
            starts[cell] -= 1;
            order[starts[cell] as usize] = particle;
        }
        self.anchors = order.par_iter().map(|&from| self.positions[from]).collect();
        self.velocities = order.par_iter().map(|&from| self.velocities[from]).collect();
        self.ids = order.par_iter().map(|&from| self.ids[from]).collect();
        self.positions[..count].copy_from_slice(&self.anchors);
        starts
    }

    fn refresh(&mut self) {
        if !std::mem::take(&mut self.stale) {
            return;
        }
        let starts = self.sort();
        let mut lists = std::mem::take(&mut self.lists);
        lists.par_iter_mut().enumerate().for_each(|(chunk, lists)| {
            let particles = chunk * CHUNK..self.ids.len().min((chunk + 1) * CHUNK);
            with_simd(
                #[inline(always)]
                || self.search(&starts, particles, lists),
            );
        });
        self.lists = lists;
    }

    /// Everything in the cells around `cell`, each cell once however few there are, padded to whole lanes.
    fn candidates(&self, starts: &[u32], cell: UVec3, found: &mut Vec<u32>) {
        let cells = self.grid.cells;
        found.clear();
        for z in 0..cells.z.min(3) {
            for y in 0..cells.y.min(3) {
                for x in 0..cells.x.min(3) {
                    let other = self.grid.index((cell + cells + UVec3::new(x, y, z) - 1) % cells);
                    found.extend(starts[other]..starts[other + 1]);
                }
            }
        }
        found.resize(found.len().next_multiple_of(LANES), self.world.count);
    }

    #[inline(always)]
    fn search(&self, starts: &[u32], particles: Range<usize>, lists: &mut Lists) {
        let (size, reach) = (self.world.size, self.world.reach());
        let (mut cell, mut candidates, mut places, mut used) = (UVec3::MAX, Vec::new(), Vec::new(), 0);
        lists.ends.clear();
        for own in particles {
            let position = &self.positions[own];
            if cell != self.grid.cell_of(xyz(position), size.into()) {
                cell = self.grid.cell_of(xyz(position), size.into());
                self.candidates(starts, cell, &mut candidates);
                places.clear();
                places.extend(candidates.as_chunks().0.iter().map(|indices| gather(&self.positions, indices)));
            }
            lists.entries.resize(lists.entries.len().max(used + candidates.len() + LANES), 0);
            for (indices, places) in candidates.as_chunks::<LANES>().0.iter().zip(&places) {
                let squared = offsets(position, places, size).1;
                let (slots, mut taken) = (&mut lists.entries[used..used + LANES], 0);
                for lane in 0..LANES {
                    slots[taken % LANES] = indices[lane];
                    taken += usize::from((squared[lane] < reach * reach) & (indices[lane] != own as u32));
                }
                used += taken;
            }
            lists.entries[used..used + LANES].fill(self.world.count);
            used = used.next_multiple_of(LANES);
            lists.ends.push(used);
        }
    }

    fn step(&mut self) -> Result<()> {
        self.refresh();
        let (world, positions, anchors) = (&self.world, &self.positions[..], &self.anchors[..]);
        let kick = if self.kick_owed { world.dt } else { 0.5 * world.dt };
        let chunks = (self.next.par_chunks_mut(CHUNK), self.velocities.par_chunks_mut(CHUNK), &self.lists);
        let outcome = chunks.into_par_iter().enumerate().map(|(chunk, (next, velocities, lists))| {
            with_simd(
                #[inline(always)]
                || {
                    let (mut stale, mut blown) = (false, false);
                    for (own, ((next, velocity), list)) in
                        (chunk * CHUNK..).zip(next.iter_mut().zip(velocities).zip(lists.each()))
                    {
                        let force = interact::<R, false>(world, positions, &positions[own], list).0;
                        let moving = xyz(velocity) + force * (kick / velocity[3]);
                        *next = positions[own];
                        if (moving * world.dt).length_squared() < world.cutoff * world.cutoff {
                            moving.write_to_slice(velocity);
                            (xyz(next) + moving * world.dt).write_to_slice(next);
                        } else {
                            blown = true;
                        }
                        stale |= xyz(next).distance_squared(xyz(&anchors[own])) > world.leash() * world.leash();
                    }
                    [stale, blown]
                },
            )
        });
        let [stale, blown] = outcome.reduce(|| [false; 2], |a, b| [a[0] | b[0], a[1] | b[1]]);
        std::mem::swap(&mut self.positions, &mut self.next);
        (self.stale, self.kick_owed) = (stale, true);
        if blown { Err(blown_up()) } else { Ok(()) }
    }

    /// For each particle, its velocity at the time of its position, and its sums.
    fn measure(&mut self) -> Vec<([f32; 4], [f32; 3])> {
        self.refresh();
        let kick = if self.kick_owed { 0.5 * self.world.dt } else { 0.0 };
        let mut measured = vec![([0.0; 4], [0.0; 3]); self.ids.len()];
        measured.par_chunks_mut(CHUNK).zip(&self.lists).enumerate().for_each(|(chunk, (measured, lists))| {
            with_simd(
                #[inline(always)]
                || {
                    for (own, (measured, list)) in (chunk * CHUNK..).zip(measured.iter_mut().zip(lists.each())) {
                        let (force, sums) =
                            interact::<R, true>(&self.world, &self.positions, &self.positions[own], list);
                        let mut velocity = self.velocities[own];
                        if kick > 0.0 && force.is_finite() {
                            (xyz(&velocity) + force * (kick / velocity[3])).write_to_slice(&mut velocity);
                        }
                        *measured = (velocity, sums);
                    }
                },
            );
        });
        measured
    }
}

impl<R: PairRule> Stepper<Neighbours<R>> for Cpu<R> {
    fn advance(&mut self, steps: u64) -> Result<Progress> {
        rayon::scope(|_| (0..steps).try_for_each(|_| self.step()))?;
        Ok(Progress::of(steps, None))
    }

    fn totals(&mut self) -> Result<Totals> {
        Ok(Totals::from_sums(self.measure().iter().map(|(velocity, [neighbours, energy, virial])| {
            (*neighbours as u64, [*energy, *virial, velocity[3] * xyz(velocity).length_squared()].map(f64::from))
        })))
    }

    fn export(&mut self) -> Result<Held<Neighbours<R>>> {
        let measured = self.measure();
        let mut state = Particles { positions: self.anchors.clone(), velocities: self.velocities.clone() };
        for ((&id, position), (velocity, _)) in self.ids.iter().zip(&self.positions).zip(measured) {
            state.positions[id as usize] = wrapped(position, self.world.size.into());
            state.velocities[id as usize] = velocity;
        }
        Ok(Held::Host(state))
    }
}
