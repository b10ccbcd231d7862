//! The right answer: all pairs, in f64.

use glam::{DVec3, Vec3};

use super::{Neighbours, PairRule, Particles};
use crate::patterns::Difference;
use crate::random::Stream;

/// Pair visits that one check may cost.
const BUDGET: u64 = 200_000_000;
/// Rounding grows chaotically, so a check follows no more steps than this.
const MOST_STEPS: u64 = 10;
const SAMPLE: u64 = 256;

fn vectors(values: &[[f32; 4]]) -> Vec<DVec3> {
    values.iter().map(|value| Vec3::from_slice(value).as_dvec3()).collect()
}

fn nearest<R>(world: &Neighbours<R>, offset: DVec3) -> DVec3 {
    let size = Vec3::from(world.size).as_dvec3();
    offset - size * (offset / size).round()
}

fn force<R: PairRule>(world: &Neighbours<R>, positions: &[DVec3], own: usize) -> DVec3 {
    let others = positions.iter().enumerate().filter(|&(other, _)| other != own);
    let offsets = others.map(|(_, position)| nearest(world, positions[own] - *position));
    let within = offsets.filter(|offset| offset.length_squared() < f64::from(world.cutoff).powi(2));
    within.map(|offset| offset.normalize() * world.rule.exact_force(offset.length())).sum()
}

pub fn steps_per_check(count: u32) -> u64 {
    (BUDGET / u64::from(count).pow(2).max(1)).clamp(2, MOST_STEPS + 1) - 1
}

/// Follows every particle if that is affordable. Otherwise follows a sample for one step, taking the new positions of
/// their neighbours from `after`.
pub fn check<R: PairRule>(world: &Neighbours<R>, before: &Particles, after: &Particles, steps: u64) -> Difference {
    let count = before.positions.len();
    let sampled = steps == 1 && 2 * (count as u64).pow(2) > BUDGET;
    let followed: Vec<usize> = if sampled {
        let size = (BUDGET / (2 * count as u64)).clamp(8, SAMPLE);
        let drawn = (0..size).map(|k| Stream::new(0, 0).below(k, count as u32) as usize);
        drawn.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
    } else {
        (0..count).collect()
    };
    let (mut positions, mut velocities) = (vectors(&before.positions), vectors(&before.velocities));
    let (got_positions, got_velocities) = (vectors(&after.positions), vectors(&after.velocities));
    let dt = f64::from(world.dt);
    let kicks = |positions: &[DVec3]| -> Vec<DVec3> {
        followed.iter().map(|&i| force(world, positions, i) * 0.5 * dt / f64::from(before.velocities[i][3])).collect()
    };
    let mut kick = kicks(&positions);
    for _ in 0..steps {
        for (&i, kick) in followed.iter().zip(&kick) {
            velocities[i] += *kick;
            positions[i] += velocities[i] * dt;
        }
        kick = kicks(if sampled { &got_positions } else { &positions });
        followed.iter().zip(&kick).for_each(|(&i, kick)| velocities[i] += *kick);
    }

    // Velocities show wrong forces. Positions are held to the same scale, less what f32 cannot resolve in this box.
    let resolution = 4.0 * f64::from(f32::EPSILON * Vec3::from(world.size).max_element()) * steps as f64;
    let (mut error, mut change) = (0.0, 0.0);
    for &i in &followed {
        let astray = (nearest(world, got_positions[i] - positions[i]).length() - resolution).max(0.0);
        error += got_velocities[i].distance_squared(velocities[i]) + (astray / (dt * steps as f64)).powi(2);
        let start = Vec3::from_slice(&before.velocities[i]).as_dvec3();
        change += velocities[i].distance_squared(start) + 1e-4 * start.length_squared();
    }
    // On a lattice at rest the forces cancel, and only their size at half the cutoff can give a scale.
    let mass = f64::from(before.velocities.first().map_or(1.0, |velocity| velocity[3]));
    change += followed.len() as f64 * (0.1 * world.rule.exact_force(0.5 * f64::from(world.cutoff)) * dt / mass).powi(2);
    let error = if error == 0.0 { 0.0 } else { (error / change).sqrt() };
    Difference { error, tolerance: 2e-3, measure: "relative error in the change of velocity", sampled }
}
