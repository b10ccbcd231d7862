//! The `key=value` pairs of an extended XYZ comment line. Any other text on it is passed over.

use super::writer;
use crate::formats::columns::Names;
use crate::formats::scan::{self, Fault, Parsed, quote};
use crate::formats::{Atoms, Notes, Units, cell, elements};

const KNOWN: [&str; 11] = [
    "Lattice",
    "Origin",
    "pbc",
    "Properties",
    "sigma",
    "epsilon",
    "lj_cutoff",
    "units",
    "dimensions",
    "type_names",
    "comment",
];

pub struct Keys<'a> {
    line: usize,
    comment: &'a str,
    pairs: Vec<(&'a str, &'a str)>,
    /// Whether there is text that belongs to no pair.
    has_loose_words: bool,
}

fn is_gap(c: char) -> bool {
    c.is_whitespace() || matches!(c, ',' | ';')
}

/// The word, quoted string or bracketed list that `text` opens with, and the rest.
fn token(text: &str) -> (&str, &str) {
    let closing = match text.chars().next() {
        Some(mark @ ('"' | '\'')) => mark,
        Some('“') => '”',
        Some('{') => '}',
        Some('[') => ']',
        _ => return text.split_at(text.find(|c| is_gap(c) || c == '=').unwrap_or(text.len())),
    };
    let inner = &text[text.ceil_char_boundary(1)..];
    let mut escaped = false;
    let mut depth = 0;
    for (at, c) in inner.char_indices() {
        if c == closing && !escaped && depth == 0 {
            return (&inner[..at], &inner[at + c.len_utf8()..]);
        } else if closing == ']' && !escaped {
            depth += i64::from(c == '[') - i64::from(c == ']');
        }
        escaped = c == '\\' && !escaped;
    }
    (inner, "")
}

fn items(value: &str) -> impl Iterator<Item = &str> {
    value.split(|c| is_gap(c) || matches!(c, '[' | ']' | '"')).filter(|item| !item.is_empty())
}

fn logical(item: &str) -> Option<bool> {
    match item.to_lowercase().as_str() {
        "t" | "true" | "1" => Some(true),
        "f" | "false" | "0" => Some(false),
        _ => None,
    }
}

impl<'a> Keys<'a> {
    pub fn read(line: usize, comment: &'a str) -> Self {
        let mut pairs = Vec::new();
        let mut rest = comment.trim_start_matches('#');
        let mut has_loose_words = false;
        while !rest.is_empty() {
            let (key, after) = token(rest.trim_start_matches(is_gap));
            rest = after;
            let Some(start) = after.trim_start().strip_prefix('=').map(str::trim_start) else {
                has_loose_words |= !key.is_empty();
                continue;
            };
            let mut value;
            (value, rest) = token(start);
            // A list whose quotes were left out goes on for as long as there are values.
            while value.len() + rest.len() == start.len() {
                let (item, after) = token(rest.trim_start_matches(is_gap));
                if (logical(item).is_none() && scan::finite(item).is_none()) || after.trim_start().starts_with('=') {
                    break;
                }
                value = &start[..start.len() - after.len()];
                rest = after;
            }
            pairs.push((key, value));
        }
        Self { line, comment, pairs, has_loose_words }
    }

    pub fn text(&self, key: &str) -> Option<&'a str> {
        self.pairs.iter().rev().find(|pair| pair.0.eq_ignore_ascii_case(key)).map(|pair| pair.1)
    }

    /// The value of a key that changes what the file means, so that a stray quote must not hide it.
    fn vital(&self, key: &str) -> Parsed<Option<&'a str>> {
        let opens = |word: &str| scan::after(word, key).is_some_and(|rest| rest.starts_with('='));
        let value = self.text(key);
        if value.is_none() && self.comment.split(|c| is_gap(c) || c == '"').any(opens) {
            return Err(Fault::at(
                self.line,
                format!("`{key}` is inside quotes or brackets: check that each is closed"),
            ));
        }
        Ok(value)
    }

    fn numbers(&self, key: &str) -> Parsed<Option<Vec<f64>>> {
        let numbers = |value| items(value).map(|item| scan::number(self.line, &format!("in `{key}`,"), item)).collect();
        self.vital(key)?.map(numbers).transpose()
    }

    pub fn properties(&self) -> Parsed<Option<Names<'a>>> {
        let Some(value) = self.vital("Properties")? else { return Ok(None) };
        let mut names = Names::default();
        for property in value.trim_end_matches(':').split(':').collect::<Vec<_>>().chunks(3) {
            let Some(width) = property.get(2).and_then(|width| width.trim().parse().ok()) else {
                let cause = format!("in `Properties`, {} is not of the form `pos:R:3`", quote(&property.join(":")));
                return Err(Fault::at(self.line, cause));
            };
            names.push(property[0].trim(), width);
        }
        Ok(Some(names))
    }

    /// Gives `atoms` the box of `Lattice`, `Origin` and `pbc`.
    pub fn enclose(&self, atoms: &mut Atoms, notes: &mut Notes) -> Parsed<()> {
        let fault = |cause: &str| Err(Fault::at(self.line, cause));
        let lattice = self.numbers("Lattice")?;
        let flags = self.vital("pbc")?.map(|value| items(value).map(logical).collect::<Vec<_>>());
        atoms.periodic = match flags.as_deref() {
            None => [lattice.is_some(); 3],
            Some(&[Some(all)]) => [all; 3],
            Some(&[Some(x), Some(y), Some(z)]) => [x, y, z],
            Some(_) => return fault("`pbc` must be T or F for each axis, as in `pbc=\"T T F\"`"),
        };
        let open = atoms.periodic == [false; 3];
        let vectors = match lattice.as_deref() {
            None if open => return Ok(()),
            None => return fault("`pbc` makes the box periodic, but there is no `Lattice`"),
            Some(&[x, y, z]) => cell::diagonal([x, y, z]),
            Some(&[a, b, c, d, e, f, g, h, i]) => [[a, b, c], [d, e, f], [g, h, i]],
            Some(_) => return fault("`Lattice` must be nine numbers with decimal points: three for each cell vector"),
        };
        let origin = match self.numbers("Origin")?.as_deref() {
            None => [0.0; 3],
            Some(&[x, y, z]) => [x, y, z],
            Some(_) => return fault("`Origin` must be three numbers with decimal points"),
        };
        if open && vectors == [[0.0; 3]; 3] { Ok(()) } else { cell::enclose(atoms, self.line, origin, vectors, notes) }
    }

    /// Gives `atoms` what the keys say of the potential, the units and the dimensions.
    pub fn read_physics(&self, atoms: &mut Atoms, notes: &mut Notes) {
        let positive = |key| scan::finite(self.text(key)?).filter(|&value| value > 0.0);
        atoms.sigma_epsilon = positive("sigma").zip(positive("epsilon"));
        if atoms.sigma_epsilon.is_none() && self.text("sigma").or(self.text("epsilon")).is_some() {
            notes.push("ignored `sigma` and `epsilon`: both must be given, as numbers above 0".into());
            notes.leave_unread("sigma and epsilon");
        }
        atoms.cutoffs.extend(positive("lj_cutoff"));
        atoms.units = self.text("units").and_then(Units::named);
        if atoms.units.is_none() && self.text("units").is_some() {
            notes.ignore("`units`, which names no system of LAMMPS");
        }
        atoms.dimensions =
            self.text("dimensions").and_then(|text| text.parse().ok()).filter(|count| (2..=3).contains(count));
    }

    /// The free text: the whole line if it has no keys, or else the key `comment`.
    pub fn remark(&self, notes: &mut Notes) -> String {
        if self.pairs.is_empty() {
            return self.comment.into();
        }
        let is_known = |key: &str| KNOWN.iter().any(|known| known.eq_ignore_ascii_case(key));
        if self.has_loose_words || !self.pairs.iter().all(|&(key, _)| is_known(key)) {
            notes.leave_unread("part of the comment line");
        }
        writer::unquote(self.text("comment").unwrap_or_default())
    }

    /// Restores the names that [`super::write`] could not put in the species column, unless that has since changed.
    pub fn name_types(&self, atoms: &mut Atoms) {
        let names: Vec<_> =
            self.text("type_names").iter().flat_map(|list| list.split(' ')).map(writer::unescape).collect();
        let symbols = writer::symbols(&names);
        let agrees = |&kind: &u32| match (symbols.get(kind as usize - 1), atoms.species.get(kind as usize - 1)) {
            (Some(symbol), Some(species)) => symbol == species,
            _ => false,
        };
        if atoms.types.iter().all(agrees) {
            atoms.species = names;
        } else if !atoms.species.is_empty()
            && atoms.types.iter().all(|&kind| atoms.species[kind as usize - 1] == elements::NONE)
        {
            atoms.species.clear();
        }
    }
}
