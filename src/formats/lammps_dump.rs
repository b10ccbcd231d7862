//! LAMMPS text dumps of styles `atom` and `custom`: frames of `ITEM:` headings, each over its values.

#[cfg(test)]
mod tests;

use super::columns::{Columns, Names};
use super::frames::{self, Lines, Stop};
use super::scan::{self, Fault, Parsed, quote};
use super::{Atoms, Notes, Units, cell};

const OPENING: &str = "item:";
const AXES: [&str; 3] = ["x", "y", "z"];

/// What follows `ITEM:`, if the line is a heading. A spreadsheet may have put it in quotes.
fn item(line: &str) -> Option<impl Iterator<Item = &str> + Clone> {
    let rest = scan::after(line.trim_start_matches('"'), OPENING)?;
    Some(rest.split(|c: char| c.is_whitespace() || matches!(c, ',' | ';' | '"')).filter(|word| !word.is_empty()))
}

/// The words after `name`, if the line is that heading.
fn named<'a>(line: &'a str, name: &str) -> Option<Vec<&'a str>> {
    let mut words = item(line)?;
    name.split(' ')
        .all(|part| words.next().is_some_and(|word| word.eq_ignore_ascii_case(part)))
        .then(|| words.collect())
}

pub fn recognise(head: &[&str]) -> bool {
    head.iter().any(|line| {
        named(line, "timestep").or_else(|| named(line, "number of atoms")).is_some_and(|rest| rest.is_empty())
    })
}

struct Frame<'a, L, R> {
    /// The heading's line and flags, and the lines from there on.
    bounds: (usize, Vec<&'a str>, L),
    names: (usize, Vec<&'a str>),
    rows: R,
}

fn next_frame<'a, L: Lines<'a>>(lines: &mut L) -> Result<Frame<'a, L, impl Lines<'a> + use<'a, L>>, Stop> {
    let (first, _) = lines.clone().next().ok_or(Stop::End)?;
    let cut = || Stop::Cut(Fault::at(first, "this frame has no `ITEM: ATOMS` with rows: the file is cut short"));
    let mut count = None;
    let mut bounds = None;
    loop {
        let (line, text) = lines.next().ok_or_else(cut)?;
        if named(text, "number of atoms").is_some() {
            let (line, value) = lines.next().ok_or_else(cut)?;
            count = Some((line, scan::count(line, "the number of atoms", scan::fields(value).next().unwrap_or(""))?));
        } else if let Some(flags) = named(text, "box bounds") {
            bounds = Some((line, flags, lines.clone()));
        } else if named(text, "number of").or_else(|| named(text, "grid")).is_some() && lines.clone().next().is_some() {
            return Err(Fault::at(line, "this dump does not list atoms: write one of style `atom` or `custom`").into());
        } else if let Some(names) = named(text, "atoms") {
            let missing = |item| Fault::at(line, format!("this frame has no `ITEM: {item}` above its atoms"));
            let count = count.ok_or_else(|| missing("NUMBER OF ATOMS"))?;
            let bounds = bounds.ok_or_else(|| missing("BOX BOUNDS"))?;
            let opens = |line: &str| item(line).is_some() || scan::after(OPENING, line).is_some();
            return Ok(Frame { bounds, names: (line, names), rows: frames::rows(lines, count, opens)? });
        }
    }
}

fn is_title((_, line): &(usize, &str)) -> bool {
    item(line).is_none()
}

pub fn frame_starts(text: &str) -> Vec<frames::Start> {
    frames::starts(text, scan::lines(text).skip_while(is_title), next_frame)
}

pub fn parse(text: &str, wanted: i64, notes: &mut Notes) -> Parsed<Atoms> {
    notes.skip_title(scan::lines(text).take_while(is_title));
    let lines = scan::lines(text).skip_while(is_title);
    if lines.clone().next().is_none() {
        return Err(Fault::in_file("a LAMMPS dump needs headings such as `ITEM: TIMESTEP`, and this file has none"));
    }
    // Only the first frame names the units.
    let preamble = lines.clone().take_while(|(_, line)| named(line, "atoms").is_none());
    let units = preamble.skip_while(|(_, line)| named(line, "units").is_none()).nth(1);
    let units = units.and_then(|(_, line)| Units::named(scan::fields(line).next()?));
    let (frame, frames) = frames::pick(lines, next_frame, wanted, notes)?;
    let (box_line, flags, bounds) = frame.bounds;
    let (line, names) = frame.names;
    let (origin, vectors) = read_bounds(box_line, &flags, bounds)?;
    let (columns, scaled) = read_names(line, &names, origin[2] < 0.0 && origin[2] + vectors[2][2] > 0.0, notes)?;
    let mut atoms =
        Atoms { periodic: read_flags(box_line, &flags, notes)?, frames, units, ..columns.read(frame.rows, notes)? };
    atoms.dimensions = columns.position[2].is_none().then_some(2);
    if atoms.positions.is_empty() {
        return Err(Fault::at(line, "this frame has no atoms"));
    }
    for position in &mut atoms.positions {
        let shares = *position;
        for axis in (0..3).filter(|&axis| scaled[axis]) {
            let along = (0..3).filter(|&vector| scaled[vector]).map(|vector| shares[vector] * vectors[vector][axis]);
            position[axis] = origin[axis] + along.sum::<f64>();
            if !position[axis].is_finite() {
                return Err(Fault::at(line, "a scaled coordinate times the side of the box is not a finite number"));
            }
        }
    }
    cell::enclose(&mut atoms, box_line, origin, vectors, notes)?;
    Ok(atoms)
}

/// The cell's corner and its vectors. A row is `low high`, then a tilt under `xy xz yz`; under `abc origin` it is a cell
/// vector and a coordinate of the corner.
fn read_bounds<'a>(heading: usize, flags: &[&str], lines: impl Lines<'a>) -> Parsed<([f64; 3], [[f64; 3]; 3])> {
    let general = flags.first().is_some_and(|flag| flag.eq_ignore_ascii_case("abc"));
    let mut rows = lines.filter(|(_, line)| !line.starts_with('#')).take_while(|(_, line)| item(line).is_none());
    let mut origin = [0.0; 3];
    let mut size = [0.0; 3];
    let mut tilt = [0.0; 3];
    let mut vectors = [[0.0; 3]; 3];
    for axis in 0..3 {
        let (line, row) = rows.next().ok_or_else(|| Fault::at(heading, "the box needs three rows of bounds"))?;
        let values = frames::cells(row).map(|field| scan::number(line, "the bound", field));
        match (general, &values.collect::<Parsed<Vec<_>>>()?[..]) {
            (false, &[low, high, ref lean @ ..]) if lean.len() < 2 => {
                origin[axis] = low;
                size[axis] = high - low;
                tilt[axis] = lean.first().copied().unwrap_or(0.0);
            }
            (true, &[x, y, z, low]) => {
                origin[axis] = low;
                vectors[axis] = [x, y, z];
            }
            _ => return Err(Fault::at(line, format!("expected the bounds of the box along {}", AXES[axis]))),
        }
        if size[axis] < 0.0 {
            return Err(Fault::at(line, "the upper bound is below the lower"));
        }
    }
    if general {
        return Ok((origin, vectors));
    }
    // The bounds are those of the box around the tilted cell.
    for (lean, [_, along]) in tilt.into_iter().zip(cell::LEANINGS) {
        origin[along] -= lean.min(0.0);
        size[along] -= lean.abs();
        if size[along] < 0.0 {
            return Err(Fault::at(heading, "the tilts are longer than the bounds that hold them"));
        }
    }
    Ok((origin, cell::tilted(size, tilt)))
}

/// Which axes are periodic.
fn read_flags(line: usize, flags: &[&str], notes: &mut Notes) -> Parsed<[bool; 3]> {
    let flags = flags.iter().map(|flag| flag.to_lowercase());
    let flags = flags.filter(|flag| !["xy", "xz", "yz", "abc", "origin"].contains(&flag.as_str()));
    let periodic = flags.map(|flag| match flag.as_bytes() {
        b"pp" | b"p" => Ok(true),
        [b'f' | b's' | b'm'] | [b'f' | b's' | b'm', b'f' | b's' | b'm'] => Ok(false),
        _ => Err(Fault::at(line, format!("{} is not a boundary such as `pp`, `ff`, `ss` or `fm`", quote(&flag)))),
    });
    match periodic.collect::<Parsed<Vec<_>>>()?[..] {
        [x, y, z] => Ok([x, y, z]),
        [] => {
            notes.push("the file names no boundaries, so the box is taken as periodic on every axis".into());
            Ok([true; 3])
        }
        _ => Err(Fault::at(line, "expected three boundaries, such as `pp pp ff`")),
    }
}

/// The columns, and which coordinates are fractions of the box. LAMMPS keeps the atoms of a 2D run at z = 0, so only
/// a box `around_zero` may go without z.
fn read_names(line: usize, list: &[&str], around_zero: bool, notes: &mut Notes) -> Parsed<(Columns, [bool; 3])> {
    let mut names = Names::default();
    list.iter().for_each(|name| names.push(name, 1));
    let mut position = [None; 3];
    let mut scaled = [false; 3];
    for (axis, x) in AXES.into_iter().enumerate() {
        let plain = names.take(&[x, &format!("{x}u")], 1);
        position[axis] = plain.or_else(|| names.take(&[&format!("{x}s"), &format!("{x}su")], 1));
        scaled[axis] = position[axis] != plain;
        if position[axis].is_none() && axis == 2 && around_zero {
            notes.push("the atoms have no z column, so they lie at z = 0, in two dimensions".into());
        } else if position[axis].is_none() {
            return Err(Fault::at(line, format!("the atoms need a column `{x}`, `{x}s`, `{x}u` or `{x}su`")));
        }
    }
    let velocity = ["vx", "vy", "vz"].map(|name| names.take(&[name], 1));
    let moving = velocity.iter().any(Option::is_some);
    if moving && velocity.contains(&None) {
        notes.push("the atoms have only some of `vx`, `vy` and `vz`, so the others are 0".into());
    }
    let radius = names.take(&["radius"], 1).map(|at| (at, 1.0));
    let columns = Columns {
        width: names.width,
        id: names.take(&["id"], 1),
        kind: names.take(&["type"], 1),
        species: names.take(&["element", "typelabel"], 1),
        atomic_number: None,
        position,
        velocity: moving.then_some(velocity),
        mass: names.take(&["mass"], 1),
        radius: radius.or_else(|| names.take(&["diameter"], 1).map(|at| (at, 0.5))),
        others: names.ignore_rest(notes),
    };
    if columns.mass.is_none() {
        notes.push("the file has no masses, so every mass is 1".into());
    }
    Ok((columns, scaled))
}
