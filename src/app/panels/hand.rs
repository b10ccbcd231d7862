//! Picking, stirring, pushing and pulling particles.

use egui::{Key, PointerButton, Pos2, Response, Slider, Stroke, Ui};
use glam::Vec2;

use super::toolbar;
use crate::app::theme;
use crate::app::worker::{Command, Worker};
use crate::models::Touch;
use crate::views::{Camera, Handling, Renderer, Spheres, line_of_sight, point_at_depth};

#[derive(Debug, Clone, Copy, PartialEq)]
enum Tool {
    Move,
    Stir,
    Push,
    Pull,
}

/// An atom that is being pulled.
#[derive(Clone, Copy)]
struct Grip {
    atom: u32,
    /// In front of the eye, at which the pointer then moves.
    depth: f32,
}

impl Grip {
    fn at(renderer: &Renderer, pixel: [u32; 2]) -> Option<Self> {
        Some(Self { atom: renderer.particle_at(pixel, 0).ok()??, depth: renderer.depth_at(pixel).ok()?? })
    }
}

fn vector(on_screen: egui::Vec2) -> Vec2 {
    Vec2::new(on_screen.x, on_screen.y)
}

pub struct Hand {
    tool: Tool,
    /// In points on the stage.
    radius: f32,
    grip: Option<Grip>,
}

impl Default for Hand {
    fn default() -> Self {
        Self { tool: Tool::Move, radius: 50.0, grip: None }
    }
}

impl Hand {
    /// Whether the first button acts on the particles, and so must not move the view.
    pub fn is_held(&self) -> bool {
        self.tool != Tool::Move
    }

    pub fn show(
        &mut self,
        ui: &Ui,
        stage: &Response,
        spheres: &Spheres,
        camera: &Camera,
        renderer: &Renderer,
        worker: &Worker,
    ) {
        let tools: &[_] = match spheres.handling {
            Handling::Stirs => {
                &[(Tool::Move, "Move", Key::M), (Tool::Stir, "Stir", Key::B), (Tool::Push, "Push", Key::E)]
            }
            Handling::Pulls => &[(Tool::Move, "Move", Key::M), (Tool::Pull, "Pull", Key::B)],
        };
        if tools.iter().all(|&(tool, ..)| tool != self.tool) {
            self.tool = Tool::Move;
        }
        toolbar::show(ui, stage.rect.left_top(), &mut self.tool, tools, |ui, tool| {
            match (tool, spheres.particles.picked) {
                (Tool::Move, None) => _ = ui.label(theme::small("Click a particle to see its neighbours ")),
                (Tool::Move, Some(id)) => {
                    _ = ui.label(theme::small(format!("Particle {} and its neighbours ", id + 1)))
                }
                (Tool::Pull, _) => _ = ui.label(theme::small("Drag an atom to pull it ")),
                _ => _ = ui.add(Slider::new(&mut self.radius, 10.0..=300.0).logarithmic(true).show_value(false)),
            }
        });
        let down =
            stage.is_pointer_button_down_on() && ui.input(|input| input.pointer.button_down(PointerButton::Primary));
        if self.grip.take_if(|_| !down || self.tool != Tool::Pull).is_some() {
            worker.send(Command::Touch(Touch::LetGo));
        }
        let Some(pointer) = stage.interact_pointer_pos().or(stage.hover_pos()) else { return };
        let pixel = (pointer - stage.rect.min) * ui.pixels_per_point();
        let pixel = [pixel.x as u32, pixel.y as u32];
        let points = vector(stage.rect.size());
        let size = spheres.particles.space.size;
        if self.tool == Tool::Pull {
            self.grip = self.grip.or_else(|| down.then(|| Grip::at(renderer, pixel)).flatten());
            if let Some(Grip { atom, depth }) = self.grip {
                let target = point_at_depth(camera, size, points, vector(pointer - stage.rect.center()), depth);
                worker.send(Command::Touch(Touch::Pull { atom, target }));
                ui.painter_at(stage.rect).circle_stroke(pointer, 9.0, Stroke::new(1.5, theme::TEXT));
            }
            return;
        } else if !self.is_held() {
            if stage.clicked()
                && let Ok(picked) = renderer.particle_at(pixel, 0)
            {
                worker.send(Command::Touch(Touch::Pick(picked.filter(|_| picked != spheres.particles.picked))));
            }
            return;
        }
        ui.painter_at(stage.rect).circle_stroke(
            pointer,
            self.radius,
            Stroke::new(1.2, theme::TEXT.gamma_multiply(0.7)),
        );
        let sight = |point: Pos2| line_of_sight(camera, size, points, vector(point - stage.rect.center()));
        let [origin, direction] = sight(pointer);
        let moved = stage.drag_delta();
        if down && (self.tool == Tool::Push || moved != egui::Vec2::ZERO) {
            let radius = sight(pointer + egui::vec2(self.radius, 0.0))[0].distance(origin);
            let along = (self.tool == Tool::Stir).then(|| origin - sight(pointer - moved)[0]);
            worker.send(Command::Touch(Touch::Stir { origin, direction, radius, along }));
        }
    }
}
