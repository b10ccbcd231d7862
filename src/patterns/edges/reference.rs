//! The right answer: one queue, one vertex at a time.

use std::collections::VecDeque;

use super::{Graph, SpreadRule, Vertices};

/// Every vertex's value after `rounds` more rounds.
pub fn run<R: SpreadRule>(graph: &Graph, start: &Vertices, rounds: u64) -> Vec<u32> {
    let mut values = start.values.clone();
    let active = (0..graph.len()).filter(|&vertex| start.active[vertex as usize / 32] & 1 << (vertex % 32) != 0);
    let mut queue: VecDeque<(u32, u32)> = active.map(|vertex| (vertex, 0)).collect();
    while let Some((vertex, taken)) = queue.pop_front().filter(|&(_, taken)| u64::from(taken) < rounds) {
        for &target in graph.outgoing.row(vertex) {
            let value = &mut values[target as usize];
            if R::is_open(*value) {
                *value = R::reached(*value, start.round + taken + 1);
                queue.push_back((target, taken + 1));
            }
        }
    }
    values
}
