//! The stencil pattern: a weighted sum over each cell's neighbourhood on a lattice, then a rule.
//!
//! Discrete cells are held as bit planes. The first marks the live cells, which are all that a neighbourhood counts,
//! so one layout serves every number of states and every backend.

mod cells;
mod cpu;
mod device;
mod gpu;
mod layout;
mod reference;
mod rt;
mod tensor;
mod weights;

use std::ops::RangeInclusive;

pub use cells::Cells;
pub use device::DeviceCells;
pub use weights::Weights;

use super::{Difference, Pattern, Stepper, Unit};
use crate::error::Result;
use crate::gpu::Gpu;
use device::{Device, Sweep};
use layout::Layout;

/// A rule given as data: which counts of live neighbours give birth, and which let a live cell survive.
///
/// A cell that does not survive passes through the states from 2 up, and then is dead.
#[derive(Debug, Clone)]
pub struct Counts {
    pub states: u32,
    pub birth: Vec<RangeInclusive<u32>>,
    pub survival: Vec<RangeInclusive<u32>>,
}

impl Counts {
    /// Birth and survival ranges for sums that take in the centre, as every backend's do.
    fn with_centre(&self) -> [Vec<[u32; 2]>; 2] {
        [(&self.birth, 0), (&self.survival, 1)]
            .map(|(ranges, own)| ranges.iter().map(|range| [range.start() + own, range.end() + own]).collect())
    }
}

#[derive(Debug, Clone)]
pub struct Stencil {
    pub size: [u32; 2],
    /// Otherwise everything beyond the edges is zero.
    pub periodic: bool,
    pub weights: Weights,
    pub rule: Counts,
}

impl Stencil {
    fn layout(&self) -> Layout {
        Layout::new(self.size, self.weights.radius(), self.rule.states)
    }
}

impl Pattern for Stencil {
    type State = Cells;
    type Resident = DeviceCells;
    /// The number of non-zero cells.
    type Totals = u64;

    const UNIT: &str = "cells";

    fn work(&self) -> u64 {
        u64::from(self.size[0]) * u64::from(self.size[1])
    }

    fn on_cpu(&self, state: Cells) -> Box<dyn Stepper<Self>> {
        Box::new(cpu::Cpu::new(self, &state.with_states(self.rule.states)))
    }

    fn on_gpu(&self, gpu: &Gpu, unit: Unit, state: DeviceCells) -> Result<Box<dyn Stepper<Self>>> {
        let mut device = Device::new(gpu, self, state)?;
        let sweep: Box<dyn Sweep> = match unit {
            Unit::Plain => gpu::sweep(&device)?,
            Unit::Tensor { .. } => tensor::sweep(&device)?,
            Unit::Rays(tracer) => Box::new(rt::Rays::new(&mut device, tracer)?),
        };
        Ok(Box::new((device, sweep)))
    }

    fn upload(&self, gpu: &Gpu, state: &Cells) -> Result<DeviceCells> {
        DeviceCells::upload(gpu, self.layout(), &state.with_states(self.rule.states))
    }

    fn download(gpu: &Gpu, resident: &DeviceCells) -> Result<Cells> {
        resident.download(gpu)
    }

    fn adopts(&self, resident: &DeviceCells) -> bool {
        resident.layout == self.layout()
    }

    fn steps_per_check(&self) -> u64 {
        reference::steps_per_check(self)
    }

    fn check(&self, before: &Cells, after: &Cells, steps: u64) -> Difference {
        reference::check(self, before, after, steps)
    }
}
