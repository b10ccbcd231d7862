// One round as a block-sparse product of the adjacency matrix and the frontier, which has a column for each lane.
//
// A sum counts a vertex's in-neighbours in the frontier. Columns that hold none of it add nothing and are skipped, and
// a workgroup stops once every open lane of its rows has been found.
#include "patterns/edges/spread/frontier.wgsl"
#set width = LANES
#include "patterns/edges/products.wgsl"
#from "patterns/edges/product_steps.wgsl" import declare_sums, multiply, store_sums

@compute @workgroup_size(THREADS)
fn gather(thread: Thread) {
    if group_index(thread) >= piece_count || last_tally().edges == 0u {
        return;
    }
    let piece = pieces[group_index(thread)];
    let row = piece.x * TILE + thread.local;
    var due = 0u;
    if thread.local < TILE && row < vertex_count {
        due = {{ "open_lanes(row)" if spread == "levels" else "1u" }};
    }
    if !in_any(due != 0u) {
        return;
    }
    clear_operands(thread);
    var found = 0u;
    var coming = columns[min(piece.y + thread.local, piece.z - 1u)];
    for (var first = piece.y; first < piece.z; first += THREADS) {
        let column = coming;
        coming = columns[min(first + THREADS + thread.local, piece.z - 1u)];
        let sources = active_lanes(column.x);
        if !in_any(sources != 0u) {
            continue;
        }
        widen(thread.local, column.y);
#for quad in range((LANES + 3) // 4)
        set_operands(thread.local * OPERAND_ROW + {{ quad }}u, bits_as_halves(sources >> {{ 4 * quad }}u));
#endfor
{{ declare_sums(width, TILE) }}
{{ multiply(width, TILE) }}
{{ store_sums(width, TILE) }}
#for quad in range((LANES + 3) // 4)
        found |= dot(vec4<u32>(sums_at(thread.local % TILE * SUM_ROW + {{ quad }}u) > vec4(0.0)),
            vec4(1u, 2u, 4u, 8u)) << {{ 4 * quad }}u;
#endfor
        if !in_any((due & ~found) != 0u) {
            break;
        }
    }
    touch(row, found & due);
}
