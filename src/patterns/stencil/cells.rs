//! The canonical state of a lattice: planes of rows of words, with no padding.

use std::borrow::Cow;

use rayon::prelude::*;

use crate::patterns::{Canonical, part_as};
use crate::random::Stream;

/// Cell x of a row is bit x % 32 of word x / 32, and bits past the width are zero. Plane 0 marks state 1. For a
/// higher state, the other planes hold the state less one, lowest bit first.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Cells {
    /// Width, height and number of states.
    shape: [u32; 3],
    pub(super) words: Vec<u32>,
}

pub(super) fn planes_for(states: u32) -> u32 {
    1 + u32::BITS - (states - 2).leading_zeros()
}

/// The bits of a row's last word that lie within the width.
pub(super) fn last_word_mask(width: u32) -> u32 {
    u32::MAX >> (width.wrapping_neg() % 32)
}

impl Cells {
    pub fn dead([width, height]: [u32; 2], states: u32) -> Self {
        let words = planes_for(states) as usize * height as usize * width.div_ceil(32) as usize;
        Self { shape: [width, height, states], words: vec![0; words] }
    }

    /// Each cell is alive with probability `density`, rounded to a multiple of 2⁻¹⁶.
    pub fn random(size: [u32; 2], states: u32, density: f64, stream: Stream) -> Self {
        let mut cells = Self::dead(size, states);
        let threshold = (density * 65536.0).round() as u32;
        let (row_words, plane) = (cells.row_words(), cells.plane_words());
        cells.words[..plane].par_chunks_mut(row_words).enumerate().for_each(|(y, row)| {
            for (pair, words) in row.chunks_mut(2).enumerate() {
                // Compares 64 random numbers with the threshold at once, one binary digit at a time.
                let first = ((y as u64) << 32 | pair as u64) << 4;
                let below = (threshold.trailing_zeros()..16).fold(0, |below, digit| {
                    let bits = stream.bits(first + u64::from(digit));
                    if threshold >> digit & 1 == 1 { below | bits } else { below & bits }
                });
                let alive = if threshold >> 16 == 1 { u64::MAX } else { below };
                words.iter_mut().zip([alive as u32, (alive >> 32) as u32]).for_each(|(word, bits)| *word = bits);
            }
            row[row_words - 1] &= last_word_mask(size[0]);
        });
        cells
    }

    /// Gives each live cell a random state from 1 up.
    pub fn with_random_ages(mut self, stream: Stream) -> Self {
        let ([width, height], others) = (self.size(), self.states() - 1);
        for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))) {
            if self.get(x, y) == 1 {
                self.set(x, y, 1 + stream.below(u64::from(y) << 32 | u64::from(x), others) as u8);
            }
        }
        self
    }

    pub fn size(&self) -> [u32; 2] {
        [self.shape[0], self.shape[1]]
    }

    pub fn states(&self) -> u32 {
        self.shape[2]
    }

    fn row_words(&self) -> usize {
        self.shape[0].div_ceil(32) as usize
    }

    fn plane_words(&self) -> usize {
        self.row_words() * self.shape[1] as usize
    }

    /// The word that holds a cell, in each plane.
    fn places(&self, x: u32, y: u32) -> impl Iterator<Item = usize> + use<> {
        (y as usize * self.row_words() + x as usize / 32..self.words.len()).step_by(self.plane_words())
    }

    pub fn get(&self, x: u32, y: u32) -> u8 {
        let code: u32 =
            self.places(x, y).enumerate().map(|(plane, at)| (self.words[at] >> (x % 32) & 1) << plane).sum();
        if code < 2 { code as u8 } else { (code / 2 + 1) as u8 }
    }

    pub fn set(&mut self, x: u32, y: u32, state: u8) {
        let code = if state < 2 { u32::from(state) } else { 2 * (u32::from(state) - 1) };
        for (plane, at) in self.places(x, y).enumerate() {
            self.words[at] = self.words[at] & !(1 << (x % 32)) | (code >> plane & 1) << (x % 32);
        }
    }

    /// The same cells under a rule with another number of states. Dying cells do not carry over.
    pub fn with_states(&self, states: u32) -> Cow<'_, Self> {
        if states == self.states() {
            return Cow::Borrowed(self);
        }
        let (mut cells, plane) = (Self::dead(self.size(), states), self.plane_words());
        cells.words[..plane].copy_from_slice(&self.words[..plane]);
        Cow::Owned(cells)
    }
}

impl Canonical for Cells {
    fn parts(&self) -> Vec<&[u8]> {
        vec![bytemuck::bytes_of(&self.shape), bytemuck::cast_slice(&self.words)]
    }

    fn from_parts(parts: &[&[u8]]) -> Option<Self> {
        let [shape, words] = parts else { return None };
        let cells = Self { shape: bytemuck::try_pod_read_unaligned(shape).ok()?, words: part_as(words)? };
        let sound = (2..=256).contains(&cells.states())
            && cells.plane_words() > 0
            && cells.words.len() == planes_for(cells.states()) as usize * cells.plane_words();
        sound.then_some(cells)
    }
}
