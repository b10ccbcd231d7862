// Notes which of the active tiles hold anything, in either copy of the cells. One workgroup for each.
#include "patterns/stencil/lattice.wgsl"
#include "patterns/stencil/work.wgsl"

const THREADS = 128;
// Cells in one element of a plane.
const WIDTH = {{ 4 if FIELD else 32 }};

var<storage, read_write> occupied: array<u32>;

var<workgroup> found: atomic<u32>;

@compute @workgroup_size(THREADS)
fn survey(thread: Thread) {
    let corner = block_corner(group_index(thread), vec2(TILE_SIDE));
    if corner.y >= lattice.size.y {
        return;
    }
    atomicStore(&found, 0u);
    workgroupBarrier();
    var anything = !SKIPS;
    for (var item = i32(thread.local); SKIPS && item < TILE_SIDE * TILE_SIDE / WIDTH; item += THREADS) {
        let at =
            min(corner + vec2(item * WIDTH % TILE_SIDE, item * WIDTH / TILE_SIDE), lattice.size - 1) & vec2(-WIDTH, -1);
        for (var plane = 0u; plane < PLANES; plane++) {
#if FIELD
            let index = quad_index(at, plane);
            anything |= any(((cells[index] != vec4(0.0)) | (next[index] != vec4(0.0)))
                & (at.x + vec4(0, 1, 2, 3) < vec4(lattice.size.x)));
#else
            let index = word_index(at.x / 32, at.y) + plane * lattice.plane;
            anything |= ((cells[index] | next[index]) & within_width(at.x)) != 0u;
#endif
        }
    }
    if anything {
        atomicStore(&found, 1u);
    }
    workgroupBarrier();
    if thread.local == 0u {
        let tile = vec2<u32>(corner) / TILE_SIDE;
        occupied[tile.y * div_ceil(u32(lattice.size.x), TILE_SIDE) + tile.x] = atomicLoad(&found);
    }
}
