//! The stencil as matrix products: two band products for a box, a Toeplitz product for each row of anything else.

mod band;
mod toeplitz;

use half::f16;
pub use toeplitz::may_fold;

use super::Rule;
use super::device::{Decider, Device, Sweep};
use super::sparse::Tiles;
use crate::error::Result;
use crate::patterns::inspection::Share;
use crate::patterns::inspection::lattice::Neighbourhood;

/// The kernel for the whole lattice.
pub struct Whole(pub Decider);

impl Sweep for Whole {
    fn advance(&mut self, device: &mut Device, steps: u64) -> Result<()> {
        device.timeline.run(|pass| (0..steps).for_each(|_| self.0.record(pass, &device.halo, &mut device.side)))
    }

    fn shares(&self, device: &Device, around: &Neighbourhood) -> Result<Vec<Share>> {
        Ok(vec![share(device, around)?])
    }
}

/// How the kernel of [`launch`] takes the sum of one cell.
pub fn share(device: &Device, around: &Neighbourhood) -> Result<Share> {
    let tile = device.gpu.matrices()?.tile;
    match &device.stencil.rule {
        Rule::Counts(_) if band::suits(device) => around.by_bands(tile),
        _ => around.by_rows(tile, device.stencil.split),
    }
}

/// The kernel for the whole lattice, or for `tiles`.
pub fn launch(device: &Device, tiles: Option<&Tiles>) -> Result<Decider> {
    match &device.stencil.rule {
        Rule::Counts(rule) if band::suits(device) => band::launch(device, rule, tiles),
        _ => toeplitz::launch(device, tiles),
    }
}

/// Appends a tile, row by row.
fn push_tile(tiles: &mut Vec<f16>, side: u32, entry: impl Fn(i32, i32) -> f32) {
    let side = side as i32;
    tiles.extend((0..side * side).map(|at| f16::from_f32(entry(at / side, at % side))));
}
