//! Counts triangles, in all and at each node.

use std::sync::Arc;

use super::network::Network;
use super::{Analysis, Legend, Reading, keys};
use crate::error::Result;
use crate::models::{Input, Kind, Launch, Observables, observables};
use crate::patterns::edges::{Task, Vertices};

pub const KIND: Kind = super::kind("triangles", keys![], "plasma", load);

/// A triangle is counted at each corner by both of the edges there.
struct Corners;

impl Reading for Corners {
    fn name(&self) -> &'static str {
        "triangles"
    }

    fn text(&self, count: u32, _: &Network) -> String {
        (count / 2).to_string()
    }

    fn observe(&self, state: &Vertices, _: &Legend) -> Observables {
        observables([("triangles", (state.values.iter().map(|&count| u64::from(count)).sum::<u64>() / 6).into())])
    }
}

fn load(input: &mut Input) -> Result<Arc<dyn Launch>> {
    let network = Network::load(input)?;
    let legend =
        Legend { graph: network.graph(input, false, None)?, network, sources: Vec::new(), reading: Box::new(Corners) };
    Ok(Arc::new(Analysis::new(input, legend, Task::Wedges, |_, _| (0, false))?))
}
