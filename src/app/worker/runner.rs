//! The worker's loop: it steps at the wanted pace, and posts what there is to show.

use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::undo::Undo;
use super::watch::Watch;
use super::{Command, Status};
use crate::app::lab::Lab;
use crate::error::{Error, Result};
use crate::gpu::profile::{self, Profile};
use crate::gpu::unclocked;
use crate::measure::energy::Meter;
use crate::models::{Nodes, Picture};
use crate::patterns::neighbours::Upkeep;
use crate::sim::{Pacer, Simulation};

/// Drawing shares the queue, so a batch is kept well under a frame.
const BATCH_TIME: Duration = Duration::from_millis(8);
const PICTURE_INTERVAL: Duration = Duration::from_millis(7);
const OBSERVE_INTERVAL: Duration = Duration::from_millis(60);
/// Timing each kernel slows a batch down, so few batches are timed that way.
const PROFILE_INTERVAL: Duration = Duration::from_secs(1);
/// What earlier profiles count for beside a new stretch.
const FADING: f64 = 0.8;
/// After the last step, before the machine counts as at rest.
const SETTLING: Duration = Duration::from_secs(1);
const LONGEST_INTERVAL: Duration = Duration::from_millis(500);
/// Files and audits are looked after at least this often.
const LONGEST_WAIT: Duration = Duration::from_millis(160);
/// Between snapshots for a lost device, at least.
const RESCUE_INTERVAL: Duration = Duration::from_secs(5);

pub struct Runner {
    pub simulation: Simulation,
    pub status: Status,
    pub lab: Lab,
    pub undo: Undo,
    pub watch: Watch,
    /// When the next step should be taken, and the next snapshot.
    pub due: Instant,
    pub rescue_due: Instant,
    posted: Arc<Mutex<Arc<Status>>>,
    pacer: Pacer,
    /// When it last gave the machine anything to do, and when it last took a snapshot.
    worked: Instant,
    rescued: Instant,
    pictured: Instant,
    observed: Instant,
    profiled: Instant,
    /// The steps in the present stretch of profiling.
    stretch: u64,
}

impl Runner {
    pub fn new(simulation: Simulation, status: Status, posted: Arc<Mutex<Arc<Status>>>, meter: Arc<Meter>) -> Self {
        let now = Instant::now();
        Self {
            watch: Watch::of(simulation.scene()),
            simulation,
            status,
            lab: Lab::new(meter),
            undo: Undo::default(),
            due: now,
            rescue_due: now,
            posted,
            pacer: Pacer::new(BATCH_TIME),
            worked: now,
            rescued: now,
            pictured: now,
            observed: now,
            profiled: now,
            stretch: 0,
        }
    }

    pub fn run(mut self, inbox: &Receiver<Command>) {
        self.show(true);
        self.linger();
        loop {
            // Before the commands, so that a stream of them does not hold the simulation still.
            let wait = self.work();
            let first = match inbox.recv_timeout(wait) {
                Ok(command) => command,
                Err(RecvTimeoutError::Timeout) => continue,
                Err(RecvTimeoutError::Disconnected) => return,
            };
            if self.take(std::iter::once(first).chain(inbox.try_iter())).is_break() {
                return;
            }
        }
    }

    /// Does whatever is due, and returns how long it can then wait for a command.
    fn work(&mut self) -> Duration {
        if self.status.findings.racing.is_some() {
            self.lab.lap(&self.simulation, &mut self.status.findings);
            (self.status.measuring, self.worked) = (self.status.findings.racing.is_some(), Instant::now());
            self.status.history.interrupt();
            self.post();
            return Duration::ZERO;
        }
        if self.watch.has_changed() {
            _ = self.take(std::iter::once(Command::Reload));
        }
        if self.rescue_due <= Instant::now() && self.rescued <= self.worked {
            let start = Instant::now();
            self.status.rescue = self.simulation.snapshot().ok().map(Arc::new).or(self.status.rescue.take());
            (self.rescued, self.rescue_due) = (Instant::now(), start + RESCUE_INTERVAL.max(200 * start.elapsed()));
            self.post();
        }
        if self.status.playing && self.due <= Instant::now() {
            let stepped = self.keep_pace();
            self.report(stepped);
            self.show(!self.status.playing);
        }
        if self.lab.collect(&mut self.status.findings) {
            self.post();
        }
        if !self.status.playing {
            self.lab.meter.was_idle(self.worked + SETTLING);
        }
        let wait = if self.status.playing { self.due.saturating_duration_since(Instant::now()) } else { Duration::MAX };
        wait.min(self.lay_out()).min(LONGEST_WAIT)
    }

    pub fn nodes(&self) -> Option<Nodes> {
        if let Some(Picture::Network(nodes)) = &self.status.picture { Some(nodes.clone()) } else { None }
    }

    fn refresh_nodes(&mut self) -> Result<()> {
        self.nodes().map_or(Ok(()), |nodes| self.status.nodes.refresh(self.simulation.machine().gpu()?, &nodes))
    }

    /// Moves a network's layout if that is due, and returns how long until it next is.
    fn lay_out(&mut self) -> Duration {
        let Some(nodes) = self.nodes() else { return Duration::MAX };
        if self.status.nodes.wait(&nodes).is_zero() {
            let moved = self.status.nodes.lay_out(&nodes).and_then(|()| self.refresh_nodes());
            self.report(moved);
            self.worked = Instant::now();
            self.post();
        }
        self.status.nodes.wait(&nodes)
    }

    pub fn report(&mut self, outcome: Result<()>) {
        if let Err(error) = outcome {
            log::log!(if matches!(error, Error::Failed(_)) { log::Level::Error } else { log::Level::Info }, "{error}");
            self.status.message = Some((Instant::now(), Err(error)));
        }
    }

    /// Shows the start for as long as any other step.
    pub fn linger(&mut self) {
        let speed = self.simulation.loaded().speed();
        self.due = Instant::now() + Duration::from_secs_f64(if speed > 0.0 { speed.recip().min(1.0) } else { 0.0 });
    }

    fn keep_pace(&mut self) -> Result<()> {
        let (speed, mut steps) = (self.simulation.loaded().speed(), self.pacer.batch());
        if speed > 0.0 {
            // A backend that cannot keep up runs flat out, but neither that nor a pause runs up a debt.
            self.due = self.due.max(Instant::now() - BATCH_TIME);
            let owed = 1 + (self.due.elapsed().as_secs_f64() * speed) as u64;
            steps = steps.min(owed);
            self.due += Duration::from_secs_f64((steps as f64 / speed).min(3600.0));
        }
        self.advance(steps)
    }

    pub fn advance(&mut self, steps: u64) -> Result<()> {
        let start = Instant::now();
        self.step(steps)?;
        if self.lab.is_comparing() {
            self.lab.compare(&mut self.simulation, false, &mut self.status.findings)?;
            self.pacer.record(steps, start.elapsed() / 8);
        }
        Ok(())
    }

    fn step(&mut self, steps: u64) -> Result<()> {
        let mut advance = || self.lab.advance(&mut self.simulation, steps);
        let advanced = if Instant::now() >= self.profiled {
            let (advanced, profile) = profile::during(advance);
            self.note(profile, advanced.as_ref().map_or(0, |(progress, _)| progress.steps));
            advanced
        } else if self.status.history.wants_time(Instant::now()) {
            advance()
        } else {
            unclocked(advance)
        };
        self.status.playing &= advanced.is_ok() && !self.simulation.finished();
        let ((progress, wall), end) = (advanced?, Instant::now());
        self.pacer.record(progress.steps, wall);
        let searches = matches!(self.status.picture, Some(Picture::Spheres(_)));
        self.status.history.record(self.simulation.backend(), progress, end - wall..end, searches, &self.lab.meter);
        Ok(())
    }

    /// A stretch of profiling goes on for as long as a neighbour list lasts, so that it holds a search.
    fn note(&mut self, profile: Profile, steps: u64) {
        let history = &mut self.status.history;
        let kept = if self.stretch == 0 { FADING } else { 1.0 };
        history.profile.get_or_insert_default().blend(profile, kept);
        self.stretch += steps;
        if self.stretch >= Upkeep::cycle(history.upkeep.map(|(_, upkeep)| upkeep)) {
            (self.stretch, self.profiled) = (0, Instant::now() + PROFILE_INTERVAL);
        }
    }

    /// Announces work that may take a while, and may change how long a step takes.
    pub fn begin(&mut self, work: &'static str) {
        (self.status.busy, self.status.message, self.pacer) = (Some(work), None, Pacer::new(BATCH_TIME));
        (self.status.history.profile, self.profiled) = (None, Instant::now());
        self.post();
    }

    /// Posts the state, refreshing the parts that cost something only now and then, or if `everything` is due.
    pub fn show(&mut self, everything: bool) {
        if !everything && Instant::now() < self.pictured {
            return;
        }
        let start = Instant::now();
        self.worked = start;
        let pictured = self.simulation.picture().map(|picture| self.status.picture = Some(picture));
        let pictured = pictured.and_then(|()| self.refresh_nodes());
        self.report(pictured);
        // Showing takes at most about a fifth of the time.
        self.pictured = Instant::now() + PICTURE_INTERVAL.max(4 * start.elapsed()).min(LONGEST_INTERVAL);
        if everything || Instant::now() > self.observed {
            let observed = self.simulation.observables().map(|observables| self.status.observables = observables);
            self.report(observed);
            self.status.history.observe(self.simulation.step(), &self.status.observables);
            self.observed = Instant::now() + OBSERVE_INTERVAL.max(20 * start.elapsed()).min(LONGEST_INTERVAL);
        }
        let (status, simulation) = (&mut self.status, &self.simulation);
        (status.step, status.backend, status.finished) =
            (simulation.step(), simulation.backend(), simulation.finished());
        if everything {
            (status.scene, status.loaded) = (simulation.scene().clone(), simulation.loaded().clone());
            status.machine = simulation.machine().clone();
        }
        self.post();
    }

    pub fn post(&self) {
        *self.posted.lock().unwrap() = Arc::new(self.status.clone());
    }
}
