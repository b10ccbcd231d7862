//! The right answer: the standard library's, with floats in `total_cmp` order and their sums in f64.

use std::cmp::Ordering;

use rayon::prelude::*;

use super::{Column, Order, SORT_STEPS, Task};
use crate::gpu::Number;
use crate::patterns::Difference;

/// A float sum, or any prefix sum, is within this share of the sum of all magnitudes.
const SUM_TOLERANCE: f64 = 1e-5;
/// Comparisons that checking the range minima may cost.
const BUDGET: u64 = 1 << 30;

fn compare(number: Number, a: u32, b: u32) -> Ordering {
    match number {
        Number::U32 => a.cmp(&b),
        Number::I32 => (a as i32).cmp(&(b as i32)),
        Number::F32 => f32::from_bits(a).total_cmp(&f32::from_bits(b)),
    }
}

/// The worst error among `got`, which are the last prefix sums of `values`.
fn float_error(values: &[u32], got: &[u32]) -> f64 {
    let floats = || values.iter().map(|&bits| f64::from(f32::from_bits(bits)));
    let magnitude: f64 = floats().filter(|value| value.is_finite()).map(f64::abs).sum();
    let sums = std::iter::once(0.0).chain(floats()).scan(0.0, |sum, value| {
        *sum += value;
        Some(*sum)
    });
    let error = |(expected, &got): (f64, &u32)| match f64::from(f32::from_bits(got)) {
        got if got == expected || got.is_nan() && expected.is_nan() => 0.0,
        got if got.is_finite() && expected.is_finite() => (got - expected).abs() / magnitude,
        _ => f64::INFINITY,
    };
    sums.skip(values.len() + 1 - got.len()).zip(got).map(error).fold(0.0, f64::max)
}

/// Holds `after` against the state at `step`.
pub fn check(order: &Order, before: &Column, after: &Column, step: u32) -> Difference {
    let (number, values) = (order.number, &before.values[..]);
    let by_value = |&a: &u32, &b: &u32| compare(number, values[a as usize], values[b as usize]);
    let differing =
        |expected: &[u32], got: &[u32]| expected.iter().zip(got).filter(|(expected, got)| expected != got).count();
    let prefixes = || {
        values.iter().scan(0u32, |sum, &value| {
            *sum = sum.wrapping_add(value);
            Some(*sum)
        })
    };
    let mut sampled = false;
    let wrong = match order.task {
        _ if step == before.step => usize::from(before != after),
        Task::Sum | Task::Scan if number == Number::F32 => {
            let measure = "error over the sum of magnitudes";
            return Difference {
                error: float_error(values, &after.results),
                tolerance: SUM_TOLERANCE,
                measure,
                sampled,
            };
        }
        Task::Sum => differing(&[prefixes().last().unwrap_or(0)], &after.results),
        Task::Scan => differing(&prefixes().collect::<Vec<_>>(), &after.results),
        Task::MinMax => {
            let ends = [(0..order.count).min_by(by_value), (0..order.count).rev().max_by(by_value)];
            differing(&ends.into_iter().flatten().collect::<Vec<_>>(), &after.results)
        }
        Task::Sort { .. } => {
            let mut pairs: Vec<(u32, u32)> = values.iter().copied().zip(0..).collect();
            if step == SORT_STEPS {
                pairs.par_sort_by(|a, b| compare(number, a.0, b.0));
            } else {
                pairs.par_sort_by_key(|pair| number.ordered(pair.0) << (32 - 8 * step));
            }
            let carried: Vec<u32> =
                pairs.iter().filter_map(|pair| before.results.get(pair.1 as usize).copied()).collect();
            differing(&pairs.iter().map(|pair| pair.0).collect::<Vec<_>>(), &after.values)
                + differing(&carried, &after.results)
        }
        Task::RangeMin => {
            let cost: u64 = before.queries.iter().map(|[first, last]| u64::from(last - first + 1)).sum();
            sampled = cost > BUDGET;
            let answers = before.queries.par_iter().zip(&after.results).step_by(cost.div_ceil(BUDGET).max(1) as usize);
            answers.filter(|&(&[first, last], &got)| (first..=last).min_by(by_value) != Some(got)).count()
        }
    };
    Difference { error: wrong as f64, tolerance: 0.0, measure: "items that differ", sampled }
}
