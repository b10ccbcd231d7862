//! A step as sweeps: van Leer's predictor and corrector with constrained transport, after Stone and Gardiner (2009).
//!
//! The predictor goes half a step with the cells' own values at the faces. The corrector goes the whole step with fluxes from a
//! linear reconstruction of that. Each finds the fluxes, the electric field along the edges, the faces' field, and then the cells.

use std::array::from_fn;

use glam::IVec3;

use super::geometry::INSIDE;
use super::planes::{FACES, MASS, OF_STATE};
use super::state::FASTEST_RATE;
use super::sweep::{Source, Store, Sweep, Sweeper};
use super::{Conserved, Geometry, Grid, HUGE, Physics, Place, Primitive, Recovery, Stir, Triple, dot};
use crate::formula::{Builder, Formula};

/// Among the fluxes of one axis, after those of the conserved variables: those of the two fields along the face, and the share
/// of the gas that comes from below.
const FIELD_FLUXES: usize = 5;
const FROM_BELOW: usize = 7;
const FLUXES_OF_AXIS: usize = 8;
/// The gas comes wholly from one side once it is faster than about the fastest wave over this.
const UPWIND_SHARPNESS: f64 = 256.0;

#[derive(Clone, Copy)]
struct Stage {
    from: Store,
    to: Store,
    share_of_step: f64,
}

const PREDICTOR: Stage = Stage { from: Store::State, to: Store::Halfway, share_of_step: 0.5 };
const CORRECTOR: Stage = Stage { from: Store::Halfway, to: Store::State, share_of_step: 1.0 };
/// What each stage leaves, whose ghosts must then be filled.
pub const OUTCOMES: [Store; 2] = [PREDICTOR.to, CORRECTOR.to];

pub struct Scheme {
    pub stages: [Vec<Sweep>; 2],
    /// Writes what `Totals` are made from, in place of the fluxes.
    pub survey: Sweep,
    fixed_planes: usize,
}

/// Writes the formula of one sweep.
pub struct Author<'a> {
    pub sweeper: Sweeper<'a>,
    pub grid: &'a Grid,
    pub geometry: &'a Geometry,
    pub physics: &'a dyn Physics,
}

pub fn write(grid: &Grid, geometry: &Geometry, physics: &dyn Physics, sweep: impl FnOnce(&Author) -> Sweep) -> Sweep {
    let builder = Builder::default();
    sweep(&Author { sweeper: Sweeper::new(&builder), grid, geometry, physics })
}

/// The other two axes, in cyclic order.
pub fn across(axis: usize) -> [usize; 2] {
    [(axis + 1) % 3, (axis + 2) % 3]
}

/// Half the slope of a cell between its neighbours, by van Leer's limiter.
fn half_slope<'a>(below: Formula<'a>, own: Formula<'a>, above: Formula<'a>) -> Formula<'a> {
    let product = (own - below) * (above - own);
    product.is_over(0.0).choose(product / (above - below), 0.0)
}

impl<'a> Author<'a> {
    pub fn centre(&self, offset: IVec3) -> Place<'a> {
        self.geometry.place(&self.sweeper, offset, None)
    }

    pub fn gas(&self, store: Store, offset: IVec3) -> Primitive<'a> {
        Primitive::of(from_fn(|plane| self.sweeper.value(store.plane(plane), offset)))
    }

    pub fn inverse_width(&self, axis: usize) -> Formula<'a> {
        self.geometry.inverse_width(&self.sweeper, axis)
    }

    /// The first plane of an axis's fluxes.
    fn fluxes_of(&self, axis: usize) -> usize {
        FLUXES_OF_AXIS * self.grid.axes().iter().filter(|&&earlier| earlier < axis).count()
    }

    fn derivative(&self, store: Store, plane: usize, axis: usize) -> Formula<'a> {
        if !self.grid.has_axis(axis) {
            return self.sweeper.number(0.0);
        }
        self.sweeper.read(Source::Difference { plane: store.plane(plane), axis }) * self.inverse_width(axis)
    }

    fn fluxes(&self, stage: Stage, axis: usize) -> Sweep {
        let row = [-2, -1, 0, 1].map(|cells| self.gas(stage.from, cells * IVec3::AXES[axis]).each());
        let mut sides = [row[1], row[2]];
        if stage.from == Store::Halfway {
            sides[0] = from_fn(|k| row[1][k] + half_slope(row[0][k], row[1][k], row[2][k]));
            sides[1] = from_fn(|k| row[2][k] - half_slope(row[1][k], row[2][k], row[3][k]));
        }
        let face = self.geometry.place(&self.sweeper, IVec3::ZERO, Some(axis));
        let mut sides = sides.map(Primitive::of);
        for side in &mut sides {
            side.field[axis] = self.sweeper.own(stage.from.plane(FACES + axis)) / self.physics.volume(face);
        }
        let flux = self.physics.flux(sides, axis, face);
        let from_below = 0.5 + (UPWIND_SHARPNESS * flux.conserved.mass / flux.mass_scale).clamp(-0.5, 0.5);
        let values = flux.conserved.each().into_iter().chain(across(axis).map(|other| flux.field[other]));
        self.sweeper.finish(Store::Fluxes, (self.fluxes_of(axis)..).zip(values.chain([from_below])), None)
    }

    /// Along one axis, at a cell's lowest corner. Each of the four faces that meet there is carried to it by the slope on its
    /// upwind side, after Gardiner and Stone (2005).
    fn electric_field(&self, stage: Stage, along: usize) -> Formula<'a> {
        let [first, second] = across(along);
        let flux = |axis: usize, plane: usize, offset| {
            self.sweeper.value(Store::Fluxes.plane(self.fluxes_of(axis) + plane), offset)
        };
        let at_face = |axis: usize, offset: IVec3| {
            if axis == first { -flux(axis, FIELD_FLUXES, offset) } else { flux(axis, FIELD_FLUXES + 1, offset) }
        };
        let at_centre = |offset: IVec3| {
            let gas = self.gas(stage.from, offset);
            let drift = self.physics.drift(gas, self.centre(offset));
            self.physics.volume(self.centre(offset))
                * (drift[second] * gas.field[first] - drift[first] * gas.field[second])
        };
        let carried = |axis: usize, other: usize, side: IVec3| {
            let below = -IVec3::AXES[axis];
            let rise = |cell: IVec3| at_face(other, cell) - at_centre(cell + side);
            at_face(axis, side) + rise(IVec3::ZERO).towards(rise(below), flux(axis, FROM_BELOW, side))
        };
        let both_sides = |axis, other| carried(axis, other, IVec3::ZERO) + carried(axis, other, -IVec3::AXES[other]);
        match [first, second].map(|axis| self.grid.has_axis(axis)) {
            [true, true] => 0.25 * (both_sides(first, second) + both_sides(second, first)),
            [true, false] => at_face(first, IVec3::ZERO),
            [false, true] => at_face(second, IVec3::ZERO),
            [false, false] => self.sweeper.number(0.0),
        }
    }

    fn edges(&self, stage: Stage) -> Sweep {
        self.sweeper.finish(Store::Electric, (0..3).map(|along| (along, self.electric_field(stage, along))), None)
    }

    fn faces(&self, stage: Stage) -> Sweep {
        let dt = stage.share_of_step * self.sweeper.read(Source::TimeStep);
        let face = |axis: usize| {
            let [first, second] = across(axis);
            let curl =
                self.derivative(Store::Electric, second, first) - self.derivative(Store::Electric, first, second);
            (FACES + axis, self.sweeper.own(Store::State.plane(FACES + axis)) - dt * curl)
        };
        self.sweeper.finish(stage.to, (0..3).map(face), None)
    }

    /// The lower and the upper face across an axis.
    fn two_faces(&self, store: Store, axis: usize) -> [Formula<'a>; 2] {
        let upper = IVec3::AXES[axis] * i32::from(self.grid.has_axis(axis));
        [IVec3::ZERO, upper].map(|offset| self.sweeper.value(store.plane(FACES + axis), offset))
    }

    fn field_of_faces(&self, store: Store) -> Triple<'a> {
        let volume = self.physics.volume(self.centre(IVec3::ZERO));
        from_fn(|axis| self.two_faces(store, axis)).map(|[lower, upper]| 0.5 * (lower + upper) / volume)
    }

    /// Raises the gas to its floors, and writes it. `conserved` are those that it was recovered from.
    fn store(&self, to: Store, recovery: Recovery<'a>, conserved: Conserved<'a>) -> Sweep {
        let Recovery { mut gas, was_changed } = recovery;
        let at = self.centre(IVec3::ZERO);
        let [density, pressure] = self.physics.floors(gas, at);
        let is_floored = gas.density.is_under(density) | gas.pressure.is_under(pressure);
        gas.density = gas.density.max(density);
        gas.pressure = gas.pressure.max(pressure);
        let mut writes = Vec::from_iter((0..).zip(gas.each()));
        let mut rate = self.sweeper.number(0.0);
        if to == Store::State {
            let anew = self.physics.conserved(gas, at);
            let kept = |(new, old)| (was_changed | is_floored).choose(new, old);
            writes.extend((MASS..).zip(anew.each().into_iter().zip(conserved.each()).map(kept)));
            for axis in self.grid.axes() {
                rate = rate + self.physics.fastest(gas, axis, at) * self.inverse_width(axis);
            }
            rate = anew.energy.abs().is_under(HUGE).choose(rate, f64::from(2.0 * FASTEST_RATE));
        }
        let is_inside = self.sweeper.own(INSIDE).is_over(0.0);
        let tally = [rate, was_changed.choose(1.0, 0.0), is_floored.choose(1.0, 0.0)];
        self.sweeper.finish(to, writes, Some(tally.map(|part| is_inside.choose(part, 0.0))))
    }

    fn cells(&self, stage: Stage) -> Sweep {
        let at = self.centre(IVec3::ZERO);
        let earlier = self.gas(stage.from, IVec3::ZERO);
        let zero = self.sweeper.number(0.0);
        let sources = Conserved { mass: zero, momentum: self.physics.gravity(earlier, at), energy: zero }.each();
        let dt = stage.share_of_step * self.sweeper.read(Source::TimeStep);
        let updated = |variable: usize| {
            let outflow = |axis| self.derivative(Store::Fluxes, self.fluxes_of(axis) + variable, axis);
            let gain = sources[variable] - (outflow(0) + outflow(1) + outflow(2));
            self.sweeper.own(Store::State.plane(MASS + variable)) + dt * gain
        };
        let conserved = Conserved::of(from_fn(updated));
        let earlier = Primitive { field: self.field_of_faces(stage.to), ..earlier };
        self.store(stage.to, self.physics.recover(conserved, earlier, at), conserved)
    }

    /// Makes the whole state from its density, its pressure, its faces and this velocity.
    fn settle(&self, velocity: Triple<'a>) -> Sweep {
        let gas =
            Primitive { velocity, field: self.field_of_faces(Store::State), ..self.gas(Store::State, IVec3::ZERO) };
        let never = self.sweeper.number(1.0).is_under(0.0);
        let conserved = self.physics.conserved(gas, self.centre(IVec3::ZERO));
        self.store(Store::State, Recovery { gas, was_changed: never }, conserved)
    }

    /// For a state whose velocity is as users give it.
    pub fn begin(&self) -> Sweep {
        let given = self.gas(Store::State, IVec3::ZERO).velocity;
        self.settle(self.physics.stored_velocity(given, self.centre(IVec3::ZERO)))
    }

    /// The gas is drawn towards about its speed of sound.
    pub fn stir(&self, stir: &Stir) -> Sweep {
        let parameter = |name, value: f32| self.sweeper.parameter(name, value.into());
        let offset = |axis: usize| {
            let name = ["centre_x", "centre_y", "centre_z"][axis];
            let index = if self.grid.has_axis(axis) { Some(self.sweeper.read(Source::Index(axis))) } else { None };
            index.map_or(self.sweeper.number(0.0), |index| index + 0.5 - parameter(name, stir.centre[axis]))
        };
        let offset = from_fn(offset);
        let grip = 0.5 * (dot(offset, offset) * parameter("fading", -2.0 / stir.radius.powi(2))).exp();
        let gas = self.gas(Store::State, IVec3::ZERO);
        let speed = (gas.pressure / gas.density).sqrt();
        let wanted = |axis: usize| speed * parameter(["along_x", "along_y", "along_z"][axis], stir.direction[axis]);
        self.settle(from_fn(|axis| gas.velocity[axis].towards(wanted(axis), grip)))
    }

    fn survey(&self) -> Sweep {
        let at = self.centre(IVec3::ZERO);
        let gas = self.gas(Store::State, IVec3::ZERO);
        let conserved = Conserved::of(from_fn(|variable| self.sweeper.own(Store::State.plane(MASS + variable))));
        let energies = self.physics.energies(gas, at);
        let mut inflow = self.sweeper.number(0.0);
        if let Geometry::Polar(polar) = self.geometry {
            let is_gauged =
                self.sweeper.read(Source::Index(0)).equals(self.sweeper.parameter("gauge", polar.gauged_column()));
            inflow = is_gauged.choose(-conserved.mass * self.physics.drift(gas, at)[0] * self.inverse_width(0), 0.0);
        }
        let mut divergence = self.sweeper.number(0.0);
        let mut finest = self.sweeper.number(0.0);
        for axis in self.grid.axes() {
            let [lower, upper] = self.two_faces(Store::State, axis);
            divergence = divergence + (upper - lower) * self.inverse_width(axis);
            finest = finest.max(self.inverse_width(axis));
        }
        let summed = [conserved.mass, energies.kinetic, energies.magnetic, conserved.energy + energies.rest, inflow];
        let field = dot(gas.field, gas.field).sqrt() * self.physics.volume(at);
        let maximised = [divergence.abs() / finest, field, self.physics.magnetic_pressure(gas, at)];
        let weighted = summed.map(|density| density * self.geometry.weight(&self.sweeper));
        self.sweeper.finish(Store::Fluxes, (0..).zip(weighted.into_iter().chain(maximised)), None)
    }
}

impl Scheme {
    pub fn new(grid: &Grid, geometry: &Geometry, physics: &dyn Physics) -> Self {
        let sweep = |formula: &dyn Fn(&Author) -> Sweep| write(grid, geometry, physics, formula);
        let stage = |stage: Stage| {
            let mut sweeps =
                Vec::from_iter(grid.axes().into_iter().map(|axis| sweep(&|author| author.fluxes(stage, axis))));
            sweeps.push(sweep(&|author| author.edges(stage)));
            sweeps.push(sweep(&|author| author.faces(stage)));
            sweeps.push(sweep(&|author| author.cells(stage)));
            sweeps
        };
        Self {
            stages: [PREDICTOR, CORRECTOR].map(stage),
            survey: sweep(&|author| author.survey()),
            fixed_planes: geometry.fixed_count(),
        }
    }

    /// That a step needs.
    pub fn planes_in(&self, store: Store) -> usize {
        let written =
            self.stages.iter().flatten().filter(|sweep| sweep.target == store).flat_map(|sweep| &sweep.writes);
        match store {
            Store::State => OF_STATE,
            Store::Fixed => self.fixed_planes,
            _ => written.max().map_or(0, |last| last + 1),
        }
    }
}

impl super::Flow {
    /// A sweep that is no part of a step.
    pub(super) fn sweep(&self, formula: impl FnOnce(&Author) -> Sweep) -> Sweep {
        write(&self.grid, &self.geometry, &*self.physics, formula)
    }
}
