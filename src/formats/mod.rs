//! The files people bring, and the ones they take away: one module per format.
//!
//! A reader takes text and returns data, notes on what it assumed, or a fault with its line. None allocates from a
//! count in a header: memory follows the rows that are really there. Gzip, PNG and macrocell files are compressed,
//! so their expanded size is checked against a limit before it is held.

mod atomic_write;
mod canvas;
mod cell;
mod columns;
mod detect;
mod dimacs;
mod edge_list;
mod elements;
mod file;
mod frames;
mod gexf;
mod gml;
mod graph;
mod graphml;
mod ids;
pub mod lammps_data;
mod lammps_dump;
mod lenia;
mod life;
mod macrocell;
mod matrix_market;
mod nist;
pub mod node_table;
mod pair;
mod plaintext;
pub mod png;
pub mod rle;
pub mod rule;
mod scan;
mod table;
#[cfg(test)]
pub mod tests;
mod xml;
pub mod xyz;

use std::borrow::Cow;
use std::path::Path;

pub use atomic_write::write_atomically;
use detect::Format;
pub use file::bytes;
pub use ids::Ids;
pub use lenia::fractions;
use scan::{Fault, Parsed};
pub use table::Table;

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
    "gz",
];

/// What a file holds.
#[derive(Debug, Clone, PartialEq)]
pub enum Data {
    Cells(CellPattern),
    Creatures(Vec<Creature>),
    Image(Image),
    Atoms(Atoms),
    Graph(EdgeList),
    Table(Table),
}

/// A file's contents, with what the user should know about how it was read.
#[derive(Debug, Clone, PartialEq)]
pub struct Loaded {
    pub data: Data,
    /// What was assumed, skipped or ignored.
    pub notes: Vec<String>,
}

/// Cells of one state, never 0, side by side in a row.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Run {
    pub x: u32,
    pub y: u32,
    pub length: u32,
    pub state: u8,
}

/// A pattern of cells. It is sparse because a few hundred bytes can span billions of cells.
#[derive(Debug, Clone, PartialEq)]
pub struct CellPattern {
    /// Covers the size the file states and every run.
    pub size: [u32; 2],
    pub runs: Vec<Run>,
    /// The rule as spelt, with any grid suffix, and the line it is on.
    pub rule: Option<(String, usize)>,
}

/// A Lenia creature: its cells and the parameters under which it lives.
#[derive(Debug, Clone, PartialEq)]
pub struct Creature {
    pub name: String,
    /// Its short name in the catalogue, such as `O2u`. Empty if it has none.
    pub code: String,
    /// `R`, in cells, from 1.
    pub radius: u32,
    /// `T`, the steps per unit of time, above 0.
    pub time_scale: f64,
    /// `b`, the height of each ring of the kernel from the centre outwards.
    pub rings: Vec<f64>,
    pub mu: f64,
    /// Above 0.
    pub sigma: f64,
    /// `kn` as in the file: 1 is polynomial, 2 exponential, 3 a step.
    pub kernel: u32,
    /// `gn`, numbered like `kernel`.
    pub growth: u32,
    /// A state stands for the value state / 255.
    pub cells: CellPattern,
}

/// A picture in shades of grey.
#[derive(Debug, Clone, PartialEq)]
pub struct Image {
    pub size: [u32; 2],
    /// Brightness times opacity, row by row from the top.
    pub values: Vec<u8>,
}

/// Atoms in an orthogonal box or in open space, in order of id. Every number is finite.
#[derive(Debug, Clone, PartialEq)]
pub struct Atoms {
    /// The box's lowest corner and its sides, above 0. `None` if the file has no box.
    pub cell: Option<([f64; 3], [f64; 3])>,
    /// All false without a cell.
    pub periodic: [bool; 3],
    /// As in the file, so possibly outside the box.
    pub positions: Vec<[f64; 3]>,
    pub velocities: Option<Vec<[f64; 3]>>,
    /// One per atom, above 0; 1 where the file states none.
    pub masses: Vec<f64>,
    /// One per atom, counted from 1. Species are numbered in order of first appearance.
    pub types: Vec<u32>,
    /// The name of each type, or empty if the file has only numbers.
    pub species: Vec<String>,
    /// One per atom, from 0: LAMMPS gives a point particle the diameter 0.
    pub radii: Option<Vec<f64>>,
    /// The Lennard-Jones parameters, if the file gives one pair for all types.
    pub sigma_epsilon: Option<(f64, f64)>,
    /// How many frames the file holds.
    pub frames: u64,
}

/// A graph as its file records it.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct EdgeList {
    /// In order of declaration, or else of first appearance.
    pub ids: Ids,
    /// Indices into `ids`. Loops and repeats are kept.
    pub edges: Vec<[u32; 2]>,
    /// One per edge: finite, possibly negative or zero, and 1 where only other edges have one.
    pub weights: Option<Vec<f32>>,
    /// What the file says, if it says. A file that mixes both kinds is directed, with its undirected edges both ways.
    pub directed: Option<bool>,
    /// The file's coordinates with y upwards, if every node has finite ones.
    pub places: Option<Vec<[f32; 2]>>,
    /// One per node, if the file has names to show apart from the ids.
    pub labels: Option<Vec<String>>,
}

/// Reads a file of any format that [`parse`] knows, also gzipped. Of a trajectory, it takes the first frame.
pub fn read(path: &Path) -> Result<Loaded> {
    read_frame(path, 0)
}

/// Reads one frame of a file, counted from 0, or back from the end if negative. A file without frames has one.
pub fn read_frame(path: &Path, frame: i64) -> Result<Loaded> {
    let name = path.display().to_string();
    match pair::read(path)? {
        Some(graph) => frames::index(frame, 1).map(|_| graph).map_err(|fault| located(&name, fault)),
        None => parse(&name, &bytes(path)?, frame),
    }
}

/// Reads any text or CSV file as a [`Data::Table`], also one that [`read`] would take for an edge list.
pub fn read_table(path: &Path) -> Result<Loaded> {
    parse_table(&path.display().to_string(), &bytes(path)?)
}

fn parse_table(name: &str, bytes: &[u8]) -> Result<Loaded> {
    let (text, mut notes) = (text(bytes), Vec::new());
    let table = detect::refuse_binary(name, bytes, &text).and_then(|()| Table::parse(name, &text, &mut notes));
    Ok(Loaded { data: Data::Table(table.map_err(|fault| located(name, fault))?), notes })
}

/// Reads a file's bytes in the format that its extension names or, where that does not tell, its content shows.
fn parse(name: &str, bytes: &[u8], frame: i64) -> Result<Loaded> {
    let mut notes = Vec::new();
    let data = if png::recognise(bytes) {
        png::parse(bytes, &mut notes).map(Data::Image)
    } else {
        let text = text(bytes);
        let format = detect::format(name, bytes, &text, &mut notes).map_err(|fault| located(name, fault))?;
        match parse_as(format, &text, frame, &mut notes) {
            Err(_) if format == Format::EdgeList && table::is_one_column(&text) => {
                notes.clear();
                Table::parse(name, &text, &mut notes).map(Data::Table)
            }
            data => data,
        }
    };
    let data = data.map_err(|fault| located(name, fault))?;
    let frames = if let Data::Atoms(atoms) = &data { atoms.frames } else { 1 };
    frames::index(frame, frames).map_err(|fault| located(name, fault))?;
    Ok(Loaded { data, notes })
}

/// Reads cells from text that is no file, such as the clipboard's, in the format that its content shows. Of a single
/// Lenia creature, it takes the cells. `name` is only for messages.
pub fn parse_cells(name: &str, text: &str) -> Result<CellPattern> {
    // A string copied out of JSON brings its quotes along.
    let text = text.trim().strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(text);
    let data = detect::cell_format(text).and_then(|format| parse_as(format, text, 0, &mut Vec::new()));
    match data.map_err(|fault| located(name, fault))? {
        Data::Cells(cells) => Ok(cells),
        Data::Creatures(mut creatures) if creatures.len() == 1 => Ok(creatures.remove(0).cells),
        _ => Err(Error::in_file(name, "this holds more than one pattern: give one, or open it as a file")),
    }
}

fn parse_as(format: Format, text: &str, frame: i64, notes: &mut Vec<String>) -> Parsed<Data> {
    match format {
        Format::Rle => rle::parse(text, notes).map(Data::Cells),
        Format::Plaintext => plaintext::parse(text, notes).map(Data::Cells),
        Format::Life => life::parse(text, notes).map(Data::Cells),
        Format::Macrocell => macrocell::parse(text, notes).map(Data::Cells),
        Format::Lenia => lenia::parse(text, notes).map(Data::Creatures),
        Format::LammpsData => lammps_data::parse(text, notes).map(Data::Atoms),
        Format::LammpsDump => lammps_dump::parse(text, frame, notes).map(Data::Atoms),
        Format::Xyz => xyz::parse(text, frame, notes).map(Data::Atoms),
        Format::Nist => nist::parse(text, notes).map(Data::Atoms),
        Format::MatrixMarket => matrix_market::parse(text, notes).map(Data::Graph),
        Format::Dimacs => dimacs::parse(text, notes).map(Data::Graph),
        Format::GraphMl => graphml::parse(text, notes).map(Data::Graph),
        Format::Gexf => gexf::parse(text, notes).map(Data::Graph),
        Format::Gml => gml::parse(text, notes).map(Data::Graph),
        Format::EdgeList => edge_list::parse(text, notes).map(Data::Graph),
    }
}

fn located(name: &str, fault: Fault) -> Error {
    match fault.line {
        Some(line) => Error::at(name, line, fault.cause),
        None => Error::in_file(name, fault.cause),
    }
}

/// Decodes UTF-8, or the encoding that a byte-order mark names.
pub fn text(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}
