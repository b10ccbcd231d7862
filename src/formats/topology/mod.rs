//! Molecules and their force field, from the files of Amber, GROMACS and OpenMM.
//!
//! Every reader converts to nm, ps, daltons, kJ/mol, radians and elementary charges. A term that the engine does not compute
//! is refused by name.

mod amber;
mod gromacs;
mod openmm;
#[cfg(test)]
pub mod tests;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::coordinates::Lattice;
use super::scan::{Fault, Parsed};
use super::{Choices, Notes, located, pair, xml};
use crate::error::Result;

pub const MOST_ATOMS: usize = 1 << 23;
const MOST_TYPES: usize = 2048;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Program {
    Amber,
    Gromacs,
    OpenMm,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Topology {
    pub atoms: Vec<Atom>,
    /// A square matrix, by the atoms' types.
    pub lennard_jones: Vec<Vec<LennardJones>>,
    pub interactions: Vec<Interaction>,
    pub constraints: Vec<Constraint>,
    /// Pairs that have no Lennard-Jones or Coulomb energy but that of a [`Law::Pair`]. Some may be listed twice.
    pub exclusions: Vec<[u32; 2]>,
    pub lattice: Option<Lattice>,
    /// Whether the file asks for no periodic box, even if the coordinates have one.
    pub is_isolated: bool,
    pub protocol: Protocol,
    /// Where its program keeps the coordinates, if there is such a file.
    pub coordinates_beside: Option<PathBuf>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Atom {
    pub mass: f64,
    pub charge: f64,
    /// Its row in the Lennard-Jones matrix.
    pub kind: u32,
    pub atomic_number: Option<u8>,
    pub label: Option<Label>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Label {
    pub name: Arc<str>,
    pub residue: Arc<str>,
    /// From 1, through the whole system.
    pub residue_number: u32,
}

/// c12 / r¹² − c6 / r⁶.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct LennardJones {
    pub c12: f64,
    pub c6: f64,
}

impl LennardJones {
    pub fn of_well(sigma: f64, epsilon: f64) -> Self {
        Self { c12: 4.0 * epsilon * sigma.powi(12), c6: 4.0 * epsilon * sigma.powi(6) }
    }

    /// By the rule of Lorentz and Berthelot, from the sigma and epsilon of each type.
    pub fn matrix(wells: &[[f64; 2]]) -> Vec<Vec<Self>> {
        let mixed = |[own_sigma, own_epsilon]: [f64; 2], [sigma, epsilon]: [f64; 2]| {
            Self::of_well((own_sigma + sigma) / 2.0, (own_epsilon * epsilon).sqrt())
        };
        wells.iter().map(|&own| wells.iter().map(|&other| mixed(own, other)).collect()).collect()
    }

    pub fn times(self, factor: f64) -> Self {
        Self { c12: factor * self.c12, c6: factor * self.c6 }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Constraint {
    pub atoms: [u32; 2],
    pub length: f64,
}

/// The energy of a few atoms, in their distance r, their angle θ or their dihedral φ.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Law {
    /// ½ stiffness (r − length)².
    Bond { length: f64, stiffness: f64 },
    /// The same between atoms that share no chemical bond, as in a Urey–Bradley term.
    Spring { length: f64, stiffness: f64 },
    /// ¼ stiffness (r² − length²)².
    QuarticBond { length: f64, stiffness: f64 },
    /// ½ stiffness (θ − angle)².
    Angle { angle: f64, stiffness: f64 },
    /// ½ stiffness (cos θ − cos angle)².
    CosineAngle { angle: f64, stiffness: f64 },
    /// height (1 + cos(periodicity φ − phase)).
    Torsion { phase: f64, height: f64, periodicity: f64 },
    /// ½ stiffness (φ − angle)², the short way round.
    Improper { angle: f64, stiffness: f64 },
    /// The coefficients of a polynomial in −cos φ, from the constant on.
    RyckaertBellemans([f64; 6]),
    /// A 1–4 pair, already scaled.
    Pair { charge_product: f64, lennard_jones: LennardJones },
}

impl Law {
    fn atom_count(&self) -> usize {
        match self {
            Self::Bond { .. } | Self::Spring { .. } | Self::QuarticBond { .. } | Self::Pair { .. } => 2,
            Self::Angle { .. } | Self::CosineAngle { .. } => 3,
            Self::Torsion { .. } | Self::Improper { .. } | Self::RyckaertBellemans(_) => 4,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Interaction {
    atoms: [u32; 4],
    pub law: Law,
}

impl Interaction {
    pub fn new(atoms: &[u32], law: Law) -> Self {
        Self { atoms: std::array::from_fn(|place| atoms[place.min(law.atom_count() - 1)]), law }
    }

    pub fn atoms(&self) -> &[u32] {
        &self.atoms[..self.law.atom_count()]
    }
}

/// How the files ask to be run.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Protocol {
    pub cutoff: Option<f64>,
    pub time_step: Option<f64>,
    pub has_bath: Option<bool>,
    pub temperature: Option<f64>,
    /// In 1/ps.
    pub friction: Option<f64>,
}

fn not_computed(term: &str) -> String {
    format!("the force field has {term}, which tensoray does not compute")
}

fn check_size(things: &str, count: u64, limit: usize) -> Parsed<()> {
    if count > limit as u64 {
        return Err(Fault::in_file(format!("{count} {things} are past the limit of {limit}")));
    }
    Ok(())
}

/// Atoms that are counted from `first` in a file, counted from 0. They must exist and differ.
fn atoms_among(count: usize, first: i64, numbers: &[i64]) -> std::result::Result<Vec<u32>, String> {
    let mut atoms = Vec::new();
    for &number in numbers {
        let atom = number.saturating_sub(first);
        if !(0..count as i64).contains(&atom) {
            return Err(format!(
                "there is no atom {number}: the atoms run from {first} to {}",
                count as i64 + first - 1
            ));
        } else if atoms.contains(&(atom as u32)) {
            return Err(format!("atom {number} is named twice in one term"));
        }
        atoms.push(atom as u32);
    }
    Ok(atoms)
}

/// The pairs that are at most `most_bonds` apart, each once.
pub fn pairs_within(most_bonds: u64, count: usize, bonds: &[[u32; 2]]) -> impl Iterator<Item = [u32; 2]> + use<> {
    let mut partners = vec![Vec::new(); count];
    for &[first, second] in bonds {
        partners[first as usize].push(second);
        partners[second as usize].push(first);
    }
    let mut reached_from = vec![u32::MAX; count];
    (0..count as u32).flat_map(move |own| {
        reached_from[own as usize] = own;
        let mut reached = vec![own];
        let mut frontier = 0;
        for _ in 0..most_bonds {
            for place in std::mem::replace(&mut frontier, reached.len())..reached.len() {
                for &partner in &partners[reached[place] as usize] {
                    if std::mem::replace(&mut reached_from[partner as usize], own) != own {
                        reached.push(partner);
                    }
                }
            }
        }
        reached.into_iter().filter(move |&other| other > own).map(move |other| [own, other])
    })
}

impl Program {
    pub(super) fn of(extension: &str, head: &[&str]) -> Option<Self> {
        if amber::recognise(head) || ["prmtop", "parm7"].contains(&extension) {
            Some(Self::Amber)
        } else if xml::has_root(head, "system") {
            Some(Self::OpenMm)
        } else {
            gromacs::recognise(extension, head).then_some(Self::Gromacs)
        }
    }

    fn coordinates_beside(self, path: &Path) -> Option<PathBuf> {
        match self {
            Self::Amber => pair::beside(path, &["inpcrd", "rst7", "rst", "restrt", "crd", "pdb"]),
            Self::Gromacs => pair::beside(path, &["gro", "pdb"]),
            Self::OpenMm => openmm::sibling(path, "state").or_else(|| pair::beside(path, &["pdb"])),
        }
    }

    /// `text` is that of the file at `path`, beside which others may be read.
    pub(super) fn read(self, path: &Path, text: &str, choices: &Choices, notes: &mut Notes) -> Result<Topology> {
        let in_file = |fault| located(&path.display().to_string(), fault);
        let mut topology = match self {
            Self::Amber => amber::parse(text).map_err(in_file)?,
            Self::Gromacs => gromacs::read(path, text, &choices.defines)?,
            Self::OpenMm => openmm::read(path, text, notes)?,
        };
        if topology.atoms.is_empty() {
            return Err(in_file(Fault::in_file("the topology has no atoms")));
        } else if let Some(atom) = topology.atoms.iter().position(|atom| !(1e-3..1e9).contains(&atom.mass)) {
            let mass = topology.atoms[atom].mass;
            let cause = not_computed("virtual sites or fixed atoms");
            return Err(in_file(Fault::in_file(format!("atom {} has a mass of {mass}: {cause}", atom + 1))));
        }
        topology.coordinates_beside = self.coordinates_beside(path);
        Ok(topology)
    }
}
