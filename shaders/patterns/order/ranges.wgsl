// `index_level` ranks each block of sixteen entries and hands its winner up to the next level. `answer` covers a range
// with at most two parts of blocks on each level.
//
// Without rays, each entry has the running sum of 2^(15 − rank) over its block: the leading bit of a difference is the
// best rank in between. With rays, as in Meneses et al., "Accelerating range minimum queries with ray tracing cores"
// (2024), entry i is a triangle at the depth of its rank that covers the points (first, last) with first ≤ i ≤ last.
#include "gpu/keys.wgsl"
#set rays = TRIANGLES is defined

const THREADS = 128u;

struct Shape {
    count: u32,
    queries: u32,
    // Blocks in a row of the floor.
    across: u32,
    key_shift: u32,
}

struct Level {
    first: u32,
    size: u32,
}

var<immediate> level: Level;
var<uniform> shape: Shape;
var<storage, read> values: array<u32>;
var<storage, read> queries: array<vec2<u32>>;
var<storage, read_write> results: array<u32>;
// The key and the position of each entry above the first level.
var<storage, read_write> winners: array<vec2<u32>>;

// The queries by where they start, coarsely, and in that order.
var<storage, read_write> query_keys: array<u32>;
var<storage, read_write> query_order: array<u32>;

var<workgroup> block_keys: array<u32, THREADS>;
var<workgroup> block_ranks: array<u32, THREADS>;

#if TILE is defined
#include "patterns/order/rows.wgsl"
#endif

fn padded(size: u32) -> u32 {
    return (size + 15u) & ~15u;
}

fn entry_at(entry: u32) -> vec2<u32> {
    if entry < padded(shape.count) {
        return vec2(ordered_key(values[entry]), entry);
    }
    return winners[entry - padded(shape.count)];
}

// Every invocation must call it.
fn sum_of(terms: array<vec4<u32>, 4>, local: u32, lane: Lane) -> u32 {
#if TILE is defined
#for k in range(4)
    put_limbs(local, {{ k }}u, vec4<f32>(terms[{{ k }}]), vec4(0.0));
#endfor
    multiply_rows(lane);
    return u32(prefix_quad(local, 3u).w);
#else
    return dot(terms[0] + terms[1] + terms[2] + terms[3], vec4(1u));
#endif
}

#if rays
#set closest_hits = true
#include "gpu/tracer/mod.wgsl"

fn plot_of(block: u32) -> vec3<f32> {
    return vec3(vec2<f32>(vec2(block % shape.across, block / shape.across) * PLOT) + vec2(38.0, 8.0), 0.0);
}

fn least_of(block: u32, first: u32, last: u32) -> u32 {
    return closest(plot_of(block) + vec3(f32(first), f32(last), 0.0), vec3(0.0, 0.0, 1.0), 64.0);
}
#else
// The running sum; and above it, which entry of the block has this one's index for its rank.
var<storage, read_write> table: array<u32>;

fn least_of(block: u32, first: u32, last: u32) -> u32 {
    let sum = table[16u * block + last] - select(table[16u * block + max(first, 1u) - 1u], 0u, first == 0u);
    return 16u * block + (table[16u * block + 15u - firstLeadingBit(sum & 0xffffu)] >> 16u);
}
#endif

@compute @workgroup_size(THREADS)
fn index_level(thread: Thread, lane: Lane) {
    let index = thread_index(thread, THREADS);
    let own = thread.local % 16u;
    let peers = thread.local - own;
    // Padding ranks last, since ties go to the left.
    var entry = vec2(0xffffffffu);
    if index < level.size {
        entry = entry_at(level.first + index);
    }
#if TILE is defined
    prepare_triangles(thread, 0.0);
#endif
    block_keys[thread.local] = entry.x;
    workgroupBarrier();
    var terms: array<vec4<u32>, 4>;
#for j in range(16)
    terms[{{ j // 4 }}][{{ j % 4 }}] =
        u32(block_keys[peers + {{ j }}u] < entry.x || (block_keys[peers + {{ j }}u] == entry.x && {{ j }}u < own));
#endfor
    let rank = sum_of(terms, thread.local, lane);
    let present = index < padded(max(level.size, 1u));
    if present && rank == 0u && level.size > 16u {
        winners[level.first + padded(level.size) + index / 16u - padded(shape.count)] = entry;
    }

#if rays
    if present {
        let corner = plot_of((level.first + index) / 16u) + vec3(f32(own) + 0.5, f32(own) - 0.5, 4.0 * f32(rank) + 1.0);
        let left = corner - vec3(17.0, 0.0, 0.0);
        primitives[level.first + index] = Triangle(corner, 0u, left, 0.0, corner + vec3(0.0, 17.0, 0.0));
    }
#else
    block_ranks[thread.local] = rank;
    workgroupBarrier();
    var ranked = 0u;
#for j in range(16)
    terms[{{ j // 4 }}][{{ j % 4 }}] = select(0u, 0x8000u >> block_ranks[peers + {{ j }}u], {{ j }}u <= own);
    ranked = select(ranked, {{ j }}u, block_ranks[peers + {{ j }}u] == own);
#endfor
    let sum = sum_of(terms, thread.local, lane);
    if present {
        table[level.first + index] = sum | (ranked << 16u);
    }
#endif
}

@compute @workgroup_size(THREADS)
fn key_queries(thread: Thread) {
    let query = thread_index(thread, THREADS);
    if query < shape.queries {
        query_keys[query] = queries[query].x >> shape.key_shift;
        query_order[query] = query;
    }
}

@compute @workgroup_size(THREADS)
fn answer(thread: Thread) {
    let turn = thread_index(thread, THREADS);
    if turn >= shape.queries {
        return;
    }
    let query = {{ "query_order[turn]" if sorts_queries else "turn" }};
    var range = queries[query] + vec2(0u, 1u);
    var best = vec2(0xffffffffu);
    var start = 0u;
    for (var size = shape.count; range.x < range.y; size = div_ceil(size, 16u)) {
        // The first and the last block that the range touches are settled here, and those between on the next level.
        let blocks = vec2(range.x, range.y - 1u) / 16u;
        for (var side = 0u; side < 1u + u32(blocks.x < blocks.y); side++) {
            let block = select(blocks.x, blocks.y, side == 1u);
            let part = clamp(range, vec2(16u * block), vec2(16u * block + 16u)) - 16u * block;
            let found = entry_at(least_of(start / 16u + block, part.x, part.y - 1u));
            best = select(best, found, found.x < best.x || (found.x == best.x && found.y < best.y));
        }
        range = vec2(blocks.x + 1u, blocks.y);
        start += padded(size);
    }
    results[query] = best.y;
}
