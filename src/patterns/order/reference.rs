//! The right answer: the standard library's, with floats in `total_cmp` order and their sums in f64.

use std::cmp::Ordering;

use rayon::prelude::*;

use super::{Column, Order, SORT_STEPS, Task};
use crate::gpu::Number;
use crate::patterns::Difference;
use crate::patterns::check::{Errors, differing};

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

/// The values and the results that `step` passes of a stable radix sort leave.
fn sorted(order: &Order, before: &Column, step: u32) -> (Vec<u32>, Vec<u32>) {
    let mut pairs: Vec<(u32, u32)> = before.values.iter().copied().zip(0..).collect();
    if step == SORT_STEPS {
        pairs.par_sort_by(|a, b| compare(order.number, a.0, b.0));
    } else {
        pairs.par_sort_by_key(|&(value, _)| order.number.ordered(value) << (32 - 8 * step));
    }
    let values = pairs.iter().map(|&(value, _)| value).collect();
    let carried = pairs.iter().filter_map(|&(_, from)| before.results.get(from as usize).copied()).collect();
    (values, carried)
}

/// Holds `after` against the state at `step`.
pub fn check(order: &Order, before: &Column, after: &Column, step: u32) -> Difference {
    let values = &before.values[..];
    let by_value = |&a: &u32, &b: &u32| compare(order.number, values[a as usize], values[b as usize]);
    let errors = |error_in: &dyn Fn(&Column) -> f64| Errors { result: error_in(after), unchanged: error_in(before) };
    let exactly = |error_in: &dyn Fn(&Column) -> f64| Difference::new("items that differ", errors(error_in), 0.0);
    let results_are = |expected: &[u32]| exactly(&|state| differing(expected, &state.results));
    let prefixes = || {
        values.iter().scan(0u32, |sum, &value| {
            *sum = sum.wrapping_add(value);
            Some(*sum)
        })
    };
    if let Some(failure) = Difference::of_faults("missing results", before.results.len().abs_diff(after.results.len()))
    {
        return failure;
    }
    match order.task {
        _ if step == before.step => exactly(&|state| f64::from(state != before)),
        _ if order.adds_floats() => {
            let errors = errors(&|state| float_error(values, &state.results));
            Difference::new("error over the sum of magnitudes", errors, SUM_TOLERANCE)
        }
        Task::Sum => results_are(&[prefixes().last().unwrap_or(0)]),
        Task::Scan => results_are(&prefixes().collect::<Vec<_>>()),
        Task::MinMax => {
            let ends = [(0..order.count).min_by(by_value), (0..order.count).rev().max_by(by_value)];
            results_are(&ends.into_iter().flatten().collect::<Vec<_>>())
        }
        Task::Sort { .. } => {
            let (values, carried) = sorted(order, before, step);
            exactly(&|state| differing(&values, &state.values) + differing(&carried, &state.results))
        }
        Task::RangeMin => {
            let cost: u64 = before.queries.iter().map(|[first, last]| u64::from(last - first + 1)).sum();
            let stride = cost.div_ceil(BUDGET).max(1) as usize;
            let followed = before.queries.par_iter().step_by(stride);
            let minima = followed.filter_map(|&[first, last]| (first..=last).min_by(by_value));
            let expected: Vec<u32> = minima.collect();
            let answers = |state: &Column| Vec::from_iter(state.results.iter().copied().step_by(stride));
            exactly(&|state| differing(&expected, &answers(state))).on_sample(stride > 1)
        }
    }
}
