//! The Protein Data Bank's format: an atom a line, in fixed columns and in ångströms.

use std::io;
use std::ops::Range;

use glam::DVec3;

use super::coordinates::{ANGSTROM, Coordinates, Lattice};
use super::scan::{self, Parsed};
use super::topology::Label;

/// What eight columns with three decimals hold.
const COORDINATES: Range<f64> = -999.999..9999.999;

fn columns(row: &str, range: Range<usize>) -> &str {
    row.get(range.start..range.end.min(row.len())).unwrap_or_default().trim()
}

fn three_numbers(line: usize, row: &str, start: usize, width: usize) -> Parsed<[f64; 3]> {
    let fields = [0, 1, 2].map(|place| columns(row, start + place * width..start + (place + 1) * width));
    scan::vector(line, "the coordinate", &fields)
}

/// The first model, and of alternate locations the first.
pub fn parse(text: &str) -> Parsed<Coordinates> {
    let mut coordinates = Coordinates::default();
    let mut last_residue = None;
    let mut residue_number = 0;
    for (line, row) in scan::lines(text) {
        let is = |record| scan::after(row, record).is_some();
        if is("ENDMDL") {
            break;
        } else if is("CRYST1") {
            let lengths = three_numbers(line, row, 6, 9)?;
            // A unit cube stands for no cell.
            if lengths != [1.0; 3] {
                let angles = three_numbers(line, row, 33, 7)?;
                coordinates.lattice = Lattice::of_angles(line, lengths.map(|length| length * ANGSTROM), angles)?;
            }
        } else if (is("ATOM") || is("HETATM")) && ["", "A"].contains(&columns(row, 16..17)) {
            let residue = Some(columns(row, 17..27));
            residue_number += u32::from(std::mem::replace(&mut last_residue, residue) != residue);
            coordinates.positions.push(DVec3::from(three_numbers(line, row, 30, 8)?) * ANGSTROM);
            let name = columns(row, 12..16).into();
            coordinates.labels.push(Label { name, residue: columns(row, 17..21).into(), residue_number });
        }
    }
    Ok(coordinates)
}

/// At most four printable ASCII characters, so that the columns stay in place.
fn short(name: &str) -> String {
    name.chars().map(|c| if c.is_ascii_graphic() { c } else { '_' }).take(4).collect()
}

/// `symbols` has the element of each atom. Numbers that outgrow their columns start again from 0.
pub fn write(out: &mut dyn io::Write, coordinates: &Coordinates, symbols: &[&str]) -> io::Result<()> {
    if let Some(lattice) = &coordinates.lattice {
        let [a, b, c] = lattice.lengths().map(|length| length / ANGSTROM);
        let [alpha, beta, gamma] = lattice.angles();
        writeln!(out, "CRYST1{a:9.3}{b:9.3}{c:9.3}{alpha:7.2}{beta:7.2}{gamma:7.2} P 1           1")?;
    }
    for (atom, (position, label)) in coordinates.positions.iter().zip(&coordinates.labels).enumerate() {
        let [x, y, z] = (position / ANGSTROM).to_array();
        if ![x, y, z].iter().all(|value| COORDINATES.contains(value)) {
            return Err(io::Error::other(format!(
                "atom {} lies too far out for PDB's columns: save as .dcd",
                atom + 1
            )));
        }
        let symbol = symbols[atom].to_uppercase();
        let mut name = short(&label.name);
        // An element of one letter stands in the name's second column.
        if name.len() < 4 && symbol.len() == 1 {
            name.insert(0, ' ');
        }
        let serial = (atom + 1) % 100_000;
        let residue = short(&label.residue);
        let number = label.residue_number % 10_000;
        write!(out, "ATOM  {serial:5} {name:<4} {residue:<4}A{number:4}    ")?;
        writeln!(out, "{x:8.3}{y:8.3}{z:8.3}  1.00  0.00          {symbol:>2}")?;
    }
    writeln!(out, "END")
}
