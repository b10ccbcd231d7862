//! Any neighbourhood as a sum of Toeplitz products, one for each of its rows.

use super::push_tile;
use crate::error::Result;
use crate::gpu::tuned;
use crate::patterns::stencil::device::{Dense, Device};

/// The most rows of weights in a patch, or pairs of rows if they are folded.
const MOST_ROWS: u32 = 33;

pub fn dense(device: &Device) -> Result<Dense> {
    let (shader, tile) = device.shader("tensor/toeplitz").with_matrices()?;
    let weights = &device.stencil.weights;
    let (radius, side) = (weights.radius(), weights.side());
    // Both sides together make whole tiles.
    let reach = radius.next_multiple_of(8);
    let span = 2 * reach / tile + 1;
    let (stack, columns) = if tile == 16 { (tuned("toeplitz_stack", 4), tuned("toeplitz_columns", 4)) } else { (2, 4) };
    let block = [columns * tile, stack * tile];

    // A neighbourhood too large for workgroup memory is taken a patch at a time.
    let fits = |rows: u32, span: u32| {
        let window = (block[1] + rows - 1).next_multiple_of(stack) * (block[0] + (span - 1) * tile + 8);
        2 * window + 4 * block[1] * (block[0] + 8) <= device.gpu.caps.workgroup_bytes()
    };
    let fold = weights.is_mirrored() && radius < MOST_ROWS && fits(side, span.min(3));
    let patches_down = if fold { 1 } else { side.div_ceil(MOST_ROWS) };
    let rows = if fold { radius + 1 } else { side.div_ceil(patches_down) };
    // A software driver takes about a tenth of a second to compile each product, so it gets few.
    let run_rows = if device.gpu.caps.software() { stack } else { rows };
    let products = rows.next_multiple_of(run_rows);
    let patch_rows = if fold { side } else { products };
    let patches_across = (1..span).find(|&patches| fits(patch_rows, span.div_ceil(patches))).unwrap_or(span);
    let patch_span = span.div_ceil(patches_across);

    let mut tiles = Vec::new();
    for first_row in (0..patches_down).map(|patch| patch * patch_rows) {
        for k in 0..patches_across * patch_span {
            for row in first_row..first_row + products {
                let (dx, dy) = ((k * tile) as i32 - reach as i32, row as i32 - radius as i32);
                // Folding adds the centre row to itself.
                let share = if fold { (1 - dy.signum()) as f32 / 2.0 } else { 1.0 };
                push_tile(&mut tiles, tile, |from, to| share * weights.at(dx + from - to, dy));
            }
        }
    }
    let shader = shader
        .define("STACK", stack)
        .define("COLUMNS", columns)
        .define("REACH", reach)
        .define("FOLD", fold)
        .define("RUN_ROWS", run_rows)
        .define("RUNS", products / run_rows)
        .define("PATCH_ROWS", patch_rows)
        .define("PATCH_SPAN", patch_span)
        .define("PATCHES_DOWN", patches_down)
        .define("PATCHES_ACROSS", patches_across)
        .bind("toeplitz", &device.gpu.table("Toeplitz tiles", &tiles)?);
    let [across, down] = [0, 1].map(|axis| device.layout.size[axis].div_ceil(block[axis]));
    Ok(Dense { kernels: device.both(&shader, "sweep")?, groups: across * down, extent: across })
}
