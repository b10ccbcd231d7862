//! The layout of the window, and its keys.

mod adjacency;
mod backends;
mod brush;
mod charts;
mod diagram;
mod files;
mod hand;
mod instruments;
mod library;
mod matrix;
mod parameters;
mod pointer;
mod sheets;
mod stage;
mod toolbar;
mod transport;

use std::sync::Arc;

use egui::{CentralPanel, Event, Frame, Key, Modifiers, Panel, ScrollArea, Ui};

use super::lab::Request;
use super::theme;
use super::worker::{Command, Status, Worker};
use crate::measure::auto::Goal;
use crate::measure::energy::Meter;
use crate::models::{OVERLAY, Picture};
use crate::patterns::Backend;
use crate::render::Look;
use crate::sim::Simulation;

pub struct Panels {
    worker: Worker,
    meter: Arc<Meter>,
    library: library::Library,
    parameters: parameters::Parameters,
    rule: diagram::RuleView,
    adjacency: adjacency::Adjacency,
    stage: stage::Stage,
    sheets: sheets::Sheets,
}

impl Panels {
    pub fn new(simulation: Simulation, meter: Meter, goal: Option<Goal>) -> Self {
        let meter = Arc::new(meter);
        let worker = Worker::start(simulation, meter.clone());
        goal.inspect(|&goal| worker.send(Command::Lab(Request::Auto(goal))));
        Self {
            worker,
            sheets: sheets::Sheets::default(),
            meter,
            library: library::Library::new(),
            parameters: parameters::Parameters::default(),
            rule: diagram::RuleView::default(),
            adjacency: adjacency::Adjacency::default(),
            stage: stage::Stage::default(),
        }
    }

    pub fn stop(&mut self) {
        self.worker.stop();
    }

    pub fn title(&self) -> String {
        let Status { scene, backend, step, playing, .. } = &*self.worker.status();
        format!("{} – {backend} – step {step}{} – tensoray", scene.title(), if *playing { "" } else { " (paused)" })
    }

    pub fn is_lively(&self) -> bool {
        let status = self.worker.status();
        let moves = status.playing || status.busy.is_some() || status.nodes.layout.is_some_and(|(_, moving)| moving);
        moves && !status.measuring
    }

    pub fn show(&mut self, ui: &mut Ui, painter: &mut egui_wgpu::Renderer) {
        let (status, worker) = (self.worker.status(), &self.worker);
        self.stage.take_keys(ui);
        take_keys(ui, worker, &status);
        Panel::top("backends").frame(theme::panel()).show(ui, |ui| backends::show(ui, &status, worker));
        Panel::bottom("transport").frame(theme::panel()).show(ui, |ui| {
            transport::show(ui, &status, worker, |ui| self.sheets.buttons(ui, &status, worker));
        });
        Panel::left("library").frame(theme::panel()).resizable(false).exact_size(264.0).show(ui, |ui| {
            ScrollArea::vertical().show(ui, |ui| {
                library::Library::describe(ui, &status);
                parameters::show_offers(ui, &status, worker);
                self.library.show(ui, &status, worker);
                self.parameters.show(ui, &status, worker);
            });
        });
        Panel::right("instruments").frame(theme::panel()).resizable(false).exact_size(300.0).show(ui, |ui| {
            ScrollArea::vertical().show(ui, |ui| {
                instruments::show(ui, &status, &self.meter, self.stage.drawing_time());
                if let (Backend::Hybrid, Some(Picture::Network(nodes))) = (status.backend, &status.picture) {
                    nodes.legend.split().into_iter().for_each(|split| self.adjacency.show(ui, split));
                }
                instruments::observables(ui, &status);
                self.rule.show(ui, &status);
            });
        });
        CentralPanel::default().frame(Frame::new().fill(theme::STAGE)).show(ui, |ui| {
            self.stage.show(ui, &status, worker, painter);
            self.sheets.show(ui, &status, worker);
        });
    }
}

/// Whether `key` was pressed on its own, outside any text field.
fn pressed(ui: &Ui, key: Key) -> bool {
    !ui.ctx().text_edit_focused() && ui.input_mut(|input| input.consume_key(Modifiers::NONE, key))
}

fn command_for(key: Key) -> Option<Command> {
    match key {
        Key::Space => Some(Command::PlayOrPause),
        Key::Period => Some(Command::Step),
        Key::R => Some(Command::Reset),
        Key::Num6 => Some(Command::Lab(Request::Auto(Goal::Time))),
        Key::Num7 => Some(Command::Lab(Request::Auto(Goal::Energy))),
        _ => {
            let number: usize = key.name().parse().ok()?;
            Backend::ALL.get(number.checked_sub(1)?).copied().map(Command::Switch)
        }
    }
}

fn take_keys(ui: &Ui, worker: &Worker, status: &Status) {
    // In the order typed, since several can fall within one slow frame.
    if !ui.ctx().text_edit_focused() {
        ui.input_mut(|input| {
            input.events.retain(|event| match event {
                Event::Key { key, pressed: true, modifiers, .. } if modifiers.is_none() => {
                    command_for(*key).map(|command| worker.send(command)).is_none()
                }
                _ => true,
            });
        });
    }
    if ui.input_mut(|input| input.consume_key(Modifiers::COMMAND, Key::O)) {
        files::open(worker);
    }
    if let Some(key) = status.scene.model_keys().iter().find(|key| key.name == OVERLAY.name)
        && pressed(ui, Key::O)
    {
        worker.send(Command::Edit(key, (!Look::of(&status.loaded).overlay).into()));
    }
    if ui.input_mut(|input| input.consume_key(Modifiers::COMMAND, Key::S)) {
        files::save(worker, status);
    }
    if let Some(path) = ui.input(|input| input.raw.dropped_files.last().map(|file| file.path().to_owned())) {
        worker.send(Command::Open(path));
    }
}
