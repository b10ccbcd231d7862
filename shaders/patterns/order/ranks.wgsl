// For each key, how many before it in its block have the same digit; and each block's count of each digit.
#include "gpu/keys.wgsl"

struct Job {
    first: u32,
    count: u32,
    shift: u32,
    // In the whole array.
    blocks: u32,
}

var<immediate> job: Job;
var<storage, read> keys: array<u32>;
var<storage, read_write> ranks: array<u32>;
// By digit, then block.
var<storage, read_write> counts: array<u32>;

fn digit_at(index: u32) -> u32 {
    return (ordered_key(keys[job.first + min(index, job.count - 1u)]) >> job.shift) & 255u;
}

#if TILE is defined
// A key's rank is its bin of the histogram before its tile, plus its equals earlier in the tile. One-hot rows times
// their own transpose give two exactly where both nibbles agree.
#include "patterns/order/histogram.wgsl"

{{ tile_array("agreements", "f16", "THREADS * (TILE_QUADS | 2u)") }}

@compute @workgroup_size(THREADS)
fn rank(thread: Thread) {
    const PITCH = TILE_QUADS | 2u;
    clear_one_hots(thread);
    let block = group_index(thread);
    if block >= job.blocks {
        return;
    }
    var coming = digit_at(block * BLOCK + thread.local);
    for (var first = block * BLOCK; first < min(job.count, (block + 1u) * BLOCK); first += THREADS) {
        let digit = coming;
        coming = digit_at(first + THREADS + thread.local);
        put_one_hot(thread.local, digit, first + thread.local < job.count);
        var before = 0.0;
        for (var row = 0u; row < THREADS; row += TILE) {
            store_histogram();
            workgroupBarrier();
            before = select(before, histogram_entry(digit), thread.local >= row);
            count_rows(row);
            var agreeing = HalfSums();
#for k in range(32 // TILE)
            agreeing = multiply_add_halves(
                left_in_one_hots(row * ONE_HOT_PITCH + {{ k }}u * TILE_QUADS, ONE_HOT_PITCH),
                transposed_right_in_one_hots(row * ONE_HOT_PITCH + {{ k }}u * TILE_QUADS, ONE_HOT_PITCH),
                agreeing);
#endfor
            store_in_agreements(row * PITCH, PITCH, agreeing);
            workgroupBarrier();
        }
        var equals = vec4<Half>();
#for quad in range(TILE // 4)
        equals += saturate(agreements_at(thread.local * PITCH + {{ quad }}u) - 1.0)
            * saturate(Half(thread.local % TILE) - {{ 4 * quad }}.0 - vec4(0.0, 1.0, 2.0, 3.0));
#endfor
        if first + thread.local < job.count {
            ranks[first + thread.local] = u32(before) + u32(dot(equals, vec4(1.0)));
        }
    }
    store_histogram();
    workgroupBarrier();
    for (var digit = thread.local; digit < 256u; digit += THREADS) {
        counts[digit * job.blocks + block] = u32(histogram_entry(digit));
    }
}
#else
// Each block and digit has a column, in which a key is a box from just above its position to the top. A ray at a key's
// position meets its earlier equals, and one at the top meets them all.
#include "gpu/tracer/mod.wgsl"

const THREADS = 128u;

var<private> ray: vec3<f32>;
var<private> met: u32;

fn spot(block: u32, digit: u32, position: f32) -> vec3<f32> {
    return vec3(f32(block) + 0.5, f32(digit) + 0.5, position / BLOCK);
}

@compute @workgroup_size(THREADS)
fn emit(thread: Thread) {
    let index = thread_index(thread, THREADS);
    if index < job.count {
        let low = spot(index / BLOCK, digit_at(index), f32(index % BLOCK) + 0.5) - vec3(0.25, 0.25, 0.0);
        primitives[index] = Box(low, low.x + 0.5, vec2(low.y + 0.5, 1.125), vec2(0u));
    }
}

fn visit(primitive: u32) -> bool {
    let offset = ray - primitives[primitive].low;
    met += u32(all(offset > vec3(0.0)) && all(offset.xy < vec2(0.5)));
    return true;
}

@compute @workgroup_size(THREADS)
fn rank(thread: Thread) {
    let index = thread_index(thread, THREADS);
    let column = vec2((index - job.count) / 256u, (index - job.count) % 256u);
    if index >= job.count && column.x * BLOCK >= job.count {
        return;
    }
    ray = select(spot(column.x, column.y, BLOCK), spot(index / BLOCK, digit_at(index), f32(index % BLOCK)),
        index < job.count);
    met = 0u;
    probe(ray);
    if index < job.count {
        ranks[job.first + index] = met;
    } else {
        counts[column.y * job.blocks + job.first / BLOCK + column.x] = met;
    }
}
#endif
