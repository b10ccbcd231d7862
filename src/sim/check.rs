//! Holds a simulation's steps against the reference.

use std::sync::Arc;

use super::Simulation;
use crate::error::Result;
use crate::models::{Done, Kept, Launch};
use crate::patterns::{Backend, Difference};

/// Work that a backend has done, which is yet to be compared with the reference.
#[derive(Clone)]
pub(crate) struct Unchecked {
    model: Arc<dyn Launch>,
    backend: Backend,
    pub before: Kept,
    pub after: Kept,
    pub done: Done,
}

impl Unchecked {
    /// Needs no device, so it can run on any thread.
    pub fn check(&self) -> Result<Difference> {
        self.model.check(&self.before, &self.after, self.done, self.backend)
    }
}

impl Simulation {
    /// Takes up to `steps` steps, as many as the reference can follow at once, and compares them with it.
    pub(crate) fn advance_checked(&mut self, steps: u64) -> Result<Difference> {
        self.advance_for_check(steps)?.check()
    }

    /// Takes up to `steps` steps, as many as the reference can follow at once, and keeps the states around them.
    pub(crate) fn advance_for_check(&mut self, steps: u64) -> Result<Unchecked> {
        let steps = steps.min(self.loaded.model.steps_per_check());
        let before = self.state()?;
        let (progress, _) = self.advance(steps)?;
        // A run that is about to blow up stops short.
        self.since(before, Done::Steps(if progress.finished { steps } else { progress.steps }))
    }

    /// The present state, as the outcome of what was `done` to the state `before`.
    pub(crate) fn since(&mut self, before: Kept, done: Done) -> Result<Unchecked> {
        Ok(Unchecked { model: self.loaded.model.clone(), backend: self.backend, before, after: self.state()?, done })
    }
}
