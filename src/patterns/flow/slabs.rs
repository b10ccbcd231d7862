//! One flow on several processes. Each has a slab of layers across the last axis, and swaps ghosts with its neighbours after
//! every stage. The first process leads: it alone has a clock and the whole state, and the others do as it says.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use bytemuck::{Pod, Zeroable};

use super::cpu::Cpu;
use super::grid::MARGIN;
use super::run::{Engine, Run};
use super::scheme::OUTCOMES;
use super::state::{Clock, Survey};
use super::sweep::{Store, Sweep, Tally};
use super::{DeviceGas, Edge, Flow, Gas, Grid, planes};
use crate::error::{Error, Result};
use crate::gpu::{Gpu, Probe};
use crate::patterns::{Backend, Held, Ranks, Stepper, Unit};

const LEADER: usize = 0;
const GHOSTS: i32 = MARGIN as i32;

/// What an order can be, after the numbers of the two stages.
const SURVEY: u32 = 2;
const HAND_IN: u32 = 3;
const QUIT: u32 = 4;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Order {
    task: u32,
    dt: f32,
}

/// The layers of the whole world that one of so many processes has.
fn share(whole: &Grid, rank: usize, count: usize) -> Range<i32> {
    let first = |rank: usize| (whole.size[whole.last_axis()] as usize * rank / count) as i32;
    first(rank)..first(rank + 1)
}

fn with_ghosts(layers: Range<i32>) -> Range<i32> {
    layers.start - GHOSTS..layers.end + GHOSTS
}

struct Slab {
    ranks: Arc<dyn Ranks>,
    whole: Flow,
    grid: Grid,
    /// The ranks below and above.
    neighbours: [Option<usize>; 2],
    engine: Box<dyn Engine>,
}

impl Slab {
    /// `values` are its layers with their ghosts.
    fn new(whole: &Flow, ranks: Arc<dyn Ranks>, device: Option<(Gpu, Unit)>, values: Vec<f32>) -> Result<Self> {
        let rank = ranks.rank();
        let count = ranks.count();
        let axis = whole.grid.last_axis();
        let wraps = whole.grid.edges[axis][0] == Edge::Periodic;
        let below = (wraps || rank > 0).then_some((rank + count - 1) % count);
        let above = (wraps || rank + 1 < count).then_some((rank + 1) % count);
        let layers = share(&whole.grid, rank, count);
        let mut grid = whole.grid;
        grid.size[axis] = layers.len() as u32;
        grid.first[axis] = layers.start;
        for (edge, neighbour) in grid.edges[axis].iter_mut().zip([below, above]) {
            *edge = neighbour.map_or(*edge, |_| Edge::Joined);
        }
        let own = Flow { grid, ..whole.clone() };
        let engine = match device {
            None => Box::new(Cpu::new(&own, values)),
            Some((gpu, unit)) => gpu.guarded(|| {
                own.engine_on(&gpu, unit, DeviceGas::upload(&gpu, &own, &Gas { clock: Clock::default(), values })?)
            })?,
        };
        Ok(Self { ranks, whole: whole.clone(), grid, neighbours: [below, above], engine })
    }

    fn layers(&self) -> i32 {
        self.grid.size[self.grid.last_axis()] as i32
    }

    /// Sends layers downwards and then upwards. Even ranks send first, so that no ring of them waits on itself.
    fn swap_ghosts(&mut self, store: Store) -> Result<()> {
        let layers = self.layers();
        let planes = self.whole.scheme.planes_in(store);
        let sent = [0..GHOSTS, layers - GHOSTS..layers];
        let received = [layers..layers + GHOSTS, -GHOSTS..0];
        let sends_first = self.ranks.rank().is_multiple_of(2);
        for side in 0..2 {
            for is_sending in [sends_first, !sends_first] {
                match (is_sending, self.neighbours[side], self.neighbours[1 - side]) {
                    (true, Some(to), _) => {
                        let values = self.engine.read(store, &self.grid.layers(sent[side].clone(), planes))?;
                        self.ranks.send(to, bytemuck::cast_slice(&values));
                    }
                    (false, _, Some(from)) => {
                        let values: Vec<f32> = bytemuck::pod_collect_to_vec(&self.ranks.receive(from));
                        let runs = self.grid.layers(received[side].clone(), planes);
                        for (run, values) in runs.iter().zip(values.chunks(runs[0].len())) {
                            self.engine.write(store, run.start, values)?;
                        }
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }

    /// Returns the answer.
    fn obey(&mut self, order: Order) -> Result<Vec<u8>> {
        Ok(match order.task {
            SURVEY => bytemuck::bytes_of(&self.engine.survey()?).into(),
            HAND_IN => {
                let all = self.grid.layers(with_ghosts(0..self.layers()), planes::OF_STATE);
                bytemuck::cast_slice(&self.engine.read(Store::State, &all)?).into()
            }
            stage => {
                let tally = self.engine.take_stage(stage as usize, order.dt)?;
                self.swap_ghosts(OUTCOMES[stage as usize])?;
                bytemuck::bytes_of(&tally).into()
            }
        })
    }

    fn follow(mut self) -> Result<()> {
        loop {
            let order: Order = bytemuck::pod_read_unaligned(&self.ranks.receive(LEADER));
            if order.task == QUIT {
                return Ok(());
            }
            let answer = self.obey(order)?;
            self.ranks.send(LEADER, &answer);
        }
    }
}

/// To the clock, all slabs are one engine.
struct Leader(Slab);

impl Leader {
    fn announce(&self, order: Order) {
        (1..self.0.ranks.count()).for_each(|rank| self.0.ranks.send(rank, bytemuck::bytes_of(&order)));
    }

    /// The answers, by rank.
    fn ask(&mut self, task: u32, dt: f32) -> Result<impl Iterator<Item = Vec<u8>> + use<>> {
        self.announce(Order { task, dt });
        let own = self.0.obey(Order { task, dt })?;
        let ranks = self.0.ranks.clone();
        Ok(std::iter::once(own).chain((1..ranks.count()).map(move |rank| ranks.receive(rank))))
    }
}

impl Drop for Leader {
    fn drop(&mut self) {
        self.announce(Order { task: QUIT, dt: 0.0 });
    }
}

fn only_steps<T>() -> Result<T> {
    Err(Error::Unavailable("a flow on several processes can only be stepped, observed and saved".into()))
}

impl Engine for Leader {
    fn take_stage(&mut self, stage: usize, dt: f32) -> Result<Tally> {
        let tallies = self.ask(stage as u32, dt)?.map(|answer| bytemuck::pod_read_unaligned(&answer));
        Ok(tallies.fold(Tally::default(), Tally::join))
    }

    fn survey(&mut self) -> Result<Survey> {
        let surveys = self.ask(SURVEY, 0.0)?.map(|answer| bytemuck::pod_read_unaligned(&answer));
        Ok(surveys.fold(Survey::default(), Survey::join))
    }

    /// A slab's ghosts are copies of its neighbour's cells, so it does not matter that they overlap.
    fn export(&mut self, clock: Clock) -> Result<Held<Flow>> {
        let whole = self.0.whole.grid;
        let count = self.0.ranks.count();
        let mut values = vec![0.0; planes::OF_STATE * whole.plane()];
        for (rank, answer) in self.ask(HAND_IN, 0.0)?.enumerate() {
            let runs = whole.layers(with_ghosts(share(&whole, rank, count)), planes::OF_STATE);
            for (run, bytes) in runs.into_iter().zip(answer.chunks(answer.len() / planes::OF_STATE)) {
                bytemuck::cast_slice_mut::<f32, u8>(&mut values[run]).copy_from_slice(bytes);
            }
        }
        Ok(Held::Host(Gas { clock, values }))
    }

    fn apply(&mut self, _: &Sweep) -> Result<Tally> {
        only_steps()
    }

    fn read(&self, _: Store, _: &[Range<usize>]) -> Result<Vec<f32>> {
        only_steps()
    }

    fn write(&mut self, _: Store, _: usize, _: &[f32]) -> Result<()> {
        only_steps()
    }

    fn way(&self) -> (Backend, Option<u32>) {
        self.0.engine.way()
    }

    fn start_clock(&mut self, probe: &Probe) {
        self.0.engine.start_clock(probe);
    }

    fn stop_clock(&mut self) -> Option<Duration> {
        self.0.engine.stop_clock()
    }
}

pub fn take_part(
    flow: &Flow,
    ranks: Arc<dyn Ranks>,
    device: Option<(Gpu, Unit)>,
    start: impl FnOnce() -> Gas,
) -> Result<Option<Box<dyn Stepper<Flow>>>> {
    let count = ranks.count();
    let layers = flow.grid.size[flow.grid.last_axis()];
    if (layers as usize) < count * MARGIN as usize {
        let cause =
            format!("each process needs {MARGIN} layers of the world's last axis, and {count} cannot share {layers}");
        return Err(Error::Input(cause));
    } else if ranks.rank() != LEADER {
        let values = bytemuck::pod_collect_to_vec(&ranks.receive(LEADER));
        return Slab::new(flow, ranks, device, values)?.follow().map(|()| None);
    }
    let gas = start();
    let slab_of = |rank: usize| -> Vec<f32> {
        let runs = flow.grid.layers(with_ghosts(share(&flow.grid, rank, count)), planes::OF_STATE);
        runs.into_iter().flat_map(|run| &gas.values[run]).copied().collect()
    };
    (1..count).for_each(|rank| ranks.send(rank, bytemuck::cast_slice(&slab_of(rank))));
    let leader = Leader(Slab::new(flow, ranks, device, slab_of(LEADER))?);
    Ok(Some(Box::new(Run::new(flow, gas.clock, Box::new(leader)))))
}
