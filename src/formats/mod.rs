//! The files people bring, and the ones they take away: one module per format.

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
