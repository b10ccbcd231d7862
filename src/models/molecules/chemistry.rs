//! What a topology leaves to be worked out from its bonds: elements, molecules, water and a protein's backbone.

use glam::DVec3;

use crate::formats::elements;
use crate::formats::topology::{Atom, Law, Topology};
use crate::patterns::neighbours::Space;

pub const HYDROGEN: u8 = 1;
pub const CARBON: u8 = 6;
pub const NITROGEN: u8 = 7;
pub const OXYGEN: u8 = 8;
pub const SULPHUR: u8 = 16;
/// Hydrogens are often given mass from their heavy atom, to allow longer steps.
const HEAVIEST_HYDROGEN: f64 = 4.1;

/// The atoms that every amino acid has.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Backbone {
    pub nitrogen: u32,
    pub alpha_carbon: u32,
    pub carbon: u32,
    pub oxygen: u32,
}

pub struct Chemistry {
    /// Atomic numbers.
    pub elements: Vec<u8>,
    /// The atoms that each shares a chemical bond with.
    pub partners: Vec<Vec<u32>>,
}

/// Without the sides that rigid water has between its hydrogens.
fn partners(topology: &Topology) -> Vec<Vec<u32>> {
    let is_bond = |law| matches!(law, Law::Bond { .. } | Law::QuarticBond { .. });
    let bonds = topology.interactions.iter().filter(|own| is_bond(own.law)).map(|own| [own.atoms()[0], own.atoms()[1]]);
    let mut partners = vec![Vec::new(); topology.atoms.len()];
    for [first, second] in bonds.chain(topology.constraints.iter().map(|constraint| constraint.atoms)) {
        partners[first as usize].push(second);
        partners[second as usize].push(first);
    }
    let is_light = |atom: u32| topology.atoms[atom as usize].mass < HEAVIEST_HYDROGEN;
    for (atom, own) in (0..).zip(&mut partners) {
        own.sort_unstable();
        own.dedup();
        if is_light(atom) && own.len() == 2 && own.iter().any(|&other| !is_light(other)) {
            own.retain(|&other| !is_light(other));
        }
    }
    partners
}

/// A united atom is heavier than its element, by up to four hydrogens, so there the name decides.
fn heavy_element(atom: &Atom, mass: f64) -> u8 {
    let initial = atom.label.as_ref().and_then(|label| label.name.get(..1));
    let named =
        [CARBON, NITROGEN, OXYGEN, SULPHUR].into_iter().find(|&number| elements::symbol(number.into()) == initial);
    named
        .filter(|&number| (-0.1..4.2).contains(&(mass - elements::mass(number))))
        .unwrap_or_else(|| elements::by_mass(mass))
}

impl Chemistry {
    pub fn of(topology: &Topology) -> Self {
        let partners = partners(topology);
        let atoms = &topology.atoms;
        let is_hydrogen = |atom: usize| match atoms[atom].atomic_number {
            Some(number) => number == HYDROGEN,
            None => atoms[atom].mass < HEAVIEST_HYDROGEN && partners[atom].len() == 1,
        };
        let element = |atom: usize| {
            let hydrogens = partners[atom].iter().map(|&other| other as usize).filter(|&other| is_hydrogen(other));
            let lent: f64 = hydrogens.map(|other| atoms[other].mass - elements::mass(HYDROGEN)).sum();
            let guess =
                || if is_hydrogen(atom) { HYDROGEN } else { heavy_element(&atoms[atom], atoms[atom].mass + lent) };
            atoms[atom].atomic_number.unwrap_or_else(guess)
        };
        Self { elements: (0..atoms.len()).map(element).collect(), partners }
    }

    pub fn is(&self, atom: u32, element: u8) -> bool {
        self.elements[atom as usize] == element
    }

    pub fn bonded(&self, atom: u32, element: u8) -> impl Iterator<Item = u32> {
        self.partners[atom as usize].iter().copied().filter(move |&other| self.is(other, element))
    }

    pub fn is_water(&self, atom: u32) -> bool {
        let oxygen = if self.is(atom, HYDROGEN) { self.bonded(atom, OXYGEN).next() } else { Some(atom) };
        oxygen.is_some_and(|oxygen| {
            self.is(oxygen, OXYGEN)
                && self.partners[oxygen as usize].len() == 2
                && self.bonded(oxygen, HYDROGEN).count() == 2
        })
    }

    /// Each once, the lower atom first.
    pub fn bonds(&self) -> impl Iterator<Item = [u32; 2]> {
        let later = |(atom, own): (u32, &Vec<u32>)| {
            Vec::from_iter(own.iter().filter(|&&other| other > atom).map(|&other| [atom, other]))
        };
        (0..).zip(&self.partners).flat_map(later)
    }

    /// In the order of the atoms.
    pub fn backbone(&self) -> Vec<Backbone> {
        let around = |alpha_carbon: u32| {
            let nitrogen = self.bonded(alpha_carbon, NITROGEN).next()?;
            self.bonded(alpha_carbon, CARBON).find_map(|carbon| {
                let oxygen = self.bonded(carbon, OXYGEN).find(|&oxygen| self.partners[oxygen as usize].len() == 1)?;
                Some(Backbone { nitrogen, alpha_carbon, carbon, oxygen })
            })
        };
        (0..self.elements.len() as u32).filter(|&atom| self.is(atom, CARBON)).filter_map(around).collect()
    }

    /// Each molecule as a tree of bonds, from its middle atom in the file's order.
    pub fn forest(&self) -> Forest {
        let count = self.elements.len();
        let mut forest = Forest { parents: Vec::from_iter(0..count as u32), order: Vec::new(), largest: 0..0 };
        let mut visits = vec![0u8; count];
        let mut walk = |root: u32, parents: &mut [u32]| {
            let visit = visits[root as usize];
            visits[root as usize] += 1;
            parents[root as usize] = root;
            let mut reached = vec![root];
            let mut next = 0;
            while let Some(&atom) = reached.get(next) {
                for &other in &self.partners[atom as usize] {
                    if visits[other as usize] == visit {
                        visits[other as usize] += 1;
                        parents[other as usize] = atom;
                        reached.push(other);
                    }
                }
                next += 1;
            }
            reached
        };
        let mut is_placed = vec![false; count];
        for first in 0..count {
            if is_placed[first] {
                continue;
            }
            let mut members = walk(first as u32, &mut forest.parents);
            members.iter().for_each(|&atom| is_placed[atom as usize] = true);
            members.sort_unstable();
            if members.len() > forest.largest.len() {
                forest.largest = forest.order.len()..forest.order.len() + members.len();
            }
            forest.order.extend(walk(members[members.len() / 2], &mut forest.parents));
        }
        forest
    }
}

pub struct Forest {
    /// A root is its own.
    pub parents: Vec<u32>,
    /// Molecule by molecule, each atom after its parent.
    order: Vec<u32>,
    /// The part of the order that the largest molecule takes.
    largest: std::ops::Range<usize>,
}

impl Forest {
    /// Moves each atom to the image that is nearest to its parent, so that no face of the box cuts a molecule.
    pub fn make_whole(&self, positions: &mut [DVec3], space: &Space) {
        for &atom in &self.order {
            let parent = positions[self.parents[atom as usize] as usize];
            positions[atom as usize] = parent + space.shortest_exactly(positions[atom as usize] - parent);
        }
    }

    /// The first atom of each molecule.
    pub fn firsts(&self) -> impl Iterator<Item = u32> {
        let molecules = self.order.chunk_by(|_, &next| self.parents[next as usize] != next);
        molecules.filter_map(|members| members.iter().copied().min())
    }

    pub fn largest(&self) -> &[u32] {
        &self.order[self.largest.clone()]
    }
}
