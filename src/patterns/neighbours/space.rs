//! The box that particles move in, and the periodic one in which they are searched for.

use glam::{BVec3, UVec3, Vec3};

use super::Reach;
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
    pub boundary: [Boundary; 3],
    pub dimensions: u32,
}

impl Space {
    pub fn is(&self, boundary: Boundary) -> BVec3 {
        BVec3::from(self.boundary.map(|own| own == boundary))
    }

    /// One along each axis that there is.
    pub fn axes(&self) -> Vec3 {
        Vec3::new(1.0, 1.0, f32::from(self.dimensions == 3))
    }

    /// The side along each periodic axis and its inverse, and zero along the others.
    pub(super) fn periods(&self) -> [Vec3; 2] {
        [self.size, self.size.recip()].map(|value| Vec3::select(self.is(Boundary::Periodic), value, Vec3::ZERO))
    }

    pub(super) fn wrapped(&self, position: Vec3) -> Vec3 {
        Vec3::select(self.is(Boundary::Periodic), position.rem_euclid(self.size), position)
    }
}

/// With more, f32 could not tell which cell a point is in.
const MOST_CELLS_ACROSS: f32 = 1_048_576.0;

/// Searches see every axis as periodic. One that is not gets a period longer than the box, into which particles that
/// have left are folded back. That can only add entries to a list, and forces use true distances.
#[derive(Debug, Clone, Copy)]
pub struct Fold {
    pub span: Vec3,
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
            space.size.max(Vec3::splat(2.0 * farthest)) + farthest,
        );
        let narrowest = if space.dimensions == 2 { span.x.min(span.y) } else { span.min_element() };
        // A hundredth of the box covers the padding of a matrix product's test.
        let narrow =
            matches!(reach, Reach::Nearest { .. }) || 2.0 * (farthest + 0.01 * span.max_element()) >= narrowest;
        Self { span, axes: space.axes(), reach, narrow }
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
    pub fn cells(&self, skin: f32, count: u32) -> UVec3 {
        let across = (0.5 * (self.reach.cutoff() + self.reach.typical()) + skin + self.slack()) * 1.001;
        let across = across * tuned("cell_percent", 100) as f32 / 100.0;
        let shape = Vec3::new(1.0 / tuned("cell_slices", 4) as f32, 1.0, 1.0);
        let sides = std::iter::successors(Some(across * shape), |sides| Some(sides * 1.26));
        let mut layouts =
            sides.map(|sides| (self.span * self.axes / sides).floor().clamp(Vec3::ONE, Vec3::splat(MOST_CELLS_ACROSS)));
        layouts.find(|cells| cells.element_product() <= most_cells(count) as f32).expect("one cell would do").as_uvec3()
    }
}

pub fn most_cells(count: u32) -> u32 {
    (2 * count + 64).min(1 << 24)
}
