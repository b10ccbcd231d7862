//! Where the cells lie: evenly in flat space, or in radius and polar angle around a centre.

use std::f64::consts::{PI, TAU};

use glam::{DVec3, IVec3};
use rayon::prelude::*;

use super::Grid;
use super::sweep::{Plane, Store, Sweeper};
use crate::formula::Formula;

/// The half-angle of the thin wall that stands for the axis, on which coordinates are singular.
const AXIS_ANGLE: f64 = 1e-3;

/// The planes that never change. Only polar geometry has those after the first, which is 1 in a cell and 0 in a ghost.
pub const INSIDE: Plane = Store::Fixed.plane(0);
/// Each at the centre, and then at the lower face.
const RADII: usize = 1;
const SINES: usize = 3;
const COSINES: usize = 5;
/// Along each of the two axes.
const INVERSE_WIDTHS: usize = 7;
const POLAR_PLANES: usize = 9;

#[derive(Debug, Clone, Copy)]
pub enum Geometry {
    Flat { spacing: DVec3 },
    Polar(Polar),
}

/// Cells grow in proportion to their radius, and crowd towards the equator. Vectors have components along r, θ and φ.
#[derive(Debug, Clone, Copy)]
pub struct Polar {
    pub cells: [u32; 2],
    pub inner: f64,
    pub outer: f64,
    /// The width of a cell at the equator, against that on an even grid.
    pub crowding: f64,
    /// The radius through which the inflow is measured.
    pub gauge: f64,
}

/// In flat space it is the equator at a radius of 1.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub radius: Formula<'a>,
    pub sine: Formula<'a>,
    pub cosine: Formula<'a>,
}

impl Polar {
    /// At so many cells from the inner edge.
    pub fn radius(&self, x: f64) -> f64 {
        self.inner * (self.outer / self.inner).powf(x / f64::from(self.cells[0]))
    }

    /// At so many cells from the north pole. Beyond a pole it turns back.
    pub fn angle(&self, y: f64) -> f64 {
        let share = 1.0 - (1.0 - (y / f64::from(self.cells[1])).abs()).abs();
        let crowded = share + (1.0 - self.crowding) * (TAU * share).sin() / TAU;
        AXIS_ANGLE + (PI - 2.0 * AXIS_ANGLE) * crowded
    }

    pub(super) fn gauged_column(&self) -> f64 {
        (f64::from(self.cells[0]) * (self.gauge / self.inner).log(self.outer / self.inner)).floor()
    }

    fn fixed_value(&self, plane: usize, cell: IVec3) -> f64 {
        let x = f64::from(cell.x);
        let y = f64::from(cell.y);
        let into_cell = if plane % 2 == 1 { 0.5 } else { 0.0 };
        match plane {
            ..SINES => self.radius(x + into_cell),
            SINES..COSINES => self.angle(y + into_cell).sin(),
            COSINES..INVERSE_WIDTHS => self.angle(y + into_cell).cos(),
            INVERSE_WIDTHS => (self.radius(x + 1.0) - self.radius(x)).recip(),
            _ => (self.angle(y + 1.0) - self.angle(y)).abs().recip(),
        }
    }
}

impl Geometry {
    pub(super) fn fixed_count(&self) -> usize {
        if let Self::Polar(_) = self { POLAR_PLANES } else { 1 }
    }

    pub(super) fn fixed_value(&self, grid: &Grid, plane: usize, cell: IVec3) -> f32 {
        match self {
            Self::Polar(polar) if plane != INSIDE.index => polar.fixed_value(plane, grid.first + cell) as f32,
            _ => grid.holds(cell).into(),
        }
    }

    pub(super) fn fixed_planes(&self, grid: &Grid) -> Vec<f32> {
        let value = |at: usize| self.fixed_value(grid, at / grid.plane(), grid.cell_at(at % grid.plane()));
        (0..self.fixed_count() * grid.plane()).into_par_iter().map(value).collect()
    }

    /// Of the cell at this offset: its centre, or its lower face across an axis.
    pub(super) fn place<'a>(&self, sweeper: &Sweeper<'a>, offset: IVec3, face: Option<usize>) -> Place<'a> {
        if let Self::Flat { .. } = self {
            return Place { radius: sweeper.number(1.0), sine: sweeper.number(1.0), cosine: sweeper.number(0.0) };
        }
        let read =
            |first: usize, axis| sweeper.value(Store::Fixed.plane(first + usize::from(face == Some(axis))), offset);
        Place { radius: read(RADII, 0), sine: read(SINES, 1), cosine: read(COSINES, 1) }
    }

    pub(super) fn inverse_width<'a>(&self, sweeper: &Sweeper<'a>, axis: usize) -> Formula<'a> {
        match self {
            Self::Flat { spacing } => sweeper.parameter("inverse_width", spacing[axis].recip()),
            Self::Polar(_) if axis == 2 => sweeper.number(TAU.recip()),
            Self::Polar(_) => sweeper.own(Store::Fixed.plane(INVERSE_WIDTHS + axis)),
        }
    }

    /// A cell's coordinate volume, in units of [`Geometry::unit_volume`].
    pub(super) fn weight<'a>(&self, sweeper: &Sweeper<'a>) -> Formula<'a> {
        match self {
            Self::Flat { .. } => sweeper.number(1.0),
            Self::Polar(_) => TAU / (self.inverse_width(sweeper, 0) * self.inverse_width(sweeper, 1)),
        }
    }

    /// In a world without depth it is an area.
    pub(super) fn unit_volume(&self, grid: &Grid) -> f64 {
        match self {
            Self::Flat { spacing } => spacing.x * spacing.y * if grid.has_axis(2) { spacing.z } else { 1.0 },
            Self::Polar(_) => 1.0,
        }
    }
}
