//! Follows a sensor on a thread of its own, since a reading can take milliseconds and a counter ticks only now and then.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::Source;
use super::sensors::Sensor;
use crate::measure::Figure;

const KEPT_TICKS: usize = 6000;
/// Over less than this, the moments at which ticks are seen are too uncertain.
const SHORTEST_SPAN: Duration = Duration::from_millis(500);
/// The spread of a power is over so many consecutive parts of its span.
const PARTS: usize = 3;
/// A counter that has been still for this long has stopped.
const PATIENCE: Duration = Duration::from_secs(1);

/// When the counter was seen to change, and to how many joules.
type Ticks = VecDeque<(Instant, f64)>;

pub struct Watch {
    pub source: Source,
    pub covers: &'static str,
    pub lag: Duration,
    started: Instant,
    ticks: Arc<Mutex<Ticks>>,
}

impl Watch {
    pub fn start(Sensor { source, covers, lag, interval, rest, mut read }: Sensor) -> Self {
        let ticks = Arc::new(Mutex::new(Ticks::new()));
        let weak = Arc::downgrade(&ticks);
        std::thread::spawn(move || {
            let mut last = read(Instant::now());
            while let Some(ticks) = weak.upgrade() {
                if let Some(joules) = read(Instant::now()).filter(|&now| Some(now) != last) {
                    let mut ticks = ticks.lock().unwrap();
                    ticks.push_back((Instant::now(), joules));
                    if ticks.len() > KEPT_TICKS {
                        ticks.pop_front();
                    }
                    drop(ticks);
                    std::thread::sleep(rest);
                    // A tick during the rest came at an unknown time, so it does not count.
                    last = read(Instant::now()).or(Some(joules));
                }
                std::thread::sleep(interval);
            }
        });
        Self { source, covers, lag, started: Instant::now(), ticks }
    }

    pub fn is_stuck(&self) -> bool {
        self.ticks.lock().unwrap().back().map_or(self.started, |tick| tick.0).elapsed() > PATIENCE
    }

    pub fn watts(&self, since: Instant) -> Option<Figure> {
        watts(&self.ticks.lock().unwrap(), since)
    }
}

/// The mean power. It differences the counter between ticks, never within one.
fn watts(ticks: &Ticks, since: Instant) -> Option<Figure> {
    let first = ticks.partition_point(|&(seen, _)| seen < since);
    let last = ticks.len().checked_sub(1).filter(|&last| last > first)?;
    let span = |from: usize, to: usize| ticks[to].0 - ticks[from].0;
    let between = |from: usize, to: usize| (ticks[to].1 - ticks[from].1) / span(from, to).as_secs_f64();
    let parts = PARTS.min(last - first);
    let cut = |part: usize| first + (last - first) * part / parts;
    let watts = Figure::among(between(first, last), (0..parts).map(|part| between(cut(part), cut(part + 1))));
    (span(first, last) >= SHORTEST_SPAN && watts.value > 0.0).then_some(watts)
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
        let rounded = |since| watts(&ticks, since).map(|watts| watts.map(f64::round));
        assert_eq!(rounded(at(10)), Some(Figure::without_spread(300.0)));
        assert_eq!(rounded(at(0)), Some(Figure { value: 233.0, low: 100.0, high: 300.0 }));
        assert_eq!(rounded(at(28)), None, "too short a span");
        assert_eq!(rounded(at(31)), None, "no tick since");
    }

    #[test]
    fn a_counter_that_has_not_moved_for_a_while_is_stuck() {
        let started = Instant::now() - 2 * PATIENCE;
        let watch = Watch { source: Source::Rapl, covers: "", lag: Duration::ZERO, started, ticks: Arc::default() };
        assert!(watch.is_stuck());
        watch.ticks.lock().unwrap().push_back((Instant::now() + 1000 * PATIENCE, 1.0));
        assert!(!watch.is_stuck());
    }
}
