//! The search by rays: a box around each particle, and a ray of almost no length from each.

use glam::Vec3;

use super::device::Search;
use super::grid::Grid;
use crate::error::Result;
use crate::gpu::tracer::{Bvh, Primitive};
use crate::gpu::{Gpu, Kernel, Pass, Shader, Tracer};

pub struct Rays {
    bvh: Bvh,
    size: Vec3,
}

impl Rays {
    pub fn new(gpu: &Gpu, tracer: Tracer, count: u32, size: [f32; 3]) -> Result<Self> {
        Ok(Self { bvh: Bvh::new(gpu, tracer, Primitive::Box, count)?, size: size.into() })
    }
}

impl Search for Rays {
    fn kernels(&self, shader: &dyn Fn(&str) -> Shader) -> Result<Vec<Kernel>> {
        let shader = self.bvh.attach(shader("rt"));
        Ok(vec![shader.kernel("emit")?, shader.kernel("search")?])
    }

    fn record(&self, pass: &mut Pass, kernels: &[Kernel], count: u32, _: Grid) {
        pass.each(&kernels[0], count, &());
        self.bvh.build(pass, count, [Vec3::ZERO, self.size]);
        pass.each(&kernels[1], count, &());
    }
}
