//! The gas, on the host and on the GPU, and what is reported of it.

use std::sync::{Arc, Mutex};

use bytemuck::{Pod, Zeroable};

use super::Flow;
use super::pictures::Easel;
use super::sweep::Tally;
use crate::error::Result;
use crate::gpu::{Array, Gpu};
use crate::patterns::{Canonical, part_as};

/// The first plane of each variable in a state.
pub mod planes {
    pub const DENSITY: usize = 0;
    pub const VELOCITY: usize = 1;
    pub const PRESSURE: usize = 4;
    /// The magnetic field at the centres of cells.
    pub const FIELD: usize = 5;
    /// Its flux through each lower face, for a unit of coordinate area.
    pub const FACES: usize = 8;
    /// The conserved variables start here. A state half a step on needs none.
    pub const MASS: usize = 11;
    pub const MOMENTUM: usize = 12;
    pub const ENERGY: usize = 15;
    pub const OF_STATE: usize = 16;
    /// Those that a wall mirrors.
    pub const VECTORS: [usize; 3] = [VELOCITY, FIELD, MOMENTUM];
}

/// No sound gas is as fast.
pub const FASTEST_RATE: f32 = 1e30;

#[repr(C)]
#[derive(Debug, Clone, Copy, Default, Pod, Zeroable)]
pub struct Clock {
    pub time: f64,
    /// How often a cell had no sound primitive variables, and how often it was raised to a floor.
    pub repairs: u64,
    pub floored: u64,
    /// The most cells that a wave now crosses in a unit of time.
    pub rate: f32,
    padding: u32,
}

impl Clock {
    pub(super) fn at(time: f64) -> Self {
        Self { time, ..Self::default() }
    }

    pub(super) fn note(&mut self, tally: Tally) {
        self.rate = tally.rate;
        self.repairs += u64::from(tally.repairs);
        self.floored += u64::from(tally.floored);
    }
}

/// The canonical state.
#[derive(Debug, Clone)]
pub struct Gas {
    pub clock: Clock,
    /// Plane after plane, each with its ghosts.
    pub values: Vec<f32>,
}

impl Canonical for Gas {
    fn parts(&self) -> Vec<&[u8]> {
        vec![bytemuck::bytes_of(&self.clock), bytemuck::cast_slice(&self.values)]
    }

    fn from_parts(parts: &[&[u8]]) -> Option<Self> {
        let [clock, values] = parts else { return None };
        let clock: Clock = bytemuck::try_pod_read_unaligned(clock).ok()?;
        let values: Vec<f32> = part_as(values)?;
        let counts_fit = clock.repairs.max(clock.floored) < 1 << 63;
        let is_sound = clock.time.is_finite() && counts_fit && values.iter().all(|value| value.is_finite());
        is_sound.then_some(Self { clock, values })
    }
}

#[derive(Clone)]
pub struct DeviceGas {
    pub(super) clock: Clock,
    pub(super) values: Array,
    pub(super) fixed: Array,
    pub(super) grid: Array,
    /// Made for the first picture.
    pub(super) easel: Arc<Mutex<Option<Easel>>>,
}

impl DeviceGas {
    pub(super) fn upload(gpu: &Gpu, flow: &Flow, state: &Gas) -> Result<Self> {
        Ok(Self {
            clock: state.clock,
            values: gpu.array_of("gas", &state.values)?,
            fixed: gpu.array_of("geometry", &flow.geometry.fixed_planes(&flow.grid))?,
            grid: gpu.uniform("grid", &flow.grid.uniform())?,
            easel: Arc::default(),
        })
    }
}

pub const SUMMED: usize = 5;
pub const MAXIMISED: usize = 3;

/// Over all cells, of the planes that the scheme's survey writes: first those that are summed, and then the others.
#[repr(C)]
#[derive(Debug, Clone, Copy, Default, Pod, Zeroable)]
pub struct Survey(pub [f64; SUMMED + MAXIMISED]);

impl Survey {
    pub(super) fn combine(plane: usize, first: f64, second: f64) -> f64 {
        if plane < SUMMED { first + second } else { first.max(second) }
    }

    pub(super) fn join(self, other: Self) -> Self {
        Self(std::array::from_fn(|plane| Self::combine(plane, self.0[plane], other.0[plane])))
    }
}

pub struct Totals {
    pub clock: Clock,
    pub mass: f64,
    pub kinetic_energy: f64,
    pub magnetic_energy: f64,
    pub total_energy: f64,
    /// In polar geometry, the mass that goes inwards through the gauge in a unit of time.
    pub inflow: f64,
    /// The largest, times the spacing, over the largest field.
    pub divergence: f64,
    pub greatest_magnetic_pressure: f64,
}

impl Totals {
    pub(super) fn new(clock: Clock, survey: Survey, unit_volume: f64) -> Self {
        let [mass, kinetic, magnetic, total, inflow, divergence, field, greatest_magnetic_pressure] = survey.0;
        Self {
            clock,
            mass: mass * unit_volume,
            kinetic_energy: kinetic * unit_volume,
            magnetic_energy: magnetic * unit_volume,
            total_energy: total * unit_volume,
            inflow,
            divergence: if field > 0.0 { divergence / field } else { 0.0 },
            greatest_magnetic_pressure,
        }
    }
}
