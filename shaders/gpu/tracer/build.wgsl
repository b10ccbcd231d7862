// Builds the compute BVH: `encode`, a sort, `leaves`, `merge` for each level of the pyramid, `branches`.
//
// With n primitives, nodes 0 to n - 2 are branches and the rest are leaves in Morton order. The topology is that of
// Karras, "Maximizing parallelism in the construction of BVHs, octrees, and k-d trees" (2012).
#include "gpu/tracer/types.wgsl"

const THREADS = 128u;

struct Job {
    origin: vec3<f32>,
    count: u32,
    scale: vec3<f32>,
    level: u32,
    axes: vec2<u32>,
}

struct Bounds {
    low: vec3<f32>,
    high: vec3<f32>,
}

const NOTHING = Bounds(vec3(3e38), vec3(-3e38));

var<immediate> job: Job;
var<storage, read_write> codes: array<u32>;
var<storage, read_write> order: array<u32>;
// Levels 1 and up, one after another. Level 0 is the leaves. A level holds only complete groups.
var<storage, read_write> pyramid: array<Bounds>;
var<storage, read_write> nodes: array<Node>;

fn bounds_of(index: u32) -> Bounds {
    let p = primitives[index];
#if TRIANGLES
    return Bounds(min(p.a, min(p.b, p.c)), max(p.a, max(p.b, p.c)));
#else
    return Bounds(p.low, vec3(p.high_x, p.high_yz));
#endif
}

fn merged(a: Bounds, b: Bounds) -> Bounds {
    return Bounds(min(a.low, b.low), max(a.high, b.high));
}

@compute @workgroup_size(THREADS)
fn encode(thread: Thread) {
    let index = thread_index(thread, THREADS);
    if index >= job.count {
        return;
    }
    let bounds = bounds_of(index);
    let unit = clamp((0.5 * (bounds.low + bounds.high) - job.origin) * job.scale, vec3(0.0), vec3(0.9999999));
    var fraction = vec3<u32>(unit * 4294967296.0);
    var code = 0u;
    for (var bit = 0u; bit < 32u; bit++) {
        let axis = (select(job.axes.x, job.axes.y, bit >= 16u) >> (2u * (bit % 16u))) & 3u;
        let chosen = vec3<u32>(vec3(axis) == vec3(0u, 1u, 2u));
        code = 2u * code + (dot(fraction, chosen) >> 31u);
        fraction <<= chosen;
    }
    codes[index] = code;
    order[index] = index;
}

// The length of the prefix that two leaves share, with ties broken by position, or -1 outside the leaves.
fn shared_bits(a: i32, b: i32) -> i32 {
    if b < 0 || b >= i32(job.count) {
        return -1;
    }
    let difference = codes[a] ^ codes[b];
    return i32(select(countLeadingZeros(difference), 32u + countLeadingZeros(u32(a ^ b)), difference == 0u));
}

fn leaf_node(leaf: i32) -> u32 {
    return job.count - 1u + u32(leaf);
}

// The largest subtree that starts after the leaf `last`.
fn node_after(last: i32) -> u32 {
    let next = last + 1;
    if next == i32(job.count) {
        return NO_NODE;
    }
    return select(u32(next), leaf_node(next), shared_bits(next, next + 1) < shared_bits(next, last));
}

@compute @workgroup_size(THREADS)
fn leaves(thread: Thread) {
    let leaf = thread_index(thread, THREADS);
    if leaf < job.count {
        let bounds = bounds_of(order[leaf]);
        nodes[leaf_node(i32(leaf))] = Node(bounds.low, LEAF | order[leaf], bounds.high, node_after(i32(leaf)));
    } else if leaf == 0u {
        nodes[0] = Node(NOTHING.low, LEAF, NOTHING.high, NO_NODE);
    }
}

struct Level {
    number: u32,
    start: u32,
    size: u32,
}

fn above(level: Level) -> Level {
    return Level(level.number + 1u, select(level.start + level.size, 0u, level.number == 0u), level.size / FAN_IN);
}

fn entry(level: Level, index: u32) -> Bounds {
    if level.number == 0u {
        let node = nodes[leaf_node(i32(index))];
        return Bounds(node.low, node.high);
    }
    return pyramid[level.start + index];
}

@compute @workgroup_size(THREADS)
fn merge(thread: Thread) {
    var below = Level(0u, 0u, job.count);
    while below.number + 1u < job.level {
        below = above(below);
    }
    let level = above(below);
    let index = thread_index(thread, THREADS);
    if index < level.size {
        var bounds = NOTHING;
        for (var part = 0u; part < FAN_IN; part++) {
            bounds = merged(bounds, entry(below, index * FAN_IN + part));
        }
        pyramid[level.start + index] = bounds;
    }
}

fn bounds_of_leaves(first: u32, last: u32) -> Bounds {
    var bounds = NOTHING;
    var range = vec2(first, last + 1u);
    for (var level = Level(0u, 0u, job.count); range.x < range.y; level = above(level)) {
        for (; range.x < range.y && range.x % FAN_IN != 0u; range.x++) {
            bounds = merged(bounds, entry(level, range.x));
        }
        for (; range.x < range.y && range.y % FAN_IN != 0u; range.y--) {
            bounds = merged(bounds, entry(level, range.y - 1u));
        }
        range /= FAN_IN;
    }
    return bounds;
}

// The farthest that one can go from `start` in `direction`, within `limit`, and share more than `bits` bits with it.
fn extent(start: i32, direction: i32, bits: i32, limit: i32) -> i32 {
    var length = 0;
    for (var stride = limit / 2; stride > 0; stride /= 2) {
        if shared_bits(start, start + (length + stride) * direction) > bits {
            length += stride;
        }
    }
    return length * direction;
}

@compute @workgroup_size(THREADS)
fn branches(thread: Thread) {
    let node = i32(thread_index(thread, THREADS));
    if node + 1 >= i32(job.count) {
        return;
    }
    let direction = select(-1, 1, shared_bits(node, node + 1) > shared_bits(node, node - 1));
    let outside = shared_bits(node, node - direction);
    var limit = 2;
    while shared_bits(node, node + limit * direction) > outside {
        limit *= 2;
    }
    let other_end = node + extent(node, direction, outside, limit);
    let split = node + extent(node, direction, shared_bits(node, other_end), limit) + min(direction, 0);
    let first = min(node, other_end);
    let last = max(node, other_end);
    let bounds = bounds_of_leaves(u32(first), u32(last));
    nodes[node] = Node(bounds.low, select(u32(split), leaf_node(split), split == first), bounds.high, node_after(last));
}
