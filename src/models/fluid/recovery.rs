//! Relativistic primitive variables from conserved ones, after Kastaun, Kalinani and Ciolfi (2021).
//!
//! All follows from μ, the inverse of the Lorentz factor times the specific enthalpy. It is the only root of one function between
//! 0 and 1, whatever the conserved variables are. A fixed number of secant steps finds it, so that all cells keep in step.

use std::array::from_fn;

use super::metric::Metric;
use crate::formula::Formula;
use crate::patterns::flow::{Conserved, HUGE, Primitive, Recovery, Triple, dot};

const SECANT_STEPS: usize = 7;
/// The most that the function may be left at, as a share of μ.
const LARGEST_RESIDUAL: f64 = 1e-3;

/// Momentum and energy are for a unit of mass, and the field for its root.
pub struct Inversion<'a> {
    mass: Formula<'a>,
    energy: Formula<'a>,
    momentum: Triple<'a>,
    field: Triple<'a>,
    squared_momentum: Formula<'a>,
    squared_field: Formula<'a>,
    alignment: Formula<'a>,
    gamma: Formula<'a>,
    greatest_squared_speed: f64,
}

/// What one value of μ implies.
struct Trial<'a> {
    residual: Formula<'a>,
    /// Before the limit on it.
    squared_speed: Formula<'a>,
    lorentz: Formula<'a>,
    /// For a unit of mass.
    heat: Formula<'a>,
}

impl<'a> Inversion<'a> {
    pub fn new(
        local: Conserved<'a>,
        field: Triple<'a>,
        metric: &Metric<'a>,
        gamma: Formula<'a>,
        greatest_squared_speed: f64,
    ) -> Self {
        let lowered = local.momentum.map(|momentum| momentum / local.mass);
        let momentum = metric.raised(lowered);
        let field = field.map(|field| field / local.mass.sqrt());
        Self {
            mass: local.mass,
            energy: local.energy / local.mass,
            squared_momentum: dot(lowered, momentum),
            squared_field: metric.squared(field),
            alignment: dot(lowered, field),
            momentum,
            field,
            gamma,
            greatest_squared_speed,
        }
    }

    /// The gas's share of the inertia across the field.
    fn share(&self, mu: Formula<'a>) -> Formula<'a> {
        1.0 / (1.0 + mu * self.squared_field)
    }

    fn trial(&self, mu: Formula<'a>) -> Trial<'a> {
        let share = self.share(mu);
        let momentum = share * (share * self.squared_momentum + mu * (1.0 + share) * self.alignment.pow(2));
        let crossing = self.squared_field * self.squared_momentum - self.alignment.pow(2);
        let energy = self.energy - 0.5 * self.squared_field - 0.5 * (mu * share).pow(2) * crossing;
        let squared_speed = mu * mu * momentum;
        let limited =
            squared_speed.min(self.squared_momentum / (1.0 + self.squared_momentum)).min(self.greatest_squared_speed);
        let lorentz = 1.0 / (1.0 - limited).sqrt();
        let rest = energy - mu * momentum;
        let heat = (lorentz * rest + limited * lorentz * lorentz / (1.0 + lorentz)).max(0.0);
        let inertia = (1.0 + self.gamma * heat) * (1.0 / lorentz).max((1.0 + rest) / (1.0 + heat));
        Trial { residual: mu - 1.0 / (inertia + mu * momentum), squared_speed, lorentz, heat }
    }

    /// A step that would leave the bracket halves it instead. Near the root, rounding throws the steps about, so the best is kept.
    fn root(&self, guess: Formula<'a>) -> Formula<'a> {
        let mut low = guess.constant(0.0);
        let mut high = guess.constant(1.0);
        let mut mu = guess.min(1.0);
        let mut residual = self.trial(mu).residual;
        let mut slope = guess.constant(1.0);
        let mut best = mu;
        let mut least = residual.abs();
        for _ in 0..SECANT_STEPS {
            low = residual.is_under(0.0).choose(mu, low);
            high = residual.is_under(0.0).choose(high, mu);
            let secant = (mu - residual / slope).min(1.0);
            let is_within = secant.is_over(low) & !secant.is_over(high);
            let next = is_within.choose(secant, 0.5 * (low + high));
            let next_residual = self.trial(next).residual;
            slope = (next_residual - residual) / (next - mu);
            mu = next;
            residual = next_residual;
            best = residual.abs().is_under(least).choose(mu, best);
            least = residual.abs().is_under(least).choose(residual.abs(), least);
        }
        best
    }

    /// Without a root the gas stays as it was `earlier`. One that is too fast is slowed.
    pub fn solve(&self, guess: Formula<'a>, earlier: Primitive<'a>) -> Recovery<'a> {
        let mu = self.root(guess);
        let Trial { residual, squared_speed, lorentz, heat } = self.trial(mu);
        let is_too_fast = squared_speed.is_over(self.greatest_squared_speed);
        let scale = lorentz
            * mu
            * self.share(mu)
            * is_too_fast.choose((self.greatest_squared_speed / squared_speed).sqrt(), 1.0);
        let density = self.mass / lorentz;
        let is_solved = self.mass.is_over(0.0)
            & residual.abs().is_under(LARGEST_RESIDUAL * mu)
            & (self.energy.abs() + self.squared_momentum).is_under(HUGE);
        let velocity = |k: usize| scale * (self.momentum[k] + mu * self.alignment * self.field[k]);
        let gas = Primitive {
            density: is_solved.choose(density, earlier.density),
            velocity: from_fn(|k| is_solved.choose(velocity(k), earlier.velocity[k])),
            pressure: is_solved.choose((self.gamma - 1.0) * density * heat, earlier.pressure),
            field: earlier.field,
        };
        Recovery { gas, was_changed: !is_solved | is_too_fast }
    }
}
