//! Edges on threads.

mod flow;
mod spread;
mod wedges;

use super::{Edges, MOST_LANES, Task, Vertices};
use crate::patterns::Stepper;

/// Fewer vertices than this are not worth handing to another thread.
const GRAIN: usize = 256;

pub fn stepper(edges: &Edges, state: Vertices) -> Box<dyn Stepper<Edges>> {
    match (&edges.task, edges.lanes) {
        (&Task::Spread(spread), _) => Box::new(spread::Front::new(edges, spread, state)),
        (Task::Flow(rule), 1) => Box::new(flow::Flow::<1>::new(edges, rule, state)),
        (Task::Flow(rule), _) => Box::new(flow::Flow::<MOST_LANES>::new(edges, rule, state)),
        (Task::Wedges, _) => Box::new(wedges::Wedges::new(edges, state)),
    }
}
