//! Fills the lists: each particle tests, a register at a time, the stretches of rows of cells that its sphere meets.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use glam::{IVec3, UVec3, Vec3};
use pulp::Simd;

use super::lanes::{Lanes, MOST_LANES};
use crate::patterns::neighbours::skin::Skin;
use crate::patterns::neighbours::{MOST_ENTRIES, Reach, Real, Space};

/// For each byte, the places of its set bits.
static SET_BITS: [[u32; MOST_LANES]; 256] = {
    let (mut table, mut byte) = ([[0; MOST_LANES]; 256], 0);
    while byte < 256 {
        let (mut left, mut slot) = (byte as u32, 0);
        while left != 0 {
            table[byte][slot] = left.trailing_zeros();
            (left, slot) = (left & (left - 1), slot + 1);
        }
        byte += 1;
    }
    table
};

/// The lists of some particles, each padded to whole registers with the index of the sentinel.
#[derive(Default, Clone)]
pub struct Lists {
    entries: Vec<u32>,
    ends: Vec<usize>,
}

impl Lists {
    #[inline(always)]
    pub fn of(&self, particle: usize) -> &[u32] {
        &self.entries[particle.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[particle]]
    }
}

/// The particles in cell order, folded into the box of the search.
pub struct Sorted {
    pub cells: UVec3,
    /// Where each cell starts.
    pub starts: Vec<u32>,
    /// x, y, z and the radius, each with a register's length to spare.
    pub columns: [Vec<f32>; 4],
}

pub struct Search<'a> {
    pub sorted: &'a Sorted,
    pub skin: &'a Skin,
    pub space: &'a Space,
    /// The true positions, and the sentinel.
    pub positions: &'a [[f32; 4]],
    pub particles: Range<usize>,
    pub lists: &'a mut Lists,
    /// The entries of all lists so far. Past the limit, the search gives up.
    pub total: &'a AtomicU64,
}

impl Search<'_> {
    /// Appends those of `range` that are within `reach` of `centre`, and returns where the entries now end.
    #[inline(always)]
    fn test<S: Simd>(
        &mut self,
        simd: S,
        own: usize,
        centre: Vec3,
        reach: f32,
        range: Range<usize>,
        mut used: usize,
    ) -> usize {
        if self.lists.entries.len() < used + range.len() + 2 * MOST_LANES {
            self.lists.entries.resize(used + range.len() + 2 * MOST_LANES, 0);
        }
        let (weights, zero) =
            (Lanes::load(simd, &[1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0, 128.0]), Lanes::splat(simd, 0.0));
        let ([xs, ys, zs, radii], entries) = (&self.sorted.columns, &mut self.lists.entries[..]);
        for first in range.clone().step_by(Lanes::<S>::COUNT) {
            let x = Lanes::load(simd, &xs[first..]) - zero.of(centre.x);
            let y = Lanes::load(simd, &ys[first..]) - zero.of(centre.y);
            let z = Lanes::load(simd, &zs[first..]) - zero.of(centre.z);
            let limit = Lanes::load(simd, &radii[first..]) + zero.of(reach);
            let within = x.mul_add(x, y.mul_add(y, z * z)).if_under(limit * limit, weights, zero).sum();
            let wanted = !(u32::MAX << (range.end - first).min(MOST_LANES)) & !(1 << own.wrapping_sub(first).min(31));
            let found = (within + 8_388_608.0).to_bits() & wanted;
            let places = SET_BITS[usize::from(found as u8)];
            for (slot, place) in entries[used..used + MOST_LANES].iter_mut().zip(places) {
                *slot = first as u32 + place;
            }
            used += found.count_ones() as usize;
        }
        used
    }

    /// Writes a list from `start` on, and returns where it ends.
    #[inline(always)]
    fn scan<S: Simd>(&mut self, simd: S, own: usize, reach: f32, start: usize) -> usize {
        let (sorted, fold) = (self.sorted, &self.skin.fold);
        let centre = Vec3::new(sorted.columns[0][own], sorted.columns[1][own], sorted.columns[2][own]);
        let (radius, cells) = (reach + fold.reach.largest_radius(), sorted.cells.as_ivec3());
        let (per_unit, sides) = (cells.as_vec3() / fold.span, fold.span / cells.as_vec3());
        let extent = Vec3::splat(radius).min(0.5001 * fold.span) * fold.axes;
        let [first, last] = [centre - extent, centre + extent].map(|at| (at * per_unit).floor().as_ivec3());
        let image_of = |cell: i32, cells: i32| i32::from(cell >= cells) - i32::from(cell < 0);
        let gap = |axis: usize, cell: i32| {
            let below = cell as f32 * sides[axis] - centre[axis];
            below.max(-below - sides[axis]).max(0.0)
        };
        let mut used = start;
        for z in first.z..last.z + 1 {
            for y in first.y..last.y + 1 {
                let rest = radius * radius - gap(1, y) * gap(1, y) - gap(2, z) * gap(2, z);
                if rest < 0.0 {
                    continue;
                }
                let (image_y, image_z) = (image_of(y, cells.y), image_of(z, cells.z));
                let row = ((z - image_z * cells.z) * cells.y + y - image_y * cells.y) * cells.x;
                let half = rest.sqrt().min(extent.x);
                let [left, right] = [centre.x - half, centre.x + half].map(|at| (at * per_unit.x).floor() as i32);
                for image_x in image_of(left, cells.x)..image_of(right, cells.x) + 1 {
                    let start_of =
                        |x: i32| sorted.starts[(row + (x - image_x * cells.x).clamp(0, cells.x)) as usize] as usize;
                    let seen_from = centre - IVec3::new(image_x, image_y, image_z).as_vec3() * fold.span;
                    used = self.test(simd, own, seen_from, reach, start_of(left)..start_of(right + 1), used);
                }
            }
        }
        if extent.cmpgt(0.49 * fold.span).any() {
            // Two images of one particle may have been met, and the list must name it once.
            let mut list = self.lists.entries[start..used].to_vec();
            list.sort_unstable();
            list.dedup();
            used = start + list.len();
            self.lists.entries[start..used].copy_from_slice(&list);
        }
        used
    }

    #[inline(always)]
    fn nearest<S: Simd>(&mut self, simd: S, own: usize, k: usize, start: usize, ranked: &mut Vec<u64>) -> usize {
        let ([period, inverse], mut reach) = (self.space.periods(), self.skin.reach());
        loop {
            let (end, everything) = (self.scan(simd, own, reach, start), reach >= self.skin.fold.everywhere());
            if end - start >= k || everything {
                ranked.clear();
                for &other in &self.lists.entries[start..end] {
                    let offset =
                        Vec3::from_slice(&self.positions[own]) - Vec3::from_slice(&self.positions[other as usize]);
                    let squared = (offset - period * (offset * inverse + 0.5).floor()).length_squared();
                    ranked.push(u64::from(squared.to_bits()) << 32 | u64::from(other));
                }
                let farthest =
                    (ranked.len() >= k).then(|| f32::from_bits((*ranked.select_nth_unstable(k - 1).1 >> 32) as u32));
                if everything || farthest.is_some_and(|squared| squared.sqrt() + self.skin.fold.slack() < reach) {
                    ranked.truncate(k);
                    self.lists.entries[start..]
                        .iter_mut()
                        .zip(&*ranked)
                        .for_each(|(slot, &entry)| *slot = entry as u32);
                    return start + ranked.len();
                }
            }
            reach *= 2.0;
        }
    }
}

impl pulp::WithSimd for Search<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        let (mut used, mut ranked, sentinel) = (0, Vec::new(), self.positions.len() as u32 - 1);
        if self.total.load(Relaxed) > MOST_ENTRIES {
            return;
        }
        self.lists.ends.clear();
        for own in self.particles.clone() {
            used = match self.skin.fold.reach {
                Reach::Nearest { k, .. } => self.nearest(simd, own, k as usize, used, &mut ranked),
                _ => self.scan(simd, own, self.skin.reach() + self.sorted.columns[3][own], used),
            };
            self.lists.entries[used..used + MOST_LANES].fill(sentinel);
            used = used.next_multiple_of(Lanes::<S>::COUNT);
            self.lists.ends.push(used);
        }
        self.total.fetch_add(used as u64, Relaxed);
    }
}
