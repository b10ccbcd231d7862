//! A running simulation: load, step, switch, observe, save.

mod check;
mod first_start;
mod fit;
pub(crate) mod machine;
mod pacer;
mod save;
pub(crate) mod trust;

use std::sync::Arc;
use std::time::{Duration, Instant};

#[cfg(test)]
pub(crate) use check::Unchecked;
pub use machine::Machine;
pub(crate) use pacer::Pacer;

use crate::error::{Error, Result};
use crate::gpu::{Probe, Tracer};
use crate::models::{Kept, Observables, Origin, Running, Touch};
use crate::patterns::inspection::{Element, Inspection};
use crate::patterns::{Backend, Gaps, Progress, Ranks};
use crate::scene::{Loaded, Scene};
use crate::settings::{EDIT, Key};
use crate::views::Picture;

/// How long `run` lets one batch hold the queue.
const BATCH_TIME: Duration = Duration::from_millis(30);

/// A scene being stepped on one backend at a time.
pub struct Simulation {
    machine: Machine,
    scene: Scene,
    loaded: Loaded,
    running: Box<dyn Running>,
    backend: Backend,
    step: u64,
    finished: bool,
    /// The time at which a model that chooses its own steps must finish.
    stop_at: Option<f64>,
}

/// A moment of a simulation, which owes nothing to the device that it ran on.
#[derive(Clone)]
pub(crate) struct Snapshot {
    pub scene: Scene,
    pub loaded: Loaded,
    pub state: Kept,
    pub bytes: usize,
    pub step: u64,
    finished: bool,
}

impl Snapshot {
    /// A simulation that goes on from here, apart from any other.
    pub fn resume(&self, machine: &Machine, backend: Backend) -> Result<Simulation> {
        let Self { scene, loaded, state, step, finished, .. } = self.clone();
        let running = loaded.model.clone().launch(machine.device(backend)?, Origin::Kept(&state))?;
        Ok(Simulation { machine: machine.clone(), scene, loaded, running, backend, step, finished, stop_at: None })
    }

    /// The same moment with a live key changed.
    pub fn with(&self, key: &Key, value: toml::Value) -> Result<Self> {
        let scene = self.scene.with(key, value)?;
        Ok(Self { loaded: scene.load()?, scene, ..self.clone() })
    }

    /// The same on `backend` or, if that declines, on the next best.
    pub fn resume_somehow(&self, machine: &Machine, backend: Backend) -> Result<Simulation> {
        with_fallback(backend, |backend| self.resume(machine, backend))
    }
}

fn with_fallback(preferred: Backend, launch: impl Fn(Backend) -> Result<Simulation>) -> Result<Simulation> {
    let why = match launch(preferred) {
        Err(Error::Unavailable(why)) => why,
        outcome => return outcome,
    };
    let mut simulation = match launch(Backend::Gpu) {
        Err(Error::Unavailable(_)) => launch(Backend::Cpu)?,
        outcome => outcome?,
    };
    simulation.loaded.notes.push(format!("running on {}, since {preferred} is off: {why}", simulation.backend));
    Ok(simulation)
}

impl Simulation {
    /// Starts `scene` on `backend`. Without one it takes the scene's preferred backend or, with a note, the next best.
    pub fn new(scene: Scene, machine: Machine, backend: Option<Backend>) -> Result<Self> {
        let preferred = backend.map_or_else(|| scene.preferred_backend(), Ok)?;
        // A driver takes as long to start as a large file to load.
        let loaded = std::thread::scope(|scope| {
            scope.spawn(|| machine.device(preferred).is_ok());
            scene.load()
        })?;
        if backend.is_some() {
            return Self::launch(scene, loaded, machine, preferred);
        }
        Self::somehow(scene, loaded, &machine, preferred)
    }

    /// Starts on the `preferred` backend or, if that declines, on the next best.
    pub(crate) fn somehow(scene: Scene, loaded: Loaded, machine: &Machine, preferred: Backend) -> Result<Self> {
        with_fallback(preferred, |backend| Self::launch(scene.clone(), loaded.clone(), machine.clone(), backend))
    }

    pub(crate) fn launch(scene: Scene, loaded: Loaded, machine: Machine, backend: Backend) -> Result<Self> {
        let running = loaded.model.clone().launch(machine.device(backend)?, Origin::Start)?;
        Ok(Self { step: scene.first_step(), finished: false, stop_at: None, machine, scene, loaded, running, backend })
    }

    /// Starts a run that several processes share. Only the first gets it, and the others return when it has been dropped.
    pub(crate) fn among(
        ranks: Arc<dyn Ranks>,
        scene: Scene,
        machine: Machine,
        backend: Backend,
    ) -> Result<Option<Self>> {
        let loaded = scene.load()?;
        if backend != Backend::Cpu && loaded.model.has_form(backend) {
            machine.check(&scene.stand_in(&loaded, !machine.gpu()?.caps.software())?, backend)?;
        }
        let running = loaded.model.clone().launch_among(ranks, machine.device(backend)?)?;
        Ok(running.map(|running| Self {
            step: scene.first_step(),
            finished: false,
            stop_at: None,
            machine,
            scene,
            loaded,
            running,
            backend,
        }))
    }

    /// The scene, with any edits.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    pub(crate) fn loaded(&self) -> &Loaded {
        &self.loaded
    }

    pub(crate) fn machine(&self) -> &Machine {
        &self.machine
    }

    /// What was assumed in loading the scene.
    pub fn notes(&self) -> &[String] {
        &self.loaded.notes
    }

    /// The backend that is running.
    pub fn backend(&self) -> Backend {
        self.backend
    }

    /// The number of steps taken.
    pub fn step(&self) -> u64 {
        self.step
    }

    /// The work in a step, or in a whole run if the model finishes, and what it counts.
    pub(crate) fn work(&self) -> (u64, &'static str) {
        self.running.work()
    }

    /// Whether the model has come to its end.
    pub fn finished(&self) -> bool {
        self.finished
    }

    /// Carries on on another backend. If that fails, the present one goes on as it was.
    pub fn switch(&mut self, backend: Backend) -> Result<()> {
        self.switch_with(backend, self.machine.tracer)
    }

    pub(crate) fn switch_with(&mut self, backend: Backend, tracer: Option<Tracer>) -> Result<()> {
        let machine = self.machine.with_tracer(tracer);
        self.running =
            self.loaded.model.clone().launch(machine.device(backend)?, Origin::Running(&mut *self.running))?;
        self.backend = backend;
        self.machine = machine;
        self.stop_at.map_or(Ok(()), |time| self.running.stop_at(time).map(drop))
    }

    pub(crate) fn snapshot(&mut self) -> Result<Snapshot> {
        let scene = self.scene.clone();
        let loaded = self.loaded.clone();
        let (state, bytes) = self.running.keep()?;
        Ok(Snapshot { scene, loaded, state, bytes, step: self.step, finished: self.finished })
    }

    /// Goes back to the start.
    pub fn reset(&mut self) -> Result<()> {
        *self = Self::launch(self.scene.clone(), self.loaded.clone(), self.machine.clone(), self.backend)?;
        Ok(())
    }

    /// Changes a key. The state carries on if the key allows it. If the change is refused, nothing has changed.
    pub(crate) fn edit(&mut self, key: &Key, value: toml::Value) -> Result<()> {
        let scene = self.scene.with(key, value.clone())?;
        if key.is_view() {
            self.loaded.settings.set(key.name, value, EDIT);
            self.scene = scene;
            return Ok(());
        }
        self.change(scene)
    }

    /// Goes on under another scene if the state has a place in it, and otherwise starts that.
    pub(crate) fn change(&mut self, scene: Scene) -> Result<()> {
        let loaded = scene.load()?;
        // A rule can bring a grid of its own, and then the old state has no place in the new world.
        let same = |key: &&Key| key.is_live() || loaded.settings.peek(key) == self.loaded.settings.peek(key);
        if scene.continues(&self.scene)
            && loaded.model.fields() == self.loaded.model.fields()
            && scene.model_keys().iter().filter(|key| key.name.starts_with("world.")).all(same)
        {
            self.running =
                loaded.model.clone().launch(self.machine.device(self.backend)?, Origin::Running(&mut *self.running))?;
            self.scene = scene;
            self.loaded = loaded;
        } else {
            *self = Self::launch(scene, loaded, self.machine.clone(), self.backend)?;
        }
        Ok(())
    }

    pub(crate) fn touch(&mut self, touch: &Touch) -> Result<()> {
        if self.running.touch(touch, self.step)? && self.finished {
            self.finished = self.running.advance(0, &Probe::Off)?.finished;
        }
        Ok(())
    }

    /// The steps from here to the first at which the simulated time has reached `time`. A model that chooses its own steps
    /// cannot say, and finishes there instead.
    pub(crate) fn steps_until(&mut self, time: f64) -> Result<u64> {
        let Some(dt) = self.loaded.model.time_step().filter(|&dt| dt > 0.0) else {
            if self.running.stop_at(time)? {
                self.stop_at = Some(time);
                return Ok(u64::MAX);
            }
            return Err(Error::Input(format!("`{}` has steps but no time: give --steps", self.scene.model())));
        };
        let reported = self.observables()?.get("time").and_then(serde_json::Value::as_f64);
        let steps = (time - reported.unwrap_or(self.step as f64 * dt)) / dt;
        // A time that rounding has put just past a step must not cost one more.
        Ok((steps - 1e-6 - 1e-10 * steps).ceil() as u64)
    }

    /// Takes `steps` steps, or fewer if the model finishes.
    pub fn run(&mut self, steps: u64) -> Result<()> {
        self.run_unless(steps, || false)
    }

    /// As [`Simulation::run`], but stops after a whole step once `interrupted` says so.
    pub(crate) fn run_unless(&mut self, steps: u64, interrupted: impl Fn() -> bool) -> Result<()> {
        let end = self.step.saturating_add(steps);
        let mut pacer = Pacer::new(BATCH_TIME);
        while self.step < end && !self.finished && !interrupted() {
            let (progress, took) = self.advance(pacer.batch().min(end - self.step))?;
            pacer.record(progress.steps, took);
        }
        Ok(())
    }

    /// Takes `steps` steps in one batch. Returns the wall-clock time as well.
    pub(crate) fn advance(&mut self, steps: u64) -> Result<(Progress, Duration)> {
        self.advance_with(steps, &Probe::Clock)
    }

    pub(crate) fn advance_with(&mut self, steps: u64, probe: &Probe) -> Result<(Progress, Duration)> {
        let start = Instant::now();
        let progress = self.running.advance(steps, probe)?;
        self.step += progress.steps;
        self.finished = progress.finished;
        Ok((progress, start.elapsed()))
    }

    /// For timing: does the whole run up to `runs` times, if the model can. Its outcome is good only for a check.
    pub(crate) fn repeat(&mut self, runs: u64, probe: &Probe) -> Result<Option<(Progress, Duration)>> {
        self.running.repeat(runs, probe)
    }

    /// What the model reports of the present state.
    pub fn observables(&mut self) -> Result<Observables> {
        self.running.observe()
    }

    /// A hash of the canonical state. For integer models it is the same on every backend.
    pub fn state_hash(&mut self) -> Result<String> {
        let mut hash = xxhash_rust::xxh3::Xxh3::new();
        self.running.with_parts(&mut |parts| parts.iter().for_each(|part| hash.update(part)))?;
        Ok(format!("{:032x}", hash.digest128()))
    }

    /// A copy of the canonical state in the host's memory.
    pub(crate) fn state(&mut self) -> Result<Kept> {
        Ok(self.running.keep()?.0)
    }

    /// Where another run of the same model differs from this one.
    pub(crate) fn gaps(&mut self, other: &mut Self) -> Result<Gaps> {
        let states = [&self.state()?, &other.state()?];
        self.loaded.model.gaps(states)
    }

    /// How the next step treats one element.
    pub(crate) fn inspect(&mut self, asked: Option<Element>) -> Result<Inspection> {
        self.running.inspect(asked)
    }

    pub(crate) fn picture(&mut self) -> Result<Picture> {
        self.running.picture(self.machine.gpu()?)
    }
}
