//! What the GPU backends of the edges pattern share: the state, and the parts that each is put together from.
//!
//! Rounds are queued blind, with no readback between them. Those after the last do nothing.

mod flow;
mod spread;
mod sums;
mod wedges;

use std::sync::{Arc, Weak};

pub use sums::{NeighbourSums, Route, SumKernels};

use super::hybrid::divide;
use super::{Edges, Graph, Spread, Task, Vertices, gpu, rt, segments, tensor};
use crate::error::Result;
use crate::gpu::{Array, Gpu, Kernel, Pass, Shader};
use crate::patterns::{Stepper, Unit};

/// The canonical state in GPU memory.
#[derive(Clone)]
pub struct DeviceVertices {
    pub values: Array,
    pub round: u32,
    active: Array,
}

impl DeviceVertices {
    pub(super) fn upload(gpu: &Gpu, state: &Vertices) -> Result<Self> {
        let values = gpu.array_of("values", &state.values)?;
        let active = gpu.array_of("active", &state.active)?;
        Ok(Self { values, active, round: state.round })
    }

    pub(super) fn download(&self, gpu: &Gpu) -> Result<Vertices> {
        Ok(Vertices { round: self.round, values: self.values.read(gpu)?, active: self.active.read(gpu)? })
    }
}

pub enum Form {
    Lists,
    /// Lists in which plain code takes the minima that a product cannot.
    Minima,
    Blocks(tensor::Columns),
    Stacks(rt::Stacks),
}

/// Some of the edges, in the form that one unit of the GPU works on, for one task.
pub struct Part {
    pub form: Form,
    /// Binds the edges to the task's shader for this form.
    pub attach: Box<dyn Fn(Shader) -> Result<Shader> + Send + Sync>,
    /// The workgroups of a round or, for common neighbours, the invocations of an item.
    pub groups: u32,
    /// For a flow: where each vertex's partial sums start, and how many there are in all.
    pub slots: Option<(Array, u32)>,
    /// For common neighbours: the first item of each round, and the end.
    pub rounds: Vec<u32>,
}

impl Part {
    pub fn new(form: Form, groups: u32, attach: impl Fn(Shader) -> Result<Shader> + Send + Sync + 'static) -> Self {
        Self { form, attach: Box::new(attach), groups, slots: None, rounds: Vec::new() }
    }

    fn multiplies(&self) -> bool {
        matches!(self.form, Form::Blocks(_))
    }

    fn kernel(&self, base: &Shader, folder: &str) -> Result<Kernel> {
        let file = match self.form {
            Form::Lists | Form::Minima => "gpu",
            Form::Blocks(_) => "tensor",
            Form::Stacks(_) => "rt",
        };
        (self.attach)(base.clone().of(&format!("patterns/edges/{folder}/{file}")))?.kernel("gather")
    }
}

/// The arranged graph on the GPU.
pub struct Prepared {
    /// With the order, the places and the starts of the outgoing rows bound.
    base: Shader,
    count: u32,
    parts: Vec<Part>,
}

/// A task, as far as the form of the edges depends on it.
#[derive(Clone, Copy, PartialEq)]
enum Work {
    Spread(Spread),
    Flow,
    Wedges,
}

pub struct Cache {
    key: (Gpu, Unit, Work, usize),
    prepared: Weak<Prepared>,
}

fn parts(gpu: &Gpu, graph: &Graph, work: Work, lanes: u32, unit: Unit) -> Result<Vec<Part>> {
    let arranged = graph.arranged();
    let all = &*arranged.incoming;
    let cuts = arranged.slices();
    let divided = if let Unit::Hybrid { tile, .. } = unit { Some(divide(graph, tile)) } else { None };
    let (dense, sparse) = divided.as_ref().map_or((all, all), |[dense, sparse]| (dense, sparse));
    let mut parts = Vec::new();
    if let Unit::Tensor { tile } | Unit::Hybrid { tile, .. } = unit {
        parts.push(match work {
            Work::Spread(spread) => tensor::spread(gpu, dense, tile, spread == Spread::Levels && !graph.directed())?,
            Work::Flow => tensor::flow(gpu, dense, tile)?,
            Work::Wedges => tensor::pairs(gpu, all, dense, tile, &cuts)?,
        });
        if let Work::Spread(Spread::Distances | Spread::Labels) = work {
            parts.push(Part { form: Form::Minima, ..gpu::lists(gpu, None, Some(dense))? });
        }
    }
    if let Unit::Rays(tracer) | Unit::Hybrid { tracer, .. } = unit {
        parts.push(if work == Work::Wedges {
            rt::pairs(gpu, all, sparse, tracer, &cuts)?
        } else {
            rt::stacks(gpu, sparse, tracer)?
        });
    }
    if unit == Unit::Plain {
        parts.push(match work {
            Work::Spread(spread) => {
                gpu::lists(gpu, Some(&arranged.outgoing), (spread == Spread::Levels).then_some(all))?
            }
            Work::Flow => segments::part(gpu, all, lanes)?,
            Work::Wedges => gpu::pairs(gpu, all, all, &cuts)?,
        });
    }
    Ok(parts)
}

fn prepare(gpu: &Gpu, graph: &Graph, work: Work, lanes: usize, unit: Unit) -> Result<Arc<Prepared>> {
    let key = (gpu.clone(), unit, work, lanes);
    let mut cache = graph.cache.lock().unwrap();
    if let Some(prepared) = cache.as_ref().filter(|known| known.key == key).and_then(|known| known.prepared.upgrade()) {
        return Ok(prepared);
    }
    let arranged = graph.arranged();
    let count = graph.len();
    let base = gpu
        .shader("")
        .define("LANES", lanes)
        .bind("vertex_count", &gpu.uniform("vertex count", &count)?)
        .bind("order", &gpu.array_of("order", &arranged.order)?)
        .bind("places", &gpu.array_of("places", &arranged.places)?)
        .bind("outgoing_starts", &gpu.array_of("outgoing starts", &arranged.outgoing.starts)?);
    let prepared = Arc::new(Prepared { base, count, parts: parts(gpu, graph, work, lanes as u32, unit)? });
    *cache = Some(Cache { key, prepared: Arc::downgrade(&prepared) });
    Ok(prepared)
}

impl Prepared {
    pub(super) fn gpu(&self) -> &Gpu {
        self.base.gpu()
    }

    pub(super) fn forms(&self) -> impl Iterator<Item = &Form> {
        self.parts.iter().map(|part| &part.form)
    }

    /// For a flow: each part's kernel, and `base` with what they read and write bound, as `round.wgsl` names it.
    fn flow_kernels(&self, base: Shader, lanes: usize) -> Result<(Vec<Kernel>, Shader)> {
        let rows = |name, rows: u32| self.gpu().array::<u32>(name, rows as usize * lanes);
        let multiplies = |wanted: bool| self.parts.iter().any(|part| part.multiplies() == wanted);
        let base = base
            .bind("emitted_values", &rows("emitted", self.count * u32::from(multiplies(false)))?)
            .bind("emitted_halves", &rows("emitted halves", self.count * u32::from(multiplies(true)))?);
        let mut around = base
            .clone()
            .define("parts", self.parts.len())
            .define("wants_values", multiplies(false))
            .define("wants_halves", multiplies(true));
        let mut gathers = Vec::new();
        for (part, names) in self.parts.iter().zip([["slots0", "partials0"], ["slots1", "partials1"]]) {
            let (slots, count) = part.slots.as_ref().expect("a part of a flow has slots");
            let partials = rows("partial sums", *count)?;
            gathers.push(part.kernel(&base.clone().bind("slots", slots).bind("partials", &partials), "flow")?);
            around = around.bind(names[0], slots).bind(names[1], &partials);
        }
        Ok((gathers, around))
    }

    /// Runs each part's kernel.
    fn gather(&self, pass: &mut Pass, kernels: &[Kernel], job: &[u32; 2]) {
        self.parts.iter().zip(kernels).for_each(|(part, kernel)| pass.run(kernel, part.groups, job));
    }
}

pub fn stepper(gpu: &Gpu, edges: &Edges, unit: Unit, state: DeviceVertices) -> Result<Box<dyn Stepper<Edges>>> {
    let work = match edges.task {
        Task::Spread(spread) => Work::Spread(spread),
        Task::Flow(_) => Work::Flow,
        Task::Wedges => Work::Wedges,
    };
    let prepared = prepare(gpu, &edges.graph, work, edges.lanes, unit)?;
    let base = prepared.base.clone().bind("canonical", &state.values).bind("canonical_active", &state.active);
    Ok(match &edges.task {
        &Task::Spread(spread) => Box::new(spread::Front::new(base, edges, spread, prepared, state)?),
        Task::Flow(rule) => Box::new(flow::Flow::new(base, edges, rule, prepared, state)?),
        Task::Wedges => Box::new(wedges::Wedges::new(&base, prepared, state)?),
    })
}
