//! The tilt of a periodic cell.
//!
//! Its vectors are (x, 0, 0), (xy, y, 0) and (xz, yz, z). Such a cell repeats as a wall of bricks does, and a brick of sides
//! x, y and z holds one image of every point. So particles are kept and searched in that brick, and only its images shift.

use glam::{DMat3, DVec3, Vec3};

/// `tilt` in WGSL, where it is a vector in this order.
#[repr(C)]
#[derive(Debug, Clone, Copy, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Tilt {
    pub xy: f32,
    pub xz: f32,
    pub yz: f32,
}

impl Tilt {
    pub const NONE: Self = Self { xy: 0.0, xz: 0.0, yz: 0.0 };

    /// The same lattice of images, with no vector leaning by more than half a side.
    pub fn reduced([xy, xz, yz]: [f64; 3], sides: DVec3) -> Self {
        let excess =
            |lean: f64, side: f64| if lean.abs() > 0.5 * side && side > 0.0 { (lean / side).round() } else { 0.0 };
        let rows = excess(yz, sides.y);
        let along_x = |lean: f64| (lean - excess(lean, sides.x) * sides.x) as f32;
        Self { xy: along_x(xy), xz: along_x(xz - rows * xy), yz: (yz - rows * sides.y) as f32 }
    }

    pub fn is_none(self) -> bool {
        self == Self::NONE
    }

    pub fn to_array(self) -> [f64; 3] {
        [self.xy, self.xz, self.yz].map(f64::from)
    }

    /// The cell's vectors, as columns.
    pub fn cell(self, sides: DVec3) -> DMat3 {
        let [xy, xz, yz] = self.to_array();
        DMat3::from_cols(DVec3::X * sides.x, DVec3::new(xy, sides.y, 0.0), DVec3::new(xz, yz, sides.z))
    }

    /// How far the image that is so many cells away has shifted sideways.
    #[inline(always)]
    pub fn shear(self, image: Vec3) -> Vec3 {
        Vec3::new(image.y * self.xy + image.z * self.xz, image.z * self.yz, 0.0)
    }

    /// The image that a point lies in. `whole` rounds a number of sides, and `inverse` is zero along an axis without images.
    #[inline(always)]
    pub fn image_of(self, point: Vec3, inverse: Vec3, whole: fn(f32) -> f32) -> Vec3 {
        let z = whole(point.z * inverse.z);
        let y = whole((point.y - z * self.yz) * inverse.y);
        Vec3::new(whole((point.x - y * self.xy - z * self.xz) * inverse.x), y, z)
    }

    /// The image of an offset that lies within half a period along each axis. No shorter one can do so.
    #[inline(always)]
    pub fn shortest(self, offset: Vec3, [period, inverse]: [Vec3; 2]) -> Vec3 {
        let image = self.image_of(offset, inverse, f32::round_ties_even);
        offset - image * period - self.shear(image)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reduced_cell_has_the_same_images() {
        let sides = DVec3::new(4.0, 5.0, 6.0);
        let reduced = Tilt::reduced([7.0, -9.0, 8.0], sides);
        assert_eq!(reduced, Tilt { xy: -1.0, xz: 1.0, yz: -2.0 });
        let in_cells = reduced.cell(sides).inverse() * DVec3::new(-9.0, 8.0, 6.0);
        assert!(in_cells.distance(in_cells.round()) < 1e-12);
    }
}
