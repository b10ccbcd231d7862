//! Names for a file that has none, from its elements and bonds, so that other programs can pick out a protein and its backbone.

use super::chemistry::{Backbone, CARBON, Chemistry, Forest, HYDROGEN, NITROGEN, OXYGEN, SULPHUR};
use crate::formats::elements;
use crate::formats::topology::Label;

const UNKNOWN: &str = "UNK";
/// How far along a side chain an atom lies, from the α-carbon on.
const REMOTENESS: [&str; 7] = ["A", "B", "G", "D", "E", "Z", "H"];

/// The heavy atoms of a side chain, by their distance from the α-carbon, which comes first.
fn side_chain(chemistry: &Chemistry, residue: Backbone) -> Vec<Vec<u32>> {
    let mut seen = vec![residue.nitrogen, residue.carbon, residue.alpha_carbon];
    let mut shells = vec![vec![residue.alpha_carbon]];
    while shells.len() < REMOTENESS.len() {
        let mut shell = Vec::new();
        for &atom in &shells[shells.len() - 1] {
            for &other in &chemistry.partners[atom as usize] {
                let is_bridge = chemistry.is(atom, SULPHUR) && chemistry.is(other, SULPHUR);
                if !(chemistry.is(other, HYDROGEN) || is_bridge || seen.contains(&other)) {
                    seen.push(other);
                    shell.push(other);
                }
            }
        }
        shells.push(shell);
    }
    shells
}

fn amino_acid(chemistry: &Chemistry, residue: Backbone, shells: &[Vec<u32>]) -> &'static str {
    let atoms = shells[1..].concat();
    let count = |element: u8| atoms.iter().filter(|&&atom| chemistry.is(atom, element)).count();
    let is_ring = chemistry.partners[residue.nitrogen as usize].iter().any(|other| atoms.contains(other));
    match [CARBON, NITROGEN, OXYGEN, SULPHUR].map(count) {
        counts if counts.iter().sum::<usize>() < atoms.len() => UNKNOWN,
        [0, 0, 0, 0] => "GLY",
        [1, 0, 0, 0] => "ALA",
        [1, 0, 1, 0] => "SER",
        [1, 0, 0, 1] => "CYS",
        [2, 0, 1, 0] => "THR",
        [2, 0, 2, 0] => "ASP",
        [2, 1, 1, 0] => "ASN",
        [3, 0, 0, 0] if is_ring => "PRO",
        [3, 0, 0, 0] => "VAL",
        [3, 0, 0, 1] => "MET",
        [3, 0, 2, 0] => "GLU",
        [3, 1, 1, 0] => "GLN",
        [4, 0, 0, 0] if shells[2].len() == 2 => "ILE",
        [4, 0, 0, 0] => "LEU",
        [4, 1, 0, 0] => "LYS",
        [4, 2, 0, 0] => "HIS",
        [4, 3, 0, 0] => "ARG",
        [7, 0, 0, 0] => "PHE",
        [7, 0, 1, 0] => "TYR",
        [9, 1, 0, 0] => "TRP",
        _ => UNKNOWN,
    }
}

/// A residue starts at each molecule's first atom, and at each nitrogen of a backbone.
pub fn labels(chemistry: &Chemistry, forest: &Forest) -> Vec<Label> {
    let symbol =
        |atom: u32| elements::symbol(chemistry.elements[atom as usize].into()).unwrap_or(elements::NONE).to_uppercase();
    let mut names = Vec::from_iter((0..chemistry.elements.len() as u32).map(symbol));
    let mut opened = vec![None; names.len()];
    for first in forest.firsts() {
        let is_ion = chemistry.partners[first as usize].is_empty();
        let usual = if chemistry.is_water(first) { "HOH" } else { UNKNOWN };
        opened[first as usize] = Some(if is_ion { symbol(first) } else { usual.into() });
    }
    for residue in chemistry.backbone() {
        let shells = side_chain(chemistry, residue);
        opened[residue.nitrogen as usize] = Some(amino_acid(chemistry, residue, &shells).into());
        for (shell, letter) in shells.iter().zip(REMOTENESS) {
            for (branch, &atom) in (1..).zip(shell) {
                let branch = if shell.len() > 1 { branch.to_string() } else { String::new() };
                names[atom as usize] = format!("{}{letter}{branch}", symbol(atom));
            }
        }
        for terminal in chemistry.bonded(residue.carbon, OXYGEN).filter(|&oxygen| oxygen != residue.oxygen) {
            names[terminal as usize] = "OXT".into();
        }
    }
    let mut last = Label { name: "".into(), residue: UNKNOWN.into(), residue_number: 0 };
    let label = |(name, opened): (String, Option<String>)| {
        if let Some(residue) = opened {
            last.residue = residue.into();
            last.residue_number += 1;
        }
        Label { name: name.into(), ..last.clone() }
    };
    names.into_iter().zip(opened).map(label).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_chain_of_alanine_gets_its_own_names_back() {
        let (topology, _) = super::super::peptide::build(3);
        let chemistry = Chemistry::of(&topology);
        let given = Vec::from_iter(topology.atoms.iter().filter_map(|atom| atom.label.clone()));
        assert_eq!(labels(&chemistry, &chemistry.forest()), given);
    }
}
