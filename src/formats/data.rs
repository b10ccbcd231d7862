//! What the readers make of files.

use super::coordinates::Coordinates;
use super::ready::Reaction;
use super::scan::Fault;
use super::topology::Topology;
use super::{Atoms, Attribute, Ids, NamedArray, NodeRows, Table};

/// What a file holds.
#[derive(Debug, Clone, PartialEq)]
pub enum Data {
    Cells(CellPattern),
    Creatures(Vec<Creature>),
    Image(Image),
    Atoms(Atoms),
    Topology(Box<Topology>),
    Coordinates(Coordinates),
    Graph(EdgeList),
    NodeRows(NodeRows),
    Table(Table),
    Arrays(Vec<NamedArray>),
    Reaction(Box<Reaction>),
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
#[derive(Debug, Clone, Default, PartialEq)]
pub struct CellPattern {
    /// Covers the size the file states and every run.
    pub size: [u32; 2],
    pub runs: Vec<Run>,
    /// Under LifeHistory, the runs in all their states. `runs` then has only the live cells, in state 1.
    pub marked: Option<Vec<Run>>,
    /// The rule as spelt, with any grid suffix, and the line it is on.
    pub rule: Option<(String, usize)>,
    /// Where its top left lies on the grid that its rule names, counted from the grid's middle as Golly does. Without
    /// one it is centred.
    pub corner: Option<[i64; 2]>,
    /// The `#` lines of an RLE file that say who found it and the like.
    pub comments: Vec<String>,
}

/// A Lenia creature: its cells and the parameters under which it lives.
#[derive(Debug, Clone, PartialEq)]
pub struct Creature {
    /// Its place among the file's creatures, from 1. Those that cannot be read count too.
    pub entry: usize,
    pub name: String,
    /// Its short name in the catalogue, such as `O2u`. Empty if it has none.
    pub code: String,
    /// `R`, in cells, from 1.
    pub radius: u32,
    /// `T`, the steps per unit of time, above 0.
    pub time_scale: f64,
    /// `gn`: 1 is polynomial, 2 exponential, 3 a step.
    pub growth: u32,
    /// There is at least one.
    pub kernels: Vec<RingKernel>,
    /// The layers of each channel, which all start at one corner. A state stands for the value state / 255.
    pub channels: Vec<Vec<CellPattern>>,
}

/// One of a Lenia creature's kernels, and the growth that it drives. As JSON it has Lenia's own names.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
pub struct RingKernel {
    /// The height of each ring, from the centre outwards.
    #[serde(rename = "b")]
    pub rings: Vec<f64>,
    #[serde(rename = "m")]
    pub mu: f64,
    /// Above 0.
    #[serde(rename = "s")]
    pub sigma: f64,
    /// 1 is polynomial, 2 exponential, 3 a step, 4 a staircase.
    #[serde(rename = "kn")]
    pub profile: u32,
    /// Of its growth, among those that feed the same channel.
    #[serde(rename = "h")]
    pub weight: f64,
    /// The share of the creature's radius that the rings span.
    #[serde(rename = "r")]
    pub span: f64,
    /// The channel that it reads, and the one that it feeds.
    #[serde(rename = "c")]
    pub route: [usize; 2],
}

/// A picture in shades of grey.
#[derive(Debug, Clone, PartialEq)]
pub struct Image {
    pub size: [u32; 2],
    /// Brightness times opacity, row by row from the top.
    pub values: Vec<u8>,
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
    /// Why there are no `weights` though the file has some. A model that needs them must refuse it.
    pub weights_fault: Option<Fault>,
    /// What the file says, if it says. A file that mixes both kinds is directed, with its undirected edges both ways.
    pub directed: Option<bool>,
    /// The file's coordinates with y upwards, if every node has finite ones.
    pub places: Option<Vec<[f32; 2]>>,
    /// One per node, if the file has names to show apart from the ids.
    pub labels: Option<Vec<String>>,
    pub attributes: Vec<Attribute>,
}
