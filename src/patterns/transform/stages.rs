//! The stages into which the transform of one line is factored, and the tables that they read.

use std::f64::consts::TAU;

use glam::DVec2;
use half::f16;
use serde::Serialize;

/// By which the matrices are multiplied, so that their low halves are normal f16.
pub const MATRIX_SCALE: f64 = 1024.0;
/// Each is a product of two of the sizes for which `butterflies.wgsl` has a formula.
const RADICES: [u32; 11] = [16, 15, 12, 10, 9, 8, 6, 5, 4, 3, 2];
/// The most points of a line, once its butterflies are padded to whole matrices. They fit in 32 KiB on every backend.
const MOST_PADDED_POINTS: u32 = 1280;

#[derive(Debug, Clone, Copy, Serialize)]
pub struct Stage {
    /// The points of a butterfly, and two factors of that number.
    pub radix: u32,
    factors: [u32; 2],
    /// The points that are transformed together from here on.
    span: u32,
    /// Between the points of a butterfly.
    apart: u32,
    /// The butterflies of a line.
    pub each: u32,
    /// Of two points each, in a butterfly that is padded to whole matrices.
    pub quads: u32,
    /// A power of two, by which a point grows at most.
    growth: u32,
    /// Where its parts of the tables start, in quads.
    first_twiddle: u32,
    first_matrix: u32,
}

/// Whole tiles of sixteen numbers hold so many points.
pub fn padded(radix: u32) -> u32 {
    radix.next_multiple_of(8)
}

/// For each point, where a stage whose butterflies need no padding counts as one.
pub fn work(radices: &[u32]) -> f64 {
    radices.iter().map(|&radix| f64::from(radix + padded(radix)) / f64::from(2 * radix)).sum()
}

/// Those of the cheapest stages for a line, if it has any.
pub fn radices(length: u32) -> Option<Vec<u32>> {
    fn cheapest(rest: u32, allowed: &[u32]) -> Option<Vec<u32>> {
        if rest == 1 {
            return Some(Vec::new());
        }
        let dividing = allowed.iter().enumerate().filter(|(_, radix)| rest.is_multiple_of(**radix));
        let ways = dividing
            .filter_map(|(place, &radix)| Some([vec![radix], cheapest(rest / radix, &allowed[place..])?].concat()));
        ways.min_by(|a, b| work(a).total_cmp(&work(b)).then(a[0].cmp(&b[0])))
    }
    let allowed = RADICES.into_iter().filter(|&radix| length / radix * padded(radix) <= MOST_PADDED_POINTS);
    cheapest(length, &Vec::from_iter(allowed))
}

/// The frequency that the forward stages leave at each point of a line.
pub fn frequencies(length: u32) -> Vec<u32> {
    let radices = radices(length).expect("a tiling has only lengths that factor");
    let earlier = &radices[..radices.len().saturating_sub(1)];
    let each: u32 = earlier.iter().product();
    let frequency = |point: u32| {
        // The digits of the butterfly's number, in reverse.
        let mut butterfly = point % each;
        let mut reversed = 0;
        for radix in earlier.iter().rev() {
            reversed = reversed * radix + butterfly % radix;
            butterfly /= radix;
        }
        point / each * each + reversed
    };
    (0..length).map(frequency).collect()
}

/// The transform of `radix` points as a real matrix. A row has a point's real part, and then its imaginary part.
pub fn butterfly_entry(radix: u32, row: u32, column: u32) -> f64 {
    let turn = DVec2::from_angle(-TAU * f64::from(row / 2 * (column / 2)) / f64::from(radix));
    let image = if row.is_multiple_of(2) { turn } else { turn.perp() };
    let entry = image[column as usize % 2];
    if row.max(column) < 2 * radix && entry.abs() > 1e-9 { entry } else { 0.0 }
}

#[derive(Default)]
pub struct Stages {
    pub stages: Vec<Stage>,
    /// For each stage, each pair of a butterfly's points, and each offset of the butterfly within its span.
    pub twiddles: Vec<[f32; 4]>,
    /// For each stage, the high halves of its matrix and then the low, column by column, as tensor cores hold them.
    pub matrices: Vec<f16>,
}

impl Stages {
    /// `length` must have [`radices`].
    pub fn of_line(length: u32) -> Self {
        let mut all = Self::default();
        let mut span = length;
        for radix in radices(length).expect("a tiling has only lengths that factor") {
            let rows = (2..=5).rfind(|&rows| radix.is_multiple_of(rows)).unwrap_or(radix);
            let stage = Stage {
                radix,
                factors: [rows, radix / rows],
                span,
                apart: span / radix,
                each: length / radix,
                quads: padded(radix) / 2,
                growth: radix.next_power_of_two(),
                first_twiddle: all.twiddles.len() as u32,
                first_matrix: all.matrices.len() as u32 / 4,
            };
            all.twiddles.extend(stage.twiddles());
            all.matrices.extend(stage.matrix());
            all.stages.push(stage);
            span = stage.apart;
        }
        all
    }
}

impl Stage {
    fn twiddles(self) -> impl Iterator<Item = [f32; 4]> {
        let factor = move |turns: u32| DVec2::from_angle(-TAU * f64::from(turns) / f64::from(self.span)).as_vec2();
        (0..self.quads * self.apart).map(move |place| {
            let point = 2 * (place / self.apart);
            let offset = place % self.apart;
            let [even, odd] = [point, point + 1].map(|point| factor(point * offset));
            [even.x, even.y, odd.x, odd.y]
        })
    }

    fn matrix(self) -> impl Iterator<Item = f16> {
        let side = 4 * self.quads;
        let exact =
            (0..side * side).map(move |entry| MATRIX_SCALE * butterfly_entry(self.radix, entry % side, entry / side));
        let low = exact.clone().map(|entry| entry - f16::from_f64(entry).to_f64());
        exact.chain(low).map(f16::from_f64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_takes_few_stages_with_little_padding() {
        assert_eq!(radices(256), Some(vec![16, 16]));
        assert_eq!(radices(960), Some(vec![15, 8, 8]));
        assert_eq!(radices(7), None);
        assert_eq!(radices(1000), None, "its padded butterflies would not fit");
    }
}
