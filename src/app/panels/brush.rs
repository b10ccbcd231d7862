//! Painting, erasing and pasting on a lattice; and walls, wind and lamps where it has them.

use egui::{DragValue, Event, Key, PointerButton, Pos2, Response, Slider, Stroke, Ui};
use glam::Vec2;

use super::toolbar;
use crate::app::theme;
use crate::app::worker::{Command, Worker};
use crate::models::{Touch, WIND_DIRECTION};
use crate::settings::Settings;
use crate::views::{Flat, Scenery, shown_field};

#[derive(Debug, Clone, Copy, PartialEq, Default)]
enum Tool {
    #[default]
    Move,
    Paint,
    Erase,
    Wall,
    Wind,
    Carry,
}

/// In points: how near the pointer must be to take a lamp, and the shortest piece of wall.
const GRIP: f32 = 28.0;
const SHORTEST_WALL: f32 = 6.0;

impl Tool {
    fn has_radius(self) -> bool {
        matches!(self, Self::Paint | Self::Erase)
    }
}

/// For the value that a field is given.
pub fn value_box(value: &mut f32) -> DragValue<'_> {
    DragValue::new(value).speed(0.01).range(-1e30..=1e30)
}

#[derive(Clone, Copy, PartialEq)]
pub enum Medium {
    Cells,
    /// One of the user's fields.
    Field(usize),
    /// It is stirred rather than painted.
    Fluid,
}

impl Medium {
    pub fn of_fields(names: &[String], settings: &Settings) -> Self {
        if names.is_empty() { Self::Fluid } else { Self::Field(shown_field(names, settings)) }
    }
}

/// What is being painted on.
#[derive(Clone, Copy)]
pub struct Canvas {
    pub scenery: Option<Scenery>,
    pub medium: Medium,
    /// In a world with depth, how far through it, from 0 to 1.
    pub slice: f32,
    pub onto_lattice: glam::Affine2,
}

pub struct Brush {
    tool: Tool,
    /// In cells.
    radius: f32,
    /// What a field is given.
    value: f32,
    /// Where the stroke in hand has got to.
    last: Option<Vec2>,
}

impl Default for Brush {
    fn default() -> Self {
        Self { tool: Tool::default(), radius: 12.0, value: 1.0, last: None }
    }
}

impl Brush {
    /// Whether the first button paints, and so must not move the view.
    pub fn is_held(&self) -> bool {
        self.tool != Tool::Move
    }

    /// `view` maps the world to points on the stage.
    pub fn show(&mut self, ui: &Ui, stage: &Response, view: &Flat, canvas: Canvas, worker: &Worker) {
        self.toolbar(ui, stage.rect.left_top(), canvas);
        let in_world = |point: Pos2| {
            let from_middle = Vec2::from(<[f32; 2]>::from(point - stage.rect.center()));
            canvas.onto_lattice.transform_point2(view.centre + from_middle / view.pixels_per_unit)
        };
        let pasted = ui.input(|input| {
            input.events.iter().find_map(|event| if let Event::Paste(text) = event { Some(text.clone()) } else { None })
        });
        if let Some(text) = pasted.filter(|_| !ui.ctx().text_edit_focused()) {
            worker.send(Command::Paste(text, in_world(stage.hover_pos().unwrap_or(stage.rect.center())).into()));
        }
        if let Some(pointer) = stage.hover_pos().filter(|_| self.tool.has_radius()) {
            let outline = Stroke::new(1.2, theme::TEXT.gamma_multiply(0.7));
            ui.painter_at(stage.rect).circle_stroke(pointer, (self.radius * view.pixels_per_unit).max(2.0), outline);
        }
        let down = stage.clicked()
            || stage.is_pointer_button_down_on() && ui.input(|input| input.pointer.button_down(PointerButton::Primary));
        let now = stage.interact_pointer_pos().filter(|_| down && self.is_held()).map(in_world);
        let Some(to) = now else { return self.last = None };
        let from = self.last.unwrap_or(to);
        let moved = now != self.last;
        let command = match self.tool {
            Tool::Carry => Command::Touch(Touch::Carry { from, to, radius: GRIP / view.pixels_per_unit }),
            Tool::Wall | Tool::Wind if from.distance(to) < (SHORTEST_WALL / view.pixels_per_unit).max(1.0) => {
                return self.last = Some(from);
            }
            Tool::Wall => Command::Touch(Touch::Wall { from, to }),
            Tool::Wind => {
                let start = ui.input(|input| input.pointer.press_origin()).map_or(from, in_world);
                Command::Edit(&WIND_DIRECTION.key, f64::from(-(to - start).to_angle().to_degrees().round()).into())
            }
            _ if !moved => return,
            _ if canvas.medium == Medium::Fluid => {
                Command::Touch(Touch::Drag { from, to, radius: self.radius, slice: canvas.slice })
            }
            tool if let Medium::Field(field) = canvas.medium => {
                let value = if tool == Tool::Erase { 0.0 } else { self.value };
                Command::Touch(Touch::Paint { from, to, radius: self.radius, slice: canvas.slice, field, value })
            }
            tool => {
                let from = from.into();
                let to = to.into();
                let erase = tool == Tool::Erase;
                Command::Touch(Touch::Stroke { from, to, radius: self.radius, erase })
            }
        };
        worker.send(command);
        self.last = now;
    }

    fn toolbar(&mut self, ui: &Ui, corner: Pos2, Canvas { scenery, medium, .. }: Canvas) {
        let (paint, more): (_, &[_]) = match scenery {
            None => ("Paint", &[]),
            Some(Scenery::Fire { .. }) => ("Light", &[(Tool::Wall, "Firebreak", Key::W), (Tool::Wind, "Wind", Key::T)]),
            Some(Scenery::Lamps { .. }) => ("Sow", &[(Tool::Wall, "Wall", Key::W), (Tool::Carry, "Lamp", Key::T)]),
        };
        let tools = [(Tool::Move, "Move", Key::M), (Tool::Paint, paint, Key::B), (Tool::Erase, "Erase", Key::E)];
        let stirring = [tools[0], (Tool::Paint, "Stir", Key::B)];
        let tools = if medium == Medium::Fluid { stirring.into() } else { [&tools, more].concat() };
        if !tools.iter().any(|tool| tool.0 == self.tool) {
            self.tool = Tool::Move;
        }
        toolbar::show(ui, corner, &mut self.tool, &tools, |ui, tool| {
            if let Some(Scenery::Fire { direction }) = scenery {
                let middle = ui.allocate_space([26.0, 20.0].into()).1.center();
                let half = 9.0 * egui::vec2(direction.x, direction.y);
                ui.painter().arrow(middle - half, 2.0 * half, Stroke::new(1.8, theme::TEXT));
            }
            if tool.has_radius() {
                ui.add(Slider::new(&mut self.radius, 0.5..=128.0).logarithmic(true).max_decimals(1).prefix("radius "));
            }
            if tool == Tool::Paint && matches!(medium, Medium::Field(_)) {
                ui.add(value_box(&mut self.value).prefix("value "));
            }
        });
    }
}
