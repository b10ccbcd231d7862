//! Energies of a few named atoms, each a formula in one distance or angle.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::DVec3;

use crate::formula::{Builder, Formula, Program};

/// Keeps the gradient of an angle finite where its atoms lie on a line.
const TINY: f64 = 1e-18;

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Geometry {
    /// Between the first two atoms.
    Distance,
    /// At the second of three.
    Angle,
    /// Around the line from the second to the third of four, with IUPAC's sign.
    Dihedral,
}

/// The energy that a term counts towards.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ledger {
    Bonds,
    Angles,
    Torsions,
    Nonbonded,
}

/// `Term` in WGSL. Spare places repeat the last atom.
#[repr(C)]
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
pub struct Term {
    pub atoms: [u32; 4],
    pub constants: [f32; 4],
}

#[cfg(test)]
crate::gpu::shared::shared!(term_matches_wgsl: Term as Term in "patterns/molecules/terms" { atoms, constants });

impl Term {
    pub fn new(atoms: &[u32], constants: &[f64]) -> Self {
        Self {
            atoms: std::array::from_fn(|k| atoms[k.min(atoms.len() - 1)]),
            constants: std::array::from_fn(|k| constants.get(k).map_or(0.0, |&constant| constant as f32)),
        }
    }
}

/// Terms of one form.
#[derive(Clone)]
pub struct Terms {
    pub(super) geometry: Geometry,
    pub(super) ledger: Ledger,
    /// It takes the distance or angle and the four constants, and gives the energy's slope and the energy.
    pub(super) program: Arc<Program>,
    pub(super) each: Arc<[Term]>,
    /// Whether they only take back what the mesh adds for excluded pairs, so that the reference has no need of them.
    pub(super) mends_mesh: bool,
}

impl Terms {
    pub fn new(
        name: &'static str,
        geometry: Geometry,
        ledger: Ledger,
        each: impl IntoIterator<Item = Term>,
        energy: impl for<'a> FnOnce(Formula<'a>, [Formula<'a>; 4]) -> Formula<'a>,
    ) -> Self {
        let builder = Builder::default();
        let value = builder.input("value");
        let constants = ["x", "y", "z", "w"].map(|lane| builder.input(&format!("constants.{lane}")));
        let energy = energy(value, constants);
        let program = builder.finish(name, &[("slope", energy.derivative(value)), ("energy", energy)]).into();
        Self { geometry, ledger, program, each: each.into_iter().collect(), mends_mesh: false }
    }
}

/// A distance or an angle, and how it changes with the place of each atom.
#[derive(Clone, Copy)]
pub(super) struct Coordinate {
    pub value: f64,
    pub gradients: [DVec3; 4],
}

impl Geometry {
    pub(super) fn atoms(self) -> usize {
        match self {
            Self::Distance => 2,
            Self::Angle => 3,
            Self::Dihedral => 4,
        }
    }

    /// `offset` leads to the first of two of a term's atoms from the second. The twin of `terms.wgsl`.
    #[inline]
    pub(super) fn measure(self, offset: impl Fn(usize, usize) -> DVec3) -> Coordinate {
        let first = offset(0, 1);
        match self {
            Self::Distance => {
                let value = first.length();
                let gradient = first / value.max(TINY);
                Coordinate { value, gradients: [gradient, -gradient, DVec3::ZERO, DVec3::ZERO] }
            }
            Self::Angle => {
                let last = offset(2, 1);
                let normal = first.cross(last);
                let area = normal.length().max(TINY);
                let of_first = first.cross(normal) / (first.length_squared() * area);
                let of_last = normal.cross(last) / (last.length_squared() * area);
                Coordinate {
                    value: area.atan2(first.dot(last)),
                    gradients: [of_first, -of_first - of_last, of_last, DVec3::ZERO],
                }
            }
            // After Blondel and Karplus (1996).
            Self::Dihedral => {
                let axis = offset(1, 2);
                let last = offset(3, 2);
                let near = first.cross(axis);
                let far = last.cross(axis);
                let length = axis.length();
                let of_first = -length / near.length_squared().max(TINY) * near;
                let of_last = length / far.length_squared().max(TINY) * far;
                let passed = (first.dot(axis) * of_first + last.dot(axis) * of_last) / (length * length);
                Coordinate {
                    value: (far.cross(near).dot(axis) / length).atan2(near.dot(far)),
                    gradients: [of_first, -of_first - passed, passed - of_last, of_last],
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dihedral_that_turns_clockwise_is_positive() {
        let places = [DVec3::X, DVec3::ZERO, DVec3::Z, DVec3::Y + DVec3::Z];
        let angle = Geometry::Dihedral.measure(|a, b| places[a] - places[b]).value;
        assert!((angle.to_degrees() - 90.0).abs() < 1e-12);
    }
}
