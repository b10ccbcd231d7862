//! The neighbours pattern: forces between all pairs within a cutoff, in a periodic box, under velocity Verlet.
//!
//! Every backend keeps, for each particle, a list of those within the cutoff plus a skin, and searches again once
//! some particle has moved half the skin. The search is what tells the backends apart.

mod cpu;
mod device;
mod gpu;
mod grid;
mod reference;
mod rt;
mod tensor;
#[cfg(test)]
mod tests;

pub use device::DeviceParticles;

use super::{Canonical, Difference, Pattern, Stepper, Unit, part_as};
use crate::error::{Error, Result};
use crate::gpu::Gpu;

/// The skin, as a share of the cutoff.
const SKIN: f32 = 0.12;

/// A central force between two particles.
pub trait PairRule: Clone + Send + Sync + 'static {
    /// Defines `fn pair(squared: f32, rule: vec4<f32>) -> vec2<f32>`, the twin of [`PairRule::pair`].
    const WGSL: &str;

    /// What the WGSL form is given as `rule`.
    fn parameters(&self) -> [f32; 4];

    /// The repulsion divided by the distance, and the energy, at a squared distance. It runs on SIMD lanes, so it
    /// should be inlined and not branch.
    fn pair(&self, squared: f32) -> [f32; 2];

    /// The repulsion at a distance, for the reference.
    fn exact_force(&self, distance: f64) -> f64;
}

#[derive(Debug, Clone)]
pub struct Neighbours<R> {
    pub rule: R,
    pub count: u32,
    /// The box runs from zero to this, and is at least two cutoffs wide.
    pub size: [f32; 3],
    pub cutoff: f32,
    pub dt: f32,
}

impl<R> Neighbours<R> {
    fn search(&self, gpu: &Gpu, unit: Unit) -> Result<Box<dyn device::Search>> {
        Ok(match unit {
            Unit::Plain => Box::new(gpu::Cells),
            Unit::Tensor { .. } => Box::new(tensor::Tiles),
            Unit::Rays(tracer) => Box::new(rt::Rays::new(gpu, tracer, self.count, self.size)?),
            Unit::Hybrid { .. } => return Err(super::no_hybrid_form("particle")),
        })
    }

    /// How far the lists reach.
    fn reach(&self) -> f32 {
        self.cutoff * (1.0 + SKIN)
    }

    /// How far a particle may move before the lists could miss a pair.
    fn leash(&self) -> f32 {
        0.5 * SKIN * self.cutoff
    }
}

/// The canonical state: particles by id.
#[derive(Debug, Clone, PartialEq)]
pub struct Particles {
    /// The position, within the box, and the type.
    pub positions: Vec<[f32; 4]>,
    /// The velocity and the mass.
    pub velocities: Vec<[f32; 4]>,
}

impl Canonical for Particles {
    fn parts(&self) -> Vec<&[u8]> {
        vec![bytemuck::cast_slice(&self.positions), bytemuck::cast_slice(&self.velocities)]
    }

    fn from_parts(parts: &[&[u8]]) -> Option<Self> {
        let [positions, velocities] = parts else { return None };
        let state = Self { positions: part_as(positions)?, velocities: part_as(velocities)? };
        let sound = state.positions.len() == state.velocities.len()
            && state.positions.iter().chain(&state.velocities).flatten().all(|value| value.is_finite())
            && state.velocities.iter().all(|velocity| velocity[3] > 0.0);
        sound.then_some(state)
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Totals {
    pub pairs: u64,
    pub potential: f64,
    pub kinetic: f64,
    /// The sum of r·F over pairs.
    pub virial: f64,
}

impl Totals {
    /// From sums over particles of neighbours, energy, r·F and m·v², in which every pair counts twice.
    fn from_sums(sums: impl IntoIterator<Item = (u64, [f64; 3])>) -> Self {
        let (neighbours, [potential, virial, kinetic]) = sums.into_iter().fold((0, [0.0; 3]), |all, part| {
            (all.0 + part.0, std::array::from_fn(|term| all.1[term] + 0.5 * part.1[term]))
        });
        Self { pairs: neighbours / 2, potential, kinetic, virial }
    }
}

fn blown_up() -> Error {
    Error::Failed(
        "the run blew up: a particle would cross more than the cutoff in one step. \
         Particles overlap, or the time step is too long"
            .into(),
    )
}

impl<R: PairRule> Pattern for Neighbours<R> {
    type State = Particles;
    type Resident = DeviceParticles;
    type Totals = Totals;
    type Edit = std::convert::Infallible;

    const UNIT: &str = "particles";

    fn work(&self) -> u64 {
        self.count.into()
    }

    fn on_cpu(&self, state: Particles) -> Box<dyn Stepper<Self>> {
        Box::new(cpu::Cpu::new(self, state))
    }

    fn on_gpu(&self, gpu: &Gpu, unit: Unit, state: DeviceParticles) -> Result<Box<dyn Stepper<Self>>> {
        Ok(Box::new(device::Device::new(gpu, self, self.search(gpu, unit)?, state)?))
    }

    fn upload(&self, gpu: &Gpu, state: &Particles) -> Result<DeviceParticles> {
        let positions = gpu.array_of("positions by id", &state.positions)?;
        let velocities = gpu.array_of("velocities by id", &state.velocities)?;
        Ok(DeviceParticles { positions, velocities, count: self.count, size: self.size })
    }

    fn download(gpu: &Gpu, resident: &DeviceParticles) -> Result<Particles> {
        Ok(Particles { positions: resident.positions.read(gpu)?, velocities: resident.velocities.read(gpu)? })
    }

    fn steps_per_check(&self) -> u64 {
        reference::steps_per_check(self.count)
    }

    fn check(&self, before: &Particles, after: &Particles, steps: u64) -> Difference {
        reference::check(self, before, after, steps)
    }
}
