//! The right answer: every neighbour of every cell, one at a time, in integers or f64.

use rayon::prelude::*;

use super::{Cells, Counts, FieldRule, MOST_CHANNELS, Rule, Stencil};
use crate::patterns::Difference;
use crate::random::Stream;

/// Neighbour visits that one check may cost.
const BUDGET: u64 = 400_000_000;
/// The side of a sampled window, and the most windows in a sample.
const WINDOW: u32 = 48;
const WINDOWS: u64 = 64;
/// The relative error that f16 operands may leave in a step of a field.
const FIELD_TOLERANCE: f64 = 1e-3;

type Exact = [f64; MOST_CHANNELS];
type Terms = [[f64; 2]; MOST_CHANNELS];

/// A rectangle of the world, which may hang over its edges.
struct Patch<T> {
    corner: [i64; 2],
    size: [i64; 2],
    cells: Vec<T>,
}

impl<T: Copy> Patch<T> {
    fn new(corner: [i64; 2], size: [i64; 2], cell: impl Fn(i64, i64) -> T) -> Self {
        let places = (0..size[1]).flat_map(|y| (0..size[0]).map(move |x| (x + corner[0], y + corner[1])));
        Self { corner, size, cells: places.map(|(x, y)| cell(x, y)).collect() }
    }

    /// The same rectangle with `by` more cells on every side.
    fn grown<U: Copy>(&self, by: i64, cell: impl Fn(i64, i64) -> U) -> Patch<U> {
        Patch::new(self.corner.map(|at| at - by), self.size.map(|side| side + 2 * by), cell)
    }

    fn at(&self, x: i64, y: i64) -> T {
        self.cells[((y - self.corner[1]) * self.size[0] + x - self.corner[0]) as usize]
    }
}

/// The cell of the world at these coordinates, if there is one.
fn locate(stencil: &Stencil, x: i64, y: i64) -> Option<(u32, u32)> {
    let [width, height] = stencil.size.map(i64::from);
    let inside = stencil.periodic || ((0..width).contains(&x) && (0..height).contains(&y));
    inside.then(|| (x.rem_euclid(width) as u32, y.rem_euclid(height) as u32))
}

fn read(stencil: &Stencil, cells: &Cells, x: i64, y: i64) -> Exact {
    locate(stencil, x, y).map_or(Exact::default(), |(x, y)| cells.get(x, y).map(f64::from))
}

fn neighbourhood(stencil: &Stencil) -> Vec<(i64, i64, f64)> {
    let radius = stencil.weights.radius() as i32;
    let offsets = (-radius..=radius).flat_map(|dy| (-radius..=radius).map(move |dx| (dx, dy)));
    let weighted = offsets.map(|(dx, dy)| (dx.into(), dy.into(), stencil.weights.at(dx, dy).into()));
    weighted.filter(|&(_, _, weight)| weight != 0.0).collect()
}

/// The number of cells in `got` that are not what `steps` steps make of `before`.
fn wrong_cells(stencil: &Stencil, rule: &Counts, before: &Cells, got: &Patch<Exact>, steps: u64) -> usize {
    let (radius, mut offsets) = (i64::from(stencil.weights.radius()), neighbourhood(stencil));
    offsets.retain(|&(dx, dy, _)| (dx, dy) != (0, 0));
    let mut patch = got.grown(radius * steps as i64, |x, y| read(stencil, before, x, y)[0] as u8);
    for _ in 0..steps {
        patch = patch.grown(-radius, |x, y| {
            let count = offsets.iter().filter(|(dx, dy, _)| patch.at(x + dx, y + dy) == 1).count() as u32;
            match patch.at(x, y) {
                _ if locate(stencil, x, y).is_none() => 0,
                0 => rule.birth.iter().any(|range| range.contains(&count)).into(),
                1 if rule.survival.iter().any(|range| range.contains(&count)) => 1,
                state => ((u32::from(state) + 1) % rule.states) as u8,
            }
        });
    }
    patch.cells.iter().zip(&got.cells).filter(|&(&expected, got)| f64::from(expected) != got[0]).count()
}

/// For each channel, the squared error of `got` after at most one step, and the squared size of the cells before and after it.
///
/// Cells whose sum lies within the tolerance of a jump in the rule are left out: either side of it is right.
fn field_error(stencil: &Stencil, rule: &dyn FieldRule, before: &Cells, got: &Patch<Exact>, steps: u64) -> Terms {
    let offsets = neighbourhood(stencil);
    let start = got.grown(stencil.weights.radius().into(), |x, y| read(stencil, before, x, y));
    let squared = |of: &dyn Fn(usize) -> f64| (0..MOST_CHANNELS).map(|channel| of(channel).powi(2)).sum::<f64>();
    let terms = got.grown(0, |x, y| {
        let own = start.at(x, y);
        let sums = offsets.iter().fold(Exact::default(), |sums, (dx, dy, weight)| {
            let neighbour = start.at(x + dx, y + dy);
            std::array::from_fn(|channel| sums[channel] + weight * neighbour[channel])
        });
        let next = |nudge: f64| if steps == 0 { own } else { rule.exact(own, sums.map(|sum| sum * (1.0 + nudge))) };
        let [below, expected, above] = [-FIELD_TOLERANCE, 0.0, FIELD_TOLERANCE].map(next);
        if squared(&|channel| below[channel] + above[channel] - 2.0 * expected[channel])
            > 25.0 * FIELD_TOLERANCE.powi(2)
        {
            return Terms::default();
        }
        std::array::from_fn(|channel| {
            [got.at(x, y)[channel] - expected[channel], expected[channel].max(own[channel])].map(|term| term * term)
        })
    });
    terms.cells.into_iter().fold(Terms::default(), add)
}

fn add(a: Terms, b: Terms) -> Terms {
    std::array::from_fn(|channel| [0, 1].map(|k| a[channel][k] + b[channel][k]))
}

/// The neighbour visits, at most, that following a rectangle for `steps` steps costs.
fn cost(stencil: &Stencil, size: [u32; 2], steps: u64) -> u64 {
    let grown = size.map(|side| u64::from(side) + 2 * u64::from(stencil.weights.radius()) * steps.saturating_sub(1));
    grown[0] * grown[1] * steps.max(1) * u64::from(stencil.weights.support() + 20)
}

pub fn steps_per_check(stencil: &Stencil) -> u64 {
    // An odd number past sixteen exercises both the kernel that takes many steps at once and the one that takes one.
    // Rounding in a field grows from step to step, so there each step is checked from the backend's own last.
    let affordable =
        |&steps: &u64| matches!(stencil.rule, Rule::Counts(_)) && 8 * cost(stencil, [WINDOW; 2], steps) <= BUDGET;
    [17, 3].into_iter().find(affordable).unwrap_or(1)
}

/// The whole world if that is affordable. Otherwise windows: in its corners, and then by turns around something that
/// is not zero, and anywhere.
fn windows(stencil: &Stencil, before: &Cells, steps: u64) -> Vec<([u32; 2], [u32; 2])> {
    if cost(stencil, stencil.size, steps) <= BUDGET {
        return vec![([0, 0], stencil.size)];
    }
    let size = stencil.size.map(|side| side.min(WINDOW));
    let [x, y] = [0, 1].map(|axis| stencil.size[axis] - size[axis]);
    let stream = Stream::new(0, 0);
    let scattered = (0..).map(|k| {
        let [left, top] = [stream.below(2 * k, x + 1), stream.below(2 * k + 1, y + 1)];
        let found = (k % 2 == 0).then(|| before.first_from_row(top)).flatten();
        found.map_or([left, top], |[column, row]| {
            [column.saturating_sub(WINDOW / 4).min(x), row.saturating_sub(WINDOW / 4).min(y)]
        })
    });
    let corners = [[0, 0], [x, y]].into_iter().chain(scattered);
    let count = (BUDGET / cost(stencil, size, steps)).clamp(3, WINDOWS);
    corners.take(count as usize).map(|corner| (corner, size)).collect()
}

pub fn check(stencil: &Stencil, before: &Cells, after: &Cells, steps: u64) -> Difference {
    let windows = windows(stencil, before, steps);
    let sampled = windows.len() > 1;
    let patches = windows.par_iter().map(|(corner, size)| {
        Patch::new(corner.map(i64::from), size.map(i64::from), |x, y| read(stencil, after, x, y))
    });
    match &stencil.rule {
        Rule::Counts(rule) => {
            let wrong: usize = patches.map(|got| wrong_cells(stencil, rule, before, &got, steps)).sum();
            Difference { error: wrong as f64, tolerance: 0.0, measure: "cells that differ", sampled }
        }
        Rule::Field(rule) => {
            let terms: Vec<_> = patches.map(|got| field_error(stencil, &**rule, before, &got, steps)).collect();
            let channels = terms.into_iter().fold(Terms::default(), add);
            let errors = channels.map(|terms| Difference::relative_l2([terms.map(f64::sqrt)]).abs());
            let error = errors.into_iter().max_by(f64::total_cmp).unwrap_or_default();
            Difference { error, tolerance: FIELD_TOLERANCE, measure: "relative L2 error of a step", sampled }
        }
    }
}
