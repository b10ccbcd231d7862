//! A pass of the radix sort. The backends differ in how they rank keys among those with the same digit.

use glam::Vec3;

use super::Order;
use super::device::{DeviceColumn, Job, SLAB};
use crate::error::Result;
use crate::gpu::sort::{DIGITS, Sorter};
use crate::gpu::tracer::{Bvh, Primitive};
use crate::gpu::{Gpu, Kernel, Pass};
use crate::patterns::Unit;

/// Each pair has a kernel for each side of the sorter.
enum Ranker {
    Ballots,
    Products([Kernel; 2]),
    Rays { bvh: Bvh, emit: [Kernel; 2], cast: [Kernel; 2] },
}

struct Sort {
    sorter: Sorter,
    ranker: Ranker,
    count: u32,
    side: usize,
}

pub fn job(gpu: &Gpu, order: &Order, unit: Unit, state: &DeviceColumn, pairs: bool) -> Result<Box<dyn Job>> {
    let sorter = Sorter::over(gpu, order.number, &state.values, pairs.then_some(&state.results), unit != Unit::Plain)?;
    let both = |shader: crate::gpu::Shader, entry| -> Result<_> {
        Ok([sorter.attach(shader.clone(), 0).kernel(entry)?, sorter.attach(shader, 1).kernel(entry)?])
    };
    let shader = state.shader(gpu, "ranks", order, unit)?;
    let ranker = match unit {
        Unit::Plain => Ranker::Ballots,
        Unit::Tensor { .. } | Unit::Hybrid { .. } => Ranker::Products(both(shader, "rank")?),
        Unit::Rays(tracer) => {
            let bvh = Bvh::new(gpu, tracer, Primitive::Box, order.count.min(SLAB))?;
            let shader = bvh.attach(shader);
            Ranker::Rays { bvh, emit: both(shader.clone(), "emit")?, cast: both(shader, "rank")? }
        }
    };
    Ok(Box::new(Sort { sorter, ranker, count: order.count, side: 0 }))
}

impl Job for Sort {
    fn slices(&self) -> u32 {
        if let Ranker::Rays { .. } = self.ranker { self.count.div_ceil(SLAB).max(1) } else { 1 }
    }

    fn record(&mut self, pass: &mut Pass, state: &mut DeviceColumn, slice: u32) {
        let (first, block) = (slice * SLAB, self.sorter.block);
        let job = |count: u32| [first, count, 8 * state.step, self.count.div_ceil(block)];
        match &self.ranker {
            Ranker::Ballots => self.sorter.count(pass, self.side, self.count, state.step),
            Ranker::Products(rank) => pass.run(&rank[self.side], self.count.div_ceil(block), &job(self.count)),
            Ranker::Rays { .. } if self.count == 0 => {}
            Ranker::Rays { bvh, emit, cast } => {
                let count = SLAB.min(self.count - first);
                let blocks = count.div_ceil(block);
                pass.each(&emit[self.side], count, &job(count));
                bvh.build(pass, count, [Vec3::ZERO, Vec3::new(blocks.next_power_of_two() as f32, DIGITS as f32, 1.0)]);
                pass.each(&cast[self.side], count + blocks * DIGITS, &job(count));
            }
        }
        if slice + 1 == self.slices() {
            self.sorter.scatter(pass, self.side, self.count, state.step);
            self.side ^= 1;
            let (keys, values) = &self.sorter.sides[self.side];
            state.values = keys.clone();
            state.results = values.as_ref().unwrap_or(&state.results).clone();
        }
    }
}
