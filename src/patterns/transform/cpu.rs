//! The transform on threads, by `rustfft`. The axes take turns at being the rows, with a transpose in between.

use std::sync::Arc;

use glam::IVec3;
use rayon::prelude::*;
use rustfft::num_complex::Complex32;
use rustfft::{Fft, FftPlanner};

use super::Tiling;
use crate::patterns::taps::Taps;

/// The points that a thread takes at a time, and the side of the squares in which a transpose goes.
const GRAIN: usize = 8192;
const SQUARE: usize = 16;

/// An array of cells, inside a margin as wide as the reach.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub values: &'a [f32],
    /// The place of the first cell, and the distances between rows and between layers.
    pub origin: usize,
    pub pitch: usize,
    pub layer_pitch: usize,
}

struct Axis {
    length: usize,
    forward: Arc<dyn Fft<f32>>,
    inverse: Arc<dyn Fft<f32>>,
}

pub struct HostTransform {
    pub tiling: Tiling,
    axes: Vec<Axis>,
    spectrum: Vec<Complex32>,
    /// A pair of tiles, and room to transpose it into.
    points: [Vec<Complex32>; 2],
}

fn transform_rows(points: &mut [Complex32], fft: &dyn Fft<f32>) {
    let scratch = || vec![Complex32::ZERO; fft.get_inplace_scratch_len()];
    let stretches = points.par_chunks_mut(GRAIN.next_multiple_of(fft.len()));
    stretches.for_each_init(scratch, |scratch, rows| fft.process_with_scratch(rows, scratch));
}

/// The first of `points` has rows of this `width`. Afterwards it has them as columns.
fn transpose(points: &mut [Vec<Complex32>; 2], width: usize) {
    let [from, to] = points;
    let height = from.len() / width;
    let band = SQUARE.max(GRAIN / height);
    to.par_chunks_mut(band * height).enumerate().for_each(|(index, columns)| {
        for top in (0..height).step_by(SQUARE) {
            for (column, x) in columns.chunks_mut(height).zip(index * band..) {
                let sources = from[top * width + x..].iter().step_by(width);
                column[top..].iter_mut().take(SQUARE).zip(sources).for_each(|(point, source)| *point = *source);
            }
        }
    });
    points.swap(0, 1);
}

impl HostTransform {
    fn without_spectrum(tiling: Tiling) -> Self {
        let mut planner = FftPlanner::new();
        let axis = |axis: usize| {
            let length = tiling.lengths[axis] as usize;
            Axis { length, forward: planner.plan_fft_forward(length), inverse: planner.plan_fft_inverse(length) }
        };
        let axes = tiling.axes().into_iter().map(axis).collect();
        let points = [(); 2].map(|()| vec![Complex32::ZERO; tiling.points()]);
        Self { tiling, axes, spectrum: Vec::new(), points }
    }

    /// One that multiplies each frequency by a real factor. They are in the order of the cells, and the inverse is not scaled.
    pub fn of_factors(tiling: Tiling, factors: &[f32]) -> Self {
        let mut transform = Self::without_spectrum(tiling);
        transform.points[0].iter_mut().zip(factors).for_each(|(point, &factor)| point.re = factor);
        for axis in transform.axes.iter().rev().skip(1).rev() {
            transpose(&mut transform.points, axis.length);
        }
        transform.spectrum = transform.points[0].clone();
        transform
    }

    pub fn new(tiling: Tiling, taps: &Taps) -> Self {
        let mut transform = Self::without_spectrum(tiling);
        tiling.kernel(taps).into_iter().for_each(|(place, weight)| transform.points[0][place as usize].re = weight);
        transform.forward();
        transform.spectrum = transform.points[0].clone();
        transform
    }

    fn forward(&mut self) {
        for (place, axis) in self.axes.iter().enumerate() {
            transform_rows(&mut self.points[0], &*axis.forward);
            if place + 1 < self.axes.len() {
                transpose(&mut self.points, axis.length);
            }
        }
    }

    fn inverse(&mut self) {
        for (place, axis) in self.axes.iter().enumerate().rev() {
            if place + 1 < self.axes.len() {
                transpose(&mut self.points, self.tiling.points() / axis.length);
            }
            transform_rows(&mut self.points[0], &*axis.inverse);
        }
    }

    fn load(&mut self, source: Source, corners: [Option<IVec3>; 2]) {
        let lengths = self.tiling.lengths.as_ivec3();
        let end = (self.tiling.size + self.tiling.overlap).as_ivec3();
        let rows = self.points[0].par_chunks_mut(lengths.x as usize).with_min_len(SQUARE).enumerate();
        rows.for_each(|(row, points)| {
            let [real, imaginary] = corners.map(|corner| {
                let first = corner.map(|corner| corner + IVec3::new(0, row as i32 % lengths.y, row as i32 / lengths.y));
                let Some(first) = first.filter(|first| first.cmplt(end).all()) else { return &[][..] };
                let from_origin = first.z as isize * source.layer_pitch as isize
                    + first.y as isize * source.pitch as isize
                    + first.x as isize;
                &source.values[source.origin.wrapping_add_signed(from_origin)..]
                    [..lengths.x.min(end.x - first.x) as usize]
            });
            points.fill(Complex32::ZERO);
            points.iter_mut().zip(real).for_each(|(point, value)| point.re = *value);
            points.iter_mut().zip(imaginary).for_each(|(point, value)| point.im = *value);
        });
    }

    fn store(&self, corner: IVec3, part: fn(&Complex32) -> f32, sums: &mut [f32]) {
        let Tiling { size, lengths, overlap } = self.tiling;
        let first = (corner + overlap.as_ivec3()).as_uvec3();
        let kept = self.tiling.kept().min(size - first);
        let layers = sums.par_chunks_mut(size.x as usize * size.y as usize).skip(first.z as usize).zip(0..kept.z);
        layers.for_each(|(layer, z)| {
            let rows = layer.par_chunks_mut(size.x as usize).skip(first.y as usize).zip(0..kept.y);
            rows.with_min_len(SQUARE).for_each(|(row, y)| {
                let start = ((z + overlap.z) * lengths.y + y + overlap.y) * lengths.x + overlap.x;
                let points = &self.points[0][start as usize..][..kept.x as usize];
                row[first.x as usize..].iter_mut().zip(points).for_each(|(sum, point)| *sum = part(point));
            });
        });
    }

    /// Makes `sums` those of all cells, in order.
    pub fn convolve(&mut self, source: Source, sums: &mut Vec<f32>) {
        sums.resize(self.tiling.size.as_usizevec3().element_product(), 0.0);
        for pair in 0..self.tiling.pairs() {
            let corners = [2 * pair, 2 * pair + 1].map(|tile| self.tiling.corner(tile));
            self.load(source, corners);
            self.forward();
            let stretches = self.points[0].par_chunks_mut(GRAIN).zip(self.spectrum.par_chunks(GRAIN));
            stretches.for_each(|(points, factors)| {
                points.iter_mut().zip(factors).for_each(|(point, factor)| *point *= factor)
            });
            self.inverse();
            corners[0].into_iter().for_each(|corner| self.store(corner, |point| point.re, sums));
            corners[1].into_iter().for_each(|corner| self.store(corner, |point| point.im, sums));
        }
    }
}
