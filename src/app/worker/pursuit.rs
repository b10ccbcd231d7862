//! What the worker does once the scoreboard has the figures for it.

use super::Command;
use super::runner::Runner;
use crate::app::lab::scoreboard::ranked_energy;
use crate::measure::auto::Goal;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Pursuit {
    /// To switch to the winner.
    Best(Goal),
    /// To enlarge the scene again, while launch overhead decides.
    FullLoad,
}

impl Runner {
    /// Has the scoreboard measure whatever it lacks, even if it would not by itself.
    pub fn pursue(&mut self, pursuit: Pursuit) {
        self.status.pursuit = Some(pursuit);
        self.status.findings.scoreboard.active = true;
    }

    /// The command that the pursuit has come to, if it has.
    pub fn pursued(&mut self) -> Option<Command> {
        let board = &self.status.findings.scoreboard;
        let pursuit = self.status.pursuit?;
        if pursuit == Pursuit::FullLoad && !board.is_stale() && board.launch_bound().is_some() {
            self.status.pursuit = None;
            return Some(Command::Enlarge);
        }
        if board.active {
            return None;
        }
        self.status.pursuit = None;
        let Pursuit::Best(goal) = pursuit else { return None };
        let fastest = board.fastest().filter(|_| board.is_complete())?.best;
        let thriftiest = board.lead(|backend, measured| ranked_energy(self.lab.meter(), backend, measured));
        let (backend, why) = match (goal, thriftiest) {
            (Goal::Time, _) => (fastest, "is fastest"),
            (Goal::Energy, Some(lead)) => (lead.best, "takes the least energy"),
            (Goal::Energy, None) => (fastest, "is fastest; no sensor measures the energy"),
        };
        Some(Command::SwitchBecause(backend, why))
    }
}
