// Finds the nodes that a tile opens by rays. Each opening sphere has a box, and each body casts a ray of almost no
// length. The nodes met are gathered in a hash table, so that the tile lists each once.
//
// Each axis is squeezed into −1 to 1, which keeps boxes boxes, and leaves a dense core its share of the BVH's grid.
#include "patterns/far/list.wgsl"
#include "gpu/tracer/mod.wgsl"

const THREADS = 64u;
// The root is never a primitive, so it can stand for an empty slot.
const EMPTY = 0u;

var<immediate> node_count: u32;

var<workgroup> met: array<atomic<u32>, LIST>;
var<private> own: vec3<f32>;
var<private> own_tile: u32;

fn squeezed(point: vec3<f32>) -> vec3<f32> {
    let root = tree[0];
    return (point - root.centre) / (abs(point - root.centre) + 0.5 * sqrt(root.trace) + world.softening);
}

@compute @workgroup_size(THREADS)
fn emit(thread: Thread) {
    let index = thread_index(thread, THREADS);
    if index < node_count {
        let node = tree[index];
        let low = squeezed(node.centre - sqrt(node.outer));
        let high = squeezed(node.centre + sqrt(node.outer));
        let centre = select(vec3(3.0), 0.5 * (low + high), index > 0u && node.outer > 0.0);
        primitives[index] = box_around(centre, 0.5 * (high - low) + 1e-6, vec2(0u));
    }
}

fn visit(primitive: u32) -> bool {
    var slot = (primitive * 0x9e3779b9u) >> {{ 33 - bits(LIST) }}u;
    if atomicLoad(&met[slot]) == primitive || squared(tree[primitive].centre - own) >= tree[primitive].outer {
        return true;
    }
    for (var tried = 0u; tried < LIST;) {
        let found = atomicCompareExchangeWeak(&met[slot], EMPTY, primitive);
        if found.exchanged {
            append(own_tile, primitive);
        }
        if found.exchanged || found.old_value == primitive {
            return true;
        }
        tried += u32(found.old_value != EMPTY);
        slot = (slot + u32(found.old_value != EMPTY)) % LIST;
    }
    // The table is full, and with the root the list is too long.
    return false;
}

@compute @workgroup_size(WORKERS)
fn select_nodes(thread: Thread) {
    own_tile = group_index(thread);
    if own_tile >= world.tiles {
        return;
    }
    for (var slot = thread.local; slot < LIST; slot += WORKERS) {
        atomicStore(&met[slot], EMPTY);
    }
    begin_list(thread);
    if thread.local == 0u {
        append(own_tile, 0u);
    }
    if thread.local < GROUP {
        own = sorted[own_tile * GROUP + thread.local].xyz;
        probe(squeezed(own));
    }
    end_list(thread);
}
