//! The recent past of a run: how long its steps took, and what they cost.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::time::{Duration, Instant};

use crate::gpu::profile::Profile;
use crate::measure::Spread;
use crate::measure::energy::{Meter, Power};
use crate::models::Observables;
use crate::patterns::neighbours::Upkeep;
use crate::patterns::{Backend, Progress};

/// Batches are merged into samples of at least this long.
const SAMPLE_TIME: Duration = Duration::from_millis(40);
/// Timestamps slow a batch down, so they are taken during one part in so many of the time, with a limit on the gap.
const PARTS: u32 = 13;
const LONGEST_UNTIMED: Duration = Duration::from_millis(120);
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
    /// Those of the steps that were timed, and their time.
    timed: u64,
    busy: Duration,
    /// Timed by the GPU, rather than by the wall clock.
    stamped: bool,
}

impl Sample {
    pub fn step_seconds(&self) -> f64 {
        self.busy.as_secs_f64() / self.timed as f64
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
    /// Until when batches need no timestamps.
    untimed: Option<Instant>,
    /// The batches that are being timed in a row: their start, steps and length.
    stretch: Option<(Instant, u64, Duration)>,
}

impl History {
    /// Keeps the figures from mixing what comes now with what came before.
    pub fn interrupt(&mut self) {
        (self.steady, self.untimed, self.stretch) = (None, None, None);
    }

    /// Whether the time of a batch that begins then is needed.
    pub fn wants_time(&self, began: Instant) -> bool {
        self.untimed.is_none_or(|until| began >= until)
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

    pub fn record(&mut self, backend: Backend, progress: Progress, ran: Range<Instant>, uneven: bool, meter: &Meter) {
        if progress.steps == 0 {
            return;
        }
        self.upkeep = progress.upkeep.map(|upkeep| (backend, upkeep));
        let (began, wall) = (ran.start, ran.end - ran.start);
        let steady = *self.steady.get_or_insert(began);
        let (steps, busy, stamped) = (progress.steps, progress.busy.unwrap_or(wall), progress.busy.is_some());
        let is_timed = self.untimed.is_none() || stamped && self.wants_time(began);
        match self.samples.back_mut() {
            Some(last) if !is_timed => return last.steps += steps,
            Some(last) if last.began >= steady && began < last.began + SAMPLE_TIME => {
                (last.steps, last.timed, last.busy) = (last.steps + steps, last.timed + steps, last.busy + busy);
            }
            _ => self.samples.push_back(Sample { backend, began, steps, timed: steps, busy, stamped }),
        }
        // A stretch goes on for as long as a neighbour list lasts, so that it holds a search.
        let stretch = self.stretch.get_or_insert((began, 0, Duration::ZERO));
        (stretch.1, stretch.2) = (stretch.1 + steps, stretch.2 + wall);
        let ended = self.stretch.take_if(|stretch| stretch.1 >= Upkeep::cycle(progress.upkeep));
        let until = ended.map_or(began, |(start, _, length)| (start + PARTS * length).min(ran.end + LONGEST_UNTIMED));
        self.untimed = stamped.then_some(until);
        if self.samples.len() > KEPT_SAMPLES {
            self.samples.pop_front();
        }

        let warm = if began > steady + 2 * WARM_UP + SAMPLE_TIME { steady + WARM_UP } else { steady };
        let within = |sample: &&Sample| sample.began >= warm && sample.began + WINDOW + SAMPLE_TIME >= began;
        let recent: Vec<&Sample> = self.samples.iter().rev().take_while(within).collect();
        let (newest, oldest) = (recent[0], recent[recent.len() - 1]);
        // From the start of the oldest sample to the start of the newest, so that waiting between steps counts too.
        let whole = &recent[usize::from(recent.len() > 1)..];
        let span = if recent.len() > 1 { newest.began - oldest.began } else { ran.end - oldest.began };
        let busy: f64 = whole.iter().map(|sample| sample.step_seconds() * sample.steps as f64).sum();
        let spread = Spread::of(recent.iter().map(|sample| sample.step_seconds())).expect("there is a sample");
        let mean = recent.iter().map(|sample| sample.busy.as_secs_f64()).sum::<f64>()
            / recent.iter().map(|sample| sample.timed).sum::<u64>() as f64;
        let figures = Figures {
            step_seconds: if uneven { mean } else { spread.median },
            spread,
            uneven,
            stamped: newest.stamped,
            steps_per_second: whole.iter().map(|sample| sample.steps).sum::<u64>() as f64 / span.as_secs_f64(),
            power: meter.power(backend, oldest.began, busy / span.as_secs_f64()),
        };
        self.figures.insert(backend, figures);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// 390 batches of a step, back to back. Every `cycle`th bears a search of 6 ms. Returns how many were timed, and the figures.
    fn flat_out(has_clock: bool, cycle: u32) -> (usize, Figures) {
        let (mut history, start, meter) = (History::default(), Instant::now(), Meter::new(&Default::default()));
        let upkeep = Some(Upkeep { skin: 1.0, tuned: false, lifetime: cycle.into(), seconds: None });
        let (wall, mut timed) = (Duration::from_millis(10), 0);
        for batch in 0..390 {
            let (began, busy) = (start + batch * wall, Duration::from_millis(if batch % cycle == 0 { 8 } else { 2 }));
            let wanted = history.wants_time(began);
            timed += usize::from(wanted);
            let progress = Progress { upkeep, ..Progress::of(1, (has_clock && wanted).then_some(busy)) };
            history.record(Backend::Cpu, progress, began..began + wall, true, &meter);
        }
        (timed, history.figures[&Backend::Cpu])
    }

    #[test]
    fn few_batches_take_timestamps_but_searches_count_and_so_does_every_step() {
        for (has_clock, cycle, batches, ms) in [(true, 1, 30, 8.0), (true, 3, 78, 4.0), (false, 1, 390, 10.0)] {
            let (timed, figures) = flat_out(has_clock, cycle);
            assert_eq!((timed, figures.stamped), (batches, has_clock));
            assert!((1e3 * figures.step_seconds - ms).abs() < 1e-6, "{figures:?}");
            assert!((figures.steps_per_second - 100.0).abs() < 1e-6, "{figures:?}");
        }
    }
}
