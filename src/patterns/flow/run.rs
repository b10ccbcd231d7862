//! A running flow: the clock, around whichever engine runs the sweeps.

use std::ops::Range;
use std::time::Duration;

use super::state::{Clock, FASTEST_RATE, Survey};
use super::sweep::{Store, Sweep, Tally};
use super::{Edit, Flow, Totals, inspection};
use crate::error::{Error, Result};
use crate::gpu::Probe;
use crate::patterns::inspection::{Element, Inspection};
use crate::patterns::{Backend, Held, Progress, Stepper};

/// The most steps of a batch, and the most updates of cells, so that a tally cannot overflow.
pub const MOST_STEPS: usize = 256;
const MOST_UPDATES: u64 = 1 << 30;

/// What decides the length of the next step.
#[derive(Clone, Copy)]
pub struct Pace {
    pub courant: f32,
    pub rate: f32,
    /// The time until the run must stop.
    pub left: f32,
}

/// Some steps that were taken.
#[derive(Default)]
pub struct Batch {
    pub lengths: Vec<f32>,
    pub tally: Tally,
    pub has_arrived: bool,
}

pub fn is_sound(rate: f32) -> bool {
    rate > 0.0 && rate < FASTEST_RATE
}

pub trait Engine: Send {
    /// Runs the sweeps of the predictor or of the corrector, and fills the ghosts of the outcome.
    fn take_stage(&mut self, stage: usize, dt: f32) -> Result<Tally>;

    /// Takes so many steps, or fewer if no time is left or the gas blows up. The twin of `tick.wgsl`.
    fn take_steps(&mut self, count: usize, pace: Pace) -> Result<Batch> {
        let mut left = pace.left;
        let mut batch = Batch { tally: Tally { rate: pace.rate, ..Tally::default() }, ..Batch::default() };
        while batch.lengths.len() < count && left > 0.0 && is_sound(batch.tally.rate) {
            let dt = left.min(pace.courant / batch.tally.rate);
            left -= dt;
            batch.lengths.push(dt);
            batch.tally.rate = 0.0;
            for stage in 0..2 {
                batch.tally = batch.tally.join(self.take_stage(stage, dt)?);
            }
        }
        Ok(Batch { has_arrived: left <= 0.0, ..batch })
    }

    /// Runs a sweep that needs no time step. If it writes the state, the ghosts are filled too.
    fn apply(&mut self, sweep: &Sweep) -> Result<Tally>;
    fn survey(&mut self) -> Result<Survey>;
    /// These runs of a store, one after another.
    fn read(&self, store: Store, runs: &[Range<usize>]) -> Result<Vec<f32>>;
    fn write(&mut self, store: Store, first: usize, values: &[f32]) -> Result<()>;
    fn export(&mut self, clock: Clock) -> Result<Held<Flow>>;

    /// Whose way it takes differences, and the side of its tiles if it has any.
    fn way(&self) -> (Backend, Option<u32>);
    fn start_clock(&mut self, probe: &Probe);

    /// The GPU's time since the clock was started.
    fn stop_clock(&mut self) -> Option<Duration>;
}

pub struct Run {
    flow: Flow,
    clock: Clock,
    stop_at: f64,
    engine: Box<dyn Engine>,
}

impl Run {
    pub fn new(flow: &Flow, clock: Clock, engine: Box<dyn Engine>) -> Self {
        Self { flow: flow.clone(), clock, stop_at: f64::INFINITY, engine }
    }

    fn check_soundness(&self) -> Result<()> {
        if is_sound(self.clock.rate) {
            return Ok(());
        }
        Err(Error::Failed(format!(
            "the gas blew up at time {}: its energy or its speed is past what single precision holds. \
             Lower `model.courant`, or choose units in which the values are nearer to 1",
            self.clock.time
        )))
    }
}

impl Stepper<Flow> for Run {
    fn advance(&mut self, steps: u64, probe: &Probe) -> Result<Progress> {
        let most = (MOST_UPDATES / self.flow.grid.plane() as u64).clamp(1, MOST_STEPS as u64);
        let mut done = 0;
        self.engine.start_clock(probe);
        while done < steps && self.clock.time < self.stop_at {
            let left = ((self.stop_at - self.clock.time) as f32).min(f32::MAX);
            let pace = Pace { courant: self.flow.courant, rate: self.clock.rate, left };
            let batch = self.engine.take_steps(most.min(steps - done) as usize, pace)?;
            done += batch.lengths.len() as u64;
            self.clock.note(batch.tally);
            batch.lengths.iter().for_each(|&dt| self.clock.time += f64::from(dt));
            if batch.has_arrived || self.clock.time > self.stop_at {
                self.clock.time = self.stop_at;
            }
            self.check_soundness()?;
        }
        Ok(Progress { finished: self.clock.time >= self.stop_at, ..Progress::of(done, self.engine.stop_clock()) })
    }

    fn totals(&mut self) -> Result<Totals> {
        self.check_soundness()?;
        Ok(Totals::new(self.clock, self.engine.survey()?, self.flow.geometry.unit_volume(&self.flow.grid)))
    }

    fn export(&mut self) -> Result<Held<Flow>> {
        self.engine.export(self.clock)
    }

    fn inspect(&mut self, flow: &Flow, asked: Option<Element>) -> Result<Inspection> {
        inspection::of_cell(flow, &mut *self.engine, asked)
    }

    fn edit(&mut self, edit: &Edit) -> Result<()> {
        match edit {
            Edit::StopAt(time) => self.stop_at = *time,
            Edit::Stir(stir) => self.clock.note(self.engine.apply(&self.flow.sweep(|author| author.stir(stir)))?),
        }
        Ok(())
    }
}
