//! The right answers: a queue, Dijkstra's method, sums in f64, and a marked row.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use rayon::prelude::*;

use super::{Edges, FlowRule, Graph, Inflow, NONE, Spread, Task, Vertices, bit};
use crate::patterns::Difference;

fn levels(edges: &Edges, start: &Vertices, rounds: u64) -> Vec<u32> {
    let (mut values, lanes) = (start.values.clone(), edges.lanes);
    let mut queue: VecDeque<(usize, u32)> =
        (0..values.len()).filter(|&at| bit(&start.active, at)).map(|at| (at, 0)).collect();
    while let Some((at, taken)) = queue.pop_front().filter(|&(_, taken)| u64::from(taken) < rounds) {
        for &target in edges.graph.outgoing.row((at / lanes) as u32) {
            let reached = target as usize * lanes + at % lanes;
            if values[reached] == NONE {
                values[reached] = start.round + taken + 1;
                queue.push_back((reached, taken + 1));
            }
        }
    }
    values
}

/// What a vertex with this value offers along each of its edges.
fn offers(graph: &Graph, spread: Spread, vertex: u32, value: u32) -> impl Iterator<Item = (usize, u32)> {
    graph.outgoing.range(vertex).map(move |edge| {
        let distance = f32::from_bits(value) + graph.outgoing.weight(edge);
        (graph.outgoing.targets[edge] as usize, if spread == Spread::Labels { value } else { distance.to_bits() })
    })
}

/// Where the values come to rest.
fn settled(graph: &Graph, spread: Spread, start: &[u32]) -> Vec<u32> {
    let mut values = start.to_vec();
    let mut heap: BinaryHeap<_> = (0..).zip(start).map(|(vertex, &value)| Reverse((value, vertex))).collect();
    while let Some(Reverse((value, vertex))) = heap.pop() {
        if value == values[vertex as usize] {
            for (target, offer) in offers(graph, spread, vertex, value) {
                if offer < values[target] {
                    values[target] = offer;
                    heap.push(Reverse((offer, target as u32)));
                }
            }
        }
    }
    values
}

fn relaxed(graph: &Graph, spread: Spread, old: Vec<u32>) -> Vec<u32> {
    let mut heard = old.clone();
    for (target, offer) in (0..).zip(&old).flat_map(|(vertex, &value)| offers(graph, spread, vertex, value)) {
        heard[target] = heard[target].min(offer);
    }
    let mut new = heard.clone();
    for (vertex, &label) in old.iter().enumerate().filter(|_| spread == Spread::Labels) {
        new[vertex] = new[vertex].min(old[label as usize]);
        new[label as usize] = new[label as usize].min(heard[vertex]);
    }
    new
}

fn flowed(edges: &Edges, rule: &dyn FlowRule, old: Vec<u32>, round: u32) -> Vec<u32> {
    let (graph, lanes, sources) = (&edges.graph, edges.lanes, rule.sources());
    let emitted: Vec<[f32; 2]> =
        (0..old.len()).map(|at| rule.emitted(old[at], graph.outgoing.degree((at / lanes) as u32))).collect();
    let leaks: Vec<f64> =
        (0..lanes).map(|lane| emitted[lane..].iter().step_by(lanes).map(|both| f64::from(both[1])).sum()).collect();
    let update = |at: usize| {
        let (vertex, lane) = ((at / lanes) as u32, at % lanes);
        let sum: f64 =
            graph.incoming.row(vertex).iter().map(|&from| f64::from(emitted[from as usize * lanes + lane][0])).sum();
        rule.updated(
            old[at],
            &Inflow { sum: sum as f32, leak: leaks[lane] as f32, vertex, is_source: sources[lane] == vertex, round },
        )
        .0
    };
    (0..old.len()).into_par_iter().map(update).collect()
}

fn wedges(graph: &Graph, start: &Vertices, rounds: u64) -> Vec<u32> {
    let (arranged, mut values, mut marks) = (graph.arranged(), start.values.clone(), vec![NONE; start.values.len()]);
    let cuts = arranged.slices();
    let cut = |round: u64| cuts[round.min(cuts.len() as u64 - 1) as usize];
    let due = cut(start.round.into())..cut(rounds.saturating_add(start.round.into()));
    for vertex in 0..graph.len() {
        graph.outgoing.row(vertex).iter().for_each(|&other| marks[other as usize] = vertex);
        for &other in graph.outgoing.row(vertex) {
            let later = arranged.places[vertex as usize].max(arranged.places[other as usize]);
            if (graph.outgoing.degree(other), other) < (graph.outgoing.degree(vertex), vertex) && due.contains(&later) {
                let shared =
                    graph.outgoing.row(other).iter().filter(|&&third| marks[third as usize] == vertex).count() as u32;
                [vertex, other].into_iter().for_each(|end| values[end as usize] += shared);
            }
        }
    }
    values
}

pub fn check(edges: &Edges, before: &Vertices, after: &Vertices, steps: u64) -> Difference {
    let (graph, old) = (&*edges.graph, before.values.clone());
    let expected = match &edges.task {
        Task::Spread(Spread::Levels) => levels(edges, before, steps),
        &Task::Spread(spread) if after.has_ended() => settled(graph, spread, &old),
        &Task::Spread(spread) => (0..steps).fold(old, |values, _| relaxed(graph, spread, values)),
        Task::Flow(rule) => {
            (before.round..after.round).fold(old, |values, round| flowed(edges, &**rule, values, round))
        }
        Task::Wedges => wedges(graph, before, steps),
    };
    let pairs = expected.iter().zip(&after.values);
    if matches!(&edges.task, Task::Flow(rule) if !rule.is_exact()) {
        let real = |bits: &u32| f64::from(f32::from_bits(*bits));
        let error = pairs.map(|(expected, got)| (real(expected) - real(got)).abs()).sum::<f64>()
            / expected.iter().map(real).sum::<f64>();
        return Difference { error, tolerance: 1e-5, measure: "relative L1 error", sampled: false };
    }
    let wrong = pairs.filter(|(expected, got)| expected != got).count();
    Difference { error: wrong as f64, tolerance: 0.0, measure: "values that differ", sampled: false }
}
