//! The stencil in plain compute shaders.

mod counts;

use super::device::{Device, Sweep};
use crate::error::Result;

pub fn sweep(device: &Device) -> Result<Box<dyn Sweep>> {
    Ok(Box::new(counts::dense(device)?))
}
