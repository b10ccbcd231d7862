//! An ideal, perfectly conducting gas in special or general relativity, as observers at rest in space see it.
//!
//! Fluxes are HLLE's, with the wave speeds of Gammie et al. (2003). The energy that is stepped is the one at infinity, which has
//! no source, less the rest mass, which in f32 would swamp it.

use std::array::from_fn;

use super::Floors;
use super::metric::{Metric, Spacetime};
use super::recovery::Inversion;
use crate::formula::Formula;
use crate::patterns::flow::{Conserved, Energies, Flux, Physics, Place, Primitive, Recovery, Triple, dot};

/// The greatest Lorentz factor in flat space, and around a hole.
const FASTEST: [f64; 2] = [100.0, 15.0];
/// Around a hole, the magnetic pressure is at most so many times the density, and so many times the gas's pressure.
const MOST_MAGNETISED: [f64; 2] = [25.0, 2500.0];

pub struct Relativistic {
    pub gamma: f64,
    pub floors: Floors,
    pub spacetime: Spacetime,
}

/// The gas at one place, with what several formulas need of it.
struct Moving<'a> {
    gas: Primitive<'a>,
    metric: Metric<'a>,
    gamma: Formula<'a>,
    lorentz: Formula<'a>,
    velocity: Triple<'a>,
    squared_speed: Formula<'a>,
    /// The field dotted with the velocity, and the square of the field in the gas's frame.
    alignment: Formula<'a>,
    squared_own_field: Formula<'a>,
    /// For each unit of volume, in the gas's frame.
    enthalpy: Formula<'a>,
}

impl<'a> Moving<'a> {
    /// The Lorentz factor less 1, without the cancellation.
    fn excess(&self) -> Formula<'a> {
        self.metric.squared(self.gas.velocity) / (self.lorentz + 1.0)
    }

    fn total_pressure(&self) -> Formula<'a> {
        self.gas.pressure + 0.5 * self.squared_own_field
    }

    fn drift(&self) -> Triple<'a> {
        from_fn(|k| self.metric.lapse * self.velocity[k] - self.metric.shift[k])
    }

    /// With its index raised.
    fn momentum(&self) -> Triple<'a> {
        let inertia = self.enthalpy * self.lorentz.pow(2) + self.metric.squared(self.gas.field);
        from_fn(|k| inertia * self.velocity[k] - self.alignment * self.gas.field[k])
    }

    /// For each unit of proper volume.
    fn local(&self) -> Conserved<'a> {
        let mass = self.gas.density * self.lorentz;
        let heat = (self.gamma / (self.gamma - 1.0) * self.lorentz.pow(2) - 1.0) * self.gas.pressure;
        let magnetic = self.metric.squared(self.gas.field) * (1.0 + self.squared_speed) - self.alignment.pow(2);
        Conserved {
            mass,
            momentum: self.metric.lowered(self.momentum()),
            energy: mass * self.excess() + heat + 0.5 * magnetic,
        }
    }

    /// The stress across an axis, without the pressure, with its index raised.
    fn shear(&self, axis: usize) -> Triple<'a> {
        let tension = |k: usize| self.gas.field[k] / self.lorentz.pow(2) + self.alignment * self.velocity[k];
        let momentum = self.momentum();
        from_fn(|k| momentum[k] * self.velocity[axis] - tension(k) * self.gas.field[axis])
    }

    /// Takes local variables, or their fluxes, to those that are stepped.
    fn stepped(&self, local: Conserved<'a>) -> [Formula<'a>; 5] {
        let Metric { lapse, shift, volume, .. } = self.metric;
        let energy = lapse * local.energy - dot(shift, local.momentum) + (lapse - 1.0) * local.mass;
        Conserved { energy, ..local }.each().map(|value| value * volume)
    }

    fn flux(&self, axis: usize) -> [Formula<'a>; 5] {
        let Metric { lapse, shift, .. } = self.metric;
        let local = self.local();
        let mut stress = self.metric.lowered(self.shear(axis));
        stress[axis] = stress[axis] + self.total_pressure();
        let work = self.total_pressure() * self.velocity[axis] - self.alignment * self.gas.field[axis];
        self.stepped(Conserved {
            mass: local.mass * self.drift()[axis],
            momentum: from_fn(|k| lapse * stress[k] - shift[axis] * local.momentum[k]),
            energy: local.energy * self.drift()[axis] + lapse * work,
        })
    }

    /// The slowest and the fastest along an axis.
    fn waves(&self, axis: usize) -> [Formula<'a>; 2] {
        let sound = self.gamma * self.gas.pressure;
        let fast = (sound + self.squared_own_field) / (self.enthalpy + self.squared_own_field);
        let along = self.velocity[axis];
        let slowing = 1.0 - self.squared_speed * fast;
        let room = self.metric.inverse[axis][axis] * slowing - along * along * (1.0 - fast);
        let spread = (fast * room).max(0.0).sqrt() / self.lorentz;
        let middle = along * (1.0 - fast);
        [middle - spread, middle + spread].map(|speed| self.metric.lapse * speed / slowing - self.metric.shift[axis])
    }
}

impl Relativistic {
    fn moving<'a>(&self, gas: Primitive<'a>, at: Place<'a>) -> Moving<'a> {
        let metric = self.spacetime.at(at);
        let gamma = gas.density.parameter("gamma", self.gamma);
        let lorentz = (1.0 + metric.squared(gas.velocity)).sqrt();
        let velocity = gas.velocity.map(|stored| stored / lorentz);
        let alignment = dot(metric.lowered(gas.field), velocity);
        Moving {
            squared_speed: metric.squared(gas.velocity) / lorentz.pow(2),
            squared_own_field: metric.squared(gas.field) / lorentz.pow(2) + alignment.pow(2),
            enthalpy: gas.density + gamma / (gamma - 1.0) * gas.pressure,
            gas,
            metric,
            gamma,
            lorentz,
            velocity,
            alignment,
        }
    }

    fn greatest_squared_speed(&self) -> f64 {
        1.0 - FASTEST[usize::from(matches!(self.spacetime, Spacetime::Kerr { .. }))].powi(-2)
    }
}

impl Physics for Relativistic {
    fn conserved<'a>(&self, gas: Primitive<'a>, at: Place<'a>) -> Conserved<'a> {
        let moving = self.moving(gas, at);
        Conserved::of(moving.stepped(moving.local()))
    }

    fn recover<'a>(&self, conserved: Conserved<'a>, earlier: Primitive<'a>, at: Place<'a>) -> Recovery<'a> {
        let before = self.moving(earlier, at);
        let Metric { lapse, shift, volume, .. } = before.metric;
        let Conserved { mass, momentum, energy } = Conserved::of(conserved.each().map(|value| value / volume));
        let local =
            Conserved { mass, momentum, energy: (energy + dot(shift, momentum) + (1.0 - lapse) * mass) / lapse };
        let inversion =
            Inversion::new(local, earlier.field, &before.metric, before.gamma, self.greatest_squared_speed());
        inversion.solve(earlier.density / (before.enthalpy * before.lorentz), earlier)
    }

    /// Around a hole they fall as an atmosphere at rest would, and keep the field from overwhelming the gas.
    fn floors<'a>(&self, gas: Primitive<'a>, at: Place<'a>) -> [Formula<'a>; 2] {
        let [density, pressure] = self.floors.beside(gas.density);
        if let Spacetime::Flat = self.spacetime {
            return [density, pressure];
        }
        let thinning = 1.0 / (at.radius * at.radius.sqrt());
        let magnetic = self.magnetic_pressure(gas, at);
        [
            (density * thinning).max(magnetic / MOST_MAGNETISED[0]),
            (pressure * thinning / at.radius).max(magnetic / MOST_MAGNETISED[1]),
        ]
    }

    fn flux<'a>(&self, sides: [Primitive<'a>; 2], axis: usize, at: Place<'a>) -> Flux<'a> {
        let sides = sides.map(|gas| self.moving(gas, at));
        let waves = sides.each_ref().map(|side| side.waves(axis));
        let slowest = waves[0][0].min(waves[1][0]).min(0.0);
        let fastest = waves[0][1].max(waves[1][1]).max(0.0);
        let hlle = |values: [Formula<'a>; 2], fluxes: [Formula<'a>; 2]| {
            (fastest * fluxes[0] - slowest * fluxes[1] + fastest * slowest * (values[1] - values[0]))
                / (fastest - slowest)
        };
        let values = sides.each_ref().map(|side| side.stepped(side.local()));
        let fluxes = sides.each_ref().map(|side| side.flux(axis));
        let of_field = |k: usize| {
            let induction =
                |side: &Moving<'a>| side.drift()[axis] * side.gas.field[k] - side.drift()[k] * side.gas.field[axis];
            sides[0].metric.volume
                * hlle(sides.each_ref().map(|side| side.gas.field[k]), sides.each_ref().map(induction))
        };
        Flux {
            conserved: Conserved::of(from_fn(|k| hlle(values.map(|side| side[k]), fluxes.map(|side| side[k])))),
            field: from_fn(of_field),
            mass_scale: 0.5 * (values[0][0] + values[1][0]) * (fastest - slowest),
        }
    }

    fn fastest<'a>(&self, gas: Primitive<'a>, axis: usize, at: Place<'a>) -> Formula<'a> {
        let [slowest, fastest] = self.moving(gas, at).waves(axis);
        fastest.max(-slowest)
    }

    fn energies<'a>(&self, gas: Primitive<'a>, at: Place<'a>) -> Energies<'a> {
        let moving = self.moving(gas, at);
        let rest = moving.local().mass * moving.metric.volume;
        Energies {
            kinetic: rest * moving.excess(),
            magnetic: 0.5 * moving.metric.squared(gas.field) * moving.metric.volume,
            rest,
        }
    }

    fn magnetic_pressure<'a>(&self, gas: Primitive<'a>, at: Place<'a>) -> Formula<'a> {
        0.5 * self.moving(gas, at).squared_own_field
    }

    fn volume<'a>(&self, at: Place<'a>) -> Formula<'a> {
        self.spacetime.at(at).volume
    }

    /// The metric's slopes come from differentiating its formulas.
    fn gravity<'a>(&self, gas: Primitive<'a>, at: Place<'a>) -> Triple<'a> {
        let zero = gas.density.constant(0.0);
        if let Spacetime::Flat = self.spacetime {
            return [zero; 3];
        }
        let moving = self.moving(gas, at);
        let metric = &moving.metric;
        let local = moving.local();
        let force = |slope: &dyn Fn(Formula<'a>) -> Formula<'a>| {
            let mut sum =
                dot(local.momentum, metric.shift.map(slope)) - (local.energy + local.mass) * slope(metric.lapse);
            for row in 0..3 {
                let shear = moving.shear(row);
                let stress = from_fn(|k| shear[k] + moving.total_pressure() * metric.inverse[row][k]);
                sum = sum + 0.5 * metric.lapse * dot(stress, metric.space[row].map(slope));
            }
            sum * metric.volume
        };
        let outwards = force(&|part| part.derivative(at.radius));
        let southwards = force(&|part| part.derivative(at.sine) * at.cosine - part.derivative(at.cosine) * at.sine);
        [outwards, southwards, zero]
    }

    fn drift<'a>(&self, gas: Primitive<'a>, at: Place<'a>) -> Triple<'a> {
        self.moving(gas, at).drift()
    }

    fn time_dilation<'a>(&self, gas: Primitive<'a>, at: Place<'a>) -> Formula<'a> {
        let moving = self.moving(gas, at);
        moving.lorentz / moving.metric.lapse
    }

    fn three_velocity<'a>(&self, stored: Triple<'a>, at: Place<'a>) -> Triple<'a> {
        let lorentz = (1.0 + self.spacetime.at(at).squared(stored)).sqrt();
        stored.map(|component| component / lorentz)
    }

    fn stored_velocity<'a>(&self, three_velocity: Triple<'a>, at: Place<'a>) -> Triple<'a> {
        let squared = self.spacetime.at(at).squared(three_velocity).min(self.greatest_squared_speed());
        three_velocity.map(|component| component / (1.0 - squared).sqrt())
    }
}
