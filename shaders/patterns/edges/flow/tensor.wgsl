// Sums as a block-sparse product. What a vertex emits is a high and a low f16, each with a column of its own, so the
// sums have nearly the accuracy of f32. One lane fills two columns of a product, and sixteen fill two whole ones.
#include "patterns/edges/flow/lanes.wgsl"
#set width = 2 * LANES
#include "patterns/edges/products.wgsl"
#from "patterns/edges/product_steps.wgsl" import declare_sums, multiply, store_sums

var<storage, read> slots: array<u32>;
var<storage, read> emitted_halves: array<Halves>;
var<storage, read_write> partials: array<Reals>;

@compute @workgroup_size(THREADS)
fn gather(thread: Thread) {
    if group_index(thread) >= piece_count || is_idle() {
        return;
    }
    let piece = pieces[group_index(thread)];
    clear_operands(thread);
{{ declare_sums(width, TILE) }}
    for (var first = piece.y; first < piece.z; first += THREADS) {
        // Neighbouring invocations load the quads of one column.
#for k in range((LANES + 3) // 4)
        let column{{ k }} = ({{ k }}u * THREADS + thread.local) / QUADS;
        let halves{{ k }} =
            emitted_halves[columns[min(first + column{{ k }}, piece.z - 1u)].x * QUADS + thread.local % QUADS];
#endfor
        widen(thread.local,
            select(0u, columns[min(first + thread.local, piece.z - 1u)].y, first + thread.local < piece.z));
#if LANES == 1
        set_operands(thread.local * OPERAND_ROW, as_halves(vec2(halves0, 0u)));
#else
#for k in range(LANES // 4)
        set_operands(column{{ k }} * OPERAND_ROW + thread.local % QUADS * 2u, as_halves(halves{{ k }}.xy));
        set_operands(column{{ k }} * OPERAND_ROW + thread.local % QUADS * 2u + 1u, as_halves(halves{{ k }}.zw));
#endfor
#endif
{{ multiply(width, TILE) }}
    }
{{ store_sums(width, TILE) }}
    for (var at = thread.local; at < TILE * QUADS; at += THREADS) {
        let row = piece.x * TILE + at / QUADS;
        let first = at / QUADS * SUM_ROW + at % QUADS * 2u;
#if LANES == 1
        let sum = sums_at(first).x + sums_at(first).y / LOW_SCALE;
#else
        let sum = sums_at(first) + sums_at(first + 1u) / LOW_SCALE;
#endif
        if row < vertex_count {
            partials[(slots[row] + piece.w) * QUADS + at % QUADS] = sum / SCALE;
        }
    }
}
