//! The thread that owns the simulation. It takes commands, steps at the wanted pace, and posts what there is to show.

mod commands;
mod runner;
mod undo;
mod watch;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::Instant;

use runner::Runner;

use super::history::History;
use super::lab::{Findings, Request};
use super::nodes::{NodeCommand, NodeStatus};
use crate::error::Result;
use crate::gpu::Tracer;
use crate::measure::energy::Meter;
use crate::models::settings::Key;
use crate::models::{Observables, Picture, Touch};
use crate::patterns::Backend;
use crate::render::Camera;
use crate::scene::{Loaded, Scene};
use crate::sim::{Machine, Simulation, Snapshot};

pub enum Command {
    /// A built-in name or a file.
    Open(PathBuf),
    Save(PathBuf, Camera),
    /// The scene's files have changed.
    Reload,
    Undo,
    Redo,
    /// Shows a message.
    Tell(Result<String>),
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
    /// Counts the times that a scene has placed the camera.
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
    /// A recent moment, from which to go on if the device is lost.
    pub rescue: Option<Arc<Snapshot>>,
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
            rescue: None,
            measuring: false,
            busy: None,
            message: None,
        };
        let (posted, (commands, inbox)) = (Arc::new(Mutex::new(Arc::new(status.clone()))), channel());
        let runner = Runner::new(simulation, status, posted.clone(), meter);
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

    /// Whether its thread has ended without being told to.
    pub fn has_died(&self) -> bool {
        self.thread.as_ref().is_some_and(JoinHandle::is_finished)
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
