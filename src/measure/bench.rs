//! Times one scene on one backend, and checks what was timed.
//!
//! The clock is the wall's, around whole batches, so a rate pays for everything: halos, sorting, rebuilds and round
//! trips to the host. GPU timestamps are reported beside it.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use serde::Serialize;

use super::Spread;
use super::energy::{Meter, Source};
use crate::error::Result;
use crate::gpu::{Stage, profile};
use crate::patterns::neighbours::Upkeep;
use crate::sim::{Pacer, Simulation};

const BATCH_TIME: Duration = Duration::from_millis(40);
/// Warm-up lasts this many steps and this long, unless the steps would take longer than the timing itself.
const WARM_UP_STEPS: u64 = 100;
const WARM_UP_TIME: Duration = Duration::from_millis(300);
const FEWEST_SAMPLES: usize = 3;

#[derive(Debug, Clone, Serialize)]
pub struct Measured {
    pub path: String,
    pub adapter: String,
    /// In one step or, for a model that finishes, in one whole run. So are the times and the joules.
    pub work: u64,
    pub unit: &'static str,
    pub rate: f64,
    pub ms: Spread,
    /// The median between GPU timestamps.
    pub gpu_ms: Option<f64>,
    /// The median time, divided as one more batch divided its own.
    pub passes_ms: BTreeMap<Stage, f64>,
    pub watts: f64,
    pub joules: f64,
    pub energy_source: Source,
    /// Loading and compiling.
    pub preparation_ms: f64,
    /// For particles, how their lists were kept at the end.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lists: Option<Upkeep>,
    pub verified: bool,
}

/// `count` steps, or whole runs.
struct Sample {
    count: u64,
    wall: Duration,
    busy: Option<Duration>,
    upkeep: Option<Upkeep>,
}

fn sample(simulation: &mut Simulation, pacer: &mut Pacer) -> Result<Sample> {
    let (progress, wall) = match simulation.repeat(pacer.batch())? {
        Some(repeated) => repeated,
        None if simulation.loaded().model.finishes() => {
            simulation.reset()?;
            let (progress, wall) = simulation.advance(u64::MAX)?;
            return Ok(Sample { count: 1, wall, busy: progress.busy, upkeep: None });
        }
        None => simulation.advance(pacer.batch())?,
    };
    pacer.record(progress.steps, wall);
    Ok(Sample { count: progress.steps, wall, busy: progress.busy, upkeep: progress.upkeep })
}

/// Times `simulation` for `duration`. It began to be loaded at `loading`.
pub fn measure(simulation: &mut Simulation, meter: &Meter, duration: Duration, loading: Instant) -> Result<Measured> {
    let (finishes, mut pacer) = (simulation.loaded().model.finishes(), Pacer::new(BATCH_TIME));
    let preparation = loading.elapsed();
    // Before the timing too: a wrong kernel may have emptied the world by the end, and would then look right.
    let right_at_first = simulation.advance_checked(u64::MAX)?.passes();
    if finishes {
        simulation.reset()?;
    }
    let (mut steps, warming) = (sample(simulation, &mut pacer)?.count, Instant::now());
    while warming.elapsed() < if steps < WARM_UP_STEPS && !finishes { duration } else { WARM_UP_TIME.min(duration) } {
        steps += sample(simulation, &mut pacer)?.count;
    }

    let (mut samples, start) = (Vec::new(), Instant::now());
    while start.elapsed() < duration || samples.len() < FEWEST_SAMPLES {
        samples.push(sample(simulation, &mut pacer)?);
    }
    let wall: Duration = samples.iter().map(|sample| sample.wall).sum();
    let power = meter.power(simulation.backend(), start, 1.0);
    let each = |sample: &Sample, time: Duration| 1e3 * time.as_secs_f64() / sample.count as f64;
    let ms = Spread::of(samples.iter().map(|sample| each(sample, sample.wall))).expect("there are samples");
    let gpu_ms = Spread::of(samples.iter().filter_map(|sample| Some(each(sample, sample.busy?))));
    let count: u64 = samples.iter().map(|sample| sample.count).sum();
    let seconds = if finishes { ms.median / 1e3 } else { wall.as_secs_f64() / count as f64 };
    let (profiled, profile) = profile::during(|| sample(simulation, &mut pacer));
    let profiled = profiled?.count as u32;
    profile.kernels.iter().for_each(|((_, kernel), time)| log::info!("{:>10.1?} {kernel}", *time / profiled.max(1)));

    if finishes {
        simulation.reset()?;
    }
    let (machine, backend) = (simulation.machine().clone(), simulation.backend());
    let (work, unit) = simulation.loaded().model.work();
    Ok(Measured {
        path: machine.path(backend)?,
        adapter: machine.adapter(backend),
        work,
        unit,
        rate: work as f64 / seconds,
        ms,
        gpu_ms: gpu_ms.map(|spread| spread.median),
        passes_ms: profile.shares().into_iter().map(|(stage, share)| (stage, share * ms.median)).collect(),
        watts: power.watts,
        joules: power.watts * seconds,
        energy_source: power.source,
        preparation_ms: 1e3 * preparation.as_secs_f64(),
        lists: samples.last().and_then(|sample| sample.upkeep),
        verified: right_at_first && simulation.advance_checked(u64::MAX)?.passes(),
    })
}
