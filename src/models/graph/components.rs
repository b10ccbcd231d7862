//! Weakly connected components: every node ends up labelled with the first node of its own.

use std::sync::Arc;

use super::network::{Network, sizes};
use super::{Analysis, Legend, Reading, keys};
use crate::error::Result;
use crate::models::{Input, Kind, Launch, Observables, observables};
use crate::patterns::edges::{Spread, Task, Vertices};

pub const KIND: Kind = super::kind("components", keys![], "plasma", load);

struct Labels;

impl Reading for Labels {
    fn name(&self) -> &'static str {
        "component"
    }

    fn text(&self, label: u32, network: &Network) -> String {
        network.list().ids.get(label).into_owned()
    }

    fn observe(&self, state: &Vertices, _: &Legend) -> Observables {
        let sizes = sizes(&state.values);
        let components = sizes.iter().filter(|&&size| size > 0).count();
        observables([("components", components.into()), ("largest", sizes.into_iter().max().unwrap_or(0).into())])
    }
}

fn load(input: &mut Input) -> Result<Arc<dyn Launch>> {
    let network = Network::load(input)?;
    let legend =
        Legend { graph: network.graph(input, false, None)?, network, sources: Vec::new(), reading: Box::new(Labels) };
    Ok(Arc::new(Analysis::new(input, legend, Task::Spread(Spread::Labels), |node, _| (node, true))?))
}
