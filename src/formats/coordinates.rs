//! The positions that go with a topology, in nm: Amber's `inpcrd` and `rst7`, GROMACS's `gro`, OpenMM's `State`, PDB
//! and NumPy's arrays.

use std::path::Path;

use glam::{DMat3, DVec3};

use super::scan::{self, Fault, Parsed};
use super::topology::Label;
use super::xml::{self, Element, Step};
use super::{Notes, bytes, cell, detect, located, numpy, pdb, text};
use crate::error::{Error, Result};

pub const ANGSTROM: f64 = 0.1;
/// Amber's unit of velocity, in nm/ps.
const AMBER_VELOCITY: f64 = 2.0455;
/// No simulation has a box or a coordinate beyond this, and f32 could not resolve one.
const FARTHEST: f64 = 1e5;

/// A periodic cell whose first vector lies along x, and whose second lies in the plane of x and y.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Lattice {
    pub sides: DVec3,
    /// xy, xz and yz, as in LAMMPS.
    pub tilt: [f64; 3],
}

impl Lattice {
    /// None if all vectors are zero, which is how files say that there is no box.
    fn of_vectors(line: usize, [a, b, c]: [DVec3; 3]) -> Parsed<Option<Self>> {
        let sides = DVec3::new(a.x, b.y, c.z);
        if [a, b, c] == [DVec3::ZERO; 3] {
            Ok(None)
        } else if DVec3::new(a.y, a.z, b.z).abs().max_element() > 1e-6 {
            Err(Fault::at(line, "the box's first vector must lie along x, and its second in the plane of x and y"))
        } else if sides.cmpgt(DVec3::ZERO).all() && [a, b, c].iter().all(|vector| vector.length() < FARTHEST) {
            Ok(Some(Self { sides, tilt: [b.x, c.x, c.y] }))
        } else {
            Err(Fault::at(line, format!("the box must have a volume, and sides under {FARTHEST} nm")))
        }
    }

    /// From the lengths of the vectors, and the angles α, β and γ in degrees.
    pub fn of_angles(line: usize, [a, b, c]: [f64; 3], angles: [f64; 3]) -> Parsed<Option<Self>> {
        let [cos_alpha, cos_beta, cos_gamma] = angles.map(|angle| (90.0 - angle).to_radians().sin());
        let sin_gamma = (1.0 - cos_gamma * cos_gamma).sqrt().max(1e-9);
        let lean = (cos_alpha - cos_beta * cos_gamma) / sin_gamma;
        let height = (1.0 - cos_beta * cos_beta - lean * lean).max(0.0).sqrt();
        Self::of_vectors(
            line,
            [a * DVec3::X, b * DVec3::new(cos_gamma, sin_gamma, 0.0), c * DVec3::new(cos_beta, lean, height)],
        )
    }

    /// As columns.
    pub fn vectors(&self) -> DMat3 {
        DMat3::from_cols_array_2d(&cell::tilted(self.sides.into(), self.tilt))
    }

    pub fn lengths(&self) -> [f64; 3] {
        [0, 1, 2].map(|axis| self.vectors().col(axis).length())
    }

    /// α, β and γ in degrees.
    pub fn angles(&self) -> [f64; 3] {
        let vectors = self.vectors();
        [(1, 2), (0, 2), (0, 1)].map(|(own, other)| vectors.col(own).angle_between(vectors.col(other)).to_degrees())
    }
}

/// Gathers the children of OpenMM's `PeriodicBoxVectors`.
#[derive(Default)]
pub struct BoxVectors {
    line: usize,
    each: [DVec3; 3],
}

fn vector_of(element: &Element) -> Parsed<DVec3> {
    Ok(DVec3::new(element.number("x")?, element.number("y")?, element.number("z")?))
}

impl BoxVectors {
    pub fn take(&mut self, element: &Element) -> Parsed<()> {
        if let Some(axis) = ["a", "b", "c"].iter().position(|&name| name == element.name) {
            self.line = element.line;
            self.each[axis] = vector_of(element)?;
        }
        Ok(())
    }

    pub fn lattice(&self) -> Parsed<Option<Lattice>> {
        Lattice::of_vectors(self.line, self.each)
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Coordinates {
    pub positions: Vec<DVec3>,
    /// In nm/ps. Empty, or one for each atom.
    pub velocities: Vec<DVec3>,
    pub lattice: Option<Lattice>,
    /// Empty, or one for each atom.
    pub labels: Vec<Label>,
}

struct Counted<'a> {
    /// The line that counts the atoms.
    line: usize,
    count: u64,
    /// Those after it that are not empty.
    rows: Vec<(usize, &'a str)>,
}

/// Above the count stands a title, which may be empty or be a number.
fn counted_rows<'a>(text: &'a str, expected: &str) -> Parsed<Counted<'a>> {
    let count_in =
        |row: &str| row.split_whitespace().next()?.parse().ok().filter(|_| row.split_whitespace().count() <= 3);
    let mut rows = scan::raw_lines(text).map(|(line, row)| (line, row.trim_end_matches(scan::is_padding)));
    let counts = rows.clone().take(10).filter_map(|(line, row)| Some((line, count_in(row)?)));
    let (line, count) = counts
        .min_by_key(|&(line, _)| line.abs_diff(2) + usize::from(line == 1))
        .ok_or_else(|| Fault::at(2, format!("expected the number of atoms, as {expected} has it below its title")))?;
    rows.nth(line - 1);
    Ok(Counted { line, count, rows: rows.filter(|(_, row)| !row.is_empty()).collect() })
}

/// The numbers of a row, which may fill their columns and so touch.
fn numbers(line: usize, row: &str, width: usize) -> Parsed<Vec<f64>> {
    match scan::fields(row).map(scan::finite).collect() {
        Some(apart) => Ok(apart),
        None => scan::fixed_fields(row, width).map(|field| scan::number(line, "the coordinate", field)).collect(),
    }
}

fn parse_amber(text: &str) -> Parsed<Coordinates> {
    let Counted { line, count, rows } = counted_rows(text, "an Amber coordinate file")?;
    let mut values = Vec::new();
    for &(line, row) in &rows {
        values.extend(numbers(line, row, 12)?);
    }
    let vectors = Vec::from_iter(values.chunks_exact(3).map(DVec3::from_slice));
    scan::check_count(line, "atoms", count, count.min(vectors.len() as u64))?;
    let (positions, rest) = vectors.split_at(count as usize);
    // For one or two atoms, velocities and a box take the same room. Only a box has such lengths and angles.
    let is_box = matches!(rest, [sides, angles] if sides.min_element() > 0.0 && angles.min_element() > 30.0);
    let (velocities, rest) = rest.split_at_checked(positions.len()).filter(|_| !is_box).unwrap_or((&[], rest));
    let last_line = rows.last().map_or(line, |&(line, _)| line);
    let of_angles =
        |sides: DVec3, angles: DVec3| Lattice::of_angles(last_line, (sides * ANGSTROM).into(), angles.into());
    let lattice = match *rest {
        [] if values.len().is_multiple_of(3) => None,
        [sides] => of_angles(sides, DVec3::splat(90.0))?,
        [sides, angles] => of_angles(sides, angles)?,
        _ => return Err(Fault::at(last_line, "what follows the positions is neither velocities nor a box")),
    };
    Ok(Coordinates {
        positions: positions.iter().map(|position| position * ANGSTROM).collect(),
        velocities: velocities.iter().map(|velocity| velocity * AMBER_VELOCITY).collect(),
        lattice,
        labels: Vec::new(),
    })
}

fn parse_gro(text: &str) -> Parsed<Coordinates> {
    /// The columns that name an atom.
    const NAMES: usize = 20;
    let Counted { line, count, rows } = counted_rows(text, "a `.gro` file")?;
    scan::check_count(line, "atoms", count, count.min(rows.len().saturating_sub(1) as u64))?;
    let mut coordinates = Coordinates::default();
    for &(line, row) in &rows[..count as usize] {
        let row = row.get(NAMES..).unwrap_or_default();
        // The distance between two decimal points gives the width of a column.
        let width = row.split('.').nth(1).map_or(8, |between| between.len() + 1);
        let values = numbers(line, row, width)?;
        if ![3, 6].contains(&values.len()) {
            return Err(Fault::at(line, format!("expected a position, and perhaps a velocity, after column {NAMES}")));
        }
        coordinates.positions.push(DVec3::from_slice(&values));
        coordinates.velocities.extend((values.len() == 6).then(|| DVec3::from_slice(&values[3..])));
    }
    let &(line, row) = rows.get(count as usize).ok_or_else(|| Fault::at(line, "there is no line for the box"))?;
    let vectors = match numbers(line, row, 10).unwrap_or_default()[..] {
        [x, y, z] => [[x, 0.0, 0.0], [0.0, y, 0.0], [0.0, 0.0, z]],
        [ax, by, cz, ay, az, bx, bz, cx, cy] => [[ax, ay, az], [bx, by, bz], [cx, cy, cz]],
        _ => return Err(Fault::at(line, format!("after {count} atoms, expected the box as three or nine numbers"))),
    };
    coordinates.lattice = Lattice::of_vectors(line, vectors.map(DVec3::from))?;
    Ok(coordinates)
}

fn parse_state(text: &str) -> Parsed<Coordinates> {
    let mut coordinates = Coordinates::default();
    let mut vectors = BoxVectors::default();
    xml::walk(text, |step, element, around| {
        match around.last().filter(|_| step == Step::Open).map(|parent| &*parent.name) {
            Some("periodicboxvectors") => vectors.take(element)?,
            Some("positions") => coordinates.positions.push(vector_of(element)?),
            Some("velocities") => coordinates.velocities.push(vector_of(element)?),
            _ => {}
        }
        Ok(())
    })?;
    Ok(Coordinates { lattice: vectors.lattice()?, ..coordinates })
}

fn parse_arrays(bytes: &[u8]) -> Parsed<Coordinates> {
    let atoms = numpy::to_atoms(&numpy::parse(bytes)?, &mut Notes::default())?;
    let vectors = atoms.cell.map_or([[0.0; 3]; 3], |(_, sides)| cell::tilted(sides, atoms.tilt));
    checked(Coordinates {
        positions: atoms.positions.into_iter().map(DVec3::from).collect(),
        velocities: atoms.velocities.into_iter().flatten().map(DVec3::from).collect(),
        lattice: Lattice::of_vectors(0, vectors.map(DVec3::from)).map_err(|fault| Fault::in_file(fault.cause))?,
        labels: Vec::new(),
    })
}

pub fn parse(name: &str, text: &str) -> Parsed<Coordinates> {
    let coordinates = match detect::extension(&detect::file_name(name)) {
        "gro" => parse_gro(text),
        "pdb" | "ent" => pdb::parse(text),
        "xml" => parse_state(text),
        _ => parse_amber(text),
    };
    checked(coordinates?)
}

fn checked(coordinates: Coordinates) -> Parsed<Coordinates> {
    let Coordinates { positions, velocities, .. } = &coordinates;
    if positions.is_empty() {
        Err(Fault::in_file("the file holds no positions"))
    } else if ![0, positions.len()].contains(&velocities.len()) {
        Err(Fault::in_file(format!("only {} of the {} atoms have a velocity", velocities.len(), positions.len())))
    } else if positions.iter().chain(velocities).any(|vector| vector.length() > FARTHEST) {
        Err(Fault::in_file(format!("a position or a velocity is past the limit of {FARTHEST}, in nm and ps")))
    } else {
        Ok(coordinates)
    }
}

pub fn read(path: &Path) -> Result<Coordinates> {
    let name = path.display().to_string();
    let bytes = bytes(path)?;
    if [b"CDF\x01", b"CDF\x02", b"\x89HDF"].iter().any(|&magic| bytes.starts_with(magic)) {
        return Err(Error::in_file(name, "NetCDF restarts are not read: have cpptraj write an ASCII `.rst7`"));
    } else if numpy::recognise(&name, &bytes) {
        return parse_arrays(&bytes).map_err(|fault| located(&name, fault));
    }
    let text = text(&bytes);
    detect::refuse_binary(&name, &bytes, &text)
        .and_then(|()| parse(&name, &text))
        .map_err(|fault| located(&name, fault))
}
