// Each particle tests everything in the 27 cells around it.
#include "patterns/neighbours/list.wgsl"

const THREADS = 128u;

@compute @workgroup_size(THREADS)
fn search(thread: Thread) {
    let particle = thread_index(thread, THREADS);
    if particle >= world.count {
        return;
    }
    begin_list(particle);
    let cell = cell_at(homes[own]);
    for (var which = 0u; which < 27u; which++) {
        let near = nearby(cell, which);
        let seen_from = own_position - near.image * world.size;
        // Testing first and appending afterwards keeps the lanes together in the longer loop.
        for (var first = near.first; first < near.end; first += 32u) {
            var found = 0u;
            for (var k = 0u; k < min(32u, near.end - first); k++) {
                let offset = seen_from - positions[first + k].xyz;
                found |= select(0u, 1u << k, dot(offset, offset) < world.reach * world.reach);
            }
            for (; found != 0u; found &= found - 1u) {
                append(first + firstTrailingBit(found), near.image);
            }
        }
    }
    end_list();
}
