//! The stencil as matrix products: two band products for a box, a Toeplitz product for each row of anything else.

mod band;
mod toeplitz;

use half::f16;

use super::device::{Device, Sweep};
use crate::error::Result;

pub fn sweep(device: &Device) -> Result<Box<dyn Sweep>> {
    Ok(Box::new(if band::suits(device) { band::dense(device)? } else { toeplitz::dense(device)? }))
}

/// Appends a tile, row by row.
fn push_tile(tiles: &mut Vec<f16>, side: u32, entry: impl Fn(i32, i32) -> f32) {
    let side = side as i32;
    tiles.extend((0..side * side).map(|at| f16::from_f32(entry(at / side, at % side))));
}
