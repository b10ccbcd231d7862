//! The simulation itself: pan, zoom and orbit, and the messages that appear over it.

use std::time::{Duration, Instant};

use egui::{Align2, Area, Color32, Id, PointerButton, Pos2, Rect, Response, Sense, TextureId, Ui, pos2, vec2};
use glam::{Affine2, UVec2, Vec2};

use super::brush::{Brush, Canvas, Medium};
use super::hand::Hand;
use super::pointer::Pointer;
use super::{how, legend};
use crate::app::theme;
use crate::app::worker::{Command, Status, Worker};
use crate::error::Result;
use crate::models::Touch;
use crate::patterns::inspection::Element;
use crate::scene::Loaded;
use crate::views::{self, Camera, Flat, Picture, Renderer, Tools};

/// News shows for this long, and for longer by each of its letters.
const NEWS_TIME: Duration = Duration::from_secs(3);
const LETTER_TIME: Duration = Duration::from_millis(50);

#[derive(Default)]
pub struct Viewport {
    pub camera: Camera,
    brush: Brush,
    hand: Hand,
    pointer: Pointer,
    opened: u64,
    renderer: Option<(Renderer, TextureId)>,
    /// When the message that the user has closed was posted.
    dismissed: Option<Instant>,
}

/// From the stage's rectangle to the cells. The user's fields have y upwards.
fn onto_lattice(status: &Status) -> Affine2 {
    match status.tools() {
        Tools::FieldBrush { size, .. } => Affine2::from_cols(Vec2::X, Vec2::NEG_Y, Vec2::Y * size[1] as f32),
        _ => status.picture.as_ref().map_or(Affine2::IDENTITY, |picture| picture.onto_lattice()),
    }
}

impl Viewport {
    pub fn new(loaded: &Loaded) -> Self {
        Self { camera: Camera::of(&loaded.settings), ..Self::default() }
    }

    /// Closes the error that is showing, and returns whether there was one.
    pub fn dismiss(&mut self, status: &Status) -> bool {
        let posted = status.message.as_ref().filter(|message| message.1.is_err()).map(|message| message.0);
        posted.is_some() && std::mem::replace(&mut self.dismissed, posted) != posted
    }

    pub fn drawing_time(&self) -> Option<Duration> {
        self.renderer.as_ref()?.0.stopwatch.reading
    }

    pub fn show(&mut self, ui: &mut Ui, status: &Status, worker: &Worker, painter: &mut egui_wgpu::Renderer) {
        let (rect, response) = ui.allocate_exact_size(ui.available_size().max(vec2(1.0, 1.0)), Sense::click_and_drag());
        let tools = status.tools();
        let painting = match tools {
            Tools::Brush { .. } | Tools::FieldBrush { .. } | Tools::SliceBrush { .. } => self.brush.is_held(),
            Tools::Hand(_) => self.hand.is_held(),
            Tools::Pointer(_) => self.pointer.is_held(),
            _ => false,
        };
        // The count runs ahead of the scene while the worker is busy.
        if status.busy.is_none() && std::mem::replace(&mut self.opened, status.opened) != status.opened {
            self.camera = Camera::of(&status.loaded.settings);
        } else if response.double_clicked() && !painting {
            self.camera = Camera::default();
        }
        if let Some(picture) = &status.picture {
            let selects = matches!(tools, Tools::Array { takes_range: true, .. });
            self.steer(ui, &response, picture.has_depth(&status.loaded.settings) && !painting, painting || selects);
            let pixels = (rect.size() * ui.pixels_per_point()).round();
            match self.draw(picture, [pixels.x as u32, pixels.y as u32], status, painter) {
                Ok(texture) => {
                    _ = ui.painter().image(
                        texture,
                        rect,
                        Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)),
                        Color32::WHITE,
                    )
                }
                Err(error) => {
                    _ = ui.painter().text(
                        rect.center(),
                        Align2::CENTER_CENTER,
                        error,
                        theme::strong(14.0),
                        theme::WARNING,
                    )
                }
            }
            legend::show(ui, rect, picture, status);
            self.offer_tools(ui, &response, status, worker);
            if let Some(inspecting) = &status.inspecting {
                let clicked = response.interact_pointer_pos().filter(|_| response.clicked() && !painting);
                clicked
                    .and_then(|at| self.element_at(ui, rect, at, status))
                    .into_iter()
                    .for_each(|element| worker.send(Command::Inspect(element)));
                inspecting.element().into_iter().for_each(|element| self.mark(ui, rect, element, status));
            }
        }
        if ui.input(|input| !input.raw.hovered_files.is_empty()) {
            ui.painter().rect_filled(rect, 0, theme::STAGE.gamma_multiply(0.8));
            ui.painter().text(rect.center(), Align2::CENTER_CENTER, "Drop to open", theme::strong(24.0), theme::TEXT);
        }
        self.message(ui, rect, status);
    }

    /// Nodes are picked by the pointer, which knows what is under it.
    fn element_at(&self, ui: &Ui, stage: Rect, at: Pos2, status: &Status) -> Option<Element> {
        let points = Vec2::new(stage.width(), stage.height());
        let in_world = |view: Flat| {
            view.centre + Vec2::new(at.x - stage.center().x, at.y - stage.center().y) / view.pixels_per_unit
        };
        match status.tools() {
            Tools::Brush { size, .. } | Tools::FieldBrush { size, .. } => {
                let size = UVec2::from(size).as_vec2();
                let place = onto_lattice(status).transform_point2(in_world(self.camera.flat(size, points, 1.0)));
                (place.cmpge(Vec2::ZERO).all() && place.cmplt(size).all()).then(|| Element::Cell(place.as_uvec2()))
            }
            Tools::Array { count, .. } => {
                Some(Element::Index((in_world(self.camera.bars(count, points)).x as u32).min(count.max(1) - 1)))
            }
            Tools::Hand(_) | Tools::PickBody => {
                let pixel = (at - stage.min) * ui.pixels_per_point();
                let (renderer, _) = self.renderer.as_ref()?;
                renderer.particle_at([pixel.x as u32, pixel.y as u32], 24).ok()?.map(Element::Index)
            }
            Tools::SliceBrush { size, .. } => {
                let pointer = Vec2::new(at.x - stage.center().x, at.y - stage.center().y);
                let place =
                    in_world(views::view_of_slice(&self.camera, size, &status.loaded.settings, points, pointer));
                Some(Element::Cell(Vec2::new(place.x, size[1] as f32 - place.y).as_uvec2()))
            }
            Tools::Pointer(_) | Tools::None => None,
        }
    }

    /// Particles and nodes are pointed out by their own pictures.
    fn mark(&mut self, ui: &Ui, stage: Rect, element: Element, status: &Status) {
        let points = Vec2::new(stage.width(), stage.height());
        let on_stage = |view: Flat, place: Vec2| {
            stage.center() + egui::Vec2::from(((place - view.centre) * view.pixels_per_unit).to_array())
        };
        match (status.tools(), element) {
            (Tools::Brush { size, .. } | Tools::FieldBrush { size, .. }, Element::Cell(cell)) => {
                let view = self.camera.flat(UVec2::from(size).as_vec2(), points, 1.0);
                how::ring(
                    ui,
                    stage,
                    on_stage(view, onto_lattice(status).inverse().transform_point2(cell.as_vec2() + 0.5)),
                );
            }
            (Tools::Array { count, .. }, Element::Index(place)) => {
                let x = on_stage(self.camera.bars(count, points), Vec2::splat(place as f32 + 0.5)).x;
                ui.painter_at(stage).vline(x, stage.y_range(), (1.5, theme::OWN));
            }
            (Tools::PickBody, Element::Index(body)) => self.camera.picked = body,
            _ => {}
        }
    }

    fn offer_tools(&mut self, ui: &Ui, response: &Response, status: &Status, worker: &Worker) {
        let rect = response.rect;
        let points = Vec2::new(rect.width(), rect.height());
        let Some((renderer, _)) = &self.renderer else { return };
        match status.tools() {
            Tools::None | Tools::Array { takes_range: false, .. } => {}
            Tools::Brush { size, scenery } => {
                let view = self.camera.flat(UVec2::from(size).as_vec2(), points, 1.0);
                self.brush.show(
                    ui,
                    response,
                    &view,
                    Canvas { scenery, medium: Medium::Cells, slice: 0.0, onto_lattice: onto_lattice(status) },
                    worker,
                );
            }
            Tools::FieldBrush { size, names } => {
                let view = self.camera.flat(UVec2::from(size).as_vec2(), points, 1.0);
                let medium = Medium::of_fields(names, &status.loaded.settings);
                self.brush.show(
                    ui,
                    response,
                    &view,
                    Canvas { scenery: None, medium, slice: 0.0, onto_lattice: Affine2::IDENTITY },
                    worker,
                );
            }
            Tools::SliceBrush { size, names } => {
                let settings = &status.loaded.settings;
                let pointer =
                    response.interact_pointer_pos().or(response.hover_pos()).unwrap_or(rect.center()) - rect.center();
                let view = views::view_of_slice(&self.camera, size, settings, points, Vec2::new(pointer.x, pointer.y));
                let medium = Medium::of_fields(names, settings);
                let canvas =
                    Canvas { scenery: None, medium, slice: views::slice(settings), onto_lattice: Affine2::IDENTITY };
                self.brush.show(ui, response, &view, canvas, worker);
            }
            Tools::Hand(spheres) => self.hand.show(ui, response, spheres, &self.camera, renderer, worker),
            Tools::Pointer(nodes) => self.pointer.show(ui, response, nodes, &mut self.camera, status, worker),
            Tools::Array { count, takes_range: true } => {
                if response.dragged_by(PointerButton::Primary)
                    && response.drag_delta().x != 0.0
                    && let Some(from) = ui.input(|input| input.pointer.press_origin())
                    && let Some(to) = response.interact_pointer_pos()
                {
                    let view = self.camera.bars(count, points);
                    let ends = [from, to].map(|at| view.centre.x + (at.x - rect.center().x) / view.pixels_per_unit);
                    worker.send(Command::Touch(Touch::Span(ends)));
                }
            }
            Tools::PickBody => {
                if response.clicked()
                    && let Some(pixel) =
                        response.interact_pointer_pos().map(|at| (at - rect.min) * ui.pixels_per_point())
                    && let Ok(Some(body)) = renderer.particle_at([pixel.x as u32, pixel.y as u32], 24)
                {
                    self.camera.picked = body;
                }
            }
        }
    }

    fn steer(&mut self, ui: &Ui, response: &Response, orbits: bool, painting: bool) {
        let in_heights = |offset: egui::Vec2| Vec2::new(offset.x, offset.y) / response.rect.height();
        if orbits && response.dragged_by(PointerButton::Primary) && !ui.input(|input| input.modifiers.shift) {
            self.camera.orbit(in_heights(response.drag_delta()));
        } else if !(painting && response.dragged_by(PointerButton::Primary)) {
            self.camera.pan(in_heights(response.drag_delta()));
        }
        if let Some(pointer) = response.hover_pos() {
            let factor = ui.input(|input| input.zoom_delta() * (input.smooth_scroll_delta.y / 250.0).exp());
            self.camera.zoom(factor, in_heights(pointer - response.rect.center()));
        }
    }

    fn draw(
        &mut self,
        picture: &Picture,
        size: [u32; 2],
        status: &Status,
        painter: &mut egui_wgpu::Renderer,
    ) -> Result<TextureId> {
        let gpu = status.machine.gpu()?;
        let size = size.map(|side| side.clamp(1, gpu.caps.limits.max_texture_dimension_2d));
        if let Some((_, texture)) = self.renderer.take_if(|(renderer, _)| renderer.size() != size) {
            painter.free_texture(&texture);
        }
        let (renderer, texture) = match &mut self.renderer {
            Some(made) => made,
            None => {
                let renderer = Renderer::new(gpu, size)?;
                let texture = painter.register_native_texture(&gpu.device, &renderer.target, wgpu::FilterMode::Nearest);
                self.renderer.insert((renderer, texture))
            }
        };
        renderer.draw(&**picture, &self.camera, &status.loaded.settings)?;
        Ok(*texture)
    }

    fn message(&mut self, ui: &Ui, stage: Rect, status: &Status) {
        let message = status.message.as_ref().filter(|(posted, message)| {
            self.dismissed != Some(*posted)
                && message.as_ref().map_or(true, |news| posted.elapsed() < NEWS_TIME + LETTER_TIME * news.len() as u32)
        });
        // Most work is done before anyone could read about it.
        let busy = ui.ctx().animate_bool_with_time(Id::new("busy"), status.busy.is_some(), 0.4) > 0.9;
        let busy = status.busy.filter(|_| busy);
        if message.is_none() && busy.is_none() {
            return;
        }
        let area = Area::new(Id::new("message"))
            .order(egui::Order::Tooltip)
            .pivot(Align2::CENTER_TOP)
            .fixed_pos(stage.center_top() + vec2(0.0, 52.0));
        area.show(ui.ctx(), |ui| {
            ui.set_max_width((stage.width() - 60.0).clamp(100.0, 620.0));
            theme::card().stroke((1.0, theme::RAISED)).show(ui, |ui| match message {
                Some((_, Ok(news))) => _ = ui.label(theme::body(news)),
                Some((posted, Err(error))) => {
                    ui.label(theme::prose(&error.to_string(), 13.0, theme::WARNING));
                    if ui.button("Close").clicked() {
                        self.dismissed = Some(*posted);
                    }
                }
                None => _ = ui.horizontal(|ui| (ui.spinner(), ui.label(format!("{}…", busy.unwrap_or_default())))),
            });
        });
    }
}
