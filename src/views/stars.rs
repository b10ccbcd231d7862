//! Bodies as points of light.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::{Caption, Drawing, Half, Tools, View, has_overlay};
use crate::error::Result;
use crate::gpu::Shader;
use crate::patterns::far::DeviceBodies;
use crate::settings::Settings;

/// Most of the bodies lie within `extent` of `centre`.
pub struct Stars {
    pub bodies: DeviceBodies,
    pub centre: Vec3,
    pub extent: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Shown {
    extent: f32,
    count: u32,
    picked: u32,
}

#[cfg(test)]
crate::gpu::shared::shared!(shown_matches_wgsl: Shown as Shown in "views/stars" { extent, count, picked });

impl View for Stars {
    fn draw(&self, drawing: &mut Drawing) -> Result<Shader> {
        let bodies = &self.bodies;
        let mut perspective = drawing.camera.perspective(Vec3::splat(self.extent), drawing.pixels());
        perspective.eye += self.centre - self.extent / 2.0;
        drawing.look_through(&perspective);
        let shown = Shown { extent: self.extent, count: bodies.count, picked: drawing.camera.picked };
        let shader = bodies.attach(drawing.shader("stars", &shown)?);
        let picked_span = shader.gpu().table("picked span", &[[0f32; 4]; 2])?;
        let shader = shader.bind("picked_span", &picked_span);
        if has_overlay(drawing.settings) {
            drawing.each(&shader, "find_tile", bodies.count)?;
        }
        drawing.clear_canvas();
        drawing.each(&shader, "splat", bodies.count)?;
        drawing.spread_glow(&shader)?;
        if has_overlay(drawing.settings) {
            drawing.pass.each(&shader.kernel("draw_nodes")?, bodies.nodes(), &bodies.nodes());
        }
        Ok(shader)
    }

    fn caption(&self, _: &Settings) -> Caption {
        Caption::Ramp(["began outside", "in the core"])
    }

    fn tools(&self) -> Tools<'_> {
        Tools::PickBody
    }

    fn has_depth(&self, _: &Settings) -> bool {
        true
    }

    fn halves(&self) -> Option<[Half; 2]> {
        Some(Half::pair(["near tiles", "far nodes"], self.bodies.halves))
    }
}
