//! Edges as block-sparse products.
//!
//! The rows of the adjacency matrix are taken a tile at a time. Only the columns in which that tile has an edge are
//! kept, packed side by side as bit masks, so a block is never emptier than one edge a column.

use rayon::prelude::*;

use super::Graph;
use super::device::Gather;
use crate::error::Result;
use crate::gpu::{Array, Gpu, Kernel, Shader};

/// The most columns that one workgroup multiplies.
const PIECE: usize = 512;

pub struct Blocks {
    /// A source vertex, and which of the tile's rows it has an edge to.
    columns: Array,
    /// The tile, its first column and the end of its columns.
    pieces: Array,
    piece_count: u32,
    sizes: Array,
}

impl Blocks {
    pub fn new(gpu: &Gpu, graph: &Graph, tile: u32) -> Result<Self> {
        let tiles: Vec<Vec<[u32; 2]>> = (0..graph.len().div_ceil(tile))
            .into_par_iter()
            .map(|index| {
                let rows = index * tile..graph.len().min((index + 1) * tile);
                let entries =
                    rows.flat_map(|row| graph.incoming.row(row).iter().map(move |&from| [from, 1 << (row % tile)]));
                let mut entries: Vec<[u32; 2]> = entries.collect();
                entries.sort_unstable_by_key(|entry| entry[0]);
                let columns = entries.chunk_by(|a, b| a[0] == b[0]);
                columns.map(|column| [column[0][0], column.iter().map(|entry| entry[1]).sum()]).collect()
            })
            .collect();
        let (mut pieces, mut first) = (Vec::new(), 0);
        for (index, columns) in (0..).zip(&tiles) {
            for piece in columns.chunks(PIECE) {
                pieces.push([index, first, first + piece.len() as u32, 0]);
                first += piece.len() as u32;
            }
        }
        let piece_count = pieces.len() as u32;
        Ok(Self {
            columns: gpu.array_of("columns", &tiles.concat())?,
            pieces: gpu.array_of("pieces", &pieces)?,
            piece_count,
            sizes: gpu.uniform("piece count", &piece_count)?,
        })
    }
}

impl Gather for Blocks {
    fn kernel(&self, shader: &dyn Fn(&str) -> Shader) -> Result<(Kernel, u32)> {
        let shader = shader("tensor").with_matrices()?.0.bind("columns", &self.columns).bind("pieces", &self.pieces);
        Ok((shader.bind("piece_count", &self.sizes).kernel("gather")?, self.piece_count))
    }
}
