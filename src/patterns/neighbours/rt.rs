//! The search by rays: boxes around the particles, and a ray of almost no length from each.
//!
//! A ray has no width, so a box must be grown by the reach of whoever is to find it. Where reaches differ, the BVH
//! holds several levels side by side, each grown twice as far as the last and with a box for twice as many particles.
//! A particle casts into the first level that covers its reach.

use glam::Vec3;

use super::inspection::{Searched, Seeker};
use super::space::Fold;
use super::store::{Search, World};
use super::{Reach, Structure};
use crate::error::Result;
use crate::gpu::tracer::{Bvh, Hits, Primitive, Ray, Walk};
use crate::gpu::{Array, Gpu, Kernel, Pass, Shader, Stage, Tracer, tuned};

/// From one level to the next along x, in spans: room for boxes and rays that stick out by half a span.
const LEVEL_STRIDE: u32 = 4;
/// The radius, in typical ones, of the largest particle that the first level serves.
const FIRST_RADIUS: f32 = 1.5;
const MOST_IN_A_BOX: u32 = 32;

pub struct Levels {
    bvh: Bvh,
    span: Vec3,
    /// What the first level is grown by, beyond the reach that all particles share.
    first_radius: f32,
    /// The particles in a box, and the first box, of each level.
    levels: Vec<[u32; 2]>,
    boxes: u32,
}

impl Levels {
    /// The boxes of the first level hold `fewest` particles.
    pub fn new(gpu: &Gpu, tracer: Tracer, count: u32, fold: Fold, fewest: u32) -> Result<Self> {
        let (first_radius, ratio) = match fold.reach {
            Reach::Fixed(_) => (0.0, 1.0),
            Reach::Radii { typical, largest } => {
                (largest.min(FIRST_RADIUS * typical), largest / (FIRST_RADIUS * typical))
            }
            Reach::Nearest { first, .. } => (0.0, fold.everywhere() / first),
        };
        let mut levels = Vec::new();
        let mut boxes = 0;
        for level in 0..=ratio.log2().ceil().max(0.0) as u32 {
            let each = 2u32.saturating_pow(level).clamp(fewest, MOST_IN_A_BOX);
            levels.push([each, boxes]);
            boxes += count.div_ceil(each);
        }
        Ok(Self { bvh: Bvh::new(gpu, tracer, Primitive::Box, boxes)?, span: fold.span, first_radius, levels, boxes })
    }

    /// The kernel that makes the boxes, and the search of `shader`.
    pub fn kernels(&self, plain: Shader, search: Shader) -> Result<Vec<Kernel>> {
        let gpu = plain.gpu();
        let levels = gpu.uniform("levels", &[self.first_radius, (self.levels.len() - 1) as f32])?;
        let attach = |shader: Shader| {
            let single = self.levels.len() == 1;
            self.bvh
                .attach(shader)
                .define("LEVEL_STRIDE", LEVEL_STRIDE)
                .define("single", single)
                .define("FEWEST", self.levels[0][0])
                .bind("levels", &levels)
        };
        Ok(vec![attach(plain).stage(Stage::Build).kernel("emit")?, attach(search).kernel("search")?])
    }

    /// The twin of `cast_from` in WGSL.
    fn rays_of(&self, world: &World, seeker: &Seeker) -> Vec<Ray> {
        let last = self.levels.len() as i32 - 1;
        let covers = |&level: &i32| (world.reach + self.first_radius) * 2f32.powi(level) >= seeker.reach;
        let level = (0..last).find(covers).unwrap_or(last);
        let origin = Vec3::X * level as f32 * LEVEL_STRIDE as f32 * self.span.x;
        seeker.images().into_iter().map(|image| Ray::at(image + origin)).collect()
    }

    /// Casts the rays of all `seekers`.
    pub fn walk(&self, gpu: &Gpu, world: &World, seekers: &[Seeker]) -> Result<Walk> {
        let rays = Vec::from_iter(seekers.iter().flat_map(|seeker| self.rays_of(world, seeker)));
        self.bvh.walk(gpu, &rays, Hits::All)
    }

    pub fn build(&self, pass: &mut Pass, emit: &Kernel, count: u32) {
        for (level, &[each, first]) in (0..).zip(&self.levels) {
            pass.each(emit, count.div_ceil(each), &[level, each, first]);
        }
        // A power of two, so that the Morton cells line up with the levels.
        let spans =
            if self.levels.len() == 1 { 1 } else { LEVEL_STRIDE * self.levels.len().next_power_of_two() as u32 };
        self.bvh.build(pass, self.boxes, [Vec3::ZERO, self.span * Vec3::new(spans as f32, 1.0, 1.0)]);
    }
}

/// A walk through the last levels of a BVH takes longer than testing a few more particles.
pub fn fewest_in_a_box(reach: Reach) -> u32 {
    if let Reach::Fixed(_) = reach { tuned("particles_in_a_box", 16) } else { 1 }
}

pub struct Rays {
    levels: Levels,
    /// Where reaches differ, neighbours cast into different levels, and their rays have too little in common.
    in_packets: bool,
}

impl Rays {
    pub fn new(gpu: &Gpu, tracer: Tracer, count: u32, fold: Fold) -> Result<Self> {
        let levels = Levels::new(gpu, tracer, count, fold, fewest_in_a_box(fold.reach))?;
        Ok(Self { levels, in_packets: matches!(fold.reach, Reach::Fixed(_)) && tuned("particle_packets", 1) == 1 })
    }
}

impl Search for Rays {
    fn follows_curve(&self) -> bool {
        true
    }

    fn kernels(&self, shader: &dyn Fn(&str) -> Shader) -> Result<Vec<Kernel>> {
        self.levels.kernels(shader("rt"), shader("rt").define("packets", self.in_packets))
    }

    fn record(&self, pass: &mut Pass, kernels: &[Kernel], count: u32) {
        self.levels.build(pass, &kernels[0], count);
        pass.each(&kernels[1], count, &());
    }

    fn follow(&self, gpu: &Gpu, world: &World, seeker: &Seeker) -> Result<Searched> {
        Ok(seeker.by_ray(&self.levels.walk(gpu, world, &[*seeker])?))
    }

    fn structure(&self, world: &World, _: &Array) -> Structure {
        match self.levels.bvh.nodes() {
            Some(nodes) => Structure::Tree(nodes.clone(), 2.0 * world.span.x),
            None => {
                let [in_a_box, _] = self.levels.levels[0];
                Structure::Boxes(self.levels.bvh.primitives.clone(), world.count.div_ceil(in_a_box))
            }
        }
    }
}
