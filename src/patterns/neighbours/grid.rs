//! The cells by which particles are sorted.

use glam::{UVec3, Vec3};

#[derive(Debug, Clone, Copy)]
pub struct Grid {
    pub cells: UVec3,
}

impl Grid {
    /// Cells at least `reach` wide, and in a sparse box wide enough that there are few more than particles.
    pub fn new(size: [f32; 3], reach: f32, count: u32) -> Self {
        let most = 2.0 * count as f32 + 64.0;
        // A little over the reach, so that rounding cannot put two neighbours two cells apart.
        let sides = std::iter::successors(Some(reach * 1.0001), |side| Some(side * 1.26));
        let mut layouts = sides.map(|side| (Vec3::from(size) / side).floor().max(Vec3::ONE));
        Self { cells: layouts.find(|cells| cells.element_product() <= most).expect("one cell would do").as_uvec3() }
    }

    pub fn len(&self) -> u32 {
        self.cells.element_product()
    }

    pub fn index(&self, cell: UVec3) -> usize {
        ((cell.z * self.cells.y + cell.y) * self.cells.x + cell.x) as usize
    }

    pub fn cell_of(&self, position: Vec3, size: Vec3) -> UVec3 {
        (position / size * self.cells.as_vec3()).as_uvec3().min(self.cells - 1)
    }
}
