//! The plain search: each particle scans the stretches of rows of cells that its sphere meets.

use super::Structure;
use super::inspection::{Searched, Seeker};
use super::store::{Search, World};
use crate::error::Result;
use crate::gpu::{Array, Gpu, Kernel, Pass, Shader};
use crate::patterns::Backend;

pub struct Cells;

impl Search for Cells {
    fn gains_by_fine_cells(&self) -> bool {
        true
    }

    fn kernels(&self, shader: &dyn Fn(&str) -> Shader) -> Result<Vec<Kernel>> {
        Ok(vec![shader("gpu").kernel("search")?])
    }

    fn record(&self, pass: &mut Pass, kernels: &[Kernel], count: u32) {
        pass.each(&kernels[0], count, &());
    }

    fn follow(&self, _: &Gpu, world: &World, seeker: &Seeker) -> Result<Searched> {
        Ok(seeker.by_cells(Backend::Gpu, world.cells))
    }

    fn structure(&self, world: &World, _: &Array) -> Structure {
        Structure::Grid(world.cells, world.span)
    }
}
