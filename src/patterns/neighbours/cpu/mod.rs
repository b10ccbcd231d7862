//! Neighbours on threads and SIMD: particles sorted by cell, and full Verlet lists.

mod forces;
mod search;

use std::sync::atomic::AtomicU64;
use std::time::Instant;

use forces::{Chunk, Measure, Measured, PairForces, Step};
use glam::{UVec3, Vec3, Vec4};
use rayon::prelude::*;
use search::{Lists, Search, Sorted};

use super::inspection::{self, Seeker};
use super::skin::Skin;
use super::{BINS, Edit, MOST_ENTRIES, Neighbours, PairRule, Particles, Totals, blown_up, too_crowded};
use crate::error::Result;
use crate::gpu::{Probe, Stage};
use crate::patterns::inspection::{Element, Inspection};
use crate::patterns::lanes::MOST_LANES;
use crate::patterns::{Backend, Held, Progress, Stepper, on_simd};

/// Particles in one task.
const CHUNK: usize = 256;

/// What a step has done to some particles.
#[derive(Clone, Copy, Default)]
pub struct Outcome {
    /// One has passed its leash.
    pub stale: bool,
    pub blown: bool,
}

impl Outcome {
    pub fn or(self, other: Self) -> Self {
        Self { stale: self.stale | other.stale, blown: self.blown | other.blown }
    }
}

/// The particles in the order of the last search.
#[derive(Clone, Copy)]
pub struct Present<'a> {
    pub positions: &'a [[f32; 4]],
    /// Half a step behind the positions if `kick_owed`.
    pub velocities: &'a [[f32; 4]],
    pub kick_owed: bool,
    pub ids: &'a [u32],
    /// The place of each id in that order, if there are exclusions.
    pub places: &'a [u32],
    /// The positions when the lists were made, and how far from them a particle may go.
    pub anchors: &'a [[f32; 4]],
    pub leash: f32,
    pub step: u32,
}

impl<'a> Present<'a> {
    /// Particles by id, which no search has met. `ids` count up from zero.
    pub fn by_id(positions: &'a [[f32; 4]], velocities: &'a [[f32; 4]], ids: &'a [u32]) -> Self {
        Self { positions, velocities, kick_owed: false, ids, places: ids, anchors: positions, leash: 0.0, step: 0 }
    }
}

/// The copy that a step fills.
pub struct Next<'a> {
    pub positions: &'a mut [[f32; 4]],
    pub velocities: &'a mut [[f32; 4]],
}

pub struct Cpu<R> {
    world: Neighbours<R>,
    skin: Skin,
    /// The present copy and the next. Each ends with a sentinel that is no distance from anything: not a number.
    positions: [Vec<[f32; 4]>; 2],
    /// Half a step behind the positions if `kick_owed`.
    velocities: [Vec<[f32; 4]>; 2],
    kick_owed: bool,
    ids: Vec<u32>,
    places: Vec<u32>,
    /// The positions when the lists were made.
    anchors: Vec<[f32; 4]>,
    lists: Vec<Lists>,
    cells: UVec3,
    stale: bool,
    step: u32,
    picked: Option<u32>,
}

impl<R: PairRule> Cpu<R> {
    pub fn new(world: &Neighbours<R>, state: Particles) -> Self {
        let twice = |mut values: Vec<[f32; 4]>| {
            values.push([f32::NAN; 4]);
            [values.clone(), values]
        };
        Self {
            world: world.clone(),
            skin: Skin::new(world),
            positions: twice(state.positions),
            velocities: twice(state.velocities),
            kick_owed: false,
            ids: (0..world.count).collect(),
            places: Vec::new(),
            anchors: Vec::new(),
            lists: vec![Lists::default(); (world.count as usize).div_ceil(CHUNK)],
            cells: UVec3::ONE,
            stale: true,
            step: state.step,
            picked: state.chosen.first().copied(),
        }
    }

    fn sort(&mut self) -> Sorted {
        let count = self.ids.len();
        let span = self.skin.fold.span;
        let space = self.world.space;
        let cells = self.skin.fold.cells(self.skin.width, self.world.count, false);
        let fold = |position: &mut [f32; 4]| {
            let mut folded = Vec3::from_slice(position);
            if folded.cmplt(Vec3::ZERO).any() || folded.cmpge(span).any() {
                let wrapped = space.wrapped(folded);
                wrapped.write_to_slice(position);
                folded = self.skin.fold.folded(wrapped);
            }
            let cell = (folded / span * cells.as_vec3()).as_uvec3().min(cells - 1);
            (folded, (cell.z * cells.y + cell.y) * cells.x + cell.x)
        };
        let homes: Vec<(Vec3, u32)> = self.positions[0][..count].par_iter_mut().map(fold).collect();
        let mut starts = vec![0; cells.element_product() as usize + 1];
        homes.iter().for_each(|&(_, cell)| starts[cell as usize] += 1);
        (1..starts.len()).for_each(|cell| starts[cell] += starts[cell - 1]);
        let mut order = vec![0; count];
        for (particle, &(_, cell)) in homes.iter().enumerate().rev() {
            starts[cell as usize] -= 1;
            order[starts[cell as usize] as usize] = particle;
        }
        for [present, next] in [&mut self.positions, &mut self.velocities] {
            next.par_iter_mut().zip(&order).for_each(|(to, &from)| *to = present[from]);
            std::mem::swap(present, next);
        }
        self.ids = order.par_iter().map(|&from| self.ids[from]).collect();
        self.anchors.clone_from(&self.positions[0]);
        let sized = f32::from(R::SIZED);
        let columns = [0, 1, 2, 3].map(|axis| {
            let value = |(to, &from): (usize, &usize)| homes[from].0.extend(sized * self.anchors[to][3])[axis];
            order.par_iter().enumerate().map(value).chain([0.0; MOST_LANES]).collect()
        });
        Sorted { cells, starts, columns }
    }

    /// Searches if that is due, and returns whether it was.
    fn refresh(&mut self, probe: &Probe) -> Result<bool> {
        if !self.stale {
            return Ok(false);
        }
        let sorted = probe.on_host(Stage::Sort, || self.sort());
        let total = AtomicU64::new(0);
        let search = |(chunk, lists): (usize, &mut Lists)| {
            let particles = chunk * CHUNK..self.ids.len().min((chunk + 1) * CHUNK);
            let skin = &self.skin;
            let space = &self.world.space;
            let positions = &self.positions[0][..];
            on_simd(Search {
                sorted: &sorted,
                skin,
                space,
                positions,
                particles,
                lists,
                total: &total,
                stretches: Vec::new(),
            });
        };
        probe.on_host(Stage::Search, || self.lists.par_iter_mut().enumerate().for_each(search));
        if total.into_inner() > MOST_ENTRIES {
            return Err(too_crowded());
        }
        probe.on_host(Stage::Search, || self.strike_exclusions());
        self.stale = false;
        self.cells = sorted.cells;
        Ok(true)
    }

    fn strike_exclusions(&mut self) {
        let Some(exclusions) = &self.world.exclusions else { return };
        self.places.resize(self.ids.len(), 0);
        self.ids.iter().zip(0..).for_each(|(&id, place)| self.places[id as usize] = place);
        let sentinel = self.world.count;
        self.lists.par_iter_mut().zip(self.ids.par_chunks(CHUNK)).for_each(|(lists, ids)| {
            for (own, &id) in ids.iter().enumerate() {
                exclusions.of(id).iter().for_each(|&other| lists.strike(own, self.places[other as usize], sentinel));
            }
        });
    }

    /// The lists must be fresh, as they are during a step and after a measurement.
    pub fn present(&self) -> Present<'_> {
        let count = self.ids.len();
        Present {
            positions: &self.positions[0][..count],
            velocities: &self.velocities[0][..count],
            kick_owed: self.kick_owed,
            ids: &self.ids,
            places: &self.places,
            anchors: &self.anchors,
            leash: 0.5 * self.skin.width,
            step: self.step,
        }
    }

    /// In the order of [`Cpu::present`].
    pub fn pair_forces(&self) -> Vec<Vec3> {
        let mut forces = vec![Vec3::ZERO; self.ids.len()];
        let chunks = forces.par_chunks_mut(CHUNK).enumerate();
        chunks.for_each(|(index, forces)| on_simd(PairForces { chunk: self.chunk(index, 0.0), forces }));
        forces
    }

    fn chunk(&self, index: usize, kick: f32) -> Chunk<'_, R> {
        let world = &self.world;
        let lists = &self.lists[index];
        let first = index * CHUNK;
        let margin = self.skin.margin();
        Chunk {
            world,
            positions: &self.positions[0],
            velocities: &self.velocities[0],
            ids: &self.ids,
            lists,
            first,
            kick,
            margin,
        }
    }

    /// A step under the pair forces alone.
    fn move_freely(&self, next: Next) -> Outcome {
        let kick = if self.kick_owed { self.world.dt } else { 0.5 * self.world.dt };
        let Present { anchors, leash, step: number, .. } = self.present();
        let chunks = next.positions.par_chunks_mut(CHUNK).zip(next.velocities.par_chunks_mut(CHUNK));
        let outcomes = chunks.enumerate().map(|(index, (next_positions, next_velocities))| {
            on_simd(Step { chunk: self.chunk(index, kick), number, anchors, leash, next_positions, next_velocities })
        });
        outcomes.reduce(Outcome::default, Outcome::or)
    }

    /// Returns false, and changes nothing, if the step would blow up.
    fn step(&mut self, probe: &Probe, motion: &mut impl FnMut(&Self, Next) -> Outcome) -> Result<bool> {
        let start = Instant::now();
        let searched = self.refresh(probe)?;
        let searching = start.elapsed();
        let count = self.ids.len();
        let mut positions = std::mem::take(&mut self.positions[1]);
        let mut velocities = std::mem::take(&mut self.velocities[1]);
        let next = Next { positions: &mut positions[..count], velocities: &mut velocities[..count] };
        let Outcome { stale, blown } = motion(self, next);
        self.positions[1] = positions;
        self.velocities[1] = velocities;
        if !blown {
            self.positions.swap(0, 1);
            self.velocities.swap(0, 1);
            self.stale = stale
                | self.skin.record(1, searched.into(), stale.into(), Some([searching, start.elapsed() - searching]));
            self.kick_owed = R::CONSERVATIVE;
            self.step = self.step.wrapping_add(1);
        }
        Ok(!blown)
    }

    /// Takes steps in which `motion` moves the particles.
    pub fn advance_by(
        &mut self,
        steps: u64,
        probe: &Probe,
        mut motion: impl FnMut(&Self, Next) -> Outcome + Send,
    ) -> Result<Progress> {
        let mut done = 0;
        rayon::scope(|_| -> Result<()> {
            while done < steps && self.step(probe, &mut motion)? {
                done += 1;
            }
            Ok(())
        })?;
        if done == 0 && steps > 0 {
            return Err(blown_up());
        }
        // A search that is due belongs to these steps, and must not fall outside their time into the next picture.
        let start = Instant::now();
        if self.refresh(probe)? {
            self.skin.count_search(start.elapsed());
        }
        Ok(Progress { upkeep: self.skin.upkeep, ..Progress::of(done, None) })
    }

    fn measure(&mut self) -> Result<Vec<Measured>> {
        self.refresh(&Probe::Off)?;
        let kick = if self.kick_owed { 0.5 * self.world.dt } else { 0.0 };
        let chunks = self.ids.par_chunks(CHUNK).enumerate();
        Ok(chunks
            .map(|(index, ids)| {
                on_simd(Measure { chunk: self.chunk(index, kick), count: ids.len(), picked: self.picked })
            })
            .collect())
    }
}

impl<R: PairRule> Stepper<Neighbours<R>> for Cpu<R> {
    fn advance(&mut self, steps: u64, probe: &Probe) -> Result<Progress> {
        self.advance_by(steps, probe, |cpu, next| probe.on_host(Stage::Rule, || cpu.move_freely(next)))
    }

    fn totals(&mut self) -> Result<Totals> {
        let chunks = self.measure()?;
        let histogram: [u64; BINS] = std::array::from_fn(|bin| chunks.iter().map(|chunk| chunk.histogram[bin]).sum());
        Ok(Totals::new(chunks.iter().flat_map(|chunk| &chunk.particles).map(|particle| particle.2), histogram))
    }

    fn inspect(&mut self, pattern: &Neighbours<R>, asked: Option<Element>) -> Result<Inspection> {
        self.refresh(&Probe::Off)?;
        let count = self.ids.len();
        let folded =
            |anchor: &[f32; 4]| self.skin.fold.folded(Vec3::from_slice(anchor)).extend(f32::from(R::SIZED) * anchor[3]);
        let sorted = inspection::Sorted {
            ids: self.ids.clone(),
            anchors: self.anchors[..count].iter().map(folded).collect(),
            positions: self.positions[0][..count].iter().copied().map(Vec4::from_array).collect(),
        };
        let seeker = Seeker::new(&sorted, &pattern.space, &self.skin, asked);
        Ok(seeker.map_or_else(Inspection::empty, |seeker| seeker.inspection(seeker.by_cells(Backend::Cpu, self.cells))))
    }

    fn export(&mut self) -> Result<Held<Neighbours<R>>> {
        let chunks = self.measure()?;
        let count = self.ids.len();
        let mut state = Particles {
            positions: vec![[0.0; 4]; count],
            velocities: vec![[0.0; 4]; count],
            step: self.step,
            census: vec![[0; 2]; count],
            chosen: self.picked.into_iter().chain(chunks.iter().flat_map(|chunk| chunk.chosen.clone())).collect(),
            grid: Some((self.cells, self.skin.fold.span)),
        };
        let measured = chunks.iter().flat_map(|chunk| &chunk.particles);
        for ((&id, position), &(velocity, census, _)) in self.ids.iter().zip(&self.positions[0]).zip(measured) {
            state.positions[id as usize] =
                self.world.space.wrapped(Vec3::from_slice(position)).extend(position[3]).into();
            state.velocities[id as usize] = velocity;
            state.census[id as usize] = census;
        }
        Ok(Held::Host(state))
    }

    fn edit(&mut self, edit: &Edit) -> Result<()> {
        match edit {
            Edit::Pick(picked) => self.picked = *picked,
            Edit::Stir(stir) => {
                self.velocities[0].par_iter_mut().zip(&self.positions[0]).for_each(|(velocity, position)| {
                    let stirred = stir.applied(Vec3::from_slice(position), Vec3::from_slice(velocity));
                    (stirred * self.world.space.axes()).write_to_slice(velocity);
                })
            }
        }
        Ok(())
    }
}
