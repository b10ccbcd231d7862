//! Where cells live while they are stepped: each plane inside a halo.
//!
//! The halo holds what lies beyond the edges, wrapped or zero, and is refreshed after every sweep. So no kernel
//! knows about edges, and any width runs at full speed.

use rayon::prelude::*;

use super::cells::{Cells, last_word_mask, planes_for};

/// Halos grow in steps of this many cells, so that most edits of a rule keep the layout.
const MARGIN_STEP: u32 = 32;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Layout {
    pub size: [u32; 2],
    pub states: u32,
    pub planes: u32,
    /// Cells of halo on each side.
    pub margin: u32,
    /// Words in a row that hold cells.
    pub words: u32,
    /// Words in a row before the first cell.
    pub left: u32,
    /// Words from one row to the next.
    pub pitch: u32,
}

impl Layout {
    pub fn new(size: [u32; 2], radius: u32, states: u32) -> Self {
        let margin = radius.next_multiple_of(MARGIN_STEP);
        let (words, left) = (size[0].div_ceil(32), (margin / 32).next_multiple_of(4));
        let pitch = (words + 2 * left).next_multiple_of(4);
        Self { size, states, planes: planes_for(states), margin, words, left, pitch }
    }

    /// Rows in a plane, halo included.
    pub fn rows(&self) -> u32 {
        self.size[1] + 2 * self.margin
    }

    pub fn plane_len(&self) -> usize {
        self.rows() as usize * self.pitch as usize
    }

    pub fn len(&self) -> usize {
        self.planes as usize * self.plane_len()
    }

    /// Where a word of plane 0 is. Either coordinate may lie in the halo.
    #[inline(always)]
    pub fn index(&self, word: i32, row: i32) -> usize {
        (row + self.margin as i32) as usize * self.pitch as usize + (word + self.left as i32) as usize
    }

    /// Where row `row` of the canonical state starts, counting on through the planes.
    fn row_start(&self, row: usize) -> usize {
        let height = self.size[1] as usize;
        row / height * self.plane_len() + self.index(0, (row % height) as i32)
    }

    /// The cells in this layout, with an empty halo.
    pub fn pad(&self, cells: &Cells) -> Vec<u32> {
        let mut padded = vec![0; self.len()];
        for (row, words) in cells.words.chunks(self.words as usize).enumerate() {
            padded[self.row_start(row)..][..words.len()].copy_from_slice(words);
        }
        padded
    }

    pub fn strip(&self, padded: &[u32]) -> Cells {
        let mut cells = Cells::dead(self.size, self.states);
        cells.words.par_chunks_mut(self.words as usize).enumerate().for_each(|(row, words)| {
            words.copy_from_slice(&padded[self.row_start(row)..][..words.len()]);
            words[words.len() - 1] &= last_word_mask(self.size[0]);
        });
        cells
    }
}
