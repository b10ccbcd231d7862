//! A measurement on a thread of its own, which can be cancelled.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, TryRecvError, channel};
use std::sync::{Arc, LazyLock};
use std::thread::JoinHandle;
use std::time::Instant;

use super::turns::{Quiet, Turns};
use crate::error::{Error, Result};
use crate::measure::company::Company;
use crate::measure::energy::Meter;
use crate::patterns::Backend;
use crate::sim::Machine;

/// For references. Their tasks are long, and in the usual pool would hold up the steps of `cpu`.
static ASIDE: LazyLock<Option<rayon::ThreadPool>> = LazyLock::new(|| {
    rayon::ThreadPoolBuilder::new().num_threads(rayon::current_num_threads().div_ceil(2)).build().ok()
});

/// What the chips draw for the simulation and its picture alone.
#[derive(Debug, Clone, Copy, Default)]
pub struct Background {
    pub cpu_watts: Option<f64>,
    pub gpu_watts: Option<f64>,
}

/// What a job is told of the window.
#[derive(Clone)]
pub struct Surroundings {
    pub meter: Arc<Meter>,
    pub turns: Arc<Turns>,
    pub wake_worker: Arc<dyn Fn() + Send + Sync>,
    pub background: Background,
}

/// A job's side of the window.
pub struct Guest {
    pub machine: Machine,
    pub surroundings: Surroundings,
    cancelled: Arc<AtomicBool>,
    /// When it last made way, and whether all was quiet then.
    resumed: Cell<Option<(Instant, Option<Quiet>)>>,
}

impl Company for Guest {
    fn go_on(&self) -> Result<()> {
        if self.cancelled.load(Ordering::Relaxed) { Err(Error::Failed("cancelled".into())) } else { Ok(()) }
    }

    fn make_way(&self, backend: Backend) -> Result<()> {
        self.go_on()?;
        let Surroundings { meter, turns, wake_worker, .. } = &self.surroundings;
        let last_batch = self.resumed.get().map(|(at, _)| at.elapsed()).unwrap_or_default();
        let same_chip = |other| meter.on_one_chip(backend, other);
        turns.make_way(last_batch, &**wake_worker, same_chip, || self.machine.gpu()?.drain())?;
        self.resumed.set(Some((Instant::now(), turns.quiet())));
        Ok(())
    }

    fn was_undisturbed(&self) -> bool {
        let then = self.resumed.get().and_then(|(_, quiet)| quiet);
        then.is_some() && then == self.surroundings.turns.quiet()
    }

    fn others_watts(&self, backend: Backend) -> Option<f64> {
        let Background { cpu_watts, gpu_watts } = self.surroundings.background;
        if backend == Backend::Cpu { cpu_watts } else { gpu_watts }
    }

    fn aside<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        self.release();
        match &*ASIDE {
            Some(pool) => pool.install(work),
            None => work(),
        }
    }
}

impl Guest {
    /// Gives the machine back to the simulation.
    fn release(&self) {
        self.surroundings.turns.end_burst();
        (self.surroundings.wake_worker)();
    }
}

impl Drop for Guest {
    fn drop(&mut self) {
        self.release();
    }
}

pub struct Job<T> {
    cancelled: Arc<AtomicBool>,
    outcome: Receiver<Result<T>>,
    thread: Option<JoinHandle<()>>,
}

impl<T: Send + 'static> Job<T> {
    pub fn start(
        machine: Machine,
        surroundings: Surroundings,
        work: impl FnOnce(&Guest) -> Result<T> + Send + 'static,
    ) -> Self {
        let cancelled = Arc::new(AtomicBool::new(false));
        let guest = Guest { machine, surroundings, cancelled: cancelled.clone(), resumed: Cell::new(None) };
        let (tell, outcome) = channel();
        let thread = std::thread::spawn(move || _ = tell.send(work(&guest)));
        Self { cancelled, outcome, thread: Some(thread) }
    }

    /// Once it has ended.
    pub fn outcome(&self) -> Option<Result<T>> {
        match self.outcome.try_recv() {
            Ok(outcome) => Some(outcome),
            Err(TryRecvError::Empty) => None,
            Err(TryRecvError::Disconnected) => Some(Err(Error::Failed("the measurement crashed".into()))),
        }
    }
}

impl<T> Job<T> {
    /// It ends after the step in hand.
    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }
}

impl<T> Drop for Job<T> {
    /// Waits for the thread, since a device must not be in use while the process ends.
    fn drop(&mut self) {
        self.cancel();
        self.thread.take().map(JoinHandle::join);
    }
}
