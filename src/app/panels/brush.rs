//! Painting, erasing and pasting on a lattice.

use egui::{Event, Key, PointerButton, Pos2, Response, Slider, Stroke, Ui};
use glam::Vec2;

use super::toolbar;
use crate::app::theme;
use crate::app::worker::{Command, Worker};
use crate::models::Touch;
use crate::render::Flat;

#[derive(Debug, Clone, Copy, PartialEq, Default)]
enum Tool {
    #[default]
    Move,
    Paint,
    Erase,
}

pub struct Brush {
    tool: Tool,
    /// In cells.
    radius: f32,
    /// Where the stroke in hand has got to.
    last: Option<Vec2>,
}

impl Default for Brush {
    fn default() -> Self {
        Self { tool: Tool::default(), radius: 12.0, last: None }
    }
}

impl Brush {
    /// Whether the first button paints, and so must not move the view.
    pub fn is_held(&self) -> bool {
        self.tool != Tool::Move
    }

    /// `view` maps the world to points on the stage.
    pub fn show(&mut self, ui: &Ui, stage: &Response, view: &Flat, worker: &Worker) {
        self.toolbar(ui, stage.rect.left_top());
        let in_world = |point: Pos2| {
            view.centre + Vec2::from(<[f32; 2]>::from(point - stage.rect.center())) / view.pixels_per_unit
        };
        let pasted = ui.input(|input| {
            input.events.iter().find_map(|event| if let Event::Paste(text) = event { Some(text.clone()) } else { None })
        });
        if let Some(text) = pasted.filter(|_| !ui.ctx().text_edit_focused()) {
            worker.send(Command::Paste(text, in_world(stage.hover_pos().unwrap_or(stage.rect.center())).into()));
        }
        if let Some(pointer) = stage.hover_pos().filter(|_| self.is_held()) {
            let outline = Stroke::new(1.2, theme::TEXT.gamma_multiply(0.7));
            ui.painter_at(stage.rect).circle_stroke(pointer, (self.radius * view.pixels_per_unit).max(2.0), outline);
        }
        let down = stage.clicked()
            || stage.is_pointer_button_down_on() && ui.input(|input| input.pointer.button_down(PointerButton::Primary));
        let now = stage.interact_pointer_pos().filter(|_| down && self.is_held()).map(in_world);
        if let Some(to) = now.filter(|_| now != self.last) {
            let (from, erase) = (self.last.unwrap_or(to).into(), self.tool == Tool::Erase);
            worker.send(Command::Touch(Touch::Stroke { from, to: to.into(), radius: self.radius, erase }));
        }
        self.last = now;
    }

    fn toolbar(&mut self, ui: &Ui, corner: Pos2) {
        let tools = [(Tool::Move, "Move", Key::M), (Tool::Paint, "Paint", Key::B), (Tool::Erase, "Erase", Key::E)];
        toolbar::show(ui, corner, &mut self.tool, &tools, |ui, tool| {
            if tool != Tool::Move {
                ui.add(Slider::new(&mut self.radius, 0.5..=128.0).logarithmic(true).max_decimals(1).prefix("radius "));
            }
        });
    }
}
