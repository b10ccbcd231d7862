//! Models on a lattice.

pub mod life;

use super::settings::{Holds, Key, Settings};
use crate::error::Result;

const LONGEST_SIDE: u32 = 1 << 17;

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

/// The world's size and whether it wraps. `content` is the size of what must fit in it.
fn world(
    settings: &mut Settings,
    content: Option<[u32; 2]>,
    most_cells: u64,
    notes: &mut Vec<String>,
) -> Result<([u32; 2], bool)> {
    let [width, height] = content.unwrap_or_default();
    let largest = format!("the largest world has {LONGEST_SIDE} cells on a side and {most_cells} in all");
    if width.max(height) > LONGEST_SIDE || u64::from(width) * u64::from(height) > most_cells {
        return Err(settings.fault(&SIZE, format!("the pattern spans {width}×{height} cells; {largest}")));
    }
    let unbounded = content.is_some() && !settings.has(&SIZE);
    let roomy = |side: u32| (side + side.clamp(192, 1024)).next_multiple_of(64).min(LONGEST_SIDE);
    let size = settings.get(&SIZE, content.map_or([1024; 2], |content| content.map(roomy)))?;
    let periodic = settings.get(&BOUNDARY, "periodic".to_owned())? == "periodic";
    if u64::from(size[0]) * u64::from(size[1]) > most_cells {
        return Err(settings.fault(&SIZE, format!("{}×{} is too large; {largest}", size[0], size[1])));
    }
    if width > size[0] || height > size[1] {
        let cause = format!("the pattern spans {width}×{height} cells, and the world only {}×{}", size[0], size[1]);
        return Err(settings.fault(&SIZE, cause));
    }
    if unbounded {
        let edges = if periodic { "that wraps around" } else { "with dead edges" };
        notes.push(format!(
            "the file gives no grid, so it runs in a {}×{} world {edges}; `world.size` sets another",
            size[0], size[1]
        ));
    }
    Ok((size, periodic))
}
