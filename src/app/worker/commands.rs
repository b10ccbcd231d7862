//! What the worker does for each command.

use std::mem::discriminant;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Instant;

use super::Command;
use super::runner::Runner;
use super::watch::Watch;
use crate::app::history::History;
use crate::app::lab::Request;
use crate::app::nodes::NodeStatus;
use crate::error::{Error, Result};
use crate::formats;
use crate::gpu::Tracer;
use crate::models::Touch;
use crate::patterns::Backend;
use crate::render::Camera;
use crate::scene::Scene;
use crate::sim::Simulation;

impl Command {
    /// A slider or a drag sends faster than the worker can follow, and only the last value matters.
    fn gives_way_to(&self, next: &Self) -> bool {
        match (self, next) {
            (Self::Edit(key, _), Self::Edit(next, _)) => key.name == next.name,
            (Self::Touch(this @ (Touch::Span(_) | Touch::Stir { .. })), Self::Touch(next)) => {
                discriminant(this) == discriminant(next)
            }
            (Self::Nodes(this), Self::Nodes(next)) => discriminant(this) == discriminant(next),
            _ => false,
        }
    }

    /// If it changes the state or the model: a name that a run of such commands shares.
    fn gesture(&self) -> Option<&'static str> {
        match self {
            Self::Edit(key, _) => Some(key.name).filter(|_| !key.is_view()),
            Self::Touch(_) => Some("touch"),
            Self::Open(_) | Self::Reload | Self::Reset | Self::Paste(..) => Some(""),
            _ => None,
        }
    }
}

impl Runner {
    pub fn take(&mut self, commands: impl Iterator<Item = Command>) -> ControlFlow<()> {
        let (mut commands, mut changed, mut touched) = (commands.peekable(), false, false);
        while let Some(command) = commands.next() {
            match &command {
                Command::Quit => return ControlFlow::Break(()),
                _ if commands.peek().is_some_and(|next| command.gives_way_to(next)) => continue,
                Command::Touch(_) | Command::Nodes(_) | Command::Tell(_) => {}
                _ => self.status.history.interrupt(),
            }
            let gesture = command.gesture();
            changed |= !matches!(command, Command::Nodes(_) | Command::Tell(_));
            touched |= gesture.is_some()
                || matches!(
                    command,
                    Command::Switch(_)
                        | Command::UseTracer(_)
                        | Command::Undo
                        | Command::Redo
                        | Command::Lab(Request::Auto(_))
                )
                || matches!(command, Command::PlayOrPause) && self.simulation.finished();
            let before = gesture.and_then(|gesture| self.undo.before(gesture, &mut self.simulation));
            let obeyed = self.obey(command);
            if let (Some(gesture), Ok(())) = (gesture, &obeyed) {
                self.undo.after(gesture, before);
            }
            self.report(obeyed);
        }
        (self.status.busy, self.status.measuring) = (None, self.status.findings.racing.is_some());
        if changed {
            let compared = self.lab.compare(&mut self.simulation, touched, &mut self.status.findings);
            self.report(compared);
            self.show(true);
        } else {
            self.post();
        }
        ControlFlow::Continue(())
    }

    fn tell(&mut self, news: String) {
        self.status.message = Some((Instant::now(), Ok(news)));
    }

    /// Drops the figures of the model that ran until now.
    fn forget(&mut self) {
        self.status.declined.clear();
        self.status.history.figures.clear();
        self.status.findings.laps = Arc::default();
        self.lab.rule_changed(&mut self.status.findings);
    }

    /// Takes note that another scene, or another form of it, is running.
    fn arrived(&mut self) {
        self.forget();
        self.linger();
        let (scene, known) = (self.simulation.scene(), &self.status);
        if scene.name() != known.scene.name() || Camera::of(self.simulation.loaded()) != Camera::of(&known.loaded) {
            self.status.opened += 1;
        }
        self.watch.follow(scene);
        self.rescue_due = Instant::now();
        (self.status.nodes, self.status.history) = (NodeStatus::default(), History::default());
    }

    fn obey(&mut self, command: Command) -> Result<()> {
        match command {
            Command::Open(name) => {
                self.begin("Loading");
                self.simulation =
                    Simulation::fitted(Scene::open(name, &[""; 0])?, self.simulation.machine().clone(), None)?;
                self.arrived();
                (self.status.opened, self.status.playing) = (self.status.opened + 1, true);
            }
            Command::Reload => {
                self.begin("Loading");
                let (scene, finished) = (self.simulation.scene().reopened()?, self.simulation.finished());
                self.simulation.change(scene)?;
                self.arrived();
                self.status.playing |= finished && !self.simulation.finished();
                self.tell("Reloaded".into());
            }
            Command::Undo | Command::Redo => {
                let back = matches!(command, Command::Undo);
                self.begin(if back { "Undoing" } else { "Redoing" });
                if self.undo.travel(back, &mut self.simulation)? {
                    self.arrived();
                } else {
                    self.tell(format!("Nothing to {}", if back { "undo" } else { "redo" }));
                }
            }
            Command::Save(path, camera) => {
                self.begin("Saving");
                camera.keys().into_iter().try_for_each(|(key, value)| self.simulation.edit(key, value))?;
                self.simulation.save(&path)?;
                self.watch = Watch::of(self.simulation.scene());
                self.tell(format!("Saved {}", path.display()));
            }
            Command::Tell(message) => self.status.message = Some((Instant::now(), message)),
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
                    self.forget();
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
                    self.tell(choice.to_string());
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
}
