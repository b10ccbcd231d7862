//! Measures one scene on one backend, and checks what was timed.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use serde::Serialize;

use super::Spread;
use super::energy::{Meter, Source};
use super::timing::{Timer, Timing};
use crate::error::Result;
use crate::gpu::{Stage, profile};
use crate::patterns::Cost;
use crate::patterns::neighbours::Upkeep;
use crate::sim::Simulation;

/// Neighbour lists last unequally long, so a profile of one mean life can miss its search, or hold two.
const PROFILED_LIVES: u64 = 5;

#[derive(Debug, Clone, Serialize)]
pub struct Measured {
    pub pattern: &'static str,
    pub path: String,
    pub adapter: String,
    /// In one step or, for a model that finishes, in one whole run. So are the times, the joules and the cost.
    pub work: u64,
    pub unit: &'static str,
    pub rate: f64,
    #[serde(skip)]
    pub seconds: f64,
    pub ms: Spread,
    /// The median between GPU timestamps.
    pub gpu_ms: Option<f64>,
    /// The median time, divided as a few more steps divided theirs.
    pub passes_ms: BTreeMap<Stage, f64>,
    pub watts: f64,
    pub idle_watts: Option<f64>,
    pub joules: f64,
    pub joules_above_idle: Option<f64>,
    pub joules_per_unit: f64,
    pub joules_per_unit_above_idle: Option<f64>,
    pub energy_source: Source,
    pub energy_covers: String,
    pub cost: Cost,
    /// Loading and compiling.
    pub preparation_ms: f64,
    /// For particles, how their lists were kept at the end.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lists: Option<Upkeep>,
    /// Against the reference, before the timing.
    pub error: f64,
    pub tolerance: f64,
    pub measure: &'static str,
    pub verified: bool,
}

/// Times `simulation` for `duration`. It began to be loaded at `loading`.
pub fn measure(simulation: &mut Simulation, meter: &Meter, duration: Duration, loading: Instant) -> Result<Measured> {
    let (finishes, preparation) = (simulation.loaded().model.finishes(), loading.elapsed());
    // Before the timing too: a wrong kernel may have emptied the world by the end, and would then look right.
    let first = simulation.advance_checked(u64::MAX)?;
    if finishes {
        simulation.reset()?;
    }
    let mut timer = Timer::new(simulation);
    let Timing { seconds, ms, gpu_ms, power, upkeep } = timer.time(meter, duration)?;
    let lives = upkeep.map_or(1, |_| PROFILED_LIVES);
    let (profiled, profile) = profile::during(|| timer.take(Upkeep::cycle(upkeep) * lives));
    let profiled = profiled? as u32;
    profile.kernels.iter().for_each(|((_, kernel), time)| log::info!("{:>10.1?} {kernel}", *time / profiled));

    if finishes {
        simulation.reset()?;
    }
    let (machine, backend) = (simulation.machine().clone(), simulation.backend());
    let ((work, unit), above_idle) = (simulation.loaded().model.work(), power.above_idle());
    let per_unit = seconds / work.max(1) as f64;
    Ok(Measured {
        pattern: simulation.loaded().model.pattern_name(),
        path: machine.path(backend)?,
        adapter: machine.adapter(backend),
        work,
        unit,
        rate: work as f64 / seconds,
        seconds,
        ms,
        gpu_ms: gpu_ms.map(|spread| spread.median),
        passes_ms: profile.shares().into_iter().map(|(stage, share)| (stage, share * ms.median)).collect(),
        watts: power.watts,
        idle_watts: power.idle,
        joules: power.watts * seconds,
        joules_above_idle: above_idle.map(|watts| watts * seconds),
        joules_per_unit: power.watts * per_unit,
        joules_per_unit_above_idle: above_idle.map(|watts| watts * per_unit),
        energy_source: power.source,
        energy_covers: meter.describe(backend, power.source),
        cost: simulation.cost()?,
        preparation_ms: 1e3 * preparation.as_secs_f64(),
        lists: upkeep,
        error: first.error,
        tolerance: first.tolerance,
        measure: first.measure,
        verified: first.passes() && simulation.advance_checked(u64::MAX)?.passes(),
    })
}
