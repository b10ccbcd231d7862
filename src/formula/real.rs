//! Arithmetic for a rule that is too hot to interpret. Such a rule is generic over [`Real`], so that the one text is
//! compiled for SIMD registers, and also records itself as a formula.

use std::ops::{Add, Div, Mul, Sub};

use super::Formula;

pub trait Real: Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self> {
    /// A constant of the same kind.
    fn of(self, value: f32) -> Self;
    fn sqrt(self) -> Self;
    fn min(self, other: Self) -> Self;
    fn max(self, other: Self) -> Self;
    /// `then` where `self` is under `bound`, and `otherwise` elsewhere.
    fn if_under(self, bound: Self, then: Self, otherwise: Self) -> Self;
    /// The entry with this index, or the last.
    fn look_up(self, table: &[f32]) -> Self;

    /// The same, where a formula is known to give an index that the table has.
    #[inline(always)]
    fn look_up_within(self, table: &[f32]) -> Self {
        self.look_up(table)
    }

    /// A value of the same kind that a slider may change. [`Real::of`] would make it part of the WGSL.
    #[inline(always)]
    fn parameter(self, _name: &'static str, value: f32) -> Self {
        self.of(value)
    }

    /// False only if it is known not to be, so that work which would come to nothing can be skipped.
    #[inline(always)]
    fn may_be_under(self, _bound: Self) -> bool {
        true
    }
}

macro_rules! scalar {
    ($number:ty) => {
        impl Real for $number {
            #[inline(always)]
            fn of(self, value: f32) -> Self {
                value.into()
            }

            #[inline(always)]
            fn sqrt(self) -> Self {
                self.sqrt()
            }

            #[inline(always)]
            fn min(self, other: Self) -> Self {
                self.min(other)
            }

            #[inline(always)]
            fn max(self, other: Self) -> Self {
                self.max(other)
            }

            #[inline(always)]
            fn if_under(self, bound: Self, then: Self, otherwise: Self) -> Self {
                if self < bound { then } else { otherwise }
            }

            #[inline(always)]
            fn look_up(self, table: &[f32]) -> Self {
                table[(self as usize).min(table.len() - 1)].into()
            }

            #[inline(always)]
            fn may_be_under(self, bound: Self) -> bool {
                self < bound
            }
        }
    };
}

scalar!(f32);
scalar!(f64);

impl Real for Formula<'_> {
    fn of(self, value: f32) -> Self {
        self.constant(value.into())
    }

    fn sqrt(self) -> Self {
        self.sqrt()
    }

    fn min(self, other: Self) -> Self {
        self.min(other)
    }

    fn max(self, other: Self) -> Self {
        self.max(other)
    }

    fn if_under(self, bound: Self, then: Self, otherwise: Self) -> Self {
        self.is_under(bound).choose(then, otherwise)
    }

    /// The operator's only array is the table.
    fn look_up(self, table: &[f32]) -> Self {
        Self::read(0, self.min((table.len() - 1) as f64), self.constant(0.0))
    }

    fn look_up_within(self, _: &[f32]) -> Self {
        Self::read(0, self, self.constant(0.0))
    }

    fn parameter(self, name: &'static str, value: f32) -> Self {
        self.parameter(name, value.into())
    }
}
