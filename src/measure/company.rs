//! What a measurement owes to whatever else uses the machine.

use crate::error::Result;
use crate::patterns::Backend;

/// On the command line a measurement is [`Alone`]. In the window it takes turns with the simulation and its picture.
pub trait Company {
    /// Fails if the measurement has been cancelled.
    fn go_on(&self) -> Result<()>;

    /// Comes before each piece of timed work on `backend`. It lets others have the machine if their turn has come, and
    /// fails if the measurement has been cancelled.
    fn make_way(&self, backend: Backend) -> Result<()>;

    /// Whether nothing else has used the machine since it last made way.
    fn was_undisturbed(&self) -> bool;

    /// What the chip of `backend` draws while the others have it, if that is known.
    fn others_watts(&self, backend: Backend) -> Option<f64>;

    /// Runs work on the CPU that is not timed, and for which nobody need wait.
    fn aside<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T;
}

pub struct Alone;

impl Company for Alone {
    fn go_on(&self) -> Result<()> {
        Ok(())
    }

    fn make_way(&self, _: Backend) -> Result<()> {
        Ok(())
    }

    fn was_undisturbed(&self) -> bool {
        true
    }

    fn others_watts(&self, _: Backend) -> Option<f64> {
        None
    }

    fn aside<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        work()
    }
}
