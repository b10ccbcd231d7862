//! A flow in plain compute shaders: rows are cut into segments, which are summed side by side.
//!
//! Reading what the sources emit is bound by the cache. So a long row is cut where its sources pass from one window of
//! vertices to the next, and all segments that read one window come together.

use std::cmp::Reverse;
use std::ops::Range;

use rayon::prelude::*;

use super::Rows;
use super::device::{Form, Part};
use super::graph::running_sums;
use crate::error::Result;
use crate::gpu::{Gpu, Shader, tuned};

const THREADS: u32 = 128;

struct Segment {
    edges: Range<usize>,
    /// The window that holds all its sources, or else `u32::MAX`.
    window: u32,
    /// Where its sum goes.
    slot: u32,
}

struct Cutting {
    /// The vertices in a window, and the fewest edges from one that are worth a segment of their own.
    window: u32,
    shortest: usize,
    longest: usize,
}

impl Cutting {
    /// Appends the segments of one row.
    fn cut(&self, rows: &Rows, vertex: u32, segments: &mut Vec<Segment>) {
        let Range { mut start, end } = rows.range(vertex);
        while start < end {
            let sources = &rows.targets[start..end.min(start + self.longest)];
            let window = sources[0] / self.window;
            let within = sources.partition_point(|source| source / self.window == window);
            let (length, window) = if within >= self.shortest { (within, window) } else { (sources.len(), u32::MAX) };
            segments.push(Segment { edges: start..start + length, window, slot: segments.len() as u32 });
            start += length;
        }
    }
}

/// For each workgroup, its first segment and the logarithm of the invocations that one quad of a segment gets, which are as
/// many as the longest can use.
fn tasks(starts: &[u32], quads: u32, widest: u32) -> Vec<[u32; 2]> {
    let each = tuned("edges_each", 8);
    let count = starts.len() as u32 - 1;
    let mut tasks = Vec::new();
    let mut first = 0;
    while first < count {
        let end = |width: u32| count.min(first + THREADS / quads / width);
        let suits = |&width: &u32| {
            starts[first as usize..=end(width) as usize].windows(2).all(|row| row[1] - row[0] <= 2 * each * width)
        };
        let width = (0..widest.ilog2()).map(|power| 1 << power).find(suits).unwrap_or(widest);
        tasks.push([first, width.ilog2()]);
        first = end(width);
    }
    tasks
}

pub fn part(gpu: &Gpu, rows: &Rows, lanes: u32) -> Result<Part> {
    let quads = lanes.div_ceil(4);
    let widest = (gpu.caps.lanes()[0] / quads).max(1);
    // With several lanes, a source fills whole sectors of the cache by itself.
    let window = if gpu.caps.software() { 256 } else { tuned("source_window", 1 << 15) };
    let has_windows = lanes == 1 && rows.len() > 2 * window;
    let cutting = Cutting {
        window: if has_windows { window } else { u32::MAX },
        shortest: tuned("shortest_segment", 16) as usize,
        longest: (tuned("segment_rounds", 64) * widest) as usize,
    };
    let mut segments = Vec::new();
    let mut slots = vec![0];
    for vertex in 0..rows.len() {
        cutting.cut(rows, vertex, &mut segments);
        slots.push(segments.len() as u32);
    }
    if has_windows {
        segments.par_sort_by_key(|segment| (segment.window, Reverse(segment.edges.len().ilog2())));
    }
    let count = segments.len() as u32;
    let starts = running_sums(segments.iter().map(|segment| segment.edges.len() as u32));
    let sources = Vec::from_iter(segments.iter().map(|segment| &rows.targets[segment.edges.clone()])).concat();
    let tasks = tasks(&starts, quads, widest);
    let groups = tasks.len() as u32;

    let arrays = gpu
        .shader("")
        .define("THREADS", THREADS)
        .bind("sizes", &gpu.uniform("sizes", &[groups, count])?)
        .bind("tasks", &gpu.array_of("tasks", &tasks)?)
        .bind("starts", &gpu.array_of("segment starts", &starts)?)
        .bind("edges", &gpu.array_of("edges", &sources)?)
        .bind("homes", &gpu.array_of("homes", &Vec::from_iter(segments.iter().map(|segment| segment.slot)))?);
    let attach = move |shader: Shader| Ok(shader.sharing(&arrays).trusted());
    Ok(Part { slots: Some((gpu.array_of("slots", &slots)?, count)), ..Part::new(Form::Lists, groups, attach) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_is_cut_at_the_windows_in_which_it_has_many_sources() {
        let targets = vec![0, 1, 2, 3, 4, 5, 6, 10, 11, 12, 20, 31, 42];
        let rows = Rows { starts: vec![0, targets.len() as u32], targets, weights: Vec::new() };
        let mut segments = Vec::new();
        Cutting { window: 10, shortest: 3, longest: 4 }.cut(&rows, 0, &mut segments);
        let found = Vec::from_iter(segments.iter().map(|segment| (segment.edges.clone(), segment.window)));
        assert_eq!(found, [(0..4, 0), (4..7, 0), (7..10, 1), (10..13, u32::MAX)]);
    }
}
