//! The sums of one tile on the processor, with its bodies side by side in the lanes of SIMD registers.

use glam::Vec3;
use pulp::Simd;

use super::tree::{GROUP, Node};
use crate::formula::Real;
use crate::patterns::lanes::Lanes;

/// The three coordinates and the mass of each body, or the acceleration and the potential.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Tile(pub [[f32; GROUP]; 4]);

/// A tile that is pulled on.
pub struct Sink<'a, S: Simd> {
    simd: S,
    own: &'a Tile,
    squared_softening: Lanes<S>,
    pub sums: Tile,
}

impl<'a, S: Simd> Sink<'a, S> {
    #[inline(always)]
    pub fn new(simd: S, own: &'a Tile, softening: f32) -> Self {
        Self { simd, own, squared_softening: Lanes::splat(simd, softening * softening), sums: Tile::default() }
    }

    #[inline(always)]
    fn splat(&self, vector: Vec3) -> [Lanes<S>; 3] {
        [Lanes::splat(self.simd, vector.x), Lanes::splat(self.simd, vector.y), Lanes::splat(self.simd, vector.z)]
    }

    /// From each of a register's bodies to a point, and one over the softened distance.
    #[inline(always)]
    fn offset_to(&self, point: [Lanes<S>; 3], first: usize) -> ([Lanes<S>; 3], Lanes<S>) {
        let x = point[0] - Lanes::load(self.simd, &self.own.0[0][first..]);
        let y = point[1] - Lanes::load(self.simd, &self.own.0[1][first..]);
        let z = point[2] - Lanes::load(self.simd, &self.own.0[2][first..]);
        ([x, y, z], x.mul_add(x, y.mul_add(y, z.mul_add(z, self.squared_softening))).inverse_root())
    }

    /// Adds a product to one of the four sums of a register's bodies.
    #[inline(always)]
    fn add(&mut self, part: usize, first: usize, factor: Lanes<S>, term: Lanes<S>) {
        let sums = &mut self.sums.0[part][first..];
        factor.mul_add(term, Lanes::load(self.simd, sums)).store(sums);
    }

    /// The twin of `with_multipole` in WGSL.
    #[inline(always)]
    pub fn add_multipole(&mut self, node: &Node, weight: f32) {
        let mass = Lanes::splat(self.simd, weight * node.mass);
        let centre = self.splat(node.centre);
        let [xx, yy, zz] = self.splat(-3.0 * node.squares);
        let [xy, yz, zx] = self.splat(-3.0 * node.products);
        let trace = mass.of(-0.5 * node.trace);
        for first in (0..GROUP).step_by(S::F32_LANES) {
            let (offset, inverse) = self.offset_to(centre, first);
            let thinning = inverse * inverse;
            let [x, y, z] = [offset[0] * thinning, offset[1] * thinning, offset[2] * thinning];
            let turned = [
                xx.mul_add(x, xy.mul_add(y, zx * z)),
                xy.mul_add(x, yy.mul_add(y, yz * z)),
                zx.mul_add(x, yz.mul_add(y, zz * z)),
            ];
            let along = x.mul_add(turned[0], y.mul_add(turned[1], z * turned[2]));
            let correction = along.mul_add(mass.of(-0.5), thinning.mul_add(trace, mass.of(1.0)));
            let strength = mass * inverse;
            let radial = strength * (correction.mul_add(mass.of(3.0), mass.of(-2.0)) - along);
            let across = strength * thinning;
            for (axis, part) in [x, y, z].into_iter().enumerate() {
                self.add(axis, first, across, turned[axis]);
                self.add(axis, first, radial, part);
            }
            self.add(3, first, strength, correction);
        }
    }

    #[inline(always)]
    pub fn add_body(&mut self, position: Vec3, mass: f32) {
        let mass = Lanes::splat(self.simd, mass);
        let position = self.splat(position);
        for first in (0..GROUP).step_by(S::F32_LANES) {
            let (offset, inverse) = self.offset_to(position, first);
            let strength = mass * inverse * inverse * inverse;
            for (axis, part) in offset.into_iter().enumerate() {
                self.add(axis, first, strength, part);
            }
            self.add(3, first, mass, inverse);
        }
    }
}
