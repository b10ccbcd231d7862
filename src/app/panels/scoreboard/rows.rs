//! Paints the scoreboard's rows, at any size.

use std::sync::Arc;

use egui::text::{LayoutJob, TextWrapping};
use egui::{Align2, Color32, FontId, Galley, Painter, Pos2, Rect, Sense, Ui, WidgetInfo, WidgetType, vec2};

use super::bars::Scale;
use super::table::{Check, Figures, Row, Table};
use crate::app::theme;
use crate::measure::Figure;
use crate::patterns::Backend;
use crate::units::{percent, si};

/// In units: the table's width, where each column starts, and how wide the bars are.
pub const WIDTH: f32 = 326.0;
const NAME: f32 = 8.0;
const TIME: f32 = 64.0;
const ENERGY: f32 = 162.0;
const ERROR: f32 = 260.0;
const BAR: f32 = 90.0;
/// In units: the height of a row's figures, and of each line of notes under them.
const FIGURES: f32 = 34.0;
const NOTE: f32 = 13.0;
/// In units: the size of the font of notes and reasons.
const SMALL_TEXT: f32 = 10.5;
/// In units: the room above and below the reason why a row has no figures.
const AROUND_REASON: f32 = 6.0;
/// With more, such a row would be taller than one with figures and a note.
const REASON_LINES: usize = 2;
/// What is left of the colours of a stale row.
const FADED: f32 = 0.45;

/// Places things in a row by units from its corner.
struct Pen<'a> {
    painter: &'a Painter,
    corner: Pos2,
    unit: f32,
}

impl Pen<'_> {
    fn at(&self, x: f32, y: f32) -> Pos2 {
        self.corner + vec2(x, y) * self.unit
    }

    fn strong(&self, x: f32, text: impl ToString, colour: Color32) {
        self.painter.text(self.at(x, 4.0), Align2::LEFT_TOP, text, theme::strong(13.0 * self.unit), colour);
    }

    /// One line, cut off at the edge of the table.
    fn small(&self, x: f32, y: f32, text: impl ToString, colour: Color32) {
        let mut job =
            LayoutJob::simple_singleline(text.to_string(), FontId::proportional(SMALL_TEXT * self.unit), colour);
        job.wrap = TextWrapping::truncate_at_width((WIDTH - x) * self.unit);
        self.painter.galley(self.at(x, y), self.painter.layout_job(job), colour);
    }

    /// A value with its spread and its bar.
    fn figure(&self, x: f32, text: String, figure: Figure, scale: Scale, colour: Color32) {
        self.strong(x, text, theme::TEXT);
        let font = FontId::proportional(9.5 * self.unit);
        self.painter.text(self.at(x + BAR, 7.0), Align2::RIGHT_TOP, spread(figure), font, theme::MUTED);
        scale.paint(self.painter, Rect::from_min_max(self.at(x, 23.0), self.at(x + BAR, 29.0)), figure, colour);
    }

    fn error(&self, Figures { error, check, precision, .. }: Figures) {
        match check {
            Check::Failed => self.strong(ERROR, "WRONG", theme::WARNING),
            Check::Inconclusive => self.small(ERROR, 6.0, "inconclusive", theme::TEXT),
            Check::Passed if error.value == 0.0 => return self.strong(ERROR, "0", theme::TEXT),
            Check::Passed => self.strong(ERROR, format!("{:.1e}", error.value), theme::TEXT),
        }
        let under = match check {
            Check::Failed => format!("{:.1e}", error.value),
            Check::Inconclusive => String::new(),
            Check::Passed => format!("{} {}", precision.name().replace(" f16", ""), spread(error)),
        };
        self.small(ERROR, 19.5, under, theme::MUTED);
    }
}

fn spread(figure: Figure) -> String {
    match figure.plus_minus() {
        ..0.0095 => "±1%".into(),
        share => format!("±{}", percent(share)),
    }
}

/// Why a row has no figures, wrapped at the edge of the table.
fn reason(painter: &Painter, why: &str, unit: f32) -> Arc<Galley> {
    let font = FontId::proportional(SMALL_TEXT * unit);
    let mut job = LayoutJob::simple(why.into(), font, Color32::PLACEHOLDER, (WIDTH - TIME) * unit);
    job.wrap.max_rows = REASON_LINES;
    painter.layout_job(job)
}

fn paint(pen: &Pen, row: &Row, time: Scale, energy: Scale) {
    let colour = theme::backend(row.backend);
    pen.strong(NAME, row.backend, colour);
    let figures = match &row.figures {
        Ok(figures) => *figures,
        Err(why) => {
            let colour = if row.is_being_measured { theme::TEXT } else { theme::MUTED };
            return pen.painter.galley(pen.at(TIME, AROUND_REASON), reason(pen.painter, why, pen.unit), colour);
        }
    };
    if row.is_being_measured || row.is_stale {
        let font = FontId::proportional(9.5 * pen.unit);
        let state = if row.is_being_measured { "measuring" } else { "stale" };
        pen.painter.text(pen.at(NAME, 20.0), Align2::LEFT_TOP, state, font, theme::TEXT);
    }
    let mut painter = pen.painter.clone();
    painter.multiply_opacity(if row.is_stale { FADED } else { 1.0 });
    let pen = Pen { painter: &painter, ..*pen };
    pen.figure(TIME, si(figures.seconds.value, "s"), figures.seconds, time, colour);
    pen.figure(ENERGY, figures.energy_source.joules(figures.joules.value), figures.joules, energy, colour);
    pen.error(figures);
    for (line, note) in row.notes.iter().enumerate() {
        pen.small(TIME, FIGURES - 2.0 + NOTE * line as f32, note, theme::MUTED);
    }
}

/// A unit is so many points. Returns the backend whose row was clicked.
pub fn show(ui: &mut Ui, table: &Table, unit: f32) -> Option<Backend> {
    ui.spacing_mut().item_spacing.y = 2.0 * unit;
    let (_, header) = ui.allocate_space(vec2(WIDTH, 13.0) * unit);
    let pen = Pen { painter: ui.painter(), corner: header.min, unit };
    for (x, name) in [(TIME, "Time"), (ENERGY, "Energy"), (ERROR, "Error")] {
        pen.small(x, 0.0, name, theme::MUTED);
    }

    let figures = table.rows.iter().filter_map(|row| row.figures.as_ref().ok());
    let time = Scale::over(figures.clone().map(|figures| figures.seconds.value));
    let energy = Scale::over(figures.map(|figures| figures.joules.value));
    let mut clicked = None;
    for row in &table.rows {
        let height = match &row.figures {
            Ok(_) => FIGURES + NOTE * row.notes.len() as f32,
            Err(why) => 2.0 * AROUND_REASON + reason(ui.painter(), why, unit).size().y / unit,
        };
        let (rect, response) = ui.allocate_exact_size(vec2(WIDTH, height) * unit, Sense::click());
        response
            .widget_info(|| WidgetInfo::selected(WidgetType::RadioButton, true, row.is_running, row.backend.name()));
        let fill = if response.hovered() { theme::RAISED } else { theme::CARD };
        let tint = if row.is_running { 0.16 } else { 0.0 };
        ui.painter().rect_filled(rect, 6.0 * unit, fill.lerp_to_gamma(theme::backend(row.backend), tint));
        paint(&Pen { painter: ui.painter(), corner: rect.min, unit }, row, time, energy);
        if response.on_hover_text(theme::body(&row.tooltip)).clicked() {
            clicked = Some(row.backend);
        }
    }
    clicked
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::app::fonts::Fonts;

    #[test]
    fn a_reason_wraps_once_before_it_is_cut_off() {
        let context = egui::Context::default();
        let _fonts = Fonts::install(&context);
        let sentence = "Off: among the array models, only range-min has work for both matrix multiplies and rays";
        let mut output = context.run_ui(egui::RawInput::default(), |ui| {
            let shape = |why: &str| {
                let galley = reason(ui.painter(), why, 1.3);
                (galley.rows.len(), galley.elided)
            };
            assert_eq!(shape("Not measured"), (1, false));
            assert_eq!(shape(sentence), (2, false));
            assert_eq!(shape(&sentence.repeat(2)), (2, true));
        });
        output.textures_delta.clear();
    }
}
