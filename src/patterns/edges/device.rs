//! What the GPU backends of the edges pattern share: the bitmaps, and the rule that settles each round.
//!
//! Rounds are queued blind, with no readback between them. Those after the last do nothing.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

use super::{Edges, PULL_SHARE, SpreadRule, Vertices};
use crate::error::Result;
use crate::gpu::{Array, Gpu, Kernel, Shader, Timeline};
use crate::patterns::{Held, Progress, Stepper};

/// The canonical state in GPU memory.
#[derive(Clone)]
pub struct DeviceVertices {
    pub values: Array,
    pub round: u32,
    active: Array,
    count: u32,
}

impl DeviceVertices {
    pub(super) fn upload(gpu: &Gpu, state: &Vertices) -> Result<Self> {
        let (values, active) = (gpu.array_of("values", &state.values)?, gpu.array_of("active", &state.active)?);
        Ok(Self { values, active, round: state.round, count: state.values.len() as u32 })
    }

    pub(super) fn download(&self, gpu: &Gpu) -> Result<Vertices> {
        Ok(Vertices { round: self.round, values: self.values.read(gpu)?, active: self.active.read(gpu)? })
    }
}

/// One backend's form of the edges, and its way to mark the vertices that have an active in-neighbour.
pub trait Gather: Send + Sync {
    /// The kernel and its number of workgroups. `shader` gives the shader of that name with the bitmaps bound.
    fn kernel(&self, shader: &dyn Fn(&str) -> Shader) -> Result<(Kernel, u32)>;

    /// Where each vertex's outgoing edges start, if the backend chooses a direction by their number.
    fn starts(&self) -> Option<&Array> {
        None
    }
}

/// What one round reached.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Tally {
    vertices: u32,
    edges: u32,
    /// The edges of the vertices that were open before it.
    open_edges: u32,
    /// The last round that reached anything. Only the first tally's is used.
    last_round: u32,
}

pub struct Device {
    gpu: Gpu,
    state: DeviceVertices,
    /// Keeps the backend's form of the edges in the graph's cache.
    _gather: Arc<dyn Gather>,
    gather: (Kernel, u32),
    settle: Kernel,
    tallies: Array,
    timeline: Timeline,
    finished: bool,
    /// Rounds in the next submission. It doubles, so that a short search wastes few and a long one waits seldom.
    stride: u32,
}

impl Device {
    pub fn new(gpu: &Gpu, rule: &'static str, gather: Arc<dyn Gather>, state: DeviceVertices) -> Result<Self> {
        let words = state.count.div_ceil(32) as usize;
        let (open, touched) = (gpu.array::<u32>("open", words)?, gpu.array::<u32>("touched", words)?);
        let tallies = gpu.table("tallies", &[Tally::zeroed(); 3])?;
        let sizes = gpu.uniform("sizes", &state.count)?;
        let shader = |name: &str| {
            gpu.shader(&format!("patterns/edges/{name}"))
                .define("PULL_SHARE", PULL_SHARE)
                .bind("vertex_count", &sizes)
                .bind("frontier", &state.active)
                .bind("open", &open)
                .bind("touched", &touched)
                .bind("tallies", &tallies)
        };
        let mut rounds = shader("round").define("rule", rule).bind("values", &state.values);
        if let Some(starts) = gather.starts() {
            rounds = rounds.define("COUNT_EDGES", true).bind("starts", starts);
        }
        let (begin, mut timeline) = (rounds.kernel("begin")?, Timeline::new(gpu));
        timeline.run(|pass| pass.each(&begin, words as u32, &state.round))?;
        let (kernel, settle) = (gather.kernel(&shader)?, rounds.kernel("settle")?);
        Ok(Self {
            gpu: gpu.clone(),
            state,
            _gather: gather,
            gather: kernel,
            settle,
            tallies,
            timeline,
            finished: false,
            stride: 8,
        })
    }
}

impl<R: SpreadRule> Stepper<Edges<R>> for Device {
    fn advance(&mut self, steps: u64) -> Result<Progress> {
        self.timeline.take_busy();
        let first = self.state.round;
        while !self.finished && u64::from(self.state.round - first) < steps {
            let left = steps - u64::from(self.state.round - first);
            let rounds = self.state.round + 1..=self.state.round + left.min(self.stride.into()) as u32;
            let tallies = self.timeline.run_and_read::<Tally>(&self.tallies, |pass| {
                for round in rounds.clone() {
                    pass.run(&self.gather.0, self.gather.1, &round);
                    pass.each(&self.settle, self.state.count.div_ceil(32), &round);
                }
            })?;
            self.state.round = tallies[0].last_round;
            self.finished = self.state.round < *rounds.end();
            self.stride = (2 * self.stride).min(256);
        }
        let steps = (self.state.round - first).into();
        Ok(Progress { steps, busy: self.timeline.take_busy(), finished: self.finished, upkeep: None })
    }

    fn totals(&mut self) -> Result<Vec<u32>> {
        self.state.values.read(&self.gpu)
    }

    fn export(&mut self) -> Result<Held<Edges<R>>> {
        Ok(Held::Device(self.state.clone()))
    }
}
