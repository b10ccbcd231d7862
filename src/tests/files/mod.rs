//! Users' files are read as they were meant or refused, and no save loses one.

mod atoms;
mod cells;
mod graphs;
mod saving;

use super::{fixture, observed, on_cpu, scene};
use crate::Simulation;

/// A run on the CPU, from a file of this name and text.
fn opened(name: &str, text: &str, overrides: &[&str]) -> Simulation {
    on_cpu(&scene(&fixture(name, text).path, overrides))
}

#[track_caller]
fn assert_refused(name: &str, text: &str, overrides: &[&str], words: &str) {
    let message = super::refusal(&fixture(name, text).path, overrides);
    assert!(message.contains(words), "{text}: {message}");
}

#[track_caller]
fn assert_observes(simulation: &mut Simulation, name: &str, expected: f64) {
    let found = observed(simulation, name);
    assert!((found - expected).abs() <= 2e-5 * expected.abs(), "{name} is {found}, not {expected}");
}

fn has_note(simulation: &Simulation, words: &str) -> bool {
    simulation.notes().iter().any(|note| note.contains(words))
}
