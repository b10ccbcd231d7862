// One round by rays: each vertex casts up through its stacks. In a search it stops when it has found all its open
// lanes.
#include "patterns/edges/spread/frontier.wgsl"
#include "patterns/edges/stacks.wgsl"

var<private> due: u32;
// The lanes found, or the least offer.
var<private> found: u32;

fn visit(primitive: u32) -> bool {
    let source = primitives[primitive].payload;
#if spread == "levels"
    found |= active_lanes(source) & due;
    return found != due;
#else
    if active_lanes(source) != 0u {
        found = min(found, along(source, primitives[primitive].weight));
    }
    return true;
#endif
}

@compute @workgroup_size(THREADS)
fn gather(thread: Thread) {
    let stack = thread_index(thread, THREADS);
    if stack >= stack_count || last_tally().edges == 0u {
        return;
    }
#if spread == "levels"
    due = open_lanes(owners[stack]);
    if due != 0u {
        climb(stack);
        touch(owners[stack], found);
    }
#else
    found = 0xffffffffu;
    climb(stack);
    offer(owners[stack], found);
#endif
}
