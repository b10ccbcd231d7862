//! What a model must say of its gas, as formulas.

use super::Place;
use crate::formula::{Condition, Formula};

/// What is not under this has overflowed f32, is about to, or is not a number.
pub const HUGE: f64 = 1e37;

pub type Triple<'a> = [Formula<'a>; 3];

pub fn dot<'a>(first: Triple<'a>, second: Triple<'a>) -> Formula<'a> {
    first[0] * second[0] + first[1] * second[1] + first[2] * second[2]
}

/// The variables that are reconstructed at faces.
#[derive(Clone, Copy)]
pub struct Primitive<'a> {
    pub density: Formula<'a>,
    /// In relativity it includes the Lorentz factor, so that every value is slower than light.
    pub velocity: Triple<'a>,
    pub pressure: Formula<'a>,
    pub field: Triple<'a>,
}

impl<'a> Primitive<'a> {
    /// In the order of their planes.
    pub fn each(self) -> [Formula<'a>; 8] {
        let [vx, vy, vz] = self.velocity;
        let [bx, by, bz] = self.field;
        [self.density, vx, vy, vz, self.pressure, bx, by, bz]
    }

    pub fn of([density, vx, vy, vz, pressure, bx, by, bz]: [Formula<'a>; 8]) -> Self {
        Self { density, velocity: [vx, vy, vz], pressure, field: [bx, by, bz] }
    }
}

/// For each unit of coordinate volume. The energy is without the rest mass.
#[derive(Clone, Copy)]
pub struct Conserved<'a> {
    pub mass: Formula<'a>,
    pub momentum: Triple<'a>,
    pub energy: Formula<'a>,
}

impl<'a> Conserved<'a> {
    /// In the order of their planes.
    pub fn each(self) -> [Formula<'a>; 5] {
        let [x, y, z] = self.momentum;
        [self.mass, x, y, z, self.energy]
    }

    pub fn of([mass, x, y, z, energy]: [Formula<'a>; 5]) -> Self {
        Self { mass, momentum: [x, y, z], energy }
    }
}

/// Through one face.
pub struct Flux<'a> {
    pub conserved: Conserved<'a>,
    pub field: Triple<'a>,
    /// The flux of mass if the gas moved with the fastest wave.
    pub mass_scale: Formula<'a>,
}

pub struct Recovery<'a> {
    pub gas: Primitive<'a>,
    /// Whether it is other than the variables that it was made from would have it.
    pub was_changed: Condition<'a>,
}

/// For each unit of coordinate volume.
pub struct Energies<'a> {
    pub kinetic: Formula<'a>,
    pub magnetic: Formula<'a>,
    pub rest: Formula<'a>,
}

pub trait Physics: Send + Sync {
    fn conserved<'a>(&self, gas: Primitive<'a>, at: Place<'a>) -> Conserved<'a>;

    /// The inverse. Where there is none, it gives something sound from the `earlier` gas, which has the present field.
    fn recover<'a>(&self, conserved: Conserved<'a>, earlier: Primitive<'a>, at: Place<'a>) -> Recovery<'a>;

    /// The least density and the least pressure.
    fn floors<'a>(&self, gas: Primitive<'a>, at: Place<'a>) -> [Formula<'a>; 2];

    /// Solves the Riemann problem between the lower and the upper side of a face.
    fn flux<'a>(&self, sides: [Primitive<'a>; 2], axis: usize, at: Place<'a>) -> Flux<'a>;

    /// The coordinate speed of the fastest wave along an axis, in either direction.
    fn fastest<'a>(&self, gas: Primitive<'a>, axis: usize, at: Place<'a>) -> Formula<'a>;

    fn energies<'a>(&self, gas: Primitive<'a>, at: Place<'a>) -> Energies<'a>;

    /// In the frame of the gas.
    fn magnetic_pressure<'a>(&self, gas: Primitive<'a>, at: Place<'a>) -> Formula<'a>;

    /// The proper volume of a unit of coordinate volume.
    fn volume<'a>(&self, at: Place<'a>) -> Formula<'a> {
        at.radius.constant(1.0)
    }

    /// What curvature adds to the momentum in a unit of time.
    fn gravity<'a>(&self, gas: Primitive<'a>, _: Place<'a>) -> Triple<'a> {
        [gas.density.constant(0.0); 3]
    }

    /// The rate at which the gas's coordinates change.
    fn drift<'a>(&self, gas: Primitive<'a>, _: Place<'a>) -> Triple<'a> {
        gas.velocity
    }

    /// Coordinate time for each unit of the gas's own.
    fn time_dilation<'a>(&self, gas: Primitive<'a>, _: Place<'a>) -> Formula<'a> {
        gas.density.constant(1.0)
    }

    /// The velocity that users give and get.
    fn three_velocity<'a>(&self, stored: Triple<'a>, _: Place<'a>) -> Triple<'a> {
        stored
    }

    fn stored_velocity<'a>(&self, three_velocity: Triple<'a>, _: Place<'a>) -> Triple<'a> {
        three_velocity
    }
}
