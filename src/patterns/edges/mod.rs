//! The edges pattern: rounds in which every vertex gathers from its in-neighbours, and common neighbours.

mod arrangement;
mod cost;
mod cpu;
mod device;
mod gpu;
mod graph;
mod hybrid;
mod inspection;
mod layout;
mod reference;
mod rt;
mod rule;
mod segments;
mod tensor;

use std::sync::Arc;

pub use device::{DeviceVertices, NeighbourSums, Route, SumKernels};
pub use graph::{Graph, Rows};
pub use hybrid::Split;
pub use inspection::Gathering;
pub use layout::Layout;
pub use rule::{Change, Emission, Ending, FlowRule, Inflow};

use super::{
    Canonical, Cost, Difference, Footprint, Gaps, Pattern, Precision, Repeats, Stepper, TimedBy, Unit, gaps, part_as,
};
use crate::error::Result;
use crate::gpu::{Gpu, Probe};

/// Beamer's threshold: pull once the active vertices have more than this share of the open vertices' edges.
const PULL_SHARE: u32 = 15;
/// A vertex has one value, or this many.
pub const MOST_LANES: usize = 16;
/// The level of a vertex that no search has reached, and the source of a lane that has none.
pub const NONE: u32 = u32::MAX;

#[derive(Clone)]
pub enum Task {
    /// Values fall, starting from the active vertices, until none changes.
    Spread(Spread),
    /// Every vertex sums what its in-neighbours emit.
    Flow(Arc<FlowRule>),
    /// Both ends of each edge gain the number of neighbours that they share, for a slice of the edges in each round.
    /// The graph is undirected.
    Wedges,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Spread {
    /// A value is the round in which its lane reached the vertex.
    Levels,
    /// A value is an f32, and falls to that of an in-neighbour plus the edge's weight.
    Distances,
    /// A value is a vertex, and falls to that of a neighbour or of that vertex, which hears of it too. The graph is
    /// undirected.
    Labels,
}

#[derive(Clone)]
pub struct Edges {
    pub graph: Arc<Graph>,
    pub task: Task,
    /// Values for each vertex: 1 or `MOST_LANES`.
    pub lanes: usize,
    /// The sources that repeated searches take in turn.
    pub trials: Vec<u32>,
}

/// The canonical state: vertices in file order.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Vertices {
    /// Rounds taken. Of a spread, only those that changed something count.
    pub round: u32,
    /// The lanes of each vertex, side by side.
    pub values: Vec<u32>,
    /// Of a spread, a bit for each value that fell in the last round. Otherwise one word, which is zero at the end.
    pub active: Vec<u32>,
}

impl Vertices {
    pub fn has_ended(&self) -> bool {
        self.active.iter().all(|&word| word == 0)
    }
}

impl Canonical for Vertices {
    fn parts(&self) -> Vec<&[u8]> {
        vec![bytemuck::bytes_of(&self.round), bytemuck::cast_slice(&self.values), bytemuck::cast_slice(&self.active)]
    }

    fn from_parts(parts: &[&[u8]]) -> Option<Self> {
        let [round, values, active] = parts else { return None };
        Some(Self {
            round: bytemuck::try_pod_read_unaligned(round).ok()?,
            values: part_as(values)?,
            active: part_as(active)?,
        })
    }
}

fn bit(words: &[u32], index: usize) -> bool {
    words[index / 32] >> (index % 32) & 1 == 1
}

impl Edges {
    /// The state before the first round, in which these values are active.
    pub fn start(&self, values: Vec<u32>, active: impl IntoIterator<Item = usize>) -> Vertices {
        let mut words = vec![1];
        if let Task::Spread(_) = self.task {
            words = vec![0; values.len().div_ceil(32)];
            active.into_iter().for_each(|index| words[index / 32] |= 1 << (index % 32));
        }
        Vertices { round: 0, values, active: words }
    }

    /// Whether a state that came from outside has the shape of this task's.
    pub fn fits(&self, state: &Vertices) -> bool {
        let count = self.graph.len() as usize * self.lanes;
        let words = if let Task::Spread(_) = self.task { count.div_ceil(32) } else { 1 };
        let spare_bits_are_clear = || (count..32 * words).all(|spare| !bit(&state.active, spare));
        state.values.len() == count && state.active.len() == words && spare_bits_are_clear()
    }

    /// `state` after `rounds` more rounds.
    pub fn replay(&self, state: Vertices, rounds: u64) -> Result<Vertices> {
        let mut stepper = self.on_cpu(state);
        stepper.advance(rounds, &Probe::Off)?;
        stepper.totals()
    }
}

impl Pattern for Edges {
    type State = Vertices;
    type Resident = DeviceVertices;
    type Totals = Vertices;
    /// A vertex of a flow with one lane, and the value to give it.
    type Edit = [u32; 2];

    fn unit(&self) -> &'static str {
        "edges"
    }

    fn name(&self) -> &'static str {
        "edges"
    }

    fn work(&self) -> u64 {
        self.graph.outgoing.targets.len() as u64
    }

    fn footprint(&self) -> Footprint {
        let state = 4 * self.lanes as u64 * u64::from(self.graph.len());
        Footprint { state, working: 3 * state }
    }

    fn on_cpu(&self, state: Vertices) -> Box<dyn Stepper<Self>> {
        cpu::stepper(self, state)
    }

    fn on_gpu(&self, gpu: &Gpu, unit: Unit, state: DeviceVertices) -> Result<Box<dyn Stepper<Self>>> {
        device::stepper(gpu, self, unit, state)
    }

    fn upload(&self, gpu: &Gpu, state: &Vertices) -> Result<DeviceVertices> {
        DeviceVertices::upload(gpu, state)
    }

    fn download(gpu: &Gpu, resident: &DeviceVertices) -> Result<Vertices> {
        resident.download(gpu)
    }

    fn steps_per_check(&self) -> u64 {
        match self.task {
            Task::Flow(_) => (200_000_000 / (self.work() * self.lanes as u64).max(1)).clamp(1, 8),
            _ => u64::MAX,
        }
    }

    fn check(&self, before: &Vertices, after: &Vertices, steps: u64, _: Precision) -> Difference {
        reference::check(self, before, after, steps)
    }

    fn check_repeats(&self, start: &Vertices, after: &Vertices, repeats: Repeats, _: Precision) -> Difference {
        match &self.task {
            Task::Flow(rule) => {
                reference::check_forced(self, rule, start, after, repeats.last_batch.min(self.steps_per_check()))
            }
            _ if self.trials.is_empty() => reference::check(self, start, after, u64::MAX),
            _ => {
                let source = self.trials[((repeats.total - 1) % self.trials.len() as u64) as usize] as usize;
                let mut levels = vec![NONE; start.values.len()];
                levels[source] = 0;
                reference::check(self, &self.start(levels, [source]), after, u64::MAX)
            }
        }
    }

    fn precision(&self, multiplies: bool) -> Precision {
        match &self.task {
            Task::Flow(rule) if !rule.is_exact() => Precision::of_floats(multiplies),
            Task::Spread(Spread::Distances) => Precision::F32,
            _ => Precision::Exact,
        }
    }

    fn timed_by(&self) -> TimedBy {
        if let Task::Flow(_) = self.task { TimedBy::Round } else { TimedBy::Run }
    }

    fn cost(&self, _: &Vertices, unit: Option<Unit>) -> Cost {
        let lanes = self.lanes as f64;
        let edges = match (unit, &self.task) {
            // A search that pulls may look at one edge a vertex.
            (None | Some(Unit::Plain), Task::Spread(Spread::Levels)) => Cost::default(),
            _ => self.graph.cost_of_gathering(unit, self.lanes),
        };
        edges + Cost::new(8.0 + 8.0 * lanes, 2.0 * lanes, 0.0).times(self.graph.len().into())
    }

    fn gaps(&self, [first, second]: [&Vertices; 2]) -> Gaps {
        let are_floats = match &self.task {
            Task::Flow(rule) => !rule.is_exact(),
            task => matches!(task, Task::Spread(Spread::Distances)),
        };
        let gaps = first.values.iter().zip(&second.values).map(|(&a, &b)| gaps::between([a, b], are_floats));
        Gaps::in_rows("the relative difference of a node's value, in file order", gaps)
    }

    #[cfg(test)]
    fn expected_findings(&self, state: &Vertices, element: super::Element, _: super::Backend) -> Vec<f64> {
        vec![self.gathered(state, self.graph.choose(Some(element)))]
    }
}
