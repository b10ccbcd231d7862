// Finds the nodes that a tile opens by rays of almost no length, from its middle into boxes around the opening spheres.
//
// A ray has no width, so the boxes must be grown by the tile's size. The BVH holds LEVELS copies of them side by side,
// each grown half as far as the last, and a tile casts into the tightest that covers it. Each copy is dealt out into
// GROUP shards, so that a tile has a ray for each invocation and no node is met twice.
//
// Each axis is squeezed into −1 to 1, which keeps boxes boxes, and leaves a dense core its share of the BVH's grid.
#include "patterns/far/list.wgsl"
#include "gpu/tracer/mod.wgsl"

const THREADS = 64u;
// More than f32 loses in the farthest shard.
const SLACK = 5e-5;

struct Job {
    box_count: u32,
}

var<immediate> job: Job;

var<private> own_tile: u32;

fn squeezed(point: vec3<f32>) -> vec3<f32> {
    let root = tree[0];
    return (point - root.centre) / (abs(point - root.centre) + 0.5 * sqrt(root.trace) + world.softening);
}

fn middle_of(shard: u32, level: u32) -> vec3<f32> {
    return SPACING * vec3(f32(shard), f32(level), 0.0);
}

@compute @workgroup_size(THREADS)
fn emit(thread: Thread) {
    let index = thread_index(thread, THREADS);
    if index < job.box_count {
        let number = index / LEVELS;
        let node = tree[number];
        let growth = exp2(-f32(index % LEVELS));
        let low = max(squeezed(node.centre - sqrt(node.outer)) - growth, vec3(-1.0));
        let high = min(squeezed(node.centre + sqrt(node.outer)) + growth, vec3(1.0));
        // The root is always open, and a node with no sphere never is. Their boxes are put where no ray goes.
        let wanted = number > 0u && node.outer > 0.0;
        let centre = middle_of(number % GROUP, index % LEVELS) + select(vec3(1.5), 0.5 * (low + high), wanted);
        primitives[index] = box_around(centre, select(vec3(0.0), 0.5 * (high - low), wanted) + SLACK, vec2(0u));
    }
}

fn visit(primitive: u32) -> bool {
    if primitive >= LEVELS && is_opened(primitive / LEVELS) {
        append(own_tile, primitive / LEVELS);
    }
    return true;
}

@compute @workgroup_size(WORKERS)
fn select_nodes(thread: Thread) {
    own_tile = group_index(thread);
    if own_tile >= world.tiles {
        return;
    }
    begin_list(thread);
    let low = own_span.low;
    let reach = 0.5 * (squeezed(own_span.high) - squeezed(low));
    let level = u32(clamp(-log2(max(max(reach.x, reach.y), max(reach.z, 1e-9))) - 1e-3, 0.0, LEVELS - 1.0));
    if thread.local < GROUP {
        probe(middle_of(thread.local, level) + squeezed(low) + reach);
    }
    end_list(thread);
}
