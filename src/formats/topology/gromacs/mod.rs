//! GROMACS's `top`: a force field, types of molecule, and how many of each the system has.

mod force_field;
mod molecule;
mod preprocessor;

use std::collections::HashMap;
use std::path::Path;

use force_field::{Class, ForceField};
use molecule::Molecule;
use preprocessor::{Preprocessor, Row};

use super::{Constraint, Interaction, MOST_ATOMS, MOST_TYPES, Topology, check_size, not_computed, pairs_within};
use crate::error::{Error, Result};
use crate::formats::scan::{self, quote};
use crate::memory;

const MOST_TERMS: usize = 1 << 26;
/// The memory that an atom or a term takes on its way into a model.
const BYTES_OF_EACH: u64 = 200;

/// The error is the cause, to which the caller adds the row.
type Checked<T> = std::result::Result<T, String>;

fn numbers(words: &[&str]) -> Checked<Vec<f64>> {
    words.iter().map(|word| scan::number(0, "the parameter", word).map_err(|fault| fault.cause)).collect()
}

fn whole(word: &str) -> Checked<u64> {
    scan::count(0, "the number", word).map_err(|fault| fault.cause)
}

/// The name in a line such as `[ atoms ]`, in lower case.
fn heading(line: &str) -> Option<String> {
    let (name, _) = line.strip_prefix('[')?.split_once(']')?;
    Some(name.trim().to_lowercase().replace('-', "_"))
}

pub fn recognise(extension: &str, head: &[&str]) -> bool {
    let is_own = |line: &&str| {
        heading(line).is_some_and(|name| ["defaults", "atomtypes", "moleculetype", "molecules"].contains(&&*name))
            || extension == "top" && line.starts_with("#include")
    };
    head.iter().any(is_own)
}

#[derive(Default)]
struct Reader {
    section: String,
    force_field: ForceField,
    molecules: Vec<Molecule>,
    /// The place of each among the molecules, and its count.
    system: Vec<(usize, u64)>,
}

impl Reader {
    fn add_to_system(&mut self, words: &[&str]) -> Checked<()> {
        let [name, count] = *words else { return Err("expected a molecule's name and its count".into()) };
        let names = || self.molecules.iter().map(|molecule| &molecule.name);
        let place =
            names().position(|own| own == name).or_else(|| names().position(|own| own.eq_ignore_ascii_case(name)));
        let place = place.ok_or_else(|| format!("there is no `[ moleculetype ]` named {}", quote(name)))?;
        self.system.extend(Some((place, whole(count)?)).filter(|&(_, count)| count > 0));
        Ok(())
    }

    fn take(&mut self, row: &Row) -> Checked<()> {
        let words = &row.words[..];
        if words.first().is_none_or(|first| first.starts_with('[')) {
            self.section = heading(&words.concat()).ok_or("a section's name needs its closing `]`")?;
            return Ok(());
        }
        let force_field = &mut self.force_field;
        match &*self.section {
            // Whatever stands above the first section is a title.
            "" | "system" | "cmaptypes" | "implicit_genborn_params" | "implicit_surface_params" => Ok(()),
            "defaults" => force_field.set_defaults(words),
            "atomtypes" => force_field.add_atom_type(words),
            "bondtypes" => force_field.add_parameters(Class::Bond, words),
            "constrainttypes" => force_field.add_parameters(Class::Constraint, words),
            "angletypes" => force_field.add_parameters(Class::Angle, words),
            "dihedraltypes" => force_field.add_parameters(Class::Dihedral, words),
            "pairtypes" => force_field.add_parameters(Class::Pair, words),
            "nonbond_params" => force_field.add_parameters(Class::Nonbonded, words),
            "moleculetype" => Molecule::new(words).map(|molecule| self.molecules.push(molecule)),
            "molecules" => self.add_to_system(words),
            _ if !self.system.is_empty() => Err(not_computed("interactions between molecules, after `[ molecules ]`")),
            section => {
                let outside = || format!("the section {} stands outside any `[ moleculetype ]`", quote(section));
                let molecule = self.molecules.last_mut().ok_or_else(outside)?;
                if molecule.fault.is_none() {
                    molecule.fault = molecule.add_row(section, words, force_field).err().map(|cause| row.fault(cause));
                }
                Ok(())
            }
        }
    }

    /// Completes the exclusions of the molecules that the system has, and checks that it is within the limits.
    fn prepare(&mut self, file: &Path) -> Result<()> {
        let mut atoms = 0u64;
        let mut terms = 0u64;
        for &(place, count) in &self.system {
            let molecule = &mut self.molecules[place];
            molecule.fault.take().map_or(Ok(()), Err)?;
            let bonds = std::mem::take(&mut molecule.chemical_bonds);
            if !bonds.is_empty() {
                let near = pairs_within(molecule.excluded_bonds, molecule.atoms.len(), &bonds);
                molecule.exclusions.extend(near.take(MOST_TERMS + 1));
            }
            let own_terms = molecule.interactions.len() + molecule.constraints.len() + molecule.exclusions.len();
            atoms = atoms.saturating_add(count.saturating_mul(molecule.atoms.len().max(1) as u64));
            terms = terms.saturating_add(count.saturating_mul(own_terms as u64));
            let checked =
                check_size("atoms", atoms, MOST_ATOMS).and(check_size("terms and exclusions", terms, MOST_TERMS));
            checked.map_err(|fault| Error::in_file(file.display(), fault.cause))?;
        }
        memory::admit("this topology", BYTES_OF_EACH * (atoms + terms))
    }

    fn topology(&self) -> Checked<Topology> {
        let mut topology = Topology::default();
        let mut types = Vec::new();
        let mut kinds = HashMap::new();
        let mut residues = 0;
        for &(place, count) in &self.system {
            let molecule = &self.molecules[place];
            let mut atoms = molecule.atoms.clone();
            for (atom, name) in atoms.iter_mut().zip(&molecule.types) {
                atom.kind = *kinds.entry(name).or_insert_with(|| {
                    types.push(&**name);
                    types.len() as u32 - 1
                });
            }
            for _ in 0..count {
                let first = topology.atoms.len() as u32;
                let shifted = |atom: u32| first + atom;
                let interaction = |own: &Interaction| Interaction { atoms: own.atoms.map(shifted), ..*own };
                let constraint = |own: &Constraint| Constraint { atoms: own.atoms.map(shifted), ..*own };
                topology.interactions.extend(molecule.interactions.iter().map(interaction));
                topology.constraints.extend(molecule.constraints.iter().map(constraint));
                topology.exclusions.extend(molecule.exclusions.iter().map(|pair| pair.map(shifted)));
                topology.atoms.extend_from_slice(&atoms);
                for label in topology.atoms[first as usize..].iter_mut().filter_map(|atom| atom.label.as_mut()) {
                    label.residue_number += residues;
                }
                residues += molecule.residue_count();
            }
        }
        check_size("atom types", types.len() as u64, MOST_TYPES).map_err(|fault| fault.cause)?;
        let row = |&own| types.iter().map(|&other| self.force_field.lennard_jones([own, other])).collect();
        topology.lennard_jones = types.iter().map(row).collect::<Checked<_>>()?;
        Ok(topology)
    }
}

pub fn read(path: &Path, text: &str, defines: &[String]) -> Result<Topology> {
    let mut reader = Reader::default();
    Preprocessor::new(defines).run(path, text, &mut |row| reader.take(&row).map_err(|cause| row.fault(cause)))?;
    if reader.system.is_empty() {
        return Err(Error::in_file(path.display(), "no `[ molecules ]` section says what the system holds"));
    }
    reader.prepare(path)?;
    reader.topology().map_err(|cause| Error::in_file(path.display(), cause))
}
