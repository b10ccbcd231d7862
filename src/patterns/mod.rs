//! Patterns say how data is reached. Each has a reference and one implementation for every backend.
//!
//! A model hands its pattern a small rule and knows nothing about backends.

pub mod automaton;
mod check;
mod cost;
pub mod edges;
pub mod far;
pub mod fields;
pub mod flow;
mod gaps;
pub mod inspection;
mod lanes;
pub mod molecules;
pub mod neighbours;
pub mod order;
pub mod sequence;
pub mod sight;
mod simd;
pub mod stencil;
pub mod taps;
pub mod transform;
pub mod universe;

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use bytemuck::Pod;
pub use check::{Difference, Precision, Repeats};
pub use cost::{Cost, Footprint};
pub use gaps::Gaps;
use inspection::{Element, Inspection};
use simd::on_simd;
pub use simd::{cpu_path, has_wide_registers, with_simd};

use crate::error::{Error, Result};
use crate::gpu::{Gpu, Probe, Tracer};

/// The part of the machine that does the work.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Backend {
    /// Threads and SIMD.
    Cpu,
    /// Plain compute shaders.
    Gpu,
    /// Matrix multiplies on tensor cores.
    Tensor,
    /// Rays through a BVH.
    Rt,
    /// Rays and matrix multiplies in the same step.
    Hybrid,
}

impl Backend {
    /// Every backend, in the order of its key in the window.
    pub const ALL: &[Self] = &[Self::Cpu, Self::Gpu, Self::Tensor, Self::Rt, Self::Hybrid];

    /// The name on the command line, in scenes and in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Cpu => "cpu",
            Self::Gpu => "gpu",
            Self::Tensor => "tensor",
            Self::Rt => "rt",
            Self::Hybrid => "hybrid",
        }
    }

    pub(crate) fn multiplies(self) -> bool {
        matches!(self, Self::Tensor | Self::Hybrid)
    }

    pub(crate) fn traces(self) -> bool {
        matches!(self, Self::Rt | Self::Hybrid)
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A GPU backend, with what it needs of the adapter settled.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unit {
    Plain,
    Tensor { tile: u32 },
    Rays(Tracer),
    Hybrid { tile: u32, tracer: Tracer },
}

impl Unit {
    fn backend(self) -> Backend {
        match self {
            Self::Plain => Backend::Gpu,
            Self::Tensor { .. } => Backend::Tensor,
            Self::Rays(_) => Backend::Rt,
            Self::Hybrid { .. } => Backend::Hybrid,
        }
    }

    fn multiplies(self) -> bool {
        matches!(self, Self::Tensor { .. } | Self::Hybrid { .. })
    }

    fn tile(self) -> Option<u32> {
        if let Self::Tensor { tile } | Self::Hybrid { tile, .. } = self { Some(tile) } else { None }
    }

    fn tracer(self) -> Option<Tracer> {
        if let Self::Rays(tracer) | Self::Hybrid { tracer, .. } = self { Some(tracer) } else { None }
    }

    /// Whose way the short-range and the long-range half of a step go.
    fn halves(self) -> [Backend; 2] {
        let way = |special: bool, backend| if special { backend } else { Backend::Gpu };
        [way(self.multiplies(), Backend::Tensor), way(self.tracer().is_some(), Backend::Rt)]
    }

    /// What really runs, in words.
    pub fn path(self, gpu: &Gpu) -> Result<String> {
        Ok(match self {
            Self::Plain => "compute shaders".into(),
            Self::Tensor { .. } => gpu.matrices()?.path("cooperative matrices"),
            Self::Rays(tracer) => tracer.path().into(),
            Self::Hybrid { tracer, .. } => format!("{}, {}", tracer.path(), gpu.matrices()?.path("matrices")),
        })
    }
}

/// A rule together with the world that it runs in.
pub trait Pattern: Clone + Send + Sync + 'static {
    /// The canonical state, the same whichever backend made it.
    type State: Canonical;
    /// The canonical state in GPU memory, which backends hand to each other and drawing reads.
    type Resident: Clone + Send + Sync;
    /// The sums from which a model makes its observables.
    type Totals;
    /// A change that the user makes to the running state.
    type Edit;

    /// What `work` counts.
    fn unit(&self) -> &'static str;
    /// As the manual calls it.
    fn name(&self) -> &'static str;

    /// The work in one step or, for a pattern that finishes, in one whole run.
    fn work(&self) -> u64;

    /// An estimate, by which a scene that is too large for the host is declined.
    fn footprint(&self) -> Footprint;

    /// Whether the backend has a way to do this work at all.
    fn has_form(&self, _backend: Backend) -> bool {
        true
    }

    /// Whether a unit of the GPU, or else the CPU, takes some sum by a transform.
    fn transforms(&self, _unit: Option<Unit>) -> bool {
        false
    }

    fn on_cpu(&self, state: Self::State) -> Box<dyn Stepper<Self>>;
    fn on_gpu(&self, gpu: &Gpu, unit: Unit, state: Self::Resident) -> Result<Box<dyn Stepper<Self>>>;
    fn upload(&self, gpu: &Gpu, state: &Self::State) -> Result<Self::Resident>;
    fn download(gpu: &Gpu, resident: &Self::Resident) -> Result<Self::State>;

    /// Shares a run among processes, each on its own `device` or CPU. The first of them makes the start, and gets the stepper.
    /// Any other does its part until that is dropped.
    fn among(
        &self,
        _ranks: Arc<dyn Ranks>,
        _device: Option<(Gpu, Unit)>,
        _start: impl FnOnce() -> Self::State,
    ) -> Result<Option<Box<dyn Stepper<Self>>>> {
        Err(Error::Input("only the model `fluid` can be split among processes".into()))
    }

    /// Whether a state that another rule left in GPU memory can be stepped where it is.
    fn adopts(&self, _resident: &Self::Resident) -> bool {
        true
    }

    /// The most steps that one call of `check` can follow.
    fn steps_per_check(&self) -> u64;

    /// Holds `after` against what the reference makes of `before`: in full where it can afford to, else on a sample.
    fn check(&self, before: &Self::State, after: &Self::State, steps: u64, precision: Precision) -> Difference;

    /// Holds the outcome of [`Stepper::repeat`] against what the reference makes of the state that it started from.
    fn check_repeats(&self, start: &Self::State, after: &Self::State, _: Repeats, precision: Precision) -> Difference {
        self.check(start, after, self.steps_per_check(), precision)
    }

    /// The type of number that limits the accuracy of a backend with matrix multiplies, or of one without.
    fn precision(&self, multiplies: bool) -> Precision;

    fn timed_by(&self) -> TimedBy {
        TimedBy::Step
    }

    /// Of the work that `work` counts, from this state, on a unit of the GPU or else on the processor.
    fn cost(&self, state: &Self::State, unit: Option<Unit>) -> Cost;

    /// What keeping neighbour lists adds to that, where there are any.
    fn upkeep_cost(&self, _state: &Self::State, _unit: Option<Unit>, _upkeep: neighbours::Upkeep) -> Cost {
        Cost::default()
    }

    fn gaps(&self, states: [&Self::State; 2]) -> Gaps;

    /// What the reference makes of the findings of [`Stepper::inspect`].
    #[cfg(test)]
    fn expected_findings(&self, state: &Self::State, element: Element, backend: Backend) -> Vec<f64>;
}

/// The processes that share one run. Messages from one to another arrive in order, and a call may wait for the other side.
pub trait Ranks: Send + Sync {
    /// Of this process, from 0.
    fn rank(&self) -> usize;
    fn count(&self) -> usize;
    fn send(&self, to: usize, bytes: &[u8]);
    fn receive(&self, from: usize) -> Vec<u8>;
}

/// What a time or an energy is given for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TimedBy {
    Step,
    /// A step of a run that may end, which [`Stepper::repeat`] takes whether or not it has.
    Round,
    /// A whole run, from the start.
    Run,
}

impl TimedBy {
    pub fn name(self) -> &'static str {
        if self == Self::Run { "run" } else { "step" }
    }
}

/// One pattern on one backend, holding the state in whatever layout suits it.
pub trait Stepper<P: Pattern>: Send {
    /// Takes `steps` steps, or fewer if the run finishes, and waits for them.
    fn advance(&mut self, steps: u64, probe: &Probe) -> Result<Progress>;
    fn totals(&mut self) -> Result<P::Totals>;
    fn export(&mut self) -> Result<Held<P>>;

    /// How the next step treats the element that was `asked` for or, with none, one that shows the method well.
    fn inspect(&mut self, pattern: &P, asked: Option<Element>) -> Result<Inspection>;

    /// For timing: does the whole run up to `runs` times, each from the same input and with nothing allocated afresh.
    /// Returns how many, and their time. The state is then the outcome of the last, and good only for a check.
    fn repeat(&mut self, _runs: u64, _probe: &Probe) -> Result<Option<(Progress, Duration)>> {
        Ok(None)
    }

    /// Of a step, where that is no longer what the pattern says.
    fn work(&self) -> Option<u64> {
        None
    }

    /// Only a pattern that has edits needs to define this.
    fn edit(&mut self, _edit: &P::Edit) -> Result<()> {
        Ok(())
    }
}

pub enum Held<P: Pattern> {
    Host(P::State),
    Device(P::Resident),
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Progress {
    pub steps: u64,
    /// The time between GPU timestamps, where there are any.
    pub busy: Option<Duration>,
    /// No further step would change anything.
    pub finished: bool,
    /// How neighbour lists have been kept lately.
    pub upkeep: Option<neighbours::Upkeep>,
}

impl Progress {
    pub fn of(steps: u64, busy: Option<Duration>) -> Self {
        Self { steps, busy, ..Self::default() }
    }
}

/// A state as bytes, for hashing and saving: a fixed sequence of little-endian arrays.
pub trait Canonical: Clone + Send + Sync + Sized + 'static {
    fn parts(&self) -> Vec<&[u8]>;
    /// The state, if the parts make one that is sound.
    fn from_parts(parts: &[&[u8]]) -> Option<Self>;
}

fn part_as<T: Pod>(part: &[u8]) -> Option<Vec<T>> {
    part.len().is_multiple_of(size_of::<T>()).then(|| bytemuck::pod_collect_to_vec(part))
}
