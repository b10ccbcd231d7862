//! Time, energy and the model's observables.

use std::time::Duration;

use egui::{Align, Color32, DragValue, Layout, RichText, Ui};
use serde_json::Value;

use super::charts;
use crate::app::history::{Figures, History};
use crate::app::lab::Audit;
use crate::app::theme;
use crate::app::worker::Status;
use crate::gpu::Stage;
use crate::gpu::profile::Profile;
use crate::measure::energy::{Meter, Source, WATTS};
use crate::measure::units::{grouped, joules, si};
use crate::patterns::Difference;
use crate::patterns::neighbours::Upkeep;

const NO_FIGURE: &str = "–";

/// `drawing` is the time of a picture.
pub fn show(ui: &mut Ui, status: &Status, meter: &Meter, drawing: Option<Duration>) {
    let (figures, colour) = (status.history.figures.get(&status.backend), theme::backend(status.backend));
    theme::section(ui, "Time");
    theme::full_card(ui, |ui| {
        let (work, unit) = status.loaded.model.work();
        let rate = |figures: &Figures| si(work as f64 / figures.step_seconds, &format!("{unit}/s"));
        let rate = figures.filter(|_| !status.loaded.model.finishes()).map(rate).unwrap_or_default();
        headline(ui, figures.map(|figures| si(figures.step_seconds, "s")), "a step", &rate, colour);
        charts::step_times(ui, &status.history);
        if let Some(figures) = figures {
            let clock = if figures.stamped { "GPU clock" } else { "wall clock" };
            let ([low, high], middle) =
                ([figures.spread.p5, figures.spread.p95], if figures.uneven { "Mean" } else { "Median" });
            ui.label(theme::small(format!("{middle} by {clock}; {} to {}", si(low, "s"), si(high, "s"))))
                .on_hover_text("Of the last two seconds, after warming up, with the 5th and the 95th percentile. Drawing and waiting for the display are not part of it.");
            let part = |(stage, share): (Stage, f64)| (stage.name(), share * figures.step_seconds, theme::stage(stage));
            let stages = Vec::from_iter(status.history.profile.iter().flat_map(Profile::shares).map(part));
            let drawing = drawing.filter(|_| !stages.is_empty());
            charts::stack(ui, &stages, drawing.map(|time| ("draw", time.as_secs_f64(), theme::FAINT)));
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
    theme::full_card(ui, |ui| energy(ui, status, meter));
    theme::section(ui, "Error");
    theme::full_card(ui, |ui| match status.findings.audit {
        Some(Audit { step, difference, .. }) => {
            let verdict = if difference.passes() { colour } else { theme::WARNING };
            let allowed = if difference.tolerance > 0.0 {
                format!("{:.0e} allowed", difference.tolerance)
            } else {
                String::new()
            };
            headline(ui, Some(error(&difference)), "against the reference", &allowed, verdict);
            let extent = if difference.sampled { ", on a sample" } else { "" };
            ui.label(theme::small(format!("At step {}{extent}: {}", grouped(step), difference.measure)));
        }
        None => {
            headline(ui, None, "against the reference", "", colour);
            ui.label(theme::small("A step is checked after each change"));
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

pub fn error(difference: &Difference) -> String {
    if difference.error == 0.0 { "exact".into() } else { format!("{:.1e}", difference.error) }
}

/// The running backend's figures, if their power is from `source`. A sensor needs a moment after each change, and an
/// estimate must not pass for its reading.
pub fn metered(status: &Status, source: Source) -> Option<&Figures> {
    status.history.figures.get(&status.backend).filter(|figures| figures.power.source == source)
}

fn energy(ui: &mut Ui, status: &Status, meter: &Meter) {
    let (backend, source, (work, unit)) = (status.backend, meter.source(status.backend), status.loaded.model.work());
    let figures = metered(status, source);
    let watts = figures.map(|figures| format!("{}{}", source.mark(), si(figures.power.watts, "W"))).unwrap_or_default();
    headline(ui, figures.map(step_joules), "a step", &watts, theme::backend(backend));
    if let Some(figures) = figures {
        // A step of a model that finishes does only part of the work.
        let each = |watts: f64| match status.loaded.model.finishes() {
            true => String::new(),
            false => format!("{} for each of its {unit}", joules(figures.joules(watts) / work.max(1) as f64, source)),
        };
        let above = match figures.power.above_idle() {
            Some(watts) => format!("Above idle: {} a step; {}", joules(figures.joules(watts), source), each(watts)),
            None if source == Source::Estimate => String::new(),
            None => "Pause for two seconds to measure the idle draw".into(),
        };
        for line in
            [&each(figures.power.watts), above.trim_end_matches("; ")].into_iter().filter(|line| !line.is_empty())
        {
            ui.label(theme::small(line));
        }
    }
    if source == Source::Estimate {
        let mut watts = meter.assumed_watts(backend);
        let row = ui.horizontal(|ui| {
            ui.label(theme::small("Estimate: busy time at"));
            ui.add(DragValue::new(&mut watts).range(WATTS).max_decimals(1).suffix(" W"))
        });
        row.response.on_hover_text(meter.describe(backend, source));
        meter.assume(backend, watts);
    } else {
        ui.label(theme::small(meter.describe(backend, source)));
        if status.loaded.speed() > 0.0 {
            ui.label(theme::small("Waiting between steps counts too. Run flat out for the cost of a step alone."));
        }
    }
}

pub fn step_joules(figures: &Figures) -> String {
    joules(figures.joules(figures.power.watts), figures.power.source)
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
            ui.label(RichText::new(step_joules(figures)).size(12.0));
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
