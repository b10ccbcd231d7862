//! Range minima from a pyramid with a fan-in of sixteen, whose blocks are ranked.
//!
//! Ranks come from comparisons or from products. The least of part of a block comes from a table or from a ray. The
//! four backends are the four ways to pair those.
//!
//! Many queries are first sorted by where they start, so that neighbouring invocations read the same blocks.

use glam::Vec3;

use super::Order;
use super::device::{DeviceColumn, Job};
use crate::error::Result;
use crate::gpu::sort::Sorter;
use crate::gpu::tracer::{Bvh, Primitive};
use crate::gpu::{Gpu, Kernel, Number, Pass, Stage, tuned};
use crate::patterns::Unit;

pub const FAN_IN: u32 = 16;
/// Each block's triangles stand in a square of the floor with this side.
const PLOT: u32 = 64;
/// Queries are sorted by so many leading bits.
const KEY_BITS: u32 = 16;

pub struct Pyramid {
    /// Each level's first entry, and its entries before padding to whole blocks.
    pub levels: Vec<[u32; 2]>,
    entries: u32,
    /// The plots in a row of the floor.
    across: u32,
}

impl Pyramid {
    pub fn over(count: u32) -> Self {
        let mut levels = vec![[0, count]];
        while let Some(&[start, size]) = levels.last().filter(|level| level[1] > FAN_IN) {
            levels.push([start + size.next_multiple_of(FAN_IN), size.div_ceil(FAN_IN)]);
        }
        let entries = levels[levels.len() - 1][0] + FAN_IN;
        Self { levels, entries, across: (entries / FAN_IN).isqrt() + 1 }
    }

    /// The twin of the function in WGSL.
    pub fn plot_of(&self, block: u32) -> Vec3 {
        Vec3::new((block % self.across * PLOT + 38) as f32, (block / self.across * PLOT + 8) as f32, 0.0)
    }
}

struct Ranges {
    pyramid: Pyramid,
    queries: u32,
    index: Kernel,
    bvh: Option<Bvh>,
    /// What makes the queries' keys, and what sorts them.
    sorting: Option<(Kernel, Sorter)>,
    answer: Kernel,
}

impl Job for Ranges {
    fn record(&mut self, pass: &mut Pass, _: &mut DeviceColumn, _: u32) {
        self.build_block(pass, 0, 0);
        if let Some((key_queries, sorter)) = &self.sorting {
            pass.each(key_queries, self.queries, &());
            sorter.sort(pass, self.queries, KEY_BITS);
        }
        pass.each(&self.answer, self.queries, &());
    }

    fn bvh(&self) -> Option<&Bvh> {
        self.bvh.as_ref()
    }

    /// The whole pyramid is one block.
    fn build_block(&self, pass: &mut Pass, _: u32, _: u32) {
        let Pyramid { levels, entries, across } = &self.pyramid;
        levels.iter().for_each(|level| pass.each(&self.index, level[1].max(1).next_multiple_of(FAN_IN), level));
        let floor = (across.next_power_of_two() * PLOT) as f32;
        self.bvh
            .iter()
            .for_each(|bvh| bvh.build(pass, *entries, [Vec3::ZERO, Vec3::new(floor, floor, PLOT as f32 - 1.0)]));
    }
}

pub fn job(gpu: &Gpu, order: &Order, unit: Unit, state: &DeviceColumn) -> Result<Box<dyn Job>> {
    let pyramid = Pyramid::over(order.count);
    let Pyramid { entries, across, .. } = pyramid;
    let upper = entries - order.count.next_multiple_of(FAN_IN).min(entries);
    // A small pyramid stays in the cache, and few queries share nothing.
    let many = if gpu.caps.software() { 256 } else { tuned("sorted_queries", 1 << 21) };
    let sorts_queries = order.count.min(order.queries) >= many;
    let key_shift = order.count.next_power_of_two().ilog2().saturating_sub(KEY_BITS);
    let mut shader = state
        .shader(gpu, "ranges", order, unit)?
        .sliced()
        .define("PLOT", PLOT)
        .bind("shape", &gpu.uniform("pyramid", &[order.count, order.queries, across, key_shift])?)
        .define("sorts_queries", sorts_queries)
        .bind("winners", &gpu.array::<[u32; 2]>("winners", upper as usize + 1)?);
    let mut bvh = None;
    if let Unit::Rays(tracer) | Unit::Hybrid { tracer, .. } = unit {
        shader = bvh.insert(Bvh::new(gpu, tracer, Primitive::Triangle, entries)?).attach(shader);
    } else {
        shader = shader.bind("table", &gpu.array::<u32>("rank table", entries as usize)?);
    }
    let mut sorting = None;
    if sorts_queries {
        let keys = gpu.array::<u32>("query keys", order.queries as usize)?;
        let turns = gpu.array::<u32>("query order", order.queries as usize)?;
        shader = shader.bind("query_keys", &keys).bind("query_order", &turns);
        let key_queries = shader.clone().stage(Stage::Sort).kernel("key_queries")?;
        sorting = Some((key_queries, Sorter::over(gpu, Number::U32, &keys, Some(&turns), false)?));
    }
    let answering = if bvh.is_some() { Stage::Rays } else { Stage::Search };
    let indexing = if let Unit::Tensor { .. } | Unit::Hybrid { .. } = unit { Stage::Products } else { Stage::Build };
    let index = shader.clone().stage(indexing).kernel("index_level")?;
    let answer = shader.stage(answering).kernel("answer")?;
    Ok(Box::new(Ranges { pyramid, queries: order.queries, index, bvh, sorting, answer }))
}
