//! The atom style, which says what the columns of the Atoms section are.
//!
//! LAMMPS takes it from the input script, so a data file need not name it. Styles of equal width have their
//! coordinates in the same columns, which leaves only the type's column to be told from the rows.

use std::f64::consts::PI;

use super::Types;
use super::outline::{Outline, Section};
use crate::formats::columns::{self, positive_mass};
use crate::formats::scan::{self, Fault, Parsed, quote};

/// Each style's columns, which three image flags may follow. Of two that fit a file, the earlier is the likelier.
const STYLES: [Style; 9] = [
    Style { name: "atomic", columns: &["id", "type", "x", "y", "z"] },
    Style { name: "molecular", columns: MOLECULAR },
    Style { name: "charge", columns: &["id", "type", "q", "x", "y", "z"] },
    Style { name: "full", columns: &["id", "molecule", "type", "q", "x", "y", "z"] },
    Style { name: "sphere", columns: &["id", "type", "diameter", "density", "x", "y", "z"] },
    Style { name: "dipole", columns: &["id", "type", "q", "x", "y", "z", "mux", "muy", "muz"] },
    Style { name: "bond", columns: MOLECULAR },
    Style { name: "angle", columns: MOLECULAR },
    Style { name: "hybrid", columns: &["id", "type", "x", "y", "z"] },
];
const MOLECULAR: &[&str] = &["id", "molecule", "type", "x", "y", "z"];
/// How many of [`STYLES`] are tried on a file that names none.
const GUESSED: usize = 6;
const UNSUPPORTED: &str =
    "body bpm dielectric dpd edpd electron ellipsoid line mdpd peri rheo smd sph spin tdpd template tri wavepacket";
const IMAGE_FLAGS: usize = 3;

#[derive(Clone, Copy)]
pub struct Style {
    name: &'static str,
    columns: &'static [&'static str],
}

/// What one row of the Atoms section says.
pub struct Atom {
    pub position: [f64; 3],
    pub kind: u32,
    /// Only spheres have a mass and a radius of their own.
    pub mass: Option<f64>,
    pub radius: Option<f64>,
    pub charged: bool,
}

impl Style {
    /// The style that the section's comment names, or else the one that its rows fit.
    pub fn of(section: &Section, outline: &Outline, types: &Types, notes: &mut Vec<String>) -> Parsed<Self> {
        let hint = section.hint();
        // Accelerated styles add a suffix, as in `atomic/kk`.
        let hint = hint.split('/').next().unwrap_or("");
        if let Some(style) = STYLES.iter().find(|style| style.name == hint) {
            return Ok(*style);
        } else if UNSUPPORTED.split(' ').any(|name| name == hint) {
            let known = STYLES.map(|style| style.name).join(", ");
            return Err(Fault::at(
                section.line,
                format!("atom style {} is not supported; these are: {known}", quote(hint)),
            ));
        }
        let style = Self::guess(section, outline, types)?;
        notes.push(format!(
            "the file names no atom style, so it is read as {}: {}",
            style.name,
            style.columns.join(" ")
        ));
        Ok(style)
    }

    fn guess(section: &Section, outline: &Outline, types: &Types) -> Parsed<Self> {
        let (first_line, width) = section.fields().next().map_or((section.line, 0), |(line, row)| (line, row.len()));
        let is_declared = |shapes: &&str| outline.count(shapes).is_some_and(|count| count > 0);
        if let Some(shapes) = ["ellipsoids", "lines", "triangles", "bodies"].into_iter().find(is_declared) {
            return Err(Fault::at(section.line, format!("atom styles with {shapes} are not supported")));
        }
        let bonded = is_declared(&"bonds");
        let candidates = STYLES[..GUESSED].iter().filter(|style| style.has_width(width));
        let candidates = candidates.filter(|style| !bonded || style.column("molecule").is_some());
        let mut fitting = Vec::new();
        let mut furthest = Fault::at(first_line, format!("no supported atom style has {}", scan::columns(width)));
        for (tried, style) in candidates.enumerate() {
            let kinds = section.fields().map(|(line, row)| style.read(line, &row, types).map(|atom| atom.kind));
            match kinds.collect::<Parsed<Vec<_>>>() {
                Ok(kinds) => fitting.push((*style, kinds)),
                Err(fault) if tried == 0 || fault.line > furthest.line => furthest = fault,
                Err(_) => {}
            }
        }
        // Spheres carry their own masses, so a Masses section rules them out.
        if outline.section("masses").is_some() && fitting.len() > 1 {
            fitting.retain(|(style, _)| !style.has_masses());
        }
        match &fitting[..] {
            [] => Err(Fault { cause: format!("{} (the Atoms line names no style)", furthest.cause), ..furthest }),
            [(first, kinds), (second, others), ..] if kinds != others || second.has_masses() => {
                let (a, b) = (first.name, second.name);
                let cause = format!("the rows fit two atom styles: write `Atoms # {a}` or `Atoms # {b}` here");
                Err(Fault::at(section.line, cause))
            }
            [(style, _), ..] => Ok(*style),
        }
    }

    pub fn has_masses(&self) -> bool {
        self.column("density").is_some()
    }

    fn column(&self, name: &str) -> Option<usize> {
        self.columns.iter().position(|column| *column == name)
    }

    /// A hybrid style goes on with the columns of styles that the file does not name.
    fn has_width(&self, width: usize) -> bool {
        let extra = width.checked_sub(self.columns.len());
        extra.is_some_and(|extra| extra == 0 || extra == IMAGE_FLAGS || self.name == "hybrid")
    }

    pub fn read(&self, line: usize, fields: &[&str], types: &Types) -> Parsed<Atom> {
        if !self.has_width(fields.len()) {
            let (name, columns, found) = (self.name, self.columns.join(" "), scan::columns(fields.len()));
            let cause =
                format!("atom style {name} is `{columns}` and optionally 3 image flags, but this row has {found}");
            return Err(Fault::at(line, cause));
        }
        let mut atom = Atom { position: [0.0; 3], kind: 0, mass: None, radius: None, charged: false };
        let mut volume = 1.0;
        for (column, field) in self.columns.iter().zip(fields) {
            match *column {
                "type" => atom.kind = types.get(line, field)?,
                "molecule" => _ = scan::count(line, "the molecule id", field)?,
                "q" => atom.charged = scan::number(line, "the charge", field)? != 0.0,
                "x" => atom.position[0] = scan::number(line, "the coordinate", field)?,
                "y" => atom.position[1] = scan::number(line, "the coordinate", field)?,
                "z" => atom.position[2] = scan::number(line, "the coordinate", field)?,
                "diameter" => {
                    // The density of a sphere of no size is its mass.
                    let diameter = columns::size(line, field)?;
                    atom.radius = Some(diameter / 2.0);
                    volume = if diameter == 0.0 { 1.0 } else { PI / 6.0 * diameter.powi(3) };
                }
                "density" => atom.mass = Some(positive_mass(line, volume * scan::number(line, "the density", field)?)?),
                _ => {}
            }
        }
        let flags = if self.name == "hybrid" { &[] } else { &fields[self.columns.len()..] };
        match flags.iter().find(|flag| scan::whole(flag.trim_start_matches('-')).is_none()) {
            Some(flag) => {
                let cause = format!("in atom style {}, {} is an image flag, and must be whole", self.name, quote(flag));
                Err(Fault::at(line, cause))
            }
            None => Ok(atom),
        }
    }
}
