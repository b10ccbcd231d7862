//! The edges pattern: in each round, every open vertex with an active in-neighbour is reached, and the vertices just
//! reached become the active ones.

mod cpu;
mod device;
mod gpu;
mod graph;
mod reference;
mod rt;
mod tensor;

use std::marker::PhantomData;
use std::sync::Arc;

pub use device::DeviceVertices;
pub use graph::{Graph, Rows};

use super::{Canonical, Difference, Pattern, Stepper, Unit, part_as};
use crate::error::Result;
use crate::gpu::Gpu;

/// Beamer's threshold: pull once the active vertices have more than this share of the open vertices' edges.
const PULL_SHARE: u32 = 15;

/// What becomes of a vertex's value.
pub trait SpreadRule: Clone + Send + Sync + 'static {
    /// Defines `is_open` and `reached`, the twins of the functions below.
    const WGSL: &str;

    fn is_open(value: u32) -> bool;

    /// The new value of an open vertex that is reached in `round`, counted from 1.
    fn reached(value: u32, round: u32) -> u32;
}

#[derive(Clone)]
pub struct Edges<R> {
    pub graph: Arc<Graph>,
    pub rule: PhantomData<R>,
}

/// The canonical state: vertices in file order.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Vertices {
    /// Rounds that have reached something.
    pub round: u32,
    pub values: Vec<u32>,
    /// A bit for each vertex.
    pub active: Vec<u32>,
}

impl Canonical for Vertices {
    fn parts(&self) -> Vec<&[u8]> {
        vec![bytemuck::bytes_of(&self.round), bytemuck::cast_slice(&self.values), bytemuck::cast_slice(&self.active)]
    }

    fn from_parts(parts: &[&[u8]]) -> Option<Self> {
        let [round, values, active] = parts else { return None };
        let round = bytemuck::try_pod_read_unaligned(round).ok()?;
        let state = Self { round, values: part_as(values)?, active: part_as(active)? };
        let count = state.values.len();
        let sound = state.active.len() == count.div_ceil(32)
            && (count..32 * state.active.len()).all(|spare| !bit(&state.active, spare as u32));
        sound.then_some(state)
    }
}

fn bit(words: &[u32], index: u32) -> bool {
    words[index as usize / 32] >> (index % 32) & 1 == 1
}

impl<R: SpreadRule> Pattern for Edges<R> {
    type State = Vertices;
    type Resident = DeviceVertices;
    /// Every vertex's value.
    type Totals = Vec<u32>;
    type Edit = std::convert::Infallible;

    const UNIT: &str = "edges";

    fn work(&self) -> u64 {
        self.graph.outgoing.targets.len() as u64
    }

    fn on_cpu(&self, state: Vertices) -> Box<dyn Stepper<Self>> {
        Box::new(cpu::Cpu::new::<R>(&self.graph, state))
    }

    fn on_gpu(&self, gpu: &Gpu, unit: Unit, state: DeviceVertices) -> Result<Box<dyn Stepper<Self>>> {
        let gather = self.graph.prepared(gpu, unit, || -> Result<Arc<dyn device::Gather>> {
            Ok(match unit {
                Unit::Plain => Arc::new(gpu::Lists::new(gpu, &self.graph)?),
                Unit::Tensor { tile } => Arc::new(tensor::Blocks::new(gpu, &self.graph, tile)?),
                Unit::Rays(tracer) => Arc::new(rt::Stacks::new(gpu, &self.graph, tracer)?),
                Unit::Hybrid { .. } => return Err(super::no_hybrid_form("graph")),
            })
        })?;
        Ok(Box::new(device::Device::new(gpu, R::WGSL, gather, state)?))
    }

    fn upload(&self, gpu: &Gpu, state: &Vertices) -> Result<DeviceVertices> {
        DeviceVertices::upload(gpu, state)
    }

    fn download(gpu: &Gpu, resident: &DeviceVertices) -> Result<Vertices> {
        resident.download(gpu)
    }

    fn steps_per_check(&self) -> u64 {
        u64::MAX
    }

    fn check(&self, before: &Vertices, after: &Vertices, steps: u64) -> Difference {
        let expected = reference::run::<R>(&self.graph, before, steps);
        let wrong = expected.iter().zip(&after.values).filter(|(expected, got)| expected != got).count();
        Difference { error: wrong as f64, tolerance: 0.0, measure: "vertices that differ", sampled: false }
    }
}
