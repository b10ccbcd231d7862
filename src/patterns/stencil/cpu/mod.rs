//! The stencil on threads and SIMD: strips of rows side by side, 512 cells to an operation.

mod counts;
mod lanes;

use rayon::prelude::*;

use super::cells::last_word_mask;
use super::{Cells, Layout, Stencil};
use crate::error::Result;
use crate::patterns::{Held, Progress, Stepper, with_simd};
use counts::Counter;

/// Words after the last plane, so that a load of whole lanes may start anywhere.
const SLACK: usize = 4 * lanes::WORDS;
/// A strip has at least this many words, or threads would cost more than they save.
const SMALLEST_STRIP: usize = 4096;

pub struct Cpu {
    layout: Layout,
    periodic: bool,
    counter: Counter,
    current: Vec<u32>,
    next: Vec<u32>,
}

impl Cpu {
    pub fn new(stencil: &Stencil, cells: &Cells) -> Self {
        let layout = stencil.layout();
        let mut current = layout.pad(cells);
        current.resize(layout.len() + SLACK, 0);
        let next = vec![0; current.len()];
        let mut cpu = Self { layout, periodic: stencil.periodic, counter: Counter::new(stencil), current, next };
        cpu.refresh_halo();
        cpu
    }

    fn step(&mut self) {
        let layout = self.layout;
        let (pitch, height) = (layout.pitch as usize, layout.size[1] as usize);
        let rows = height.div_ceil(rayon::current_num_threads()).max(SMALLEST_STRIP / pitch);
        let mut strips: Vec<Vec<&mut [u32]>> = (0..height.div_ceil(rows)).map(|_| Vec::new()).collect();
        for plane in self.next.chunks_exact_mut(layout.plane_len()).take(layout.planes as usize) {
            let inside = &mut plane[layout.margin as usize * pitch..][..height * pitch];
            strips.iter_mut().zip(inside.chunks_mut(rows * pitch)).for_each(|(strip, part)| strip.push(part));
        }
        strips.par_iter_mut().enumerate().for_each(|(strip, planes)| {
            with_simd(
                #[inline(always)]
                || self.counter.sweep(&self.current, (strip * rows) as i32, planes),
            );
        });
        std::mem::swap(&mut self.current, &mut self.next);
        self.refresh_halo();
    }

    fn refresh_halo(&mut self) {
        let Layout { size: [width, height], margin, words, left, pitch, .. } = self.layout;
        let (pitch, left, halo) = (pitch as usize, left as i32, (margin / 32) as i32);
        for row in self.current[margin as usize * pitch..].chunks_mut(pitch).take(height as usize) {
            if !self.periodic {
                row[(left + words as i32 - 1) as usize] &= last_word_mask(width);
                continue;
            }
            for word in (-halo..0).chain((width / 32) as i32..words as i32 + halo) {
                row[(left + word) as usize] = wrapped_word(&row[left as usize..], width, 32 * word);
            }
        }
        let (margin, height) = (margin as i32, height as i32);
        for row in (-margin..0).chain(height..height + margin).filter(|_| self.periodic) {
            let source = self.layout.index(-left, row.rem_euclid(height));
            self.current.copy_within(source..source + pitch, self.layout.index(-left, row));
        }
    }
}

/// The 32 cells from `x` on, of a row that repeats.
fn wrapped_word(row: &[u32], width: u32, x: i32) -> u32 {
    let (mut word, mut filled, mut x) = (0, 0, x.rem_euclid(width as i32) as u32);
    while filled < 32 {
        let taken = (32 - x % 32).min(width - x);
        word |= (row[x as usize / 32] >> (x % 32) & u32::MAX >> (32 - taken)) << filled;
        filled += taken;
        x = if x + taken == width { 0 } else { x + taken };
    }
    word
}

impl Stepper<Stencil> for Cpu {
    fn advance(&mut self, steps: u64) -> Result<Progress> {
        // Inside the pool, handing out strips does not have to wake this thread for every step.
        rayon::scope(|_| (0..steps).for_each(|_| self.step()));
        Ok(Progress::of(steps, None))
    }

    fn totals(&mut self) -> Result<u64> {
        let layout = self.layout;
        let row = |y: i32| -> u64 {
            let word = |word: u32| {
                let planes =
                    self.current[layout.index(word as i32, y)..layout.len()].iter().step_by(layout.plane_len());
                let mask = if word + 1 == layout.words { last_word_mask(layout.size[0]) } else { u32::MAX };
                u64::from((planes.fold(0, |any, plane| any | plane) & mask).count_ones())
            };
            (0..layout.words).map(word).sum()
        };
        Ok((0..layout.size[1] as i32).into_par_iter().map(row).sum())
    }

    fn export(&mut self) -> Result<Held<Stencil>> {
        Ok(Held::Host(self.layout.strip(&self.current)))
    }
}
