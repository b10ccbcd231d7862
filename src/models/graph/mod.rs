//! Models on a network.

pub mod bfs;
mod generators;
mod layout;

use std::borrow::Cow;
use std::sync::Arc;

use super::settings::{Holds, Key};
use super::{Input, SEED};
use crate::error::{Error, Result};
use crate::formats::Data;
use crate::patterns::edges::Graph;
use crate::random::Stream;

const MOST_EDGES: u64 = 1 << 29;

const DIRECTED: Key = Key::new(
    "world.directed",
    Holds::Flag,
    "Whether an edge leads only one way. Default: what the file says, or false.",
);
const GENERATOR: Key = Key::new(
    "start.generator",
    Holds::Choice(&["geometric", "grid", "small-world", "kronecker"]),
    "The graph to make where there is no file. Default geometric.",
);
const NODES: Key = Key::new(
    "start.nodes",
    Holds::Whole(1, 1 << 27),
    "Nodes to generate; `kronecker` rounds up to a power of two. Default 20000.",
)
.slider(100.0, 200_000.0)
.affordable(3000);
const DEGREE: Key = Key::new(
    "start.degree",
    Holds::Number(0.0, 4096.0),
    "The mean number of edges at a generated node, before merging. Default 8.",
)
.slider(2.0, 32.0);

/// A graph with what people know its nodes by.
struct Network {
    graph: Arc<Graph>,
    /// The file, whose ids the nodes have. Generated nodes are numbered from 0.
    file: Option<Arc<Data>>,
    /// Coordinates within the unit square, if the nodes came with any.
    places: Option<Vec<[f32; 2]>>,
}

impl Network {
    fn load(input: &mut Input) -> Result<Self> {
        let settings = &mut input.settings;
        if let Some((name, file)) = input.file
            && let Data::Graph(list) = &**file
        {
            if list.ids.is_empty() {
                return Err(Error::in_file(name, "the graph has no nodes"));
            }
            if list.directed.is_none() && !settings.has(&DIRECTED) {
                input.notes.push(
                    "the file does not say whether edges are directed, so they are not; see `world.directed`".into(),
                );
            }
            let directed = settings.get(&DIRECTED, list.directed.unwrap_or(false))?;
            let graph = Arc::new(Graph::new(list.ids.len() as u32, &list.edges, directed));
            return Ok(Self { graph, file: Some(file.clone()), places: None });
        }
        let generator = settings.get(&GENERATOR, "geometric".to_owned())?;
        let (nodes, stream) = (settings.get(&NODES, 20_000)?, Stream::new(settings.get(&SEED, 1)?, 0));
        let degree = if generator == "grid" { 4.0 } else { settings.get(&DEGREE, 8.0)? };
        let most = (2.0 * MOST_EDGES as f64 / degree) as u64;
        if u64::from(nodes) > most {
            return Err(settings.fault(&NODES, format!("the limit is {MOST_EDGES} edges: {most} nodes at this degree")));
        }
        let made = match &*generator {
            "geometric" => generators::geometric(nodes, degree, stream),
            "grid" => generators::grid(nodes),
            "small-world" => generators::small_world(nodes, degree, stream),
            _ => generators::kronecker(nodes, degree, stream),
        };
        let graph = Arc::new(Graph::new(made.nodes, &made.edges, settings.get(&DIRECTED, false)?));
        Ok(Self { graph, file: None, places: made.places })
    }

    fn ids(&self) -> Option<&[String]> {
        match self.file.as_deref() {
            Some(Data::Graph(list)) => Some(&list.ids),
            _ => None,
        }
    }

    fn id(&self, node: u32) -> Cow<'_, str> {
        self.ids().map_or_else(|| node.to_string().into(), |ids| Cow::from(&ids[node as usize]))
    }

    fn find(&self, id: &str) -> Option<u32> {
        match self.ids() {
            Some(ids) => ids.iter().position(|known| known == id).map(|node| node as u32),
            None => id.parse().ok().filter(|&node| node < self.graph.len()),
        }
    }

    /// The first of the nodes with the most outgoing edges.
    fn hub(&self) -> u32 {
        (0..self.graph.len()).rev().max_by_key(|&node| self.graph.outgoing.row(node).len()).unwrap_or(0)
    }
}
