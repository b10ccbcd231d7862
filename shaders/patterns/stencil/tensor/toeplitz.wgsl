// Any neighbourhood as matrix products: each row of weights is a Toeplitz matrix, applied to the cells shifted by
// that row. Operands are f16 and sums f32.
//
// A workgroup decides a block, and each of its COLUMNS subgroups a stack of STACK tiles. Tile j of a stack holds the
// rows j, j + STACK, j + 2·STACK and so on, so that the cells of one tile, shifted by a row, are the next tile's:
// a tile is loaded once and used STACK times. Where the weights are mirrored, the two rows that share a matrix are
// added first (FOLD), which halves the products. Rows of weights are taken in RUNS unrolled runs of RUN_ROWS.
//
// For the accuracy of f32, cells and weights are SPLIT into a high and a low f16, and three terms are summed, the small
// ones first: low · high, high · low, high · high. Tensor cores round towards zero, so each run then starts from nothing
// and is added outside them. After Ootomo and Yokota, arXiv 2203.03341.
#include "patterns/stencil/block.wgsl"
#include "patterns/stencil/work.wgsl"

const THREADS = u32(COLUMNS * MOST_LANES);
const BLOCK_WIDTH = COLUMNS * TILE;
const BLOCK_HEIGHT = STACK * TILE;

// Rows in workgroup memory are grouped by their remainder modulo STACK, and padded against bank conflicts.
const WINDOW_QUADS = u32((COLUMNS + PATCH_SPAN - 1) * TILE) / 4u;
const WINDOW_ROWS = u32(BLOCK_HEIGHT + PATCH_ROWS - 1);
const WINDOW_PITCH = WINDOW_QUADS | 2u;
const GROUP_ROWS = (WINDOW_ROWS + STACK - 1u) / STACK;
const SUMS_PITCH = u32(BLOCK_WIDTH) / 4u + 2u;

// By term, patch down, tile across and row of weights.
var<storage, read> toeplitz: array<f16>;

var<workgroup> window: array<vec4<f16>, STACK * GROUP_ROWS * WINDOW_PITCH>;
var<workgroup> sums: array<vec4<f32>, CHANNELS * BLOCK_HEIGHT * SUMS_PITCH>;

fn window_row(row: u32) -> u32 {
    return (row % STACK * GROUP_ROWS + row / STACK) * WINDOW_PITCH;
}

fn block_sums(channel: u32, quad: u32, row: u32) -> vec4<f32> {
    return sums[(channel * BLOCK_HEIGHT + row % STACK * TILE + row / STACK) * SUMS_PITCH + quad] * SUM_SCALE;
}

// Four cells, from an x that is a multiple of four.
fn operand(at: vec2<i32>, channel: u32, term: u32) -> vec4<f16> {
#if not FIELD
    return bits_as_halves(cells[word_index(at.x >> 5u, at.y)] >> u32(at.x & 31));
#elif SPLIT
    let value = cells[quad_index(at, channel)] * CELL_SCALE;
    return vec4<f16>(select(high_half(value), value - high_half(value), term == 0u));
#else
    return vec4<f16>(cells[quad_index(at, channel)]);
#endif
}

fn stage_window(corner: vec2<i32>, channel: u32, term: u32, local: u32) {
    // Each invocation keeps to one column, so that little is left to work out for each load.
    const ROWS_AT_ONCE = THREADS / WINDOW_QUADS;
    let last = (lattice.size + lattice.margin - 1) & vec2(-4, -1);
    let first = vec2(local % WINDOW_QUADS, local / WINDOW_QUADS);
    let x = min(corner.x + 4 * i32(first.x), last.x);
    for (var round = 0u; round < (WINDOW_ROWS + ROWS_AT_ONCE - 1u) / ROWS_AT_ONCE; round++) {
        let row = min(first.y + round * ROWS_AT_ONCE, WINDOW_ROWS - 1u);
        window[window_row(row) + first.x] = operand(vec2(x, min(corner.y + i32(row), last.y)), channel, term);
    }
}

fn sum_channel(corner: vec2<i32>, channel: u32, column: u32, local: u32) {
    const PATCHES = PATCHES_DOWN * PATCHES_ACROSS;
#for j in range(STACK)
    var sum{{ j }} = Sums();
#endfor
    for (var part = 0; part < select(1, 3, SPLIT) * PATCHES; part++) {
        let place = vec2(part % PATCHES_ACROSS, part % PATCHES / PATCHES_ACROSS);
        stage_window(corner + place * vec2(PATCH_SPAN * TILE, PATCH_ROWS) - vec2(REACH, RADIUS), channel, u32(part / PATCHES), local);
        workgroupBarrier();
        for (var run = 0u; run < PATCH_SPAN * RUNS; run++) {
#set into = "run_sum" if SPLIT else "sum"
#for j in range(STACK if SPLIT else 0)
            var run_sum{{ j }} = Sums();
#endfor
            let quad = (column + run / RUNS) * TILE / 4u;
            let descent = run % RUNS * (RUN_ROWS / STACK) * WINDOW_PITCH;
            let matrices = (u32(part) * PATCH_SPAN * RUNS + run) * RUN_ROWS * TILE * TILE;
#for row in range(RUN_ROWS)
#for j in range(STACK)
#if row == 0 or j == STACK - 1
            let upper{{ row + j }} = coopLoadT<Left>(&window[window_row({{ row + j }}u) + quad + descent], WINDOW_PITCH);
#endif
#set mirrored = 2 * RADIUS - row + j
#if FOLD and (row == 0 or j == 0)
            let lower{{ mirrored }} = coopLoadT<Left>(&window[window_row({{ mirrored }}u) + quad - descent], WINDOW_PITCH);
#endif
#endfor
            let weights{{ row }} = coopLoadT<Right>(&toeplitz[matrices + {{ row * TILE * TILE }}u], TILE);
#for j in range(STACK)
#set folded = " + lower" ~ (2 * RADIUS - row + j) if FOLD else ""
            {{ into }}{{ j }} = coopMultiplyAdd(upper{{ row + j }}{{ folded }}, weights{{ row }}, {{ into }}{{ j }});
#endfor
#endfor
#for j in range(STACK if SPLIT else 0)
            sum{{ j }} += run_sum{{ j }};
#endfor
        }
        workgroupBarrier();
    }
#for j in range(STACK)
    let first{{ j }} = (channel * BLOCK_HEIGHT + {{ j }}u * TILE) * SUMS_PITCH + column * TILE / 4u;
    coopStoreT(sum{{ j }}, &sums[first{{ j }}], SUMS_PITCH);
#endfor
}

@compute @workgroup_size(THREADS)
fn sweep(thread: Thread, lane: Lane) {
    let corner = block_corner(group_index(thread), vec2(BLOCK_WIDTH, BLOCK_HEIGHT));
    if any(corner >= lattice.size) {
        return;
    }
    for (var channel = 0u; channel < CHANNELS; channel++) {
        // Should the driver choose small subgroups, the extra ones repeat the work of the first.
        sum_channel(corner, channel, lane.subgroup % COLUMNS, thread.local);
    }
    workgroupBarrier();
    finish_block(corner, thread.local);
}
