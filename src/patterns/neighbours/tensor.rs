//! The search by products: the grid picks tiles of particles, and a product gives all their distances.

use super::device::Search;
use super::grid::Grid;
use crate::error::Result;
use crate::gpu::{Kernel, Pass, Shader};

pub struct Tiles;

impl Search for Tiles {
    fn kernels(&self, shader: &dyn Fn(&str) -> Shader) -> Result<Vec<Kernel>> {
        Ok(vec![shader("tensor").with_matrices()?.0.kernel("search")?])
    }

    fn record(&self, pass: &mut Pass, kernels: &[Kernel], _: u32, grid: Grid) {
        pass.run(&kernels[0], grid.len(), &());
    }
}
