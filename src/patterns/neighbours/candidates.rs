//! How many particles a search tests for one particle's list, estimated for an even crowd.
//!
//! Lengths are in mean spacings, so a volume is also the number of particles in it.

use std::f64::consts::PI;

use super::Reach;
use super::rt::fewest_in_a_box;
use super::store::GROUP;
use crate::patterns::Backend;

#[derive(Clone, Copy)]
pub struct Crowd {
    pub dimensions: u32,
    pub reach: Reach,
    /// The mean length of a list.
    pub listed: f64,
}

impl Crowd {
    fn volume_of_cube(self, side: f64) -> f64 {
        side.powi(self.dimensions as i32)
    }

    fn side_of_cube(self, volume: f64) -> f64 {
        volume.powf(f64::from(self.dimensions).recip())
    }

    /// Of the sphere or disc that holds a list.
    fn radius(self) -> f64 {
        let unit_ball = if self.dimensions == 3 { 4.0 / 3.0 * PI } else { PI };
        self.side_of_cube(self.listed / unit_ball)
    }

    /// The side of the box around so many particles in a row along the curve.
    fn side_of_stretch(self, members: u32) -> f64 {
        self.side_of_cube(f64::from(members - 1))
    }

    pub fn candidates(self, backend: Backend) -> f64 {
        let diameter = 2.0 * self.radius();
        match backend {
            // The volume, in spheres or discs, of the cells that one touches.
            Backend::Cpu | Backend::Gpu => self.listed * if self.dimensions == 3 { 3.46 } else { 1.87 },
            // A tile lies along a row of cells, and meets the three or nine rows around it, to its reach past each end.
            Backend::Tensor => {
                let rows = self.volume_of_cube(3.0) / 3.0;
                let cross_section = self.radius().powi(self.dimensions as i32 - 1);
                rows * (f64::from(GROUP) + cross_section * diameter)
            }
            Backend::Rt => self.volume_of_cube(diameter + self.side_of_stretch(fewest_in_a_box(self.reach))),
            // A tile meets what any of its members does.
            Backend::Hybrid => self.volume_of_cube(diameter + 2.0 * self.side_of_stretch(GROUP)),
        }
    }
}
