//! Any neighbourhood as a sum of Toeplitz products, one for each of its rows.

use half::f16;

use super::push_tile;
use crate::error::Result;
use crate::gpu::tuned;
use crate::patterns::stencil::device::{Decider, Device};
use crate::patterns::stencil::sparse::Tiles;
use crate::patterns::stencil::{Format, Weights};

/// The most rows of weights in a patch, or pairs of rows if they are folded.
const MOST_ROWS: u32 = 33;
/// The most tiles of weights for which a whole patch is unrolled.
const MOST_UNROLLED: u32 = 56;
/// The least radius at which split cells are folded.
const FIRST_FOLDED_SPLIT: u32 = 4;
/// Operands are scaled up to this, which keeps small weights, and low halves, clear of underflow in f16.
const OPERAND_SCALE: f32 = 1024.0;

/// How the neighbourhood is cut up, so that the cells under one piece fit in workgroup memory.
struct Patches {
    down: u32,
    across: u32,
    /// Tiles across a patch.
    span: u32,
    /// Rows of cells that a patch reaches, and rows of weights that it multiplies.
    rows: u32,
    products: u32,
}

/// Whether the two rows of cells that share a row of weights are added first, where the adapter allows it.
pub fn may_fold(weights: &Weights, split: bool) -> bool {
    let radius = weights.row_reach();
    // Folded, split cells are exact to 2⁻²² of 1, not of themselves. A small neighbourhood gains too little for that.
    weights.is_mirrored() && radius < MOST_ROWS && (!split || radius >= FIRST_FOLDED_SPLIT)
}

pub fn launch(device: &Device, tiles: Option<&Tiles>) -> Result<Decider> {
    let (shader, tile) = device.shader("tensor/toeplitz", tiles)?.with_matrices()?;
    let weights = &device.stencil.weights;
    let channels = device.layout.sensed;
    // A smooth kernel is zero at its radius, and its outermost rows are empty.
    let radius = weights.row_reach();
    let side = 2 * radius + 1;
    let split = device.stencil.split && matches!(device.layout.format, Format::Channels(_));
    // Both sides together make whole tiles.
    let reach = weights.radius().next_multiple_of(8);
    let span = 2 * reach / tile + 1;
    let (stack, columns) = if tile == 16 { (tuned("toeplitz_stack", 4), tuned("toeplitz_columns", 4)) } else { (2, 4) };
    let sums_bytes = 4 * channels * tile * (columns * tile + 8);
    let block = [columns * tile, stack * tile];

    let fits = |rows: u32, span: u32| {
        let width = block[0] + (span - 1) * tile;
        let height = (block[1] + rows - 1).next_multiple_of(stack);
        2 * (width + 8) * height + sums_bytes <= device.gpu.caps.workgroup_bytes()
    };
    let adds_tiles = device.gpu.matrices()?.can_be_added();
    let fold = adds_tiles && may_fold(weights, split) && fits(side, span.min(3));
    let down = if fold {
        1
    } else {
        (side.div_ceil(MOST_ROWS)..side).find(|&down| fits(side.div_ceil(down), 1)).unwrap_or(side)
    };
    let needed = if fold { radius + 1 } else { side.div_ceil(down) };
    // A software driver takes about a tenth of a second to compile each product, and NVIDIA's unrolls the runs
    // eightfold, past its instruction cache if they are long.
    let run_rows = if device.gpu.caps.software() || needed * span > MOST_UNROLLED { stack } else { needed };
    let products = needed.next_multiple_of(run_rows);
    let rows = if fold { side } else { products };
    let across = (1..span).find(|&across| fits(rows, span.div_ceil(across))).unwrap_or(span);
    let patches = Patches { down, across, span: span.div_ceil(across), rows, products };

    let weight_scale =
        OPERAND_SCALE / weights.values().iter().fold(f32::MIN_POSITIVE, |most, weight| most.max(weight.abs()));
    let cell_scale = if split { OPERAND_SCALE } else { 1.0 };
    let mut matrices = Vec::new();
    for low in if split { &[false, true, false][..] } else { &[false] } {
        patches.push_matrices(&mut matrices, tile, |dx, row| {
            let weight = weight_scale * weights.at(dx - reach as i32, row - radius as i32);
            // Folding adds the centre row to itself.
            let weight = if fold { weight * (1 + (radius as i32 - row).signum()) as f32 / 2.0 } else { weight };
            if *low { weight - f16::from_f32(weight).to_f32() } else { weight }
        });
    }
    let shader = shader
        .define("STACK", stack)
        .define("COLUMNS", columns)
        .define("REACH", reach)
        .define("ROW_REACH", radius)
        .define("FOLD", fold)
        .define("SPLIT", split)
        .define("SUMS_APART", split && adds_tiles)
        .define("CELL_SCALE", cell_scale)
        .define("SUM_SCALE", (weight_scale * cell_scale).recip())
        .define("RUN_ROWS", run_rows)
        .define("RUNS", products / run_rows)
        .define("PATCH_ROWS", patches.rows)
        .define("PATCH_SPAN", patches.span)
        .define("PATCHES_DOWN", patches.down)
        .define("PATCHES_ACROSS", patches.across)
        .bind("toeplitz", &device.gpu.table("Toeplitz tiles", &matrices)?);
    Decider::of_blocks(device, &shader, block, tiles)
}

impl Patches {
    /// `weight` takes a column and a row of the window.
    fn push_matrices(&self, matrices: &mut Vec<f16>, tile: u32, weight: impl Fn(i32, i32) -> f32) {
        for first_row in (0..self.down).map(|patch| patch * self.rows) {
            for first_column in (0..self.across * self.span).map(|k| (k * tile) as i32) {
                for row in first_row..first_row + self.products {
                    push_tile(matrices, tile, |from, to| weight(first_column + from - to, row as i32));
                }
            }
        }
    }
}
