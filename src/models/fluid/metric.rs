//! Spacetime as a lapse, a shift and the metric of space: flat, or Kerr's in Kerr–Schild coordinates, with G = M = c = 1.

use crate::formula::Formula;
use crate::patterns::flow::{Place, Triple, dot};

#[derive(Debug, Clone, Copy)]
pub enum Spacetime {
    Flat,
    Kerr { spin: f64 },
}

pub struct Metric<'a> {
    pub lapse: Formula<'a>,
    pub shift: Triple<'a>,
    pub space: [Triple<'a>; 3],
    pub inverse: [Triple<'a>; 3],
    /// The root of the determinant of `space`.
    pub volume: Formula<'a>,
}

pub fn horizon(spin: f64) -> f64 {
    1.0 + (1.0 - spin * spin).sqrt()
}

impl Spacetime {
    /// In flat space every part is a constant, which the formulas then drop.
    pub fn at<'a>(self, place: Place<'a>) -> Metric<'a> {
        let Place { radius, sine, cosine } = place;
        let zero = radius.constant(0.0);
        let one = radius.constant(1.0);
        let Self::Kerr { spin } = self else {
            let unit = [[one, zero, zero], [zero, one, zero], [zero, zero, one]];
            return Metric { lapse: one, shift: [zero; 3], space: unit, inverse: unit, volume: one };
        };
        let spin = radius.parameter("spin", spin);
        let sigma = radius * radius + (spin * cosine).pow(2);
        let depth = 2.0 * radius / sigma;
        let radial = 1.0 + depth;
        let dragging = -spin * sine * sine * radial;
        let circling = sigma - spin * dragging;
        Metric {
            lapse: 1.0 / radial.sqrt(),
            shift: [depth / radial, zero, zero],
            space: [[radial, zero, dragging], [zero, sigma, zero], [dragging, zero, sine * sine * circling]],
            inverse: [
                [circling / (radial * sigma), zero, spin / sigma],
                [zero, 1.0 / sigma, zero],
                [spin / sigma, zero, 1.0 / (sigma * sine * sine)],
            ],
            volume: sigma * sine * radial.sqrt(),
        }
    }
}

impl<'a> Metric<'a> {
    pub fn lowered(&self, vector: Triple<'a>) -> Triple<'a> {
        self.space.map(|row| dot(row, vector))
    }

    pub fn raised(&self, covector: Triple<'a>) -> Triple<'a> {
        self.inverse.map(|row| dot(row, covector))
    }

    pub fn squared(&self, vector: Triple<'a>) -> Formula<'a> {
        dot(self.lowered(vector), vector)
    }
}
