//! The right answer: every neighbour of every cell, one at a time.

use rayon::prelude::*;

use super::{Cells, Stencil};
use crate::patterns::Difference;
use crate::random::Stream;

/// Neighbour visits that one check may cost.
const BUDGET: u64 = 400_000_000;
/// The side of a sampled window, and the most windows in a sample.
const WINDOW: u32 = 48;
const WINDOWS: u64 = 64;

/// A rectangle of the world, which may hang over its edges.
struct Patch {
    corner: [i64; 2],
    size: [i64; 2],
    cells: Vec<u8>,
}

impl Patch {
    fn new(corner: [i64; 2], size: [i64; 2], cell: impl Fn(i64, i64) -> u8) -> Self {
        let places = (0..size[1]).flat_map(|y| (0..size[0]).map(move |x| (x + corner[0], y + corner[1])));
        Self { corner, size, cells: places.map(|(x, y)| cell(x, y)).collect() }
    }

    fn at(&self, x: i64, y: i64) -> u8 {
        self.cells[((y - self.corner[1]) * self.size[0] + x - self.corner[0]) as usize]
    }
}

/// The cell of the world at these coordinates, if there is one.
fn locate(stencil: &Stencil, x: i64, y: i64) -> Option<(u32, u32)> {
    let [width, height] = stencil.size.map(i64::from);
    let inside = stencil.periodic || ((0..width).contains(&x) && (0..height).contains(&y));
    inside.then(|| (x.rem_euclid(width) as u32, y.rem_euclid(height) as u32))
}

/// One step. The result is smaller than `patch` by the radius on every side.
fn step(stencil: &Stencil, patch: &Patch) -> Patch {
    let (rule, radius) = (&stencil.rule, stencil.weights.radius() as i32);
    let offsets: Vec<(i64, i64)> = (-radius..=radius)
        .flat_map(|dy| (-radius..=radius).map(move |dx| (dx, dy)))
        .filter(|&(dx, dy)| (dx, dy) != (0, 0) && stencil.weights.at(dx, dy) != 0.0)
        .map(|(dx, dy)| (dx.into(), dy.into()))
        .collect();
    let radius = i64::from(radius);
    Patch::new(patch.corner.map(|at| at + radius), patch.size.map(|side| side - 2 * radius), |x, y| {
        let count = offsets.iter().filter(|(dx, dy)| patch.at(x + dx, y + dy) == 1).count() as u32;
        match patch.at(x, y) {
            _ if locate(stencil, x, y).is_none() => 0,
            0 => rule.birth.iter().any(|range| range.contains(&count)).into(),
            1 if rule.survival.iter().any(|range| range.contains(&count)) => 1,
            state => ((u32::from(state) + 1) % rule.states) as u8,
        }
    })
}

/// The neighbour visits, at most, that following a rectangle for `steps` steps costs.
fn cost(stencil: &Stencil, size: [u32; 2], steps: u64) -> u64 {
    let grown = size.map(|side| u64::from(side) + 2 * u64::from(stencil.weights.radius()) * steps.saturating_sub(1));
    grown[0] * grown[1] * steps * u64::from(stencil.weights.support() + 20)
}

pub fn steps_per_check(stencil: &Stencil) -> u64 {
    // An odd number past sixteen exercises both the kernel that takes many steps at once and the one that takes one.
    [17, 3].into_iter().find(|&steps| 8 * cost(stencil, [WINDOW; 2], steps) <= BUDGET).unwrap_or(1)
}

/// The whole world if that is affordable. Otherwise windows, of which the first lie in its corners.
fn windows(stencil: &Stencil, steps: u64) -> Vec<([u32; 2], [u32; 2])> {
    if cost(stencil, stencil.size, steps) <= BUDGET {
        return vec![([0, 0], stencil.size)];
    }
    let size = stencil.size.map(|side| side.min(WINDOW));
    let [x, y] = [0, 1].map(|axis| stencil.size[axis] - size[axis]);
    let stream = Stream::new(0, 0);
    let scattered = (0..).map(|k| [stream.below(2 * k, x + 1), stream.below(2 * k + 1, y + 1)]);
    let corners = [[0, 0], [x, y], [x / 2, y / 2], [x, 0], [0, y]].into_iter().chain(scattered);
    let count = (BUDGET / cost(stencil, size, steps)).clamp(3, WINDOWS);
    corners.take(count as usize).map(|corner| (corner, size)).collect()
}

pub fn check(stencil: &Stencil, before: &Cells, after: &Cells, steps: u64) -> Difference {
    let reach = i64::from(stencil.weights.radius()) * steps as i64;
    let read = |cells: &Cells, x, y| locate(stencil, x, y).map_or(0, |(x, y)| cells.get(x, y));
    let windows = windows(stencil, steps);
    let wrong = windows.par_iter().map(|(corner, size)| {
        let (corner, size) = (corner.map(i64::from), size.map(i64::from));
        let start =
            Patch::new(corner.map(|at| at - reach), size.map(|side| side + 2 * reach), |x, y| read(before, x, y));
        let expected = (0..steps).fold(start, |patch, _| step(stencil, &patch));
        let got = Patch::new(corner, size, |x, y| read(after, x, y));
        expected.cells.iter().zip(&got.cells).filter(|(expected, got)| expected != got).count()
    });
    let wrong: usize = wrong.sum();
    Difference { error: wrong as f64, tolerance: 0.0, measure: "cells that differ", sampled: windows.len() > 1 }
}
