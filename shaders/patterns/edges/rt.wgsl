// One round by rays: each open vertex casts up through its stacks, and stops at the first edge from the frontier.
#include "patterns/edges/frontier.wgsl"
#include "gpu/tracer/mod.wgsl"

// The number of stacks, and how many stand in a row of the floor.
var<uniform> stacks: vec2<u32>;
var<storage, read> owners: array<u32>;

var<private> found: bool;

fn visit(primitive: u32) -> bool {
    found |= in_frontier(primitives[primitive].payload);
    return !found;
}

@compute @workgroup_size(THREADS)
fn gather(thread: Thread) {
    let stack = thread_index(thread, THREADS);
    if stack >= stacks.x || last_tally().vertices == 0u || !can_be_reached(owners[stack]) {
        return;
    }
    found = false;
    trace(vec3(f32(stack % stacks.y) + 0.25, f32(stack / stacks.y) + 0.25, 0.0), vec3(0.0, 0.0, 1.0), 1.0);
    if found {
        touch(owners[stack]);
    }
}
