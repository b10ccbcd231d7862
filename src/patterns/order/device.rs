//! What the GPU backends of the order pattern share: the arrays, and the running of a job.

use std::time::{Duration, Instant};

use super::{Column, Order};
use crate::error::Result;
use crate::gpu::{Array, Gpu, Pass, Shader, Timeline};
use crate::patterns::{Held, Progress, Stepper, Unit};

/// Elements that go into one BVH, and into one submission, where rays take an array a slab at a time. It is a multiple
/// of every block size.
pub const SLAB: u32 = 3 << 18;

/// The canonical state in GPU memory.
#[derive(Clone)]
pub struct DeviceColumn {
    pub step: u32,
    pub values: Array,
    pub queries: Array,
    pub results: Array,
}

impl DeviceColumn {
    pub(super) fn upload(gpu: &Gpu, state: &Column) -> Result<Self> {
        let (values, queries) = (gpu.array_of("values", &state.values)?, gpu.array_of("queries", &state.queries)?);
        Ok(Self { step: state.step, values, queries, results: gpu.array_of("results", &state.results)? })
    }

    pub(super) fn download(&self, gpu: &Gpu) -> Result<Column> {
        let (values, queries) = (self.values.read(gpu)?.into(), self.queries.read(gpu)?.into());
        Ok(Column { step: self.step, values, queries, results: self.results.read(gpu)? })
    }

    /// The shader `patterns/order/{name}.wgsl` with these arrays bound, and with matrices if `unit` has them.
    pub(super) fn shader(&self, gpu: &Gpu, name: &str, order: &Order, unit: Unit) -> Result<Shader> {
        let shader = gpu.shader(&format!("patterns/order/{name}")).define("number", order.number.name());
        let shader = shader.bind("values", &self.values).bind("queries", &self.queries).bind("results", &self.results);
        Ok(if let Unit::Tensor { .. } | Unit::Hybrid { .. } = unit { shader.with_matrices()?.0 } else { shader })
    }
}

/// One task on one backend.
pub trait Job: Send {
    /// The submissions that a step is cut into.
    fn slices(&self) -> u32 {
        1
    }

    /// Records one slice of the step after `state`, and leaves in `state` the arrays that will hold the outcome.
    fn record(&mut self, pass: &mut Pass, state: &mut DeviceColumn, slice: u32);
}

/// A job that is always the same commands.
impl<F: Fn(&mut Pass) + Send> Job for F {
    fn record(&mut self, pass: &mut Pass, _: &mut DeviceColumn, _: u32) {
        self(pass);
    }
}

pub struct Device {
    gpu: Gpu,
    steps: u32,
    job: Box<dyn Job>,
    state: DeviceColumn,
    timeline: Timeline,
    /// The values that a repeated sort goes back to.
    input: Option<Array>,
}

impl Device {
    pub fn new(gpu: &Gpu, order: &Order, job: Box<dyn Job>, state: DeviceColumn) -> Self {
        Self { gpu: gpu.clone(), steps: order.steps(), job, state, timeline: Timeline::new(gpu), input: None }
    }

    /// Runs the job `times` times, moving on by `stride` steps after each.
    fn run(&mut self, times: u64, stride: u32) -> Result<Progress> {
        self.timeline.take_busy();
        let slices = self.job.slices();
        let (submissions, each) = if slices == 1 { (1, times) } else { (times * u64::from(slices), 1) };
        for submission in 0..submissions {
            let slice = (submission % u64::from(slices)) as u32;
            self.timeline.run(|pass| {
                for _ in 0..each {
                    self.job.record(pass, &mut self.state, slice);
                    self.state.step += stride * u32::from(slice + 1 == slices);
                }
            })?;
        }
        Ok(Progress { steps: times, busy: self.timeline.take_busy(), finished: self.state.step == self.steps })
    }
}

impl Stepper<Order> for Device {
    fn advance(&mut self, steps: u64) -> Result<Progress> {
        self.run(steps.min((self.steps - self.state.step).into()), 1)
    }

    fn repeat(&mut self, runs: u64) -> Result<Option<(Progress, Duration)>> {
        if self.steps == 1 {
            let start = Instant::now();
            return Ok(Some((self.run(runs, 0)?, start.elapsed())));
        }
        if self.input.is_none() {
            let input = self.input.insert(self.gpu.array::<u32>("input", self.state.values.bytes() as usize / 4)?);
            self.timeline.run(|pass| pass.copy(&self.state.values, input))?;
        }
        let (first, start) = (self.state.step, Instant::now());
        let (progress, took) = (self.run((self.steps - first).into(), 1)?, start.elapsed());
        // A lone submission also waits for the driver, which runs back to back would not.
        let took = progress.busy.filter(|_| self.job.slices() == 1).unwrap_or(took);
        self.state.step = first;
        self.timeline.run(|pass| self.input.iter().for_each(|input| pass.copy(input, &self.state.values)))?;
        Ok(Some((Progress::of(1, progress.busy), took)))
    }

    fn totals(&mut self) -> Result<Column> {
        self.state.download(&self.gpu)
    }

    fn export(&mut self) -> Result<Held<Order>> {
        Ok(Held::Device(self.state.clone()))
    }

    fn edit(&mut self, range: &[u32; 2]) -> Result<()> {
        self.state.queries.write(&self.gpu, 0, &[*range])?;
        self.run(self.state.step.into(), 0).map(drop)
    }
}
