//! Molecular dynamics, from four operators and an integrator: near pairs from the neighbours pattern, bonded terms, the far
//! part of Ewald's sum on a mesh that goes through a transform, and a Langevin or Verlet step under constraints.
//!
//! Lengths are in nm, times in ps, masses in daltons and energies in kJ/mol. A charge includes the root of Coulomb's constant.

mod clusters;
mod cpu;
mod device;
mod ewald;
mod mesh;
mod near;
mod reference;
mod state;
mod terms;

use std::sync::Arc;

pub use clusters::Clusters;
pub use mesh::Mesh;
pub use near::{Kind, Near};
pub use state::{Conformation, DeviceConformation, Edit, Pull, Totals};
pub use terms::{Geometry, Ledger, Term, Terms};

use super::neighbours::{self, DeviceParticles, Neighbours, Upkeep};
use super::{Cost, Difference, Footprint, Gaps, Pattern, Precision, Stepper, Unit};
use crate::error::{Error, Result};
use crate::gpu::Gpu;

/// An atom that would go farther in one step has blown up.
const LONGEST_STRIDE: f32 = 0.2;

#[derive(Clone)]
pub struct Molecules {
    /// It has exclusions, and holds the box, the time step and the bath.
    pub near: Neighbours<Near>,
    pub terms: Arc<[Terms]>,
    /// Without one the space is open, and the near pairs are all pairs.
    pub mesh: Option<Arc<Mesh>>,
    pub clusters: Arc<Clusters>,
}

/// In the words of molecular dynamics, if it is a run that blew up.
fn explained(error: Error) -> Error {
    if error != neighbours::blown_up() {
        return error;
    }
    Error::Failed(format!(
        "the run blew up: an atom would move over {LONGEST_STRIDE} nm in one step, or a constraint cannot be met. \
         If atoms overlap, set `start.minimise` to a few hundred steps; otherwise shorten `model.dt`"
    ))
}

impl Molecules {
    fn term_count(&self) -> usize {
        self.terms.iter().map(|terms| terms.each.len()).sum()
    }
}

impl Pattern for Molecules {
    type State = Conformation;
    type Resident = DeviceConformation;
    type Totals = Totals;
    type Edit = Edit;

    fn unit(&self) -> &'static str {
        "atoms"
    }

    fn name(&self) -> &'static str {
        "molecules"
    }

    fn work(&self) -> u64 {
        self.near.work()
    }

    fn footprint(&self) -> Footprint {
        let near = self.near.footprint();
        let points = self.mesh.as_ref().map_or(0, |mesh| mesh.tiling.points() as u64);
        Footprint {
            state: near.state + 16 * self.work(),
            working: near.working + 240 * self.work() + 96 * self.term_count() as u64 + 36 * points,
        }
    }

    fn transforms(&self, _: Option<Unit>) -> bool {
        self.mesh.is_some()
    }

    fn on_cpu(&self, state: Conformation) -> Box<dyn Stepper<Self>> {
        Box::new(cpu::Cpu::new(self, state))
    }

    fn on_gpu(&self, gpu: &Gpu, unit: Unit, state: DeviceConformation) -> Result<Box<dyn Stepper<Self>>> {
        Ok(Box::new(device::Device::new(gpu, self, unit, state)?))
    }

    fn upload(&self, gpu: &Gpu, state: &Conformation) -> Result<DeviceConformation> {
        let forces = gpu.array::<[f32; 4]>("forces by id", self.near.count as usize)?;
        forces.write(gpu, 0, &state.forces)?;
        Ok(DeviceConformation { particles: DeviceParticles::upload(gpu, &state.particles, self.near.space)?, forces })
    }

    fn download(gpu: &Gpu, resident: &DeviceConformation) -> Result<Conformation> {
        Ok(Conformation { particles: resident.particles.download(gpu)?, forces: resident.forces.read(gpu)? })
    }

    fn steps_per_check(&self) -> u64 {
        1
    }

    fn check(&self, before: &Conformation, after: &Conformation, steps: u64, _: Precision) -> Difference {
        reference::check(self, before, after, steps)
    }

    /// Matrix multiplies find the near pairs, whose forces are in f32, and transform the mesh.
    fn precision(&self, multiplies: bool) -> Precision {
        Precision::of_floats(multiplies && self.mesh.is_some())
    }

    fn cost(&self, state: &Conformation, unit: Option<Unit>) -> Cost {
        let atoms = self.work() as f64;
        let links: f64 = state.particles.census.iter().map(|entry| f64::from(entry[0])).sum();
        let near = self.near.cost(&state.particles, unit) + Cost::new(0.0, 16.0, 0.0).times(links);
        let terms = Cost::new(32.0, 80.0, 0.0).times(self.term_count() as f64);
        let mesh = self.mesh.as_ref().map(|mesh| mesh.cost(atoms, unit.is_some_and(Unit::multiplies)));
        near + terms + mesh.unwrap_or_default() + Cost::new(64.0, 200.0, 0.0).times(atoms)
    }

    fn upkeep_cost(&self, state: &Conformation, unit: Option<Unit>, upkeep: Upkeep) -> Cost {
        self.near.upkeep_cost(&state.particles, unit, upkeep)
    }

    fn gaps(&self, states: [&Conformation; 2]) -> Gaps {
        self.near.gaps(states.map(|state| &state.particles))
    }

    /// A search finds excluded atoms too, and then leaves them out of its list.
    #[cfg(test)]
    fn expected_findings(&self, state: &Conformation, element: super::Element, backend: super::Backend) -> Vec<f64> {
        Neighbours { exclusions: None, ..self.near.clone() }.expected_findings(&state.particles, element, backend)
    }
}
