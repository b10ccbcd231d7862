//! A lattice with depth, as a lit and translucent volume with an isosurface, which a slice can cut open.

use bytemuck::{Pod, Zeroable};
use glam::{UVec3, Vec2, Vec3Swizzles};

use super::field::{Field, range_table};
use super::{Camera, Caption, Drawing, Flat, Tools, View};
use crate::error::Result;
use crate::gpu::{Array, Shader};
use crate::settings::{Setting, Settings};

/// The side of the bricks that a line of sight crosses in one step if they are empty.
const BRICK: u32 = 4;

pub const LEVEL: Setting<f64> = Setting::number(
    "view.level",
    0.0..=1.0,
    "In a world with depth, the share of the range at which the isosurface lies. 0 draws none.",
)
.default(0.3)
.of_view()
.slider(0.0, 1.0);
pub const OPACITY: Setting<f64> =
    Setting::number("view.opacity", 0.0..=1.0, "In a world with depth, how much the isosurface and the matter hide.")
        .default(0.35)
        .of_view()
        .slider(0.0, 1.0);
pub const SLICE: Setting<f64> = Setting::number(
    "view.slice",
    0.0..=1.0,
    "The share of the depth at which a world is cut open, and painted. 1 leaves it whole.",
)
.default(1.0)
.of_view()
.slider(0.0, 1.0);

pub struct Volume(pub Field);

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Shown {
    level: f32,
    opacity: f32,
    slice: f32,
    stride: f32,
}

#[cfg(test)]
crate::gpu::shared::shared!(shown_matches_wgsl: Shown as Shown in "views/volume" { level, opacity, slice, stride });

/// What a picture is worked out in.
struct Room {
    size: UVec3,
    range: Array,
    voxels: Array,
    bricks: Array,
}

/// From 0 to 1.
pub fn slice(settings: &Settings) -> f32 {
    settings.look_up(&SLICE).unwrap_or(1.0) as f32
}

/// A flat view that agrees with the slice at the `pointer`, which is measured from the picture's middle. Its y is downwards.
pub fn view_of_slice(camera: &Camera, size: [u32; 3], settings: &Settings, pixels: Vec2, pointer: Vec2) -> Flat {
    let world = UVec3::from(size).as_vec3();
    let lens = camera.perspective(world, pixels);
    let sight = lens.forward + (lens.right * pointer.x + lens.down * pointer.y) / lens.focal_length;
    let distance = ((slice(settings) * world.z - lens.eye.z) / sight.z).clamp(1e-3, 1e6);
    let hit = (lens.eye + distance * sight).xy();
    let pixels_per_unit = lens.focal_length / distance;
    Flat { centre: Vec2::new(hit.x, world.y - hit.y) - pointer / pixels_per_unit, pixels_per_unit }
}

impl View for Volume {
    fn draw(&self, drawing: &mut Drawing) -> Result<Shader> {
        let size = UVec3::from(self.0.fields.size());
        let bricks = ((size + BRICK - 1) / BRICK).element_product();
        drawing.look_through(&drawing.camera.perspective(size.as_vec3(), drawing.pixels()));
        let room = match drawing.take_kept::<Room>().filter(|room| room.size == size) {
            Some(room) => room,
            None => Room {
                size,
                range: range_table(drawing)?,
                voxels: drawing.gpu().array::<u32>("voxels", size.element_product() as usize)?,
                bricks: drawing.gpu().array::<u32>("bricks", bricks as usize)?,
            },
        };
        let [level, opacity] = [&LEVEL, &OPACITY].map(|key| drawing.settings.look_up(key).unwrap_or_default() as f32);
        let stride = if drawing.gpu().caps.software() { 1.3 } else { 0.7 };
        let shader = drawing.shader("volume", &Shown { level, opacity, slice: slice(drawing.settings), stride })?;
        let shader = shader.define("BRICK", BRICK).bind("voxels", &room.voxels).bind("bricks", &room.bricks);
        let shader = self.0.attach(shader, drawing, &room.range)?;
        drawing.each(&shader, "pack_voxels", size.element_product())?;
        drawing.each(&shader, "survey_bricks", bricks)?;
        drawing.keep(room);
        Ok(shader)
    }

    fn caption(&self, settings: &Settings) -> Caption {
        self.0.caption(settings)
    }

    fn tools(&self) -> Tools<'_> {
        Tools::SliceBrush { size: self.0.fields.size(), names: &self.0.names }
    }

    fn has_depth(&self, _: &Settings) -> bool {
        true
    }
}
