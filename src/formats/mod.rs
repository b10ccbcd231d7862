//! The files people bring, and the ones they take away: one module per format.
//!
//! A reader takes text and returns data, notes on what it assumed, or a fault with its line. None allocates from a
//! count in a header: memory follows the rows that are really there.

mod atomic_write;
mod detect;
mod edge_list;
pub mod lammps_data;
mod matrix_market;
mod nist;
pub mod node_table;
pub mod rle;
pub mod rule;
mod scan;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::fs;
use std::path::Path;

pub use atomic_write::write_atomically;
use detect::Format;
use scan::Fault;

use crate::error::{Error, Result};

/// The extensions that the open dialog offers.
pub const EXTENSIONS: &[&str] =
    &["rle", "data", "lmp", "mtx", "mm", "txt", "dat", "csv", "tsv", "edges", "edgelist", "el", "wel", "e"];

/// The largest file that is read. It also keeps every node index within `u32`.
const MAX_BYTES: u64 = 2 << 30;

/// What a file holds.
#[derive(Debug, Clone, PartialEq)]
pub enum Data {
    Cells(CellPattern),
    Atoms(Atoms),
    Graph(EdgeList),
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

/// Atoms in a periodic orthogonal box, in order of id. Every number is finite.
#[derive(Debug, Clone, PartialEq)]
pub struct Atoms {
    pub origin: [f64; 3],
    pub size: [f64; 3],
    /// As in the file, so possibly outside the box.
    pub positions: Vec<[f64; 3]>,
    pub velocities: Option<Vec<[f64; 3]>>,
    /// One per atom, 1 where the file states none.
    pub masses: Vec<f64>,
    /// One per atom, counted from 1.
    pub types: Vec<u32>,
    /// The Lennard-Jones parameters, if the file gives one pair for all types.
    pub sigma_epsilon: Option<(f64, f64)>,
}

/// A graph as its file records it.
#[derive(Debug, Clone, PartialEq)]
pub struct EdgeList {
    /// Each node's id as the file spells it, in order of first appearance.
    pub ids: Vec<String>,
    /// Indices into `ids`. Loops and repeats are kept.
    pub edges: Vec<[u32; 2]>,
    /// What the file says, if it says.
    pub directed: Option<bool>,
}

/// Reads a file of any format that [`parse`] knows.
pub fn read(path: &Path) -> Result<Loaded> {
    parse(&path.display().to_string(), &bytes(path)?)
}

/// The whole of an ordinary file that is within the size limit.
pub fn bytes(path: &Path) -> Result<Vec<u8>> {
    let name = path.display().to_string();
    let unreadable = |cause| Error::in_file(&name, format!("cannot be read: {cause}"));
    let metadata = fs::metadata(path).map_err(unreadable)?;
    if !metadata.is_file() {
        let kind = if metadata.is_dir() { "a folder" } else { "a pipe or a device" };
        return Err(Error::in_file(&name, format!("this is {kind}, not a file")));
    }
    if metadata.len() > MAX_BYTES {
        let cause = format!("the file has {} bytes, past the limit of {} GiB", metadata.len(), MAX_BYTES >> 30);
        return Err(Error::in_file(&name, cause));
    }
    fs::read(path).map_err(unreadable)
}

/// Reads a file's bytes in the format that its extension names or, where that does not tell, its content shows.
pub fn parse(name: &str, bytes: &[u8]) -> Result<Loaded> {
    let text = text(bytes);
    let mut notes = Vec::new();
    let data = detect::format(name, bytes, &text, &mut notes).and_then(|format| match format {
        Format::Rle => rle::parse(&text, &mut notes).map(Data::Cells),
        Format::LammpsData => lammps_data::parse(&text, &mut notes).map(Data::Atoms),
        Format::Nist => nist::parse(&text, &mut notes).map(Data::Atoms),
        Format::MatrixMarket => matrix_market::parse(&text, &mut notes).map(Data::Graph),
        Format::EdgeList => edge_list::parse(&text, &mut notes).map(Data::Graph),
    });
    match data {
        Ok(data) => Ok(Loaded { data, notes }),
        Err(Fault { line: Some(line), cause }) => Err(Error::at(name, line, cause)),
        Err(Fault { line: None, cause }) => Err(Error::in_file(name, cause)),
    }
}

/// Decodes UTF-8, or the encoding that a byte-order mark names.
pub fn text(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}
