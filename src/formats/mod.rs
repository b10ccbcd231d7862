//! The files people bring, and the ones they take away: one module per format.
//!
//! A reader takes text and returns data, notes on what it assumed, or a fault with its line. None allocates from a
//! count in a header: memory follows the rows that are really there. Gzip, PNG and macrocell files are compressed,
//! so their expanded size is checked against a limit before it is held.

mod atomic_write;
mod atoms;
mod attribute;
mod canvas;
pub mod cell;
mod columns;
pub mod coordinates;
mod data;
pub mod dcd;
mod detect;
mod dimacs;
mod edge_list;
pub mod elements;
mod file;
mod foreign;
mod frames;
mod gexf;
mod gml;
mod graph;
mod graphml;
mod history;
mod ids;
pub mod lammps_data;
mod lammps_dump;
mod lenia;
mod life;
mod macrocell;
mod matrix_market;
mod nist;
mod node_rows;
pub mod node_table;
mod notes;
pub mod numpy;
mod pair;
pub mod pdb;
mod plaintext;
pub mod png;
pub mod ready;
pub mod rle;
pub mod rule;
pub mod rule_file;
mod scan;
mod table;
#[cfg(test)]
pub mod tests;
pub mod topology;
mod trajectory;
mod units;
mod xml;
pub mod xyz;

use std::borrow::Cow;
use std::path::Path;

pub use atomic_write::write_atomically;
pub use atoms::{AtomColumn, Atoms, PairWell};
pub use attribute::Attribute;
pub use data::{CellPattern, Creature, Data, EdgeList, Image, RingKernel, Run};
use detect::Format;
pub use file::bytes;
pub use graph::composed;
pub use ids::Ids;
pub use lenia::{MOST_CHANNELS, fractions, lenia_cells, ring_kernels};
pub use node_rows::NodeRows;
pub use notes::Notes;
pub use numpy::{NamedArray, Numbers};
pub use scan::finite;
use scan::{Fault, Parsed};
pub use table::Table;
use topology::Program;
pub use trajectory::Trajectory;
pub use units::Units;

use crate::error::{Error, Result};

/// The extensions that the open dialog offers.
pub const EXTENSIONS: &[&str] = &[
    "rle",
    "cells",
    "lif",
    "life",
    "mc",
    "json",
    "png",
    "data",
    "lmp",
    "xyz",
    "extxyz",
    "dump",
    "lammpstrj",
    "prmtop",
    "parm7",
    "top",
    "mtx",
    "mm",
    "txt",
    "dat",
    "csv",
    "tsv",
    "edges",
    "edgelist",
    "el",
    "wel",
    "e",
    "v",
    "gr",
    "co",
    "col",
    "clq",
    "dimacs",
    "graphml",
    "gexf",
    "gml",
    "xml",
    "vti",
    "npy",
    "npz",
    "gz",
];

/// A file's contents, with what the user should know about how it was read.
#[derive(Debug, Clone, PartialEq)]
pub struct Loaded {
    pub data: Data,
    /// What was assumed, skipped or ignored.
    pub notes: Notes,
}

/// What a scene says about how to read its file.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Choices {
    /// Counted from 0, or back from the end if negative. A file without frames has one.
    pub frame: i64,
    /// A name for each column of an XYZ file or an edge list.
    pub columns: Option<String>,
    /// The atom style of a LAMMPS data file.
    pub atom_style: Option<String>,
    /// The macros that are defined before a GROMACS topology is read.
    pub defines: Vec<String>,
}

/// Reads a file of any format that [`parse`] knows, also gzipped.
pub fn read(path: &Path, choices: &Choices) -> Result<Loaded> {
    let name = path.display().to_string();
    match pair::read(path, choices)? {
        Some(graph) => frames::index(choices.frame, 1).map(|_| graph).map_err(|fault| located(&name, fault)),
        None => parse(&name, &bytes(path)?, choices),
    }
}

/// Reads any text or CSV file as a [`Data::Table`], also one that [`read`] would take for an edge list.
pub fn read_table(path: &Path) -> Result<Loaded> {
    parse_table(&path.display().to_string(), &bytes(path)?)
}

/// Reads a file as rows about a graph's nodes, whatever else it might pass for.
pub fn read_node_table(path: &Path) -> Result<Loaded> {
    let name = path.display().to_string();
    let bytes = bytes(path)?;
    let text = text(&bytes);
    let mut notes = Notes::default();
    let table = detect::refuse_binary(&name, &bytes, &text).and_then(|()| node_rows::parse(&text, &mut notes));
    Ok(Loaded { data: Data::NodeRows(table.map_err(|fault| located(&name, fault))?), notes })
}

fn parse_table(name: &str, bytes: &[u8]) -> Result<Loaded> {
    if numpy::recognise(name, bytes) {
        let mut notes = Notes::default();
        let table = numpy::parse(bytes).and_then(|arrays| numpy::to_table(name, &arrays, &mut notes));
        return Ok(Loaded { data: Data::Table(table.map_err(|fault| located(name, fault))?), notes });
    }
    let text = text(bytes);
    let mut notes = Notes::default();
    let table = detect::refuse_binary(name, bytes, &text).and_then(|()| Table::parse(name, &text, &mut notes));
    Ok(Loaded { data: Data::Table(table.map_err(|fault| located(name, fault))?), notes })
}

/// Reads a file's bytes in the format that its extension names or, where that does not tell, its content shows.
fn parse(name: &str, bytes: &[u8], choices: &Choices) -> Result<Loaded> {
    let mut notes = Notes::default();
    let data = if png::recognise(bytes) {
        png::parse(bytes, &mut notes).map(Data::Image)
    } else if numpy::recognise(name, bytes) {
        numpy::parse(bytes).map(Data::Arrays)
    } else {
        let text = xml::declared_encoding(bytes).unwrap_or(encoding_rs::UTF_8).decode(bytes).0;
        if let Some(program) = detect::topology(name, &text) {
            return read_topology(program, name, &text, choices);
        }
        let format = detect::format(name, bytes, &text, &mut notes).map_err(|fault| located(name, fault))?;
        check_choices(Some(format), choices).map_err(|fault| located(name, fault))?;
        match parse_as(format, &text, choices, &mut notes) {
            Err(_) if format == Format::EdgeList && table::is_one_column(&text) => {
                notes = Notes::default();
                Table::parse(name, &text, &mut notes).map(Data::Table)
            }
            data => data,
        }
    };
    let data = data.map_err(|fault| located(name, fault))?;
    let frames = if let Data::Atoms(atoms) = &data { atoms.frames } else { 1 };
    frames::index(choices.frame, frames).map_err(|fault| located(name, fault))?;
    Ok(Loaded { data, notes })
}

fn read_topology(program: Program, name: &str, text: &str, choices: &Choices) -> Result<Loaded> {
    let mut notes = Notes::default();
    if program != Program::Gromacs {
        check_choices(None, choices).map_err(|fault| located(name, fault))?;
    }
    let topology = program.read(Path::new(name), text, choices, &mut notes)?;
    Ok(Loaded { data: Data::Topology(topology.into()), notes })
}

/// Reads cells from text that is no file, such as the clipboard's, in the format that its content shows. Of a single
/// Lenia creature, it takes the cells. `name` is only for messages.
pub fn parse_cells(name: &str, text: &str) -> Result<CellPattern> {
    // A string copied out of JSON brings its quotes along.
    let text = text.trim().strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(text);
    let data =
        detect::cell_format(text).and_then(|format| parse_as(format, text, &Choices::default(), &mut Notes::default()));
    match data.map_err(|fault| located(name, fault))? {
        Data::Cells(cells) => Ok(cells),
        Data::Creatures(creatures)
            if let [Creature { channels, .. }] = &creatures[..]
                && let [cells] = &channels.concat()[..] =>
        {
            Ok(cells.clone())
        }
        _ => Err(Error::in_file(name, "this holds more than one pattern: give one, or open it as a file")),
    }
}

/// Refuses a choice that the format has no use for, which would otherwise seem to have been followed.
fn check_choices(format: Option<Format>, choices: &Choices) -> Parsed<()> {
    if choices.columns.is_some() && !matches!(format, Some(Format::Xyz | Format::EdgeList)) {
        return Err(Fault::in_file("`start.columns` is only for XYZ files and edge lists, and this is neither"));
    }
    if choices.atom_style.is_some() && format != Some(Format::LammpsData) {
        return Err(Fault::in_file("`start.atom_style` is only for LAMMPS data files, and this is none"));
    }
    if !choices.defines.is_empty() {
        return Err(Fault::in_file("`start.defines` is only for GROMACS topologies, and this is none"));
    }
    Ok(())
}

fn parse_as(format: Format, text: &str, choices: &Choices, notes: &mut Notes) -> Parsed<Data> {
    let mut data = parse_raw(format, text, choices, notes)?;
    if let Data::Cells(pattern) = &mut data {
        history::keep_live_cells(pattern, notes)?;
        let has_grid = pattern.rule.as_ref().is_some_and(|(rule, _)| rule.contains(':'));
        pattern.corner = pattern.corner.filter(|_| has_grid);
    }
    Ok(data)
}

fn parse_raw(format: Format, text: &str, choices: &Choices, notes: &mut Notes) -> Parsed<Data> {
    match format {
        Format::Rle => rle::parse(text, notes).map(Data::Cells),
        Format::Plaintext => plaintext::parse(text, notes).map(Data::Cells),
        Format::Life => life::parse(text, notes).map(Data::Cells),
        Format::Macrocell => macrocell::parse(text, notes).map(Data::Cells),
        Format::Lenia => lenia::parse(text, notes).map(Data::Creatures),
        Format::LammpsData => lammps_data::parse(text, choices, notes).map(Data::Atoms),
        Format::LammpsDump => lammps_dump::parse(text, choices.frame, notes).map(Data::Atoms),
        Format::Xyz => xyz::parse(text, choices, notes).map(Data::Atoms),
        Format::Nist => nist::parse(text, notes).map(Data::Atoms),
        Format::MatrixMarket => matrix_market::parse(text, notes).map(Data::Graph),
        Format::Dimacs => dimacs::parse(text, notes).map(Data::Graph),
        Format::GraphMl => graphml::parse(text, notes).map(Data::Graph),
        Format::Gexf => gexf::parse(text, notes).map(Data::Graph),
        Format::Gml => gml::parse(text, notes).map(Data::Graph),
        Format::Ready => ready::parse(text, notes).map(|reaction| Data::Reaction(reaction.into())),
        Format::EdgeList => edge_list::parse(text, choices, notes).map(Data::Graph),
    }
}

pub fn located(name: &str, fault: Fault) -> Error {
    match fault.line {
        Some(line) => Error::at(name, line, fault.cause),
        None => Error::in_file(name, fault.cause),
    }
}

/// Decodes UTF-8, or the encoding that a byte-order mark names.
pub fn text(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}
