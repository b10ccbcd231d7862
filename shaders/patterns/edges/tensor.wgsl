// One round as a block-sparse product of the adjacency matrix and the frontier.
//
// A workgroup takes a piece of one tile of rows, THREADS columns at a time. It widens their bit masks to f16 in
// workgroup memory and multiplies the frontier, as the first row of the left operand, into them. A sum counts a
// vertex's in-neighbours in the frontier. Columns that hold none of the frontier add nothing and are skipped.
#include "patterns/edges/frontier.wgsl"

const THREADS = u32(max(32, MOST_LANES));
// Both padded against bank conflicts.
const MASK_ROW = (u32(TILE) / 4u) | 2u;
const FRONTIER_ROW = THREADS + 8u;

var<uniform> piece_count: u32;
// A source vertex, and which of the tile's rows it has an edge to.
var<storage, read> columns: array<vec2<u32>>;
// The tile, its first column and the end of its columns.
var<storage, read> pieces: array<vec4<u32>>;

var<workgroup> widened: array<vec4<f16>, THREADS * MASK_ROW>;
var<workgroup> sources: array<f16, TILE * FRONTIER_ROW>;
var<workgroup> sums: array<f32, TILE * TILE>;
var<workgroup> rows_met: atomic<u32>;

// The union of every invocation's bits.
fn in_any(bits: u32) -> u32 {
#if FEWEST_LANES == MOST_LANES and MOST_LANES >= 32
    return subgroupOr(bits);
#else
    workgroupBarrier();
    atomicStore(&rows_met, 0u);
    workgroupBarrier();
    atomicOr(&rows_met, bits);
    workgroupBarrier();
    return atomicLoad(&rows_met);
#endif
}

@compute @workgroup_size(THREADS)
fn gather(thread: Thread) {
    if group_index(thread) >= piece_count || last_tally().vertices == 0u {
        return;
    }
    let piece = pieces[group_index(thread)];
    let top = piece.x * TILE;
    let open_rows = extractBits(open[top / 32u], top % 32u, TILE);
    if open_rows == 0u {
        return;
    }
    for (var row = 1u; row < TILE; row++) {
        sources[row * FRONTIER_ROW + thread.local] = 0.0h;
    }

    var sum = Sums();
    for (var first = piece.y; first < piece.z; first += THREADS) {
        let column = columns[min(first + thread.local, piece.z - 1u)];
        let counts = first + thread.local < piece.z && in_frontier(column.x);
        if in_any(u32(counts)) == 0u {
            continue;
        }
        sources[thread.local] = select(0.0h, 1.0h, counts);
#for quad in range(TILE // 4)
        widened[thread.local * MASK_ROW + {{ quad }}u] = bits_as_halves(column.y >> {{ 4 * quad }}u);
#endfor
        workgroupBarrier();
        for (var k = 0u; k < THREADS; k += TILE) {
            let left = coopLoadT<Left>(&sources[k], FRONTIER_ROW);
            sum = coopMultiplyAdd(left, coopLoadT<Right>(&widened[k * MASK_ROW], MASK_ROW), sum);
        }
        workgroupBarrier();
    }
    let product = sum;
    coopStoreT(product, &sums[0], TILE);
    workgroupBarrier();
    if thread.local < TILE && ((open_rows >> thread.local) & 1u) != 0u && sums[thread.local] > 0.0 {
        touch(top + thread.local);
    }
}
