//! Conservation laws on a lattice: finite volumes for a gas, and constrained transport for its magnetic field.
//!
//! A model gives the [`Physics`] as formulas. `scheme` makes a step of them, as sweeps over planes of numbers, and each backend
//! only runs sweeps. Nearly all the work is the nonlinear flux, so matrices have little to do, and rays nothing.

mod cpu;
mod device;
mod geometry;
mod grid;
mod inspection;
mod physics;
mod pictures;
mod reference;
mod run;
mod scheme;
mod slabs;
mod state;
mod sweep;
mod tensor;

use std::sync::Arc;

pub use geometry::{Geometry, Place, Polar};
use glam::{IVec3, Vec2, Vec3, Vec3Swizzles};
pub use grid::{Edge, Grid};
pub use physics::{Conserved, Energies, Flux, HUGE, Physics, Primitive, Recovery, Triple, dot};
pub use pictures::{Quantity, Sight};
use run::{Engine, Run};
use scheme::Scheme;
pub use state::{DeviceGas, Gas, Totals, planes};

use super::{Backend, Cost, Difference, Footprint, Gaps, Pattern, Precision, Ranks, Stepper, Unit};
use crate::error::{Error, Result};
use crate::gpu::Gpu;

/// So that a place among the fluxes fits in 32 bits.
pub const MOST_CELLS: u64 = 1 << 27;

#[derive(Clone)]
pub struct Flow {
    pub grid: Grid,
    pub geometry: Geometry,
    physics: Arc<dyn Physics>,
    scheme: Arc<Scheme>,
    /// The share of a cell that the fastest wave crosses in a step, summed over the axes.
    courant: f32,
}

pub enum Edit {
    /// No step goes past this time, and the last one ends on it.
    StopAt(f64),
    Stir(Stir),
}

/// Sets the gas around a point moving. Lengths are in cells.
pub struct Stir {
    pub centre: Vec3,
    pub radius: f32,
    pub direction: Vec3,
}

impl Flow {
    pub fn new(grid: Grid, geometry: Geometry, physics: Arc<dyn Physics>, courant: f32) -> Self {
        let scheme = Scheme::new(&grid, &geometry, &*physics).into();
        Self { grid, geometry, physics, scheme, courant }
    }

    fn engine_on(&self, gpu: &Gpu, unit: Unit, state: DeviceGas) -> Result<Box<dyn Engine>> {
        if unit.tracer().is_some() {
            let cause = "a fluid's cells meet only at their faces, so rays would have nothing to find";
            return Err(Error::Unavailable(cause.into()));
        }
        Ok(Box::new(device::Device::new(gpu, self, unit.tile(), state)?))
    }
}

impl Pattern for Flow {
    type State = Gas;
    type Resident = DeviceGas;
    type Totals = Totals;
    type Edit = Edit;

    fn unit(&self) -> &'static str {
        "cells"
    }

    fn name(&self) -> &'static str {
        "flow"
    }

    fn work(&self) -> u64 {
        self.grid.size.element_product().into()
    }

    fn footprint(&self) -> Footprint {
        let plane = (size_of::<f32>() * self.grid.plane()) as u64;
        let working = sweep::Store::ALL.iter().map(|&store| self.scheme.planes_in(store) as u64).sum::<u64>();
        Footprint { state: planes::OF_STATE as u64 * plane, working: working * plane }
    }

    fn has_form(&self, backend: Backend) -> bool {
        !backend.traces()
    }

    fn on_cpu(&self, state: Gas) -> Box<dyn Stepper<Self>> {
        Box::new(Run::new(self, state.clock, Box::new(cpu::Cpu::new(self, state.values))))
    }

    fn on_gpu(&self, gpu: &Gpu, unit: Unit, state: DeviceGas) -> Result<Box<dyn Stepper<Self>>> {
        Ok(Box::new(Run::new(self, state.clock, self.engine_on(gpu, unit, state)?)))
    }

    fn among(
        &self,
        ranks: Arc<dyn Ranks>,
        device: Option<(Gpu, Unit)>,
        start: impl FnOnce() -> Gas,
    ) -> Result<Option<Box<dyn Stepper<Self>>>> {
        slabs::take_part(self, ranks, device, start)
    }

    fn upload(&self, gpu: &Gpu, state: &Gas) -> Result<DeviceGas> {
        DeviceGas::upload(gpu, self, state)
    }

    fn download(gpu: &Gpu, resident: &DeviceGas) -> Result<Gas> {
        Ok(Gas { clock: resident.clock, values: resident.values.read(gpu)? })
    }

    fn steps_per_check(&self) -> u64 {
        1
    }

    fn check(&self, before: &Gas, after: &Gas, steps: u64, _: Precision) -> Difference {
        reference::check(self, before, after, steps)
    }

    fn precision(&self, multiplies: bool) -> Precision {
        Precision::of_floats(multiplies)
    }

    fn cost(&self, _: &Gas, unit: Option<Unit>) -> Cost {
        let sweeps = self.scheme.stages.iter().flatten();
        sweeps.map(|sweep| sweep.cost(unit.and_then(Unit::tile))).sum::<Cost>().times(self.work() as f64)
    }

    fn gaps(&self, [first, second]: [&Gas; 2]) -> Gaps {
        let size = self.grid.size.as_ivec3();
        let gap = |cell: IVec3| {
            let place = planes::DENSITY * self.grid.plane() + self.grid.place(cell);
            (Vec2::new(cell.x as f32, (size.y - 1 - cell.y) as f32), (first.values[place] - second.values[place]).abs())
        };
        Gaps::of(size.xy().as_vec2(), 1.0, "the difference in density", self.grid.cells().map(gap))
    }

    #[cfg(test)]
    fn expected_findings(&self, state: &Gas, element: super::Element, _: Backend) -> Vec<f64> {
        vec![reference::first_outflow(self, state, inspection::chosen_cell(&self.grid, Some(element)))]
    }
}
