//! The tree over the tiles, as the processor builds it: the twin of `far/build.wgsl`.
//!
//! The children of node k are 8k + 1 to 8k + 8, and every tile is at the same depth.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};
use rayon::prelude::*;

use super::Far;

/// The bodies in a tile.
pub const GROUP: usize = 32;
/// Bits of each coordinate in a key.
pub const CURVE_BITS: u32 = 21;
/// The outer radius of an opening sphere, over the inner.
pub const SHELL: f32 = 1.02;

/// `Cluster` in WGSL, which describes the fields.
#[repr(C)]
#[derive(Debug, Clone, Copy, Default, Pod, Zeroable)]
pub struct Node {
    pub centre: Vec3,
    pub mass: f32,
    pub squares: Vec3,
    pub outer: f32,
    pub products: Vec3,
    pub sharpness: f32,
    pub bound: f32,
    pub inner: f32,
    pub trace: f32,
    padding: f32,
}

#[cfg(test)]
crate::gpu::shared::shared!(node_matches_wgsl: Node as Cluster in "patterns/far/tree" {
    centre, mass, squares, outer, products, sharpness, bound, inner, trace
});

/// The box around a tile's bodies.
#[derive(Clone, Copy)]
pub struct Span {
    low: Vec3,
    high: Vec3,
}

impl Span {
    pub fn around(points: impl Iterator<Item = Vec3>) -> Self {
        let empty = Self { low: Vec3::MAX, high: Vec3::MIN };
        points.fold(empty, |span, point| Self { low: span.low.min(point), high: span.high.max(point) })
    }
}

impl Node {
    /// From 0 for a tile outside the opening sphere to 1 for one that reaches into it.
    #[inline(always)]
    pub fn openness(&self, span: Span) -> f32 {
        let nearest = self.centre.clamp(span.low, span.high);
        let depth = ((self.outer - self.centre.distance_squared(nearest)) * self.sharpness).clamp(0.0, 1.0);
        depth * depth * (3.0 - 2.0 * depth)
    }
}

/// What pulls on a tile: nodes by number, each with its weight.
#[derive(Default)]
pub struct Sources {
    pub multipoles: Vec<(usize, f32)>,
    /// Summed body by body.
    pub tiles: Vec<(usize, f32)>,
}

#[derive(Debug, Clone, Copy)]
pub struct Shape {
    pub tiles: u32,
    /// The node of tile 0.
    pub first_tile: u32,
}

impl Shape {
    pub fn of(count: u32) -> Self {
        let tiles = count.div_ceil(GROUP as u32);
        let mut first_tile = 1;
        while 7 * first_tile + 1 < tiles {
            first_tile = 8 * first_tile + 1;
        }
        Self { tiles, first_tile }
    }

    /// Counting the empty ones that fill a last family.
    pub fn nodes(self) -> u32 {
        self.first_tile + self.tiles.next_multiple_of(8)
    }

    /// The nodes with something in them on each level above the tiles, from the bottom up.
    pub fn levels(self) -> impl Iterator<Item = Range<u32>> {
        let above = |level: &Range<u32>| (level.start > 0).then(|| level.start / 8..(level.end - 2) / 8 + 1);
        std::iter::successors(Some(self.first_tile..self.first_tile + self.tiles), above).skip(1)
    }
}

#[derive(Debug, Clone, Default)]
pub struct Tree {
    /// The ids along the curve.
    pub order: Vec<u32>,
    pub nodes: Vec<Node>,
}

/// The place of a cell along Hilbert's curve. After Skilling, "Programming the Hilbert curve" (2004).
fn hilbert(mut at: [u32; 3]) -> u64 {
    for bit in (1..CURVE_BITS).rev().map(|place| 1 << place) {
        for axis in 0..3 {
            let mirrored = 0u32.wrapping_sub(u32::from(at[axis] & bit != 0));
            let exchanged = (at[0] ^ at[axis]) & !mirrored & (bit - 1);
            at[axis] ^= exchanged;
            at[0] ^= exchanged | mirrored & (bit - 1);
        }
    }
    let bits = (0..CURVE_BITS).rev().flat_map(|place| at.map(|coordinate| u64::from(coordinate >> place)));
    bits.fold(0, |key, bit| 2 * key + ((key ^ bit) & 1))
}

/// The node over some others, of which the first is not empty. A body is a node with no size.
fn merged(far: &Far, parts: impl Iterator<Item = Node> + Clone) -> Node {
    let parts = parts.filter(|part| part.mass > 0.0);
    let origin = parts.clone().next().unwrap_or_default().centre;
    let mass = parts.clone().map(|part| part.mass).sum();
    let centre = origin + parts.clone().map(|part| (part.centre - origin) * (part.mass / mass)).sum::<Vec3>();
    let mut node = Node { centre, mass, ..Node::default() };
    for part in parts {
        let offset = part.centre - centre;
        let share = part.mass / mass;
        node.squares += share * (part.squares + offset * offset);
        node.products += share * (part.products + offset * Vec3::new(offset.y, offset.z, offset.x));
        node.bound = node.bound.max(offset.length() + part.bound);
        node.inner = node.inner.max(if part.inner > 0.0 { offset.length() + part.inner } else { 0.0 });
    }
    node.inner = node.inner.max(((node.bound / far.opening).powi(2) - far.softening.powi(2)).max(0.0).sqrt());
    node.outer = (SHELL * node.inner).powi(2);
    node.sharpness = (node.outer - node.inner.powi(2)).max(1e-30).recip();
    Node { trace: node.squares.element_sum(), ..node }
}

impl Tree {
    pub fn span_of(&self, tile: usize, positions: &[[f32; 4]]) -> Span {
        let ids = self.order.iter().skip(tile * GROUP).take(GROUP);
        Span::around(ids.map(|&id| Vec3::from_slice(&positions[id as usize])))
    }

    /// Walks down the tree for the tile with this span.
    #[inline(always)]
    pub fn find_sources(&self, span: Span, sources: &mut Sources) {
        let first_tile = Shape::of(self.order.len() as u32).first_tile as usize;
        sources.multipoles.clear();
        sources.tiles.clear();
        let mut open = vec![(0, 1.0)];
        while let Some((parent, parents_openness)) = open.pop() {
            for (child, node) in (8 * parent + 1..).zip(&self.nodes[8 * parent + 1..][..8]) {
                let openness = node.openness(span);
                if openness != parents_openness && node.mass > 0.0 {
                    sources.multipoles.push((child, parents_openness - openness));
                }
                if openness > 0.0 {
                    if child < first_tile { &mut open } else { &mut sources.tiles }.push((child, openness));
                }
            }
        }
    }

    /// The multipoles and the pairs that a body sums, on average over a sample.
    pub fn terms(far: &Far, positions: &[[f32; 4]]) -> [f64; 2] {
        let mut tree = Self::default();
        tree.sort(positions);
        tree.build(far, positions);
        let mut terms = [0; 2];
        let mut sources = Sources::default();
        let followed = crate::patterns::check::sample(Shape::of(far.count).tiles as usize, 256);
        for &tile in &followed {
            tree.find_sources(tree.span_of(tile, positions), &mut sources);
            terms[0] += sources.multipoles.len();
            terms[1] += GROUP * sources.tiles.len();
        }
        terms.map(|count| count as f64 / followed.len() as f64)
    }

    pub fn sort(&mut self, positions: &[[f32; 4]]) {
        let corners = positions.par_iter().map(|position| [Vec3::from_slice(position); 2]);
        let [low, high] = corners.reduce(|| [Vec3::MAX, Vec3::MIN], |a, b| [a[0].min(b[0]), a[1].max(b[1])]);
        let last = ((1 << CURVE_BITS) - 1) as f32;
        let scale = last / (high - low).max_element().max(1e-20);
        let key =
            |position| hilbert(((Vec3::from_slice(position) - low) * scale).min(Vec3::splat(last)).as_uvec3().into());
        let mut keyed: Vec<_> = positions.par_iter().enumerate().map(|(id, at)| (key(at), id as u32)).collect();
        keyed.par_sort_unstable();
        keyed.par_iter().with_min_len(4096).map(|&(_, id)| id).collect_into_vec(&mut self.order);
    }

    pub fn build(&mut self, far: &Far, positions: &[[f32; 4]]) {
        let shape = Shape::of(far.count);
        self.nodes.resize(shape.nodes() as usize, Node::default());
        let body = |&id: &u32| {
            let body = Vec4::from(positions[id as usize]);
            Node { centre: body.truncate(), mass: body.w.max(super::TEST_MASS), ..Node::default() }
        };
        let tiles = self.nodes[shape.first_tile as usize..].par_iter_mut().zip(self.order.par_chunks(GROUP));
        tiles.for_each(|(node, ids)| *node = merged(far, ids.iter().map(body)));
        for node in shape.levels().flatten().map(|node| node as usize) {
            self.nodes[node] = merged(far, self.nodes[8 * node + 1..][..8].iter().copied());
        }
    }
}
