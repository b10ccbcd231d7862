//! Atoms on the host and on the GPU, what is measured of them, and what the user does to them.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use crate::gpu::Array;
use crate::patterns::Canonical;
use crate::patterns::neighbours::{DeviceParticles, Particles, Space};

/// Of the spring that pulls an atom, in kJ/mol/nm², and its greatest force.
pub const PULL_STIFFNESS: f32 = 2000.0;
pub const STRONGEST_PULL: f32 = 800.0;

/// The canonical state. An atom's tag is its kind.
#[derive(Debug, Clone, Default)]
pub struct Conformation {
    pub particles: Particles,
    /// What the backend found, for checking. They are neither hashed nor saved.
    pub forces: Vec<[f32; 4]>,
}

impl Canonical for Conformation {
    fn parts(&self) -> Vec<&[u8]> {
        self.particles.parts()
    }

    fn from_parts(parts: &[&[u8]]) -> Option<Self> {
        Some(Self { particles: Particles::from_parts(parts)?, forces: Vec::new() })
    }
}

#[derive(Clone)]
pub struct DeviceConformation {
    pub particles: DeviceParticles,
    pub forces: Array,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Totals {
    /// In the order of [`super::Ledger`].
    pub energies: [f64; 4],
    pub kinetic: f64,
    /// Half a step earlier, if a step has been taken here. Unlike the other, long steps do not bias it.
    pub half_step_kinetic: f64,
    /// The sum of the squared forces on all atoms, constraints aside.
    pub squared_forces: f64,
    pub step: u32,
}

pub enum Edit {
    Pick(Option<u32>),
    Pull(Pull),
}

/// Draws an atom towards the nearest image of a point. `Pull` in WGSL.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Pull {
    pub towards: Vec3,
    pub atom: u32,
}

#[cfg(test)]
crate::gpu::shared::shared!(pull_matches_wgsl: Pull as Pull in "patterns/molecules/step" { towards, atom });

impl Pull {
    pub const NONE: Self = Self { towards: Vec3::ZERO, atom: u32::MAX };

    pub(super) fn force_at(&self, position: Vec3, space: &Space) -> Vec3 {
        (PULL_STIFFNESS * space.shortest(self.towards - position)).clamp_length_max(STRONGEST_PULL)
    }
}
