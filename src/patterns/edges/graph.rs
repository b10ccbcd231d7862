//! A graph as compressed rows, in both directions.

use std::sync::{Arc, Mutex, OnceLock};

use rayon::prelude::*;

use super::Split;
use super::arrangement::Arrangement;
use super::device::Cache;

/// For each vertex, its neighbours in ascending order.
#[derive(Debug, Default, PartialEq)]
pub struct Rows {
    pub starts: Vec<u32>,
    pub targets: Vec<u32>,
    /// One for each target, or none at all.
    pub weights: Vec<f32>,
}

/// Cuts `items` at the ascending places `cuts`, the first of which is zero.
fn cut<T>(mut items: &mut [T], cuts: impl Iterator<Item = u32>) -> Vec<&mut [T]> {
    let mut done = 0;
    cuts.skip(1)
        .map(|end| items.split_off_mut(..(end - std::mem::replace(&mut done, end)) as usize).expect("cuts ascend"))
        .collect()
}

pub(super) fn running_sums(counts: impl Iterator<Item = u32>) -> Vec<u32> {
    let mut sum = 0;
    std::iter::once(0)
        .chain(counts)
        .map(|count| {
            sum += count;
            sum
        })
        .collect()
}

/// Sorts entries into rows, and keeps the least for each target. Each thread takes a range of rows through all edges.
fn gathered<T: Copy + Default + Ord + Send>(
    vertices: u32,
    edges: &[[u32; 2]],
    [forwards, backwards]: [bool; 2],
    entry: impl Fn(usize, u32) -> T + Sync,
    target: impl Fn(T) -> u32 + Sync,
) -> (Vec<u32>, Vec<T>) {
    let each = vertices.div_ceil(rayon::current_num_threads() as u32).max(1);
    let parts: Vec<(Vec<u32>, Vec<T>)> = (0..vertices.div_ceil(each))
        .into_par_iter()
        .map(|part| {
            let (first, rows) = (part * each, each.min(vertices - part * each) as usize);
            // Whatever belongs to no row here goes to a spare place, since a branch could not be predicted.
            let rows_of = |[from, to]: [u32; 2]| {
                [(from, forwards), (to, backwards)].map(|(row, taken)| {
                    if taken & (from != to) { (row.wrapping_sub(first) as usize).min(rows) } else { rows }
                })
            };
            let mut counts = vec![0u32; rows + 1];
            edges.iter().flat_map(|&edge| rows_of(edge)).for_each(|row| counts[row] += 1);
            let mut ends = running_sums(counts[..rows].iter().copied());
            let mut entries = vec![T::default(); ends[rows] as usize + 1];
            for (index, &[from, to]) in edges.iter().enumerate() {
                for (row, other) in rows_of([from, to]).into_iter().zip([to, from]) {
                    entries[ends[row] as usize] = entry(index, other);
                    ends[row] += u32::from(row < rows);
                }
            }
            let (mut kept, mut start) = (0, 0);
            for (&end, count) in ends[..rows].iter().zip(&mut counts) {
                let (row, before) = (std::mem::replace(&mut start, end as usize)..end as usize, kept);
                entries[row.clone()].sort_unstable();
                for at in row {
                    if kept == before || target(entries[kept - 1]) != target(entries[at]) {
                        entries[kept] = entries[at];
                        kept += 1;
                    }
                }
                *count = (kept - before) as u32;
            }
            counts.pop();
            entries.truncate(kept);
            (counts, entries)
        })
        .collect();
    let starts = running_sums(parts.iter().flat_map(|part| &part.0).copied());
    (starts, parts.iter().map(|part| &part.1[..]).collect::<Vec<_>>().concat())
}

impl Rows {
    /// Weights must not be negative.
    fn new(vertices: u32, edges: &[[u32; 2]], weights: Option<&[f32]>, ways: [bool; 2]) -> Self {
        let Some(weights) = weights else {
            let (starts, targets) = gathered(vertices, edges, ways, |_, target| target, |target| target);
            return Self { starts, targets, weights: Vec::new() };
        };
        let entry = |edge: usize, target: u32| u64::from(target) << 32 | u64::from(weights[edge].abs().to_bits());
        let (starts, entries) = gathered(vertices, edges, ways, entry, |entry| (entry >> 32) as u32);
        let (targets, weights) =
            entries.par_iter().map(|&entry| ((entry >> 32) as u32, f32::from_bits(entry as u32))).unzip();
        Self { starts, targets, weights }
    }

    pub fn len(&self) -> u32 {
        self.starts.len() as u32 - 1
    }

    #[inline]
    pub fn range(&self, vertex: u32) -> std::ops::Range<usize> {
        self.starts[vertex as usize] as usize..self.starts[vertex as usize + 1] as usize
    }

    #[inline]
    pub fn row(&self, vertex: u32) -> &[u32] {
        &self.targets[self.range(vertex)]
    }

    #[inline]
    pub fn degree(&self, vertex: u32) -> u32 {
        self.range(vertex).len() as u32
    }

    /// The weight of an edge, which is 1 where there are none.
    #[inline]
    pub fn weight(&self, edge: usize) -> f32 {
        self.weights.get(edge).copied().unwrap_or(1.0)
    }

    /// The same rows with `order[place]` at each place. `places` is its inverse.
    pub(super) fn renumbered(&self, order: &[u32], places: &[u32]) -> Self {
        let starts = running_sums(order.iter().map(|&vertex| self.degree(vertex)));
        let mut targets = vec![0; self.targets.len()];
        cut(&mut targets, starts.iter().copied()).into_par_iter().zip(order).for_each(|(row, &vertex)| {
            row.iter_mut().zip(self.row(vertex)).for_each(|(slot, &target)| *slot = places[target as usize]);
            row.sort_unstable();
        });
        let weights =
            (0..if self.weights.is_empty() { 0 } else { order.len() }).into_par_iter().flat_map_iter(|place| {
                let (old, row) =
                    (self.range(order[place]), &targets[starts[place] as usize..starts[place + 1] as usize]);
                row.iter().map(move |&target| {
                    self.weights
                        [old.start + self.targets[old.clone()].partition_point(|&known| known < order[target as usize])]
                })
            });
        Self { weights: weights.collect(), starts, targets }
    }

    /// The edges for which `keeps(vertex, target)`.
    pub(super) fn filtered(&self, keeps: impl Fn(u32, u32) -> bool + Sync) -> Self {
        let keeps = &keeps;
        let kept = |vertex: u32| self.range(vertex).filter(move |&edge| keeps(vertex, self.targets[edge]));
        let counts: Vec<u32> = (0..self.len()).into_par_iter().map(|vertex| kept(vertex).count() as u32).collect();
        let weighted = if self.weights.is_empty() { 0 } else { self.len() };
        Self {
            starts: running_sums(counts.into_iter()),
            targets: (0..self.len()).into_par_iter().flat_map_iter(kept).map(|edge| self.targets[edge]).collect(),
            weights: (0..weighted).into_par_iter().flat_map_iter(kept).map(|edge| self.weights[edge]).collect(),
        }
    }
}

pub struct Graph {
    pub outgoing: Arc<Rows>,
    /// The very same rows as `outgoing` if the graph is undirected.
    pub incoming: Arc<Rows>,
    arrangement: OnceLock<Arrangement>,
    /// How `hybrid` divides the edges, once it has run.
    pub split: OnceLock<Arc<Split>>,
    /// What the running backend has made of the edges, so that starting again need not make it again.
    pub(super) cache: Mutex<Option<Cache>>,
}

impl Graph {
    /// Drops self-loops, and merges parallel edges to the least weight.
    pub fn new(vertices: u32, edges: &[[u32; 2]], weights: Option<&[f32]>, directed: bool) -> Self {
        let outgoing = Arc::new(Rows::new(vertices, edges, weights, [true, !directed]));
        let incoming =
            if directed { Arc::new(Rows::new(vertices, edges, weights, [false, true])) } else { outgoing.clone() };
        Self { outgoing, incoming, arrangement: OnceLock::new(), split: OnceLock::new(), cache: Mutex::new(None) }
    }

    pub fn len(&self) -> u32 {
        self.outgoing.len()
    }

    pub fn directed(&self) -> bool {
        !Arc::ptr_eq(&self.outgoing, &self.incoming)
    }

    /// Edges, an undirected one counted once.
    pub fn edge_count(&self) -> usize {
        self.outgoing.targets.len() / if self.directed() { 1 } else { 2 }
    }

    pub(super) fn arranged(&self) -> &Arrangement {
        self.arrangement.get_or_init(|| Arrangement::new(self))
    }
}
