// What the matrix kernels share. A workgroup takes THREADS columns at a time, and widens their masks to f16.

const THREADS = u32(max(32, MOST_LANES));
#include "gpu/team_vote.wgsl"

// Padded against bank conflicts.
const MASK_ROW = (u32(STACK * TILE) / 4u) | 2u;

// A source vertex, and which of the rows of STACK tiles it has an edge to.
var<storage, read> columns: array<vec2<u32>>;

{{ tile_array("masks", "f16", "THREADS * MASK_ROW") }}

fn widen(column: u32, mask: u32) {
#for byte in range(STACK * TILE // 8)
    set_masks_bits(column * MASK_ROW + {{ 2 * byte }}u, byte_as_halves(mask >> {{ 8 * byte }}u));
#endfor
}
