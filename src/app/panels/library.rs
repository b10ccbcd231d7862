//! The scenes to choose from, and what the open one is about.

use egui::{Button, RichText, ScrollArea, Ui};

use super::files;
use crate::app::theme;
use crate::app::worker::{Command, Status, Worker};
use crate::scene::{Scene, built_in};

pub struct Library {
    scenes: Vec<Scene>,
}

impl Library {
    pub fn new() -> Self {
        Self { scenes: built_in().into_iter().filter_map(|name| Scene::open(name, &[""; 0]).ok()).collect() }
    }

    pub fn describe(ui: &mut Ui, status: &Status) {
        ui.heading(status.scene.title());
        if !status.scene.about().is_empty() {
            ui.label(RichText::new(status.scene.about()).size(12.5).color(theme::MUTED));
        }
        for note in &status.loaded.notes {
            ui.label(theme::small(format!("Note: {note}")).italics());
        }
    }

    pub fn show(&self, ui: &mut Ui, status: &Status, worker: &Worker) {
        ui.add_space(4.0);
        let list = |ui: &mut Ui, benchmarks: bool| {
            ui.spacing_mut().item_spacing.y = 1.0;
            for scene in self.scenes.iter().filter(|scene| scene.name().starts_with("bench/") == benchmarks) {
                let entry = Button::selectable(scene.name() == status.scene.name(), scene.title()).truncate();
                let entry =
                    if benchmarks { entry.right_text("") } else { entry.right_text(theme::small(scene.model())) };
                if ui.add(entry.min_size([ui.available_width(), 0.0].into())).on_hover_text(scene.about()).clicked() {
                    worker.send(Command::Open(scene.name().into()));
                }
            }
        };
        ui.horizontal(|ui| {
            ui.menu_button("Gallery", |ui| {
                ui.set_width(320.0);
                ScrollArea::vertical().show(ui, |ui| list(ui, false));
                ui.menu_button(theme::small("Benchmarks, for a large GPU"), |ui| list(ui, true));
            });
            if ui.button("Open…").on_hover_text("Ctrl+O, or drop a file on the window").clicked() {
                files::open(worker);
            }
            if ui.button("Save…").on_hover_text("Ctrl+S").clicked() {
                files::save(worker, status);
            }
        });
    }
}
