//! What a model hands over to be drawn.

use glam::{Vec2, Vec3};

use super::Nodes;
use crate::gpu::{Array, Number};
use crate::patterns::Backend;
use crate::patterns::coupled::DeviceWorld;
use crate::patterns::far::DeviceBodies;
use crate::patterns::neighbours::DeviceParticles;
use crate::patterns::order::DeviceColumn;
use crate::patterns::stencil::{DeviceCells, Weights};

#[derive(Clone)]
pub enum Picture {
    /// Cells by state, or a field by its first channel, whose value `full` takes the end of the palette.
    Lattice {
        cells: DeviceCells,
        full: f32,
    },
    Land {
        world: DeviceWorld,
        scenery: Scenery,
    },
    /// Bodies, most of them within `extent` of `centre`.
    Stars {
        bodies: DeviceBodies,
        centre: Vec3,
        extent: f32,
    },
    Spheres(Spheres),
    Network(Nodes),
    /// An array, drawn from `scale[0]` up to `scale[1]`. The first `marks` results are positions to point at, and one
    /// alone answers the first query. A sort has made `passes` passes.
    Bars {
        bars: Array,
        column: DeviceColumn,
        number: Number,
        count: u32,
        scale: [f32; 2],
        marks: u32,
        passes: u32,
    },
}

impl Picture {
    /// Where a step has two halves: what each is, and whose way it goes.
    pub fn halves(&self) -> Option<[(&'static str, Backend); 2]> {
        let (names, halves) = match self {
            Self::Land { world, scenery: Scenery::Fire { .. } } => (["heat", "embers"], world.halves),
            Self::Land { world, scenery: Scenery::Lamps { .. } } => (["growth", "light"], world.halves),
            Self::Stars { bodies, .. } => (["near tiles", "far nodes"], bodies.halves),
            _ => return None,
        };
        Some([0, 1].map(|half| (names[half], halves[half])))
    }
}

#[derive(Debug, Clone, Copy)]
pub enum Scenery {
    /// The wind's direction.
    Fire {
        direction: Vec2,
    },
    Lamps {
        reach: f32,
    },
}

#[derive(Clone)]
pub struct Spheres {
    pub particles: DeviceParticles,
    /// The radius of all or, if they are `sized` by their tags, a typical one.
    pub radius: f32,
    pub sized: bool,
    /// These take the middle of the palette.
    pub typical_speed: f32,
    pub typical_neighbours: f32,
}

/// A rule, drawn: its neighbourhood, and what becomes of a cell for each sum over it.
pub struct Diagram {
    pub weights: Weights,
    /// What the sum is called.
    pub axis: &'static str,
    pub curves: Vec<(&'static str, Vec<[f64; 2]>)>,
}
