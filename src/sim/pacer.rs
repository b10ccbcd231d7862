//! Sizes batches of steps so that each takes about a set time.

use std::time::Duration;

/// Kernels that take several steps in one launch take a divisor of this.
const GRAIN: u64 = 16;
/// A longer batch would only make a longer command buffer.
const LARGEST: u64 = 4096;

#[derive(Debug, Clone)]
pub struct Pacer {
    aim: Duration,
    batch: u64,
}

impl Pacer {
    pub fn new(aim: Duration) -> Self {
        Self { aim, batch: 1 }
    }

    pub fn batch(&self) -> u64 {
        if self.batch < GRAIN { self.batch } else { self.batch / GRAIN * GRAIN }
    }

    /// Grows at most fourfold, since a short batch says little about a long one.
    pub fn record(&mut self, steps: u64, took: Duration) {
        let fitting = steps as f64 * self.aim.as_secs_f64() / took.as_secs_f64().max(1e-9);
        self.batch = (fitting as u64).clamp(1, LARGEST.min(4 * self.batch));
    }
}
