// Sums as a block-sparse product. What a vertex emits is a high and a low f16, each with a column of its own, so the
// sums have nearly the accuracy of f32. One lane fills two columns of a product, and sixteen fill two whole ones.
#include "patterns/edges/flow/lanes.wgsl"
#set width = 2 * LANES
#include "patterns/edges/products.wgsl"
#from "patterns/edges/product_steps.wgsl" import declare_sums, multiply, store_sums
#set loads = (LANES + 3) // 4
// With one lane, loading ahead measures a seventh slower.
#set loads_ahead = LANES > 1

var<storage, read> slots: array<u32>;
var<storage, read> emitted_halves: array<Halves>;
var<storage, read_write> partials: array<Reals>;

// An invocation's share of THREADS columns: a mask, and quads. Neighbouring invocations load the quads of one column.
struct Batch {
    mask: u32,
    sources: array<u32, QUADS>,
}

fn batch_at(first: u32, end: u32, local: u32) -> Batch {
    var batch: Batch;
    batch.mask = select(0u, columns[min(first + local, end - 1u)].y, first + local < end);
#for k in range(loads)
    batch.sources[{{ k }}] = columns[min(first + ({{ k }}u * THREADS + local) / QUADS, end - 1u)].x;
#endfor
    return batch;
}

fn halves_of(batch: Batch, local: u32) -> array<Halves, QUADS> {
    return array<Halves, QUADS>(
#for k in range(loads)
        emitted_halves[batch.sources[{{ k }}] * QUADS + local % QUADS],
#endfor
    );
}

@compute @workgroup_size(THREADS)
fn gather(thread: Thread) {
    if group_index(thread) >= piece_count || is_idle() {
        return;
    }
    let piece = pieces[group_index(thread)];
#if loads_ahead
    // The columns are loaded two batches ahead, and what they emit one.
    var batch = batch_at(piece.y, piece.z, thread.local);
    var coming = batch_at(piece.y + THREADS, piece.z, thread.local);
    var halves = halves_of(batch, thread.local);
#endif
    clear_operands(thread);
{{ declare_sums(width, TILE, STACK) }}
    for (var first = piece.y; first < piece.z; first += THREADS) {
#if not loads_ahead
        let batch = batch_at(first, piece.z, thread.local);
        let halves = halves_of(batch, thread.local);
#endif
        widen(thread.local, batch.mask);
#if LANES == 1
        set_operands_bits(thread.local * OPERAND_ROW, vec4(halves[0], 0u, 0u, 0u));
#else
#for k in range(loads)
        set_operands_bits(({{ k }}u * THREADS + thread.local) / QUADS * OPERAND_ROW + thread.local % QUADS * 2u,
            halves[{{ k }}]);
#endfor
#endif
#if loads_ahead
        if first + THREADS < piece.z {
            batch = coming;
            halves = halves_of(batch, thread.local);
            coming = batch_at(first + 2u * THREADS, piece.z, thread.local);
        }
#endif
{{ multiply(width, TILE, STACK) }}
    }
#for tile in range(STACK)
{{ store_sums(width, TILE, tile) }}
    for (var at = thread.local; at < TILE * QUADS; at += THREADS) {
        let row = (piece.x * STACK + {{ tile }}u) * TILE + at / QUADS;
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
    workgroupBarrier();
#endfor
}
