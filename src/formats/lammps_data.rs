//! LAMMPS data files: a title, a header of counts and bounds, then sections of rows under a name.

mod outline;
mod potential;
mod style;
#[cfg(test)]
mod tests;
mod title;
mod writer;

use std::collections::HashMap;

use outline::{Outline, Section};
use style::Style;
pub use writer::write;

use super::scan::{self, Fault, Parsed, quote};
use super::{Atoms, Choices, Notes, cell, columns};

/// The sections that reach [`Atoms`].
const USED: [&str; 6] = ["atoms", "velocities", "masses", "pair coeffs", "pairij coeffs", "atom type labels"];

pub(super) fn recognise(head: &[&str]) -> bool {
    head.iter().any(|line| outline::is_bounds(line))
}

pub(super) fn parse(text: &str, choices: &Choices, notes: &mut Notes) -> Parsed<Atoms> {
    let outline = Outline::read(text, notes)?;
    let types = Types::read(&outline)?;
    let section = outline.section("atoms").ok_or_else(|| Fault::in_file("the file has no atoms"))?;
    let style = Style::of(choices.atom_style.as_deref(), section, &outline, &types, notes)?;
    let type_masses = outline.section("masses").map(|section| read_masses(section, &types)).transpose()?;

    let mut rows = Vec::with_capacity(section.rows.len());
    let mut charged = false;
    let mut has_extras = false;
    for (line, fields) in section.fields() {
        let atom = style.read(line, &fields, &types)?;
        let mass = match (atom.mass, &type_masses) {
            (Some(mass), _) => mass,
            (None, None) => 1.0,
            (None, Some(masses)) => *masses
                .get(&atom.kind)
                .ok_or_else(|| Fault::at(line, format!("the Masses section leaves out type {}", atom.kind)))?,
        };
        charged |= atom.charged;
        has_extras |= atom.has_extras;
        rows.push((scan::count(line, "the atom id", fields[0])?, line, (atom, mass)));
    }
    // With `atom_modify id no`, every id is 0 and the order is the file's.
    if rows.iter().any(|row| row.0 != 0) {
        scan::sort_by_id(&mut rows)?;
        columns::note_ids(rows.iter().map(|row| row.0), notes);
    }
    let ids = rows.iter().map(|row| row.0);
    let velocities = outline.section("velocities").map(|section| read_velocities(section, ids)).transpose()?;

    if charged {
        notes.ignore("the atoms' charges");
    }
    if has_extras {
        notes.leave_unread("the image flags, molecule ids or other columns of the atoms");
    }
    if type_masses.is_none() && !style.has_masses() {
        notes.push("the file has no Masses section, so every mass is 1".into());
    }
    let ignored = outline.sections.iter().filter(|section| !USED.contains(&section.key.as_str()));
    let ignored: Vec<_> = ignored.map(|section| quote(section.name)).collect();
    if !ignored.is_empty() {
        notes.ignore(format!("these sections: {}", ignored.join(", ")));
    }
    let wells = potential::read(&outline, &types, notes)?;
    let mut atoms = Atoms {
        periodic: [true; 3],
        positions: rows.iter().map(|(_, _, (atom, _))| atom.position).collect(),
        velocities,
        masses: rows.iter().map(|(_, _, (_, mass))| *mass).collect(),
        types: rows.iter().map(|(_, _, (atom, _))| atom.kind).collect(),
        species: types.names(rows.iter().map(|(_, _, (atom, _))| atom.kind).max().unwrap_or(0)),
        radii: rows.iter().map(|(_, _, (atom, _))| atom.radius).collect(),
        frames: 1,
        ..Atoms::default()
    };
    potential::give(wells, &mut atoms);
    title::read(outline.title, &mut atoms, notes);
    cell::enclose(&mut atoms, outline.cell_line, outline.origin, outline.vectors, notes)?;
    Ok(atoms)
}

/// The atom types that a file declares, by number or by label.
struct Types<'a> {
    count: u32,
    labels: HashMap<&'a str, u32>,
}

impl<'a> Types<'a> {
    fn read(outline: &Outline<'a>) -> Parsed<Self> {
        let count = outline.count("atom types").and_then(|count| u32::try_from(count).ok());
        let mut types = Self { count: count.unwrap_or(u32::MAX), labels: HashMap::new() };
        for (line, fields) in outline.section("atom type labels").iter().flat_map(|section| section.fields()) {
            let [kind, label] = fields[..] else { return Err(Fault::at(line, "expected a type and its label")) };
            types.labels.insert(label, types.get(line, kind)?);
        }
        Ok(types)
    }

    /// The labels of the types up to `last`, or none unless each has one.
    fn names(&self, last: u32) -> Vec<String> {
        let labels: HashMap<_, _> = self.labels.iter().map(|(label, kind)| (kind, label)).collect();
        (1..=last).map(|kind| labels.get(&kind).map(ToString::to_string)).collect::<Option<_>>().unwrap_or_default()
    }

    fn get(&self, line: usize, field: &str) -> Parsed<u32> {
        let number = scan::whole(field).filter(|number| (1..=u64::from(self.count)).contains(number));
        number.map(|number| number as u32).or_else(|| self.labels.get(field).copied()).ok_or_else(|| {
            Fault::at(line, format!("the atom type {} is not a whole number from 1 to {}", quote(field), self.count))
        })
    }
}

/// LAMMPS has no massless atoms, which helps to tell atom styles apart.
fn positive_mass(line: usize, mass: f64) -> Parsed<f64> {
    if mass > 0.0 && mass.is_finite() {
        return Ok(mass);
    }
    Err(Fault::at(line, format!("the mass is {mass}, and must be finite and above 0")))
}

fn read_masses(section: &Section, types: &Types) -> Parsed<HashMap<u32, f64>> {
    let row = |(line, fields): (usize, Vec<&str>)| {
        let [kind, mass] = fields[..] else { return Err(Fault::at(line, "expected a type and its mass")) };
        Ok((types.get(line, kind)?, positive_mass(line, scan::number(line, "the mass", mass)?)?))
    };
    section.fields().map(row).collect()
}

/// The velocities in the order of `ids`, which are sorted and as many as the rows.
fn read_velocities(section: &Section, ids: impl Iterator<Item = u64>) -> Parsed<Vec<[f64; 3]>> {
    let row = |(line, fields): (usize, Vec<&str>)| {
        if fields.len() < 4 {
            let cause = format!("a velocity is `id vx vy vz`, but this row has {}", scan::columns(fields.len()));
            return Err(Fault::at(line, cause));
        }
        Ok((scan::count(line, "the atom id", fields[0])?, line, scan::vector(line, "the velocity", &fields[1..])?))
    };
    let mut rows = section.fields().map(row).collect::<Parsed<Vec<_>>>()?;
    scan::sort_by_id(&mut rows)?;
    let matched = rows.into_iter().zip(ids).map(|((id, line, velocity), atom)| match id.cmp(&atom) {
        std::cmp::Ordering::Equal => Ok(velocity),
        std::cmp::Ordering::Less => Err(Fault::at(line, format!("there is no atom with id {id}"))),
        std::cmp::Ordering::Greater => Err(Fault::at(section.line, format!("atom {atom} has no velocity"))),
    });
    matched.collect()
}
