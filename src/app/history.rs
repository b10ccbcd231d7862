//! The recent past of a run: how long its steps took, and what they cost.

use std::collections::{BTreeMap, VecDeque};
use std::time::{Duration, Instant};

use crate::gpu::profile::Profile;
use crate::measure::Spread;
use crate::measure::energy::{Meter, Power};
use crate::models::Observables;
use crate::patterns::neighbours::Upkeep;
use crate::patterns::{Backend, Progress};

/// Batches are merged into samples of at least this long.
const SAMPLE_TIME: Duration = Duration::from_millis(40);
const KEPT_SAMPLES: usize = 400;
/// Figures are taken over this much of the past.
const WINDOW: Duration = Duration::from_secs(2);
/// What comes this soon after a change is left out, once there is something later.
const WARM_UP: Duration = Duration::from_millis(300);

#[derive(Debug, Clone, Copy)]
pub struct Sample {
    pub backend: Backend,
    began: Instant,
    steps: u64,
    busy: Duration,
    /// Timed by the GPU, rather than by the wall clock.
    stamped: bool,
}

impl Sample {
    pub fn step_seconds(&self) -> f64 {
        self.busy.as_secs_f64() / self.steps as f64
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Figures {
    pub step_seconds: f64,
    pub spread: Spread,
    /// Whether a few steps bear much of the cost, which a median would hide, so that the time is a mean.
    pub uneven: bool,
    pub stamped: bool,
    pub steps_per_second: f64,
    pub power: Power,
}

impl Figures {
    /// For a step.
    pub fn joules(&self, watts: f64) -> f64 {
        watts / self.steps_per_second
    }
}

#[derive(Debug, Clone, Default)]
pub struct History {
    pub samples: VecDeque<Sample>,
    /// The latest figures of each backend that has run.
    pub figures: BTreeMap<Backend, Figures>,
    /// Each observable that is a number, against the step.
    pub traces: BTreeMap<String, VecDeque<[f64; 2]>>,
    pub upkeep: Option<(Backend, Upkeep)>,
    /// Where the time has gone lately, since the backend or the rule last changed.
    pub profile: Option<Profile>,
    /// Since when the run has gone on at one pace on one backend.
    steady: Option<Instant>,
}

impl History {
    /// Keeps the figures from mixing what comes now with what came before.
    pub fn interrupt(&mut self) {
        self.steady = None;
    }

    pub fn observe(&mut self, step: u64, observables: &Observables) {
        for (name, value) in observables.iter().filter_map(|(name, value)| Some((name, value.as_f64()?))) {
            let trace = self.traces.entry(name.clone()).or_default();
            // A reset or an edit overwrites what it has undone.
            trace.truncate(trace.partition_point(|point| point[0] < step as f64));
            trace.push_back([step as f64, value]);
            if trace.len() > KEPT_SAMPLES {
                trace.pop_front();
            }
        }
    }

    pub fn record(&mut self, backend: Backend, progress: Progress, wall: Duration, uneven: bool, meter: &Meter) {
        if progress.steps == 0 {
            return;
        }
        self.upkeep = progress.upkeep.map(|upkeep| (backend, upkeep));
        let began = Instant::now() - wall;
        let steady = *self.steady.get_or_insert(began);
        let (steps, busy) = (progress.steps, progress.busy.unwrap_or(wall));
        match self.samples.back_mut() {
            Some(last) if last.began >= steady && began < last.began + SAMPLE_TIME => {
                (last.steps, last.busy) = (last.steps + steps, last.busy + busy);
            }
            _ => self.samples.push_back(Sample { backend, began, steps, busy, stamped: progress.busy.is_some() }),
        }
        if self.samples.len() > KEPT_SAMPLES {
            self.samples.pop_front();
        }

        let warm = if began > steady + 2 * WARM_UP + SAMPLE_TIME { steady + WARM_UP } else { steady };
        let within = |sample: &&Sample| sample.began >= warm && sample.began + WINDOW + SAMPLE_TIME >= began;
        let recent: Vec<&Sample> = self.samples.iter().rev().take_while(within).collect();
        let (newest, oldest) = (recent[0], recent[recent.len() - 1]);
        // From the start of the oldest sample to the start of the newest, so that waiting between steps counts too.
        let whole = &recent[usize::from(recent.len() > 1)..];
        let span = if recent.len() > 1 { newest.began - oldest.began } else { oldest.began.elapsed() };
        let busy: Duration = whole.iter().map(|sample| sample.busy).sum();
        let spread = Spread::of(recent.iter().map(|sample| sample.step_seconds())).expect("there is a sample");
        let mean = recent.iter().map(|sample| sample.busy.as_secs_f64()).sum::<f64>()
            / recent.iter().map(|sample| sample.steps).sum::<u64>() as f64;
        let figures = Figures {
            step_seconds: if uneven { mean } else { spread.median },
            spread,
            uneven,
            stamped: newest.stamped,
            steps_per_second: whole.iter().map(|sample| sample.steps).sum::<u64>() as f64 / span.as_secs_f64(),
            power: meter.power(backend, oldest.began, busy.as_secs_f64() / span.as_secs_f64()),
        };
        self.figures.insert(backend, figures);
    }
}
