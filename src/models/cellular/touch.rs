//! The brush and the clipboard, as stamps on a lattice.

use glam::{IVec2, UVec2, Vec2};

use super::seed::each_cell;
use crate::error::{Error, Result};
use crate::models::Touch;
use crate::patterns::stencil::{Cell, Stamp, Stencil};
use crate::random::Stream;

/// The most cells that one touch changes.
const MOST_CELLS: usize = 1 << 22;

/// `paint` makes a cell of a random number from 0 to 1, and `state` of a pasted state.
pub fn stamp(
    stencil: &Stencil,
    touch: &Touch,
    step: u64,
    paint: impl Fn(f32) -> Cell,
    state: impl Fn(u8) -> Cell,
) -> Result<Stamp> {
    match touch {
        &Touch::Stroke { from, to, radius, erase } => {
            let (from, to, noise) = (Vec2::from(from), Vec2::from(to), Stream::new(step, 2));
            let world = UVec2::from(stencil.size).as_vec2();
            // Any cell that the pointer crosses is near enough.
            let reach = radius.max(0.5);
            let [low, high] = [from.min(to) - reach, from.max(to) + reach]
                .map(|corner| corner.clamp(Vec2::ZERO, world - 1.0).as_ivec2());
            let under = |place: &IVec2| {
                let offset = place.as_vec2() + 0.5 - from;
                let along = (offset.dot(to - from) / from.distance_squared(to).max(1e-6)).clamp(0.0, 1.0);
                offset.distance(along * (to - from)) <= reach || *place == to.floor().as_ivec2()
            };
            let places = (low.y..=high.y).flat_map(|y| (low.x..=high.x).map(move |x| IVec2::new(x, y))).filter(under);
            // The finest brush is a pencil, and always marks.
            let draw = |place: IVec2| {
                if radius < 1.0 { 1.0 } else { noise.unit((place.y as u64) << 32 | place.x as u64) as f32 }
            };
            Ok(places
                .take(MOST_CELLS)
                .map(|place| (place.into(), if erase { Cell::default() } else { paint(draw(place)) }))
                .collect())
        }
        Touch::Span(_) | Touch::Pick(_) | Touch::Stir { .. } => Ok(Stamp::new()),
        Touch::Paste { centre, pattern } => {
            let ([width, height], cells) =
                (pattern.size, pattern.runs.iter().map(|run| run.length as usize).sum::<usize>());
            if width > stencil.size[0] || height > stencil.size[1] {
                return Err(Error::Input(format!(
                    "the pasted pattern spans {width}×{height} cells, which is more than the world"
                )));
            }
            if cells > MOST_CELLS {
                return Err(Error::Input(format!(
                    "the pasted pattern has {cells} cells, and the limit is {MOST_CELLS}; open it as a file"
                )));
            }
            let corner = Vec2::from(*centre).floor().as_ivec2() - (UVec2::from(pattern.size) / 2).as_ivec2();
            Ok(each_cell(pattern)
                .map(|(x, y, value)| ((corner + UVec2::new(x, y).as_ivec2()).into(), state(value)))
                .collect())
        }
    }
}
