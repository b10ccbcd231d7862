//! A pass of the radix sort. The backends differ in how they rank keys among those with the same digit.

use glam::Vec3;

use super::Order;
use super::device::{DeviceColumn, Job, SLAB};
use crate::error::Result;
use crate::gpu::sort::{DIGITS, Side, Sorter};
use crate::gpu::tracer::{Bvh, Primitive};
use crate::gpu::{Array, Gpu, Kernel, Pass, Shader};
use crate::patterns::Unit;

enum Ranker {
    Plain,
    Products,
    Rays(Bvh),
}

struct Sort {
    sorter: Sorter,
    ranker: Ranker,
    shader: Shader,
    /// The ranker's kernels, for each side of the sorter.
    kernels: Vec<Vec<Kernel>>,
    count: u32,
    side: usize,
    /// Whether a series of passes is under way.
    has_begun: bool,
}

pub fn job(gpu: &Gpu, order: &Order, unit: Unit, state: &DeviceColumn, pairs: bool) -> Result<Box<dyn Job>> {
    let sorter = Sorter::over(gpu, order.number, &state.values, pairs.then_some(&state.results), unit != Unit::Plain)?;
    let mut shader = state.shader(gpu, "ranks", order, unit)?;
    let ranker = match unit {
        Unit::Plain => Ranker::Plain,
        Unit::Tensor { .. } | Unit::Hybrid { .. } => Ranker::Products,
        Unit::Rays(tracer) => {
            let bvh = Bvh::new(gpu, tracer, Primitive::Box, order.count.min(SLAB))?;
            shader = bvh.attach(shader);
            Ranker::Rays(bvh)
        }
    };
    let mut sort = Sort { sorter, ranker, shader, kernels: Vec::new(), count: order.count, side: 0, has_begun: false };
    sort.bind_sides()?;
    Ok(Box::new(sort))
}

impl Sort {
    fn bind_sides(&mut self) -> Result<()> {
        let entries: &[&str] = match self.ranker {
            Ranker::Plain => &[],
            Ranker::Products => &["rank"],
            Ranker::Rays(_) => &["rank", "emit"],
        };
        for side in self.kernels.len()..self.sorter.sides.len() {
            let shader = self.sorter.attach(self.shader.clone(), side);
            self.kernels.push(entries.iter().map(|entry| shader.kernel(entry)).collect::<Result<_>>()?);
        }
        Ok(())
    }

    /// The BVH of the keys that `job` names.
    fn build(&self, pass: &mut Pass, job @ [_, count, ..]: [u32; 4]) {
        let Some(bvh) = self.bvh() else { return };
        let blocks = count.div_ceil(self.sorter.block).next_power_of_two();
        pass.each(&self.kernels[self.side][1], count, &job);
        bvh.build(pass, count, [Vec3::ZERO, Vec3::new(blocks as f32, DIGITS as f32, 1.0)]);
    }
}

impl Job for Sort {
    fn block(&self) -> u32 {
        self.sorter.block
    }

    fn bvh(&self) -> Option<&Bvh> {
        if let Ranker::Rays(bvh) = &self.ranker { Some(bvh) } else { None }
    }

    fn build_block(&self, pass: &mut Pass, step: u32, first: u32) {
        self.build(pass, [first, self.sorter.block.min(self.count - first), 8 * step, 1]);
    }

    fn slices(&self) -> u32 {
        if let Ranker::Rays(_) = self.ranker { self.count.div_ceil(SLAB).max(1) } else { 1 }
    }

    fn keep_input(&mut self, values: &Array, results: &Array) -> Result<()> {
        self.sorter.add_source(values, results)?;
        self.bind_sides()
    }

    fn rewind(&mut self) {
        self.side = self.sorter.sides.len() - 1;
        self.has_begun = false;
    }

    fn record(&mut self, pass: &mut Pass, state: &mut DeviceColumn, slice: u32) {
        let first = slice * SLAB;
        let block = self.sorter.block;
        let kernels = &self.kernels[self.side];
        let job = |count: u32| [first, count, 8 * state.step, self.count.div_ceil(block)];
        match &self.ranker {
            Ranker::Plain => {}
            Ranker::Products => pass.run(&kernels[0], self.count.div_ceil(block), &job(self.count)),
            Ranker::Rays(_) if self.count == 0 => {}
            Ranker::Rays(_) => {
                let count = SLAB.min(self.count - first);
                self.build(pass, job(count));
                pass.each(&kernels[0], count + count.div_ceil(block) * DIGITS, &job(count));
            }
        }
        if slice + 1 == self.slices() {
            if !std::mem::replace(&mut self.has_begun, true) {
                self.sorter.begin(pass, self.side, self.count, state.step);
            }
            self.sorter.pass(pass, self.side, self.count, state.step);
            self.side = Sorter::after(self.side);
            let Side { keys, values } = &self.sorter.sides[self.side];
            state.values = keys.clone();
            state.results = values.as_ref().unwrap_or(&state.results).clone();
        }
    }
}
