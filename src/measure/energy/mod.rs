//! Power: from NVML's energy counter where there is one, and otherwise an estimate that says so.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use nvml_wrapper::Nvml;

use crate::gpu::Caps;
use crate::patterns::Backend;
use crate::sim::Machine;

/// The counter ticks about every 100 ms and a call takes several, so it is polled on a thread of its own.
const POLL: Duration = Duration::from_millis(5);
const KEPT_TICKS: usize = 6000;
/// Over less than this, the moments at which ticks are seen are too uncertain.
const SHORTEST_SPAN: Duration = Duration::from_millis(500);

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    Nvml,
    Estimate,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Power {
    pub watts: f64,
    pub source: Source,
}

/// When the counter was seen to change, and to how many joules.
type Ticks = VecDeque<(Instant, f64)>;

pub struct Meter {
    ticks: Option<Arc<Mutex<Ticks>>>,
    /// What the estimate assumes that the GPU draws while busy.
    gpu_watts: f64,
}

/// What the estimate assumes that the processor draws while busy.
fn cpu_watts() -> f64 {
    10.0 + 5.0 * rayon::current_num_threads() as f64
}

impl Meter {
    pub fn new(machine: &Machine) -> Self {
        let caps = machine.gpu().ok().map(|gpu| &*gpu.caps);
        let gpu_watts = match caps.map(|caps| caps.info.device_type) {
            Some(wgpu::DeviceType::IntegratedGpu) => 25.0,
            Some(wgpu::DeviceType::Cpu) | None => cpu_watts(),
            Some(_) => 200.0,
        };
        Self { ticks: caps.and_then(watch), gpu_watts }
    }

    pub fn source(&self, backend: Backend) -> Source {
        if self.ticks.is_some() && backend != Backend::Cpu { Source::Nvml } else { Source::Estimate }
    }

    /// Where the figures for `backend` come from, and what they cover.
    pub fn describe(&self, backend: Backend) -> String {
        match self.source(backend) {
            Source::Nvml => "NVML: the whole graphics card, idle draw included".into(),
            Source::Estimate => format!("Estimate: busy time at an assumed {:.0} W", self.assumed_watts(backend)),
        }
    }

    fn assumed_watts(&self, backend: Backend) -> f64 {
        if backend == Backend::Cpu { cpu_watts() } else { self.gpu_watts }
    }

    /// The mean power from `since` until now, during which `backend` worked for a `share` of the time.
    pub fn power(&self, backend: Backend, since: Instant, share: f64) -> Power {
        let ticks = self.ticks.as_ref().filter(|_| backend != Backend::Cpu);
        match ticks.and_then(|ticks| mean_watts(&ticks.lock().unwrap(), since)) {
            Some(watts) => Power { watts, source: Source::Nvml },
            None => Power { watts: share.min(1.0) * self.assumed_watts(backend), source: Source::Estimate },
        }
    }
}

/// Differences the counter between ticks, never within one.
fn mean_watts(ticks: &Ticks, since: Instant) -> Option<f64> {
    let (first, last) = (ticks.iter().find(|tick| tick.0 >= since)?, ticks.back()?);
    let (span, joules) = (last.0 - first.0, last.1 - first.1);
    (span >= SHORTEST_SPAN && joules > 0.0).then(|| joules / span.as_secs_f64())
}

/// Follows the energy counter of the card at the adapter's PCI address, until the ticks are dropped.
fn watch(caps: &Caps) -> Option<Arc<Mutex<Ticks>>> {
    const NVIDIA: u32 = 0x10de;
    let nvml = (caps.info.vendor == NVIDIA).then(Nvml::init)?.ok()?;
    let index = match nvml.device_by_pci_bus_id(&*caps.info.device_pci_bus_id) {
        Ok(card) => card.index().ok()?,
        Err(_) if nvml.device_count().ok()? == 1 => 0,
        Err(_) => return None,
    };
    let mut last = nvml.device_by_index(index).ok()?.total_energy_consumption().ok()?;
    let ticks = Arc::new(Mutex::new(Ticks::new()));
    let weak = Arc::downgrade(&ticks);
    std::thread::spawn(move || {
        let Ok(card) = nvml.device_by_index(index) else { return };
        while let Some(ticks) = weak.upgrade() {
            if let Some(millijoules) = card.total_energy_consumption().ok().filter(|&now| now != last) {
                last = millijoules;
                let mut ticks = ticks.lock().unwrap();
                ticks.push_back((Instant::now(), millijoules as f64 / 1e3));
                if ticks.len() > KEPT_TICKS {
                    ticks.pop_front();
                }
            }
            std::thread::sleep(POLL);
        }
    });
    Some(ticks)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn power_is_taken_between_ticks_inside_the_window() {
        let start = Instant::now();
        let at = |tenths: u32| start + Duration::from_millis(100) * tenths;
        // 100 W for a second, then 300 W.
        let joules = |tenths: u32| f64::from(10 * tenths + 20 * tenths.saturating_sub(10));
        let ticks: Ticks = (0..=30).map(|tenths| (at(tenths), joules(tenths))).collect();
        assert_eq!(mean_watts(&ticks, at(10)), Some(300.0));
        assert_eq!(mean_watts(&ticks, at(28)), None, "too short a span");
        assert_eq!(mean_watts(&ticks, at(31)), None, "a stuck counter");
    }
}
