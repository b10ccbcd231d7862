//! The parameters that a topology gives by atom type.

use std::collections::HashMap;

use super::{Checked, numbers, whole};
use crate::formats::scan::{self, quote};
use crate::formats::topology::{LennardJones, not_computed};

const WILDCARD: &str = "X";

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Class {
    Bond,
    Constraint,
    Angle,
    Dihedral,
    /// A 1–4 pair.
    Pair,
    /// Any other pair.
    Nonbonded,
}

impl Class {
    pub fn atom_count(self) -> usize {
        match self {
            Self::Angle => 3,
            Self::Dihedral => 4,
            _ => 2,
        }
    }

    /// Functions that share their parameters get one number.
    fn family(self, function: u64) -> u64 {
        if (self, function) == (Self::Dihedral, 9) { 1 } else { function }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Combination {
    /// Types give c6 and c12, which are multiplied.
    Coefficients,
    /// Types give sigma and epsilon, and sigmas are averaged.
    Arithmetic,
    Geometric,
}

#[derive(Clone, Copy)]
pub struct Defaults {
    combination: Combination,
    /// What 1–4 pairs that have no parameters are scaled by, if they may have none.
    generated_pairs: Option<f64>,
    pub pair_charges: f64,
}

pub struct AtomType {
    /// The name under which its bonded parameters are listed.
    pub bonded_name: String,
    pub atomic_number: Option<u8>,
    pub mass: f64,
    pub charge: f64,
    pub is_real: bool,
    well: [f64; 2],
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Key {
    class: Class,
    family: u64,
    /// Forwards or backwards, whichever sorts first.
    names: Vec<String>,
}

impl Key {
    fn new(class: Class, function: u64, names: &[&str]) -> Self {
        let forwards = Vec::from_iter(names.iter().map(|&name| name.to_owned()));
        let backwards = Vec::from_iter(forwards.iter().rev().cloned());
        Self { class, family: class.family(function), names: forwards.min(backwards) }
    }
}

struct Entry {
    /// Among equally exact dihedrals, the earliest counts.
    order: usize,
    /// A dihedral may have several.
    terms: Vec<Vec<f64>>,
}

#[derive(Default)]
pub struct ForceField {
    defaults: Option<Defaults>,
    types: HashMap<String, AtomType>,
    entries: HashMap<Key, Entry>,
    last_key: Option<Key>,
}

impl ForceField {
    pub fn defaults(&self) -> Checked<Defaults> {
        self.defaults.ok_or_else(|| "there is no `[ defaults ]` before this: include a force field first".into())
    }

    pub fn atom_type(&self, name: &str) -> Checked<&AtomType> {
        self.types.get(name).ok_or_else(|| format!("no `[ atomtypes ]` before this has the type {}", quote(name)))
    }

    pub fn set_defaults(&mut self, words: &[&str]) -> Checked<()> {
        let [function, rule, rest @ ..] = words else { return Err("expected `nbfunc` and `comb-rule`".into()) };
        if *function != "1" && !function.eq_ignore_ascii_case("LJ") {
            return Err(not_computed("Buckingham's potential"));
        }
        let combination = match whole(rule)? {
            1 => Combination::Coefficients,
            2 => Combination::Arithmetic,
            3 => Combination::Geometric,
            other => return Err(format!("there is no combination rule {other}")),
        };
        let generates = rest.first().is_some_and(|word| word.starts_with(['y', 'Y']));
        let factors = numbers(rest.get(1..).unwrap_or_default())?;
        let factor = |place: usize| factors.get(place).copied().unwrap_or(1.0);
        self.defaults =
            Some(Defaults { combination, generated_pairs: generates.then(|| factor(0)), pair_charges: factor(1) });
        Ok(())
    }

    /// A bonded name and an atomic number may stand between the name and the mass.
    pub fn add_atom_type(&mut self, words: &[&str]) -> Checked<()> {
        let [name, optional @ .., mass, charge, particle, first, second] = words else {
            return Err("expected a type's name, mass, charge, particle type and two Lennard-Jones parameters".into());
        };
        let values = numbers(&[mass, charge, first, second])?;
        if values[2] < 0.0 || values[3] < 0.0 {
            return Err("a Lennard-Jones parameter is negative".into());
        }
        let bonded_name = optional.first().filter(|word| optional.len() > 1 || scan::whole(word).is_none());
        let atom_type = AtomType {
            bonded_name: (*bonded_name.unwrap_or(name)).into(),
            atomic_number: optional.last().and_then(|word| word.parse().ok()).filter(|&number| number > 0),
            mass: values[0],
            charge: values[1],
            is_real: particle.eq_ignore_ascii_case("A"),
            well: [values[2], values[3]],
        };
        self.types.insert((*name).into(), atom_type);
        Ok(())
    }

    pub fn add_parameters(&mut self, class: Class, words: &[&str]) -> Checked<()> {
        let is_short = class == Class::Dihedral && words.get(2).is_some_and(|word| scan::whole(word).is_some());
        let split = words.split_at_checked(if is_short { 2 } else { class.atom_count() });
        let Some((names, [function, parameters @ ..])) = split else {
            return Err("expected atom types, the number of a function, and its parameters".into());
        };
        let function = whole(function)?;
        let key = match *names {
            [first, last] if is_short && function == 2 => Key::new(class, function, &[first, WILDCARD, WILDCARD, last]),
            [second, third] if is_short => Key::new(class, function, &[WILDCARD, second, third, WILDCARD]),
            _ => Key::new(class, function, names),
        };
        let order = self.entries.len();
        let continues = self.last_key.replace(key.clone()).as_ref() == Some(&key) && function == 9;
        let entry = self.entries.entry(key).or_insert(Entry { order, terms: Vec::new() });
        let parameters = numbers(parameters)?;
        if !continues {
            entry.terms.clear();
        }
        if !entry.terms.contains(&parameters) {
            entry.terms.push(parameters);
        }
        Ok(())
    }

    /// Of a dihedral, those of the entry with the fewest wildcards.
    pub fn parameters(&self, class: Class, function: u64, names: &[&str]) -> Option<&[Vec<f64>]> {
        let masks = if class == Class::Dihedral { 0..16u32 } else { 0..1 };
        let matching = |mask: u32| {
            let masked = |(place, &name): (u32, _)| if mask >> place & 1 == 1 { WILDCARD } else { name };
            let entry =
                self.entries.get(&Key::new(class, function, &Vec::from_iter((0u32..).zip(names).map(masked))))?;
            Some((mask.count_ones(), entry))
        };
        let best = masks.filter_map(matching).min_by_key(|&(wildcards, entry)| (wildcards, entry.order));
        best.map(|(_, entry)| &entry.terms[..])
    }

    /// From two parameters, which mean what the combination rule says.
    pub fn stated(&self, parameters: &[f64]) -> Checked<LennardJones> {
        match (self.defaults()?.combination, parameters) {
            (Combination::Coefficients, &[c6, c12, ..]) => Ok(LennardJones { c12, c6 }),
            (_, &[sigma, epsilon, ..]) => Ok(LennardJones::of_well(sigma, epsilon)),
            _ => Err("a pair needs two Lennard-Jones parameters".into()),
        }
    }

    pub fn lennard_jones(&self, types: [&str; 2]) -> Checked<LennardJones> {
        if let Some([stated]) = self.parameters(Class::Nonbonded, 1, &types) {
            return self.stated(stated);
        }
        let own = self.atom_type(types[0])?.well;
        let other = self.atom_type(types[1])?.well;
        let mut mixed = [0, 1].map(|place| (own[place] * other[place]).sqrt());
        if self.defaults()?.combination == Combination::Arithmetic {
            mixed[0] = (own[0] + other[0]) / 2.0;
        }
        self.stated(&mixed)
    }

    pub fn scaled_pair(&self, types: [&str; 2]) -> Checked<LennardJones> {
        match (self.parameters(Class::Pair, 1, &types), self.defaults()?.generated_pairs) {
            (Some([stated]), _) => self.stated(stated),
            (_, Some(factor)) => Ok(self.lennard_jones(types)?.times(factor)),
            _ => Err(format!("no `[ pairtypes ]` has {}, and `gen-pairs` is off", quote(&types.join(" ")))),
        }
    }
}
