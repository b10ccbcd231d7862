//! A box by running sums in both directions, in 16-bit lanes.
//!
//! Each lane stands for sixteen cells in a row, and the sixteen phases of a lane lie in separate arrays. So one bit of
//! every lane widens with a mask, the sum across runs from phase to phase with no shuffle, and results pack by
//! doubling.

use bytemuck::{cast, cast_slice, cast_slice_mut, pod_read_unaligned};
use pulp::Simd;

use super::counts::Strip;
use super::lanes::Lanes;

const PHASES: usize = 16;

#[inline(always)]
pub fn sweep<S: Simd>(simd: S, strip: &mut Strip) {
    let (counter, words) = (strip.counter, Lanes::<S>::WORDS);
    let (radius, side, width) = (counter.radius, 2 * counter.radius as usize + 1, counter.layout.words as usize);
    let chunks = (width + side.div_ceil(32)).div_ceil(words);
    // The sums down each column of the window, by phase, with column 0 a radius to the left of the first cell.
    let (lanes, stride) = (2 * words, 2 * words * (chunks + 1) + PHASES);
    let mut columns = vec![0u16; PHASES * stride];
    let place = |column: usize| column % PHASES * stride + column / PHASES;
    let window: Vec<usize> = (0..side).map(place).collect();
    let moves: [[usize; 2]; PHASES] = std::array::from_fn(|phase| [place(phase + side), place(phase)]);
    let (low_bits, none) = (simd.splat_u32s(0x1_0001), Lanes::splat(simd, 0));

    for y in strip.top - 2 * radius..strip.bottom() {
        for chunk in 0..chunks {
            let mut entering = strip.live(simd, chunk * words, -radius, y + radius).bits;
            let mut leaving =
                if y > strip.top { strip.live(simd, chunk * words, -radius, y - radius - 1) } else { none }.bits;
            for phase in 0..PHASES {
                let slot: &mut [u8] = cast_slice_mut(&mut columns[phase * stride + chunk * lanes..][..lanes]);
                // No half ever borrows from the other, so both are done as one word.
                let sum = simd.add_u32s(pod_read_unaligned(slot), simd.and_u32s(entering, low_bits));
                slot.copy_from_slice(bytemuck::bytes_of(&simd.sub_u32s(sum, simd.and_u32s(leaving, low_bits))));
                entering = simd.wrapping_dyn_shr_u32s(entering, simd.splat_u32s(1));
                leaving = simd.wrapping_dyn_shr_u32s(leaving, simd.splat_u32s(1));
            }
        }
        if y < strip.top {
 continue;
}
 for word in (0..width).step_by(words) {
            let columns = &columns[2 * word..];
            let column = |at: usize| -> S::u16s { pod_read_unaligned(cast_slice(&columns[at..][..lanes])) };
            let mut counts = [simd.splat_u16s(0); PHASES];
            for &at in &window {
                counts[0] = simd.add_u16s(counts[0], column(at));
            }
            for phase in 1..PHASES {
                let [entering, leaving] = moves[phase - 1];
                counts[phase] = simd.add_u16s(counts[phase - 1], simd.sub_u16s(column(entering), column(leaving)));
            }
            let mut matches = [none; 2];
            for (matched, ranges) in matches.iter_mut().zip(&counter.ranges) {
                for &[low, high] in ranges {
                    let (low, span) = (simd.splat_u16s(low as u16), simd.splat_u16s((high - low) as u16));
                    let mut bits = simd.splat_u16s(0);
                    for count in counts.into_iter().rev() {
                        let inside: S::u16s = cast(simd.less_than_or_equal_u16s(simd.sub_u16s(count, low), span));
                        bits = simd.sub_u16s(simd.add_u16s(bits, bits), inside);
                    }
                    *matched = *matched | Lanes::new(simd, cast(bits));
                }
            }
            strip.commit(simd, word, y, matches);
        }
    }
}
