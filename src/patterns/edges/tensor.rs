//! Edges as block-sparse products.
//!
//! The rows of the adjacency matrix are taken a tile at a time. Only the columns in which that tile has an edge are
//! kept, packed side by side as bit masks, so a block is never emptier than one edge a column.

use rayon::prelude::*;

use super::Rows;
use super::device::{Form, Part};
use super::graph::running_sums;
use crate::error::Result;
use crate::gpu::{Array, Gpu, Shader, tuned};

/// The columns of every tile, on the GPU.
pub struct Columns {
    /// The rows that share their columns.
    pub tile: u32,
    all: Array,
    /// The first column of each tile, and the end.
    starts: Vec<u32>,
}

impl Columns {
    fn upload(gpu: &Gpu, tiles: &[Vec<[u32; 2]>], tile: u32) -> Result<Self> {
        let starts = running_sums(tiles.iter().map(|columns| columns.len() as u32));
        Ok(Self { tile, all: gpu.array_of("columns", &tiles.concat())?, starts })
    }

    pub fn read(&self, gpu: &Gpu, index: u32) -> Result<Vec<[u32; 2]>> {
        let [first, end] = [index, index + 1].map(|tile| 2 * self.starts[tile as usize] as usize);
        Ok(self.all.read_runs(gpu, std::slice::from_ref(&(first..end)))?.as_chunks().0.to_vec())
    }
}

/// The columns of one tile of rows: a source vertex, and which of the tile's rows it has an edge to.
pub fn columns_of(rows: &Rows, tile: u32, index: u32) -> Vec<[u32; 2]> {
    let members = index * tile..rows.len().min((index + 1) * tile);
    let mut entries: Vec<[u32; 2]> =
        members.flat_map(|row| rows.row(row).iter().map(move |&from| [from, 1 << (row % tile)])).collect();
    entries.sort_by_key(|entry| entry[0]);
    let columns = entries.chunk_by(|a, b| a[0] == b[0]);
    columns.map(|column| [column[0][0], column.iter().map(|entry| entry[1]).sum()]).collect()
}

/// For each tile of rows.
pub fn columns(rows: &Rows, tile: u32) -> Vec<Vec<[u32; 2]>> {
    (0..rows.len().div_ceil(tile)).into_par_iter().map(|index| columns_of(rows, tile, index)).collect()
}

/// The columns of tiles of `height` rows, in pieces of at most `longest`. A workgroup takes a `bunch` of pieces.
fn in_pieces(gpu: &Gpu, rows: &Rows, height: u32, longest: usize, bunch: u32, constants: Shader) -> Result<Part> {
    let tiles = columns(rows, height);
    let mut pieces = Vec::new();
    let mut first = 0;
    for (index, columns) in (0..).zip(&tiles) {
        for (number, piece) in (0..).zip(columns.chunks(longest)) {
            pieces.push([index, first, first + piece.len() as u32, number]);
            first += piece.len() as u32;
        }
    }
    let slots = running_sums((0..rows.len()).map(|row| tiles[(row / height) as usize].len().div_ceil(longest) as u32));
    let count = pieces.len() as u32;
    let stored = Columns::upload(gpu, &tiles, height)?;
    let arrays = constants
        .bind("columns", &stored.all)
        .bind("pieces", &gpu.array_of("pieces", &pieces)?)
        .bind("piece_count", &gpu.uniform("piece count", &count)?);
    let attach = move |shader: Shader| Ok(shader.sharing(&arrays).with_matrices()?.0);
    Ok(Part {
        slots: Some((gpu.array_of("slots", &slots)?, slots[slots.len() - 1])),
        ..Part::new(Form::Blocks(stored), count.div_ceil(bunch), attach)
    })
}

/// If it `pushes`, the matrix must be symmetric.
pub fn spread(gpu: &Gpu, rows: &Rows, tile: u32, pushes: bool) -> Result<Part> {
    // A small graph needs every workgroup that it can get.
    let bunch = if rows.len() >= 1 << 19 || gpu.caps.software() { tuned("piece_bunch", 8) } else { 1 };
    let constants = gpu.shader("").define("STACK", 1).define("BUNCH", bunch).define("pushes", pushes);
    in_pieces(gpu, rows, tile, tuned("spread_piece", 1024) as usize, bunch, constants)
}

/// Where one tile has mostly the same columns as the next, the two are stacked, and share what those columns emit.
pub fn flow(gpu: &Gpu, rows: &Rows, tile: u32) -> Result<Part> {
    let pairs = crate::patterns::check::sample(rows.len().div_ceil(2 * tile) as usize, 256);
    let width = |height: u32, index: usize| columns_of(rows, height, index as u32).len();
    let apart: usize = pairs.iter().map(|&pair| width(tile, 2 * pair) + width(tile, 2 * pair + 1)).sum();
    let stacked: usize = pairs.iter().map(|&pair| width(2 * tile, pair)).sum();
    let stack = tuned("block_stack", if 3 * stacked < 2 * apart { 2 } else { 1 });
    in_pieces(gpu, rows, stack * tile, tuned("block_piece", 1024) as usize, 1, gpu.shader("").define("STACK", stack))
}

/// The common neighbours, in `all`, across each block that has an edge in `asked`, which holds only whole blocks. A
/// workgroup multiplies the rows of one tile by those of the other.
pub fn pairs(gpu: &Gpu, all: &Rows, asked: &Rows, tile: u32, cuts: &[u32]) -> Result<Part> {
    let tiles = columns(all, tile);
    let mut blocks = Vec::new();
    let mut rounds = vec![0];
    let starts = running_sums(tiles.iter().map(|columns| columns.len() as u32));
    for slice in cuts.windows(2) {
        for index in slice[0] / tile..slice[1].div_ceil(tile) {
            let mut first = starts[index as usize];
            for block in tiles[index as usize].chunk_by(|a, b| a[0] / tile == b[0] / tile) {
                let [source, rows] = block[0];
                let end = first + block.len() as u32;
                if source / tile <= index
                    && asked.row(index * tile + rows.trailing_zeros()).binary_search(&source).is_ok()
                {
                    blocks.push([index, source / tile, first, end]);
                }
                first = end;
            }
        }
        rounds.push(blocks.len() as u32);
    }
    let stored = Columns::upload(gpu, &tiles, tile)?;
    let columns = stored.all.clone();
    let starts = gpu.array_of("tile starts", &starts)?;
    let blocks = gpu.array_of("blocks", &blocks)?;
    let attach = move |shader: Shader| {
        let shader = shader.with_matrices()?.0.define("STACK", 1);
        Ok(shader.bind("columns", &columns).bind("tile_starts", &starts).bind("blocks", &blocks))
    };
    Ok(Part { rounds, ..Part::new(Form::Blocks(stored), gpu.caps.lanes()[1].max(32), attach) })
}
