//! Times steps in their steady state.
//!
//! The clock is the wall's, around whole batches, so a time pays for everything: halos, sorting, rebuilds and round
//! trips to the host. GPU timestamps are kept beside it.

use std::time::{Duration, Instant};

use super::Spread;
use super::energy::{Meter, Power};
use crate::error::Result;
use crate::patterns::neighbours::Upkeep;
use crate::sim::{Pacer, Simulation};

const BATCH_TIME: Duration = Duration::from_millis(40);
/// Warm-up lasts this many steps and this long, unless the steps would take longer than the timing itself.
const WARM_UP_STEPS: u64 = 100;
const WARM_UP_TIME: Duration = Duration::from_millis(300);
const FEWEST_SAMPLES: usize = 3;

/// Of a step or, for a model that finishes, of a whole run.
pub struct Timing {
    /// The mean of steps, or the median of runs.
    pub seconds: f64,
    pub ms: Spread,
    pub gpu_ms: Option<Spread>,
    pub power: Power,
    pub upkeep: Option<Upkeep>,
}

/// `count` steps, or whole runs.
pub struct Sample {
    pub count: u64,
    pub wall: Duration,
    busy: Option<Duration>,
    upkeep: Option<Upkeep>,
}

/// Leaves a model that finishes in no useful state.
pub struct Timer<'a> {
    simulation: &'a mut Simulation,
    pacer: Pacer,
}

impl<'a> Timer<'a> {
    pub fn new(simulation: &'a mut Simulation) -> Self {
        Self { simulation, pacer: Pacer::new(BATCH_TIME) }
    }

    pub fn sample(&mut self) -> Result<Sample> {
        let Self { simulation, pacer } = self;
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
        Ok(Sample { count: progress.steps.max(1), wall, busy: progress.busy, upkeep: progress.upkeep })
    }

    /// Takes at least `least` steps or runs, and returns how many.
    pub fn take(&mut self, least: u64) -> Result<u64> {
        let mut count = 0;
        while count < least {
            count += self.sample()?.count;
        }
        Ok(count)
    }

    /// Warms up, and then samples for `duration`.
    pub fn time(&mut self, meter: &Meter, duration: Duration) -> Result<Timing> {
        let finishes = self.simulation.loaded().model.finishes();
        let (mut steps, warming) = (self.sample()?.count, Instant::now());
        while warming.elapsed() < if steps < WARM_UP_STEPS && !finishes { duration } else { WARM_UP_TIME.min(duration) }
        {
            steps += self.sample()?.count;
        }

        let (mut samples, start) = (Vec::new(), Instant::now());
        while start.elapsed() < duration || samples.len() < FEWEST_SAMPLES {
            samples.push(self.sample()?);
        }
        let power = meter.power(self.simulation.backend(), start, 1.0);
        let each = |sample: &Sample, time: Duration| 1e3 * time.as_secs_f64() / sample.count as f64;
        let ms = Spread::of(samples.iter().map(|sample| each(sample, sample.wall))).expect("there are samples");
        let wall: Duration = samples.iter().map(|sample| sample.wall).sum();
        let count: u64 = samples.iter().map(|sample| sample.count).sum();
        Ok(Timing {
            seconds: if finishes { ms.median / 1e3 } else { wall.as_secs_f64() / count as f64 },
            ms,
            gpu_ms: Spread::of(samples.iter().filter_map(|sample| Some(each(sample, sample.busy?)))),
            power,
            upkeep: samples.last().and_then(|sample| sample.upkeep),
        })
    }
}
