//! The linear part of a step as matrix multiplies: the differences that make the divergence of the fluxes and the curl of the
//! electric field. A piece of a line of values, times a band of ones and minus ones, gives all but its last difference.

use glam::UVec2;
use half::f16;

use super::sweep::Plane;
use super::{Flow, Grid};
use crate::error::Result;
use crate::gpu::{Array, Gpu, Kernel, Pass, Shader};
use crate::patterns::inspection::Matrix;

/// Each invocation prepares one piece.
const THREADS: u32 = 128;

pub fn band(tile: u32) -> Matrix {
    let entry = |at: UVec2| f32::from(at.y == at.x + 1) - f32::from(at.y == at.x && at.x + 1 < tile);
    Matrix::from_fn("band", UVec2::splat(tile), entry)
}

pub struct Differences {
    /// A plane for each that one sweep reads.
    pub values: Array,
    band: Array,
    tile: u32,
}

/// All the differences of one sweep.
pub struct Products {
    kernel: Kernel,
    tasks: u32,
    groups_of_task: u32,
}

impl Differences {
    pub fn new(gpu: &Gpu, flow: &Flow, tile: u32) -> Result<Self> {
        let most = flow.scheme.stages.iter().flatten().map(|sweep| sweep.differences().len()).max().unwrap_or(0);
        let band = Vec::from_iter(band(tile).values.into_iter().map(f16::from_f32));
        Ok(Self {
            values: gpu.array::<f32>("differences", most * flow.grid.plane())?,
            band: gpu.table("band", &band)?,
            tile,
        })
    }

    /// Each of `wanted` is a plane with an axis, and all are in one store.
    pub fn products(&self, shader: &Shader, grid: &Grid, wanted: &[(Plane, usize)]) -> Result<Products> {
        let tasks = Vec::from_iter(wanted.iter().map(|&(plane, axis)| [plane.index as u32, grid.strides()[axis]]));
        let pieces = |&[_, stride]: &[u32; 2]| (grid.plane() as u32).div_ceil(stride * (self.tile - 1)) * stride;
        let (own, _) = shader.clone().of("patterns/flow/tensor").with_matrices()?;
        let own = own.define("THREADS", THREADS).define("source", wanted[0].0.store.name());
        let own = own.bind("tasks", &shader.gpu().table("differences to take", &tasks)?).bind("band", &self.band);
        Ok(Products {
            kernel: own.bind("differences", &self.values).kernel("take_differences")?,
            tasks: tasks.len() as u32,
            groups_of_task: tasks.iter().map(pieces).max().unwrap_or(0).div_ceil(THREADS),
        })
    }
}

impl Products {
    pub fn record(&self, pass: &mut Pass) {
        pass.run(&self.kernel, self.tasks * self.groups_of_task, &[self.tasks, self.groups_of_task]);
    }
}
