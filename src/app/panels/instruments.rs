//! Where the running backend's time goes, and the model's observables.

use std::time::Duration;

use egui::{Align, Color32, Layout, RichText, Ui};
use serde_json::Value;

use super::charts;
use crate::app::history::History;
use crate::app::lab::scoreboard::Entrant;
use crate::app::theme;
use crate::app::worker::Status;
use crate::patterns::Backend;
use crate::patterns::neighbours::Upkeep;
use crate::units::{grouped, si, significant};

const NO_FIGURE: &str = "–";
const SECONDS_PER_DAY: f64 = 86_400.0;

/// `drawing` is the time of a picture.
pub fn stages(ui: &mut Ui, status: &Status, drawing: Option<Duration>) {
    let board = &status.findings.scoreboard;
    let entrant = Entrant::of(status.backend);
    let Some(measured) = board.measured(entrant).filter(|own| entrant.backend == Backend::Cpu || own.gpu_ms.is_some())
    else {
        return;
    };
    let stale = if board.entry(entrant).is_some_and(|entry| entry.stale) { " (stale)" } else { "" };
    theme::section(ui, &format!("Where the time goes on {}{stale}", status.backend));
    theme::full_card(ui, |ui| {
        let stages = measured.passes_ms.iter().map(|(&stage, ms)| (stage.name(), ms / 1e3, theme::stage(stage)));
        charts::stack(ui, &Vec::from_iter(stages), drawing.map(|time| ("drawing", time.as_secs_f64(), theme::FAINT)));
        measured.lists.iter().for_each(|upkeep| lists(ui, upkeep));
        if let Some((time, moving)) = status.nodes.layout {
            let state = if moving { "" } else { " It has settled." };
            let time = si(time.as_secs_f64(), "s");
            ui.label(theme::small(format!("Placing the nodes takes {time} per round, and is not counted.{state}")));
        }
    });
}

pub fn observables(ui: &mut Ui, status: &Status) {
    let colour = theme::backend(status.backend);
    theme::section(ui, "Observables");
    theme::full_card(ui, |ui| {
        if let Some(step) = status.loaded.model.step_nanoseconds() {
            let measured = status.findings.scoreboard.measured(Entrant::of(status.backend));
            let pace =
                measured.map_or(NO_FIGURE.into(), |measured| significant(step * SECONDS_PER_DAY / measured.seconds));
            observable(ui, "ns per day at maximum speed", &pace.into(), &status.history, colour);
        }
        status.observables.iter().for_each(|(name, value)| observable(ui, name, value, &status.history, colour))
    });
}

/// What a search costs, and what the skin has been tuned to.
fn lists(ui: &mut Ui, upkeep: &Upkeep) {
    if let Some([search, step]) = upkeep.seconds {
        ui.label(theme::small(format!(
            "A neighbour search takes {}, and a step without one {}.",
            si(search, "s"),
            si(step, "s")
        )));
    }
    ui.label(theme::small(match (upkeep.skin, upkeep.tuned) {
        (0.0, _) => "Neighbours are searched for in every step.".into(),
        (skin, tuned) => {
            format!(
                "Neighbour lists last {:.1} steps, with the skin {} {skin:.3}.",
                upkeep.lifetime,
                if tuned { "tuned to" } else { "pinned at" }
            )
        }
    }));
}

/// One of the user's fields, with the course of its mean.
fn field(ui: &mut Ui, name: &str, summary: &Value, history: &History, colour: Color32) {
    let [mean, rms, min, max] =
        ["mean", "rms", "min", "max"].map(|part| summary[part].as_f64().map_or(NO_FIGURE.into(), significant));
    ui.horizontal(|ui| {
        ui.label(RichText::new(name).color(theme::MUTED));
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| ui.label(format!("{min} to {max}")));
    });
    ui.label(theme::small(format!("Mean {mean}, root mean square {rms}")));
    let traced = format!("fields.{name}.mean");
    if let Some(trace) = history.recent(&traced).filter(|trace| trace.len() > 2) {
        charts::trace(ui, &traced, trace.to_vec(), colour);
    }
}

fn observable(ui: &mut Ui, name: &str, value: &Value, history: &History, colour: Color32) {
    if let Value::Object(fields) = value {
        return fields.iter().for_each(|(name, summary)| field(ui, name, summary, history, colour));
    }
    let text = match value {
        Value::Array(values) => format!("{} values", values.len()),
        Value::Number(number) => match (number.as_u64(), number.as_f64()) {
            (Some(whole), _) => grouped(whole),
            (_, Some(real)) if number.is_f64() => (real as f32).to_string(),
            _ => number.to_string(),
        },
        Value::String(text) => text.clone(),
        Value::Null => NO_FIGURE.into(),
        other => other.to_string(),
    };
    ui.horizontal(|ui| {
        ui.label(RichText::new(name.replace('_', " ")).color(theme::MUTED));
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| ui.label(text));
    });
    match (value, history.recent(name)) {
        (Value::Array(values), _) if values.first().is_some_and(Value::is_array) => {
            for entry in values {
                ui.horizontal(|ui| {
                    ui.label(theme::small(format!("{:.5}", entry[1].as_f64().unwrap_or_default())));
                    ui.add(
                        egui::Label::new(RichText::new(entry[0].as_str().unwrap_or_default()).size(12.0)).truncate(),
                    );
                });
            }
        }
        (Value::Array(values), _) if values.first().is_some_and(Value::is_number) => {
            charts::bars(ui, name, &values.iter().filter_map(Value::as_f64).collect::<Vec<_>>(), colour)
        }
        (_, Some(trace)) if name != "time" && trace.len() > 2 && trace.iter().any(|point| point[1] != trace[0][1]) => {
            charts::trace(ui, name, trace.to_vec(), colour)
        }
        _ => {}
    }
}
