//! Time, energy and the model's observables.

use egui::{Align, Color32, Layout, RichText, Ui};
use egui_plot::{Bar, BarChart, GridMark, Plot};
use serde_json::Value;

use crate::app::history::{Figures, History};
use crate::app::theme;
use crate::app::worker::Status;
use crate::measure::energy::{Meter, Source};
use crate::measure::units::{grouped, si};

const NO_FIGURE: &str = "–";

pub fn show(ui: &mut Ui, status: &Status, meter: &Meter) {
    let (figures, colour) = (status.history.figures.get(&status.backend), theme::backend(status.backend));
    theme::section(ui, "Time");
    card(ui, |ui| {
        let (work, unit) = status.loaded.model.work();
        let rate = |figures: &Figures| si(work as f64 / figures.step_seconds, &format!("{unit}/s"));
        let rate = figures.filter(|_| !status.loaded.model.finishes()).map(rate).unwrap_or_default();
        headline(ui, figures.map(|figures| si(figures.step_seconds, "s")), "a step", &rate, colour);
        step_times(ui, &status.history);
        let clock = if figures.is_some_and(|figures| figures.stamped) { "GPU timestamps" } else { "the wall clock" };
        ui.label(theme::small(format!("Median by {clock}, drawing apart")));
    });

    theme::section(ui, "Energy");
    card(ui, |ui| {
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
        card(ui, |ui| comparison(ui, &status.history));
    }
    theme::section(ui, "Observables");
    card(ui, |ui| status.observables.iter().for_each(|(name, value)| observable(ui, name, value, colour)));
}

fn card(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    theme::card().show(ui, |ui| {
        ui.set_width(ui.available_width());
        ui.spacing_mut().item_spacing.y = 4.0;
        contents(ui);
    });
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

/// On a logarithmic scale, since backends can be a thousand times apart.
fn step_times(ui: &mut Ui, history: &History) {
    const SHOWN: usize = 240;
    let samples = history.samples.iter().skip(history.samples.len().saturating_sub(SHOWN));
    let heights: Vec<_> = samples.map(|sample| (sample.step_seconds().max(1e-9).log10(), sample.backend)).collect();
    let low = heights.iter().map(|sample| sample.0).reduce(f64::min).map_or(-4.0, |low| (low - 0.2).floor());
    let high = heights.iter().map(|sample| sample.0).reduce(f64::max).map_or(-2.0, |high| (high + 0.05).ceil());
    let bars = heights.iter().enumerate().map(|(at, &(height, backend))| {
        let bar = Bar::new((SHOWN - heights.len() + at) as f64, height - low).base_offset(low).width(1.0);
        bar.fill(theme::backend(backend)).stroke((0.6, theme::backend(backend)))
    });
    let chart = BarChart::new("step time", bars.collect()).allow_hover(false);
    let decades =
        move |_| (low as i32..=high as i32).map(|decade| GridMark { value: decade.into(), step_size: 10.0 }).collect();
    still_plot("step times", 116.0)
        .show_axes([false, true])
        .show_grid([false, true])
        .grid_color(theme::RAISED)
        .y_grid_spacer(decades)
        .y_axis_min_width(44.0)
        .y_axis_formatter(|mark, _| si(10f64.powf(mark.value), "s").replace(".00", "").replace(".0", ""))
        .show(ui, |plot| {
            let slack = 0.07 * (high - low);
            plot.set_plot_bounds_x(0.0..=SHOWN as f64);
            plot.set_plot_bounds_y(low - slack..=high + slack);
            plot.bar_chart(chart);
        });
}

fn still_plot(id: &str, height: f32) -> Plot<'static> {
    let plot =
        Plot::new(id).height(height).min_size([0.0, 0.0].into()).show_background(false).show_x(false).show_y(false);
    plot.allow_zoom(false).allow_scroll(false).allow_drag(false).allow_boxed_zoom(false).allow_axis_zoom_drag(false)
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

fn observable(ui: &mut Ui, name: &str, value: &Value, colour: Color32) {
    let text = match value {
        Value::Array(values) => format!("{} values", values.len()),
        Value::Number(number) => {
            number.as_u64().map_or_else(|| format!("{:.2}", number.as_f64().unwrap_or(f64::NAN)), grouped)
        }
        other => other.to_string(),
    };
    ui.horizontal(|ui| {
        ui.label(RichText::new(name.replace('_', " ")).color(theme::MUTED));
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| ui.label(text));
    });
    if let Value::Array(values) = value {
        let shown = values.iter().enumerate().step_by(values.len().div_ceil(400).max(1));
        let bars = shown.filter_map(|(at, value)| {
            Some(Bar::new(at as f64, value.as_f64()?).width(0.9).fill(colour).stroke((0.5, colour)))
        });
        let chart = BarChart::new(name, bars.collect()).allow_hover(false);
        still_plot(name, 64.0).show_axes(false).show_grid(false).show(ui, |plot| plot.bar_chart(chart));
    }
}
