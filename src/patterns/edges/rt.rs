//! Edges as triangles: each vertex has a stack of them, one for each incoming edge, and a ray that goes up through it.

use glam::Vec3;
use rayon::prelude::*;

use super::Graph;
use super::device::Gather;
use crate::error::Result;
use crate::gpu::tracer::{Bvh, Primitive, Triangle};
use crate::gpu::{Array, Gpu, Kernel, Shader, Timeline, Tracer};

const THREADS: u32 = 128;
/// The most triangles in one stack. A vertex with more edges has several stacks, and a ray for each.
const HEIGHT: usize = 64;
/// Stacks stand one unit apart on a square floor, and are lower than that, so the BVH keeps each one together.
const SPACING: f32 = 1.0 / 128.0;
/// Stacks whose triangles are made and uploaded at a time.
const BATCH: usize = 1 << 15;

pub struct Stacks {
    bvh: Bvh,
    /// The vertex of each stack.
    owners: Array,
    count: u32,
    sizes: Array,
}

impl Stacks {
    pub fn new(gpu: &Gpu, graph: &Graph, tracer: Tracer) -> Result<Self> {
        let stacks =
            (0..graph.len()).flat_map(|vertex| graph.incoming.row(vertex).chunks(HEIGHT).map(move |row| (vertex, row)));
        let stacks: Vec<(u32, &[u32])> = stacks.collect();
        let (count, edges) = (stacks.len() as u32, graph.incoming.targets.len() as u32);
        let across = count.isqrt() + 1;
        let bvh = Bvh::new(gpu, tracer, Primitive::Triangle, edges)?;
        let mut written = 0;
        for (batch, stacks) in stacks.chunks(BATCH).enumerate() {
            let triangles = stacks.par_iter().enumerate().flat_map_iter(|(index, (_, sources))| {
                let stack = (batch * BATCH + index) as u32;
                let (x, y) = ((stack % across) as f32, (stack / across) as f32);
                sources.iter().enumerate().map(move |(level, &source)| {
                    let z = (level + 1) as f32 * SPACING;
                    Triangle([[x, y, z, f32::from_bits(source)], [x + 0.75, y, z, 0.0], [x, y + 0.75, z, 0.0]])
                })
            });
            let triangles: Vec<Triangle> = triangles.collect();
            bvh.primitives.write(gpu, written, &triangles)?;
            written += triangles.len();
        }
        // A power of two, so that the Morton cells line up with the stacks.
        let floor = across.next_power_of_two() as f32;
        Timeline::new(gpu).run(|pass| bvh.build(pass, edges, [Vec3::ZERO, Vec3::new(floor, floor, 1.0)]))?;
        let owners: Vec<u32> = stacks.iter().map(|&(vertex, _)| vertex).collect();
        Ok(Self {
            bvh,
            owners: gpu.array_of("owners", &owners)?,
            count,
            sizes: gpu.uniform("floor", &[count, across])?,
        })
    }
}

impl Gather for Stacks {
    fn kernel(&self, shader: &dyn Fn(&str) -> Shader) -> Result<(Kernel, u32)> {
        let shader = self.bvh.attach(shader("rt")).define("THREADS", THREADS).bind("owners", &self.owners);
        Ok((shader.bind("stacks", &self.sizes).kernel("gather")?, self.count.div_ceil(THREADS)))
    }
}
