// Sums along segments of rows. The invocations of a segment each take one quad of every so many edges, four at a time
// so that their loads overlap, and then add up in a tree.
#include "patterns/edges/flow/lanes.wgsl"

// The tasks and the segments.
var<uniform> sizes: vec2<u32>;
// The first segment, and the logarithm of the edges that a segment takes side by side.
var<storage, read> tasks: array<vec2<u32>>;
var<storage, read> starts: array<u32>;
var<storage, read> edges: array<u32>;
// Where each segment's sum goes.
var<storage, read> homes: array<u32>;
var<storage, read> emitted_values: array<Reals>;
var<storage, read_write> partials: array<Reals>;

@compute @workgroup_size(THREADS)
fn gather(thread: Thread, lane: Lane) {
    if group_index(thread) >= sizes.x || is_idle() {
        return;
    }
    let task = tasks[group_index(thread)];
    let rank = lane.subgroup * lanes(lane) + lane.index;
    let quad = rank % QUADS;
    let width = 1u << task.y;
    let segment = task.x + ((rank / QUADS) >> task.y);
    let end = starts[min(segment + 1u, sizes.y)];
    let home = homes[min(segment, sizes.y - 1u)];
    var sum = Reals();
    for (var edge = starts[min(segment, sizes.y)] + (rank / QUADS & (width - 1u)); edge < end; edge += 4u * width) {
#for k in range(4)
        let source{{ k }} = edges[min(edge + {{ k }}u * width, end - 1u)];
#endfor
#for k in range(4)
        let term{{ k }} = select(Reals(), emitted_values[source{{ k }} * QUADS + quad], edge + {{ k }}u * width < end);
#endfor
        sum += (term0 + term1) + (term2 + term3);
    }
    for (var apart = QUADS; apart < QUADS * width; apart *= 2u) {
        sum += subgroupShuffleXor(sum, apart);
    }
    if (rank / QUADS & (width - 1u)) == 0u && segment < sizes.y {
        partials[home * QUADS + quad] = sum;
    }
}
