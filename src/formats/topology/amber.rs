//! Amber's `prmtop`: sections under a `%FLAG`, in columns whose width a Fortran `%FORMAT` gives.

use std::collections::HashMap;
use std::sync::Arc;

use super::{
    Atom, Interaction, Label, Law, LennardJones, MOST_ATOMS, MOST_TYPES, Topology, atoms_among, check_size,
    not_computed,
};
use crate::formats::coordinates::{ANGSTROM, Lattice};
use crate::formats::scan::{self, Fault, Parsed, quote};

const KILOCALORIE: f64 = 4.184;
/// An elementary charge, as the file has it.
const CHARGE_UNIT: f64 = 18.2223;
/// What 1–4 pairs are divided by, unless the file says.
const USUAL_COULOMB_DIVISOR: f64 = 1.2;
const USUAL_LENNARD_JONES_DIVISOR: f64 = 2.0;

/// Sections that stand for a term, unless all their numbers are zero.
const OTHER_TERMS: [(&str, &str); 10] = [
    ("CMAP_COUNT", "CMAP torsions"),
    ("CHARMM_CMAP_COUNT", "CMAP torsions"),
    ("CHARMM_UREY_BRADLEY_COUNT", "CHARMM's own terms"),
    ("LENNARD_JONES_14_ACOEF", "CHARMM's own terms"),
    ("LENNARD_JONES_CCOEF", "a 12-6-4 term"),
    ("IPOL", "polarisation"),
    ("POLARIZABILITY", "polarisation"),
    ("AMOEBA_FORCEFIELD", "AMOEBA's multipoles and polarisation"),
    ("LES_NTYP", "locally enhanced sampling"),
    ("CAP_INFO2", "a water cap"),
];

/// Places among the `POINTERS`.
const ATOM_COUNT: usize = 0;
const TYPE_COUNT: usize = 1;
const BOX_KIND: usize = 27;
const EXTRA_POINTS: usize = 30;
/// The lists of terms with hydrogen and without, each with the place of its length.
const BONDS: [(&str, usize); 2] = [("BONDS_INC_HYDROGEN", 2), ("BONDS_WITHOUT_HYDROGEN", 12)];
const ANGLES: [(&str, usize); 2] = [("ANGLES_INC_HYDROGEN", 4), ("ANGLES_WITHOUT_HYDROGEN", 13)];
const DIHEDRALS: [(&str, usize); 2] = [("DIHEDRALS_INC_HYDROGEN", 6), ("DIHEDRALS_WITHOUT_HYDROGEN", 14)];

pub fn recognise(head: &[&str]) -> bool {
    head.iter().take(10).any(|line| scan::after(line, "%FLAG ").is_some())
}

#[derive(Default)]
struct Section<'a> {
    line: usize,
    width: Option<usize>,
    rows: Vec<(usize, &'a str)>,
}

/// The numbers of a section.
struct Values {
    flag: &'static str,
    line: usize,
    each: Vec<f64>,
}

impl Values {
    fn fault(&self, cause: &str) -> Fault {
        Fault::at(self.line, format!("in {}, {cause}", self.flag))
    }

    /// Counted from 1.
    fn entry(&self, number: f64) -> Parsed<f64> {
        let entry = (number as usize).checked_sub(1).and_then(|place| self.each.get(place));
        entry.copied().ok_or_else(|| self.fault(&format!("there is no entry {number}")))
    }
}

struct Sections<'a>(HashMap<String, Section<'a>>);

impl<'a> Sections<'a> {
    fn read(text: &'a str) -> Parsed<Self> {
        let mut sections = Vec::<(String, Section)>::new();
        for (line, row) in scan::raw_lines(text) {
            let trimmed = row.trim_matches(scan::is_padding);
            if let Some(flag) = scan::after(trimmed, "%FLAG") {
                sections.push((flag.to_uppercase(), Section { line, ..Section::default() }));
            } else if let Some((_, section)) = sections.last_mut() {
                if let Some(format) = scan::after(trimmed, "%FORMAT") {
                    let width = format.split(char::is_alphabetic).nth(1).and_then(|rest| rest.split(['.', ')']).next());
                    section.width = width.and_then(|width| width.trim().parse().ok()).filter(|&width| width > 0);
                } else if !trimmed.is_empty() && !trimmed.starts_with('%') {
                    section.rows.push((line, row.trim_end_matches(scan::is_padding)));
                }
            }
        }
        if sections.is_empty() {
            return Err(Fault::in_file("there is no `%FLAG` line: a topology from before Amber 7 must be converted"));
        }
        Ok(Self(sections.into_iter().collect()))
    }

    fn fields(&self, flag: &str) -> Parsed<(usize, impl Iterator<Item = (usize, &'a str)>)> {
        let missing = || Fault::in_file(format!("there is no `%FLAG {flag}`: the file may be cut short"));
        let section = self.0.get(flag).ok_or_else(missing)?;
        let no_format = || Fault::at(section.line, format!("{} needs a line such as `%FORMAT(10I8)`", quote(flag)));
        let width = section.width.ok_or_else(no_format)?;
        let of_row =
            move |&(line, row): &(usize, &'a str)| scan::fixed_fields(row, width).map(move |field| (line, field));
        Ok((section.line, section.rows.iter().flat_map(of_row)))
    }

    fn values(&self, flag: &'static str) -> Parsed<Values> {
        let (line, fields) = self.fields(flag)?;
        let each = fields.map(|(line, field)| scan::number(line, "the entry", field)).collect::<Parsed<_>>()?;
        Ok(Values { flag, line, each })
    }

    fn counted(&self, flag: &'static str, count: usize) -> Parsed<Values> {
        let values = self.values(flag)?;
        scan::check_count(values.line, &format!("entries of {flag}"), count as u64, values.each.len() as u64)?;
        Ok(values)
    }

    fn optional(&self, flag: &'static str) -> Parsed<Option<Values>> {
        self.0.contains_key(flag).then(|| self.values(flag)).transpose()
    }

    fn names(&self, flag: &str) -> Vec<Arc<str>> {
        self.fields(flag).map_or(Vec::new(), |(_, fields)| fields.map(|(_, name)| name.into()).collect())
    }
}

/// One of a list of bonds, angles or dihedrals.
struct Listed {
    atoms: Vec<u32>,
    /// A dihedral with a negative atom has no 1–4 pair.
    has_negative: bool,
    parameters: f64,
}

struct Reader<'a> {
    sections: Sections<'a>,
    pointers: Vec<f64>,
}

impl Reader<'_> {
    fn pointer(&self, place: usize) -> usize {
        self.pointers.get(place).map_or(0, |&value| value as usize)
    }

    fn refuse_other_terms(&self) -> Parsed<()> {
        for (flag, term) in OTHER_TERMS {
            let values = self.sections.optional(flag)?;
            if let Some(values) = values.filter(|values| values.each.iter().any(|&value| value != 0.0)) {
                return Err(Fault::at(values.line, format!("{} ({flag})", not_computed(term))));
            }
        }
        match self.pointer(EXTRA_POINTS) {
            0 => Ok(()),
            _ => Err(Fault::in_file(not_computed("virtual sites (extra points)"))),
        }
    }

    fn atoms(&self) -> Parsed<Vec<Atom>> {
        let count = self.pointer(ATOM_COUNT);
        let masses = self.sections.counted("MASS", count)?;
        let charges = self.sections.counted("CHARGE", count)?;
        let kinds = self.sections.counted("ATOM_TYPE_INDEX", count)?;
        if let Some(kind) = kinds.each.iter().find(|kind| !(1.0..=self.pointer(TYPE_COUNT) as f64).contains(kind)) {
            return Err(kinds.fault(&format!("there is no type {kind}")));
        }
        let atomic_numbers = self.sections.optional("ATOMIC_NUMBER")?.map_or(Vec::new(), |values| values.each);
        let residue_starts = self.sections.optional("RESIDUE_POINTER")?.map_or(Vec::new(), |values| values.each);
        let names = self.sections.names("ATOM_NAME");
        let residues = self.sections.names("RESIDUE_LABEL");
        let label = |atom: usize| {
            let number = residue_starts.partition_point(|&start| start <= (atom + 1) as f64);
            let residue = residues.get(number.checked_sub(1)?)?.clone();
            Some(Label { name: names.get(atom)?.clone(), residue, residue_number: number as u32 })
        };
        let atom = |atom: usize| Atom {
            mass: masses.each[atom],
            charge: charges.each[atom] / CHARGE_UNIT,
            kind: kinds.each[atom] as u32 - 1,
            atomic_number: atomic_numbers.get(atom).map(|&number| number as u8).filter(|&number| number > 0),
            label: label(atom),
        };
        Ok((0..count).map(atom).collect())
    }

    fn lennard_jones(&self) -> Parsed<Vec<Vec<LennardJones>>> {
        let types = self.pointer(TYPE_COUNT);
        let places = self.sections.counted("NONBONDED_PARM_INDEX", types * types)?;
        let repulsions = self.sections.values("LENNARD_JONES_ACOEF")?;
        let attractions = self.sections.values("LENNARD_JONES_BCOEF")?;
        let entry = |&place: &f64| {
            if place >= 0.0 {
                let c12 = repulsions.entry(place)? * KILOCALORIE * ANGSTROM.powi(12);
                let c6 = attractions.entry(place)? * KILOCALORIE * ANGSTROM.powi(6);
                return Ok(LennardJones { c12, c6 });
            }
            for flag in ["HBOND_ACOEF", "HBOND_BCOEF"] {
                let coefficients = self.sections.values(flag)?;
                if coefficients.entry(-place)? != 0.0 {
                    return Err(Fault::at(coefficients.line, not_computed("10-12 hydrogen bonds")));
                }
            }
            Ok(LennardJones::default())
        };
        places.each.chunks(types.max(1)).map(|row| row.iter().map(entry).collect()).collect()
    }

    fn listed(&self, lists: [(&'static str, usize); 2], atom_count: usize) -> Parsed<Vec<Listed>> {
        let mut all = Vec::new();
        for (flag, length) in lists {
            let values = self.sections.counted(flag, self.pointer(length).saturating_mul(atom_count + 1))?;
            for row in values.each.chunks(atom_count + 1) {
                // An atom is named by the place of its first coordinate.
                let numbers = Vec::from_iter(row[..atom_count].iter().map(|place| place.abs() as i64 / 3 + 1));
                let atoms = atoms_among(self.pointer(ATOM_COUNT), 1, &numbers).map_err(|cause| values.fault(&cause))?;
                all.push(Listed {
                    atoms,
                    has_negative: row.iter().any(|&place| place < 0.0),
                    parameters: row[atom_count],
                });
            }
        }
        Ok(all)
    }

    fn add_bonds_and_angles(&self, topology: &mut Topology) -> Parsed<()> {
        let stiffnesses = self.sections.values("BOND_FORCE_CONSTANT")?;
        let lengths = self.sections.values("BOND_EQUIL_VALUE")?;
        for Listed { atoms, parameters, .. } in self.listed(BONDS, 2)? {
            let length = lengths.entry(parameters)? * ANGSTROM;
            let stiffness = 2.0 * stiffnesses.entry(parameters)? * KILOCALORIE / ANGSTROM.powi(2);
            topology.interactions.push(Interaction::new(&atoms, Law::Bond { length, stiffness }));
        }
        let stiffnesses = self.sections.values("ANGLE_FORCE_CONSTANT")?;
        let angles = self.sections.values("ANGLE_EQUIL_VALUE")?;
        for Listed { atoms, parameters, .. } in self.listed(ANGLES, 3)? {
            let stiffness = 2.0 * stiffnesses.entry(parameters)? * KILOCALORIE;
            let law = Law::Angle { angle: angles.entry(parameters)?, stiffness };
            topology.interactions.push(Interaction::new(&atoms, law));
        }
        Ok(())
    }

    fn add_dihedrals(&self, topology: &mut Topology) -> Parsed<()> {
        let heights = self.sections.values("DIHEDRAL_FORCE_CONSTANT")?;
        let periodicities = self.sections.values("DIHEDRAL_PERIODICITY")?;
        let phases = self.sections.values("DIHEDRAL_PHASE")?;
        let coulomb_divisors = self.sections.optional("SCEE_SCALE_FACTOR")?;
        let lennard_jones_divisors = self.sections.optional("SCNB_SCALE_FACTOR")?;
        for Listed { atoms, has_negative, parameters } in self.listed(DIHEDRALS, 4)? {
            let law = Law::Torsion {
                phase: phases.entry(parameters)?,
                height: heights.entry(parameters)? * KILOCALORIE,
                periodicity: periodicities.entry(parameters)?.abs().round(),
            };
            topology.interactions.push(Interaction::new(&atoms, law));
            if has_negative {
                continue;
            }
            let scale = |divisors: &Option<Values>, usual: f64| match divisors {
                Some(divisors) if divisors.entry(parameters)? == 0.0 => {
                    Err(divisors.fault("a 1–4 pair is divided by 0"))
                }
                Some(divisors) => divisors.entry(parameters).map(f64::recip),
                None => Ok(usual.recip()),
            };
            let ends = [atoms[0], atoms[3]];
            let [first, last] = ends.map(|atom| &topology.atoms[atom as usize]);
            let law = Law::Pair {
                charge_product: first.charge * last.charge * scale(&coulomb_divisors, USUAL_COULOMB_DIVISOR)?,
                lennard_jones: topology.lennard_jones[first.kind as usize][last.kind as usize]
                    .times(scale(&lennard_jones_divisors, USUAL_LENNARD_JONES_DIVISOR)?),
            };
            topology.interactions.push(Interaction::new(&ends, law));
            topology.exclusions.push(ends);
        }
        Ok(())
    }

    fn exclusions(&self) -> Parsed<Vec<[u32; 2]>> {
        let count = self.pointer(ATOM_COUNT);
        let lengths = self.sections.counted("NUMBER_EXCLUDED_ATOMS", count)?;
        let partners = self.sections.counted("EXCLUDED_ATOMS_LIST", lengths.each.iter().sum::<f64>() as usize)?;
        let owners = (1..).zip(&lengths.each).flat_map(|(own, &length)| std::iter::repeat_n(own, length as usize));
        let pair = |(own, &other): (i64, &f64)| {
            let atoms = atoms_among(count, 1, &[own, other as i64]).map_err(|cause| partners.fault(&cause))?;
            Ok([atoms[0], atoms[1]])
        };
        // An atom that excludes none lists a zero.
        owners.zip(&partners.each).filter(|&(_, &other)| other != 0.0).map(pair).collect()
    }

    fn lattice(&self) -> Parsed<Option<Lattice>> {
        if self.pointer(BOX_KIND) == 0 {
            return Ok(None);
        }
        let Values { line, each, .. } = self.sections.counted("BOX_DIMENSIONS", 4)?;
        Lattice::of_angles(line, [each[1], each[2], each[3]].map(|side| side * ANGSTROM), [each[0]; 3])
    }
}

pub fn parse(text: &str) -> Parsed<Topology> {
    let sections = Sections::read(text)?;
    let reader = Reader { pointers: sections.values("POINTERS")?.each, sections };
    check_size("atoms", reader.pointer(ATOM_COUNT) as u64, MOST_ATOMS)?;
    check_size("atom types", reader.pointer(TYPE_COUNT) as u64, MOST_TYPES)?;
    reader.refuse_other_terms()?;
    let mut topology = Topology {
        atoms: reader.atoms()?,
        lennard_jones: reader.lennard_jones()?,
        exclusions: reader.exclusions()?,
        lattice: reader.lattice()?,
        ..Topology::default()
    };
    reader.add_bonds_and_angles(&mut topology)?;
    reader.add_dihedrals(&mut topology)?;
    Ok(topology)
}
