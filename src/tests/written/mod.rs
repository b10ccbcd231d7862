//! The models that users write: `equations`, `pairs` and `network`, with Ready's files and NumPy's.

mod lattice;
mod network;
mod numpy;
mod pairs;
mod ready;
mod refusals;

use super::{Fixture, conforms_without, fixture, observed, on_cpu, scene, state_of};
use crate::Simulation;
use crate::gpu::Tracer;
use crate::patterns::fields::Fields;

pub fn written(kind: &str, text: &str) -> Fixture {
    fixture("s.toml", &format!("model.kind = '{kind}'\n{text}\n"))
}

pub fn after(steps: u64, file: &Fixture, keys: &[&str]) -> Simulation {
    let mut simulation = on_cpu(&scene(&file.path, keys));
    simulation.run(steps).unwrap();
    simulation
}

pub fn values(simulation: &mut Simulation) -> Vec<f32> {
    state_of::<Fields>(simulation).values
}

/// Every backend passes a check that could fail, and reports what the CPU does.
pub fn agrees(without: Option<Tracer>, file: &Fixture, keys: &[&str], observable: &str) {
    let mut runs = conforms_without(without, &file.path, keys, 2);
    let expected = observed(&mut runs[0], observable);
    for run in &mut runs {
        assert!((observed(run, observable) / expected - 1.0).abs() < 1e-4, "{observable} on {}", run.backend());
        let difference = run.advance_checked(1).unwrap();
        assert!(difference.passes() && difference.conclusive, "{}: {difference:?}", run.backend());
    }
}
