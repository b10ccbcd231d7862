//! A fluid: one quantity in colour, under its field lines or as a volume. Around a hole it is a slice, or what a camera sees.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};

use super::field::{Field, KeptRange, range_table};
use super::{Caption, Colouring, Drawing, Tools, View, of_fields};
use crate::error::Result;
use crate::gpu::Shader;
use crate::patterns::fields::DeviceFields;
use crate::patterns::flow::{DeviceGas, Flow, Geometry, Polar, Quantity, Sight};
use crate::settings::{Setting, Settings};

/// The side of the cube around a hole that the camera frames at zoom 1, in units of its mass.
const FRAMED: f32 = 26.0;

pub const QUANTITY: Setting<Quantity> = Setting::enumerated(
    "view.field",
    &["density", "pressure", "speed", "vorticity", "current", "magnetic_pressure"],
    "What is shown. Vorticity and current are the parts that point out of the picture, or in a world with depth their lengths.",
)
.of_view();
pub const LOGARITHM: Setting<bool> =
    Setting::flag("view.logarithm", "Whether the colours follow the logarithm of its size, to base 10.")
        .default(false)
        .of_view();
pub const FIELD_LINES: Setting<bool> =
    Setting::flag("view.field_lines", "Whether a world of two axes has its magnetic field lines drawn.")
        .default(true)
        .of_view();
pub const CAMERA: Setting<bool> = Setting::flag(
    "view.camera",
    "Whether a hole is seen by a distant camera, along the paths of light, rather than in a slice through its axis.",
)
.default(true)
.of_view();
pub const EXPOSURE: Setting<f64> = Setting::number("view.exposure", 0.0..=1e6, "How brightly the camera sees the gas.")
    .default(1.0)
    .of_view()
    .slider(0.1, 10.0);

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Shown {
    inner: f32,
    outer: f32,
    crowding: f32,
    horizon: f32,
    spin: f32,
    exposure: f32,
    framed: f32,
}

#[cfg(test)]
crate::gpu::shared::shared!(shown_matches_wgsl: Shown as Shown in "views/polar" {
    inner, outer, crowding, horizon, spin, exposure, framed
});

pub struct Fluid {
    flow: Flow,
    gas: DeviceGas,
    spin: f64,
}

fn name(settings: &Settings) -> String {
    let shown = settings.peek(&QUANTITY).ok().flatten();
    let name = shown.as_ref().and_then(toml::Value::as_str).unwrap_or_default().replace('_', " ");
    if settings.look_up(&LOGARITHM) == Some(true) { format!("log10 of {name}") } else { name }
}

impl Fluid {
    /// `spin` is that of the hole, if the geometry is polar.
    pub fn new(flow: Flow, gas: DeviceGas, spin: f64) -> Self {
        Self { flow, gas, spin }
    }

    /// Puts to use the keys that the picture of this flow has.
    pub fn offer_keys(settings: &mut Settings, flow: &Flow) -> Result<()> {
        settings.get(&QUANTITY)?;
        settings.get(&LOGARITHM)?;
        settings.optional(&super::RANGE)?;
        if flow.grid.axes() == [0, 1] {
            settings.get(&FIELD_LINES)?;
        }
        if let Geometry::Polar(_) = flow.geometry {
            settings.get(&CAMERA)?;
            settings.get(&EXPOSURE)?;
        }
        Ok(())
    }

    fn polar(&self) -> Option<Polar> {
        if let Geometry::Polar(polar) = self.flow.geometry { Some(polar) } else { None }
    }

    fn is_photographed(&self, settings: &Settings) -> bool {
        self.polar().is_some() && settings.look_up(&CAMERA) == Some(true)
    }

    fn fields(&self, drawing: &mut Drawing, sight: Sight) -> Result<DeviceFields> {
        let gpu = drawing.gpu().clone();
        self.gas.show(&gpu, &mut drawing.pass, &self.flow, sight)
    }

    fn polar_shader(&self, drawing: &mut Drawing, name: &str, polar: Polar, field: &Field) -> Result<Shader> {
        let shown = Shown {
            inner: polar.inner as f32,
            outer: polar.outer as f32,
            crowding: polar.crowding as f32,
            horizon: polar.gauge as f32,
            spin: self.spin as f32,
            exposure: drawing.settings.look_up(&EXPOSURE).unwrap_or(1.0) as f32,
            framed: FRAMED,
        };
        let range = drawing.take_kept().map_or_else(|| range_table(drawing), |KeptRange(range)| Ok(range))?;
        let shader = field.attach(drawing.shader(name, &shown)?, drawing, &range)?;
        drawing.keep(KeptRange(range));
        Ok(shader)
    }
}

impl View for Fluid {
    fn draw(&self, drawing: &mut Drawing) -> Result<Shader> {
        let settings = drawing.settings;
        let names: Arc<[String]> = [name(settings)].into();
        if let Some(polar) = self.polar().filter(|_| self.is_photographed(settings)) {
            let field = Field::new(self.fields(drawing, Sight::Glow)?, names, Colouring::Matter { full: 1.0 });
            drawing.look_through(&drawing.camera.perspective(Vec3::splat(FRAMED), drawing.pixels()));
            return self.polar_shader(drawing, "black_hole", polar, &field);
        }
        let has_lines = self.flow.grid.axes() == [0, 1] && settings.look_up(&FIELD_LINES) == Some(true);
        let sight = Sight::Plain {
            quantity: settings.look_up(&QUANTITY).unwrap_or(Quantity::Density),
            logarithm: settings.look_up(&LOGARITHM) == Some(true),
            potential: has_lines,
        };
        let fields = self.fields(drawing, sight)?;
        let shader = match self.polar() {
            Some(polar) => {
                let extent = Vec2::new(2.0, 1.2) * polar.outer as f32;
                let mut flat = drawing.camera.flat(extent, drawing.pixels(), 1.0);
                flat.centre -= extent / 2.0;
                drawing.look_down(&flat);
                self.polar_shader(drawing, "meridian", polar, &Field::new(fields, names, Colouring::Chosen))?
            }
            None => of_fields(fields, names, Colouring::Chosen).draw(drawing)?,
        };
        Ok(shader.define("field_lines", has_lines))
    }

    fn caption(&self, settings: &Settings) -> Caption {
        if self.is_photographed(settings) { Caption::Ramp(["faint", "bright"]) } else { Caption::Field(name(settings)) }
    }

    fn tools(&self) -> Tools<'_> {
        let size = self.flow.grid.size.to_array();
        match self.polar() {
            Some(_) => Tools::None,
            None if size[2] > 1 => Tools::SliceBrush { size, names: &[] },
            None => Tools::FieldBrush { size: super::field::extent(size).into(), names: &[] },
        }
    }

    fn has_depth(&self, settings: &Settings) -> bool {
        self.flow.grid.has_axis(2) || self.is_photographed(settings)
    }
}
