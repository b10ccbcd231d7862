//! Edges in plain compute shaders: compressed rows, pushed or pulled, with long rows cut into pieces.

use super::device::Gather;
use super::{Graph, Rows};
use crate::error::Result;
use crate::gpu::{Array, Gpu, Kernel, Shader};

const THREADS: u32 = 128;
/// One invocation takes a row's first edges; the rest go in pieces, each to a whole subgroup.
const HEAD: u32 = 32;
const PIECE: u32 = 256;

#[derive(Clone)]
struct Direction {
    starts: Array,
    targets: Array,
    /// The vertex and the first edge of each piece.
    pieces: Array,
    piece_count: u32,
}

impl Direction {
    fn new(gpu: &Gpu, rows: &Rows) -> Result<Self> {
        let pieces = (0..).zip(rows.starts.windows(2)).flat_map(|(vertex, row)| {
            (row[0] + HEAD..row[1]).step_by(PIECE as usize).map(move |first| [vertex, first])
        });
        let mut pieces: Vec<[u32; 2]> = pieces.collect();
        // A subgroup takes neighbouring pieces in turn, so a hub's must lie far apart.
        pieces.sort_by_key(|&[_, first]| first.wrapping_mul(0x9e37_79b9));
        Ok(Self {
            starts: gpu.array_of("row starts", &rows.starts)?,
            targets: gpu.array_of("edges", &rows.targets)?,
            pieces: gpu.array_of("pieces", &pieces)?,
            piece_count: pieces.len() as u32,
        })
    }
}

pub struct Lists {
    outgoing: Direction,
    incoming: Direction,
    piece_counts: Array,
    vertices: u32,
}

impl Lists {
    pub fn new(gpu: &Gpu, graph: &Graph) -> Result<Self> {
        let outgoing = Direction::new(gpu, &graph.outgoing)?;
        let incoming = if graph.directed() { Direction::new(gpu, &graph.incoming)? } else { outgoing.clone() };
        let piece_counts = gpu.uniform("piece counts", &[outgoing.piece_count, incoming.piece_count])?;
        Ok(Self { outgoing, incoming, piece_counts, vertices: graph.len() })
    }
}

impl Gather for Lists {
    fn kernel(&self, shader: &dyn Fn(&str) -> Shader) -> Result<(Kernel, u32)> {
        let shader = shader("gpu")
            .define("THREADS", THREADS)
            .define("HEAD", HEAD)
            .define("PIECE", PIECE)
            .bind("piece_counts", &self.piece_counts)
            .bind("push_starts", &self.outgoing.starts)
            .bind("push_edges", &self.outgoing.targets)
            .bind("push_pieces", &self.outgoing.pieces)
            .bind("pull_starts", &self.incoming.starts)
            .bind("pull_edges", &self.incoming.targets)
            .bind("pull_pieces", &self.incoming.pieces);
        let threads = self.vertices.max(self.outgoing.piece_count).max(self.incoming.piece_count);
        Ok((shader.kernel("gather")?, threads.div_ceil(THREADS)))
    }

    fn starts(&self) -> Option<&Array> {
        Some(&self.outgoing.starts)
    }
}
