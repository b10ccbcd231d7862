// Turns the cells that a slab of rows can notice into boxes, each as large as its reach. A field's values ride along.
// The halo's cells are boxes like any other, so edges need no care.
#set by_word = true
#include "patterns/stencil/lattice.wgsl"
#include "gpu/tracer/types.wgsl"

const THREADS = 128u;

struct Slab {
    top: i32,
    rows: i32,
}

var<immediate> slab: Slab;
var<storage, read_write> emitted: atomic<u32>;

fn put(slot: u32, x: i32, y: i32, payload: vec2<u32>) {
    primitives[slot] = box_around(vec3(f32(x), f32(y), 0.0), vec3(BOX_REACH, BOX_REACH, 0.5), payload);
}

@compute @workgroup_size(THREADS)
fn emit(thread: Thread) {
    let item = i32(thread_index(thread, THREADS));
    let word = item % (lattice.words + 2 * lattice.halo) - lattice.halo;
    let row = slab.top - RADIUS + item / (lattice.words + 2 * lattice.halo);
    if row >= slab.top + slab.rows + RADIUS {
        return;
    }
#if FIELD
    let values = values_at(word_index(word, row));
    if any(values != vec2(0.0)) {
        put(atomicAdd(&emitted, 1u), word, row, bitcast<vec2<u32>>(values));
    }
#else
    var live = cells[word_index(word, row)];
    if live != 0u {
        for (var slot = atomicAdd(&emitted, countOneBits(live)); live != 0u; live &= live - 1u) {
            put(slot, 32 * word + i32(firstTrailingBit(live)), row, bitcast<vec2<u32>>(vec2(1.0, 0.0)));
            slot++;
        }
    }
#endif
}
