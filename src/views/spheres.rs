//! Particles: spheres, their trails, the picked particle's neighbours, and the structure of the search.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::{COLOUR_BY, Camera, Caption, Column, Drawing, Tools, View, has_overlay};
use crate::error::Result;
use crate::gpu::{Array, Shader, tuned};
use crate::patterns::neighbours::{DeviceParticles, Structure};
use crate::settings::{Setting, Settings};

pub const COLOUR: Setting<String> = Setting::choice(
    "view.colour",
    &["speed", "type", "neighbours", "heading"],
    "What colour shows. A grain's type is its size. Each model has its default.",
)
.of_view();
pub const CUT: Setting<f64> =
    Setting::number("view.cut", 0.0..=1.0, "The share of the box, along z, that is cut away.")
        .default(0.0)
        .of_view()
        .slider(0.0, 1.0);
pub const TRAILS: Setting<bool> =
    Setting::flag("view.trails", "Whether particles leave trails.").default(false).of_view();

/// The positions in a trail, and the most particles that have one.
const TRAIL_POINTS: u32 = 24;
const MOST_TRAILS: u32 = 1 << 16;
/// A search structure is drawn with a box for so many particles, within these bounds. More would hide them.
const PARTICLES_PER_BOX: u32 = 32;
const BOXES: [u32; 2] = [16, 1024];

/// Where some particles have been: a ring of positions.
struct Trails {
    points: Array,
    count: u32,
    /// The step of the newest position, and how many there have been.
    step: u32,
    written: u32,
}

pub struct Spheres {
    pub particles: DeviceParticles,
    /// The radius of all or, if they are `sized` by their tags, a typical one.
    pub radius: f32,
    pub sized: bool,
    /// These take the middle of the palette.
    pub typical_speed: f32,
    pub typical_neighbours: f32,
    /// Of the file that the particles came from.
    pub columns: Arc<[Column]>,
    pub handling: Handling,
}

/// What the pointer can do to particles, besides picking one.
#[derive(Clone, Copy, PartialEq)]
pub enum Handling {
    Stirs,
    Pulls,
}

/// The choices of `view.colour`, in the order of the shader's cases.
#[derive(Clone, Copy, PartialEq)]
enum Colouring {
    Speed,
    Type,
    Neighbours,
    Heading,
}

impl Colouring {
    fn of(settings: &Settings) -> Self {
        match settings.look_up(&COLOUR).as_deref() {
            Some("type") => Self::Type,
            Some("neighbours") => Self::Neighbours,
            Some("heading") => Self::Heading,
            _ => Self::Speed,
        }
    }
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Shown {
    extent: Vec3,
    count: u32,
    cell_sides: Vec3,
    radius: f32,
    typical: f32,
    cut: f32,
    colouring: u32,
    has_picked: u32,
}

#[cfg(test)]
crate::gpu::shared::shared!(shown_matches_wgsl: Shown as Shown in "views/particles" {
    extent, count, cell_sides, radius, typical, cut, colouring, has_picked
});

impl Spheres {
    fn column(&self, settings: &Settings) -> Option<&Column> {
        let name = settings.look_up(&COLOUR_BY)?;
        self.columns.iter().find(|column| column.name == name)
    }

    pub(super) fn shown(&self, settings: &Settings) -> Shown {
        let particles = &self.particles;
        let colouring = Colouring::of(settings);
        let cut_away = settings.look_up(&CUT).unwrap_or_default() as f32;
        Shown {
            extent: particles.space.size,
            count: particles.count,
            cell_sides: match &particles.structure {
                Some(Structure::Grid(cells, span)) => *span / cells.as_vec3(),
                _ => Vec3::ZERO,
            },
            radius: self.radius,
            typical: if colouring == Colouring::Neighbours { self.typical_neighbours } else { self.typical_speed },
            cut: if cut_away > 0.0 { particles.space.size.z * (1.0 - cut_away) } else { f32::MAX },
            colouring: colouring as u32,
            has_picked: particles.picked.is_some().into(),
        }
    }

    fn draw_trails(&self, drawing: &mut Drawing, lines: Shader, earlier: Option<Trails>) -> Result<()> {
        let step = self.particles.step;
        let count = self.particles.count.min(MOST_TRAILS);
        let mut trails = match earlier {
            Some(trails) if trails.count == count && trails.step <= step => trails,
            _ => {
                let points = drawing.gpu().array::<[f32; 4]>("trails", (count * TRAIL_POINTS) as usize)?;
                Trails { points, count, step, written: 1 }
            }
        };
        trails.written += u32::from(trails.step != step);
        trails.step = step;
        let lines = lines.bind("trails", &trails.points);
        let job = [count, trails.written, 0, 0];
        drawing.pass.each(&lines.kernel("extend_trails")?, count, &job);
        drawing.pass.each(&lines.kernel("draw_trails")?, count * (TRAIL_POINTS - 1), &job);
        drawing.keep(trails);
        Ok(())
    }

    /// A power of two. A grid's lines lie on the faces, where they hide nothing.
    fn most_boxes(&self) -> u32 {
        match self.particles.structure {
            Some(Structure::Grid(..)) => BOXES[1],
            _ => (self.particles.count / PARTICLES_PER_BOX).next_power_of_two().clamp(BOXES[0], BOXES[1]),
        }
    }

    fn draw_structure(&self, drawing: &mut Drawing, lines: Shader, structure: &Structure) -> Result<()> {
        let (kind, source, level_length, level_boxes) = match structure {
            Structure::Grid(..) => ("grid", &self.particles.positions, 0.0, 0),
            Structure::Tiles(anchors) => ("tiles", anchors, 0.0, 0),
            Structure::Tree(nodes, length) => ("tree", nodes, *length, 0),
            Structure::Boxes(boxes, count) => ("boxes", boxes, 0.0, *count),
        };
        let lines = lines.define("structure", kind).bind("source", source);
        let job = [0, 0, level_length.to_bits(), level_boxes];
        drawing.pass.each(&lines.kernel("draw_structure")?, 12 * self.most_boxes(), &job);
        Ok(())
    }
}

impl View for Spheres {
    fn draw(&self, drawing: &mut Drawing) -> Result<Shader> {
        let particles = &self.particles;
        drawing.look_through(&drawing.camera.perspective(particles.space.size, drawing.pixels()));
        let threads = tuned("splat_threads", 128);
        let shader = drawing
            .shader("spheres", &self.shown(drawing.settings))?
            .define("SPLAT_THREADS", threads)
            .define("sized", self.sized)
            .define("TRAIL_POINTS", TRAIL_POINTS)
            .define("MOST_BOXES", self.most_boxes())
            .bind("positions", &particles.positions)
            .bind("velocities", &particles.velocities)
            .bind("census", &particles.census)
            .bind("chosen", &particles.chosen);
        let shader = match self.column(drawing.settings) {
            Some(column) => shader.define("by_column", true).bind("shares", &column.shares(drawing.gpu())?),
            None => shader.define("by_column", false),
        };
        drawing.clear_canvas();
        let splat = shader.kernel("splat")?;
        let chosen = particles.picked.map_or(0, |_| (particles.chosen.bytes() / 4) as u32);
        for naming in [0u32, 1] {
            for (lifted, count) in [(0, particles.count), (1, chosen)] {
                // The fewer the spheres, the larger they look, and a workgroup draws its large ones in turn.
                let share = (count / tuned("splat_groups", 4096)).clamp(1, threads);
                drawing.pass.run(&splat, count.div_ceil(share), &[naming, lifted, share]);
            }
        }

        let lines = shader.clone().of("views/strokes");
        if chosen > 0 {
            drawing.each(&lines, "draw_bonds", chosen)?;
        }
        let trails = drawing.take_kept();
        if drawing.settings.look_up(&TRAILS) == Some(true) {
            self.draw_trails(drawing, lines.clone(), trails)?;
        }
        if let Some(structure) = particles.structure.as_ref().filter(|_| has_overlay(drawing.settings)) {
            self.draw_structure(drawing, lines, structure)?;
        }
        Ok(shader)
    }

    fn caption(&self, settings: &Settings) -> Caption {
        if let Some(column) = self.column(settings) {
            return Caption::Span(column.name.clone(), column.span);
        }
        match Colouring::of(settings) {
            Colouring::Speed => Caption::Ramp(["slow", "fast"]),
            Colouring::Type if self.sized => Caption::Ramp(["small", "large"]),
            Colouring::Type => Caption::Words("A colour for each type"),
            Colouring::Neighbours => Caption::Ramp(["few neighbours", "many"]),
            Colouring::Heading => Caption::Ramp(["heading left", "right"]),
        }
    }

    fn tools(&self) -> Tools<'_> {
        Tools::Hand(self)
    }

    fn has_depth(&self, _: &Settings) -> bool {
        self.particles.space.dimensions == 3
    }
}

/// The line from the eye through a point of the picture, given in pixels from its middle: a point and a direction.
pub fn line_of_sight(camera: &Camera, size: Vec3, pixels: glam::Vec2, at: glam::Vec2) -> [Vec3; 2] {
    let seen = camera.perspective(size, pixels);
    let towards = seen.forward + (seen.right * at.x + seen.down * at.y) / seen.focal_length;
    let point = seen.eye + towards * (size / 2.0 - seen.eye).dot(seen.forward);
    [point, if size.z == 0.0 { Vec3::Z } else { towards.normalize() }]
}

/// The point so far in front of the eye that is seen at a point of the picture, given in pixels from its middle.
pub fn point_at_depth(camera: &Camera, size: Vec3, pixels: glam::Vec2, at: glam::Vec2, depth: f32) -> Vec3 {
    let seen = camera.perspective(size, pixels);
    seen.eye + (seen.forward + (seen.right * at.x + seen.down * at.y) / seen.focal_length) * depth
}
