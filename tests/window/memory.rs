//! Tells a leak from the cache of kernels. Background measurements compile kernels of their own, and how late they first
//! get to do so depends on the machine, so that cache can still be filling when everything else has settled.

/// Over the second half of a soak. Resident memory includes the driver's caches, which are not ours to empty.
const HEAP_GROWTH: f64 = 0.03;
const RESIDENT_GROWTH: f64 = 0.15;
/// A late kernel may take this many times what an early one did on average.
const KERNEL_MARGIN: f64 = 1.5;

/// In MiB.
#[derive(Debug, Clone, Copy)]
pub struct Memory {
    pub heap: f64,
    pub resident: f64,
    /// That have been compiled so far.
    pub kernels: f64,
}

impl Memory {
    pub fn mean(samples: &[Self]) -> Self {
        let mean = |field: fn(&Self) -> f64| samples.iter().map(field).sum::<f64>() / samples.len() as f64;
        Self { heap: mean(|own| own.heap), resident: mean(|own| own.resident), kernels: mean(|own| own.kernels) }
    }
}

pub struct Course {
    /// With one scene running, and after a round of every scene and backend.
    pub opened: Memory,
    pub warmed: Memory,
    /// Means over stretches of the second half.
    pub middle: Memory,
    pub end: Memory,
}

impl Course {
    fn outgrows(&self, share: f64, field: fn(&Memory) -> f64) -> bool {
        let per_kernel = (field(&self.warmed) - field(&self.opened)) / (self.warmed.kernels - self.opened.kernels);
        let cached = KERNEL_MARGIN * per_kernel * (self.end.kernels - self.middle.kernels);
        field(&self.end) > (1.0 + share) * field(&self.middle) + cached
    }

    /// What has grown by more than it may.
    pub fn leak(&self) -> Option<&'static str> {
        if self.end.kernels > 2.0 * self.warmed.kernels {
            Some("kernels")
        } else if self.outgrows(HEAP_GROWTH, |memory| memory.heap) {
            Some("heap")
        } else {
            self.outgrows(RESIDENT_GROWTH, |memory| memory.resident).then_some("resident memory")
        }
    }
}

pub fn growth_is_a_leak_unless_new_kernels_explain_it() {
    let opened = Memory { heap: 5.0, resident: 150.0, kernels: 3.0 };
    let warmed = Memory { heap: 25.0, resident: 300.0, kernels: 103.0 };
    let leak = |end| Course { opened, warmed, middle: warmed, end }.leak();
    assert_eq!(leak(Memory { heap: 29.0, resident: 350.0, kernels: 123.0 }), None);
    assert_eq!(leak(Memory { heap: 26.0, ..warmed }), Some("heap"));
    assert_eq!(leak(Memory { heap: 33.0, kernels: 123.0, ..warmed }), Some("heap"));
    assert_eq!(leak(Memory { resident: 350.0, ..warmed }), Some("resident memory"));
    assert_eq!(leak(Memory { kernels: 300.0, ..warmed }), Some("kernels"));
}
