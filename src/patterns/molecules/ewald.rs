//! The right forces: Ewald's sum in f64, over all pairs and wave by wave, with no mesh and no polynomial.

use std::f64::consts::{FRAC_2_SQRT_PI, PI, TAU};

use glam::{DMat3, DVec2, DVec3, IVec3, Vec3};
use rayon::prelude::*;

use super::{Molecules, Terms};
use crate::formula::no_arrays;
use crate::patterns::taps::offsets_between;

/// Both halves of the sum end where their terms have fallen by the exponential of minus this squared.
const WIDTHS: f64 = 3.6;

/// One of a pair of opposite waves.
struct Wave {
    /// In turns along the cell's vectors.
    turns: IVec3,
    /// The energy of the pair, for a unit of the squared structure factor.
    strength: f64,
    structure: DVec2,
}

pub struct Exact<'a> {
    pattern: &'a Molecules,
    atoms: &'a [[f32; 4]],
    /// Zero in open space, where the near half is all of Coulomb's law.
    beta: f64,
    /// Takes turns to a wave vector.
    reciprocal: DMat3,
    most_turns: IVec3,
    waves: Vec<Wave>,
}

/// What one atom feels.
#[derive(Clone, Copy, Default)]
pub struct Felt {
    pub force: DVec3,
    /// The sum of the squares of the forces that it is made of.
    pub squares: f64,
    /// Its share.
    pub energy: f64,
}

impl Felt {
    fn add(&mut self, force: DVec3, energy: f64) {
        self.force += force;
        self.squares += force.length_squared();
        self.energy += energy;
    }
}

impl<'a> Exact<'a> {
    pub fn new(pattern: &'a Molecules, atoms: &'a [[f32; 4]]) -> Self {
        let space = &pattern.near.space;
        let cell = space.tilt.cell(space.size.as_dvec3());
        let beta = WIDTHS / f64::from(space.longest_reach());
        let highest = WIDTHS * beta / PI;
        let most_turns = IVec3::from([0, 1, 2].map(|axis| (highest * cell.col(axis).length()) as i32));
        let reciprocal = cell.inverse().transpose();
        let wave = |turns: IVec3| {
            let squared = (reciprocal * turns.as_dvec3()).length_squared();
            let strength = (-(PI / beta).powi(2) * squared).exp() / (PI * cell.determinant() * squared);
            (squared < highest * highest).then_some(Wave { turns, strength, structure: DVec2::ZERO })
        };
        let half = offsets_between(-most_turns, most_turns).take_while(|&turns| turns != IVec3::ZERO);
        let mut exact = Self { pattern, atoms, beta, reciprocal, most_turns, waves: half.filter_map(wave).collect() };
        let of_some = |first: usize| {
            let mut sums = vec![DVec2::ZERO; exact.waves.len()];
            for atom in first..atoms.len().min(first + 1024) {
                sums.iter_mut().zip(exact.phases(atom)).for_each(|(sum, phase)| *sum += exact.charge(atom) * phase);
            }
            sums
        };
        let parts: Vec<Vec<DVec2>> = (0..atoms.len()).into_par_iter().step_by(1024).map(of_some).collect();
        for (number, wave) in exact.waves.iter_mut().enumerate() {
            wave.structure = parts.iter().map(|sums| sums[number]).sum();
        }
        exact
    }

    fn position(&self, atom: usize) -> DVec3 {
        Vec3::from_slice(&self.atoms[atom]).as_dvec3()
    }

    fn offset(&self, own: usize, other: usize) -> DVec3 {
        self.pattern.near.space.shortest_exactly(self.position(own) - self.position(other))
    }

    fn charge(&self, atom: usize) -> f64 {
        self.pattern.near.rule.charge(self.atoms[atom][3]).into()
    }

    /// Of each wave at an atom, as complex numbers.
    fn phases(&self, atom: usize) -> impl Iterator<Item = DVec2> {
        let in_cell = self.reciprocal.transpose() * self.position(atom);
        let along = [0, 1, 2].map(|axis| {
            let turns = -self.most_turns[axis]..=self.most_turns[axis];
            Vec::from_iter(turns.map(|turns| DVec2::from_angle(TAU * f64::from(turns) * in_cell[axis])))
        });
        self.waves.iter().map(move |wave| {
            let [x, y, z] = (wave.turns + self.most_turns).as_usizevec3().to_array();
            along[0][x].rotate(along[1][y]).rotate(along[2][z])
        })
    }

    fn of_pairs(&self, own: usize) -> Felt {
        let near = &self.pattern.near;
        let excluded = near.exclusions.as_ref().map_or(&[][..], |exclusions| exclusions.of(own as u32));
        let mut felt = Felt::default();
        for other in (0..self.atoms.len()).filter(|&other| other != own) {
            let offset = self.offset(own, other);
            let r = offset.length();
            let is_excluded = excluded.contains(&(other as u32));
            let z = self.beta * r;
            if z > WIDTHS && !is_excluded {
                continue;
            }
            let charges = self.charge(own) * self.charge(other);
            let mut energy = charges * (libm::erfc(z) - f64::from(is_excluded)) / r;
            let mut virial = energy + charges * self.beta * FRAC_2_SQRT_PI * (-z * z).exp();
            if r < near.reach.cutoff().into() && !is_excluded {
                let [c12, c6] = near.rule.lennard_jones([self.atoms[own][3], self.atoms[other][3]]);
                energy += c12 / r.powi(12) - c6 / r.powi(6);
                virial += 12.0 * c12 / r.powi(12) - 6.0 * c6 / r.powi(6);
            }
            felt.add(offset * virial / (r * r), 0.5 * energy);
        }
        felt
    }

    /// The uniform background of a charged box is left out, since it exerts no force.
    fn add_waves(&self, own: usize, felt: &mut Felt) {
        let charge = self.charge(own);
        felt.energy -= self.beta / PI.sqrt() * charge * charge;
        for (wave, phase) in self.waves.iter().zip(self.phases(own)) {
            let push = 2.0 * TAU * wave.strength * charge * wave.structure.perp_dot(phase);
            felt.force += push * (self.reciprocal * wave.turns.as_dvec3());
            felt.energy += wave.strength * charge * wave.structure.dot(phase);
        }
    }

    /// For each of the `followed` atoms, which are in order.
    pub fn felt(&self, followed: &[usize]) -> Vec<Felt> {
        let nonbonded = |&own: &usize| {
            let mut felt = self.of_pairs(own);
            self.add_waves(own, &mut felt);
            felt
        };
        let mut felt: Vec<Felt> = followed.par_iter().map(nonbonded).collect();
        for Terms { geometry, program, each, .. } in self.pattern.terms.iter().filter(|terms| !terms.mends_mesh) {
            for term in each.iter() {
                let atoms = term.atoms.map(|atom| atom as usize);
                for (k, atom) in atoms.iter().enumerate().take(geometry.atoms()) {
                    let Ok(place) = followed.binary_search(atom) else { continue };
                    let coordinate = geometry.measure(|a, b| self.offset(atoms[a], atoms[b]));
                    let inputs = [&[coordinate.value][..], &term.constants.map(f64::from)].concat();
                    let [slope, energy] = program.evaluate(&inputs, no_arrays);
                    felt[place].add(-slope * coordinate.gradients[k], energy / geometry.atoms() as f64);
                }
            }
        }
        felt
    }
}
