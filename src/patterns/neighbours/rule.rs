//! What a particle model hands to the pattern, and the arithmetic that it is written in.

use std::ops::{Add, Div, Mul, Sub};

use glam::Vec3;

use super::Space;

/// A register of f32 on `cpu`, and one f64 in the reference.
pub trait Real: Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self> {
    /// A constant of the same kind.
    fn of(self, value: f32) -> Self;
    fn sqrt(self) -> Self;
    fn min(self, other: Self) -> Self;
    fn max(self, other: Self) -> Self;
    /// `then` where `self` is under `bound`, and `otherwise` elsewhere.
    fn if_under(self, bound: Self, then: Self, otherwise: Self) -> Self;
    /// The entry with this index, or the last.
    fn look_up(self, table: &[f32]) -> Self;
}

impl Real for f64 {
    fn of(self, value: f32) -> Self {
        value.into()
    }

    fn sqrt(self) -> Self {
        self.sqrt()
    }

    fn min(self, other: Self) -> Self {
        self.min(other)
    }

    fn max(self, other: Self) -> Self {
        self.max(other)
    }

    fn if_under(self, bound: Self, then: Self, otherwise: Self) -> Self {
        if self < bound { then } else { otherwise }
    }

    fn look_up(self, table: &[f32]) -> Self {
        table[(self as usize).min(table.len() - 1)].into()
    }
}

#[derive(Clone, Copy)]
pub struct Vector<T>(pub [T; 3]);

impl<T: Real> Vector<T> {
    #[inline(always)]
    pub fn dot(self, other: Self) -> T {
        self.0[0] * other.0[0] + self.0[1] * other.0[1] + self.0[2] * other.0[2]
    }
}

impl<T: Real> Add for Vector<T> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self([self.0[0] + other.0[0], self.0[1] + other.0[1], self.0[2] + other.0[2]])
    }
}

impl<T: Real> Sub for Vector<T> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self([self.0[0] - other.0[0], self.0[1] - other.0[1], self.0[2] - other.0[2]])
    }
}

impl<T: Real> Mul<T> for Vector<T> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: T) -> Self {
        Self([self.0[0] * factor, self.0[1] * factor, self.0[2] * factor])
    }
}

/// A particle and one of its neighbours: `Pair` in WGSL. Arrays give the particle's own value first.
pub struct Pair<T> {
    /// From the neighbour's nearest image to the particle.
    pub offset: Vector<T>,
    pub squared: T,
    pub tags: [T; 2],
    /// These two are known only to a rule that `READS_MOTION`. The velocity is the particle's less the neighbour's.
    pub masses: [T; 2],
    pub velocity: Vector<T>,
}

/// One particle: `Body` in WGSL.
pub struct Body {
    pub position: Vec3,
    pub tag: f32,
    pub velocity: Vec3,
    pub mass: f32,
}

impl Body {
    #[inline(always)]
    pub(super) fn new(position: &[f32; 4], velocity: &[f32; 4]) -> Self {
        let (tag, mass) = (position[3], velocity[3]);
        Self { position: Vec3::from_slice(position), tag, velocity: Vec3::from_slice(velocity), mass }
    }
}

pub trait PairRule: Clone + Send + Sync + 'static {
    /// Defines the twins of `interact` and, unless the rule is conservative, of `steer`.
    const WGSL: &str;
    /// Whether the forces come from positions alone. Such a rule runs under velocity Verlet, and any other under
    /// semi-implicit Euler.
    const CONSERVATIVE: bool = false;
    /// Whether a pair force needs the neighbour's velocity or mass.
    const READS_MOTION: bool = false;
    /// Whether it is run with `Reach::Radii`, so that tags are radii.
    const SIZED: bool = false;

    /// `world.rule` in WGSL.
    fn parameters(&self) -> [f32; 8];

    /// `rule_table` in WGSL.
    fn table(&self) -> &[f32] {
        &[]
    }

    /// The force on the particle, and the pair's energy. It must be inlined.
    fn interact<T: Real>(&self, pair: &Pair<T>) -> (Vector<T>, T);

    /// The particle's next velocity, from the sum of its pair forces.
    fn steer(&self, own: &Body, _force: Vec3, _space: &Space, _step: u32) -> Vec3 {
        own.velocity
    }
}
