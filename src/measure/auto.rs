//! Picks a backend by trying each on real steps.

use std::time::Duration;

use serde::Serialize;

use super::energy::{Meter, Source};
use super::timing::Timer;
use crate::error::{Error, Result};
use crate::patterns::Backend;
use crate::sim::Simulation;

/// The likely winners come first, so that the others can be dropped early.
const ORDER: [Backend; 5] = [Backend::Gpu, Backend::Tensor, Backend::Hybrid, Backend::Rt, Backend::Cpu];
const GLANCE: Duration = Duration::from_millis(30);
/// One step that takes this long says enough, even cold.
const TELLING: Duration = Duration::from_millis(200);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, clap::ValueEnum, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Goal {
    /// The least time for a step.
    #[default]
    Time,
    /// The fewest joules for a step.
    Energy,
}

impl Goal {
    pub fn superlative(self) -> &'static str {
        if self == Self::Time { "fastest" } else { "most frugal" }
    }

    /// How much slower than the fastest so far a backend may look and still win, and how long such a one is timed. A card that
    /// has idled while a backend was built still runs at a fraction of its clock during the glance, so the margins are wide.
    fn contest(self) -> (f64, Duration) {
        if self == Self::Time { (8.0, Duration::from_millis(300)) } else { (24.0, Duration::from_millis(1200)) }
    }
}

#[derive(Debug, Clone, Serialize)]
pub struct Trial {
    pub backend: Backend,
    pub ms: f64,
    /// For those that were timed for long enough.
    pub joules: Option<f64>,
    pub energy_source: Option<Source>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Choice {
    pub backend: Backend,
    pub goal: Goal,
    pub trials: Vec<Trial>,
}

impl Choice {
    fn among(trials: Vec<Trial>, goal: Goal) -> Option<Self> {
        let score = |trial: &Trial| if goal == Goal::Time { trial.ms } else { trial.joules.unwrap_or(f64::INFINITY) };
        Some(Self { backend: trials.iter().min_by(|a, b| score(a).total_cmp(&score(b)))?.backend, goal, trials })
    }
}

impl std::fmt::Display for Choice {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let estimated = self.trials.iter().any(|trial| trial.energy_source == Some(Source::Estimate));
        let (backend, best, tried) = (self.backend, self.goal.superlative(), self.trials.len());
        write!(f, "auto chose {backend}, the {best} of {tried}{}", if estimated { ", partly by estimate" } else { "" })
    }
}

fn trial(mut simulation: Simulation, meter: &Meter, goal: Goal, fastest_ms: f64) -> Result<Trial> {
    let (backend, (margin, duration)) = (simulation.backend(), goal.contest());
    let software = simulation.machine().gpu().is_ok_and(|gpu| gpu.caps.software());
    let mut timer = Timer::new(&mut simulation);
    // A software driver compiles a kernel when it first runs.
    if backend != Backend::Cpu && software {
        timer.sample()?;
    }
    let first = timer.sample()?;
    let mut ms = 1e3 * first.wall.as_secs_f64() / first.count as f64;
    if first.wall < TELLING || ms < 3.0 * margin * fastest_ms {
        ms = 1e3 * timer.time(meter, GLANCE)?.seconds;
    }
    if ms > margin * fastest_ms {
        return Ok(Trial { backend, ms, joules: None, energy_source: None });
    }
    let timing = timer.time(meter, duration)?;
    let power = Some(timing.power).filter(|_| goal == Goal::Energy);
    let joules = power.map(|power| power.watts * timing.seconds);
    Ok(Trial { backend, ms: 1e3 * timing.seconds, joules, energy_source: power.map(|power| power.source) })
}

/// `launch` makes a simulation to spend, on a backend.
pub fn choose(launch: impl Fn(Backend) -> Result<Simulation>, meter: &Meter, goal: Goal) -> Result<Choice> {
    let mut trials: Vec<Trial> = Vec::new();
    for backend in ORDER {
        let fastest_ms = trials.iter().map(|trial| trial.ms).fold(f64::INFINITY, f64::min);
        match launch(backend).and_then(|simulation| trial(simulation, meter, goal, fastest_ms)) {
            Err(Error::Unavailable(_)) => {}
            trial => trials.push(trial?),
        }
    }
    Choice::among(trials, goal).ok_or_else(|| Error::Unavailable("no backend could run".into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_goal_decides_between_speed_and_thrift() {
        let trials = [(Backend::Gpu, 1.0, Some(0.4)), (Backend::Tensor, 1.2, Some(0.2)), (Backend::Cpu, 50.0, None)];
        let trials = trials.map(|(backend, ms, joules)| Trial { backend, ms, joules, energy_source: None });
        let chosen = |goal| Choice::among(trials.to_vec(), goal).unwrap().backend;
        assert_eq!([Goal::Time, Goal::Energy].map(chosen), [Backend::Gpu, Backend::Tensor]);
    }
}
