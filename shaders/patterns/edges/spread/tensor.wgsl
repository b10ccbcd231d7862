// One round as a block-sparse product of the adjacency matrix and the frontier, which has a column for each lane.
//
// A tile of open rows pulls: a sum counts a vertex's in-neighbours in the frontier. Columns that hold none of it add
// nothing and are skipped, and a piece ends once every open lane of its rows has been found. Where the matrix is
// symmetric and the frontier thin, the tiles of the frontier push instead, by the same blocks transposed.
//
// Most pieces have no work in most rounds. So a workgroup looks at a BUNCH of them at once, and takes those that have.
#include "patterns/edges/spread/frontier.wgsl"
#set width = LANES
#set sum_rows = "THREADS" if pushes else "TILE"
#include "patterns/edges/products.wgsl"
#from "patterns/edges/product_steps.wgsl" import declare_sums, multiply, store_sums

fn set_lanes(row: u32, lanes: u32) {
#for byte in range((LANES + 7) // 8)
    set_operands_bits(row * OPERAND_ROW + {{ 2 * byte }}u, byte_as_halves(lanes >> {{ 8 * byte }}u));
#endfor
}

// The lanes in which a row of the sums is not zero.
fn lanes_summed(row: u32) -> u32 {
    var lanes = 0u;
#for quad in range((LANES + 3) // 4)
    lanes |= dot(vec4<u32>(sums_at(row * SUM_ROW + {{ quad }}u) > vec4(0.0)), vec4(1u, 2u, 4u, 8u)) << {{ 4 * quad }}u;
#endfor
    return lanes;
}

fn column_of(piece: vec4<u32>, index: u32) -> vec2<u32> {
    return columns[min(index, piece.z - 1u)];
}

fn pull(piece: vec4<u32>, local: u32) {
    let row = piece.x * TILE + local;
    var due = 0u;
    if local < TILE && row < vertex_count {
        due = {{ "open_lanes(row)" if spread == "levels" else "1u" }};
    }
    var found = 0u;
    // The columns are loaded two batches ahead, and their part of the frontier one.
    var column = column_of(piece, piece.y + local);
    var coming = column_of(piece, piece.y + THREADS + local);
    var coming_sources = active_lanes(column.x);
    for (var first = piece.y; first < piece.z; first += THREADS) {
        let mask = column.y;
        let sources = coming_sources;
        column = coming;
        coming_sources = active_lanes(column.x);
        coming = column_of(piece, first + 2u * THREADS + local);
        if !in_any(sources != 0u) {
            continue;
        }
        widen(local, mask);
        set_lanes(local, sources);
{{ declare_sums(width, TILE, 1) }}
{{ multiply(width, TILE, 1) }}
{{ store_sums(width, TILE, 0) }}
        found |= lanes_summed(local % TILE);
        if !in_any((due & ~found) != 0u) {
            break;
        }
    }
    touch(row, found & due);
}

#if pushes
fn push(piece: vec4<u32>, local: u32) {
    let row = piece.x * TILE + local;
    var sources = 0u;
    if local < TILE && row < vertex_count {
        sources = active_lanes(row);
    }
    let active_rows = bits_in_any(u32(sources != 0u) << (local % TILE));
    set_lanes(local, sources);
    var coming = column_of(piece, piece.y + local);
    for (var first = piece.y; first < piece.z; first += THREADS) {
        let column = coming;
        coming = column_of(piece, first + THREADS + local);
        if !in_any((column.y & active_rows) != 0u) {
            continue;
        }
        let due = open_lanes(column.x);
        widen(local, column.y);
        workgroupBarrier();
        for (var k = 0u; k < THREADS; k += TILE) {
#for n in range((width + TILE - 1) // TILE)
            let sums{{ n }} = multiply_add(left_in_masks(k * MASK_ROW, MASK_ROW),
                right_in_operands({{ n * TILE // 4 }}u, OPERAND_ROW), Sums());
            store_in_sums(k * SUM_ROW + {{ n * TILE // 4 }}u, SUM_ROW, sums{{ n }});
#endfor
        }
        workgroupBarrier();
        touch(column.x, untouched(column.x, due & lanes_summed(local)));
    }
}
#endif

// Whether a tile has a row that is active, or else one that is open.
fn has_work(tile: u32, is_pushing: bool) -> bool {
#if spread == "levels"
    const BITS = u32(TILE * LANES);
    var bits = 0u;
    for (var bit = tile * BITS; bit < min((tile + 1u) * BITS, vertex_count * LANES); bit += 32u) {
        bits |= extractBits(select(open[bit / 32u], frontier[bit / 32u], is_pushing), bit % 32u, min(BITS, 32u));
    }
    return bits != 0u;
#else
    return true;
#endif
}

@compute @workgroup_size(THREADS)
fn gather(thread: Thread) {
    let groups = div_ceil(piece_count, BUNCH);
    if group_index(thread) >= groups || last_tally().edges == 0u {
        return;
    }
    let is_pushing = {{ "!is_thick(last_tally())" if pushes else "false" }};
    // A hub's pieces are neighbours, and go to different workgroups.
    let own = group_index(thread) + thread.local * groups;
    let is_due = thread.local < BUNCH && own < piece_count && has_work(pieces[own].x, is_pushing);
    var due = bits_in_any(u32(is_due) << (thread.local % 32u));
    if due != 0u {
        clear_operands(thread);
    }
    for (; due != 0u; due &= due - 1u) {
        let piece = pieces[group_index(thread) + firstTrailingBit(due) * groups];
#if pushes
        if is_pushing {
            push(piece, thread.local);
            continue;
        }
#endif
        pull(piece, thread.local);
    }
}
