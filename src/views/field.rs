//! One of the user's fields on a lattice, in colour, or as a curve if the lattice is a single row.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, UVec3, Vec2};

use super::volume::Volume;
use super::{Caption, Drawing, Picture, Tools, View, palette};
use crate::error::Result;
use crate::gpu::{Array, Shader};
use crate::patterns::fields::DeviceFields;
use crate::settings::{Holds, Setting, Settings};

/// The most cells that an automatic range is taken from.
const SURVEYED: u32 = 1 << 18;
/// The first three add up to white.
const CHANNEL_COLOURS: [[u8; 3]; 8] = [
    [255, 90, 70],
    [70, 235, 130],
    [80, 140, 255],
    [250, 210, 70],
    [220, 100, 240],
    [70, 220, 235],
    [255, 150, 190],
    [200, 200, 200],
];

pub const FIELD: Setting<String> =
    Setting::text("view.field", "The field that is shown and painted. Default: the first.").of_view();
pub const RANGE: Setting<Vec<f64>> = Setting::holding(
    "view.range",
    Holds::Axes(&Holds::Number(-1e30, 1e30)),
    "The two values that take the ends of the palette. Default, or if they are equal: the field's least and greatest.",
)
.of_view();

#[derive(Clone, Copy, PartialEq)]
pub enum Colouring {
    /// The field that the user has chosen, over its range.
    Chosen,
    /// Every field, from zero to `full`: by the palette if there is one, and otherwise each in a colour of its own.
    Matter { full: f32 },
}

pub struct Field {
    pub(super) fields: DeviceFields,
    pub(super) names: Arc<[String]>,
    colouring: Colouring,
}

/// `names` are those of the first fields, which may be shown.
pub fn of_fields(fields: DeviceFields, names: Arc<[String]>, colouring: Colouring) -> Picture {
    let field = Field::new(fields, names, colouring);
    if field.fields.size()[2] > 1 { Arc::new(Volume(field)) } else { Arc::new(field) }
}

/// The place among `names` of the field that is shown.
pub fn shown_field(names: &[String], settings: &Settings) -> usize {
    settings.look_up(&FIELD).and_then(|shown| names.iter().position(|name| *name == shown)).unwrap_or(0)
}

/// None if the range follows the field.
pub fn fixed_range(settings: &Settings) -> Option<[f64; 2]> {
    <[f64; 2]>::try_from(settings.look_up(&RANGE)?).ok().filter(|[low, high]| low < high)
}

pub(super) fn caption(names: &[String], settings: &Settings) -> Caption {
    Caption::Field(names[shown_field(names, settings)].clone())
}

/// Gives a shader what `views/range.wgsl` declares. The shader's `survey` must then run.
pub(super) fn with_range(shader: Shader, drawing: &mut Drawing, extremes: &Array) -> Result<Shader> {
    with_ends(shader, drawing, extremes, fixed_range(drawing.settings).unwrap_or_default().map(|end| end as f32))
}

fn with_ends(shader: Shader, drawing: &Drawing, extremes: &Array, fixed: [f32; 2]) -> Result<Shader> {
    extremes.write(drawing.gpu(), 0, &[0, 0, fixed[0].to_bits(), fixed[1].to_bits()])?;
    Ok(shader.bind("range", extremes))
}

pub(super) fn range_table(drawing: &Drawing) -> Result<Array> {
    drawing.gpu().table("range", &[0u32; 4])
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Shown {
    extent: Vec2,
}

#[cfg(test)]
crate::gpu::shared::shared!(shown_matches_wgsl: Shown as Shown in "views/field" { extent });

pub(super) struct KeptRange(pub Array);

/// What the picture of a flat lattice spans, in cells.
pub(super) fn extent([width, height, _]: [u32; 3]) -> UVec2 {
    UVec2::new(width, if height == 1 { width.div_ceil(2) } else { height })
}

impl Field {
    pub(super) fn new(fields: DeviceFields, names: Arc<[String]>, colouring: Colouring) -> Self {
        Self { fields, names, colouring }
    }

    fn is_mixture(&self) -> bool {
        self.colouring != Colouring::Chosen && self.names.len() > 1
    }

    /// Gives a shader what `views/fields.wgsl` declares, and surveys the range into `extremes`.
    pub(super) fn attach(&self, shader: Shader, drawing: &mut Drawing, extremes: &Array) -> Result<Shader> {
        let mixed = &CHANNEL_COLOURS[..if self.is_mixture() { self.names.len() } else { 0 }];
        let shader = self
            .fields
            .attach(shader)
            .define("SHOWN_FIELD", shown_field(&self.names, drawing.settings))
            .define("SURVEYED", SURVEYED);
        let shader = shader
            .define("channel_colours", Vec::from_iter(mixed.iter().map(|&colour| palette::in_linear_light(colour))));
        if let Colouring::Matter { full } = self.colouring {
            return with_ends(shader, drawing, extremes, [0.0, full]);
        }
        let shader = with_range(shader, drawing, extremes)?;
        drawing.each(
            &shader,
            "survey",
            UVec3::from(self.fields.size()).as_u64vec3().element_product().min(SURVEYED.into()) as u32,
        )?;
        Ok(shader)
    }
}

impl View for Field {
    fn draw(&self, drawing: &mut Drawing) -> Result<Shader> {
        let extent = extent(self.fields.size()).as_vec2();
        drawing.look_down(&drawing.camera.flat(extent, drawing.pixels(), 1.0));
        let range = drawing.take_kept().map_or_else(|| range_table(drawing), |KeptRange(range)| Ok(range))?;
        let shader = self.attach(drawing.shader("field", &Shown { extent })?, drawing, &range)?;
        drawing.keep(KeptRange(range));
        Ok(shader)
    }

    fn caption(&self, settings: &Settings) -> Caption {
        let channels = (0..self.names.len()).map(|channel| channel.to_string()).zip(CHANNEL_COLOURS);
        match self.colouring {
            Colouring::Chosen => caption(&self.names, settings),
            _ if self.is_mixture() => Caption::Categories("channel".into(), channels.collect()),
            Colouring::Matter { .. } => Caption::Ramp(["empty", "full"]),
        }
    }

    fn tools(&self) -> Tools<'_> {
        Tools::FieldBrush { size: extent(self.fields.size()).into(), names: &self.names }
    }
}
