//! A weighted sum over every cell's neighbourhood, by the convolution theorem. Its cost hardly depends on the radius.
//!
//! The lattice is cut into tiles that overlap by the reach, so any size and any boundary will do. The weights are real, so
//! two tiles go through one complex transform, as its real and its imaginary part.

mod cpu;
mod device;
mod inspection;
mod stages;
mod tiling;

pub use cpu::{HostTransform, Source};
pub use device::{DeviceTransform, Passes};
use glam::UVec3;
pub use tiling::Tiling;

use super::Unit;
use super::taps::Taps;
use crate::gpu::tuned;

/// How weighted sums are taken.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    /// Whichever is expected to be faster on each backend.
    Auto,
    Direct,
    Transform,
}

/// One sum over a whole lattice.
#[derive(Clone, Copy)]
pub struct Convolution<'a> {
    pub taps: &'a Taps,
    pub size: UVec3,
    pub periodic: bool,
    pub rival: Rival,
}

/// The matrix multiplies that would take the sum directly, from the fastest to the slowest.
#[derive(Clone, Copy)]
pub enum Rival {
    F16Stencil,
    MirroredSplitStencil,
    Other,
}

impl Method {
    /// If a unit of the GPU, or else the CPU, takes the sum by a transform. Rays have no use for one.
    pub fn tiling(self, sum: Convolution, unit: Option<Unit>) -> Option<Tiling> {
        // The weights of a direct sum that takes as long as one point of a tile.
        let break_even = match unit {
            None => tuned("transform_cpu_weights", 1000),
            Some(Unit::Plain) => tuned("transform_gpu_weights", 420),
            Some(Unit::Tensor { .. }) => match sum.rival {
                Rival::F16Stencil => tuned("transform_f16_weights", 4500),
                Rival::MirroredSplitStencil => tuned("transform_mirrored_weights", 1300),
                Rival::Other => tuned("transform_tensor_weights", 650),
            },
            Some(Unit::Rays(_) | Unit::Hybrid { .. }) => return None,
        };
        let is_ruled_out = self == Self::Auto && (sum.taps.len() < break_even as usize || sum.taps.counts());
        if self == Self::Direct || is_ruled_out {
            return None;
        }
        let tiling = Tiling::best(sum.size, sum.taps.reach().as_uvec3(), sum.periodic)?;
        let pays = sum.taps.len() as f64 > f64::from(break_even) * tiling.points_per_cell();
        (self == Self::Transform || pays).then_some(tiling)
    }
}
