// Rays through the stacks of one end of an edge meet its neighbours, and each is sought in the row of the other.
#include "patterns/edges/wedges/ends.wgsl"
#include "patterns/edges/stacks.wgsl"

// Each vertex's first stack.
var<storage, read> slots: array<u32>;

var<private> longer: vec2<u32>;
var<private> count: u32;

fn visit(primitive: u32) -> bool {
    let vertex = primitives[primitive].payload;
    let found = seek(longer, vertex);
    count += u32(found < longer.y && edges[found] == vertex);
    return true;
}

@compute @workgroup_size(THREADS)
fn gather(thread: Thread) {
    let item = job.first + thread_index(thread, THREADS);
    if item >= job.end {
        return;
    }
    let ends = pairs[item];
    longer = vec2(starts[ends.y], starts[ends.y + 1u]);
    for (var stack = slots[ends.x]; stack < slots[ends.x + 1u]; stack++) {
        climb(stack);
    }
    credit(ends, count);
}
