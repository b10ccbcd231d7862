//! When a kernel's workgroups may read what earlier ones of the same dispatch have written, and how long they wait.
//!
//! That saves a second read of a large array. No adapter promises that one workgroup makes progress while another waits
//! for it, so every wait is bounded, and a later dispatch finishes the work if any has given up.

use super::{Gpu, tuned};

/// With fewer elements, the second read comes from the cache.
const FEWEST_ELEMENTS: u32 = 1 << 22;
/// Each try is a round trip to memory, of about half a microsecond.
const TRIES: u32 = 2048;

impl Gpu {
    /// A software driver gives each thread its own range of workgroups, so there they would always give up.
    pub(crate) fn looks_back_over(&self, elements: u32) -> bool {
        #[cfg(test)]
        if self.meddling.patience.is_some() {
            return true;
        }
        elements >= FEWEST_ELEMENTS && tuned("look_back", (!self.caps.software()).into()) == 1
    }

    /// The tries after which a workgroup gives up.
    pub(crate) fn patience(&self) -> u32 {
        #[cfg(test)]
        if let Some(tries) = self.meddling.patience {
            return tries;
        }
        tuned("patience", TRIES)
    }
}
