//! How a plane of numbers is laid out, and what lies beyond its edges.
//!
//! Every axis with more than one cell has a margin of ghost cells. A value on a face or an edge belongs to the cell whose lowest
//! corner touches it, so an axis's last face lies in the margin.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{IVec3, UVec3};
use rayon::prelude::*;

use super::planes;
use crate::patterns::taps::offsets_between;

/// A linear reconstruction reads so many cells on each side of a face.
pub const MARGIN: u32 = 2;

#[derive(Debug, Clone, Copy, PartialEq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Edge {
    Periodic,
    /// The nearest cell goes on for ever.
    Outflow,
    /// A mirror that conducts perfectly.
    Walls,
    /// Another process has the cells beyond it.
    #[serde(skip)]
    Joined,
}

#[derive(Debug, Clone, Copy)]
pub struct Grid {
    pub size: UVec3,
    /// The lower and the upper one of each axis.
    pub edges: [[Edge; 2]; 3],
    /// Beyond the upper edge of the first axis, the velocity along it is at least this.
    pub least_outflow: f32,
    /// Of a slab, where its first cell lies in the whole world.
    pub first: IVec3,
}

/// `Grid` in WGSL.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Uniform {
    size: IVec3,
    plane: u32,
    margin: IVec3,
    least_outflow: f32,
    strides: UVec3,
    after_strides: u32,
    lower_edges: UVec3,
    after_lower_edges: u32,
    upper_edges: UVec3,
    padding: u32,
}

#[cfg(test)]
crate::gpu::shared::shared!(uniform_matches_wgsl: Uniform as Grid in "patterns/flow/grid" {
    size, plane, margin, least_outflow, strides, lower_edges, upper_edges
});

/// Where a cell's value comes from, along one axis.
#[derive(Clone, Copy)]
struct Origin {
    index: i32,
    sign: f32,
}

impl Grid {
    pub fn new(size: UVec3, edges: [Edge; 3]) -> Self {
        Self { size, edges: edges.map(|edge| [edge; 2]), least_outflow: f32::MIN, first: IVec3::ZERO }
    }

    /// Nothing varies along an axis of one cell.
    pub fn has_axis(&self, axis: usize) -> bool {
        self.size[axis] > 1
    }

    pub fn axes(&self) -> Vec<usize> {
        (0..3).filter(|&axis| self.has_axis(axis)).collect()
    }

    pub fn margin(&self) -> IVec3 {
        IVec3::from(self.size.cmpgt(UVec3::ONE)) * MARGIN as i32
    }

    pub fn padded(&self) -> UVec3 {
        self.size + 2 * self.margin().as_uvec3()
    }

    pub fn strides(&self) -> UVec3 {
        let padded = self.padded();
        UVec3::new(1, padded.x, padded.x * padded.y)
    }

    /// The numbers in one plane.
    pub fn plane(&self) -> usize {
        self.padded().as_usizevec3().element_product()
    }

    pub fn distance(&self, offset: IVec3) -> isize {
        offset.as_i64vec3().dot(self.strides().as_i64vec3()) as isize
    }

    /// Within a plane. The cell may lie in the margin.
    pub fn place(&self, cell: IVec3) -> usize {
        self.distance(cell + self.margin()) as usize
    }

    pub fn cell_at(&self, place: usize) -> IVec3 {
        (UVec3::splat(place as u32) / self.strides() % self.padded()).as_ivec3() - self.margin()
    }

    pub fn holds(&self, cell: IVec3) -> bool {
        cell.cmpge(IVec3::ZERO).all() && cell.cmplt(self.size.as_ivec3()).all()
    }

    pub fn cells(&self) -> impl Iterator<Item = IVec3> + use<> {
        offsets_between(IVec3::ZERO, self.size.as_ivec3() - 1)
    }

    /// The faces across an axis, counted along every axis.
    pub fn faces(&self, axis: usize) -> UVec3 {
        self.size + UVec3::AXES[axis] * u32::from(self.has_axis(axis))
    }

    /// The places of some layers across the last axis that there is, in each of so many planes.
    pub fn layers(&self, layers: Range<i32>, planes: usize) -> Vec<Range<usize>> {
        let axis = self.last_axis();
        let place = |layer: i32| (layer + MARGIN as i32) as usize * self.strides()[axis] as usize;
        let of_plane =
            |plane: usize| plane * self.plane() + place(layers.start)..plane * self.plane() + place(layers.end);
        (0..planes).map(of_plane).collect()
    }

    pub fn last_axis(&self) -> usize {
        self.axes().pop().unwrap_or(0)
    }

    pub fn uniform(&self) -> Uniform {
        let edges = |side: usize| UVec3::from(self.edges.map(|edges| edges[side] as u32));
        Uniform {
            size: self.size.as_ivec3(),
            plane: self.plane() as u32,
            margin: self.margin(),
            least_outflow: self.least_outflow,
            strides: self.strides(),
            lower_edges: edges(0),
            upper_edges: edges(1),
            ..Uniform::zeroed()
        }
    }

    fn origin(&self, plane: usize, axis: usize, index: i32) -> Origin {
        let size = self.size[axis] as i32;
        let same = |index: i32| Origin { index, sign: 1.0 };
        match self.edges[axis][usize::from(index >= size)] {
            _ if (0..size).contains(&index) => same(index),
            Edge::Periodic => same(index.rem_euclid(size)),
            Edge::Joined => same(index),
            _ if plane == planes::FACES + axis => same(index.clamp(0, size)),
            Edge::Outflow => same(index.clamp(0, size - 1)),
            Edge::Walls => Origin {
                index: if index < 0 { -1 - index } else { 2 * size - 1 - index },
                sign: if planes::VECTORS.iter().any(|first| plane == first + axis) { -1.0 } else { 1.0 },
            },
        }
    }

    /// Of the planes of a state. The twin of `ghosts.wgsl`.
    pub fn fill_ghosts(&self, values: &mut [f32]) {
        let size = self.size.as_ivec3();
        let margin = self.margin();
        let whole_row = Vec::from_iter(-margin.x..size.x + margin.x);
        let ends = Vec::from_iter(whole_row.iter().copied().filter(|x| !(0..size.x).contains(x)));
        values.par_chunks_mut(self.plane()).enumerate().for_each(|(plane, values)| {
            for row in offsets_between((-margin).with_x(0), (size + margin - 1).with_x(0)) {
                let down = self.origin(plane, 1, row.y);
                let deep = self.origin(plane, 2, row.z);
                for &x in if self.holds(row) { &ends } else { &whole_row } {
                    let across = self.origin(plane, 0, x);
                    let value = values[self.place(IVec3::new(across.index, down.index, deep.index))];
                    let least = if plane == planes::VELOCITY && x >= size.x { self.least_outflow } else { f32::MIN };
                    values[self.place(row.with_x(x))] = (value * across.sign * down.sign * deep.sign).max(least);
                }
            }
        });
    }
}
