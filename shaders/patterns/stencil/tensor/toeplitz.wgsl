// Any neighbourhood as matrix products: each row of weights is a Toeplitz matrix, applied to the cells shifted by
// that row. Operands are f16 and sums f32.
//
// A workgroup decides a block, and each of its COLUMNS teams a stack of STACK tiles. Tile j of a stack holds the
// rows j, j + STACK, j + 2·STACK and so on, so that the cells of one tile, shifted by a row, are the next tile's:
// a tile is loaded once and used STACK times. Where the weights are mirrored, the two rows that share a matrix are
// added first (FOLD), which halves the products. Rows of weights are taken in RUNS unrolled runs of RUN_ROWS.
//
// For the accuracy of f32, cells and weights are SPLIT into a high and a low f16, and three terms are summed, the small
// ones first: low · high, high · low, high · high. Tensor cores round towards zero, so each run then starts from
// nothing and is added outside them (SUMS_APART). After Ootomo and Yokota, arXiv 2203.03341. To fold split cells, the
// high half is a whole number up to 1024, so that the sum of two is exact.
#set BLOCK_WIDTH = COLUMNS * TILE
#set BLOCK_HEIGHT = TILE
#set row_stride = STACK
#set threads = COLUMNS * TEAM_LANES
#include "patterns/stencil/block.wgsl"
#include "patterns/stencil/work.wgsl"
#set window_quads = (COLUMNS + PATCH_SPAN - 1) * TILE // 4
#set group_rows = TILE + (PATCH_ROWS + STACK - 2) // STACK

// The rule takes one tile of each stack at a time, which keeps workgroup memory small.
const BLOCK_WIDTH = {{ BLOCK_WIDTH }};
const BLOCK_HEIGHT = {{ BLOCK_HEIGHT }};
// Rows of the window are grouped by their remainder modulo STACK. All rows are padded against bank conflicts.
const WINDOW_QUADS = {{ window_quads }}u;
const WINDOW_PITCH = WINDOW_QUADS | 2u;
const GROUP_ROWS = {{ group_rows }}u;
const SUMS_PITCH = u32(BLOCK_WIDTH) / 4u + 2u;
const TILE_QUADS = u32(TILE * TILE) / 4u;

// By term, patch down, tile across and row of weights. Staging these in workgroup memory measures slower.
{{ tile_table("toeplitz") }}

{{ tile_array("window", "f16", "STACK * GROUP_ROWS * WINDOW_PITCH") }}
{{ tile_array("sums", "f32", "CHANNELS * BLOCK_HEIGHT * SUMS_PITCH") }}

fn window_row(row: u32) -> u32 {
    return (row % STACK * GROUP_ROWS + row / STACK) * WINDOW_PITCH;
}

fn block_sums(channel: u32, quad: u32, row: u32) -> vec4<f32> {
    return sums_at((channel * BLOCK_HEIGHT + row) * SUMS_PITCH + quad) * SUM_SCALE;
}

// Four cells, from an x that is a multiple of four, and `down` rows below `at`.
fn operand(at: vec2<i32>, down: i32, channel: u32, term: u32) -> vec4<Half> {
#if not FIELD
    let word = cells[word_index(at.x >> 5u, at.y) + u32(down * lattice.pitch)];
    return as_halves(byte_as_halves(word >> u32(at.x & 31)).xy);
#elif SPLIT
    let value = cells[quad_index(at, channel) + quads_in_rows(down)] * CELL_SCALE;
    let high = {{ "round" if FOLD else "high_half" }}(value);
    return vec4<Half>(select(high, value - high, term == 0u));
#else
    return vec4<Half>(cells[quad_index(at, channel) + quads_in_rows(down)]);
#endif
}

// An invocation takes one quad in a share of the rows of one group. Every load goes out before the first store, so that
// their waits overlap.
fn stage_window(corner: vec2<i32>, channel: u32, term: u32, local: u32) {
#set shares = [threads // (window_quads * STACK), 1] | max
#set rows = (group_rows + shares - 1) // shares
    for (var item = local; item < WINDOW_QUADS * STACK * {{ shares }}u; item += THREADS) {
        let share = item / (WINDOW_QUADS * STACK);
        let place = vec2(item % WINDOW_QUADS,
            item / WINDOW_QUADS % STACK + STACK * min(share * {{ rows }}u, GROUP_ROWS - {{ rows }}u));
#for row in range(rows)
        let quad{{ row }} = operand(corner + vec2<i32>(place) * vec2(4, 1), {{ row * STACK }}, channel, term);
#endfor
#for row in range(rows)
        set_window(window_row(place.y) + place.x + {{ row }}u * WINDOW_PITCH, quad{{ row }});
#endfor
    }
}

@compute @workgroup_size(THREADS)
fn sweep(thread: Thread, lane: Lane) {
    join_team(thread);
    const PATCHES = PATCHES_DOWN * PATCHES_ACROSS;
    let corner = block_corner(group_index(thread), vec2(BLOCK_WIDTH, STACK * TILE));
    if any(corner >= lattice.size) {
        return;
    }
    // Should the driver choose small subgroups, the extra ones repeat the work of the first.
    let column = team(lane) % COLUMNS;

#for j in range(STACK)
    let fetched{{ j }} = fetch_block(corner + vec2(0, {{ j }}), thread.local);
#endfor
#for channel in range(CHANNELS)
#set total = "sum" ~ channel ~ "_"
#set into = "run_sum" if SUMS_APART else total
#for j in range(STACK)
    var {{ total }}{{ j }} = Sums();
#endfor
    for (var part = 0; part < select(1, 3, SPLIT) * PATCHES; part++) {
        let place = vec2(part % PATCHES_ACROSS, part % PATCHES / PATCHES_ACROSS) * vec2(PATCH_SPAN * TILE, PATCH_ROWS);
        // The last two terms have the same cells.
        if PATCHES > 1 || part < 2 {
            if part > 0 || {{ channel }} > 0 {
                workgroupBarrier();
            }
            stage_window(corner + place - vec2(REACH, ROW_REACH), {{ channel }}u, u32(part / PATCHES), thread.local);
            workgroupBarrier();
        }
        for (var run = 0u; run < PATCH_SPAN * RUNS; run++) {
#for j in range(STACK if SUMS_APART else 0)
            var run_sum{{ j }} = Sums();
#endfor
            let quad = (column + run / RUNS) * TILE / 4u;
            let descent = run % RUNS * (RUN_ROWS / STACK) * WINDOW_PITCH;
            let matrices = (u32(part) * PATCH_SPAN * RUNS + run) * RUN_ROWS * TILE_QUADS;
#for row in range(RUN_ROWS)
#for j in range(STACK)
#if row == 0 or j == STACK - 1
            let upper{{ row + j }} =
                left_in_window(window_row({{ row + j }}u) + quad + descent, WINDOW_PITCH);
#endif
#set mirrored = 2 * ROW_REACH - row + j
#if FOLD and (row == 0 or j == 0)
            let lower{{ mirrored }} =
                left_in_window(window_row({{ mirrored }}u) + quad - descent, WINDOW_PITCH);
#endif
#endfor
            let weights{{ row }} = right_in_toeplitz(matrices + {{ row }}u * TILE_QUADS, TILE / 4u);
#for j in range(STACK)
#set folded = " + lower" ~ (2 * ROW_REACH - row + j) if FOLD else ""
            {{ into }}{{ j }} = multiply_add(upper{{ row + j }}{{ folded }}, weights{{ row }}, {{ into }}{{ j }});
#endfor
#endfor
#for j in range(STACK if SUMS_APART else 0)
            {{ total }}{{ j }} += run_sum{{ j }};
#endfor
        }
    }
#endfor

#for j in range(STACK)
#for channel in range(CHANNELS)
    let first{{ channel }}_{{ j }} = {{ channel }}u * BLOCK_HEIGHT * SUMS_PITCH + column * TILE / 4u;
    store_in_sums(first{{ channel }}_{{ j }}, SUMS_PITCH, sum{{ channel }}_{{ j }});
#endfor
    workgroupBarrier();
    finish_block(corner + vec2(0, {{ j }}), thread.local, fetched{{ j }});
#if not loop.last
    workgroupBarrier();
#endif
#endfor
}
