//! Models on a lattice.

mod field;
pub mod gray_scott;
pub mod lenia;
pub mod life;
mod seed;
mod touch;

use super::Input;
use super::settings::{Holds, Key};
use crate::error::Result;
use crate::patterns::stencil::{Format, Rule, Stencil, Weights};

const LONGEST_SIDE: u32 = 1 << 17;
const MOST_CELLS: u64 = 1 << 33;
/// In a field, over all its channels.
const MOST_VALUES: u64 = 1 << 31;

const SIZE: Key = Key::new(
    "world.size",
    Holds::Wholes(2, 1, LONGEST_SIDE as i64),
    "Width and height in cells. Default: the file's grid, or room around its pattern, or 1024.",
)
.affordable(200);
const BOUNDARY: Key = Key::new(
    "world.boundary",
    Holds::Choice(&["periodic", "open"]),
    "Whether the edges wrap around, or have nothing beyond them. Default: the file's grid, or periodic.",
);
const SKIP_EMPTY: Key = Key::new(
    "world.skip_empty",
    Holds::Flag,
    "Whether `gpu` and `hybrid` may skip tiles with nothing in reach. It never changes the result. Default true.",
);
const NUMBERS: Key = Key::new(
    "model.numbers",
    Holds::Choice(&["f16", "split"]),
    "What `tensor` and `hybrid` multiply: f16, or f32 split into two f16 for three times the products. Default f16.",
);

/// The world for a rule. `content` is the size of what must fit in it.
fn stencil(input: &mut Input, content: Option<[u32; 2]>, weights: Weights, rule: Rule) -> Result<Stencil> {
    let settings = &mut input.settings;
    let (most, split) = match rule.format() {
        Format::States(_) => (MOST_CELLS, false),
        Format::Channels(channels) => {
            (MOST_VALUES / u64::from(channels), settings.get(&NUMBERS, "f16".to_owned())? == "split")
        }
    };
    let too_large =
        |[width, height]: [u32; 2]| width.max(height) > LONGEST_SIDE || u64::from(width) * u64::from(height) > most;
    let largest = format!("the largest world has {LONGEST_SIDE} cells on a side and {most} in all");
    let [width, height] = content.unwrap_or_default();
    if too_large([width, height]) {
        return Err(settings.fault(&SIZE, format!("the pattern spans {width}×{height} cells; {largest}")));
    }
    let unbounded = content.is_some() && !settings.has(&SIZE);
    let roomy = |side: u32| (side + side.clamp(192, 1024)).next_multiple_of(64).min(LONGEST_SIDE);
    let size = settings.get(&SIZE, content.map_or([1024; 2], |content| content.map(roomy)))?;
    let periodic = settings.get(&BOUNDARY, "periodic".to_owned())? == "periodic";
    let world = format!("{}×{}", size[0], size[1]);
    if too_large(size) {
        return Err(settings.fault(&SIZE, format!("{world} is too large; {largest}")));
    }
    if width > size[0] || height > size[1] {
        return Err(
            settings.fault(&SIZE, format!("the pattern spans {width}×{height} cells, and the world only {world}"))
        );
    }
    if unbounded {
        let edges = if periodic { "that wraps around" } else { "with dead edges" };
        input
            .notes
            .push(format!("the file gives no grid, so it runs in a {world} world {edges}; `world.size` sets another"));
    }
    Ok(Stencil { size, periodic, weights, rule, skip_empty: settings.get(&SKIP_EMPTY, true)?, split })
}
