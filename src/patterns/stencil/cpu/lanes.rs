//! One bit for each of 512 cells, in a form that the compiler turns into SIMD registers.

use std::ops::{BitAnd, BitOr, BitXor, Not};

pub const WORDS: usize = 16;

#[derive(Clone, Copy)]
pub struct Lanes([u32; WORDS]);

impl Lanes {
    pub const NONE: Self = Self([0; WORDS]);

    #[inline(always)]
    pub fn load(words: &[u32], at: usize) -> Self {
        Self(words[at..at + WORDS].try_into().expect("the length is WORDS"))
    }

    /// The cells that start `bits` (under 32) cells into word `at`.
    #[inline(always)]
    pub fn load_shifted(words: &[u32], at: usize, bits: u32) -> Self {
        // Two shifts, because one of 32 bits is not defined.
        Self::load(words, at).zip(Self::load(words, at + 1), |low, high| low >> bits | (high << 1) << (31 - bits))
    }

    #[inline(always)]
    pub fn store(self, words: &mut [u32], at: usize) {
        words[at..at + WORDS].copy_from_slice(&self.0);
    }

    /// Stores the first `count` words, or all if there are fewer.
    #[inline(always)]
    pub fn store_first(self, words: &mut [u32], at: usize, count: usize) {
        if count >= WORDS { self.store(words, at) } else { words[at..at + count].copy_from_slice(&self.0[..count]) }
    }

    /// Adds two more bits to this one, and returns the carry.
    #[inline(always)]
    pub fn absorb(&mut self, a: Self, b: Self) -> Self {
        let odd = a ^ b;
        let carry = a & b | odd & *self;
        *self = *self ^ odd;
        carry
    }

    #[inline(always)]
    fn zip(mut self, other: Self, combine: impl Fn(u32, u32) -> u32) -> Self {
        for word in 0..WORDS {
            self.0[word] = combine(self.0[word], other.0[word]);
        }
        self
    }
}

macro_rules! bitwise {
    ($($name:ident $method:ident),*) => {$(
        impl $name for Lanes {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                self.zip(other, $name::$method)
            }
        }
    )*};
}

bitwise!(BitAnd bitand, BitOr bitor, BitXor bitxor);

impl Not for Lanes {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        self ^ Self([u32::MAX; WORDS])
    }
}
