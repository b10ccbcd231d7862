//! Play, pause, single step, reset and speed.

use egui::{Align, Button, DragValue, Layout, RichText, Slider, SliderClamping, Ui};

use crate::app::theme;
use crate::app::worker::{Command, Status, Worker};
use crate::scene::SPEED;
use crate::units::grouped;

const USUAL_SPEED: f64 = 60.0;
const SPEEDS: std::ops::RangeInclusive<f64> = 0.2..=10_000.0;
/// In points. Where the slider's track would cover the count of steps, only its number is left.
const ROOM_FOR_THE_REST: f32 = 1040.0;
const SHORTEST_TRACK: f32 = 60.0;

/// `rest` fills what is left, from the right.
pub fn show(ui: &mut Ui, status: &Status, worker: &Worker, rest: impl FnOnce(&mut Ui)) {
    ui.horizontal(|ui| {
        let play = match (status.playing, status.finished) {
            (true, _) => "Pause",
            (false, true) => "Replay",
            (false, false) => "Play",
        };
        for (label, key, command) in [
            (play, "Space", Command::PlayOrPause),
            ("Step", "Full stop", Command::Step),
            ("Reset", "R", Command::Reset),
        ] {
            if ui.add(Button::new(label).min_size([62.0, 26.0].into())).on_hover_text(key).clicked() {
                worker.send(command);
            }
        }
        ui.add_space(6.0);
        let speed = status.loaded.speed();
        let mut limit = if speed > 0.0 { speed } else { USUAL_SPEED };
        let mut unlimited = speed == 0.0;
        let track = (ui.available_width() - ROOM_FOR_THE_REST).min(170.0);
        ui.spacing_mut().slider_width = track;
        let control = if track < SHORTEST_TRACK {
            let per_point = 0.02 * limit;
            let number = DragValue::new(&mut limit).range(SPEEDS).clamp_existing_to_range(false).speed(per_point);
            ui.add_enabled(!unlimited, number.max_decimals(1).suffix(" /s"))
        } else {
            let slider = Slider::new(&mut limit, SPEEDS).logarithmic(true).clamping(SliderClamping::Edits);
            ui.add_enabled(!unlimited, slider.max_decimals(1).suffix(" /s"))
        };
        let slid = control.on_hover_text("Steps per second").changed();
        if ui.checkbox(&mut unlimited, "Maximum speed").changed() || slid {
            worker.send(Command::Edit(&SPEED.key, if unlimited { 0.0 } else { limit }.into()));
        }
        ui.label(RichText::new(format!("step {}", grouped(status.step))).color(theme::MUTED));
        ui.with_layout(Layout::right_to_left(Align::Center), rest);
    });
}
