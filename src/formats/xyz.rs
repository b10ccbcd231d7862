//! XYZ: frames of a count, a comment and a row per atom. Extended XYZ has keys for the box and the columns in place of
//! the comment.

mod keys;
mod layout;
#[cfg(test)]
mod tests;
mod writer;

use keys::Keys;
use layout::Layout;
pub use writer::write;

use super::frames::{self, Lines, Stop};
use super::scan::{self, Fault, Parsed, quote};
use super::{Atoms, Choices, Notes, cell, elements};

/// The lines of title under which a file is still told by its content.
const TITLE_LINES: usize = 10;

/// The number of atoms, if the line gives it.
fn count(line: &str) -> Option<u64> {
    if !line.trim_start_matches('"').starts_with(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let mut cells = frames::cells(line);
    let count = scan::whole(cells.next()?)?;
    cells.next().is_none_or(|word| word.eq_ignore_ascii_case("atoms")).then_some(count)
}

/// Decimal commas and `nan` pass here, to be refused later with their line.
fn is_number(field: &str) -> bool {
    field.replace(',', ".").replace(['d', 'D'], "e").parse::<f64>().is_ok()
}

fn is_atom(line: &str) -> bool {
    !line.contains('=') && frames::cells(line).take(4).filter(|field| is_number(field)).count() >= 3
}

pub(super) fn recognise(head: &[&str]) -> bool {
    let is_title = |line: &&&str| count(line).is_none() && !scan::fields(line).all(is_number);
    let [first, rest @ ..] = &head[head.iter().take(TITLE_LINES).take_while(is_title).count()..] else { return false };
    // Four whole numbers are likelier to be an edge with its weight and time.
    let is_plain_atom = |line: &&str| match scan::fields(line).take(4).collect::<Vec<_>>()[..] {
        [name, x, y, z] => {
            is_number(x) && is_atom(line) && (!is_number(name) || [x, y, z].iter().all(|x| x.contains('.')))
        }
        _ => false,
    };
    let has_keys = |line: &&str| Keys::read(0, line).text("properties").is_some();
    count(first).is_some()
        && (rest.first().is_some_and(has_keys) || rest.get(1).or(rest.first()).is_some_and(is_plain_atom))
}

struct Frame<'a, R> {
    line: usize,
    comment: (usize, &'a str),
    rows: R,
}

fn next_frame<'a, L: Lines<'a>>(lines: &mut L) -> Result<Frame<'a, impl Lines<'a> + use<'a, L>>, Stop> {
    let (line, text) = lines.next().ok_or(Stop::End)?;
    let atoms = count(text).ok_or_else(|| Fault::at(line, "expected the number of atoms"))?;
    // An empty comment is not among the lines, and neither are empty rows above one that is there.
    // A row with a bad number does not look like an atom, but the frame would be a row short without it.
    let completes_frame = |text: &str| {
        let rows = lines.clone().take_while(|(_, row)| count(row).is_none()).filter(|(_, row)| !row.starts_with('#'));
        !text.contains('=') && rows.count() as u64 == atoms && frames::cells(text).any(is_number)
    };
    let is_comment =
        |&(at, text): &(usize, &str)| at == line + 1 || (atoms > 0 && !is_atom(text) && !completes_frame(text));
    let comment = lines.clone().next().filter(is_comment).and_then(|_| lines.next()).unwrap_or((line + 1, ""));
    let rows = frames::rows(lines, (line, atoms), |line| count(line).is_some()).map_err(|stop| match stop {
        Stop::Cut(fault) | Stop::Fault(fault) if is_atom(comment.1) && comment.1.starts_with(char::is_alphabetic) => {
            let cause = format!("{}; line {} is the comment, though it looks like an atom", fault.cause, comment.0);
            Stop::Fault(Fault { cause, ..fault })
        }
        stop => stop,
    })?;
    Ok(Frame { line, comment, rows })
}

fn is_title((_, line): &(usize, &str)) -> bool {
    count(line).is_none() && (line.starts_with('#') || !is_atom(line))
}

pub(super) fn frame_starts(text: &str) -> Vec<frames::Start> {
    frames::starts(text, scan::lines(text).skip_while(is_title), next_frame)
}

pub(super) fn parse(text: &str, choices: &Choices, notes: &mut Notes) -> Parsed<Atoms> {
    notes.skip_title(scan::lines(text).take_while(is_title));
    let lines = scan::lines(text).skip_while(is_title);
    let first = lines.clone().next();
    if first.is_none_or(|(_, line)| count(line).is_none()) {
        let cause = "an XYZ file opens with the number of atoms on a line of its own, then a comment line".into();
        return Err(Fault { line: first.map(|(line, _)| line), cause });
    }
    let (Frame { line, comment, rows }, frames) = frames::pick(lines, next_frame, choices.frame, notes)?;
    let (_, first) = rows.clone().next().ok_or_else(|| Fault::at(line, "this frame has no atoms"))?;
    let keys = Keys::read(comment.0, comment.1);
    let has_header = layout::is_header(comment.1, first);
    let Layout { columns, has_momenta: momenta } = match (&choices.columns, keys.properties()?) {
        (Some(list), _) => layout::of_list(list, notes)?,
        (None, Some(names)) => layout::of_properties(comment.0, names, notes)?,
        (None, None) if has_header => layout::of_list(comment.1, notes)?,
        (None, None) => layout::unnamed(comment.0, first, rows.clone(), notes)?,
    };
    let mut atoms = Atoms { frames, ..columns.read(rows, notes)? };
    if columns.mass.is_none() && momenta {
        // ASE leaves the masses out when they are the elements' own, and its momenta mean nothing without them.
        let masses: Vec<_> =
            atoms.species.iter().map(|name| elements::find(name).map_or(1.0, |found| found.1)).collect();
        atoms.masses = atoms.types.iter().map(|&kind| masses.get(kind as usize - 1).copied().unwrap_or(1.0)).collect();
        notes.push("the file has momenta and no masses, so the masses are the elements' own, in daltons".into());
    } else if columns.mass.is_none() {
        notes.push("the file has no masses, so every mass is 1".into());
    }
    for (velocity, mass) in atoms.velocities.iter_mut().flatten().zip(&atoms.masses).filter(|_| momenta) {
        if *mass == 0.0 {
            return Err(Fault::at(line, "a body without mass needs its velocity as `velo`, and not as `momenta`"));
        }
        *velocity = velocity.map(|momentum| momentum / mass);
        if !velocity.iter().all(|value| value.is_finite()) {
            return Err(Fault::at(line, "in this frame, a momentum divided by its mass is not a finite number"));
        }
    }
    keys.name_types(&mut atoms);
    keys.read_physics(&mut atoms, notes);
    keys.enclose(&mut atoms, notes)?;
    if atoms.cell.is_none() && scan::fields(first).next().is_some_and(is_number) && columns.species.is_some() {
        enclose_as_feasst(&mut atoms, comment, notes)?;
    }
    if !has_header {
        atoms.remark = keys.remark(notes);
    }
    if scan::lines(text).any(|(at, row)| at > comment.0 && row.contains('#')) {
        notes.leave_unread("the comments among the atoms");
    }
    if atoms.cell.is_none() {
        notes.push("the comment line gives no box as `Lattice=\"…\"`, so the atoms are in open space".into());
    }
    Ok(atoms)
}

/// FEASST's comment is `id Lx Ly Lz`, perhaps with three tilts, for a periodic box centred on zero.
fn enclose_as_feasst(atoms: &mut Atoms, (line, comment): (usize, &str), notes: &mut Notes) -> Parsed<()> {
    let fields: Vec<_> = scan::fields(comment).collect();
    if !matches!(fields.len(), 4 | 7) || !fields.iter().all(|field| is_number(field)) {
        return Ok(());
    }
    let size = scan::vector(line, "the side", &fields[1..])?;
    if size.iter().any(|&side| side < 0.0) {
        return Ok(());
    }
    let tilt = if fields.len() == 7 { scan::vector(line, "the tilt", &fields[4..])? } else { [0.0; 3] };
    // Where no two rows open with the same number, it is an id and no type.
    let mut types = atoms.types.clone();
    types.sort_unstable();
    if types.windows(2).all(|pair| pair[0] != pair[1]) {
        atoms.types.fill(1);
        atoms.species.clear();
    }
    notes
        .push(format!("read the comment {} as FEASST's `id Lx Ly Lz`, a periodic box centred on zero", quote(comment)));
    atoms.periodic = [true; 3];
    cell::enclose(atoms, line, size.map(|side| -side / 2.0), cell::tilted(size, tilt), notes)
}
