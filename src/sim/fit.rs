//! Sizes a gallery scene to the machine.

use std::time::Duration;

use super::{Machine, Simulation};
use crate::error::{Error, Result};
use crate::patterns::Backend;
use crate::scene::Scene;

/// By which the work may be divided.
const DIVISORS: [u32; 3] = [16, 4, 1];
/// A scene is worth watching at this share of its speed, and none needs more steps a second than this.
const SHARE_OF_SPEED: f64 = 0.25;
const AMPLE_SPEED: f64 = 100.0;

impl Simulation {
    /// As [`Simulation::new`], but a gallery scene takes the largest size at which it keeps up.
    pub(crate) fn fitted(scene: Scene, machine: Machine, backend: Option<Backend>) -> Result<Self> {
        let class = machine.gpu().map_or(wgpu::DeviceType::Cpu, |gpu| gpu.caps.info.device_type);
        if !scene.may_shrink() {
            return Self::new(scene, machine, backend);
        }
        // The full size could hold a weak adapter up for many seconds, so that works up to it.
        let upwards = class != wgpu::DeviceType::DiscreteGpu;
        let mut divisors = DIVISORS;
        if !upwards {
            divisors.reverse();
        }
        for divisor in divisors {
            let last = divisor == divisors[DIVISORS.len() - 1];
            let mut simulation = match Self::new(scene.shrunk(divisor)?, machine.clone(), backend) {
                Err(Error::Unavailable(_)) if !upwards && !last => continue,
                simulation => simulation?,
            };
            let allowed =
                Duration::from_secs_f64((SHARE_OF_SPEED * simulation.loaded.speed()).clamp(1.0, AMPLE_SPEED).recip());
            let mut step = || simulation.advance(1).map(|(_, took)| took);
            let took = step()?.min(step()?).min(step()?);
            if last || if upwards { 4 * took > allowed } else { took <= allowed } {
                simulation.reset()?;
                return Ok(simulation);
            }
        }
        unreachable!("the last size is taken")
    }
}
