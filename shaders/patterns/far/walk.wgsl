// Finds the nodes that a tile opens by a walk, level by level. Each invocation holds one child against all the bodies.
#include "patterns/far/list.wgsl"

var<workgroup> queue: array<u32, LIST>;

@compute @workgroup_size(WORKERS)
fn select_nodes(thread: Thread) {
    let tile = group_index(thread);
    if tile >= world.tiles {
        return;
    }
    begin_list(thread);
    queue[0] = 0u;
    for (var done = 0u;;) {
        workgroupBarrier();
        let end = min(atomicLoad(&listed[0]), u32(LIST));
        workgroupBarrier();
        if done == end {
            break;
        }
        for (var item = 8u * done + thread.local; item < 8u * end; item += WORKERS) {
            let child = 8u * queue[item / 8u] + 1u + item % 8u;
            if is_opened(child) {
                let place = append(tile, child);
                if child < FIRST_TILE && place < LIST {
                    queue[place] = child;
                }
            }
        }
        done = end;
    }
    end_list(thread);
}
