//! LAMMPS data files: a title, a header of counts and bounds, then sections of rows under a name.

mod outline;
mod style;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::io;

use outline::{Outline, Section};
use style::Style;

use super::Atoms;
use super::columns::positive_mass;
use super::scan::{self, Fault, Parsed, quote};

/// The sections that reach [`Atoms`].
const USED: [&str; 6] = ["atoms", "velocities", "masses", "pair coeffs", "pairij coeffs", "atom type labels"];
/// Pair styles whose first two coefficients are the epsilon and sigma of the 12-6 potential.
const LENNARD_JONES: [&str; 7] = ["lj/cut", "lj/charmm", "lj/long", "lj/gromacs", "lj/smooth", "lj/sf", "lj/spline"];

pub(super) fn recognise(head: &[&str]) -> bool {
    head.iter().any(|line| outline::is_bounds(line))
}

pub(super) fn parse(text: &str, notes: &mut Vec<String>) -> Parsed<Atoms> {
    let outline = Outline::read(text, notes)?;
    let types = Types::read(&outline)?;
    let section = outline.section("atoms").ok_or_else(|| Fault::in_file("the file has no atoms"))?;
    let style = Style::of(section, &outline, &types, notes)?;
    let type_masses = outline.section("masses").map(|section| read_masses(section, &types)).transpose()?;

    let mut rows = Vec::with_capacity(section.rows.len());
    let mut charged = false;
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
        rows.push((scan::count(line, "the atom id", fields[0])?, line, (atom, mass)));
    }
    // With `atom_modify id no`, every id is 0 and the order is the file's.
    if rows.iter().any(|row| row.0 != 0) {
        scan::sort_by_id(&mut rows)?;
    }
    let ids = rows.iter().map(|row| row.0);
    let velocities = outline.section("velocities").map(|section| read_velocities(section, ids)).transpose()?;

    if charged {
        notes.push("ignored the atoms' charges".into());
    }
    if type_masses.is_none() && !style.has_masses() {
        notes.push("the file has no Masses section, so every mass is 1".into());
    }
    let ignored = outline.sections.iter().filter(|section| !USED.contains(&section.key.as_str()));
    let ignored: Vec<_> = ignored.map(|section| quote(section.name)).collect();
    if !ignored.is_empty() {
        notes.push(format!("ignored these sections: {}", ignored.join(", ")));
    }
    Ok(Atoms {
        cell: Some((outline.origin, outline.size)),
        periodic: [true; 3],
        positions: rows.iter().map(|(_, _, (atom, _))| atom.position).collect(),
        velocities,
        masses: rows.iter().map(|(_, _, (_, mass))| *mass).collect(),
        types: rows.iter().map(|(_, _, (atom, _))| atom.kind).collect(),
        species: types.names(rows.iter().map(|(_, _, (atom, _))| atom.kind).max().unwrap_or(0)),
        radii: rows.iter().map(|(_, _, (atom, _))| atom.radius).collect(),
        sigma_epsilon: read_pair_coeffs(&outline, notes)?,
        frames: 1,
    })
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

/// The one (sigma, epsilon) that all types share, if there is one.
fn read_pair_coeffs(outline: &Outline, notes: &mut Vec<String>) -> Parsed<Option<(f64, f64)>> {
    let (section, type_columns) = match (outline.section("pair coeffs"), outline.section("pairij coeffs")) {
        (_, Some(section)) => (section, 2),
        (Some(section), None) => (section, 1),
        (None, None) => {
            notes.push("the file has no Pair Coeffs section, so it gives no sigma or epsilon".into());
            return Ok(None);
        }
    };
    let mut ignore = |reason: &str| {
        notes.push(format!("ignored {}: {reason}", section.name));
        Ok(None)
    };
    let style = section.hint();
    if !style.is_empty() && !LENNARD_JONES.iter().any(|known| style.starts_with(known)) {
        return ignore(&format!("the pair style {} is not 12-6 Lennard-Jones", quote(&style)));
    }
    let mut shared = None;
    for (line, fields) in section.fields() {
        let (epsilon, sigma) = match fields.get(type_columns..) {
            // Unnamed, three numbers could as well be Morse or Buckingham. Four are CHARMM's if the pair repeats.
            Some(&[epsilon, sigma, ref rest @ ..])
                if !style.is_empty() || rest.is_empty() || rest == [epsilon, sigma] =>
            {
                (epsilon, sigma)
            }
            _ => {
                return ignore(
                    "the rows are not plainly epsilon and sigma; if they are, add `# lj/cut` to the heading",
                );
            }
        };
        if epsilon.starts_with(char::is_alphabetic) {
            return ignore("hybrid pair styles are not supported");
        }
        let pair = (scan::number(line, "sigma", sigma)?, scan::number(line, "epsilon", epsilon)?);
        if *shared.get_or_insert(pair) != pair {
            return ignore("the atom types differ in sigma or epsilon");
        }
    }
    if shared.is_none_or(|(sigma, epsilon)| sigma <= 0.0 || epsilon <= 0.0) {
        return ignore("sigma and epsilon must be above 0");
    }
    if style.is_empty() {
        notes.push(format!("{} names no pair style, so it is read as Lennard-Jones epsilon and sigma", section.name));
    }
    Ok(shared)
}

/// Writes atom style `atomic`, with ids from 1 and every number in the shortest form that reads back exactly.
///
/// That style has one mass per type, so atoms of one type and several masses are an error.
pub fn write(out: &mut dyn io::Write, atoms: &Atoms) -> io::Result<()> {
    let (origin, size) = atoms.cell.ok_or_else(|| io::Error::other("a LAMMPS data file needs a box"))?;
    let mut masses = HashMap::new();
    for (kind, mass) in atoms.types.iter().zip(&atoms.masses) {
        if *masses.entry(kind).or_insert(mass) != mass {
            return Err(io::Error::other(format!("atoms of type {kind} differ in mass, which the format cannot hold")));
        }
    }
    let types = atoms.types.iter().copied().max().unwrap_or(1);
    writeln!(out, "LAMMPS data file written by tensoray\n\n{} atoms\n{types} atom types\n", atoms.positions.len())?;
    for ((axis, low), side) in ['x', 'y', 'z'].iter().zip(origin).zip(size) {
        writeln!(out, "{low:?} {:?} {axis}lo {axis}hi", low + side)?;
    }
    writeln!(out, "\nMasses\n")?;
    for kind in 1..=types {
        writeln!(out, "{kind} {:?}", masses.get(&kind).map_or(1.0, |mass| **mass))?;
    }
    // LAMMPS refuses this section unless a pair style is set before `read_data`, so reduced units go without.
    if let Some((sigma, epsilon)) = atoms.sigma_epsilon.filter(|&pair| pair != (1.0, 1.0)) {
        writeln!(out, "\nPair Coeffs # lj/cut\n")?;
        (1..=types).try_for_each(|kind| writeln!(out, "{kind} {epsilon:?} {sigma:?}"))?;
    }
    writeln!(out, "\nAtoms # atomic\n")?;
    for (id, (kind, [x, y, z])) in (1u64..).zip(atoms.types.iter().zip(&atoms.positions)) {
        writeln!(out, "{id} {kind} {x:?} {y:?} {z:?}")?;
    }
    if let Some(velocities) = &atoms.velocities {
        writeln!(out, "\nVelocities\n")?;
        for (id, [x, y, z]) in (1u64..).zip(velocities) {
            writeln!(out, "{id} {x:?} {y:?} {z:?}")?;
        }
    }
    Ok(())
}
