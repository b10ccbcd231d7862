//! Named fields on a lattice or a graph, stepped by the user's own formulas.
//!
//! A step is a [`Plan`]: a few sweeps, each of which sums some arrays over neighbourhoods and applies one formula. The
//! sums are what the backends do in their own ways.

mod cpu;
mod device;
mod inspection;
mod layout;
mod plan;
mod reference;
mod state;

use std::sync::Arc;

use glam::{UVec2, Vec2, Vec3Swizzles};
use layout::Layout;
pub use plan::{Plan, Planner, Source, Sweep};
pub use state::{Clock, DeviceFields, Fields, Paint, Summary, Totals};

use super::edges::Graph;
use super::taps::Taps;
use super::transform::{Convolution, Method, Rival, Tiling};
use super::{Backend, Cost, Difference, Footprint, Gaps, Pattern, Precision, Stepper, Unit};
use crate::error::{Error, Result};
use crate::gpu::Gpu;

pub const MOST_FIELDS: usize = 32;
/// In all fields and all arrays between the sweeps, with their margins.
pub const MOST_VALUES: u64 = 1 << 31;

/// What lies beyond a lattice's edges.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Boundary {
    Periodic,
    /// Zero.
    Open,
    /// The nearest cell.
    Clamp,
}

impl Boundary {
    /// The cell that stands at `index` along a side, unless zero does.
    fn cell(self, index: i32, side: u32) -> Option<u32> {
        match self {
            Self::Periodic => Some(index.rem_euclid(side as i32) as u32),
            Self::Open => u32::try_from(index).ok().filter(|&index| index < side),
            Self::Clamp => Some(index.clamp(0, side as i32 - 1) as u32),
        }
    }
}

#[derive(Clone)]
pub enum Domain {
    Lattice {
        /// A flat one has a depth of 1.
        size: [u32; 3],
        boundary: Boundary,
    },
    /// Its nodes lie in one row, in file order. Every sum is over a node's in-neighbours.
    Graph(Arc<Graph>),
}

impl Domain {
    pub fn size(&self) -> [u32; 3] {
        match self {
            Self::Lattice { size, .. } => *size,
            Self::Graph(graph) => [graph.len(), 1, 1],
        }
    }

    /// Cells or nodes.
    pub fn elements(&self) -> usize {
        self.size().iter().map(|&side| side as usize).product()
    }

    fn boundary(&self) -> Boundary {
        if let Self::Lattice { boundary, .. } = self { *boundary } else { Boundary::Open }
    }

    /// The in-neighbours of an element of a graph.
    fn neighbours(&self, element: u32) -> &[u32] {
        if let Self::Graph(graph) = self { graph.incoming.row(element) } else { &[] }
    }

    /// What a source that needs no array is at an element, in a step that starts at `clock`.
    #[inline(always)]
    pub fn given(&self, source: Source, element: u32, clock: Clock) -> f64 {
        match source {
            Source::Column => (element % self.size()[0]).into(),
            Source::Row => (element / self.size()[0] % self.size()[1]).into(),
            Source::Layer => (element / self.size()[0] / self.size()[1]).into(),
            Source::Element => element.into(),
            Source::Degree => self.neighbours(element).len() as f64,
            Source::Time => clock.time,
            Source::Step => (clock.step as u32).into(),
            Source::Value { .. } | Source::Sum { .. } => unreachable!("these read arrays"),
        }
    }
}

#[derive(Clone)]
pub struct System {
    pub domain: Domain,
    pub plan: Arc<Plan>,
    pub names: Arc<[String]>,
    pub dt: f64,
    /// Whether matrix multiplies on a lattice take two f16 halves, for the accuracy of f32.
    pub split: bool,
    pub method: Method,
    /// What to try when a field blows up.
    pub remedy: String,
}

impl System {
    fn layout(&self) -> Layout {
        Layout::new(self.domain.size(), self.plan.reach())
    }

    /// To hold against [`MOST_VALUES`].
    pub fn stored_values(&self) -> u64 {
        self.layout().plane() as u64 * (self.plan.planes() + self.plan.most_sums()) as u64
    }

    fn blown_up(&self, field: usize, clock: Clock) -> Error {
        let name = &self.names[field];
        Error::Failed(format!(
            "`{name}` blew up: step {} would leave it infinite or undefined. {}",
            clock.step + 1,
            self.remedy
        ))
    }

    /// If this unit takes a sum under these taps by a transform.
    fn tiling(&self, taps: &Taps, unit: Option<Unit>) -> Option<Tiling> {
        let Domain::Lattice { size, boundary } = self.domain else { return None };
        let sum =
            Convolution { taps, size: size.into(), periodic: boundary == Boundary::Periodic, rival: Rival::Other };
        // Differences cancel, and a transform would lose what is left.
        self.method.tiling(sum, unit).filter(|_| taps.reach().max_element() > 1 && taps.len() > 1)
    }

    /// The taps that go to plain code, to matrix multiplies and to rays. A lone offset is a load, unless the unit would
    /// otherwise have nothing to do.
    fn shares(&self, taps: &Taps, unit: Unit) -> [Taps; 3] {
        let none = Taps::default;
        let mut sums = self.plan.sweeps.iter().flat_map(Sweep::sums);
        let is_load = taps.len() == 1 && sums.any(|sum| self.plan.taps[sum.taps].len() > 1);
        match unit {
            Unit::Hybrid { .. } => {
                let [rows, strays] = taps.divided();
                [none(), rows, strays]
            }
            Unit::Tensor { .. } if !is_load => [none(), taps.clone(), none()],
            Unit::Rays(_) if !is_load => [none(), none(), taps.clone()],
            _ => [taps.clone(), none(), none()],
        }
    }

    /// At one cell of a lattice.
    fn cost_of_sum(&self, taps: &Taps, unit: Option<Unit>) -> Cost {
        if let Some(tiling) = self.tiling(taps, unit) {
            return tiling.cost(unit);
        }
        let unit = unit.unwrap_or(Unit::Plain);
        let [plain, multiplied, traced] = self.shares(taps, unit);
        let mut cost = Cost::new(0.0, plain.len() as f64, 0.0);
        if let Some(tile) = unit.tile().filter(|_| !multiplied.is_empty()) {
            // Each row of weights is a band as high as a tile and its reach on both sides.
            let band = f64::from(tile + 2 * (multiplied.reach().x as u32).next_multiple_of(layout::GRAIN));
            let [low, high] = multiplied.bounds();
            let entries = band * f64::from((high - low + 1).yz().element_product());
            let products = Cost::new(0.0, 0.0, entries * (1.0 + f64::from(self.split)));
            cost = cost + products.useful_for(multiplied.len() as f64 / entries);
        }
        if !traced.is_empty() {
            let candidates = f64::from((2 * traced.reach() + 1).element_product());
            let tests = Cost::new(0.0, 12.0 * candidates, 0.0).useful_for(traced.len() as f64 / candidates);
            cost = cost + tests + Cost::of_rays(1.0);
        }
        cost
    }

    /// The terms that the sums of a step add up, over all elements.
    fn terms(&self) -> f64 {
        let each = |taps: usize| match &self.domain {
            Domain::Lattice { .. } => (self.plan.taps[taps].len() * self.domain.elements()) as f64,
            Domain::Graph(graph) => graph.incoming.targets.len() as f64,
        };
        self.plan.sweeps.iter().flat_map(|sweep| sweep.sums()).map(|sum| each(sum.taps)).sum()
    }
}

impl Pattern for System {
    type State = Fields;
    type Resident = DeviceFields;
    type Totals = Totals;
    type Edit = Paint;

    fn unit(&self) -> &'static str {
        if let Domain::Graph(_) = self.domain { "edges" } else { "cells" }
    }

    fn name(&self) -> &'static str {
        if let Domain::Graph(_) = self.domain { "edges" } else { "stencil" }
    }

    fn work(&self) -> u64 {
        match &self.domain {
            Domain::Lattice { .. } => self.domain.elements() as u64,
            Domain::Graph(graph) => graph.incoming.targets.len() as u64,
        }
    }

    fn footprint(&self) -> Footprint {
        let state = 4 * (self.plan.fields * self.domain.elements()) as u64;
        // A tile, its transpose, its spectrum, and the sums.
        let of_transform = |tiling: Tiling| 6 * tiling.points() + self.domain.elements();
        let transforms: usize =
            self.plan.taps.iter().filter_map(|taps| self.tiling(taps, None)).map(of_transform).sum();
        Footprint {
            state,
            working: 4 * ((self.plan.planes() + self.plan.fields) * self.layout().plane() + transforms) as u64,
        }
    }

    fn has_form(&self, backend: Backend) -> bool {
        self.plan.most_sums() > 0 || matches!(backend, Backend::Cpu | Backend::Gpu)
    }

    fn transforms(&self, unit: Option<Unit>) -> bool {
        self.plan.taps.iter().any(|taps| self.tiling(taps, unit).is_some())
    }

    fn on_cpu(&self, state: Fields) -> Box<dyn Stepper<Self>> {
        Box::new(cpu::Cpu::new(self, &state))
    }

    fn on_gpu(&self, gpu: &Gpu, unit: Unit, state: DeviceFields) -> Result<Box<dyn Stepper<Self>>> {
        if unit != Unit::Plain && self.plan.most_sums() == 0 {
            let cause = "no formula reads a neighbour, so matrices and rays would have nothing to do";
            return Err(Error::Unavailable(cause.into()));
        }
        Ok(Box::new(device::Device::new(gpu, self, unit, state)?))
    }

    fn upload(&self, gpu: &Gpu, state: &Fields) -> Result<DeviceFields> {
        DeviceFields::upload(gpu, self.layout(), state)
    }

    fn download(gpu: &Gpu, resident: &DeviceFields) -> Result<Fields> {
        resident.download(gpu)
    }

    fn adopts(&self, resident: &DeviceFields) -> bool {
        resident.layout == self.layout()
    }

    fn steps_per_check(&self) -> u64 {
        1
    }

    fn check(&self, before: &Fields, after: &Fields, steps: u64, precision: Precision) -> Difference {
        reference::check(self, before, after, steps, precision)
    }

    fn precision(&self, multiplies: bool) -> Precision {
        if multiplies && !self.split { Precision::F16 } else { Precision::of_floats(multiplies) }
    }

    fn cost(&self, _: &Fields, unit: Option<Unit>) -> Cost {
        let sweeps = self.plan.sweeps.iter();
        let arrays: usize = sweeps.clone().map(|sweep| sweep.planes_read().len() + sweep.targets.len()).sum();
        let instructions: usize = sweeps.map(|sweep| sweep.program.length()).sum();
        let sums = self.plan.sweeps.iter().flat_map(Sweep::sums).map(|sum| match &self.domain {
            Domain::Graph(graph) => graph.cost_of_gathering(unit, 1),
            Domain::Lattice { .. } => {
                self.cost_of_sum(&self.plan.taps[sum.taps], unit).times(self.domain.elements() as f64)
            }
        });
        Cost::new(4.0 * arrays as f64, instructions as f64, 0.0).times(self.domain.elements() as f64) + sums.sum()
    }

    fn gaps(&self, [first, second]: [&Fields; 2]) -> Gaps {
        let elements = self.domain.elements();
        // Over all fields, and through the depth.
        let gap = |element: usize| {
            let places = (element..first.values.len()).step_by(elements / self.domain.size()[2] as usize);
            places.map(|at| (first.values[at] - second.values[at]).abs()).fold(0.0, f32::max)
        };
        let Domain::Lattice { size: [width, height, _], .. } = self.domain else {
            return Gaps::in_rows("the largest difference of a node's fields, in file order", (0..elements).map(gap));
        };
        // A vast lattice is sampled.
        let stride = (elements >> 22).isqrt().max(1);
        let cells = (0..height).step_by(stride).flat_map(|y| (0..width).step_by(stride).map(move |x| [x, y]));
        let gaps = cells.map(|[x, y]| (Vec2::new(x as f32, (height - 1 - y) as f32), gap((y * width + x) as usize)));
        Gaps::of(UVec2::new(width, height).as_vec2(), 1.0, "the largest difference of a cell's fields", gaps)
    }

    /// Only of a sum over a field.
    #[cfg(test)]
    fn expected_findings(&self, state: &Fields, element: super::Element, _: Backend) -> Vec<f64> {
        let element = match element {
            super::Element::Cell(cell) => self.element_in_middle_layer(cell.as_ivec2()) as u32,
            super::Element::Index(node) => node,
        };
        Vec::from_iter(self.shown_sum().map(|shown| {
            let field = &state.values[shown.sum.plane * self.domain.elements()..];
            let mut sum = 0.0;
            self.each_term(element, shown.sum.taps, |other, weight| sum += weight * f64::from(field[other as usize]));
            sum
        }))
    }
}
