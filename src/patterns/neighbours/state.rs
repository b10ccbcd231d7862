//! Particles on the host and on the GPU, and what is measured of them.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, UVec3, Vec3};

use super::Space;
use crate::error::Result;
use crate::gpu::{Array, Gpu};
use crate::patterns::{Canonical, part_as};

/// Bins of the histogram of distances, which runs to the cutoff.
pub const BINS: usize = 64;
/// The most neighbours of the chosen particle that are named.
pub const MOST_CHOSEN: usize = 1023;

/// The canonical state: particles by id.
#[derive(Debug, Clone, Default)]
pub struct Particles {
    /// The position, within the box along periodic axes, and the tag: a type or a radius.
    pub positions: Vec<[f32; 4]>,
    /// The velocity and the mass.
    pub velocities: Vec<[f32; 4]>,
    /// Keys the random kicks and whatever else changes with time. It wraps around.
    pub step: u32,
    /// The rest is what the backend found, for drawing and checking, and is neither hashed nor saved. For each
    /// particle, the number of its neighbours and the sum of their fingerprints.
    pub census: Vec<[u32; 2]>,
    /// The particle that the user has picked, if any, and then its neighbours.
    pub chosen: Vec<u32>,
    pub grid: Option<(UVec3, Vec3)>,
}

impl Canonical for Particles {
    fn parts(&self) -> Vec<&[u8]> {
        use bytemuck::{bytes_of, cast_slice};
        vec![cast_slice(&self.positions), cast_slice(&self.velocities), bytes_of(&self.step)]
    }

    fn from_parts(parts: &[&[u8]]) -> Option<Self> {
        let step = match parts.get(2..)? {
            [] => 0,
            [step] => bytemuck::try_pod_read_unaligned(step).ok()?,
            _ => return None,
        };
        let state = Self { positions: part_as(parts[0])?, velocities: part_as(parts[1])?, step, ..Self::default() };
        let sound = state.positions.len() == state.velocities.len()
            && state.positions.iter().chain(&state.velocities).flatten().all(|value| value.is_finite())
            && state.velocities.iter().all(|velocity| velocity[3] > 0.0);
        sound.then_some(state)
    }
}

/// What the last search went through, in the folded box of this size.
#[derive(Clone)]
pub enum Structure {
    Grid(UVec3, Vec3),
    /// Sorted positions, of which each 32 are a tile.
    Tiles(Array),
    /// The nodes of our own BVH, and the length along x of the part that holds the first level of boxes.
    Tree(Array, f32),
    /// The boxes in the driver's BVH, whose nodes it does not show, and how many of them are in the first level.
    Boxes(Array, u32),
}

/// The canonical state in GPU memory.
#[derive(Clone)]
pub struct DeviceParticles {
    pub positions: Array,
    pub velocities: Array,
    pub census: Array,
    /// How many are chosen, and then their ids.
    pub chosen: Array,
    pub picked: Option<u32>,
    pub structure: Option<Structure>,
    pub step: u32,
    pub count: u32,
    pub space: Space,
}

impl DeviceParticles {
    pub fn upload(gpu: &Gpu, state: &Particles, space: Space) -> Result<Self> {
        let census = gpu.array::<[u32; 2]>("census", state.positions.len())?;
        census.write(gpu, 0, &state.census)?;
        let mut chosen = [&[state.chosen.len() as u32][..], &state.chosen].concat();
        chosen.resize(MOST_CHOSEN + 2, 0);
        Ok(Self {
            positions: gpu.array_of("positions by id", &state.positions)?,
            velocities: gpu.array_of("velocities by id", &state.velocities)?,
            census,
            chosen: gpu.table("chosen", &chosen)?,
            picked: state.chosen.first().copied(),
            structure: state.grid.map(|(cells, span)| Structure::Grid(cells, span)),
            step: state.step,
            count: state.positions.len() as u32,
            space,
        })
    }

    pub fn download(&self, gpu: &Gpu) -> Result<Particles> {
        let chosen = if self.picked.is_some() { self.chosen.read::<u32>(gpu)? } else { vec![0] };
        Ok(Particles {
            positions: self.positions.read(gpu)?,
            velocities: self.velocities.read(gpu)?,
            step: self.step,
            census: self.census.read(gpu)?,
            chosen: chosen[1..][..chosen[0] as usize].to_vec(),
            grid: None,
        })
    }
}

pub enum Edit {
    /// Picks a particle by id, or none.
    Pick(Option<u32>),
    Stir(Stir),
}

/// Draws the velocities of the particles near a line towards a flow. `Stir` in WGSL.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Stir {
    pub origin: Vec3,
    pub radius: f32,
    /// Of unit length.
    pub direction: Vec3,
    /// The speed of the flow away from the line.
    pub outwards: f32,
    /// The velocity of the rest of the flow.
    pub velocity: Vec3,
    /// How much of the way a particle on the line is drawn.
    pub grip: f32,
}

#[cfg(test)]
crate::gpu::shared::shared!(stir_matches_wgsl: Stir as Stir in "patterns/neighbours/stir" {
    origin, radius, direction, outwards, velocity, grip
});

impl Stir {
    pub(super) fn applied(&self, position: Vec3, velocity: Vec3) -> Vec3 {
        let away = (position - self.origin).reject_from_normalized(self.direction);
        let grip = self.grip * (1.0 - away.length_squared() / (self.radius * self.radius)).max(0.0);
        velocity + (self.velocity + away.normalize_or_zero() * self.outwards - velocity) * grip
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Totals {
    /// Neighbours, summed over particles: within a radius, each pair counts twice.
    pub links: u64,
    pub potential: f64,
    pub kinetic: f64,
    /// The sum of r·F over pairs.
    pub virial: f64,
    /// The sum of the velocities scaled to unit length.
    pub headings: DVec3,
    /// The links, by distance.
    pub histogram: [u64; BINS],
}

/// Sums over some particles, in which every pair counts twice. `Sums` in WGSL.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Sums {
    /// Energy, r·F and m·v².
    pub terms: Vec3,
    pub links: u32,
    pub headings: Vec3,
    pub padding: u32,
}

#[cfg(test)]
crate::gpu::shared::shared!(sums_matches_wgsl: Sums as Sums in "patterns/neighbours/measure" {
    terms, links, headings
});

impl Totals {
    pub(super) fn new(sums: impl Iterator<Item = Sums>, histogram: [u64; BINS]) -> Self {
        let (links, terms, headings) = sums.fold((0, DVec3::ZERO, DVec3::ZERO), |all, part| {
            (all.0 + u64::from(part.links), all.1 + 0.5 * part.terms.as_dvec3(), all.2 + part.headings.as_dvec3())
        });
        Self { links, potential: terms.x, virial: terms.y, kinetic: terms.z, headings, histogram }
    }
}
