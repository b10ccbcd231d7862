//! The box that particles move in, and the periodic one in which they are searched for.

use glam::{BVec3, DVec3, UVec3, Vec3};
use rayon::prelude::*;

use super::{Reach, Tilt};
use crate::gpu::tuned;

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Boundary {
    Periodic,
    /// A particle's centre is reflected.
    Walls,
    /// Particles leave the box and go on.
    Open,
}

/// The box runs from zero to `size`. A flat one has no depth, and is open along z.
#[derive(Debug, Clone, Copy)]
pub struct Space {
    pub size: Vec3,
    /// The sides, less any wide empty stretches along the axes that are not periodic.
    pub occupied: Vec3,
    pub boundary: [Boundary; 3],
    pub dimensions: u32,
    /// It joins only periodic axes.
    pub tilt: Tilt,
}

impl Space {
    /// A box that its particles fill.
    pub fn new(size: Vec3, boundary: [Boundary; 3], dimensions: u32) -> Self {
        Self { size, occupied: size, boundary, dimensions, tilt: Tilt::NONE }
    }

    /// Leaves the stretches that no particle reaches out of `occupied`, where they are most of an axis. Cells are about
    /// as many as particles, so a few far from the rest would otherwise crowd all others into one cell.
    pub fn leave_out_gaps(&mut self, positions: &[[f32; 4]], reach: f32) {
        for axis in (0..self.dimensions as usize).filter(|&axis| self.boundary[axis] != Boundary::Periodic) {
            let mut along = Vec::from_iter(positions.iter().map(|position| position[axis]));
            along.par_sort_unstable_by(f32::total_cmp);
            let reached: f64 = along.windows(2).map(|pair| f64::from((pair[1] - pair[0]).min(reach))).sum();
            let reached = reached as f32 + reach;
            if reached < self.size[axis] / 4.0 {
                self.occupied[axis] = reached;
            }
        }
    }

    pub fn is(&self, boundary: Boundary) -> BVec3 {
        BVec3::from(self.boundary.map(|own| own == boundary))
    }

    /// One along each axis that there is.
    pub fn axes(&self) -> Vec3 {
        Vec3::new(1.0, 1.0, f32::from(self.dimensions == 3))
    }

    /// The side along each periodic axis and its inverse, and zero along the others.
    pub fn periods(&self) -> [Vec3; 2] {
        [self.size, self.size.recip()].map(|value| Vec3::select(self.is(Boundary::Periodic), value, Vec3::ZERO))
    }

    pub fn wrapped(&self, position: Vec3) -> Vec3 {
        if !self.tilt.is_none() {
            return self.wrapped_exactly(position.as_dvec3()).as_vec3();
        }
        Vec3::select(self.is(Boundary::Periodic), position.rem_euclid(self.size), position)
    }

    /// Less the whole cell vectors that `whole` rounds it to.
    fn less_cells(&self, mut point: DVec3, whole: fn(f64) -> f64) -> DVec3 {
        let cell = self.tilt.cell(self.size.as_dvec3());
        for axis in (0..3).rev().filter(|&axis| self.boundary[axis] == Boundary::Periodic) {
            point -= cell.col(axis) * whole(point[axis] / cell.col(axis)[axis]);
        }
        point
    }

    pub fn wrapped_exactly(&self, position: DVec3) -> DVec3 {
        self.less_cells(position, f64::floor)
    }

    pub fn shortest(&self, offset: Vec3) -> Vec3 {
        self.tilt.shortest(offset, self.periods())
    }

    pub fn shortest_exactly(&self, offset: DVec3) -> DVec3 {
        let is_short = offset.abs().cmple(0.5 * self.size.as_dvec3()).all();
        if is_short { offset } else { self.less_cells(offset, f64::round) }
    }

    /// Half the narrowest periodic side.
    pub fn longest_reach(&self) -> f32 {
        0.5 * Vec3::select(self.is(Boundary::Periodic), self.size, Vec3::INFINITY).min_element()
    }
}

/// With more, f32 could not tell which cell a point is in.
const MOST_CELLS_ACROSS: f32 = 1_048_576.0;

/// Searches see every axis as periodic. One that is not gets a period longer than what is occupied, into which
/// particles beyond it are folded back. That can only add entries to a list, and forces use true distances.
#[derive(Debug, Clone, Copy)]
pub struct Fold {
    pub span: Vec3,
    pub tilt: Tilt,
    pub axes: Vec3,
    pub reach: Reach,
    /// Whether two images of one particle could both pass a search's test.
    pub narrow: bool,
}

impl Fold {
    pub fn new(space: &Space, reach: Reach, widest_skin: f32) -> Self {
        let farthest = reach.cutoff() + widest_skin;
        let span = Vec3::select(
            space.is(Boundary::Periodic),
            space.size,
            space.occupied.max(Vec3::splat(2.0 * farthest)) + farthest,
        );
        let narrowest = if space.dimensions == 2 { span.x.min(span.y) } else { span.min_element() };
        // A hundredth of the box covers the padding of a matrix product's test.
        let narrow =
            matches!(reach, Reach::Nearest { .. }) || 2.0 * (farthest + 0.01 * span.max_element()) >= narrowest;
        Self { span, tilt: space.tilt, axes: space.axes(), reach, narrow }
    }

    /// A point in the box of the search, from one that its space has wrapped.
    pub fn folded(&self, wrapped: Vec3) -> Vec3 {
        let is_inside = wrapped.cmpge(Vec3::ZERO) & wrapped.cmple(self.span);
        Vec3::select(is_inside, wrapped, wrapped.rem_euclid(self.span))
    }

    /// From the box to the image of it that is so many cells away.
    #[inline(always)]
    pub fn shift_of(&self, image: Vec3) -> Vec3 {
        image * self.span + self.tilt.shear(image)
    }

    pub fn shortest(&self, offset: Vec3) -> Vec3 {
        self.tilt.shortest(offset, [self.span, self.span.recip()])
    }

    /// More than rounding can move a folded position. Every search reaches this much farther.
    pub fn slack(&self) -> f32 {
        8.0 * f32::EPSILON * self.span.max_element()
    }

    /// A search that reaches this far has seen everything.
    pub fn everywhere(&self) -> f32 {
        0.501 * (self.span * self.axes).length()
    }

    /// Cells lie in rows along x, about a search's reach across, and are shorter along the row, so that a scan of it
    /// can stop close to the sphere. A sparse box gets larger ones, so that there are few more than particles.
    pub fn cells(&self, skin: f32, count: u32, is_fine: bool) -> UVec3 {
        let across = (0.5 * (self.reach.cutoff() + self.reach.typical()) + skin + self.slack()) * 1.001;
        let across = across * tuned("cell_percent", 100) as f32 / 100.0;
        let shape = Vec3::new(1.0 / tuned("cell_slices", 4) as f32, 1.0, 1.0);
        let shape = if is_fine { shape.min(Vec3::splat(0.5)) } else { shape };
        let sides = std::iter::successors(Some(across * shape), |sides| Some(sides * 1.26));
        let mut layouts =
            sides.map(|sides| (self.span * self.axes / sides).floor().clamp(Vec3::ONE, Vec3::splat(MOST_CELLS_ACROSS)));
        layouts.find(|cells| cells.element_product() <= most_cells(count) as f32).expect("one cell would do").as_uvec3()
    }
}

pub fn most_cells(count: u32) -> u32 {
    (2 * count + 64).min(1 << 24)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_search_folds_empty_space_away() {
        let mut space = Space::new(Vec3::splat(1e5), [Boundary::Walls, Boundary::Open, Boundary::Periodic], 3);
        let clusters = Vec::from_iter((0..40).map(|atom| [(atom % 20) as f32 + 9e4 * (atom / 20) as f32; 4]));
        space.leave_out_gaps(&clusters, 2.0);
        assert_eq!(Fold::new(&space, Reach::Fixed(2.0), 0.0).span, Vec3::new(44.0, 44.0, 1e5));
    }
}
