// A workgroup lists the nodes that its tile opens: branches from the front, and tiles from the back.
#include "patterns/far/tree.wgsl"

const WORKERS = u32(max(GROUP, MOST_LANES));

var<storage, read_write> lists: array<u32>;
// Of branches and of tiles. The list is void if they are more than LIST together.
var<storage, read_write> lengths: array<vec2<u32>>;

var<workgroup> listed: array<atomic<u32>, 2>;
var<private> own_span: Span;

// Starts with the root.
fn begin_list(thread: Thread) {
    let tile = group_index(thread);
    atomicStore(&listed[thread.local % 2u], 1u - thread.local % 2u);
    own_span = span_of(tile);
    lists[tile * LIST] = 0u;
    workgroupBarrier();
}

fn is_opened(node: u32) -> bool {
    return squared_gap(own_span, tree[node].centre) < tree[node].outer;
}

// Returns the node's place among those of its kind.
fn append(tile: u32, node: u32) -> u32 {
    let place = atomicAdd(&listed[u32(node >= FIRST_TILE)], 1u);
    if place < LIST {
        lists[tile * LIST + select(place, LIST - 1u - place, node >= FIRST_TILE)] = node;
    }
    return place;
}

fn end_list(thread: Thread) {
    workgroupBarrier();
    if thread.local == 0u {
        lengths[group_index(thread)] = vec2(atomicLoad(&listed[0]), atomicLoad(&listed[1]));
    }
}
