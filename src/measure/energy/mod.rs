//! Power: from a sensor where there is one that moves, and otherwise an estimate that says so.

mod sensors;
mod watch;

use std::path::Path;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use watch::Watch;

use crate::patterns::Backend;
use crate::sim::Machine;

/// How long [`Meter::rest`] listens.
const REST: Duration = Duration::from_millis(1200);
pub const WATTS: std::ops::RangeInclusive<f64> = 0.1..=1e5;

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    Nvml,
    Rapl,
    Amdgpu,
    Estimate,
}

impl Source {
    /// What goes in front of a figure.
    pub fn mark(self) -> &'static str {
        if self == Self::Estimate { "≈" } else { "" }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Nvml => "NVML",
            Self::Rapl => "RAPL",
            Self::Amdgpu => "amdgpu",
            Self::Estimate => "estimate",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Power {
    pub watts: f64,
    /// What the same sensor read at rest, if it has been listened to then.
    pub idle: Option<f64>,
    pub source: Source,
}

impl Power {
    pub fn above_idle(&self) -> Option<f64> {
        self.idle.map(|idle| (self.watts - idle).max(0.0))
    }
}

/// The processor or the graphics card.
struct Chip {
    /// Or why there is no sensor.
    watch: Result<Watch, String>,
    idle: Mutex<Option<f64>>,
    /// What the estimate takes it to draw while busy.
    assumed: Mutex<f64>,
}

impl Chip {
    fn new(sensor: Result<sensors::Sensor, String>, assumed: f64) -> Self {
        let sensor = if crate::gpu::tuned("measuring", 1) == 1 { sensor } else { Err("measuring is off".into()) };
        Self { watch: sensor.map(Watch::start), idle: Mutex::default(), assumed: assumed.into() }
    }
}

pub struct Meter {
    processor: Chip,
    /// None where the adapter is the processor.
    card: Option<Chip>,
}

impl Meter {
    pub fn new(machine: &Machine) -> Self {
        let (system, caps) = (Path::new("/sys"), machine.gpu().ok().map(|gpu| &*gpu.caps));
        let card = caps.filter(|caps| !caps.software()).map(|caps| {
            let integrated = caps.info.device_type == wgpu::DeviceType::IntegratedGpu;
            let sensor = match caps.info.vendor {
                0x10de => sensors::nvml(&caps.info.device_pci_bus_id),
                0x1002 => sensors::amdgpu(system, &caps.info.device_pci_bus_id, integrated),
                _ => Err("no sensor is known for this adapter".into()),
            };
            Chip::new(sensor, if integrated { 25.0 } else { 200.0 })
        });
        Self { processor: Chip::new(sensors::rapl(system), 10.0 + 5.0 * rayon::current_num_threads() as f64), card }
    }

    fn chip(&self, backend: Backend) -> &Chip {
        self.card.as_ref().filter(|_| backend != Backend::Cpu).unwrap_or(&self.processor)
    }

    fn chips(&self) -> impl Iterator<Item = &Chip> {
        self.card.iter().chain([&self.processor])
    }

    /// The sensor that `backend` is read from, or why there is none.
    fn watch(&self, backend: Backend) -> Result<&Watch, String> {
        let watch = self.chip(backend).watch.as_ref().map_err(String::clone)?;
        if watch.is_stuck() { Err(format!("{} has stopped counting", watch.source.name())) } else { Ok(watch) }
    }

    pub fn source(&self, backend: Backend) -> Source {
        self.watch(backend).map_or(Source::Estimate, |watch| watch.source)
    }

    /// Where a figure for `backend` came from, and what it covers.
    pub fn describe(&self, backend: Backend, source: Source) -> String {
        let why = match self.watch(backend) {
            Ok(watch) if watch.source == source => return format!("{}: {}", source.name(), watch.covers),
            Ok(watch) => format!("the run was too short for {}", watch.source.name()),
            Err(why) => why,
        };
        format!("Estimate: busy time at an assumed {} W, since {why}", self.assumed_watts(backend))
    }

    pub fn assumed_watts(&self, backend: Backend) -> f64 {
        *self.chip(backend).assumed.lock().unwrap()
    }

    pub fn assume(&self, backend: Backend, watts: f64) {
        *self.chip(backend).assumed.lock().unwrap() = watts;
    }

    /// Learns that nothing has run since then.
    pub fn was_idle(&self, since: Instant) {
        for chip in self.chips() {
            if let Some(watts) = chip.watch.as_ref().ok().and_then(|watch| watch.mean_watts(since)) {
                *chip.idle.lock().unwrap() = Some(watts);
            }
        }
    }

    /// Waits, if a sensor has not yet been heard at rest.
    pub fn rest(&self) {
        if self.chips().any(|chip| chip.watch.is_ok() && chip.idle.lock().unwrap().is_none()) {
            let start = Instant::now();
            std::thread::sleep(REST);
            self.was_idle(start);
        }
    }

    /// The mean power from `since` until now, during which `backend` worked for a `share` of the time.
    pub fn power(&self, backend: Backend, since: Instant, share: f64) -> Power {
        match self.watch(backend).ok().and_then(|watch| Some((watch.mean_watts(since)?, watch.source))) {
            Some((watts, source)) => Power { watts, idle: *self.chip(backend).idle.lock().unwrap(), source },
            None => Power { watts: share.min(1.0) * self.assumed_watts(backend), idle: None, source: Source::Estimate },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_counter_that_is_stuck_or_missing_gives_a_labelled_estimate() {
        let system = sensors::tests::system(&[("intel-rapl:0", "package-0", "5")]);
        for (folder, why) in [(system.path(), "RAPL"), (&system.path().join("bare"), "no RAPL counter")] {
            let meter = Meter { processor: Chip::new(sensors::rapl(folder), 30.0), card: None };
            meter.assume(Backend::Cpu, 80.0);
            let power = meter.power(Backend::Cpu, Instant::now(), 0.5);
            assert_eq!(power, Power { watts: 40.0, idle: None, source: Source::Estimate });
            let text = meter.describe(Backend::Cpu, power.source);
            assert!(text.starts_with("Estimate") && text.contains("80 W") && text.contains(why), "{text}");
        }
    }
}
