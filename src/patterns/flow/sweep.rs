//! A sweep applies one formula at every place of the planes, ghosts included. What it leaves in ghosts is then overwritten.

use std::cell::RefCell;
use std::collections::HashSet;
use std::ops::Range;

use glam::IVec3;

use super::Grid;
use crate::formula::{Builder, Formula, Program};
use crate::patterns::Cost;

/// An array of planes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Store {
    State,
    /// Half a step on.
    Halfway,
    Fixed,
    Fluxes,
    /// The electric field along the cells' edges.
    Electric,
    /// For pictures and files.
    Shown,
}

impl Store {
    pub const ALL: [Self; 6] = [Self::State, Self::Halfway, Self::Fixed, Self::Fluxes, Self::Electric, Self::Shown];

    pub const fn plane(self, index: usize) -> Plane {
        Plane { store: self, index }
    }

    /// In WGSL.
    pub fn name(self) -> &'static str {
        ["state", "halfway", "fixed_planes", "fluxes", "electric", "shown_planes"][self as usize]
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Plane {
    pub store: Store,
    pub index: usize,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Source {
    Value {
        plane: Plane,
        offset: IVec3,
    },
    /// The next value along an axis, less this one. These are the linear part of a step.
    Difference {
        plane: Plane,
        axis: usize,
    },
    /// The cell's index along an axis.
    Index(usize),
    TimeStep,
}

/// What a sweep finds of the cells that it updates.
#[derive(Debug, Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Tally {
    /// The most cells that a wave crosses in a unit of time.
    pub rate: f32,
    pub repairs: u32,
    pub floored: u32,
}

impl Tally {
    /// As bits, a rate that is not a number is the greatest.
    pub fn join(self, other: Self) -> Self {
        Self {
            rate: f32::from_bits(self.rate.to_bits().max(other.rate.to_bits())),
            repairs: self.repairs + other.repairs,
            floored: self.floored + other.floored,
        }
    }
}

pub struct Sweep {
    /// Its inputs are the `reads`. Its outputs are the `writes`, and then perhaps the parts of a [`Tally`].
    pub program: Program,
    pub reads: Vec<Source>,
    pub target: Store,
    /// Planes of the target. It reads those only at the place that it writes.
    pub writes: Vec<usize>,
    pub has_tally: bool,
}

impl Sweep {
    /// With the number of each among the program's inputs.
    pub fn used_reads(&self) -> impl Iterator<Item = (usize, Source)> {
        self.reads.iter().copied().enumerate().filter(|&(input, _)| self.program.uses(input))
    }

    pub fn differences(&self) -> Vec<(Plane, usize)> {
        let of = |(_, source)| if let Source::Difference { plane, axis } = source { Some((plane, axis)) } else { None };
        self.used_reads().filter_map(of).collect()
    }

    /// The places at which everything that it reads is within its plane.
    pub fn span(&self, grid: &Grid) -> Range<usize> {
        let distance = |(_, source)| match source {
            Source::Value { offset, .. } => grid.distance(offset),
            Source::Difference { axis, .. } => grid.distance(IVec3::AXES[axis]),
            _ => 0,
        };
        let distances = || self.used_reads().map(distance);
        distances().fold(0, isize::min).unsigned_abs()..grid.plane() - distances().fold(0, isize::max) as usize
    }

    /// For one cell, with differences as products of tiles of this side or else in plain code.
    pub fn cost(&self, tile: Option<u32>) -> Cost {
        let plane_of = |(_, source)| match source {
            Source::Value { plane, .. } | Source::Difference { plane, .. } => Some(plane),
            _ => None,
        };
        let planes = self.used_reads().filter_map(plane_of).collect::<HashSet<_>>().len() + self.writes.len();
        let difference = match tile.map(f64::from) {
            Some(side) => Cost::new(8.0, 6.0, 2.0 * side).useful_for(2.0 / side),
            None => Cost::new(0.0, 1.0, 0.0),
        };
        // Half of a formula's operations fuse with the next one.
        Cost::new(4.0 * planes as f64, 0.5 * self.program.length() as f64, 0.0)
            + difference.times(self.differences().len() as f64)
    }
}

/// Notes what a formula reads while it is written.
pub struct Sweeper<'a> {
    builder: &'a Builder,
    reads: RefCell<Vec<(Source, Formula<'a>)>>,
}

impl<'a> Sweeper<'a> {
    pub fn new(builder: &'a Builder) -> Self {
        Self { builder, reads: RefCell::default() }
    }

    pub fn read(&self, source: Source) -> Formula<'a> {
        let mut reads = self.reads.borrow_mut();
        if let Some(&(_, known)) = reads.iter().find(|read| read.0 == source) {
            return known;
        }
        let input = self.builder.input(&format!("input{}", reads.len()));
        reads.push((source, input));
        input
    }

    pub fn value(&self, plane: Plane, offset: IVec3) -> Formula<'a> {
        self.read(Source::Value { plane, offset })
    }

    pub fn own(&self, plane: Plane) -> Formula<'a> {
        self.value(plane, IVec3::ZERO)
    }

    pub fn number(&self, value: f64) -> Formula<'a> {
        self.builder.number(value)
    }

    pub fn parameter(&self, name: &'static str, value: f64) -> Formula<'a> {
        self.number(0.0).parameter(name, value)
    }

    /// `tally` has the cell's rate, and 1 or 0 for whether it was repaired and whether it was floored.
    pub fn finish(
        &self,
        target: Store,
        writes: impl IntoIterator<Item = (usize, Formula<'a>)>,
        tally: Option<[Formula<'a>; 3]>,
    ) -> Sweep {
        let (writes, mut values): (Vec<_>, Vec<_>) = writes.into_iter().unzip();
        values.extend(tally.into_iter().flatten());
        let outputs = Vec::from_iter((0..).zip(values).map(|(number, value)| (format!("results[{number}]"), value)));
        Sweep {
            program: self.builder.finish("statements", &outputs),
            reads: self.reads.borrow().iter().map(|read| read.0).collect(),
            target,
            writes,
            has_tally: tally.is_some(),
        }
    }
}
