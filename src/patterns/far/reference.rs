//! The right answer: direct summation over every other body, and a leapfrog step, in f64.

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::{Bodies, Far};
use crate::patterns::{Difference, sample};

/// Pairs that one check may cost, and the fewest bodies that it follows.
const BUDGET: usize = 200_000_000;
const FEWEST: usize = 256;
/// A change is measured against itself and this share of the value, which leaves room for rounding to f32.
const ROUNDING: f64 = 2e-4;

fn vector(value: &[f32; 4]) -> DVec3 {
    Vec3::from_slice(value).as_dvec3()
}

fn acceleration(far: &Far, bodies: &Bodies, id: usize) -> DVec3 {
    let (own, softening) = (vector(&bodies.positions[id]), f64::from(far.softening));
    let pull = |other: &[f32; 4]| {
        let offset = vector(other) - own;
        let squared = offset.length_squared() + softening * softening;
        offset * (f64::from(other[3]) / (squared * squared.sqrt()))
    };
    f64::from(far.gravity) * bodies.positions.iter().map(pull).sum::<DVec3>()
}

fn followed(far: &Far) -> Vec<usize> {
    sample(far.count as usize, (BUDGET / far.count as usize).max(FEWEST))
}

/// The relative L2 error and the median relative error of the accelerations.
fn compare(ids: &[usize], bodies: &Bodies, exact: &[DVec3]) -> [f64; 2] {
    let terms =
        || ids.iter().zip(exact).map(|(&id, &exact)| [vector(&bodies.pulls[id]).distance(exact), exact.length()]);
    let mut each: Vec<f64> = terms().map(|term| Difference::relative_l2([term])).collect();
    [Difference::relative_l2(terms()), *each.select_nth_unstable_by(ids.len() / 2, f64::total_cmp).1]
}

pub fn check(far: &Far, before: &Bodies, after: &Bodies, steps: u64) -> Difference {
    let (ids, dt) = (followed(far), f64::from(far.dt) * steps as f64);
    let [first, last] =
        [before, after].map(|bodies| ids.par_iter().map(|&id| acceleration(far, bodies, id)).collect::<Vec<_>>());
    let change_error = |from: &[[f32; 4]], to: &[[f32; 4]], change: &dyn Fn(usize) -> DVec3| {
        Difference::relative_l2(ids.iter().enumerate().map(|(k, &id)| {
            let (from, to) = (vector(&from[id]), vector(&to[id]));
            [to.distance(from + change(k)), change(k).length() + ROUNDING * from.length()]
        }))
    };
    let drift = |k: usize| dt * (vector(&before.velocities[ids[k]]) + dt / 2.0 * first[k]);
    let kick = |k: usize| dt / 2.0 * (first[k] + last[k]);
    let [all, median] = compare(&ids, after, &last);
    let parts = [
        (all, 2e-3, "relative L2 error of the forces"),
        (median, 1e-3, "median relative error of a force"),
        (change_error(&before.positions, &after.positions, &drift), 1e-3, "relative L2 error of a move"),
        (change_error(&before.velocities, &after.velocities, &kick), 2e-3, "relative L2 error of a kick"),
    ];
    let sampled = ids.len() < far.count as usize;
    Difference::of_all(parts.map(|(error, tolerance, measure)| Difference { error, tolerance, measure, sampled }))
}
