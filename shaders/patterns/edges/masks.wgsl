// What the matrix kernels share. A workgroup takes THREADS columns at a time, and widens their masks to f16.

const THREADS = u32(max(32, MOST_LANES));
// Padded against bank conflicts.
const MASK_ROW = (u32(TILE) / 4u) | 2u;

// A source vertex, and which of a tile's rows it has an edge to.
var<storage, read> columns: array<vec2<u32>>;

{{ tile_array("masks", "f16", "THREADS * MASK_ROW") }}
var<workgroup> united: atomic<u32>;

fn widen(column: u32, mask: u32) {
#for quad in range(TILE // 4)
    set_masks(column * MASK_ROW + {{ quad }}u, bits_as_halves(mask >> {{ 4 * quad }}u));
#endfor
}

// Whether the test holds in any invocation.
fn in_any(test: bool) -> bool {
#if FEWEST_LANES == MOST_LANES and MOST_LANES >= 32
    return subgroupAny(test);
#else
    workgroupBarrier();
    atomicStore(&united, 0u);
    workgroupBarrier();
    atomicOr(&united, u32(test));
    workgroupBarrier();
    return atomicLoad(&united) != 0u;
#endif
}
