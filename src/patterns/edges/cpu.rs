//! Edges on threads: Beamer's direction-optimising search, pushing from a list and pulling against a bitmap.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use rayon::prelude::*;

use super::{Edges, Graph, PULL_SHARE, SpreadRule, Vertices, bit};
use crate::error::Result;
use crate::patterns::{Held, Progress, Stepper};

/// Less than this is not worth handing to another thread.
const GRAIN: usize = 256;

pub struct Cpu {
    graph: Arc<Graph>,
    round: u32,
    values: Vec<u32>,
    active: Vec<u32>,
    /// A bit for each vertex.
    open: Vec<AtomicU32>,
    open_edges: u64,
}

/// The vertices whose bits are set in word number `index`.
fn members(index: usize, mut word: u32) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let vertex = (word != 0).then(|| 32 * index as u32 + word.trailing_zeros());
        word &= word.wrapping_sub(1);
        vertex
    })
}

impl Cpu {
    pub fn new<R: SpreadRule>(graph: &Arc<Graph>, state: Vertices) -> Self {
        let word = |values: &[u32]| values.iter().rfold(0, |word, &value| word << 1 | u32::from(R::is_open(value)));
        let open = (0..graph.len()).into_par_iter().filter(|&vertex| R::is_open(state.values[vertex as usize]));
        Self {
            graph: graph.clone(),
            round: state.round,
            active: state.active.iter().enumerate().flat_map(|(index, &word)| members(index, word)).collect(),
            open: state.values.par_chunks(32).map(|values| AtomicU32::new(word(values))).collect(),
            open_edges: open.map(|vertex| graph.outgoing.row(vertex).len() as u64).sum(),
            values: state.values,
        }
    }

    fn active_bits(&self) -> Vec<u32> {
        let mut words = vec![0; self.open.len()];
        self.active.iter().for_each(|&vertex| words[vertex as usize / 32] |= 1 << (vertex % 32));
        words
    }

    fn push(&self) -> Vec<u32> {
        let claim = |&target: &u32| {
            let (word, mask) = (&self.open[target as usize / 32], 1 << (target % 32));
            word.load(Relaxed) & mask != 0 && word.fetch_and(!mask, Relaxed) & mask != 0
        };
        let rows = self.active.par_iter().with_min_len(GRAIN / 8).map(|&vertex| self.graph.outgoing.row(vertex));
        rows.flat_map_iter(|row| row.iter().copied().filter(claim)).collect()
    }

    fn pull(&self) -> Vec<u32> {
        let active = self.active_bits();
        let reached = self.open.par_iter().enumerate().with_min_len(GRAIN).flat_map_iter(|(index, word)| {
            let open = word.load(Relaxed);
            let touched = |&vertex: &u32| self.graph.incoming.row(vertex).iter().any(|&source| bit(&active, source));
            let reached = members(index, open).filter(touched).fold(0, |bits, vertex| bits | 1 << (vertex % 32));
            word.store(open & !reached, Relaxed);
            members(index, reached)
        });
        reached.collect()
    }

    fn active_edges(&self) -> u64 {
        self.active
            .par_iter()
            .with_min_len(16 * GRAIN)
            .map(|&vertex| self.graph.outgoing.row(vertex).len() as u64)
            .sum()
    }
}

impl<R: SpreadRule> Stepper<Edges<R>> for Cpu {
    fn advance(&mut self, steps: u64) -> Result<Progress> {
        let first = self.round;
        rayon::scope(|_| {
            let mut active_edges = self.active_edges();
            while u64::from(self.round - first) < steps && !self.active.is_empty() {
                // A pull also visits every word of the bitmap, which a thin frontier cannot repay.
                let pull = active_edges * u64::from(PULL_SHARE) > self.open_edges + self.values.len() as u64;
                self.active = if pull { self.pull() } else { self.push() };
                self.round += u32::from(!self.active.is_empty());
                for &vertex in &self.active {
                    self.values[vertex as usize] = R::reached(self.values[vertex as usize], self.round);
                }
                active_edges = self.active_edges();
                self.open_edges -= active_edges;
            }
        });
        Ok(Progress { steps: (self.round - first).into(), busy: None, finished: self.active.is_empty(), upkeep: None })
    }

    fn totals(&mut self) -> Result<Vec<u32>> {
        Ok(self.values.clone())
    }

    fn export(&mut self) -> Result<Held<Edges<R>>> {
        Ok(Held::Host(Vertices { round: self.round, values: self.values.clone(), active: self.active_bits() }))
    }
}
