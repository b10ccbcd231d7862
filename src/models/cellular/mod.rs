//! Models on a lattice.

pub mod channels;
mod continuum;
mod creature;
pub mod custom;
mod field;
pub mod fisher;
pub mod gray_scott;
pub mod lenia;
pub mod life;
mod seed;
pub mod touch;

use super::Input;
use crate::error::Result;
use crate::patterns::stencil::{Format, Rule, Stencil, Weights};
use crate::patterns::transform::Method;
use crate::patterns::universe::LONGEST_SIDE;
use crate::settings::{Holds, Setting, Settings};
use crate::views::{LEVEL, OPACITY, SLICE};

const MOST_CELLS: u64 = 1 << 33;
/// In a field, over all its channels.
const MOST_VALUES: u64 = 1 << 31;

pub const SIZE: Setting<[u32; 2]> = Setting::holding(
    "world.size",
    Holds::Wholes(2, 1, LONGEST_SIDE as i64),
    "Width and height in cells. Default: the file's grid, or room around its pattern, or 1024.",
)
.affordable(200);
/// The same key, for a model that also runs in three dimensions.
pub const SIDES: Setting<Vec<u32>> = Setting::holding(
    "world.size",
    Holds::Wholes(3, 1, LONGEST_SIDE as i64),
    "Width and height in cells, and perhaps depth. Default: room around the pattern, or 1024 by 1024.",
)
.affordable(200);
pub const CONVOLUTION: Setting<Method> = Setting::enumerated(
    "model.convolution",
    &["auto", "direct", "transform"],
    "How `cpu`, `gpu` and `tensor` sum a wide kernel: weight by weight, or through an FFT. `auto` takes the faster.",
)
.live();
const BOUNDARY: Setting<String> = Setting::choice(
    "world.boundary",
    &["periodic", "open"],
    "Whether the edges wrap around, or have nothing beyond them.",
)
.default("periodic")
.preferring("the file's grid");
const SKIP_EMPTY: Setting<bool> = Setting::flag(
    "world.skip_empty",
    "Whether `gpu` and `hybrid` may skip tiles with nothing in reach. It never changes the result.",
)
.default(true)
.live();
pub const NUMBERS: Setting<String> = Setting::choice(
    "model.numbers",
    &["f16", "split"],
    "What `tensor` and `hybrid` multiply: f16, or f32 split into two f16 for three times the multiplies.",
)
.default("f16")
.live();

/// A flat world has a depth of 1.
pub fn with_depth(sides: &[u32]) -> [u32; 3] {
    [0, 1, 2].map(|axis| sides.get(axis).copied().unwrap_or(1))
}

/// As `world.size` has them.
pub fn sides(size: [u32; 3]) -> Vec<u32> {
    size[..if size[2] > 1 { 3 } else { 2 }].to_vec()
}

/// As in 64×48.
pub fn shown(size: [u32; 3]) -> String {
    Vec::from_iter(sides(size).iter().map(u32::to_string)).join("×")
}

/// Of an array in C order.
pub fn shape(size: [u32; 3]) -> Vec<usize> {
    sides(size).into_iter().rev().map(|side| side as usize).collect()
}

/// Puts the keys of a volume's picture to use, if the world has depth.
pub fn offer_volume(settings: &mut Settings, size: [u32; 3]) -> Result<()> {
    [&LEVEL, &OPACITY, &SLICE].into_iter().filter(|_| size[2] > 1).try_for_each(|key| settings.get(key).map(drop))
}

/// What to say of a world that is too large for cells of this format.
fn past_limits([width, height]: [u32; 2], format: Format) -> Option<String> {
    let most = if let Format::Channels(channels) = format { MOST_VALUES / u64::from(channels) } else { MOST_CELLS };
    (width.max(height) > LONGEST_SIDE || u64::from(width) * u64::from(height) > most)
        .then(|| format!("the largest world has {LONGEST_SIDE} cells on a side and {most} in all"))
}

pub fn size(settings: &mut Settings, key: &Setting<[u32; 2]>, default: [u32; 2], format: Format) -> Result<[u32; 2]> {
    let size @ [width, height] = settings.get_or(key, default)?;
    let too_large = |largest| Err(settings.fault(key, format!("{width}×{height} is too large; {largest}")));
    past_limits(size, format).map_or(Ok(size), too_large)
}

pub fn splits(settings: &mut Settings) -> Result<bool> {
    Ok(settings.get(&NUMBERS)? == "split")
}

/// The size of a world that holds `content`, if there is any.
fn size_around(settings: &mut Settings, content: Option<[u32; 2]>, format: Format) -> Result<[u32; 2]> {
    let [width, height] = content.unwrap_or_default();
    let size = size(settings, &SIZE, room_for(settings, content, format)?, format)?;
    if width > size[0] || height > size[1] {
        let cause = format!("the pattern spans {width}×{height} cells, and the world only {}×{}", size[0], size[1]);
        return Err(settings.fault(&SIZE, cause));
    }
    Ok(size)
}

fn room_for(settings: &Settings, content: Option<[u32; 2]>, format: Format) -> Result<[u32; 2]> {
    let Some(content @ [width, height]) = content else { return Ok([1024; 2]) };
    if let Some(largest) = past_limits(content, format) {
        return Err(settings.fault(&SIZE, format!("the pattern spans {width}×{height} cells; {largest}")));
    }
    Ok(content.map(|side| (side + side.clamp(192, 1024)).next_multiple_of(64).min(LONGEST_SIDE)))
}

/// The size of a world with edges, and whether they wrap around. `content` is the size of what must fit in it.
fn bounded_world(input: &mut Input, content: Option<[u32; 2]>, format: Format) -> Result<([u32; 2], bool)> {
    let settings = &mut input.settings;
    let is_assumed = content.is_some() && !settings.has(&SIZE);
    let size @ [width, height] = size_around(settings, content, format)?;
    let periodic = settings.get(&BOUNDARY)? == "periodic";
    if is_assumed {
        let edges = if periodic { "that wraps around" } else { "with dead edges" };
        let note = format!(
            "the file gives no grid, so it runs in a {width}×{height} world {edges}; `world.size` sets another"
        );
        input.notes.push(note);
    }
    Ok((size, periodic))
}

/// The world for a rule of a field.
fn stencil(
    input: &mut Input,
    content: Option<[u32; 2]>,
    weights: Weights,
    rule: Rule,
    method: Method,
) -> Result<Stencil> {
    let split = splits(&mut input.settings)?;
    let (size, periodic) = bounded_world(input, content, rule.format())?;
    Ok(Stencil { size, periodic, weights, rule, skip_empty: input.settings.get(&SKIP_EMPTY)?, split, method })
}

/// What a start must fit.
#[derive(Clone, Copy)]
struct Sheet {
    size: [u32; 2],
    format: Format,
    edges: Edges,
}

#[derive(Clone, Copy, PartialEq)]
enum Edges {
    Wrapping,
    Dead,
    /// They recede as the cells spread.
    Growing,
}

impl Sheet {
    fn of(stencil: &Stencil) -> Self {
        let edges = if stencil.periodic { Edges::Wrapping } else { Edges::Dead };
        Self { size: stencil.size, format: stencil.rule.format(), edges }
    }
}
