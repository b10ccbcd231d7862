//! An ideal, perfectly conducting gas, far slower than light. Magnetic pressure is B²/2.
//!
//! Fluxes come from the HLLD solver of Miyoshi and Kusano (2005), which resolves the contact and both Alfvén waves.

use std::array::from_fn;

use super::Floors;
use crate::formula::{Condition, Formula};
use crate::patterns::flow::{Conserved, Energies, Flux, HUGE, Physics, Place, Primitive, Recovery, Triple, dot};

/// Where an Alfvén wave and a fast one nearly coincide, to this share of the pressure, nothing along the face jumps.
const DEGENERATE: f64 = 1e-4;

pub struct Newtonian {
    pub gamma: f64,
    pub floors: Floors,
}

/// The gas between two waves. Vectors start with their component across the face.
#[derive(Clone, Copy)]
struct Region<'a> {
    density: Formula<'a>,
    velocity: Triple<'a>,
    field: Triple<'a>,
    energy: Formula<'a>,
}

impl<'a> Region<'a> {
    /// Mass, momentum, energy, and the field along the face.
    fn conserved(&self) -> [Formula<'a>; 7] {
        let [x, y, z] = self.velocity.map(|velocity| self.density * velocity);
        [self.density, x, y, z, self.energy, self.field[1], self.field[2]]
    }

    fn flux(&self, total_pressure: Formula<'a>) -> [Formula<'a>; 7] {
        let Self { density, velocity, field, energy } = *self;
        let mass = density * velocity[0];
        let [x, y, z] = from_fn(|k| mass * velocity[k] - field[0] * field[k]);
        let of_energy = (energy + total_pressure) * velocity[0] - field[0] * dot(velocity, field);
        let [_, by, bz] = from_fn(|k| field[k] * velocity[0] - field[0] * velocity[k]);
        [mass, x + total_pressure, y, z, of_energy, by, bz]
    }

    /// What lies behind a fast wave of this speed.
    fn behind(&self, wave: Formula<'a>, own_pressure: Formula<'a>, contact: Contact<'a>) -> Self {
        let Self { density, velocity, field, energy } = *self;
        let swept = density * (wave - velocity[0]);
        let divisor = swept * (wave - contact.speed) - field[0] * field[0];
        let is_degenerate = divisor.abs().is_under(DEGENERATE * contact.pressure);
        let turn = is_degenerate.choose(0.0, field[0] * (contact.speed - velocity[0]) / divisor);
        let squeeze = is_degenerate.choose(1.0, (swept * (wave - velocity[0]) - field[0] * field[0]) / divisor);
        let new_velocity = [contact.speed, velocity[1] - turn * field[1], velocity[2] - turn * field[2]];
        let new_field = [field[0], squeeze * field[1], squeeze * field[2]];
        let work = contact.pressure * contact.speed - own_pressure * velocity[0]
            + field[0] * (dot(velocity, field) - dot(new_velocity, new_field));
        Self {
            density: swept / (wave - contact.speed),
            velocity: new_velocity,
            field: new_field,
            energy: ((wave - velocity[0]) * energy + work) / (wave - contact.speed),
        }
    }

    fn either(is_first: Condition<'a>, [first, second]: [Self; 2]) -> Self {
        Self {
            density: is_first.choose(first.density, second.density),
            velocity: from_fn(|k| is_first.choose(first.velocity[k], second.velocity[k])),
            field: from_fn(|k| is_first.choose(first.field[k], second.field[k])),
            energy: is_first.choose(first.energy, second.energy),
        }
    }
}

/// The middle wave, and the total pressure on both its sides.
#[derive(Clone, Copy)]
struct Contact<'a> {
    speed: Formula<'a>,
    pressure: Formula<'a>,
}

/// The velocity and the field between the two Alfvén waves. `sign` is that of the field across the face.
fn between<'a>([lower, upper]: [Region<'a>; 2], sign: Formula<'a>) -> [Triple<'a>; 2] {
    let lower_root = lower.density.sqrt();
    let upper_root = upper.density.sqrt();
    let mut velocity = lower.velocity;
    let mut field = lower.field;
    for k in 1..3 {
        let kick = sign * (upper.field[k] - lower.field[k]);
        let twist = sign * lower_root * upper_root * (upper.velocity[k] - lower.velocity[k]);
        velocity[k] =
            (lower_root * lower.velocity[k] + upper_root * upper.velocity[k] + kick) / (lower_root + upper_root);
        field[k] = (lower_root * upper.field[k] + upper_root * lower.field[k] + twist) / (lower_root + upper_root);
    }
    [velocity, field]
}

impl Newtonian {
    fn gamma<'a>(&self, beside: Formula<'a>) -> Formula<'a> {
        beside.parameter("gamma", self.gamma)
    }

    fn fast_speed<'a>(&self, gas: Primitive<'a>, axis: usize) -> Formula<'a> {
        let sound = self.gamma(gas.pressure) * gas.pressure;
        let squared = gas.field.map(|field| field * field);
        let along_face = squared[(axis + 1) % 3] + squared[(axis + 2) % 3];
        let magnetic = squared[axis] + along_face;
        let root = ((magnetic - sound).pow(2) + 4.0 * sound * along_face).sqrt();
        (0.5 * (magnetic + sound + root) / gas.density).sqrt()
    }
}

impl Physics for Newtonian {
    fn conserved<'a>(&self, gas: Primitive<'a>, at: Place<'a>) -> Conserved<'a> {
        let Energies { kinetic, magnetic, .. } = self.energies(gas, at);
        Conserved {
            mass: gas.density,
            momentum: gas.velocity.map(|velocity| gas.density * velocity),
            energy: gas.pressure / (self.gamma(gas.pressure) - 1.0) + kinetic + magnetic,
        }
    }

    /// Where only the pressure fails, mass and momentum are kept.
    fn recover<'a>(&self, conserved: Conserved<'a>, earlier: Primitive<'a>, at: Place<'a>) -> Recovery<'a> {
        let Conserved { mass, momentum, energy } = conserved;
        let velocity = momentum.map(|momentum| momentum / mass);
        let kinetic = 0.5 * dot(momentum, velocity);
        let pressure = (self.gamma(mass) - 1.0) * (energy - kinetic - self.magnetic_pressure(earlier, at));
        let has_mass = mass.is_over(0.0) & kinetic.is_under(HUGE);
        let has_pressure = has_mass & pressure.is_over(0.0) & pressure.is_under(HUGE);
        let gas = Primitive {
            density: has_mass.choose(mass, earlier.density),
            velocity: from_fn(|axis| has_mass.choose(velocity[axis], earlier.velocity[axis])),
            pressure: has_pressure.choose(pressure, earlier.pressure),
            field: earlier.field,
        };
        Recovery { gas, was_changed: !has_pressure }
    }

    fn floors<'a>(&self, gas: Primitive<'a>, _: Place<'a>) -> [Formula<'a>; 2] {
        self.floors.beside(gas.density)
    }

    fn flux<'a>(&self, sides: [Primitive<'a>; 2], axis: usize, at: Place<'a>) -> Flux<'a> {
        let turned = |vector: Triple<'a>| from_fn(|k| vector[(axis + k) % 3]);
        let outer = sides.map(|gas| Region {
            density: gas.density,
            velocity: turned(gas.velocity),
            field: turned(gas.field),
            energy: self.conserved(gas, at).energy,
        });
        let pressures = sides.map(|gas| gas.pressure + self.magnetic_pressure(gas, at));
        let speeds = sides.map(|gas| gas.velocity[axis]);
        let fast = sides.map(|gas| self.fast_speed(gas, axis));
        let waves = [(speeds[0] - fast[0]).min(speeds[1] - fast[1]), (speeds[0] + fast[0]).max(speeds[1] + fast[1])];
        let swept = [0, 1].map(|side| outer[side].density * (waves[side] - speeds[side]));
        let speed =
            (swept[1] * speeds[1] - swept[0] * speeds[0] + (pressures[0] - pressures[1])) / (swept[1] - swept[0]);
        let pressure_from = |side: usize| pressures[side] + swept[side] * (speed - speeds[side]);
        let contact = Contact { speed, pressure: 0.5 * (pressure_from(0) + pressure_from(1)) };
        let middle = [0, 1].map(|side| outer[side].behind(waves[side], pressures[side], contact));
        let across = outer[0].field[0];
        let sign = across.is_under(0.0).choose(-1.0, 1.0);
        let [velocity, field] = between(middle, sign);

        // From the side that the gas comes from, each wave that has passed the face adds its jump.
        let is_from_below = !speed.is_under(0.0);
        let outwards = is_from_below.choose(-1.0, 1.0);
        let passed = |wave: Formula<'a>| outwards * (outwards * wave).max(0.0);
        let own_outer = Region::either(is_from_below, outer);
        let own_middle = Region::either(is_from_below, middle);
        let root = own_middle.density.sqrt();
        let exchange = sign * root * (dot(own_middle.velocity, own_middle.field) - dot(velocity, field));
        let inner = Region { velocity, field, energy: own_middle.energy + outwards * exchange, ..own_middle };
        let fast_wave = passed(is_from_below.choose(waves[0], waves[1]));
        let alfven_wave = passed(speed + outwards * across.abs() / root);
        let plain = own_outer.flux(is_from_below.choose(pressures[0], pressures[1]));
        let [outer, middle, inner] = [own_outer, own_middle, inner].map(|region| region.conserved());
        let [mass, x, y, z, energy, by, bz] =
            from_fn(|k| plain[k] + fast_wave * (middle[k] - outer[k]) + alfven_wave * (inner[k] - middle[k]));

        let turned_back = |vector: Triple<'a>| from_fn(|k| vector[(k + 3 - axis) % 3]);
        Flux {
            conserved: Conserved { mass, momentum: turned_back([x, y, z]), energy },
            field: turned_back([mass.constant(0.0), by, bz]),
            mass_scale: swept[1] - swept[0],
        }
    }

    fn fastest<'a>(&self, gas: Primitive<'a>, axis: usize, _: Place<'a>) -> Formula<'a> {
        gas.velocity[axis].abs() + self.fast_speed(gas, axis)
    }

    fn energies<'a>(&self, gas: Primitive<'a>, at: Place<'a>) -> Energies<'a> {
        Energies {
            kinetic: 0.5 * gas.density * dot(gas.velocity, gas.velocity),
            magnetic: self.magnetic_pressure(gas, at),
            rest: gas.density.constant(0.0),
        }
    }

    fn magnetic_pressure<'a>(&self, gas: Primitive<'a>, _: Place<'a>) -> Formula<'a> {
        0.5 * dot(gas.field, gas.field)
    }
}
