// A TEAM of invocations shares the shorter row of an edge, and seeks each of its entries in the longer.
#include "patterns/edges/wedges/ends.wgsl"

@compute @workgroup_size(THREADS)
fn gather(thread: Thread) {
    let item = job.first + thread_index(thread, THREADS) / TEAM;
    if item >= job.end {
        return;
    }
    let ends = pairs[item];
    var longer = vec2(starts[ends.y], starts[ends.y + 1u]);
    var count = 0u;
    for (var edge = starts[ends.x] + thread.local % TEAM; edge < starts[ends.x + 1u]; edge += TEAM) {
        longer.x = seek(longer, edges[edge]);
        count += u32(longer.x < longer.y && edges[longer.x] == edges[edge]);
    }
    credit(ends, count);
}
