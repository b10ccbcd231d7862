//! Edges in plain compute shaders: compressed rows, with the long ones cut into pieces.

use super::Rows;
use super::device::{Form, Part};
use crate::error::Result;
use crate::gpu::{Array, Gpu, Shader, tuned};

const THREADS: u32 = 128;
/// The invocations that share the common neighbours of one edge. No subgroup has fewer.
const TEAM: u32 = 4;

/// Rows for a spread. One invocation takes a row's head; the rest go in pieces, each to a whole subgroup.
#[derive(Clone)]
struct Direction {
    arrays: [Array; 4],
    /// The rows up to the last that has edges, and the pieces.
    sizes: [u32; 2],
}

impl Direction {
    fn new(gpu: &Gpu, rows: &Rows, head: u32, piece: u32) -> Result<Self> {
        let pieces = (0..).zip(rows.starts.windows(2)).flat_map(|(vertex, row)| {
            (row[0] + head..row[1]).step_by(piece as usize).map(move |first| [vertex, first])
        });
        let mut pieces: Vec<[u32; 2]> = pieces.collect();
        // A subgroup takes neighbouring pieces in turn, so a hub's must lie far apart.
        pieces.sort_unstable_by_key(|&[_, first]| first.wrapping_mul(0x9e37_79b9));
        let arrays = [
            gpu.array_of("row starts", &rows.starts)?,
            gpu.array_of("edges", &rows.targets)?,
            gpu.array_of("weights", &rows.weights)?,
            gpu.array_of("pieces", &pieces)?,
        ];
        let used = rows.starts.partition_point(|&start| (start as usize) < rows.targets.len());
        Ok(Self { arrays, sizes: [used as u32, pieces.len() as u32] })
    }
}

/// A spread that pushes along `outgoing`, pulls along `incoming`, or chooses between the two in each round.
pub fn lists(gpu: &Gpu, outgoing: Option<&Rows>, incoming: Option<&Rows>) -> Result<Part> {
    let head = tuned("edge_head", 32);
    let piece = tuned("edge_piece", 512);
    let spacing = tuned("edge_spacing", 2);
    let make = |rows: Option<&Rows>| rows.map(|rows| Direction::new(gpu, rows, head, piece)).transpose();
    let push = make(outgoing)?;
    let pull = if outgoing.map(std::ptr::from_ref) == incoming.map(std::ptr::from_ref) {
        push.clone()
    } else {
        make(incoming)?
    };
    let sizes = [&push, &pull].map(|direction| direction.as_ref().map_or([0; 2], |direction| direction.sizes));
    let threads = sizes.iter().map(|[rows, pieces]| *rows.max(&(pieces * spacing))).max().unwrap_or(0);
    let groups = threads.div_ceil(THREADS).min(tuned("edge_groups", 2112));
    let shape = gpu.uniform("shape", &[sizes[0], sizes[1], [threads, groups]])?;
    let weighted = outgoing.or(incoming).is_some_and(|rows| !rows.weights.is_empty());
    Ok(Part::new(Form::Lists, groups, move |shader| {
        let shader =
            shader.define("THREADS", THREADS).define("HEAD", head).define("PIECE", piece).define("SPACING", spacing);
        let mut shader = shader
            .define("pushes", push.is_some())
            .define("pulls", pull.is_some())
            .define("weighted", weighted)
            .bind("shape", &shape);
        for (direction, names) in [
            (&push, ["push_starts", "push_edges", "push_weights", "push_pieces"]),
            (&pull, ["pull_starts", "pull_edges", "pull_weights", "pull_pieces"]),
        ] {
            let arrays = direction.iter().flat_map(|direction| &direction.arrays);
            shader = arrays.zip(names).fold(shader, |shader, (array, name)| shader.bind(name, array));
        }
        Ok(shader)
    }))
}

/// The common neighbours, in `all`, of the two ends of each edge in `asked`.
pub fn pairs(gpu: &Gpu, all: &Rows, asked: &Rows, cuts: &[u32]) -> Result<Part> {
    let mut pairs = Vec::new();
    let mut rounds = vec![0];
    for slice in cuts.windows(2) {
        for place in slice[0]..slice[1] {
            let earlier = asked.row(place).iter().take_while(|&&other| other < place);
            // The end with fewer neighbours goes first.
            pairs.extend(
                earlier
                    .map(|&other| if all.degree(other) < all.degree(place) { [other, place] } else { [place, other] }),
            );
        }
        rounds.push(pairs.len() as u32);
    }
    let starts = gpu.array_of("row starts", &all.starts)?;
    let targets = gpu.array_of("edges", &all.targets)?;
    let pairs = gpu.array_of("pairs", &pairs)?;
    let attach = move |shader: Shader| {
        Ok(shader
            .define("THREADS", THREADS)
            .define("TEAM", TEAM)
            .bind("starts", &starts)
            .bind("edges", &targets)
            .bind("pairs", &pairs))
    };
    Ok(Part { rounds, ..Part::new(Form::Lists, TEAM, attach) })
}
