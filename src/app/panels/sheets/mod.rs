//! The instruments that open over the stage, one at a time.

mod differences;
mod precision;
mod race;
mod roofline;

use egui::{Align, Align2, Area, Button, Id, Key, Layout, Order, ScrollArea, Ui, vec2};

use super::pressed;
use crate::app::lab::Request;
use crate::app::theme;
use crate::app::worker::{Command, Status, Worker};
use crate::measure::auto::Goal;
use crate::patterns::Backend;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Sheet {
    Race,
    Roofline,
    Precision,
    Differences,
}

const SHEETS: [(Sheet, &str, Key); 4] = [
    (Sheet::Race, "Race", Key::C),
    (Sheet::Roofline, "Roofline", Key::L),
    (Sheet::Precision, "Precision", Key::P),
    (Sheet::Differences, "Differences", Key::D),
];

#[derive(Default)]
pub struct Sheets {
    open: Option<Sheet>,
    precision: precision::Choices,
    differences: differences::Map,
}

fn ask(worker: &Worker, request: Request) {
    worker.send(Command::Lab(request));
}

impl Sheets {
    /// Opens a sheet, or closes it if it is open.
    fn toggle(&mut self, sheet: Sheet, status: &Status, worker: &Worker) {
        match self.open {
            Some(Sheet::Race) => ask(worker, Request::Stop),
            Some(Sheet::Differences) => ask(worker, Request::Compare(None)),
            _ => {}
        }
        if self.open.take() == Some(sheet) {
            return;
        }
        self.open = Some(sheet);
        match sheet {
            Sheet::Race => ask(worker, Request::Race),
            Sheet::Roofline if status.findings.ceilings.is_none() => ask(worker, Request::Ceilings),
            Sheet::Precision if status.findings.study.is_none() => ask(worker, self.precision.request()),
            Sheet::Differences => ask(
                worker,
                Request::Compare(Some(if status.backend == Backend::Gpu { Backend::Cpu } else { Backend::Gpu })),
            ),
            _ => {}
        }
    }

    /// From right to left, or as a menu where there is no room.
    pub fn buttons(&mut self, ui: &mut Ui, status: &Status, worker: &Worker) {
        let mut buttons = |ui: &mut Ui| {
            for (sheet, name, key) in SHEETS.into_iter().rev() {
                let button = Button::new(name).selected(self.open == Some(sheet)).min_size(vec2(0.0, 26.0));
                if ui.add(button).on_hover_text(key.name()).clicked() {
                    self.toggle(sheet, status, worker);
                }
            }
            for (goal, name, key) in [(Goal::Energy, "Most frugal", 7), (Goal::Time, "Fastest", 6)] {
                let choice = status.findings.choice.as_ref().filter(|choice| choice.goal == goal);
                let label = choice.map_or(name.into(), |choice| format!("{name}: {}", choice.backend));
                let button = Button::new(label).selected(choice.is_some()).min_size(vec2(0.0, 26.0));
                if ui.add(button).on_hover_text(format!("{key}: tries each backend, and switches")).clicked() {
                    ask(worker, Request::Auto(goal));
                }
            }
        };
        if ui.available_width() > 560.0 { buttons(ui) } else { _ = ui.menu_button("Compare", buttons) }
    }

    pub fn show(&mut self, ui: &Ui, status: &Status, worker: &Worker) {
        for (sheet, _, key) in SHEETS {
            if pressed(ui, key) || self.open == Some(sheet) && pressed(ui, Key::Escape) {
                self.toggle(sheet, status, worker);
            }
        }
        let Some((sheet, name, _)) = SHEETS.into_iter().find(|entry| Some(entry.0) == self.open) else { return };
        let room = (ui.max_rect().size() - vec2(64.0, 100.0)).clamp(vec2(200.0, 100.0), vec2(900.0, 640.0));
        let area = Area::new(Id::unique(name)).order(Order::Foreground).pivot(Align2::CENTER_CENTER);
        area.fixed_pos(ui.max_rect().center()).show(ui.ctx(), |ui| {
            theme::sheet().show(ui, |ui| {
                ui.set_width(room.x);
                ui.horizontal(|ui| {
                    ui.heading(name);
                    if ui.with_layout(Layout::right_to_left(Align::Center), |ui| ui.button("Close")).inner.clicked() {
                        self.toggle(sheet, status, worker);
                    }
                });
                ScrollArea::vertical().max_height(room.y).min_scrolled_height(room.y).show(ui, |ui| match sheet {
                    Sheet::Race => race::show(ui, status, worker),
                    Sheet::Roofline => roofline::show(ui, status, room.y),
                    Sheet::Precision => self.precision.show(ui, status, worker, room.y),
                    Sheet::Differences => self.differences.show(ui, status, worker, room.y),
                });
            });
        });
    }
}
