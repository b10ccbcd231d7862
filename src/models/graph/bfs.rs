//! Breadth-first search, one level a step.

use std::io;
use std::marker::PhantomData;
use std::sync::{Arc, OnceLock};

use super::{DEGREE, DIRECTED, GENERATOR, NODES, Network, layout};
use crate::error::Result;
use crate::formats::{Data, node_table};
use crate::models::settings::{Holds, Key};
use crate::models::{Drawing, Input, Kind, Launch, Model, Observables, Picture, SEED, observables};
use crate::patterns::edges::{DeviceVertices, Edges, Graph, SpreadRule, Vertices};

const UNREACHED: u32 = u32::MAX;

const SOURCE: Key = Key::new(
    "model.source",
    Holds::Text,
    "The id to start from, as the file spells it. Default: the node with the most edges.",
);

pub const KIND: Kind = Kind {
    name: "bfs",
    keys: &[&SOURCE, &DIRECTED, &GENERATOR, &NODES, &DEGREE, &SEED],
    reads: |data| matches!(data, Data::Graph(_)),
    tabular: false,
    state_is_whole: false,
    palette: "viridis",
    load,
};

#[derive(Clone)]
struct Levels;

impl SpreadRule for Levels {
    const WGSL: &str = include_str!("../../../shaders/models/graph/bfs.wgsl");

    fn is_open(value: u32) -> bool {
        value == UNREACHED
    }

    fn reached(_: u32, round: u32) -> u32 {
        round
    }
}

struct Bfs {
    network: Network,
    edges: Edges<Levels>,
    source: u32,
    saved: Option<Vertices>,
    drawing: OnceLock<Arc<Drawing>>,
}

/// Whether these are the levels that a search of this graph has after their number of rounds. The edges are not saved,
/// and may have changed.
fn belongs_to(graph: &Graph, saved: &Vertices) -> bool {
    (0..graph.len()).all(|node| {
        let nearest =
            graph.incoming.row(node).iter().map(|&from| saved.values[from as usize]).min().unwrap_or(UNREACHED);
        let level = saved.values[node as usize];
        level == 0 || level == if nearest < saved.round { nearest + 1 } else { UNREACHED }
    })
}

fn load(input: &mut Input) -> Result<Arc<dyn Launch>> {
    let network = Network::load(input)?;
    let id = input.settings.get(&SOURCE, network.id(network.hub()).into_owned())?;
    let source = network.find(&id).ok_or_else(|| {
        let (first, last) = (network.id(0), network.id(network.graph.len() - 1));
        input.settings.fault(&SOURCE, format!("the source `{id}` is not a node; ids look like `{first}` and `{last}`"))
    })?;
    let count = network.graph.len();
    let saved = input.saved(|saved: &Vertices| {
        let in_range =
            saved.round < count && saved.values.iter().all(|&level| level <= saved.round || level == UNREACHED);
        in_range
            && saved.values.len() == count as usize
            && saved.values[source as usize] == 0
            && belongs_to(&network.graph, saved)
    })?;
    let edges = Edges { graph: network.graph.clone(), rule: PhantomData };
    Ok(Arc::new(Bfs { network, edges, source, saved, drawing: OnceLock::new() }))
}

impl Model for Bfs {
    type Pattern = Edges<Levels>;

    const FINISHES: bool = true;
    const FORMATS: &[&str] = &["csv"];

    fn pattern(&self) -> &Self::Pattern {
        &self.edges
    }

    fn start(&self) -> Vertices {
        self.saved.clone().unwrap_or_else(|| {
            let (count, source) = (self.edges.graph.len() as usize, self.source as usize);
            let mut start = Vertices { round: 0, values: vec![UNREACHED; count], active: vec![0; count.div_ceil(32)] };
            start.values[source] = 0;
            start.active[source / 32] = 1 << (source % 32);
            start
        })
    }

    fn observe(&self, levels: Vec<u32>) -> Result<Observables> {
        let mut sizes: Vec<u64> = Vec::new();
        for level in levels.into_iter().filter(|&level| level != UNREACHED).map(|level| level as usize) {
            sizes.resize(sizes.len().max(level + 1), 0);
            sizes[level] += 1;
        }
        let graph = &self.edges.graph;
        Ok(observables([
            ("nodes", graph.len().into()),
            ("edges", graph.edge_count().into()),
            ("level_sizes", sizes.into()),
        ]))
    }

    fn picture(&self, vertices: DeviceVertices) -> Picture {
        let drawing = self.drawing.get_or_init(|| Arc::new(layout::drawing(&self.network, self.source)));
        Picture::Network { vertices, drawing: drawing.clone() }
    }

    fn save(&self, state: &Vertices, _: &str, out: &mut dyn io::Write) -> io::Result<()> {
        let level = |level: u32| if level == UNREACHED { String::new() } else { level.to_string() };
        node_table::write(
            out,
            "level",
            (0..).zip(&state.values).map(|(node, &value)| (self.network.id(node).into_owned(), level(value))),
        )
    }
}
