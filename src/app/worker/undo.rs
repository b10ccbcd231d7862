//! Undo and redo, by whole snapshots: the state and the parameters go back together.

use std::time::{Duration, Instant};

use crate::error::Result;
use crate::sim::{Simulation, Snapshot};

const MOST_STEPS: usize = 32;
const MOST_BYTES: usize = 1 << 30;
/// Commands of one kind that follow each other within this time are undone as one.
const GESTURE_GAP: Duration = Duration::from_millis(700);

#[derive(Default)]
pub struct Undo {
    past: Vec<Snapshot>,
    future: Vec<Snapshot>,
    last: Option<(&'static str, Instant)>,
}

impl Undo {
    /// A snapshot, unless a gesture of this name is under way. One with no name stands alone.
    pub fn before(&self, gesture: &str, simulation: &mut Simulation) -> Option<Snapshot> {
        let goes_on =
            self.last.is_some_and(|(name, at)| name == gesture && !name.is_empty() && at.elapsed() < GESTURE_GAP);
        (!goes_on).then(|| simulation.snapshot().ok()).flatten()
    }

    /// Learns that a command was carried out.
    pub fn after(&mut self, gesture: &'static str, before: Option<Snapshot>) {
        self.past.extend(before);
        self.future.clear();
        self.last = Some((gesture, Instant::now()));
        while self.past.len() > MOST_STEPS
            || self.past.len() > 1 && self.past.iter().map(|kept| kept.bytes).sum::<usize>() > MOST_BYTES
        {
            self.past.remove(0);
        }
    }

    /// Returns whether there was anywhere to go.
    pub fn travel(&mut self, back: bool, simulation: &mut Simulation) -> Result<bool> {
        let (from, to) = if back { (&mut self.past, &mut self.future) } else { (&mut self.future, &mut self.past) };
        let Some(moment) = from.last() else { return Ok(false) };
        let resumed = moment.resume_somehow(simulation.machine(), simulation.backend())?;
        to.push(simulation.snapshot()?);
        from.pop();
        (*simulation, self.last) = (resumed, None);
        Ok(true)
    }
}
