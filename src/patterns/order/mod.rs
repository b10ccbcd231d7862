//! The order pattern: sums, prefix sums, extremes, sorting and range minima over one array.

mod cpu;
mod device;
mod extremes;
mod inspection;
mod ranges;
mod reference;
mod sort;
mod sums;

use std::sync::Arc;

pub use device::DeviceColumn;

use super::{
    Backend, Canonical, Cost, Difference, Footprint, Gaps, Pattern, Precision, Stepper, TimedBy, Unit, gaps, part_as,
};
use crate::error::{Error, Result};
use crate::gpu::{Gpu, Number};

/// Sorting takes a step for each byte of the key, lowest first.
const SORT_STEPS: u32 = 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Task {
    /// One result. Integers wrap around.
    Sum,
    /// A result for each value: the sum up to and including it.
    Scan,
    /// Two results: where the first minimum and the first maximum are.
    MinMax,
    /// Stable. With `pairs`, the results start as the positions and travel with the values.
    Sort { pairs: bool },
    /// A result for each query: where the first minimum of its range is.
    RangeMin,
}

#[derive(Debug, Clone)]
pub struct Order {
    pub task: Task,
    pub number: Number,
    pub count: u32,
    pub queries: u32,
}

/// The canonical state. Numbers are held as their bits.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Column {
    pub step: u32,
    pub values: Arc<Vec<u32>>,
    /// The first and the last position of each range.
    pub queries: Arc<Vec<[u32; 2]>>,
    pub results: Vec<u32>,
}

impl Canonical for Column {
    fn parts(&self) -> Vec<&[u8]> {
        use bytemuck::cast_slice;
        vec![
            bytemuck::bytes_of(&self.step),
            cast_slice(&self.values),
            cast_slice(&self.queries),
            cast_slice(&self.results),
        ]
    }

    fn from_parts(parts: &[&[u8]]) -> Option<Self> {
        let [step, values, queries, results] = parts else { return None };
        let step = bytemuck::try_pod_read_unaligned(step).ok()?;
        Some(Self {
            step,
            values: part_as(values)?.into(),
            queries: part_as(queries)?.into(),
            results: part_as(results)?,
        })
    }
}

impl Order {
    pub fn steps(&self) -> u32 {
        if let Task::Sort { .. } = self.task { SORT_STEPS } else { 1 }
    }

    fn adds_floats(&self) -> bool {
        self.number == Number::F32 && matches!(self.task, Task::Sum | Task::Scan)
    }

    fn result_count(&self) -> u32 {
        match self.task {
            Task::Sum => 1,
            Task::Scan | Task::Sort { pairs: true } => self.count,
            Task::MinMax => 2 * self.count.min(1),
            Task::Sort { pairs: false } => 0,
            Task::RangeMin => self.queries,
        }
    }

    pub fn start(&self, values: Arc<Vec<u32>>, queries: Arc<Vec<[u32; 2]>>) -> Column {
        let results = if let Task::Sort { .. } = self.task {
            (0..self.result_count()).collect()
        } else {
            vec![0; self.result_count() as usize]
        };
        Column { step: 0, values, queries, results }
    }

    /// Whether a state that came from outside could be one of this task's.
    pub fn fits(&self, state: &Column) -> bool {
        let positions = matches!(self.task, Task::Sum | Task::Scan) || state.results.iter().all(|&at| at < self.count);
        let ranges = state.queries.iter().all(|&[first, last]| first <= last && last < self.count);
        positions && ranges && state.step <= self.steps() && state.results.len() == self.result_count() as usize
    }
}

impl Pattern for Order {
    type State = Column;
    type Resident = DeviceColumn;
    type Totals = Column;
    /// A range to put in place of the first query, and to answer.
    type Edit = [u32; 2];

    fn unit(&self) -> &'static str {
        "items"
    }

    fn name(&self) -> &'static str {
        "order"
    }

    fn work(&self) -> u64 {
        if self.task == Task::RangeMin { self.queries } else { self.count }.into()
    }

    fn footprint(&self) -> Footprint {
        let values = 4 * u64::from(self.count);
        let results = if matches!(self.task, Task::Scan | Task::Sort { pairs: true }) { values } else { 0 };
        let state = values + results + 12 * u64::from(self.queries);
        Footprint { state, working: if matches!(self.task, Task::Sum | Task::MinMax) { 0 } else { state } }
    }

    fn has_form(&self, backend: Backend) -> bool {
        match backend {
            Backend::Rt => !matches!(self.task, Task::Sum | Task::Scan),
            Backend::Hybrid => self.task == Task::RangeMin,
            _ => true,
        }
    }

    fn on_cpu(&self, state: Column) -> Box<dyn Stepper<Self>> {
        Box::new(cpu::Cpu::new(self, state))
    }

    fn on_gpu(&self, gpu: &Gpu, unit: Unit, state: DeviceColumn) -> Result<Box<dyn Stepper<Self>>> {
        let off = |why: &str| Err(Error::Unavailable(why.into()));
        let job = match (self.task, unit) {
            (Task::RangeMin, _) => ranges::job(gpu, self, unit, &state)?,
            (_, Unit::Hybrid { .. }) => {
                return off("among the array models, only range-min has work for both matrix multiplies and rays");
            }
            (Task::Sum | Task::Scan, Unit::Rays(_)) => return off("rays can find things, but cannot add them up"),
            (Task::Sum | Task::Scan, _) => sums::job(gpu, self, unit, &state)?,
            (Task::MinMax, _) => extremes::job(gpu, self, unit, &state)?,
            (Task::Sort { pairs }, _) => sort::job(gpu, self, unit, &state, pairs)?,
        };
        Ok(Box::new(device::Device::new(gpu, self, unit, job, state)))
    }

    fn upload(&self, gpu: &Gpu, state: &Column) -> Result<DeviceColumn> {
        DeviceColumn::upload(gpu, state)
    }

    fn download(gpu: &Gpu, resident: &DeviceColumn) -> Result<Column> {
        resident.download(gpu)
    }

    fn steps_per_check(&self) -> u64 {
        self.steps().into()
    }

    fn check(&self, before: &Column, after: &Column, steps: u64, _: Precision) -> Difference {
        reference::check(self, before, after, (before.step + steps as u32).min(self.steps()))
    }

    fn precision(&self, multiplies: bool) -> Precision {
        if self.adds_floats() { Precision::of_floats(multiplies) } else { Precision::Exact }
    }

    fn timed_by(&self) -> TimedBy {
        TimedBy::Run
    }

    fn cost(&self, _: &Column, unit: Option<Unit>) -> Cost {
        // For a value: bytes, instructions, and the multiply-adds of the form in products.
        let [bytes, instructions, products] = match self.task {
            Task::Sum => [4.0, 1.0, 32.0],
            Task::Scan => [12.0, 3.0, 32.0],
            Task::MinMax => [4.0, 4.0, 4.0 * 256.0],
            Task::Sort { pairs } => {
                [if pairs { 20.0 } else { 12.0 }, 12.0, 256.0].map(|each| f64::from(SORT_STEPS) * each)
            }
            Task::RangeMin => [8.0, 16.0, 16.0],
        };
        let products = if unit.is_some_and(Unit::multiplies) { products } else { 0.0 };
        let useful = match self.task {
            Task::MinMax | Task::Sort { .. } => 1.0 / 256.0,
            _ => 136.0 / 256.0,
        };
        let count = f64::from(self.count);
        let rays = match (self.task, unit.and_then(Unit::tracer)) {
            (_, None) => 0.0,
            // Two digits of each extreme.
            (Task::MinMax, _) => 4.0 * count / f64::from(extremes::BLOCK),
            (Task::Sort { .. }, _) => f64::from(SORT_STEPS) * count,
            // A long range has two on each level of the pyramid.
            _ => f64::from(self.queries) * (count.max(2.0).log2() / 2.0 - 1.0).max(1.0),
        };
        let per_value = Cost::new(bytes, instructions, 0.0) + Cost::new(0.0, 0.0, products).useful_for(useful);
        per_value.times(count) + Cost::new(12.0, 16.0, 0.0).times(self.queries.into()) + Cost::of_rays(rays)
    }

    #[cfg(test)]
    fn expected_findings(&self, state: &Column, element: super::Element, _: Backend) -> Vec<f64> {
        let own = super::Element::index_under(Some(element), self.count).expect("it is a place");
        vec![inspection::expected_finding(self, state, own as usize)]
    }

    fn gaps(&self, states: [&Column; 2]) -> Gaps {
        let sorts = matches!(self.task, Task::Sort { .. });
        let [first, second] = states.map(|column| if sorts { &*column.values } else { &column.results });
        let gaps = first.iter().zip(second).map(|(&a, &b)| gaps::between([a, b], self.adds_floats()));
        Gaps::in_rows("the relative difference of a result, in order", gaps)
    }
}
