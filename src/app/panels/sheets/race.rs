//! Every backend from the same state, ranked by time and by energy.

use std::collections::BTreeSet;

use egui::{Align2, FontId, RichText, Sense, Ui, vec2};

use super::ask;
use crate::app::lab::Request;
use crate::app::theme;
use crate::app::worker::{Command, Status, Worker};
use crate::measure::bench::Measured;
use crate::measure::units::{grouped, joules, si};
use crate::patterns::Backend;

/// A bar's length is how much the backend gets done, beside the best.
fn ranking(ui: &mut Ui, laps: &[(Backend, &Measured)], worker: &Worker, of: fn(&Measured) -> (f64, String)) {
    let mut ranked = Vec::from_iter(laps.iter().map(|&(backend, measured)| (backend, of(measured))));
    ranked.sort_by(|a, b| a.1.0.total_cmp(&b.1.0));
    for (backend, (value, text)) in &ranked {
        let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), 34.0), Sense::click());
        let (behind, colour, painter) = (value / ranked[0].1.0, theme::backend(*backend), ui.painter());
        let share = ui.ctx().animate_value_with_time(ui.scope_id().with(backend), behind.recip() as f32, 0.5);
        let track = rect.with_min_y(rect.bottom() - 12.0);
        painter.rect_filled(track, 4, theme::CARD);
        painter.rect_filled(track.with_max_x(track.left() + (share * track.width()).max(3.0)), 4, colour);
        painter.text(rect.left_top(), Align2::LEFT_TOP, backend, theme::strong(15.0), colour);
        let behind =
            if behind > 1.0 { format!("{behind:.*}× the best   ", usize::from(behind < 10.0)) } else { String::new() };
        let figure = painter.text(rect.right_top(), Align2::RIGHT_TOP, text, theme::strong(15.0), theme::TEXT);
        painter.text(figure.left_center(), Align2::RIGHT_CENTER, behind, FontId::proportional(11.5), theme::MUTED);
        if response.on_hover_text("Click to switch").clicked() {
            worker.send(Command::Switch(*backend));
        }
    }
}

pub fn show(ui: &mut Ui, status: &Status, worker: &Worker) {
    let (findings, finishes) = (&status.findings, status.loaded.model.finishes());
    let laps = Vec::from_iter(findings.laps.iter().filter_map(|(backend, lap)| Some((*backend, lap.as_ref().ok()?))));
    ui.horizontal(|ui| match findings.racing {
        Some(backend) => _ = ui.label(RichText::new(format!("{backend} is running…")).color(theme::backend(backend))),
        None if ui.button("Race again").clicked() => ask(worker, Request::Race),
        None if finishes => _ = ui.label(theme::small("From the start, by the wall clock")),
        None => _ = ui.label(theme::small(format!("From step {}, by the wall clock", grouped(findings.race_step)))),
    });
    ui.spacing_mut().item_spacing.x = 28.0;
    ui.columns(2, |columns| {
        theme::section(&mut columns[0], "Time: a longer bar is faster");
        columns[0].push_id("time", |ui| ranking(ui, &laps, worker, |lap| (lap.seconds, si(lap.seconds, "s"))));
        theme::section(&mut columns[1], "Energy: a longer bar is more frugal");
        columns[1].push_id("energy", |ui| {
            ranking(ui, &laps, worker, |lap| (lap.joules, joules(lap.joules, lap.energy_source)))
        });
    });
    theme::section(ui, "Against the reference");
    egui::Grid::new("errors").min_col_width(60.0).spacing([12.0, 2.0]).show(ui, |ui| {
        for (backend, lap) in findings.laps.iter() {
            ui.label(RichText::new(backend.name()).font(theme::strong(13.0)).color(theme::backend(*backend)));
            match lap {
                Ok(lap) if !lap.verified => {
                    ui.label(RichText::new(format!("WRONG: {:.1e}", lap.error)).color(theme::WARNING))
                }
                Ok(lap) if lap.error == 0.0 => ui.label("exact"),
                Ok(lap) => ui.label(format!("{:.1e}", lap.error)),
                Err(_) => ui.label(theme::small("skipped")),
            };
            let detail = lap.as_ref().map_or_else(ToString::to_string, |lap| format!("{}; {}", lap.measure, lap.path));
            ui.label(theme::small(detail.chars().take(76).collect::<String>())).on_hover_text(detail);
            ui.end_row();
        }
    });
    for covers in BTreeSet::from_iter(laps.iter().map(|lap| &lap.1.energy_covers)) {
        ui.label(theme::small(covers));
    }
}
