//! Draws a state from the buffers that the simulation steps, on screen or off.
//!
//! Everything is drawn in compute shaders: that scales to millions of points on cards with a weak rasteriser, and lets
//! drawing read split arrays as any kernel does. A view is one file here, and its shader under `shaders/views/`.

mod balls_and_sticks;
mod bars;
mod camera;
mod column;
mod field;
mod fluid;
mod land;
mod lattice;
mod network;
pub mod palette;
mod renderer;
mod scale;
mod spheres;
mod stars;
mod states;
mod volume;

use std::sync::Arc;

pub use balls_and_sticks::{ATOMS, BallsAndSticks, Part, RIBBON, Rib, Skeleton, WATER};
pub use bars::{Bars, Marks};
pub use camera::{Camera, Flat, ORBIT, PAN, ZOOM};
pub use column::Column;
pub use field::{Colouring, FIELD, RANGE, fixed_range, of_fields, shown_field};
pub use fluid::{CAMERA, EXPOSURE, FIELD_LINES, Fluid, LOGARITHM, QUANTITY};
pub use land::{Land, Scenery};
pub use lattice::Lattice;
pub use network::{Names, NodeFields, Nodes};
use renderer::Drawing;
pub use renderer::{Renderer, texture};
pub use scale::{COLOUR_BY, LABELS, SIZE_BY, Scale, leading};
pub use spheres::{COLOUR, CUT, Handling, Spheres, TRAILS, line_of_sight, point_at_depth};
pub use stars::Stars;
pub use states::States;
pub use volume::{LEVEL, OPACITY, SLICE, slice, view_of_slice};

use crate::error::Result;
use crate::gpu::Shader;
use crate::patterns::Backend;
use crate::settings::{Setting, Settings};

pub const OVERLAY: Setting<bool> =
    Setting::flag("view.overlay", "Whether the search's grid, tiles or BVH is drawn.").default(false).of_view();

/// What a model hands over to be drawn.
pub type Picture = Arc<dyn View>;

pub trait View: Send + Sync {
    /// Records everything but the last pass, and returns the shader whose `shade` kernel is that pass.
    fn draw(&self, drawing: &mut Drawing) -> Result<Shader>;

    fn caption(&self, settings: &Settings) -> Caption;

    fn tools(&self) -> Tools<'_>;

    /// Of a flat lattice: takes a point of the rectangle that the camera sees to the cell that is drawn there.
    fn onto_lattice(&self) -> glam::Affine2 {
        glam::Affine2::IDENTITY
    }

    /// Whether dragging turns it.
    fn has_depth(&self, _: &Settings) -> bool {
        false
    }

    /// Where a step has two halves, what the overlay shows of them.
    fn halves(&self) -> Option<[Half; 2]> {
        None
    }

    /// Finishes whatever moves by itself, before a still is taken.
    fn settle(&self) -> Result<()> {
        Ok(())
    }
}

/// What the colours mean.
pub enum Caption {
    /// The two ends of the palette.
    Ramp([&'static str; 2]),
    /// The palette spans the values of the field of this name.
    Field(String),
    /// The palette spans these values of an attribute.
    Span(String, [f64; 2]),
    /// The name of an attribute, and a colour for each of its values.
    Categories(String, Vec<(String, [u8; 3])>),
    Words(&'static str),
    Swatches(&'static [(&'static str, [u8; 3])]),
}

/// What the window offers to do with the pointer.
pub enum Tools<'a> {
    None,
    /// Paints on a lattice of this size.
    Brush {
        size: [u32; 2],
        scenery: Option<Scenery>,
    },
    /// Paints one of these fields on a lattice of this size. With no fields to paint, it stirs.
    FieldBrush {
        size: [u32; 2],
        names: &'a [String],
    },
    /// The same on the slice of a lattice with depth.
    SliceBrush {
        size: [u32; 3],
        names: &'a [String],
    },
    /// Picks particles, and stirs or pulls them.
    Hand(&'a Spheres),
    /// Names and drags nodes.
    Pointer(&'a Nodes),
    /// Picks a position among so many values, and perhaps a range.
    Array {
        count: u32,
        takes_range: bool,
    },
    /// Chooses the body whose share of the work the overlay shows.
    PickBody,
}

#[derive(Clone, Copy)]
pub struct Half {
    pub name: &'static str,
    /// Whose way it goes.
    pub backend: Backend,
}

impl Half {
    fn pair(names: [&'static str; 2], backends: [Backend; 2]) -> [Self; 2] {
        [0, 1].map(|half| Self { name: names[half], backend: backends[half] })
    }
}

pub fn has_overlay(settings: &Settings) -> bool {
    settings.look_up(&OVERLAY).unwrap_or_default()
}
