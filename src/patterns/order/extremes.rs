//! The minimum and the maximum. Plain code reduces; products and rays select the keys digit by digit.

use glam::Vec3;

use super::Order;
use super::device::{DeviceColumn, Job, SLAB};
use crate::error::Result;
use crate::gpu::tracer::{Bvh, Primitive};
use crate::gpu::{Gpu, Kernel, Pass, tuned};
use crate::patterns::Unit;

const THREADS: u32 = 256;
const MOST_GROUPS: u32 = 2048;
/// The values that share a ray.
pub const BLOCK: u32 = 1024;

struct Selection {
    count: u32,
    digit_bits: u32,
    /// The values that share a histogram.
    stretch: u32,
    begin: Kernel,
    select: Kernel,
    rays: Option<(Bvh, Kernel)>,
    locate: Kernel,
}

pub fn job(gpu: &Gpu, order: &Order, unit: Unit, state: &DeviceColumn) -> Result<Box<dyn Job>> {
    let count = order.count;
    if unit == Unit::Plain {
        let groups = count.div_ceil(16 * THREADS).clamp(1, MOST_GROUPS);
        let shader = state.shader(gpu, "extremes", order, unit)?.define("THREADS", THREADS);
        let shader = shader.bind("partials", &gpu.table("partial extremes", &[[0u32; 4]; MOST_GROUPS as usize])?);
        let reduce = shader.kernel("reduce")?;
        let finish = shader.kernel("finish")?;
        return Ok(Box::new(move |pass: &mut Pass| {
            pass.run(&reduce, groups, &[count, groups]);
            pass.run(&finish, 1, &[count, groups]);
        }));
    }
    let digit_bits = if let Unit::Rays(_) = unit { 16 } else { 8 };
    let shader = state.shader(gpu, "selection", order, unit)?.define("BLOCK", BLOCK).define("DIGIT_BITS", digit_bits);
    let stretch = BLOCK * (count / (1 << 23)).clamp(1, tuned("selection_blocks", 2));
    let best = gpu.table("best keys", &[0u32; 2])?;
    let mut shader = shader.define("STRETCH", stretch).bind("best", &best).bind("extremes", &best);
    let mut rays = None;
    if let Unit::Rays(tracer) = unit {
        let bvh = Bvh::new(gpu, tracer, Primitive::Triangle, count.min(SLAB))?;
        shader = bvh.attach(shader);
        rays = Some((bvh, shader.kernel("emit")?));
    }
    let [begin, select, locate] = ["begin", "select_digit", "locate"].map(|entry| shader.kernel(entry));
    Ok(Box::new(Selection { count, digit_bits, stretch, begin: begin?, select: select?, rays, locate: locate? }))
}

impl Selection {
    /// The BVH of the keys that `job` names.
    fn build(&self, pass: &mut Pass, job @ [_, count, ..]: [u32; 4]) {
        let Some((bvh, emit)) = &self.rays else { return };
        let blocks = count.div_ceil(BLOCK).next_power_of_two();
        pass.each(emit, count, &job);
        bvh.build(pass, count, [Vec3::ZERO, Vec3::new(blocks as f32, 1.0, 1.0)]);
    }

    fn slab(&self) -> u32 {
        if self.rays.is_some() { SLAB } else { self.count.max(1) }
    }

    fn slabs(&self) -> u32 {
        self.count.div_ceil(self.slab()).max(1)
    }
}

impl Job for Selection {
    fn bvh(&self) -> Option<&Bvh> {
        self.rays.as_ref().map(|(bvh, _)| bvh)
    }

    fn build_block(&self, pass: &mut Pass, _: u32, first: u32) {
        self.build(pass, [first, BLOCK.min(self.count - first), 32 - self.digit_bits, 0]);
    }

    fn slices(&self) -> u32 {
        32 / self.digit_bits * self.slabs()
    }

    fn record(&mut self, pass: &mut Pass, _: &mut DeviceColumn, slice: u32) {
        let shift = 32 - self.digit_bits * (slice / self.slabs() + 1);
        let first = slice % self.slabs() * self.slab();
        let count = self.slab().min(self.count - first);
        if slice == 0 {
            pass.run(&self.begin, 1, &());
        }
        if self.rays.is_none() {
            pass.run(&self.select, count.div_ceil(self.stretch), &[0, count, shift, 0]);
        } else if count > 0 {
            for job in [0, 1].map(|end| [first, count, shift, end]) {
                self.build(pass, job);
                pass.each(&self.select, count.div_ceil(BLOCK), &job);
            }
        }
        if slice + 1 == self.slices() {
            pass.each(&self.locate, self.count.div_ceil(4), &[0, self.count, 0, 0]);
        }
    }
}
