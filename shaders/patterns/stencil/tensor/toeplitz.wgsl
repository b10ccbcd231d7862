// Any neighbourhood as matrix products: each row of weights is a Toeplitz matrix, applied to the cells shifted by
// that row. Operands are f16 and sums f32.
//
// A workgroup decides a block, and each of its COLUMNS subgroups a stack of STACK tiles. Tile j of a stack holds the
// rows j, j + STACK, j + 2·STACK and so on, so that the cells of one tile, shifted by a row, are the next tile's:
// a tile is loaded once and used STACK times. Where the weights are mirrored, the two rows that share a matrix are
// added first (FOLD), which halves the products. Rows of weights are taken in RUNS unrolled runs of RUN_ROWS.
#include "patterns/stencil/block.wgsl"

const THREADS = u32(COLUMNS * MOST_LANES);
const BLOCK_WIDTH = COLUMNS * TILE;
const BLOCK_HEIGHT = STACK * TILE;

// Rows in workgroup memory are grouped by their remainder modulo STACK, and padded against bank conflicts.
const WINDOW_QUADS = u32((COLUMNS + PATCH_SPAN - 1) * TILE) / 4u;
const WINDOW_ROWS = u32(BLOCK_HEIGHT + PATCH_ROWS - 1);
const WINDOW_PITCH = WINDOW_QUADS | 2u;
const GROUP_ROWS = (WINDOW_ROWS + STACK - 1u) / STACK;
const SUMS_PITCH = u32(BLOCK_WIDTH) / 4u + 2u;

var<immediate> blocks_across: u32;
// By patch down, then tile across, then row of weights.
var<storage, read> toeplitz: array<f16>;

var<workgroup> window: array<vec4<f16>, STACK * GROUP_ROWS * WINDOW_PITCH>;
var<workgroup> sums: array<vec4<f32>, BLOCK_HEIGHT * SUMS_PITCH>;

fn window_row(row: u32) -> u32 {
    return (row % STACK * GROUP_ROWS + row / STACK) * WINDOW_PITCH;
}

fn block_sums(quad: u32, row: u32) -> vec4<f32> {
    return sums[(row % STACK * TILE + row / STACK) * SUMS_PITCH + quad];
}

fn stage_window(corner: vec2<i32>, local: u32) {
    let last = lattice.size + lattice.margin - 1;
    for (var item = local; item < WINDOW_ROWS * WINDOW_QUADS; item += THREADS) {
        let place = vec2(item % WINDOW_QUADS, item / WINDOW_QUADS);
        let at = min(corner + vec2<i32>(place) * vec2(4, 1), last & vec2(-4, -1));
        window[window_row(place.y) + place.x] = bits_as_halves(cells[word_index(at.x >> 5u, at.y)] >> u32(at.x & 31));
    }
}

@compute @workgroup_size(THREADS)
fn sweep(thread: Thread, lane: Lane) {
    let block = vec2(group_index(thread) % blocks_across, group_index(thread) / blocks_across);
    let corner = vec2<i32>(block) * vec2(BLOCK_WIDTH, BLOCK_HEIGHT);
    // Should the driver choose small subgroups, the extra ones repeat the work of the first.
    let column = lane.subgroup % COLUMNS;
#for j in range(STACK)
    var sum{{ j }} = Sums();
#endfor

    for (var part = 0; part < PATCHES_DOWN * PATCHES_ACROSS; part++) {
        let offset = vec2(part % PATCHES_ACROSS * PATCH_SPAN * TILE - REACH, part / PATCHES_ACROSS * PATCH_ROWS - RADIUS);
        stage_window(corner + offset, thread.local);
        workgroupBarrier();
        for (var run = 0u; run < PATCH_SPAN * RUNS; run++) {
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
            sum{{ j }} = coopMultiplyAdd(upper{{ row + j }}{{ folded }}, weights{{ row }}, sum{{ j }});
#endfor
#endfor
        }
        workgroupBarrier();
    }

#for j in range(STACK)
    let first{{ j }} = {{ j }}u * TILE * SUMS_PITCH + column * TILE / 4u;
    coopStoreT(sum{{ j }}, &sums[first{{ j }}], SUMS_PITCH);
#endfor
    workgroupBarrier();
    finish_block(corner, thread.local);
}
