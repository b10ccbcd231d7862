//! What it costs to give the GPU work, however little.

use std::time::Instant;

use super::company::Company;
use crate::error::Result;
use crate::gpu::profile::Profile;
use crate::gpu::{Gpu, Timeline};
use crate::patterns::Backend;

const DISPATCHES: u32 = 256;
const TRIES: usize = 3;

/// In seconds, by the wall clock.
pub struct LaunchCost {
    dispatch: f64,
    /// Submitting a batch and hearing that it is done.
    round_trip: f64,
}

impl LaunchCost {
    /// Times a kernel that does nothing, once and many times in a row.
    pub fn measure(gpu: &Gpu, company: &impl Company) -> Result<Self> {
        let counter = gpu.table("counter", &[0u32])?;
        let kernel = gpu.counting(&counter)?;
        let mut timeline = Timeline::new(gpu);
        let mut shortest = |dispatches: u32| {
            (0..TRIES).try_fold(f64::INFINITY, |shortest, _| {
                company.make_way(Backend::Gpu)?;
                let start = Instant::now();
                timeline.run(|pass| (0..dispatches).for_each(|_| pass.run(&kernel, 1, &())))?;
                Ok(shortest.min(start.elapsed().as_secs_f64()))
            })
        };
        let round_trip = shortest(1)?;
        let dispatch = (shortest(1 + DISPATCHES)? - round_trip).max(0.0) / f64::from(DISPATCHES);
        Ok(Self { dispatch, round_trip })
    }

    /// The seconds that the profiled work would take if its kernels did nothing.
    pub fn of(&self, profile: &Profile) -> f64 {
        profile.dispatches as f64 * self.dispatch + profile.round_trips as f64 * self.round_trip
    }
}
