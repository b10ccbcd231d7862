//! Sweeps on threads. Each takes a block of places at a time, with a SIMD loop for each operation of the formula.

use std::ops::Range;
use std::time::Duration;

use glam::IVec3;
use rayon::prelude::*;

use super::geometry::INSIDE;
use super::run::Engine;
use super::scheme::OUTCOMES;
use super::state::{Clock, Survey};
use super::sweep::{Plane, Source, Store, Sweep, Tally};
use super::{Flow, Gas, Grid, Totals, planes};
use crate::error::Result;
use crate::formula::{BLOCK, Blocks, no_arrays};
use crate::gpu::{Probe, Stage};
use crate::patterns::{Backend, Held};

/// The stretches of a plane that each thread gets, and the fewest places in one.
const STRETCHES_OF_THREAD: usize = 4;
const SHORTEST_STRETCH: usize = 2 * BLOCK;

pub struct Cpu {
    flow: Flow,
    /// Each grows when it is first written.
    stores: [Vec<f32>; Store::ALL.len()],
    probe: Probe,
}

/// What the threads of one sweep share.
struct Sweeping<'a> {
    sweep: &'a Sweep,
    grid: &'a Grid,
    dt: f32,
    /// By store and plane. Those that are being written are empty.
    planes: Vec<Vec<&'a [f32]>>,
}

impl Sweeping<'_> {
    /// `outputs` has each written plane, from the place `first` on.
    fn run(&self, first: usize, outputs: &mut [&mut [f32]]) -> Tally {
        let Self { sweep, grid, dt, .. } = *self;
        let mut blocks = Blocks::new(&sweep.program);
        let mut tally = Tally::default();
        let length = outputs[0].len();
        for start in (0..length).step_by(BLOCK) {
            let count = BLOCK.min(length - start);
            let values = |plane: Plane, offset: IVec3| -> &[f32] {
                match sweep.writes.iter().position(|&index| sweep.target.plane(index) == plane) {
                    Some(output) => &outputs[output][start..][..count],
                    None => {
                        let place = (first + start).wrapping_add_signed(grid.distance(offset));
                        &self.planes[plane.store as usize][plane.index][place..][..count]
                    }
                }
            };
            for (input, source) in sweep.used_reads() {
                match source {
                    Source::Value { plane, offset } => blocks.set(input, values(plane, offset).iter().copied()),
                    Source::Difference { plane, axis } => {
                        let pairs = values(plane, IVec3::AXES[axis]).iter().zip(values(plane, IVec3::ZERO));
                        blocks.set(input, pairs.map(|(next, own)| next - own));
                    }
                    Source::Index(axis) => {
                        blocks.set(input, (0..count).map(|place| grid.cell_at(first + start + place)[axis] as f32));
                    }
                    Source::TimeStep => blocks.set(input, std::iter::repeat_n(dt, count)),
                }
            }
            blocks.run(count, &no_arrays);
            for (number, output) in outputs.iter_mut().enumerate() {
                output[start..][..count].copy_from_slice(&blocks.output(number)[..count]);
            }
            if sweep.has_tally {
                let bits = |part: usize| blocks.bits(outputs.len() + part)[..count].iter().copied();
                tally = tally.join(Tally {
                    rate: f32::from_bits(bits(0).fold(0, u32::max)),
                    repairs: bits(1).map(|bits| u32::from(bits != 0)).sum(),
                    floored: bits(2).map(|bits| u32::from(bits != 0)).sum(),
                });
            }
        }
        tally
    }
}

impl Cpu {
    pub fn new(flow: &Flow, values: Vec<f32>) -> Self {
        let mut stores: [Vec<f32>; Store::ALL.len()] = Default::default();
        stores[Store::State as usize] = values;
        stores[Store::Fixed as usize] = flow.geometry.fixed_planes(&flow.grid);
        Self { flow: flow.clone(), stores, probe: Probe::Off }
    }

    fn sweep(&mut self, sweep: &Sweep, dt: f32) -> Tally {
        let grid = &self.flow.grid;
        let needed = sweep.writes.iter().max().map_or(0, |last| last + 1).max(self.flow.scheme.planes_in(sweep.target));
        let target = &mut self.stores[sweep.target as usize];
        target.resize(target.len().max(needed * grid.plane()), 0.0);

        let span = sweep.span(grid);
        let even = span.len() / (STRETCHES_OF_THREAD * rayon::current_num_threads());
        let stretch = even.next_multiple_of(BLOCK).max(SHORTEST_STRETCH);
        let mut stretches = Vec::from_iter((0..span.len().div_ceil(stretch)).map(|_| Vec::new()));
        let mut planes = vec![Vec::<&[f32]>::new(); Store::ALL.len()];
        for (store, values) in Store::ALL.into_iter().zip(&mut self.stores) {
            for (index, plane) in values.chunks_mut(grid.plane()).enumerate() {
                if store == sweep.target && sweep.writes.contains(&index) {
                    let parts = plane[span.clone()].chunks_mut(stretch);
                    stretches.iter_mut().zip(parts).for_each(|(outputs, part)| outputs.push(part));
                    planes[store as usize].push(&[]);
                } else {
                    planes[store as usize].push(plane);
                }
            }
        }
        debug_assert!(sweep.writes.is_sorted(), "the outputs of a stretch are in the order of their planes");
        let sweeping = Sweeping { sweep, grid, dt, planes };
        let run =
            |(number, mut outputs): (usize, Vec<&mut [f32]>)| sweeping.run(span.start + number * stretch, &mut outputs);
        self.probe
            .on_host(Stage::Rule, || stretches.into_par_iter().enumerate().map(run).reduce(Tally::default, Tally::join))
    }

    fn sweep_state(&mut self, sweep: &Sweep) -> Tally {
        let tally = self.sweep(sweep, 0.0);
        self.flow.grid.fill_ghosts(&mut self.stores[Store::State as usize]);
        tally
    }

    fn plane(&self, plane: Plane) -> &[f32] {
        &self.stores[plane.store as usize][plane.index * self.flow.grid.plane()..][..self.flow.grid.plane()]
    }

    fn surveyed(&mut self) -> Survey {
        self.sweep(&self.flow.scheme.clone().survey, 0.0);
        let of_plane = |plane: usize| {
            let combine = |first, second| Survey::combine(plane, first, second);
            let blocks =
                self.plane(Store::Fluxes.plane(plane)).par_chunks(BLOCK).zip(self.plane(INSIDE).par_chunks(BLOCK));
            let of_block = |(values, inside): (&[f32], &[f32])| {
                let cells = values.iter().zip(inside).filter(|(_, inside)| **inside > 0.0);
                cells.map(|(&value, _)| f64::from(value)).fold(0.0, combine)
            };
            blocks.map(of_block).collect::<Vec<_>>().into_iter().fold(0.0, combine)
        };
        Survey(std::array::from_fn(of_plane))
    }
}

impl Engine for Cpu {
    fn take_stage(&mut self, stage: usize, dt: f32) -> Result<Tally> {
        let scheme = self.flow.scheme.clone();
        let tally = scheme.stages[stage].iter().map(|sweep| self.sweep(sweep, dt)).fold(Tally::default(), Tally::join);
        self.flow.grid.fill_ghosts(&mut self.stores[OUTCOMES[stage] as usize]);
        Ok(tally)
    }

    fn apply(&mut self, sweep: &Sweep) -> Result<Tally> {
        Ok(if sweep.target == Store::State { self.sweep_state(sweep) } else { self.sweep(sweep, 0.0) })
    }

    fn survey(&mut self) -> Result<Survey> {
        Ok(self.surveyed())
    }

    fn read(&self, store: Store, runs: &[Range<usize>]) -> Result<Vec<f32>> {
        Ok(runs.iter().flat_map(|run| &self.stores[store as usize][run.clone()]).copied().collect())
    }

    fn write(&mut self, store: Store, first: usize, values: &[f32]) -> Result<()> {
        self.stores[store as usize][first..][..values.len()].copy_from_slice(values);
        Ok(())
    }

    fn export(&mut self, clock: Clock) -> Result<Held<Flow>> {
        Ok(Held::Host(Gas { clock, values: self.stores[Store::State as usize].clone() }))
    }

    fn way(&self) -> (Backend, Option<u32>) {
        (Backend::Cpu, None)
    }

    fn start_clock(&mut self, probe: &Probe) {
        self.probe = probe.clone();
    }

    fn stop_clock(&mut self) -> Option<Duration> {
        self.probe = Probe::Off;
        None
    }
}

/// States that are made and read on the host.
impl Flow {
    /// `centre` gives a cell's density, three-velocity and pressure, and `face` the flux through its lower face across an axis.
    /// A value that is not finite is taken as zero, and counted as a repair.
    pub fn begin(
        &self,
        time: f64,
        centre: impl Fn(IVec3) -> [f64; 5] + Sync,
        face: impl Fn(usize, IVec3) -> f64 + Sync,
    ) -> Gas {
        let grid = &self.grid;
        let mut values = vec![0.0; planes::OF_STATE * grid.plane()];
        let of_centre = |place| Some(grid.cell_at(place)).filter(|&cell| grid.holds(cell)).map_or([0.0; 5], &centre);
        let centres: Vec<[f32; 5]> =
            (0..grid.plane()).into_par_iter().map(|place| of_centre(place).map(|value| value as f32)).collect();
        for (plane, values) in values.chunks_mut(grid.plane()).enumerate() {
            values.par_iter_mut().enumerate().for_each(|(place, value)| match plane {
                ..planes::FIELD => *value = centres[place][plane],
                planes::FACES..planes::MASS => {
                    let axis = plane - planes::FACES;
                    let cell = grid.cell_at(place);
                    if cell.cmpge(IVec3::ZERO).all() && cell.as_uvec3().cmplt(grid.faces(axis)).all() {
                        *value = face(axis, cell) as f32;
                    }
                }
                _ => {}
            });
        }
        let mut clock = Clock::at(time);
        clock.repairs =
            values.par_iter_mut().filter(|value| !value.is_finite()).map(|value| *value = 0.0).count() as u64;
        grid.fill_ghosts(&mut values);
        let mut cpu = Cpu::new(self, values);
        clock.note(cpu.sweep_state(&self.sweep(|author| author.begin())));
        Gas { clock, values: std::mem::take(&mut cpu.stores[Store::State as usize]) }
    }

    pub fn totals_of(&self, gas: Gas) -> Totals {
        Totals::new(gas.clock, Cpu::new(self, gas.values).surveyed(), self.geometry.unit_volume(&self.grid))
    }

    /// The primitive variables of each cell, with the velocity as users have it.
    pub fn primitives(&self, gas: &Gas) -> [Vec<f32>; 8] {
        let sweep = self.sweep(|author| {
            let mut gas = author.gas(Store::State, IVec3::ZERO);
            gas.velocity = author.physics.three_velocity(gas.velocity, author.centre(IVec3::ZERO));
            author.sweeper.finish(Store::Shown, (0..).zip(gas.each()), None)
        });
        let mut cpu = Cpu::new(self, gas.values[..planes::FACES * self.grid.plane()].to_vec());
        cpu.sweep(&sweep, 0.0);
        let of_cells = |values: &[f32]| self.grid.cells().map(|cell| values[self.grid.place(cell)]).collect();
        std::array::from_fn(|plane| of_cells(cpu.plane(Store::Shown.plane(plane))))
    }
}
