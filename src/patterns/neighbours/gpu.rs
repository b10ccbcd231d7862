//! The plain search: each particle scans the cells around its own.

use super::device::Search;
use super::grid::Grid;
use crate::error::Result;
use crate::gpu::{Kernel, Pass, Shader};

pub struct Cells;

impl Search for Cells {
    fn kernels(&self, shader: &dyn Fn(&str) -> Shader) -> Result<Vec<Kernel>> {
        Ok(vec![shader("gpu").kernel("search")?])
    }

    fn record(&self, pass: &mut Pass, kernels: &[Kernel], count: u32, _: Grid) {
        pass.each(&kernels[0], count, &());
    }
}
