//! How a lattice is cut into tiles whose sides a transform takes.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use glam::{IVec3, UVec3};

use super::stages::{self, padded, radices};
use crate::gpu::tuned;
use crate::patterns::taps::Taps;
use crate::patterns::{Cost, Unit};

/// A line of this many points, and a few beside it, fit in workgroup memory.
const LONGEST: u32 = 1024;
/// The cheapest cuts of each axis that are tried together.
const TRIED: usize = 6;
/// Moving a point to and from memory costs as much as so many stages.
const MOVING: f64 = 3.0;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Tiling {
    pub size: UVec3,
    /// Of a tile.
    pub lengths: UVec3,
    /// The points at each end of a tile whose sums are not kept. None along a periodic axis that one tile spans exactly.
    pub overlap: UVec3,
}

#[derive(Clone, Copy)]
struct Cut {
    length: u32,
    overlap: u32,
}

/// Of one point of a line of this length, there and back.
fn work_along(length: u32) -> f64 {
    // The window asks for a tiling in every frame.
    static WORK: LazyLock<Vec<f64>> = LazyLock::new(|| {
        let work = |length| radices(length).map_or(f64::INFINITY, |radices| stages::work(&radices));
        (1..=LONGEST).map(work).collect()
    });
    WORK[length as usize - 1]
}

fn cuts(side: u32, reach: u32, periodic: bool) -> Vec<Cut> {
    let whole = Some(Cut { length: side, overlap: 0 }).filter(|_| periodic && side <= LONGEST);
    let overlapping =
        (2 * reach + 1..=tuned("transform_longest", LONGEST).min(LONGEST)).map(|length| Cut { length, overlap: reach });
    let mut cuts =
        Vec::from_iter(whole.into_iter().chain(overlapping).filter(|cut| work_along(cut.length).is_finite()));
    let work = |cut: &Cut| {
        f64::from(side.div_ceil(cut.length - 2 * cut.overlap) * cut.length) * (work_along(cut.length) + 2.0 * MOVING)
    };
    cuts.sort_by(|a, b| work(a).total_cmp(&work(b)));
    cuts.truncate(TRIED);
    cuts
}

impl Tiling {
    /// None if there would be nothing to transform.
    pub fn best(size: UVec3, reach: UVec3, periodic: bool) -> Option<Self> {
        let [across, down, deep] = [0, 1, 2].map(|axis| cuts(size[axis], reach[axis], periodic));
        let mut all = Vec::new();
        for (x, y) in across.iter().flat_map(|x| down.iter().map(move |y| (x, y))) {
            let with = |z: &Cut| Self {
                size,
                lengths: UVec3::new(x.length, y.length, z.length),
                overlap: UVec3::new(x.overlap, y.overlap, z.overlap),
            };
            all.extend(deep.iter().map(with).filter(|tiling| tiling.lengths != UVec3::ONE));
        }
        let work = |tiling: &Self| {
            let of_point: f64 = tiling.axes().into_iter().map(|axis| work_along(tiling.lengths[axis]) + MOVING).sum();
            tiling.points_per_cell() * of_point
        };
        all.into_iter().min_by(|a, b| work(a).total_cmp(&work(b)))
    }

    /// One periodic tile that is a whole lattice, with at least so many points along each axis.
    pub fn whole(fewest: UVec3) -> Option<Self> {
        let side = |fewest: u32| {
            let work = |&length: &u32| f64::from(length).powi(3) * (work_along(length) + MOVING);
            (fewest..=LONGEST.min(2 * fewest))
                .filter(|&length| radices(length).is_some())
                .min_by(|a, b| work(a).total_cmp(&work(b)))
        };
        let size = UVec3::new(side(fewest.x)?, side(fewest.y)?, side(fewest.z)?);
        Some(Self { size, lengths: size, overlap: UVec3::ZERO })
    }

    /// The cells whose sums a tile gives.
    pub fn kept(&self) -> UVec3 {
        self.lengths - 2 * self.overlap
    }

    pub fn tiles(&self) -> UVec3 {
        (self.size + self.kept() - 1) / self.kept()
    }

    pub fn pairs(&self) -> usize {
        (self.tiles().element_product() as usize).div_ceil(2)
    }

    /// In a tile.
    pub fn points(&self) -> usize {
        self.lengths.element_product() as usize
    }

    pub fn points_per_cell(&self) -> f64 {
        (2 * self.pairs() * self.points()) as f64 / self.size.as_dvec3().element_product()
    }

    /// The cell of a tile's first point, if there is such a tile.
    pub(super) fn corner(&self, tile: usize) -> Option<IVec3> {
        let tiles = self.tiles();
        let tile = tile as u32;
        let place = UVec3::new(tile % tiles.x, tile / tiles.x % tiles.y, tile / tiles.x / tiles.y);
        (place.z < tiles.z).then(|| (place * self.kept()).as_ivec3() - self.overlap.as_ivec3())
    }

    /// The axes along which there is anything to transform.
    pub(super) fn axes(&self) -> Vec<usize> {
        (0..3).filter(|&axis| self.lengths[axis] > 1).collect()
    }

    /// The points of a tile that are not zero in what the cells are convolved with. They take in the scale of the inverse.
    pub(super) fn kernel(&self, taps: &Taps) -> BTreeMap<u32, f32> {
        let mut points = BTreeMap::new();
        for tap in taps.iter() {
            let at = (-tap.offset).rem_euclid(self.lengths.as_ivec3()).as_uvec3();
            *points.entry((at.z * self.lengths.y + at.y) * self.lengths.x + at.x).or_default() +=
                tap.weight / self.points() as f32;
        }
        points
    }

    /// For each cell.
    pub fn cost(&self, unit: Option<Unit>) -> Cost {
        let radices = self.lengths.to_array().into_iter().filter_map(radices).flatten();
        let passes = 2.0 * self.axes().len() as f64 - 1.0;
        let of_stage = |radix: u32| {
            let side = f64::from(2 * padded(radix));
            let points = f64::from(radix);
            match unit {
                // A butterfly is a row times a square matrix, in three terms.
                Some(Unit::Tensor { .. }) => {
                    let products = Cost::new(0.0, 0.0, 3.0 * side * side / points);
                    Cost::new(0.0, 12.0, 0.0) + products.useful_for((2.0 * points / side).powi(2))
                }
                _ => Cost::new(0.0, 2.0 * points.log2() + 3.0, 0.0),
            }
        };
        let of_point = radices.map(of_stage).sum::<Cost>().times(2.0) + Cost::new(16.0 * passes, 4.0, 0.0);
        of_point.times(self.points_per_cell() / 2.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_torus_that_factors_needs_no_overlap_but_two_tiles_to_pair() {
        let tiling = Tiling::best(UVec3::splat(256), UVec3::splat(9), true).unwrap();
        assert_eq!((tiling.pairs(), tiling.overlap.element_sum()), (1, 9));
        assert!(tiling.points_per_cell() < 1.3);
    }

    #[test]
    fn tiles_cover_any_size() {
        for side in [1, 2, 97, 1021, 4096, 131_071] {
            let tiling = Tiling::best(UVec3::new(side, 7, 1), UVec3::new(128, 3, 0), false).unwrap();
            assert!((tiling.tiles() * tiling.kept()).cmpge(tiling.size).all(), "{tiling:?}");
        }
    }
}
