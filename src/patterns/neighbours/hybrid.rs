//! The search by rays and products: rays pick pairs of tiles, and a product gives all their distances.

use super::Structure;
use super::inspection::{Searched, Seeker};
use super::rt::Levels;
use super::space::Fold;
use super::store::{GROUP, Search, World};
use crate::error::Result;
use crate::gpu::{Array, Gpu, Kernel, Pass, Shader, Tracer};

pub struct TileRays(Levels);

impl TileRays {
    pub fn new(gpu: &Gpu, tracer: Tracer, count: u32, fold: Fold) -> Result<Self> {
        Levels::new(gpu, tracer, count, fold, GROUP).map(Self)
    }
}

impl Search for TileRays {
    fn follows_curve(&self) -> bool {
        true
    }

    fn kernels(&self, shader: &dyn Fn(&str) -> Shader) -> Result<Vec<Kernel>> {
        self.0.kernels(shader("rt"), shader("hybrid").with_matrices()?.0)
    }

    fn record(&self, pass: &mut Pass, kernels: &[Kernel], count: u32) {
        self.0.build(pass, &kernels[0], count);
        pass.run(&kernels[1], count.div_ceil(GROUP), &());
    }

    fn follow(&self, gpu: &Gpu, world: &World, seeker: &Seeker) -> Result<Searched> {
        let own_walk = self.0.walk(gpu, world, &[*seeker])?;
        let tiles_walk = self.0.walk(gpu, world, &seeker.with_tile_mates())?;
        Ok(seeker.by_tile_rays(&own_walk, &tiles_walk))
    }

    fn structure(&self, _: &World, anchors: &Array) -> Structure {
        Structure::Tiles(anchors.clone())
    }
}
