//! Coupled worlds: the field, the ground, walls and movers.

use std::sync::Arc;

use super::{Camera, Renderer, View};
use crate::error::Result;
use crate::gpu::{Array, Pass, Shader};
use crate::models::Scenery;
use crate::patterns::coupled::DeviceWorld;
use crate::patterns::sight::Landscape;

/// The landscape that was drawn last.
pub struct Ground {
    landscape: Arc<Landscape>,
    heights: Array,
    walls: Array,
}

impl Renderer {
    /// Records everything but the shading, and returns the shader that does that.
    pub(super) fn land(
        &mut self,
        pass: &mut Pass,
        view: &mut View,
        (world, scenery): (&DeviceWorld, Scenery),
        camera: &Camera,
    ) -> Result<Shader> {
        let landscape = &world.landscape;
        let ground = match self.ground.take() {
            Some(ground) if Arc::ptr_eq(&ground.landscape, landscape) => ground,
            _ => Ground {
                landscape: landscape.clone(),
                heights: self.gpu.array_of("heights", &landscape.heights)?,
                walls: self.gpu.array_of("walls", &landscape.walls)?,
            },
        };
        let flat = camera.flat(landscape.extent(), self.size.as_vec2(), 1.0);
        (view.centre, view.scale, view.range) = (flat.centre.into(), flat.pixels_per_unit, landscape.highest());
        (view.count, view.edges) = (world.count(), landscape.walls.len() as u32);
        view.cells = landscape.squares().as_vec2().extend(landscape.spacing()).into();
        let (name, strokes) = match scenery {
            Scenery::Fire { .. } => ("wildfire", 1),
            Scenery::Lamps { reach } => {
                view.radius = reach;
                ("lamps", 96)
            }
        };
        let shader = world.attach(self.shader("land")).define("scenery", name).define("STROKES", strokes);
        let shader = shader.bind("heights", &ground.heights).bind("walls", &ground.walls);
        self.ground = Some(ground);
        pass.clear(&self.canvas);
        pass.each(&shader.kernel("radiate")?, self.size.element_product(), &());
        pass.each(&shader.kernel("draw_movers")?, view.count * strokes, &());
        self.spread_glow(pass, &shader)?;
        pass.each(&shader.kernel("draw_walls")?, view.edges, &());
        Ok(shader)
    }
}
