//! Edges as triangles: each vertex has stacks of them, one for each incoming edge, and a ray that goes up through each.

use std::sync::Arc;

use glam::{Vec2, Vec3};
use rayon::prelude::*;

use super::Rows;
use super::device::{Form, Part};
use super::graph::running_sums;
use crate::error::Result;
use crate::gpu::tracer::{Bvh, Primitive, Ray, Triangle};
use crate::gpu::{Array, Gpu, Shader, Timeline, Tracer};

const THREADS: u32 = 128;
/// The most triangles in one stack.
pub const HEIGHT: u32 = 64;
/// Stacks stand one unit apart on a square floor, and are lower than that, so the BVH keeps each one together.
const SPACING: f32 = 1.0 / 128.0;
/// Stacks whose triangles are made and uploaded at a time.
const BATCH: usize = 1 << 15;

pub struct Stacks {
    pub bvh: Arc<Bvh>,
    /// Each vertex's first stack, and the end.
    firsts: Array,
}

/// The twin of the function in WGSL.
fn place_of(stack: u32) -> Vec2 {
    let every_other_bit = |bits: u32| (0..16).map(|place| (bits >> (2 * place) & 1) << place).sum::<u32>() as f32;
    Vec2::new(every_other_bit(stack), every_other_bit(stack >> 1))
}

impl Stacks {
    /// The twin of `climb` in WGSL.
    pub fn rays_of(&self, gpu: &Gpu, place: u32) -> Result<Vec<Ray>> {
        let ends = self.firsts.read_runs(gpu, std::slice::from_ref(&(place as usize..place as usize + 2)))?;
        let foot = |stack: u32| (place_of(stack) + 0.25).extend(0.0);
        Ok((ends[0]..ends[1]).map(|stack| Ray::along(foot(stack), Vec3::Z, 1.0)).collect())
    }
}

/// A spread or a flow. A triangle carries its edge's source and weight.
pub fn stacks(gpu: &Gpu, rows: &Rows, tracer: Tracer) -> Result<Part> {
    let stacks = (0..rows.len())
        .flat_map(|vertex| rows.range(vertex).step_by(HEIGHT as usize).map(move |first| (vertex, first)));
    let stacks: Vec<(u32, usize)> = stacks.collect();
    let count = stacks.len() as u32;
    let edges = rows.targets.len() as u32;
    let bvh = Bvh::new(gpu, tracer, Primitive::Triangle, edges)?;
    for (batch, stacks) in stacks.chunks(BATCH).enumerate() {
        let triangles = stacks.par_iter().enumerate().flat_map_iter(|(index, &(vertex, first))| {
            let [x, y] = place_of((batch * BATCH + index) as u32).into();
            (first..rows.range(vertex).end).zip(1..=HEIGHT).map(move |(edge, level)| {
                let z = level as f32 * SPACING;
                let source = f32::from_bits(rows.targets[edge]);
                Triangle([[x, y, z, source], [x + 0.75, y, z, rows.weight(edge)], [x, y + 0.75, z, 0.0]])
            })
        });
        bvh.primitives.write(gpu, stacks[0].1, &triangles.collect::<Vec<_>>())?;
    }
    // A power of two, so that the Morton cells line up with the stacks.
    let floor = (count.isqrt() + 1).next_power_of_two() as f32;
    Timeline::new(gpu).run(|pass| bvh.build(pass, edges, [Vec3::ZERO, Vec3::new(floor, floor, 1.0)]))?;
    let bvh = Arc::new(bvh.frozen());
    let owners = gpu.array_of("owners", &stacks.iter().map(|stack| stack.0).collect::<Vec<_>>())?;
    let stack_count = gpu.uniform("stack count", &count)?;
    let slots =
        gpu.array_of("slots", &running_sums((0..rows.len()).map(|vertex| rows.degree(vertex).div_ceil(HEIGHT))))?;
    let form = Form::Stacks(Stacks { bvh: bvh.clone(), firsts: slots.clone() });
    let attach = move |shader: Shader| {
        Ok(bvh.attach(shader).define("THREADS", THREADS).bind("owners", &owners).bind("stack_count", &stack_count))
    };
    Ok(Part { slots: Some((slots, count)), ..Part::new(form, count.div_ceil(THREADS), attach) })
}

/// The common neighbours, in `all`, of the two ends of each edge in `asked`. Rays list those of one end.
pub fn pairs(gpu: &Gpu, all: &Rows, asked: &Rows, tracer: Tracer, cuts: &[u32]) -> Result<Part> {
    let plain = super::gpu::pairs(gpu, all, asked, cuts)?;
    let rays = stacks(gpu, all, tracer)?;
    let (slots, _) = rays.slots.expect("stacks have slots");
    let attach = move |shader: Shader| Ok((rays.attach)((plain.attach)(shader)?)?.bind("slots", &slots));
    Ok(Part { rounds: plain.rounds, ..Part::new(rays.form, 1, attach) })
}
