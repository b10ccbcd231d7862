//! Time, energy and the model's observables.

use egui::{Align, Color32, Layout, RichText, Ui};
use serde_json::Value;

use super::charts;
use crate::app::history::{Figures, History};
use crate::app::theme;
use crate::app::worker::Status;
use crate::gpu::Stage;
use crate::measure::energy::{Meter, Source};
use crate::measure::units::{grouped, si};
use crate::patterns::neighbours::Upkeep;

const NO_FIGURE: &str = "–";

pub fn show(ui: &mut Ui, status: &Status, meter: &Meter) {
    let (figures, colour) = (status.history.figures.get(&status.backend), theme::backend(status.backend));
    theme::section(ui, "Time");
    theme::full_card(ui, |ui| {
        let (work, unit) = status.loaded.model.work();
        let rate = |figures: &Figures| si(work as f64 / figures.step_seconds, &format!("{unit}/s"));
        let rate = figures.filter(|_| !status.loaded.model.finishes()).map(rate).unwrap_or_default();
        headline(ui, figures.map(|figures| si(figures.step_seconds, "s")), "a step", &rate, colour);
        charts::step_times(ui, &status.history);
        let clock = if figures.is_some_and(|figures| figures.stamped) { "GPU timestamps" } else { "the wall clock" };
        let middle = if figures.is_some_and(|figures| figures.uneven) { "Mean" } else { "Median" };
        ui.label(theme::small(format!("{middle} by {clock}, drawing apart")));
        if let Some(figures) = figures.filter(|_| !status.history.profile.kernels.is_empty()) {
            let part = |(stage, share): (Stage, f64)| (stage.name(), share * figures.step_seconds, theme::stage(stage));
            charts::stack(ui, &Vec::from_iter(status.history.profile.shares().into_iter().map(part)));
        }
        if let Some((_, upkeep)) = status.history.upkeep.filter(|(backend, _)| *backend == status.backend) {
            lists(ui, &upkeep);
        }
        if let Some((time, moving)) = status.nodes.layout {
            let state = if moving { "" } else { "; at rest" };
            ui.label(theme::small(format!("Layout, apart: {} a round{state}", si(time.as_secs_f64(), "s"))));
        }
    });

    theme::section(ui, "Energy");
    theme::full_card(ui, |ui| {
        // A sensor needs a moment after each change, and an estimate must not pass for its reading.
        let figures = figures.filter(|figures| figures.power.source == meter.source(status.backend));
        let watts =
            figures.map(|figures| format!("{}{}", mark(figures), si(figures.power.watts, "W"))).unwrap_or_default();
        headline(ui, figures.map(joules), "a step", &watts, colour);
        ui.label(theme::small(meter.describe(status.backend)));
        if meter.source(status.backend) == Source::Nvml && status.loaded.speed() > 0.0 {
            ui.label(theme::small("Waiting between steps counts too. Run flat out for the cost of a step alone."));
        }
    });

    if status.history.figures.len() > 1 {
        theme::section(ui, "Backends tried");
        theme::full_card(ui, |ui| comparison(ui, &status.history));
    }
}

pub fn observables(ui: &mut Ui, status: &Status) {
    let colour = theme::backend(status.backend);
    theme::section(ui, "Observables");
    theme::full_card(ui, |ui| {
        status.observables.iter().for_each(|(name, value)| observable(ui, name, value, &status.history, colour))
    });
}

/// What a search costs, and what the skin has been tuned to.
fn lists(ui: &mut Ui, upkeep: &Upkeep) {
    if let Some([search, step]) = upkeep.seconds {
        ui.label(theme::small(format!("A search takes {}; a step without one {}", si(search, "s"), si(step, "s"))));
    }
    ui.label(theme::small(match (upkeep.skin, upkeep.tuned) {
        (0.0, _) => "A search in every step".into(),
        (skin, tuned) => {
            format!(
                "Lists last {:.1} steps; skin {} {skin:.3}",
                upkeep.lifetime,
                if tuned { "tuned to" } else { "pinned at" }
            )
        }
    }));
}

fn mark(figures: &Figures) -> &'static str {
    if figures.power.source == Source::Estimate { "≈" } else { "" }
}

fn joules(figures: &Figures) -> String {
    format!("{}{}", mark(figures), si(figures.step_joules(), "J"))
}

fn headline(ui: &mut Ui, figure: Option<String>, per: &str, aside: &str, colour: Color32) {
    ui.horizontal(|ui| {
        ui.label(RichText::new(figure.unwrap_or_else(|| NO_FIGURE.into())).font(theme::strong(24.0)).color(colour));
        ui.with_layout(Layout::top_down(Align::Max), |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            ui.label(theme::small(per));
            ui.label(RichText::new(aside).size(12.0));
        });
    });
}

fn comparison(ui: &mut Ui, history: &History) {
    let fastest = history.figures.values().map(|figures| figures.step_seconds).fold(f64::INFINITY, f64::min);
    egui::Grid::new("comparison").min_col_width(52.0).show(ui, |ui| {
        for (&backend, figures) in &history.figures {
            ui.label(RichText::new(backend.name()).font(theme::strong(12.5)).color(theme::backend(backend)));
            ui.label(RichText::new(si(figures.step_seconds, "s")).size(12.0));
            ui.label(RichText::new(joules(figures)).size(12.0));
            let slower = figures.step_seconds / fastest;
            ui.label(theme::small(if slower == 1.0 {
                "fastest".into()
            } else {
                format!("{slower:.*}×", usize::from(slower < 10.0))
            }));
            ui.end_row();
        }
    });
}

fn observable(ui: &mut Ui, name: &str, value: &Value, history: &History, colour: Color32) {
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
    match (value, history.traces.get(name)) {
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
        (_, Some(trace)) if trace.len() > 2 && trace.iter().any(|point| point[1] != trace[0][1]) => {
            charts::trace(ui, name, trace.clone().into(), colour)
        }
        _ => {}
    }
}
