//! The thread that owns the simulation. It takes commands, steps at the wanted pace, and posts what there is to show.

use std::collections::BTreeMap;
use std::mem::discriminant;
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use super::history::History;
use super::lab::{Findings, Lab, Request};
use super::nodes::{NodeCommand, NodeStatus};
use crate::error::{Error, Result};
use crate::formats;
use crate::gpu::{Tracer, profile};
use crate::measure::energy::Meter;
use crate::models::settings::Key;
use crate::models::{Nodes, Observables, Picture, Touch};
use crate::patterns::Backend;
use crate::scene::{Loaded, Scene};
use crate::sim::{Machine, Pacer, Simulation};

/// Drawing shares the queue, so a batch is kept well under a frame.
const BATCH_TIME: Duration = Duration::from_millis(8);
const PICTURE_INTERVAL: Duration = Duration::from_millis(7);
const OBSERVE_INTERVAL: Duration = Duration::from_millis(60);
/// Timing each kernel slows a batch down, so few batches are timed that way.
const PROFILE_INTERVAL: Duration = Duration::from_millis(500);
/// After the last step, before the machine counts as at rest.
const SETTLING: Duration = Duration::from_secs(1);
const LONGEST_INTERVAL: Duration = Duration::from_millis(500);

pub enum Command {
    /// A built-in name or a file.
    Open(PathBuf),
    Save(PathBuf),
    Switch(Backend),
    UseTracer(Tracer),
    PlayOrPause,
    Step,
    Reset,
    Edit(&'static Key, toml::Value),
    Touch(Touch),
    /// Text from the clipboard, and the place in the world for it.
    Paste(String, [f32; 2]),
    Nodes(NodeCommand),
    Lab(Request),
    Quit,
}

/// Everything that the window shows.
#[derive(Clone)]
pub struct Status {
    pub scene: Scene,
    pub loaded: Loaded,
    pub machine: Machine,
    /// Counts the scenes opened.
    pub opened: u64,
    pub backend: Backend,
    /// Backends that turned this scene down, and why.
    pub declined: BTreeMap<Backend, String>,
    pub step: u64,
    pub playing: bool,
    pub finished: bool,
    pub picture: Option<Picture>,
    pub observables: Observables,
    pub history: History,
    pub nodes: NodeStatus,
    pub findings: Findings,
    /// Whether the worker wants the GPU to itself.
    pub measuring: bool,
    /// What the worker is doing instead of stepping.
    pub busy: Option<&'static str>,
    /// The outcome of the last command that had something to say, and when.
    pub message: Option<(Instant, Result<String>)>,
}

pub struct Worker {
    commands: Sender<Command>,
    posted: Arc<Mutex<Arc<Status>>>,
    thread: Option<JoinHandle<()>>,
}

impl Worker {
    pub fn start(simulation: Simulation, meter: Arc<Meter>) -> Self {
        let status = Status {
            scene: simulation.scene().clone(),
            loaded: simulation.loaded().clone(),
            machine: simulation.machine().clone(),
            opened: 0,
            backend: simulation.backend(),
            declined: BTreeMap::new(),
            step: simulation.step(),
            playing: true,
            finished: false,
            picture: None,
            observables: Observables::new(),
            history: History::default(),
            nodes: NodeStatus::default(),
            findings: Findings::default(),
            measuring: false,
            busy: None,
            message: None,
        };
        let (posted, (commands, inbox)) = (Arc::new(Mutex::new(Arc::new(status.clone()))), channel());
        let now = Instant::now();
        let runner = Runner {
            simulation,
            status,
            posted: posted.clone(),
            lab: Lab::new(meter),
            worked: now,
            pacer: Pacer::new(BATCH_TIME),
            due: now,
            pictured: now,
            observed: now,
            profiled: now,
        };
        Self { commands, posted, thread: Some(std::thread::spawn(move || runner.run(&inbox))) }
    }

    pub fn commands(&self) -> &Sender<Command> {
        &self.commands
    }

    pub fn send(&self, command: Command) {
        _ = self.commands.send(command);
    }

    pub fn status(&self) -> Arc<Status> {
        self.posted.lock().unwrap().clone()
    }

    /// Waits for the batch in hand, since a device must not be in use while the process ends.
    pub fn stop(&mut self) {
        self.send(Command::Quit);
        self.thread.take().map(JoinHandle::join);
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.stop();
    }
}

struct Runner {
    simulation: Simulation,
    status: Status,
    posted: Arc<Mutex<Arc<Status>>>,
    lab: Lab,
    /// When it last gave the machine anything to do.
    worked: Instant,
    pacer: Pacer,
    /// When the next step should be taken.
    due: Instant,
    pictured: Instant,
    observed: Instant,
    profiled: Instant,
}

impl Runner {
    fn run(mut self, inbox: &Receiver<Command>) {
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
            let mut commands = std::iter::once(first).chain(inbox.try_iter()).peekable();
            let (mut changed, mut touched) = (false, false);
            while let Some(command) = commands.next() {
                match (&command, commands.peek()) {
                    (Command::Quit, _) => return,
                    // A slider sends faster than a model can be rebuilt, and only its last value matters.
                    (Command::Edit(key, _), Some(Command::Edit(next, _))) if key.name == next.name => continue,
                    (Command::Touch(Touch::Span(_)), Some(Command::Touch(Touch::Span(_)))) => continue,
                    (Command::Touch(Touch::Stir { .. }), Some(Command::Touch(Touch::Stir { .. }))) => continue,
                    (Command::Nodes(this), Some(Command::Nodes(next))) if discriminant(this) == discriminant(next) => {
                        continue;
                    }
                    (Command::Touch(_) | Command::Nodes(_), _) => {}
                    _ => self.status.history.interrupt(),
                }
                changed |= !matches!(command, Command::Nodes(_));
                touched |= match &command {
                    Command::Edit(key, _) => !key.is_view(),
                    Command::Nodes(_) | Command::Lab(_) | Command::PlayOrPause | Command::Step | Command::Save(_) => {
                        false
                    }
                    _ => true,
                };
                let obeyed = self.obey(command);
                self.report(obeyed);
            }
            (self.status.busy, self.status.measuring) = (None, self.status.findings.racing.is_some());
            if changed {
                let compared = self.lab.compare(&mut self.simulation, touched, &mut self.status.findings);
                self.report(compared);
            }
            if changed { self.show(true) } else { self.post() }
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
        wait.min(self.lay_out()).min(LONGEST_INTERVAL)
    }

    fn nodes(&self) -> Option<Nodes> {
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

    fn report(&mut self, outcome: Result<()>) {
        if let Err(error) = outcome {
            self.status.message = Some((Instant::now(), Err(error)));
        }
    }

    /// Shows the start for as long as any other step.
    fn linger(&mut self) {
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

    fn advance(&mut self, steps: u64) -> Result<()> {
        let start = Instant::now();
        let audited = self.lab.audit(&mut self.simulation).inspect_err(|_| self.status.playing = false)?;
        self.status.playing &= !self.simulation.finished();
        if !audited {
            self.step(steps)?;
        }
        if self.lab.is_comparing() {
            self.lab.compare(&mut self.simulation, false, &mut self.status.findings)?;
            self.pacer.record(steps, start.elapsed() / 8);
        }
        Ok(())
    }

    fn step(&mut self, steps: u64) -> Result<()> {
        let advanced = if Instant::now() < self.profiled {
            self.simulation.advance(steps)
        } else {
            let (advanced, profile) = profile::during(|| self.simulation.advance(steps));
            self.status.history.profile.get_or_insert_default().blend(profile);
            self.profiled = Instant::now() + PROFILE_INTERVAL;
            advanced
        };
        self.status.playing &= advanced.is_ok() && !self.simulation.finished();
        let (progress, wall) = advanced?;
        self.pacer.record(progress.steps, wall);
        let searches = matches!(self.status.picture, Some(Picture::Spheres(_)));
        self.status.history.record(self.simulation.backend(), progress, wall, searches, &self.lab.meter);
        Ok(())
    }

    /// Announces work that may take a while, and may change how long a step takes.
    fn begin(&mut self, work: &'static str) {
        (self.status.busy, self.status.message, self.pacer) = (Some(work), None, Pacer::new(BATCH_TIME));
        (self.status.history.profile, self.profiled) = (None, Instant::now());
        self.post();
    }

    fn obey(&mut self, command: Command) -> Result<()> {
        match command {
            Command::Open(name) => {
                self.begin("Loading");
                self.simulation =
                    Simulation::new(Scene::open(name, &[""; 0])?, self.simulation.machine().clone(), None)?;
                self.linger();
                self.status.declined.clear();
                self.status.nodes = NodeStatus::default();
                self.status.findings.laps = Arc::default();
                self.lab.rule_changed(&mut self.status.findings);
                (self.status.opened, self.status.history, self.status.playing) =
                    (self.status.opened + 1, History::default(), true);
            }
            Command::Save(path) => {
                self.begin("Saving");
                self.simulation.save(&path)?;
                self.status.message = Some((Instant::now(), Ok(format!("Saved {}", path.display()))));
            }
            Command::Switch(backend) => self.switch(backend, self.simulation.machine().tracer)?,
            Command::UseTracer(tracer) => self.switch(self.simulation.backend(), Some(tracer))?,
            Command::PlayOrPause => {
                if self.simulation.finished() {
                    self.simulation.reset()?;
                    self.linger();
                }
                self.status.playing ^= true;
            }
            Command::Step => {
                self.status.playing = false;
                self.status.history.interrupt();
                self.advance(1)?;
            }
            Command::Reset => {
                self.begin("Starting again");
                self.status.playing |= self.simulation.finished();
                self.simulation.reset()?;
                self.linger();
            }
            Command::Edit(key, value) => {
                self.due = Instant::now();
                if !key.is_view() {
                    self.begin("Rebuilding");
                    self.status.declined.clear();
                    self.status.history.figures.clear();
                    self.status.findings.laps = Arc::default();
                    self.lab.rule_changed(&mut self.status.findings);
                    self.status.history.traces.retain(|_, _| key.is_live());
                }
                let finished = self.simulation.finished();
                self.simulation.edit(key, value)?;
                self.status.playing |= finished && !self.simulation.finished();
            }
            Command::Touch(touch) => {
                let finished = self.simulation.finished();
                self.simulation.touch(&touch)?;
                self.status.playing |= finished && !self.simulation.finished();
            }
            Command::Nodes(command) => {
                if let Some(nodes) = self.nodes() {
                    self.status.nodes.obey(command, self.simulation.machine().gpu()?, &nodes)?;
                }
            }
            Command::Lab(request) => {
                self.status.measuring = true;
                self.begin(request.work());
                self.lab.obey(request, &mut self.simulation, &mut self.status.findings)?;
                if let (Request::Auto(_), Some(choice)) = (request, &self.status.findings.choice) {
                    self.status.message = Some((Instant::now(), Ok(choice.to_string())));
                }
            }
            Command::Paste(text, centre) => {
                let pattern = formats::parse_cells("the clipboard", &text)?;
                self.simulation.touch(&Touch::Paste { centre, pattern })?;
            }
            Command::Quit => {}
        }
        Ok(())
    }

    fn switch(&mut self, backend: Backend, tracer: Option<Tracer>) -> Result<()> {
        self.begin("Switching");
        self.status.declined.remove(&backend);
        self.lab.rule_changed(&mut self.status.findings);
        self.simulation.switch_with(backend, tracer).inspect_err(|error| {
            if let Error::Unavailable(why) = error {
                self.status.declined.insert(backend, why.clone());
            }
        })
    }

    /// Posts the state, refreshing the parts that cost something only now and then, or if `everything` is due.
    fn show(&mut self, everything: bool) {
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

    fn post(&self) {
        *self.posted.lock().unwrap() = Arc::new(self.status.clone());
    }
}
