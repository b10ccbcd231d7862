//! Counts live neighbours with adders made of logic operations. A count is a stack of bit planes, lowest first.
//!
//! The two methods are those of the `gpu` backend, whose shaders describe them.

use super::lanes::{Lanes, WORDS};
use crate::patterns::stencil::{Layout, Stencil};

/// Enough planes for the largest neighbourhood.
const MOST_BITS: usize = 17;

pub struct Counter {
    layout: Layout,
    radius: i32,
    /// Planes in a full count.
    bits: usize,
    /// How far each column reaches up and down, unless the neighbourhood is a box.
    outline: Option<Vec<u32>>,
    ranges: [Vec<[u32; 2]>; 2],
}

fn bits_for(value: u32) -> usize {
    (u32::BITS - value.leading_zeros()) as usize
}

impl Counter {
    pub fn new(stencil: &Stencil) -> Self {
        let weights = &stencil.weights;
        Self {
            layout: stencil.layout(),
            radius: weights.radius() as i32,
            bits: bits_for(weights.support()),
            outline: (!weights.is_box()).then(|| weights.column_reach()),
            ranges: stencil.rule.with_centre(),
        }
    }

    /// Steps the strip that starts at row `top`. `out` is its rows in each plane of the next state.
    #[inline(always)]
    pub fn sweep(&self, cells: &[u32], top: i32, out: &mut [&mut [u32]]) {
        let rows = (out[0].len() / self.layout.pitch as usize) as i32;
        match &self.outline {
            None => self.sweep_box(cells, top, rows, out),
            Some(reach) => self.sweep_outline(cells, top, rows, reach, out),
        }
    }

    /// The live cells that start `dx` cells from a word.
    #[inline(always)]
    fn load(&self, cells: &[u32], word: usize, dx: i32, row: i32) -> Lanes {
        Lanes::load_shifted(cells, self.layout.index(word as i32 + (dx >> 5), row), (dx & 31) as u32)
    }

    #[inline(always)]
    fn sweep_box(&self, cells: &[u32], top: i32, rows: i32, out: &mut [&mut [u32]]) {
        let (radius, side) = (self.radius, 2 * self.radius as u32 + 1);
        let span = (self.layout.words + (side - 1).div_ceil(32)) as usize;
        let stride = span.next_multiple_of(WORDS) + WORDS;
        let (mut columns, mut sums) = (vec![0; stride * self.bits], vec![0; stride * self.bits]);
        let mut spare = sums.clone();
        for y in top - 2 * radius..top + rows {
            for word in (0..span).step_by(WORDS) {
                let leaving = if y > top { self.load(cells, word, -radius, y - radius - 1) } else { Lanes::NONE };
                let mut change = self.load(cells, word, -radius, y + radius) ^ leaving;
                for at in (word..).step_by(stride).take(bits_for(side)) {
                    let plane = Lanes::load(&columns, at);
                    (plane ^ change).store(&mut columns, at);
                    change = change & (plane ^ leaving);
                }
            }
            if y < top {
                continue;
            }
            // Builds the sum of `side` columns by the binary digits of `side`: double, then perhaps add one.
            let mut width = 1;
            for digit in (0..bits_for(side) - 1).rev() {
                for extend in [false, true].into_iter().take(1 + (side >> digit & 1) as usize) {
                    let own = if width == 1 { &columns } else { &sums };
                    let (other, added) = if extend { (&columns, 1) } else { (own, width) };
                    let planes = [width, added, width + added].map(|width| bits_for(width * side));
                    add_shifted(&mut spare, [own, other], width, planes, span, stride);
                    std::mem::swap(&mut sums, &mut spare);
                    width += added;
                }
            }
            for word in (0..self.layout.words as usize).step_by(WORDS) {
                self.commit(cells, word, y, top, out, |plane| Lanes::load(&sums, plane * stride + word));
            }
        }
    }

    #[inline(always)]
    fn sweep_outline(&self, cells: &[u32], top: i32, rows: i32, reach: &[u32], out: &mut [&mut [u32]]) {
        let (radius, bits) = (self.radius, self.bits.max(3));
        // A leaving cell is added as its complement, which overshoots by one for each column of each group of four.
        let correction = (reach.len().next_multiple_of(4) as u32).wrapping_neg();
        for word in (0..self.layout.words as usize).step_by(WORDS) {
            let mut count = [Lanes::NONE; MOST_BITS];
            for y in top - 2 * radius..top + rows {
                let [mut ones, mut twos, mut fours, ..] = count;
                for group in (0..reach.len()).step_by(4) {
                    let mut carries = [Lanes::NONE; 4];
                    for (column, carry) in (group..).zip(&mut carries) {
                        let mut ends = [Lanes::NONE; 2];
                        if let Some(&reach) = reach.get(column) {
                            for (end, row) in ends.iter_mut().zip([y + reach as i32, y - reach as i32 - 1]) {
                                if row >= top - radius {
                                    *end = self.load(cells, word, column as i32 - radius, row);
                                }
                            }
                        }
                        *carry = ones.absorb(ends[0], !ends[1]);
                    }
                    let mut carry =
                        fours.absorb(twos.absorb(carries[0], carries[1]), twos.absorb(carries[2], carries[3]));
                    for plane in &mut count[3..bits] {
                        carry = plane.absorb(carry, Lanes::NONE);
                    }
                }
                count[..3].copy_from_slice(&[ones, twos, fours]);
                let mut carry = Lanes::NONE;
                for (digit, plane) in count[..bits].iter_mut().enumerate() {
                    carry = plane.absorb(carry, if correction >> digit & 1 == 1 { !Lanes::NONE } else { Lanes::NONE });
                }
                if y >= top {
                    self.commit(cells, word, y, top, out, |plane| count[plane]);
                }
            }
        }
    }

    /// Applies the rule to the cells from `word` on in row `y`.
    #[inline(always)]
    fn commit(
        &self,
        cells: &[u32],
        word: usize,
        y: i32,
        top: i32,
        out: &mut [&mut [u32]],
        count: impl Fn(usize) -> Lanes,
    ) {
        let layout = &self.layout;
        let mut matches = [Lanes::NONE; 2];
        for (matched, ranges) in matches.iter_mut().zip(&self.ranges) {
            for &[low, high] in ranges {
                let (mut enough, mut few_enough) = (!Lanes::NONE, !Lanes::NONE);
                for digit in 0..self.bits {
                    let plane = count(digit);
                    enough = if low >> digit & 1 == 1 { enough & plane } else { enough | plane };
                    few_enough = if high >> digit & 1 == 1 { few_enough | !plane } else { few_enough & !plane };
                }
                *matched = *matched | enough & few_enough;
            }
        }
        let from = layout.index(word as i32, y);
        let (to, left) =
            ((y - top) as usize * layout.pitch as usize + layout.left as usize + word, layout.words as usize - word);
        let (alive, mut dying, mut oldest) = (Lanes::load(cells, from), Lanes::NONE, !Lanes::NONE);
        for plane in 1..out.len() {
            let age = Lanes::load(cells, from + plane * layout.plane_len());
            dying = dying | age;
            oldest = oldest & if (layout.states - 2) >> (plane - 1) & 1 == 1 { age } else { !age };
        }
        let stays = alive & matches[1];
        (stays | matches[0] & !(alive | dying)).store_first(out[0], to, left);
        let mut carry = dying | alive & !stays;
        for (plane, out) in out.iter_mut().enumerate().skip(1) {
            let mut age = Lanes::load(cells, from + plane * layout.plane_len());
            carry = age.absorb(carry, Lanes::NONE);
            (age & !oldest).store_first(out, to, left);
        }
    }
}

/// `out` = `a` + `b` taken from `shift` cells further on. `planes` has the number of planes in `a`, `b` and `out`.
#[inline(always)]
fn add_shifted(out: &mut [u32], [a, b]: [&[u32]; 2], shift: u32, planes: [usize; 3], span: usize, stride: usize) {
    let (skip, bits) = (shift as usize / 32, shift % 32);
    for word in (0..span).step_by(WORDS) {
        let mut carry = Lanes::NONE;
        for plane in 0..planes[0] {
            let at = plane * stride + word;
            let mut sum = Lanes::load(a, at);
            carry = sum
                .absorb(carry, if plane < planes[1] { Lanes::load_shifted(b, at + skip, bits) } else { Lanes::NONE });
            sum.store(out, at);
        }
        if planes[2] > planes[0] {
            carry.store(out, planes[0] * stride + word);
        }
    }
}
