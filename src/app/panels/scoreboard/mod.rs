//! The scoreboard: time, energy and error on every backend, and who wins. It is always on screen.

mod bars;
mod rows;
mod table;

use egui::{Align, DragValue, Layout, RichText, Ui};
pub use rows::WIDTH;
pub use table::Table;

use super::keys::Action;
use crate::app::lab::verdict::Verdict;
use crate::app::theme;
use crate::app::worker::{Pursuit, Status};
use crate::measure::energy::{Meter, Source, WATTS};
use crate::patterns::Backend;

/// The heading and the rows, with a unit of so many points.
pub fn figures(ui: &mut Ui, table: &Table, unit: f32) -> Option<Action> {
    ui.horizontal(|ui| {
        ui.label(RichText::new("Scoreboard").font(theme::strong(15.0 * unit)));
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.label(RichText::new(&table.power).size(11.5 * unit).color(theme::MUTED))
                .on_hover_text("What the sensor reads at this moment, with drawing, waiting and measuring.");
        });
    });
    ui.scope(|ui| {
        ui.add(egui::Label::new(RichText::new(&table.heading).size(11.5 * unit).color(theme::MUTED)).truncate());
        rows::show(ui, table, unit).map(Action::Switch)
    })
    .inner
}

/// Who wins, in words.
pub fn verdicts(ui: &mut Ui, table: &Table, status: &Status, unit: f32) {
    ui.spacing_mut().item_spacing.y = 4.0 * unit;
    for Verdict { winner, sentence, caveat } in table.on_time.iter().chain(&table.on_energy) {
        let colour = winner.map_or(theme::TEXT, theme::backend);
        ui.label(RichText::new(sentence).font(theme::strong(12.5 * unit)).color(colour));
        caveat.iter().for_each(|caveat| _ = ui.label(RichText::new(caveat).size(11.5 * unit)));
    }
    if let Some(launches) = &table.on_launches {
        let key = Action::Enlarge.key();
        let offer = if status.scene.is_generated() { format!(" Press {key} to enlarge it.") } else { String::new() };
        ui.label(RichText::new(format!("{launches}{offer}")).size(11.5 * unit).color(theme::NOTICE));
    }
    let board = &status.findings.scoreboard;
    let state = match status.pursuit {
        Some(Pursuit::Best(_)) => "It will switch once every backend has been measured.".into(),
        Some(Pursuit::FullLoad) => "It will enlarge the scene again if launches still decide.".into(),
        None if board.active || board.is_complete() => return,
        None => format!("Press {} to measure.", Action::Measure.key()),
    };
    ui.label(RichText::new(state).size(11.5 * unit).color(theme::MUTED));
}

pub fn controls(ui: &mut Ui, status: &Status, meter: &Meter) -> Option<Action> {
    let board = &status.findings.scoreboard;
    let mut action = None;
    ui.horizontal(|ui| {
        let name = if board.active { "Stop measuring" } else { "Measure again" };
        if ui.button(name).on_hover_text(Action::Measure.key()).clicked() {
            action = Some(Action::Measure);
        }
        let mut automatic = board.automatic;
        if ui.checkbox(&mut automatic, "After each change").on_hover_text(Action::Automatic.key()).changed() {
            action = Some(Action::Automatic);
        }
    });
    ui.label(theme::small("Shorter bars are better, and each notch is ten times more."));
    let has_card = !meter.on_one_chip(Backend::Gpu, Backend::Cpu);
    for (backend, chip) in [(Backend::Cpu, "CPU"), (Backend::Gpu, "GPU")] {
        if meter.source(backend) == Source::Estimate && (has_card || backend == Backend::Cpu) {
            assumption(ui, meter, backend, chip);
        }
    }
    action
}

fn assumption(ui: &mut Ui, meter: &Meter, backend: Backend, chip: &str) {
    let mut watts = meter.assumed_watts(backend);
    let row = ui.horizontal(|ui| {
        ui.label(theme::small(format!("≈ is an estimate, with the {chip} at")));
        ui.add(DragValue::new(&mut watts).range(WATTS).max_decimals(1).suffix(" W")).changed()
    });
    let why = meter.describe(backend, Source::Estimate);
    row.response.on_hover_text(format!("{why}. It counts towards the winner only once you have set it."));
    if row.inner {
        meter.assume(backend, watts);
    }
}
