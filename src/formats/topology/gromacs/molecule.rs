//! The sections of one `[ moleculetype ]`.

use std::sync::Arc;

use super::force_field::{Class, ForceField};
use super::{Checked, numbers, whole};
use crate::error::Error;
use crate::formats::scan::quote;
use crate::formats::topology::{Atom, Constraint, Interaction, Label, Law, atoms_among, not_computed};

const MOST_EXCLUDED_BONDS: u64 = 16;

#[derive(Default)]
pub struct Molecule {
    pub name: String,
    /// Atoms that are at most so many bonds apart are excluded.
    pub excluded_bonds: u64,
    /// Their kinds are not set, and their residues count from 1.
    pub atoms: Vec<Atom>,
    pub types: Vec<String>,
    pub interactions: Vec<Interaction>,
    pub constraints: Vec<Constraint>,
    pub chemical_bonds: Vec<[u32; 2]>,
    pub exclusions: Vec<[u32; 2]>,
    /// Its first. Force fields define many molecules, so it matters only if the system has this one.
    pub fault: Option<Error>,
    /// The last residue's number, as the file has it.
    residue_as_written: String,
}

/// What a bonded function of GROMACS adds, each law with the places of its atoms.
fn laws(class: Class, function: u64, parameters: &[f64]) -> Checked<Vec<(&'static [usize], Law)>> {
    const ALL: &[usize] = &[0, 1, 2, 3];
    let law = match (class, function, parameters) {
        (Class::Bond, 1, &[length, stiffness, ..]) => Law::Bond { length, stiffness },
        (Class::Bond, 2, &[length, stiffness, ..]) => Law::QuarticBond { length, stiffness },
        (Class::Bond, 6, &[length, stiffness, ..]) => Law::Spring { length, stiffness },
        (Class::Angle, 1, &[degrees, stiffness, ..]) => Law::Angle { angle: degrees.to_radians(), stiffness },
        (Class::Angle, 2, &[degrees, stiffness, ..]) => Law::CosineAngle { angle: degrees.to_radians(), stiffness },
        (Class::Angle, 5, &[degrees, stiffness, length, spring_stiffness, ..]) => {
            let angle = Law::Angle { angle: degrees.to_radians(), stiffness };
            return Ok(vec![(ALL, angle), (&[0, 2], Law::Spring { length, stiffness: spring_stiffness })]);
        }
        (Class::Dihedral, 1 | 4 | 9, &[degrees, height, periodicity, ..]) => {
            Law::Torsion { phase: degrees.to_radians(), height, periodicity }
        }
        (Class::Dihedral, 2, &[degrees, stiffness, ..]) => Law::Improper { angle: degrees.to_radians(), stiffness },
        (Class::Dihedral, 3, &[c0, c1, c2, c3, c4, c5, ..]) => Law::RyckaertBellemans([c0, c1, c2, c3, c4, c5]),
        (Class::Dihedral, 5, &[f1, f2, f3, f4, ..]) => Law::RyckaertBellemans([
            f2 + (f1 + f3) / 2.0,
            (3.0 * f3 - f1) / 2.0,
            4.0 * f4 - f2,
            -2.0 * f3,
            -4.0 * f4,
            0.0,
        ]),
        _ => return Err(format!("function {function} needs more than {} parameters", parameters.len())),
    };
    Ok(vec![(ALL, law)])
}

fn check_function(class: Class, function: u64) -> Checked<()> {
    let term = match (class, function) {
        (Class::Bond, 1 | 2 | 5 | 6) | (Class::Angle, 1 | 2 | 5) | (Class::Dihedral, 1..=5 | 9) => return Ok(()),
        (Class::Constraint | Class::Pair, 1 | 2) => return Ok(()),
        (Class::Bond, 3) => "Morse bonds".into(),
        (Class::Bond, _) => format!("bonds of function {function}"),
        (Class::Angle, _) => format!("angles of function {function}"),
        (Class::Dihedral, _) => format!("dihedrals of function {function}"),
        _ => format!("pairs of function {function}"),
    };
    Err(not_computed(&term))
}

impl Molecule {
    pub fn new(words: &[&str]) -> Checked<Self> {
        let [name, excluded_bonds, ..] = words else { return Err("expected the molecule's name and `nrexcl`".into()) };
        let excluded_bonds = whole(excluded_bonds)?;
        if excluded_bonds > MOST_EXCLUDED_BONDS {
            return Err(format!("`nrexcl` is past the limit of {MOST_EXCLUDED_BONDS}"));
        }
        Ok(Self { name: (*name).into(), excluded_bonds, ..Self::default() })
    }

    pub fn residue_count(&self) -> u32 {
        self.atoms.last().and_then(|atom| atom.label.as_ref()).map_or(0, |label| label.residue_number)
    }

    fn atoms_named(&self, words: &[&str]) -> Checked<Vec<u32>> {
        let numbers = words.iter().map(|word| Ok(whole(word)? as i64)).collect::<Checked<Vec<_>>>()?;
        atoms_among(self.atoms.len(), 1, &numbers)
    }

    fn add_atom(&mut self, words: &[&str], force_field: &ForceField) -> Checked<()> {
        let &[number, type_name, residue_number, residue, name, ref rest @ ..] = words else {
            return Err("expected an atom's number, type, residue number, residue and name".into());
        };
        if whole(number)? != self.atoms.len() as u64 + 1 {
            return Err(format!("the atoms must count up from 1, so this one must be {}", self.atoms.len() + 1));
        }
        let atom_type = force_field.atom_type(type_name)?;
        if !atom_type.is_real {
            return Err(not_computed("virtual sites or shells"));
        }
        // The charge group comes first, and a second state for free energies last.
        let given = numbers(&rest[..rest.len().min(3)])?;
        let opens_residue = std::mem::replace(&mut self.residue_as_written, residue_number.into()) != residue_number;
        let label = Label {
            name: Arc::from(name),
            residue: Arc::from(residue),
            residue_number: self.residue_count() + u32::from(opens_residue),
        };
        self.atoms.push(Atom {
            mass: given.get(2).copied().unwrap_or(atom_type.mass),
            charge: given.get(1).copied().unwrap_or(atom_type.charge),
            kind: 0,
            atomic_number: atom_type.atomic_number,
            label: Some(label),
        });
        self.types.push(type_name.into());
        Ok(())
    }

    fn pair(&self, ends: [u32; 2], function: u64, given: &[f64], force_field: &ForceField) -> Checked<Law> {
        let [first, last] = ends.map(|atom| atom as usize);
        let charge_product = self.atoms[first].charge * self.atoms[last].charge * force_field.defaults()?.pair_charges;
        let (charge_product, lennard_jones) = match (function, given) {
            (1, []) => (charge_product, force_field.scaled_pair([&self.types[first], &self.types[last]])?),
            (1, _) => (charge_product, force_field.stated(given)?),
            (_, [factor, first, last, rest @ ..]) => (factor * first * last, force_field.stated(rest)?),
            _ => return Err("a pair of function 2 needs five parameters".into()),
        };
        Ok(Law::Pair { charge_product, lennard_jones })
    }

    fn add_term(&mut self, class: Class, words: &[&str], force_field: &ForceField) -> Checked<()> {
        let too_short = || format!("expected {} atoms", class.atom_count());
        let (atoms, rest) = words.split_at_checked(class.atom_count()).ok_or_else(too_short)?;
        let atoms = self.atoms_named(atoms)?;
        let ends = [atoms[0], atoms[1]];
        let function = rest.first().map_or(Ok(1), |word| whole(word))?;
        check_function(class, function)?;
        let given = [numbers(rest.get(1..).unwrap_or_default())?];
        if matches!((class, function), (Class::Bond, 1 | 2 | 5) | (Class::Constraint, 1)) {
            self.chemical_bonds.push(ends);
        }
        if class == Class::Pair {
            let law = self.pair(ends, function, &given[0], force_field)?;
            self.interactions.push(Interaction::new(&ends, law));
            return Ok(());
        } else if (class, function) == (Class::Bond, 5) {
            return Ok(());
        }
        let mut terms = &given[..];
        if given[0].is_empty() {
            let bonded_name = |&atom: &u32| Ok(&*force_field.atom_type(&self.types[atom as usize])?.bonded_name);
            let names = atoms.iter().map(bonded_name).collect::<Checked<Vec<_>>>()?;
            let missing = || format!("the force field has no parameters for the types {}", quote(&names.join(" ")));
            terms = force_field.parameters(class, function, &names).ok_or_else(missing)?;
        }
        for parameters in terms {
            if let (Class::Constraint, &[length, ..]) = (class, &parameters[..]) {
                self.constraints.push(Constraint { atoms: ends, length });
                continue;
            }
            for (places, law) in laws(class, function, parameters)? {
                let own = Vec::from_iter(places.iter().filter_map(|&place| atoms.get(place).copied()));
                self.interactions.push(Interaction::new(&own, law));
            }
        }
        Ok(())
    }

    fn add_rigid_water(&mut self, words: &[&str]) -> Checked<()> {
        let [oxygen, _, to_hydrogen, between_hydrogens, ..] = numbers(words)?[..] else {
            return Err("expected the oxygen, the function and two distances".into());
        };
        let atoms = atoms_among(self.atoms.len(), 1, &[0.0, 1.0, 2.0].map(|place| (oxygen + place) as i64))?;
        for (first, second, length) in [(0, 1, to_hydrogen), (0, 2, to_hydrogen), (1, 2, between_hydrogens)] {
            self.constraints.push(Constraint { atoms: [atoms[first], atoms[second]], length });
        }
        Ok(())
    }

    pub fn add_row(&mut self, section: &str, words: &[&str], force_field: &ForceField) -> Checked<()> {
        match section {
            "atoms" => self.add_atom(words, force_field),
            "bonds" => self.add_term(Class::Bond, words, force_field),
            "constraints" => self.add_term(Class::Constraint, words, force_field),
            "pairs" => self.add_term(Class::Pair, words, force_field),
            "angles" => self.add_term(Class::Angle, words, force_field),
            "dihedrals" => self.add_term(Class::Dihedral, words, force_field),
            "settles" => self.add_rigid_water(words),
            "exclusions" => {
                for other in words.iter().filter(|&other| other != &words[0]) {
                    let atoms = self.atoms_named(&[words[0], other])?;
                    self.exclusions.push([atoms[0], atoms[1]]);
                }
                Ok(())
            }
            "cmap" => Err(not_computed("CMAP torsions")),
            _ if section.starts_with("virtual") || section.starts_with("dummies") => Err(not_computed("virtual sites")),
            _ if section.ends_with("polarization") => Err(not_computed("polarisation")),
            _ => Err(not_computed(&format!("the section {}", quote(section)))),
        }
    }
}
