// A field by direct convolution, in f32.
//
// A workgroup stages the window around its block in workgroup memory. Each invocation keeps the sums of a RUN of
// cells in registers while the rows of weights go by; lanes lie down a column, so that their loads do not collide.
// Where the weights are mirrored, the two rows that share them are added first (FOLD).
#set threads = BLOCK_WIDTH // RUN * BLOCK_HEIGHT
#include "patterns/stencil/block.wgsl"
#include "patterns/stencil/work.wgsl"
#set quads_in = (LEAD + PATCH_COLUMNS + RUN + 2) // 4
#set weight_quads = (PATCH_COLUMNS + 3) // 4

const WINDOW_QUADS = u32(BLOCK_WIDTH - RUN) / 4u + {{ quads_in }}u;
const WINDOW_ROWS = u32(BLOCK_HEIGHT + PATCH_ROWS - 1);
const WINDOW_PITCH = WINDOW_QUADS | 1u;
const SUMS_PITCH = u32(BLOCK_WIDTH) / 4u + 1u;
const SUMS = SUMS_PITCH * BLOCK_HEIGHT;
// The window starts where the last channel's sums will go.
const WINDOW = (CHANNELS - 1u) * SUMS;

// By patch, then row.
var<storage, read> weights: array<vec4<f32>>;

var<workgroup> staged: array<vec4<f32>, WINDOW + max(SUMS, WINDOW_ROWS * WINDOW_PITCH)>;

fn block_sums(channel: u32, quad: u32, row: u32) -> vec4<f32> {
    return staged[channel * SUMS + row * SUMS_PITCH + quad];
}

fn stage_window(corner: vec2<i32>, channel: u32, local: u32) {
    // Each invocation keeps to one column. Every load goes out before the first store, so that their waits overlap.
#set rows_at_once = threads // ((BLOCK_WIDTH - RUN) // 4 + quads_in)
#set rounds = (BLOCK_HEIGHT + PATCH_ROWS - 2) // rows_at_once + 1
    let place = vec2(local % WINDOW_QUADS, local / WINDOW_QUADS);
    let first = quad_index(corner + vec2<i32>(place) * vec2(4, 1), channel);
#for round in range(rounds)
    let quad{{ round }} = cells[first + quads_in_rows({{ round * rows_at_once }})];
#endfor
#for round in range(rounds)
    if place.y + {{ round * rows_at_once }}u < WINDOW_ROWS {
        staged[WINDOW + (place.y + {{ round * rows_at_once }}u) * WINDOW_PITCH + place.x] = quad{{ round }};
    }
#endfor
}

@compute @workgroup_size(THREADS)
fn sweep(thread: Thread) {
    let corner = block_corner(group_index(thread), vec2(BLOCK_WIDTH, BLOCK_HEIGHT));
    if any(corner >= lattice.size) {
        return;
    }
    let own = vec2(thread.local / BLOCK_HEIGHT * RUN / 4u, thread.local % BLOCK_HEIGHT);
    for (var channel = 0u; channel < CHANNELS; channel++) {
#for quad in range(RUN // 4)
        var sum{{ quad }} = vec4(0.0);
#endfor
        for (var part = 0; part < PATCHES_DOWN * PATCHES_ACROSS; part++) {
            let offset =
                vec2(part % PATCHES_ACROSS * PATCH_COLUMNS - REACH, part / PATCHES_ACROSS * PATCH_ROWS - RADIUS);
            stage_window(corner + offset, channel, thread.local);
            workgroupBarrier();
            for (var row = 0u; row < ROWS; row++) {
                let upper = WINDOW + (own.y + row) * WINDOW_PITCH + own.x;
                let lower = WINDOW + (own.y + 2u * RADIUS - row) * WINDOW_PITCH + own.x;
#for quad in range(quads_in)
                let in{{ quad }} = staged[upper + {{ quad }}u]{{ " + staged[lower + " ~ quad ~ "u]" if FOLD else "" }};
#endfor
#for column in range(PATCH_COLUMNS)
#if column % 4 == 0
                let weights{{ column // 4 }} =
                    weights[(u32(part) * ROWS + row) * {{ weight_quads }}u + {{ column // 4 }}u];
#endif
#for quad in range(RUN // 4)
                sum{{ quad }} += weights{{ column // 4 }}[{{ column % 4 }}] * vec4(
#for x in range(LEAD + column + 4 * quad, LEAD + column + 4 * quad + 4)
                    in{{ x // 4 }}[{{ x % 4 }}],
#endfor
                );
#endfor
#endfor
            }
            workgroupBarrier();
        }
#for quad in range(RUN // 4)
        staged[channel * SUMS + own.y * SUMS_PITCH + own.x + {{ quad }}u] = sum{{ quad }};
#endfor
    }
    let fetched = fetch_block(corner, thread.local);
    workgroupBarrier();
    finish_block(corner, thread.local, fetched);
}
