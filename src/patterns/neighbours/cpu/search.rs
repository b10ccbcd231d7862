//! Fills the lists: each particle tests, a register at a time, the stretches of rows of cells that its sphere meets.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use glam::{UVec3, Vec3};
use pulp::Simd;

use crate::formula::Real;
use crate::patterns::lanes::{Lanes, MOST_LANES};
use crate::patterns::neighbours::skin::Skin;
use crate::patterns::neighbours::{MOST_ENTRIES, Reach, Space};

/// For each byte, the places of its set bits.
static SET_BITS: [[u32; MOST_LANES]; 256] = {
    let mut table = [[0; MOST_LANES]; 256];
    let mut byte = 0;
    while byte < 256 {
        let mut left = byte as u32;
        let mut slot = 0;
        while left != 0 {
            table[byte][slot] = left.trailing_zeros();
            left = left & (left - 1);
            slot = slot + 1;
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
        &self.entries[self.range_of(particle)]
    }

    #[inline(always)]
    fn range_of(&self, particle: usize) -> Range<usize> {
        particle.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[particle]
    }

    /// Puts the sentinel in the place of one particle's entry for another.
    pub fn strike(&mut self, particle: usize, other: u32, sentinel: u32) {
        let range = self.range_of(particle);
        self.entries[range].iter_mut().for_each(|entry| *entry = if *entry == other { sentinel } else { *entry });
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
    /// Scratch: what one particle is to test, and where it stands to each part.
    pub stretches: Vec<(Vec3, Range<usize>)>,
}

impl Search<'_> {
    /// Appends those of the stretches that are within `reach`, and returns where the entries now end.
    #[inline(always)]
    fn test<S: Simd>(&mut self, simd: S, own: usize, reach: f32, mut used: usize) -> usize {
        let room = used + self.stretches.iter().map(|stretch| stretch.1.len()).sum::<usize>() + 2 * MOST_LANES;
        if self.lists.entries.len() < room {
            self.lists.entries.resize(room, 0);
        }
        let zero = Lanes::splat(simd, 0.0);
        let entries = &mut self.lists.entries[..];
        let length = self.sorted.columns[0].len();
        let [xs, ys, zs, radii] = [0, 1, 2, 3].map(|axis| &self.sorted.columns[axis][..length]);
        for (centre, range) in &self.stretches {
            let mut first = range.start;
            while first < range.end {
                let x = Lanes::load(simd, &xs[first..]) - zero.of(centre.x);
                let y = Lanes::load(simd, &ys[first..]) - zero.of(centre.y);
                let z = Lanes::load(simd, &zs[first..]) - zero.of(centre.z);
                let limit = Lanes::load(simd, &radii[first..]) + zero.of(reach);
                let within = (x.mul_add(x, y * y) - limit.mul_add(limit, zero - z * z)).signs();
                let found = within
                    & !(u32::MAX << (range.end - first).min(MOST_LANES))
                    & !(1 << own.wrapping_sub(first).min(31));
                for (slot, place) in entries[used..used + MOST_LANES].iter_mut().zip(SET_BITS[usize::from(found as u8)])
                {
                    *slot = first as u32 + place;
                }
                used += found.count_ones() as usize;
                first += Lanes::<S>::COUNT;
            }
        }
        used
    }

    /// Writes a list from `start` on, and returns where it ends.
    #[inline(always)]
    fn scan<S: Simd>(&mut self, simd: S, own: usize, reach: f32, start: usize) -> usize {
        let sorted = self.sorted;
        let fold = &self.skin.fold;
        let centre = Vec3::new(sorted.columns[0][own], sorted.columns[1][own], sorted.columns[2][own]);
        let radius = reach + fold.reach.largest_radius();
        let cells = sorted.cells.as_ivec3();
        let per_unit = cells.as_vec3() / fold.span;
        let sides = fold.span / cells.as_vec3();
        let extent = Vec3::splat(radius).min(0.5001 * fold.span) * fold.axes;
        let [first, last] = [centre - extent, centre + extent].map(|at| (at * per_unit).floor().as_ivec3());
        let image_of = |cell: i32, cells: i32| i32::from(cell >= cells) - i32::from(cell < 0);
        let is_tilted = !fold.tilt.is_none();
        let gap = |axis: usize, cell: i32, from: f32| {
            let beyond = ((cell as f32 + 0.5) * sides[axis] - from).abs() - 0.5 * sides[axis];
            if beyond > 0.0 { beyond * beyond } else { 0.0 }
        };
        // Adding 1.5 × 2²³ leaves the nearest whole number in the low bits, and is much cheaper than a cast. A tie may
        // go to either cell, which the slack allows for.
        let cell_at = |x: f32| (x * per_unit.x - 0.5 + 12_582_912.0).to_bits() as i32 - 12_582_912f32.to_bits() as i32;
        self.stretches.clear();
        for z in first.z..last.z + 1 {
            let image_z = image_of(z, cells.z);
            let in_layer = radius * radius - gap(2, z, centre.z);
            // In a tilted cell, the images of a layer and of a row are shifted along the axes before theirs.
            let mut in_image = centre - fold.shift_of(Vec3::Z * image_z as f32);
            let mut rows = first.y..last.y + 1;
            if is_tilted {
                in_image -= fold.shift_of(Vec3::Y * (in_image.y / fold.span.y).floor());
                let [first, last] = [-extent.y, extent.y].map(|end| ((in_image.y + end) * per_unit.y).floor() as i32);
                rows = first..last + 1;
            }
            for y in rows {
                let image_y = image_of(y, cells.y);
                let rest = in_layer - gap(1, y, in_image.y);
                if rest < 0.0 {
                    continue;
                }
                let row = ((z - image_z * cells.z) * cells.y + y - image_y * cells.y) * cells.x;
                let half = if rest < extent.x * extent.x { rest.sqrt() } else { extent.x };
                let mut seen_from = in_image - fold.shift_of(Vec3::Y * image_y as f32);
                if is_tilted {
                    seen_from.x = seen_from.x.rem_euclid(fold.span.x);
                }
                let left = cell_at(seen_from.x - half);
                let end = cell_at(seen_from.x + half) + 1;
                let start_of = |x: i32| sorted.starts[(row + x.min(cells.x).max(0)) as usize] as usize;
                self.stretches.push((seen_from, start_of(left)..start_of(end)));
                if left < 0 {
                    self.stretches.push((seen_from + Vec3::X * fold.span, start_of(left + cells.x)..start_of(cells.x)));
                }
                if end > cells.x {
                    self.stretches.push((seen_from - Vec3::X * fold.span, start_of(0)..start_of(end - cells.x)));
                }
            }
        }
        let mut used = self.test(simd, own, reach, start);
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
        let periods = self.space.periods();
        let mut reach = self.skin.reach();
        loop {
            let end = self.scan(simd, own, reach, start);
            let everything = reach >= self.skin.fold.everywhere();
            if end - start >= k || everything {
                ranked.clear();
                for &other in &self.lists.entries[start..end] {
                    let offset =
                        Vec3::from_slice(&self.positions[own]) - Vec3::from_slice(&self.positions[other as usize]);
                    let squared = self.space.tilt.shortest(offset, periods).length_squared();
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
        let mut used = 0;
        let mut ranked = Vec::new();
        let sentinel = self.positions.len() as u32 - 1;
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
