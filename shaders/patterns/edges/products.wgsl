// Multiplies the widened masks by an operand that has a row of `width` f16 for each column.
#include "patterns/edges/masks.wgsl"

#set across = (width + TILE - 1) // TILE
const OPERAND_ROW = {{ across }}u * TILE / 4u + 2u;
const SUM_ROW = {{ across }}u * TILE / 4u + 1u;

var<uniform> piece_count: u32;
// The stack of tiles, its first column, the end of its columns, and which of the stack's pieces this is.
var<storage, read> pieces: array<vec4<u32>>;

{{ tile_array("operands", "f16", "THREADS * OPERAND_ROW") }}
{{ tile_array("sums", "f32", (sum_rows | default("TILE")) ~ " * SUM_ROW") }}

// Comes before any product.
fn clear_operands(thread: Thread) {
    join_team(thread);
    for (var quad = 0u; quad < OPERAND_ROW; quad += 2u) {
        set_operands_bits(thread.local * OPERAND_ROW + quad, vec4(0u));
    }
    workgroupBarrier();
}
