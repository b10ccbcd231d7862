//! What a check against the reference finds, and the accuracy that it may ask for.

use rayon::prelude::*;

use crate::random::Stream;

/// The type of number that limits a backend's accuracy.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Precision {
    /// Integers, or floats that are only compared.
    Exact,
    F32,
    /// Each operand of a matrix multiply is a high and a low f16, which together are about as accurate as f32.
    Split,
    /// Each operand of a matrix multiply is rounded to f16.
    F16,
}

impl Precision {
    /// For work in floats whose matrix multiplies, if it has any, always split their operands.
    pub(super) fn of_floats(multiplies: bool) -> Self {
        if multiplies { Self::Split } else { Self::F32 }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Exact => "exact",
            Self::F32 => "f32",
            Self::Split => "split f16",
            Self::F16 => "f16",
        }
    }
}

/// What a stepper's `repeat` has done since it was launched.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Repeats {
    pub total: u64,
    pub last_batch: u64,
}

/// One measure of error, taken of a backend's result and of the state that it started from.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Errors {
    pub result: f64,
    /// What a kernel that does nothing would score.
    pub unchanged: f64,
}

impl std::iter::Sum for Errors {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |all, part| Self {
            result: all.result + part.result,
            unchanged: all.unchanged + part.unchanged,
        })
    }
}

/// How far a backend is from the reference.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Difference {
    pub error: f64,
    pub tolerance: f64,
    /// What `error` measures.
    pub measure: &'static str,
    pub sampled: bool,
    /// False if the check passed, but the unchanged state would have passed too, or nothing was compared.
    pub conclusive: bool,
}

impl Difference {
    pub(super) fn new(measure: &'static str, errors: Errors, tolerance: f64) -> Self {
        let passes = errors.result <= tolerance;
        let conclusive = !passes || errors.unchanged > tolerance;
        Self { error: errors.result, tolerance, measure, sampled: false, conclusive }
    }

    /// A failure if there are any `faults`, of a kind that no tolerance excuses.
    pub(super) fn of_faults(measure: &'static str, faults: usize) -> Option<Self> {
        (faults > 0).then(|| Self::new(measure, Errors { result: faults as f64, unchanged: 0.0 }, 0.0))
    }

    /// A failure if any of `values` is NaN or infinite. Unlike the reference, this can afford to look at all of them.
    pub(super) fn of_non_finite(values: &[f32]) -> Option<Self> {
        Self::of_faults("numbers that are not finite", values.par_iter().filter(|value| !value.is_finite()).count())
    }

    pub(super) fn on_sample(self, sampled: bool) -> Self {
        Self { sampled, ..self }
    }

    pub fn passes(&self) -> bool {
        self.error <= self.tolerance
    }

    /// Of the parts of one check, the first that fails, or else the first.
    pub(super) fn of_all(parts: impl IntoIterator<Item = Self>) -> Self {
        let parts: Vec<Self> = parts.into_iter().inspect(|part| log::info!("{part:?}")).collect();
        let shown = parts.iter().find(|part| !part.passes()).unwrap_or(&parts[0]);
        Self {
            sampled: parts.iter().any(|part| part.sampled),
            conclusive: parts.iter().any(|part| part.conclusive),
            ..*shown
        }
    }

    /// Two checks of one backend as one: the first that fails, or else the larger error.
    pub fn worst(self, later: Self) -> Self {
        let later_is_worse = self.passes() && (!later.passes() || later.error > self.error);
        let shown = if later_is_worse { later } else { self };
        Self { conclusive: self.conclusive || later.conclusive, ..shown }
    }
}

/// Sums of squares, from which relative L2 errors come.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Squares {
    errors: Errors,
    size: f64,
}

impl Squares {
    /// One element's errors, and the size that they are measured against.
    pub fn of(errors: Errors, size: f64) -> Self {
        Self {
            errors: Errors { result: errors.result.powi(2), unchanged: errors.unchanged.powi(2) },
            size: size * size,
        }
    }

    pub fn relative(self) -> Errors {
        let relative = |squared: f64| if squared == 0.0 { 0.0 } else { (squared / self.size).sqrt() };
        Errors { result: relative(self.errors.result), unchanged: relative(self.errors.unchanged) }
    }
}

impl std::iter::Sum for Squares {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |all, part| Self {
            errors: [all.errors, part.errors].into_iter().sum(),
            size: all.size + part.size,
        })
    }
}

/// The number of places at which two lists differ, those that only one of them has included.
pub(super) fn differing(expected: &[u32], got: &[u32]) -> f64 {
    let unequal = expected.iter().zip(got).filter(|(expected, got)| expected != got).count();
    (unequal + expected.len().abs_diff(got.len())) as f64
}

/// All of `count` things or, if that is more than `most`, about so many at random.
pub(super) fn sample(count: usize, most: usize) -> Vec<usize> {
    if count <= most {
        return (0..count).collect();
    }
    let drawn = (0..most as u64).map(|k| (Stream::new(0, 0).bits(k) % count as u64) as usize);
    drawn.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}
