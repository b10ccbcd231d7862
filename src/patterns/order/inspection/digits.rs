//! Sorting and selecting, which take the keys a digit at a time.

use std::ops::Range;

use glam::{UVec2, Vec2, Vec3, Vec3Swizzles};

use super::{Inspector, from_the_side};
use crate::error::Result;
use crate::gpu::tracer::{Hits, Ray};
use crate::patterns::Backend;
use crate::patterns::inspection::{Exhibit, Finding, Matrix, Part, Role, Shape, Sketch, on_zeros};
use crate::patterns::order::SORT_STEPS;
use crate::patterns::order::extremes::BLOCK;
use crate::units::{counted, grouped};

const NIBBLE: u32 = 16;
/// The keys whose one-hot rows are shown.
const SHOWN: usize = 32;

/// The bin of a byte in a histogram of 16×16.
fn bin(digit: u32) -> UVec2 {
    UVec2::new(digit % NIBBLE, digit / NIBBLE)
}

/// A histogram of bytes is the product of these. The twin of `histogram.wgsl`.
fn one_hot_factors(digits: &[u32]) -> [Matrix; 2] {
    let size = UVec2::new(NIBBLE, digits.len() as u32);
    let high = Matrix::from_fn("high nibbles", size, |at| f32::from(digits[at.y as usize] / NIBBLE == at.x));
    [high.transposed(), Matrix::from_fn("low nibbles", size, |at| f32::from(digits[at.y as usize] % NIBBLE == at.x))]
}

fn histogram(digits: &[u32]) -> Matrix {
    let [high, low] = one_hot_factors(digits);
    high.times(&low).named("histogram")
}

/// The product for the last of `digits`, and the histogram of all, with the bin of `marked` framed.
fn by_product(digits: &[u32], marked: u32, job: &'static str, purpose: &str) -> Part {
    let [high, low] = one_hot_factors(&digits[digits.len().saturating_sub(SHOWN)..]);
    let zeros = on_zeros(1.0 / 256.0, "the one-hot rows");
    let words = format!("A byte becomes two one-hot rows, whose product adds one to its bin. {purpose} {zeros}");
    Part {
        way: Backend::Tensor,
        job,
        exhibits: Exhibit::product(high, low, histogram(digits).with_own_entry(bin(marked))),
        words,
    }
}

impl Inspector<'_> {
    fn digits(&self, places: Range<u32>, shift: u32) -> Vec<u32> {
        places.map(|place| self.key(place) >> shift & 255).collect()
    }

    pub(super) fn rank(&mut self, own: u32) -> Result<(Part, Finding)> {
        let shift = 8 * self.state.step.min(SORT_STEPS - 1);
        let digit = self.key(own) >> shift & 255;
        let first = own / self.block * self.block;
        let earlier = self.digits(first..own, shift);
        let in_other_blocks = (0..first).filter(|&place| self.key(place) >> shift & 255 == digit).count();
        let mut in_block = f64::from(histogram(&earlier).at(bin(digit)));
        let part = if let Some(cast) = &mut self.caster {
            let height = earlier.len() as f32 / self.block as f32;
            let walk = cast(first, &[Ray::at(Vec3::new(0.5, digit as f32 + 0.5, height))], Hits::All)?;
            let project = |point: Vec3| point.yz() * Vec2::new(1.0, -1.0);
            let mut sketch =
                Sketch::within([Vec2::new(-12.0, height - 1.15), Vec2::new(12.0, height + 0.02)]).stretched();
            let foot = |(place, &other): (usize, &u32)| {
                Vec2::new(other as f32 - digit as f32, height - (place as f32 + 0.5) / self.block as f32)
            };
            let others = earlier.iter().enumerate().filter(|&(_, &other)| other != digit).map(foot);
            sketch.add(
                Role::Visited,
                others.map(|foot| Shape::Box(foot - 0.25 * Vec2::X, Vec2::new(foot.x + 0.25, height - 1.125))),
            );
            sketch.add_walk(&walk, project);
            sketch
                .add_candidates(walk.met.iter().map(|met| (Shape::Box(project(met.a), project(met.b)), met.a.z < 0.0)));
            sketch.add(Role::Own, [Shape::Dot(Vec2::ZERO)]);
            in_block = walk.met.iter().filter(|met| met.a.z < 0.0).count() as f64;
            let words = format!(
                "Each digit has a column, in which a key is a box from its position upwards. This key's ray lies in {}, \
                 which is its rank among its equals in a block of {}.",
                counted(in_block as u64, ["box", "boxes"]),
                grouped(self.block.into())
            );
            Part { way: Backend::Rt, job: "rank the keys", exhibits: vec![Exhibit::Sketch(sketch)], words }
        } else if self.multiplies {
            by_product(&earlier, digit, "rank the keys", "A key's rank is its bin's count so far.")
        } else {
            let recent = &earlier[earlier.len().saturating_sub(255)..];
            let digits = Vec::from_iter(recent.iter().chain([&digit]).map(|&digit| digit as f32));
            let digits =
                Matrix::wrapped("digits up to this key", NIBBLE, &digits).with_own_entry(bin(recent.len() as u32));
            let counts = histogram(&earlier).with_own_entry(bin(digit));
            let words =
                "The counts of the 256 digits tell where each key goes. They stay in fast memory, and are reused by \
                 every key."
                    .into();
            let exhibits = vec![Exhibit::Matrix(digits), Exhibit::Sign("→"), Exhibit::Matrix(counts)];
            Part { way: self.plain_way, job: "counts the digits", exhibits, words }
        };
        Ok((part, Finding { name: "earlier keys with its digit", value: in_other_blocks as f64 + in_block }))
    }

    pub(super) fn least_digit(&mut self, own: u32) -> Result<(Part, Finding)> {
        let first = own / BLOCK * BLOCK;
        let block = first..self.order.count.min(first + BLOCK);
        let digits = self.digits(block.clone(), 24);
        let mut least = histogram(&digits).values.iter().position(|&count| count > 0.0).unwrap_or(0) as u32;
        let depths = Vec::from_iter(block.clone().map(|place| ((self.key(place) >> 16) + 1) as f32 / 65536.0));
        let part = if let Some(cast) = &mut self.caster {
            let walk = cast(first, &[Ray::along(Vec3::new(0.125, 0.125, 0.0), Vec3::Z, 1.5)], Hits::Closest)?;
            least = walk.met.first().map_or(u32::MAX, |met| met.first_word >> 8);
            let nearest = depths.iter().copied().fold(1.0, f32::min);
            let farthest = depths.iter().copied().fold(0.0, f32::max);
            let margin = 0.1 * (farthest - nearest) + 1e-4;
            let behind = depths.iter().filter(|&&depth| depth > nearest);
            let behind = behind.map(|depth| Shape::Line(Vec2::new(-0.125, -depth), Vec2::new(0.375, -depth)));
            let bounds = [Vec2::new(-0.4, -farthest - margin), Vec2::new(0.65, margin - nearest)];
            let words = format!(
                "Each of {} keys is a triangle at the depth of its leading 16 bits, so the closest hit is the least. The \
                 BVH has to sort them all to answer one ray.",
                grouped(depths.len() as u64)
            );
            Part {
                way: Backend::Rt,
                job: "find the least digit",
                exhibits: vec![Exhibit::Sketch(from_the_side(&walk, bounds, behind))],
                words,
            }
        } else if self.multiplies {
            by_product(&digits, least, "find the least digit", "The least digit is the first bin that is not empty.")
        } else {
            let winner = block.clone().min_by_key(|&place| self.key(place)).unwrap_or(first) - first;
            let values =
                Matrix::wrapped("a block of values", 32, &Vec::from_iter(block.map(|place| self.value(place))));
            let words = "Each value is read once, and compared with the least and the greatest so far, which stay in registers.".into();
            let exhibits = vec![Exhibit::Matrix(values.with_own_entry(UVec2::new(winner % 32, winner / 32)))];
            Part { way: self.plain_way, job: "compares the values", exhibits, words }
        };
        Ok((part, Finding { name: "leading byte of the block's least key", value: least.into() }))
    }
}
