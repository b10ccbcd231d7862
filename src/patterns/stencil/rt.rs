//! The stencil as rays: each live or non-zero cell is a box as large as its reach, and each cell's ray sums the weights it meets.
//!
//! A step is cut into slabs of rows, each with a BVH of its own. That bounds both memory and the time for which one
//! submission holds the queue. A BVH is built for a number of boxes that the host must know. So where one slab is the whole world,
//! a batch of steps is padded to a guessed number, and taken again if that was too few.

use std::time::{Duration, Instant};

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::Layout;
use super::device::{Device, KernelPair, RowTotals, Sweep};
use crate::error::{Error, Result};
use crate::gpu::tracer::{Bvh, Hits, Primitive, Ray};
use crate::gpu::{Array, Budget, Kernel, Pass, SUBMISSION_TIME, Timeline, Tracer, tuned};
use crate::patterns::inspection::Share;
use crate::patterns::inspection::lattice::Neighbourhood;

/// The cells of one workgroup.
const BLOCK: [u32; 2] = [32, 4];
/// Primitives in one slab, unless the thinnest slab needs more.
const CAPACITY: u32 = 1 << 21;
/// What a ray that hits nothing costs, and what building costs for each primitive, counted in hits.
const RAY_COST: u64 = 4;
const BUILD_COST: u64 = 32;
/// The cost of a first slab.
const FIRST_COST: u64 = 1 << 22;
/// A step of so few slabs cannot come near the limit.
const FEW_SLABS: usize = 16;
const LONGEST_BATCH: u64 = 64;
/// A batch has room for a share more boxes than there have lately been, which is one over this, and for so many besides.
const SPARE_DIVISOR: u32 = 8;
const SPARE_BOXES: u32 = 64;
const LONGEST_STEP_SECONDS: f64 = 10.0;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Job {
    top: u32,
    rows: u32,
}

#[cfg(test)]
crate::gpu::shared::shared!(job_matches_wgsl: Job as Slab in "patterns/stencil/rt" { top, rows });

impl Job {
    fn bounds(self, layout: Layout, radius: u32) -> [Vec3; 2] {
        let corner = Vec3::new(0.0, self.top as f32, 0.0);
        let reach = Vec3::new(layout.margin as f32, radius as f32, 0.0);
        [corner - reach, corner + Vec3::new(layout.size[0] as f32, self.rows as f32, 0.0) + reach]
    }
}

struct Slab {
    job: Job,
    primitives: u32,
    cost: u64,
}

pub struct Rays {
    bvh: Bvh,
    capacity: u32,
    /// In the cost of a slab.
    budget: Budget,
    emitted: Array,
    emit: KernelPair,
    cast: KernelPair,
    batching: Option<Batching>,
}

/// For a world that fits one slab whatever is alive in it.
struct Batching {
    pad: Kernel,
    /// The most boxes of any step of the last batch, on the GPU and as last read.
    most_emitted: Array,
    most: u32,
    kept: Array,
    length: u64,
}

impl Rays {
    pub fn new(device: &mut Device, tracer: Tracer) -> Result<Self> {
        let gpu = &device.gpu;
        let layout = device.layout;
        let row = layout.size[0] + 31 + 2 * layout.margin;
        let halo_rows = 2 * device.stencil.weights.radius();
        let capacity = CAPACITY.max(row * (BLOCK[1] + halo_rows)).min(row.saturating_mul(layout.rows()));
        let bvh = Bvh::new(gpu, tracer, Primitive::Box, capacity)?;
        let emitted = gpu.table("emitted", &[0u32])?;
        let shader = |name| -> Result<_> {
            Ok(bvh
                .attach(device.shader(name, None)?)
                .define("BOX_REACH", device.stencil.weights.radius() as f32 + 0.25))
        };
        let emit = device.both(&shader("rt_emit")?.bind("emitted", &emitted), "emit")?;
        let caster = shader("rt")?.define("BLOCK_WIDTH", BLOCK[0]).define("BLOCK_HEIGHT", BLOCK[1]);
        // Under a wide kernel, the rays of neighbouring cells meet mostly the same boxes.
        let caster = caster.define("packets", device.stencil.weights.radius() >= tuned("packet_radius", 8));
        let cast = device
            .both(&caster.bind("weights", &gpu.table("weights", device.stencil.weights.values())?), "cast_rays")?;
        let batching = || -> Result<Batching> {
            let most_emitted = gpu.table("most emitted", &[0u32])?;
            let padding = bvh.attach(gpu.shader("patterns/stencil/rt_pad")).bind("emitted", &emitted);
            let pad = padding.bind("most_emitted", &most_emitted).kernel("pad")?;
            Ok(Batching { pad, most_emitted, most: 0, kept: gpu.array::<u32>("kept cells", layout.len())?, length: 2 })
        };
        let batching = (capacity == row.saturating_mul(layout.rows())).then(batching).transpose()?;
        let mut rays = Self { bvh, capacity, budget: Budget::starting_at(FIRST_COST), emitted, emit, cast, batching };
        rays.rehearse(device)?;
        Ok(rays)
    }

    /// The seconds of a step, judged by its costliest slab once that is long enough to tell. None if it is short anyway.
    fn estimate(&mut self, device: &mut Device) -> Result<Option<f64>> {
        let mut is_warm = false;
        loop {
            let census = device.census()?;
            let slabs = self.plan(device, &census);
            let Some(slab) = slabs.iter().max_by_key(|slab| slab.cost).filter(|_| slabs.len() > FEW_SLABS) else {
                return Ok(None);
            };
            let budget = self.budget;
            let took = self.run(device, slab)?;
            if !std::mem::replace(&mut is_warm, true) {
                // The first run pays for the driver's one-off work.
                self.budget = budget;
            } else if 2 * took > SUBMISSION_TIME || self.budget.allowed() <= budget.allowed() {
                let total: u64 = slabs.iter().map(|slab| slab.cost).sum();
                return Ok(Some(took.as_secs_f64() * total as f64 / slab.cost as f64));
            }
        }
    }

    /// Declines a scene whose step would take too long.
    fn rehearse(&mut self, device: &mut Device) -> Result<()> {
        let seconds = self.estimate(device)?.unwrap_or(0.0);
        if seconds <= LONGEST_STEP_SECONDS {
            return Ok(());
        }
        let [width, height] =
            device.layout.size.map(|side| (f64::from(side) * (LONGEST_STEP_SECONDS / seconds).sqrt()) as u32);
        Err(Error::Unavailable(format!(
            "rays would need about {seconds:.0} s a step here, and the limit is {LONGEST_STEP_SECONDS} s; \
             a world of about {width}×{height} would do"
        )))
    }

    fn plan(&self, device: &Device, census: &[RowTotals]) -> Vec<Slab> {
        let mut above = vec![0];
        for row in census {
            above.push(above[above.len() - 1] + u64::from(row.sensed));
        }
        let weights = &device.stencil.weights;
        let layout = device.layout;
        let live = |top: u32, rows: u32, reach: u32| {
            above[(layout.margin + top + rows + reach) as usize] - above[(layout.margin + top - reach) as usize]
        };
        let slab = |top: u32, rows: u32| {
            let rows = rows.min(layout.size[1] - top);
            let primitives = live(top, rows, weights.radius());
            let hits = primitives * u64::from(rows * weights.side().pow(2)) / u64::from(rows + 2 * weights.radius());
            let cost = hits + BUILD_COST * primitives + RAY_COST * u64::from(rows) * u64::from(layout.size[0]);
            Slab { job: Job { top, rows }, primitives: primitives as u32, cost }
        };
        let mut slabs = Vec::new();
        let mut top = 0;
        while top < layout.size[1] {
            let taller =
                (2..=(layout.size[1] - top).div_ceil(BLOCK[1]).min(4096)).map(|blocks| slab(top, blocks * BLOCK[1]));
            let tallest =
                taller.take_while(|slab| slab.primitives <= self.capacity && slab.cost <= self.budget.allowed()).last();
            slabs.push(tallest.unwrap_or_else(|| slab(top, BLOCK[1])));
            top += slabs[slabs.len() - 1].job.rows;
        }
        slabs
    }

    /// Makes a box of each cell that the rows of `job` can notice.
    fn record_boxes(&self, pass: &mut Pass, layout: Layout, radius: u32, side: usize, job: Job) {
        pass.clear(&self.emitted);
        pass.each(&self.emit[side], (layout.words + 2 * layout.halo) * (job.rows + 2 * radius), &job);
    }

    fn record_slab(&self, pass: &mut Pass, layout: Layout, radius: u32, side: usize, slab: &Slab) {
        self.record_boxes(pass, layout, radius, side, slab.job);
        self.record_rays(pass, layout, radius, side, slab);
    }

    fn record_rays(&self, pass: &mut Pass, layout: Layout, radius: u32, side: usize, slab: &Slab) {
        let blocks = layout.size[0].div_ceil(BLOCK[0]) * slab.job.rows.div_ceil(BLOCK[1]);
        self.bvh.build(pass, slab.primitives, slab.job.bounds(layout, radius));
        pass.run(&self.cast[side], blocks, &slab.job);
    }

    /// Takes several of so many `steps` of a world that is this one slab, if it can. Returns how many, and the census after them.
    fn try_batch(&mut self, device: &mut Device, whole: &Slab, steps: u64) -> Result<Option<(u64, Vec<RowTotals>)>> {
        let Some(batching) = &self.batching else { return Ok(None) };
        let steps = steps.min(batching.length).min(self.budget.allowed() / whole.cost);
        if steps < 2 {
            return Ok(None);
        }
        let lately = whole.primitives.max(batching.most);
        let padded = Slab { primitives: (lately + lately / SPARE_DIVISOR + SPARE_BOXES).min(self.capacity), ..*whole };
        let layout = device.layout;
        let radius = device.stencil.weights.radius();
        let start = Instant::now();
        batching.most_emitted.write(&device.gpu, 0, &[0u32])?;
        let census = device.take_steps(steps, Some(&batching.kept), |pass, side| {
            self.record_boxes(pass, layout, radius, side, padded.job);
            pass.each(&batching.pad, padded.primitives, &padded.primitives);
            self.record_rays(pass, layout, radius, side, &padded);
        })?;
        self.budget.record(steps * whole.cost, start.elapsed());
        let batching = self.batching.as_mut().expect("it was there");
        batching.most = device.timeline.run_and_read(&batching.most_emitted, |_| ())?[0];
        if batching.most > padded.primitives {
            batching.length = (batching.length / 2).max(2);
            return device.restore(&batching.kept).map(|()| None);
        }
        batching.length = (2 * batching.length).min(LONGEST_BATCH);
        Ok(Some((steps, census)))
    }

    /// Returns how long it took.
    fn run(&mut self, device: &mut Device, slab: &Slab) -> Result<Duration> {
        let start = Instant::now();
        let radius = device.stencil.weights.radius();
        device.timeline.run(|pass| self.record_slab(pass, device.layout, radius, device.side, slab))?;
        self.budget.record(slab.cost, start.elapsed());
        Ok(start.elapsed())
    }
}

impl Sweep for Rays {
    fn advance(&mut self, device: &mut Device, steps: u64) -> Result<()> {
        let layout = device.layout;
        let radius = device.stencil.weights.radius();
        let mut census = device.census()?;
        let mut left = steps;
        while left > 0 {
            let slabs = self.plan(device, &census);
            if let [whole] = &slabs[..]
                && let Some((taken, after)) = self.try_batch(device, whole, left)?
            {
                left -= taken;
                census = after;
                continue;
            }
            left -= 1;
            let (last, others) = slabs.split_last().expect("a world has a row");
            others.iter().try_for_each(|slab| self.run(device, slab).map(drop))?;
            let start = Instant::now();
            census = device.take_steps(1, None, |pass, side| self.record_slab(pass, layout, radius, side, last))?;
            self.budget.record(last.cost, start.elapsed());
        }
        Ok(())
    }

    /// No slab's BVH outlasts a step, so the thinnest slab around the cell is built again.
    fn shares(&self, device: &Device, around: &Neighbourhood) -> Result<Vec<Share>> {
        let layout = device.layout;
        let radius = device.stencil.weights.radius();
        let top = around.cell.y as u32 / BLOCK[1] * BLOCK[1];
        let job = Job { top, rows: BLOCK[1].min(layout.size[1] - top) };
        let mut timeline = Timeline::new(&device.gpu);
        let emitted =
            timeline.run_and_read(&self.emitted, |pass| self.record_boxes(pass, layout, radius, device.side, job))?;
        timeline.run(|pass| self.bvh.build(pass, emitted[0], job.bounds(layout, radius)))?;
        let walk = self.bvh.walk(&device.gpu, &[Ray::at(around.cell.as_vec2().extend(0.0))], Hits::All)?;
        Ok(vec![around.by_ray(&walk)?])
    }
}
