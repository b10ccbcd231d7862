//! Large figures over the stage, for the back of a room.

use egui::{Align2, Area, Color32, FontId, Id, Label, RichText, Ui, vec2};

use super::instruments;
use crate::app::theme;
use crate::app::worker::Status;
use crate::measure::energy::Meter;
use crate::measure::units::si;

/// With a `caption`, it also says what the scene is about.
pub fn show(ui: &Ui, status: &Status, meter: &Meter, caption: bool) {
    let (stage, backend, colour) = (ui.max_rect(), status.backend, theme::backend(status.backend));
    // Sizes follow the height of the picture.
    let unit = (stage.height() / 720.0).min(stage.width() / 1100.0).clamp(0.7, 3.0);
    let place = |name: &str, corner: Align2, contents: &dyn Fn(&mut Ui)| {
        let area = Area::new(Id::unique(name)).pivot(corner).fixed_pos(corner.pos_in_rect(&stage.shrink(18.0 * unit)));
        area.interactable(false).fade_in(false).show(ui.ctx(), |ui| {
            theme::card()
                .fill(theme::STAGE.gamma_multiply(0.82))
                .corner_radius(12)
                .inner_margin(14.0 * unit)
                .show(ui, contents);
        });
    };
    place("title", Align2::LEFT_TOP, &|ui| {
        ui.add(Label::new(RichText::new(status.scene.title()).font(theme::strong(28.0 * unit))).extend());
        if caption {
            ui.set_max_width(330.0 * unit);
            ui.label(RichText::new(status.scene.about()).size(15.0 * unit).color(theme::MUTED));
        }
    });
    let figures = status.history.figures.get(&backend);
    let time = figures.map(|figures| si(figures.step_seconds, "s"));
    let energy = instruments::metered(status, meter.source(backend)).map(instruments::step_joules);
    let error = status.findings.audit.map(|audit| instruments::error(&audit.difference));
    place("figures", Align2::CENTER_BOTTOM, &|ui| {
        let figure = |ui: &mut Ui, width: f32, text: Option<&str>, under: &str, colour: Color32| {
            let rect = ui.allocate_space(vec2(width, 66.0) * unit).1;
            let painter = ui.painter_at(rect);
            painter.text(rect.left_top(), Align2::LEFT_TOP, text.unwrap_or("–"), theme::strong(38.0 * unit), colour);
            painter.text(
                rect.left_bottom(),
                Align2::LEFT_BOTTOM,
                under,
                FontId::proportional(14.0 * unit),
                theme::MUTED,
            );
        };
        let software =
            backend != crate::patterns::Backend::Cpu && status.machine.gpu().is_ok_and(|gpu| gpu.caps.software());
        let path = if software { "software adapter".into() } else { status.machine.path(backend).unwrap_or_default() };
        ui.horizontal(|ui| {
            figure(ui, 220.0, Some(backend.name()), &path, colour);
            figure(ui, 180.0, time.as_deref(), "a step", theme::TEXT);
            figure(ui, 200.0, energy.as_deref(), &format!("a step, by {}", meter.source(backend).name()), theme::TEXT);
            figure(ui, 130.0, error.as_deref(), "error", theme::TEXT);
        });
        if let Some(profile) = &status.history.profile {
            let stages = profile.shares().into_iter().map(|(stage, share)| (stage.name(), share, theme::stage(stage)));
            super::charts::bar(ui, [ui.min_rect().width(), 7.0 * unit], &Vec::from_iter(stages), 1.0);
        }
    });
}
