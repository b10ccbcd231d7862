// Finds the nodes that a tile opens by a walk, level by level.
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
        // Four children at a time, so that their loads overlap.
        for (var first = 8u * done + thread.local; first < 8u * end; first += 4u * WORKERS) {
#for k in range(4)
            let item{{ k }} = first + {{ k }}u * WORKERS;
            let child{{ k }} = 8u * queue[min(item{{ k }} / 8u, end - 1u)] + 1u + item{{ k }} % 8u;
            let opens{{ k }} = is_opened(child{{ k }}) & (item{{ k }} < 8u * end);
#endfor
#for k in range(4)
            if opens{{ k }} {
                let place = append(tile, child{{ k }});
                if child{{ k }} < FIRST_TILE && place < LIST {
                    queue[place] = child{{ k }};
                }
            }
#endfor
        }
        done = end;
    }
    end_list(thread);
}
