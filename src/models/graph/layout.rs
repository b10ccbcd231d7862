//! Where to draw a network whose nodes have no coordinates: in rings around a root, by their distance from it.

use std::f32::consts::TAU;

use super::Network;
use crate::models::Drawing;
use crate::random::Stream;

/// More edges than this are thinned out evenly, since they would only saturate the picture.
const MOST_DRAWN: usize = 400_000;

pub fn drawing(network: &Network, root: u32) -> Drawing {
    let graph = &network.graph;
    let count = graph.len() as usize;
    let (mut parents, mut depths, mut order) = (vec![u32::MAX; count], vec![0u32; count], vec![root]);
    parents[root as usize] = root;
    let mut visited = 0;
    while let Some(&node) = order.get(visited) {
        for &child in graph.outgoing.row(node) {
            if parents[child as usize] == u32::MAX {
                (parents[child as usize], depths[child as usize]) = (node, depths[node as usize] + 1);
                order.push(child);
            }
        }
        visited += 1;
    }
    let depth = depths[order[order.len() - 1] as usize];
    let places = network.places.clone().unwrap_or_else(|| rings(&order, &parents, &depths, depth));

    let stride = graph.edge_count().div_ceil(MOST_DRAWN).max(1);
    let edges = (0..graph.len()).flat_map(|from| graph.outgoing.row(from).iter().map(move |&to| [from, to]));
    let edges = edges.filter(|[from, to]| graph.directed() || from < to).step_by(stride).collect();
    Drawing { places, edges, depth }
}

/// Each node gets a wedge as wide as its subtree is large. What the root cannot reach lies on the rim.
fn rings(order: &[u32], parents: &[u32], depths: &[u32], depth: u32) -> Vec<[f32; 2]> {
    let mut weights = vec![1.0f64; parents.len()];
    for &node in order[1..].iter().rev() {
        weights[parents[node as usize] as usize] += weights[node as usize];
    }
    let scatter = Stream::new(0, 0);
    let at = |turn: f32, radius: f32| [0.5 + radius * (turn * TAU).cos(), 0.5 + radius * (turn * TAU).sin()];
    let rim = |node: u64| at(scatter.unit(2 * node) as f32, 0.485 + 0.015 * scatter.unit(2 * node + 1) as f32);
    let mut places: Vec<_> = (0..parents.len() as u64).map(rim).collect();
    places[order[0] as usize] = [0.5; 2];

    let (mut free, total) = (vec![0.5; parents.len()], order.len() as f64);
    // Crowded rings are spread into bands.
    let spread = (order.len() as f32 / (300.0 * depth as f32)).min(0.8);
    for &node in &order[1..] {
        let (node, parent) = (node as usize, parents[node as usize] as usize);
        let first = free[parent];
        (free[parent], free[node]) = (first + weights[node], first + 0.5);
        let ring = depths[node] as f32 - spread * scatter.unit(2 * node as u64) as f32;
        places[node] = at(((first + weights[node] / 2.0) / total) as f32, 0.46 * (ring / depth as f32).powf(0.7));
    }
    places
}
