//! How much work goes into one submission.
//!
//! Windows resets a driver that spends two seconds on one, frames wait behind it, and one GPU can be a hundred times
//! slower than another. So a budget starts small, and follows the measured time.

use std::time::Duration;

/// What a submission should take at most.
pub const SUBMISSION_TIME: Duration = Duration::from_millis(60);
/// A little work says little about much, so a budget grows to at most this many times the work that was timed.
const GROWTH: u64 = 4;

/// In whatever unit its owner counts work.
#[derive(Debug, Clone, Copy)]
pub struct Budget {
    allowed: u64,
}

impl Budget {
    pub fn starting_at(allowed: u64) -> Self {
        Self { allowed }
    }

    /// At least 1.
    pub fn allowed(self) -> u64 {
        self.allowed
    }

    /// Learns that so much `work` in one submission took so long.
    pub fn record(&mut self, work: u64, took: Duration) {
        let fitting = ((work as f64 * SUBMISSION_TIME.div_duration_f64(took)) as u64).max(1);
        match took > SUBMISSION_TIME {
            _ if work == 0 => {}
            true => self.allowed = fitting,
            false => self.allowed = self.allowed.max(fitting.min(GROWTH * work)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The time of each submission of a million units of work, on a GPU that does so many in a second.
    fn submissions(rate: f64) -> Vec<Duration> {
        let mut budget = Budget::starting_at(256);
        let mut left = 1_000_000;
        let mut times = Vec::new();
        while left > 0 {
            let work = budget.allowed().min(left);
            times.push(Duration::from_secs_f64(1e-4 + work as f64 / rate));
            budget.record(work, times[times.len() - 1]);
            left -= work;
        }
        times
    }

    #[test]
    fn a_slow_gpu_gets_short_submissions_and_a_fast_one_few() {
        assert!(submissions(1e5).iter().all(|&time| time < 2 * SUBMISSION_TIME));
        assert!(submissions(1e3)[1..].iter().all(|&time| time < 2 * SUBMISSION_TIME));
        assert!(submissions(1e8).len() <= 7);
    }
}
