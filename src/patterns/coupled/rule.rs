//! What a model tells the coupled pattern of its movers.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, IVec2, UVec2, Vec3};

use crate::patterns::sight::Hit;
use crate::random::draw;

/// `Mover` in WGSL. Lengths are in cells, and times in steps.
#[repr(C)]
#[derive(Debug, Clone, Copy, Default, Pod, Zeroable)]
pub struct Mover {
    pub position: Vec3,
    /// Zero for a mover that is not in the world. The rest is the rule's to define.
    pub life: f32,
    /// The segment that it casts, unless that is zero.
    pub velocity: Vec3,
    /// What the cell under it is raised to, from 0 to 1.
    pub mark: f32,
}

/// The same in f64.
#[derive(Debug, Clone, Copy, Default)]
pub struct Exact {
    pub position: DVec3,
    pub life: f64,
    pub velocity: DVec3,
    pub mark: f64,
}

/// A mover's step, on either side of its cast.
pub trait MoverRule: Send + Sync {
    /// Defines `fn steer(mover: Mover) -> Mover` and `fn arrive(mover: Mover, hit: Hit) -> Mover`, which find the twins
    /// of [`Around`] in `coupled/movers.wgsl`.
    fn wgsl(&self) -> String;

    /// What the WGSL form finds in `motion`.
    fn parameters(&self) -> [f32; 4];

    fn steer(&self, mover: Exact, around: &Around) -> Exact;
    fn arrive(&self, mover: Exact, hit: Hit, around: &Around) -> Exact;
}

/// What one mover can know in one step.
pub struct Around<'a> {
    pub size: UVec2,
    /// A height above everything.
    pub sky: f64,
    pub(super) cell: &'a dyn Fn(UVec2) -> [f32; 2],
    pub(super) clock: [u32; 2],
    pub(super) id: u32,
}

impl Around<'_> {
    /// Zero beyond the edges.
    pub fn cell(&self, at: IVec2) -> [f64; 2] {
        if self.holds(at.as_dvec2().extend(0.0)) { (self.cell)(at.as_uvec2()).map(f64::from) } else { [0.0; 2] }
    }

    /// Each `number` gives other bits.
    pub fn bits(&self, number: u32) -> u32 {
        let [seed, step] = self.clock;
        draw(seed.wrapping_mul(16).wrapping_add(number), step, self.id)
    }

    /// Uniform from 0 to 1.
    pub fn chance(&self, number: u32) -> f64 {
        f64::from(self.bits(number) >> 8) / f64::from(1 << 24)
    }

    /// Whether a point is over the lattice.
    pub fn holds(&self, point: DVec3) -> bool {
        (point.truncate().cmpge(glam::DVec2::ZERO) & point.truncate().cmplt(self.size.as_dvec2())).all()
    }
}

impl From<Mover> for Exact {
    fn from(Mover { position, life, velocity, mark }: Mover) -> Self {
        Self { position: position.into(), life: life.into(), velocity: velocity.into(), mark: mark.into() }
    }
}

impl From<Exact> for Mover {
    fn from(Exact { position, life, velocity, mark }: Exact) -> Self {
        Self { position: position.as_vec3(), life: life as f32, velocity: velocity.as_vec3(), mark: mark as f32 }
    }
}

impl Mover {
    /// The cell that it marks, if it marks one.
    pub(super) fn marked(&self, size: [u32; 2]) -> Option<UVec2> {
        (self.mark > 0.0).then(|| self.position.truncate().as_uvec2().min(UVec2::from(size) - 1))
    }
}
