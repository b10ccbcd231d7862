//! A data file's header and sections, with every section checked against the count that the header declares.

use std::collections::HashMap;

use crate::formats::scan::{self, Fault, Parsed, quote};
use crate::formats::{Notes, cell};

const BOUNDS: [&str; 3] = ["xlo xhi", "ylo yhi", "zlo zhi"];
/// The counts that promise a section of the same name.
const PROMISED: [&str; 5] = ["atoms", "bonds", "angles", "dihedrals", "impropers"];
/// Sections that may be absent, with the count that their rows must match.
const OPTIONAL: [(&str, &str); 3] = [("velocities", "atoms"), ("masses", "atom types"), ("pair coeffs", "atom types")];

pub struct Outline<'a> {
    /// The first line above the header, or an empty one.
    pub title: &'a str,
    pub origin: [f64; 3],
    pub vectors: [[f64; 3]; 3],
    /// Of the last line that describes the cell.
    pub cell_line: usize,
    pub sections: Vec<Section<'a>>,
    /// Each count of the header and its line, under its keyword.
    counts: HashMap<String, (u64, usize)>,
}

pub struct Section<'a> {
    pub line: usize,
    pub name: &'a str,
    /// The name in lower case, with single spaces.
    pub key: String,
    pub rows: Vec<(usize, &'a str)>,
    comment: &'a str,
}

impl<'a> Section<'a> {
    /// Each row's line and fields, of which there is at least one.
    pub fn fields(&self) -> impl Iterator<Item = (usize, Vec<&'a str>)> {
        self.rows.iter().map(|&(line, row)| (line, scan::fields(row).collect()))
    }

    /// The heading's comment.
    pub fn comment(&self) -> &'a str {
        self.comment
    }

    /// The first word of the heading's comment, where `write_data` names the style.
    pub fn hint(&self) -> String {
        scan::fields(self.comment).next().unwrap_or("").to_lowercase()
    }
}

/// Whether a line gives the box, which no other format does in these words.
pub fn is_bounds(line: &str) -> bool {
    let (values, keyword) = split_keyword(scan::split_comment(line).0);
    matches!((values.len(), keyword.as_str()), (2, "xlo xhi") | (3, "avec"))
}

/// The values that open a line, and the words after them in lower case.
fn split_keyword(line: &str) -> (Vec<&str>, String) {
    let is_value = |field: &&str| !field.starts_with(char::is_alphabetic);
    let words: Vec<_> = scan::fields(line).skip_while(is_value).flat_map(|word| word.split(',')).collect();
    (scan::fields(line).take_while(is_value).collect(), words.join(" ").to_lowercase())
}

/// A row can start with a type label, but only a heading has no number at all.
fn is_heading(line: &str) -> bool {
    scan::fields(line).all(|field| field.starts_with(char::is_alphabetic))
}

impl<'a> Outline<'a> {
    pub fn read(text: &'a str, notes: &mut Notes) -> Parsed<Self> {
        let mut outline = Self {
            title: "",
            origin: [0.0; 3],
            vectors: [[0.0; 3]; 3],
            cell_line: 1,
            sections: Vec::new(),
            counts: HashMap::new(),
        };
        let mut in_title = true;
        for (line, whole) in scan::lines(text) {
            let (content, comment) = scan::split_comment(whole);
            // LAMMPS skips exactly one line. People leave it out, or write several.
            in_title = in_title && !opens_header(content);
            // Of several, the one that LAMMPS wrote names the units.
            if in_title && (outline.title.is_empty() || scan::after(whole, "LAMMPS data file").is_some()) {
                if !std::mem::replace(&mut outline.title, whole).is_empty() {
                    notes.leave_unread("the comments");
                }
                continue;
            }
            let is_empty = scan::fields(content).next().is_none();
            if in_title || (!comment.is_empty() && (is_empty || !is_heading(content))) {
                notes.leave_unread("the comments");
            }
            if in_title || is_empty {
                continue;
            } else if is_heading(content) {
                let name = content.trim_end_matches([',', ';']);
                let key = split_keyword(name).1;
                outline.sections.push(Section { line, name, key, rows: Vec::new(), comment });
            } else if let Some(section) = outline.sections.last_mut() {
                section.rows.push((line, content));
            } else {
                outline.read_header_line(line, content)?;
            }
        }
        if outline.count("atoms").is_none() {
            return Err(Fault::in_file("a LAMMPS data file needs a line such as `500 atoms` in its header"));
        }
        outline.check_counts()?;
        if let Some(axis) = outline.vectors[..2].iter().position(|&vector| vector == [0.0; 3]) {
            return Err(Fault::in_file(format!("the header has no `{}` line", BOUNDS[axis])));
        } else if outline.vectors[2] == [0.0; 3] {
            outline.origin[2] = -0.5;
            outline.vectors[2][2] = 1.0;
            notes.push("the header has no `zlo zhi` line, so z runs from -0.5 to 0.5, as in LAMMPS".into());
        }
        Ok(outline)
    }

    pub fn count(&self, keyword: &str) -> Option<u64> {
        self.counts.get(keyword).map(|&(count, _)| count)
    }

    /// The section of this name, if it has rows.
    pub fn section(&self, key: &str) -> Option<&Section<'a>> {
        self.sections.iter().find(|section| section.key == key && !section.rows.is_empty())
    }

    fn read_header_line(&mut self, line: usize, content: &str) -> Parsed<()> {
        let (values, keyword) = split_keyword(content);
        match (&values[..], keyword.as_str(), BOUNDS.iter().position(|bounds| *bounds == keyword)) {
            (&[low, high], _, Some(axis)) => {
                self.origin[axis] = scan::number(line, "the bound", low)?;
                let side = scan::number(line, "the bound", high)? - self.origin[axis];
                self.vectors[axis][axis] = side;
                if !(side > 0.0 && side.is_finite()) {
                    return Err(Fault::at(line, "the upper bound must be above the lower, by a finite length"));
                }
            }
            ([_, _, _], "xy xz yz", _) => {
                for (lean, [leaning, along]) in scan::vector(line, "the tilt", &values)?.into_iter().zip(cell::LEANINGS)
                {
                    self.vectors[leaning][along] = lean;
                }
                self.cell_line = line;
            }
            ([_, _, _], "abc origin", _) => self.origin = scan::vector(line, "the origin", &values)?,
            ([_, _, _], "avec" | "bvec" | "cvec", _) => {
                let axis = usize::from(keyword.as_bytes()[0] - b'a');
                self.vectors[axis] = scan::vector(line, "the side", &values)?;
                self.cell_line = line;
            }
            (&[count], _, None) if !keyword.is_empty() => {
                self.counts.insert(keyword, (scan::count(line, "the count", count)?, line));
            }
            _ => {
                let cause = "is not a header line like `500 atoms` or `0 10 xlo xhi`, and no section has begun";
                return Err(Fault::at(line, format!("{} {cause}", quote(content))));
            }
        }
        Ok(())
    }

    fn check_counts(&self) -> Parsed<()> {
        let promised = PROMISED.map(|key| (key, key));
        for (key, keyword) in promised.into_iter().chain(OPTIONAL) {
            let mut sections = self.sections.iter().filter(|section| section.key == key);
            let first = sections.next();
            if let Some(second) = sections.next() {
                return Err(Fault::at(second.line, format!("this is a second {} section", second.name)));
            }
            let Some(&(declared, line)) = self.counts.get(keyword) else { continue };
            let found = first.map_or(0, |section| section.rows.len() as u64);
            match first {
                _ if key == keyword => scan::check_count(line, key, declared, found)?,
                Some(section) => {
                    scan::check_count(section.line, &format!("{keyword} for {}", section.name), declared, found)?;
                }
                None => {}
            }
        }
        // A file cut inside a heading ends in a section of no rows.
        match self.sections.last().filter(|last| last.rows.is_empty() && self.count(&last.key) != Some(0)) {
            Some(last) => Err(Fault::at(last.line, format!("{} has no rows: the file is cut short", quote(last.name)))),
            None => Ok(()),
        }
    }
}

fn opens_header(line: &str) -> bool {
    let (values, keyword) = split_keyword(line);
    let is_count = keyword == "atom types" || PROMISED.contains(&keyword.as_str());
    (values.len() == 1 && is_count) || (values.len() == 2 && BOUNDS.contains(&keyword.as_str()))
}
