// One slab of rows by rays: each cell sums the weights of the boxes that hold it, times their values.
#set threads = BLOCK_WIDTH * BLOCK_HEIGHT
#include "patterns/stencil/block.wgsl"
#include "gpu/tracer/mod.wgsl"

const SIDE = 2 * RADIUS + 1;

struct Slab {
    top: i32,
    rows: i32,
}

var<immediate> slab: Slab;
var<storage, read> weights: array<f32>;

var<workgroup> sums: array<vec2<f32>, THREADS>;
var<private> own: vec2<i32>;
var<private> sum: vec2<f32>;

fn visit(primitive: u32) -> bool {
    let cell = primitives[primitive];
    let offset = vec2<u32>(vec2<i32>(cell.low.xy + BOX_REACH) - own + RADIUS);
    if all(offset < vec2(SIDE)) {
        sum += weights[offset.y * SIDE + offset.x] * bitcast<vec2<f32>>(cell.payload);
    }
    return true;
}

fn block_sums(channel: u32, quad: u32, row: u32) -> vec4<f32> {
    let first = row * BLOCK_WIDTH + 4u * quad;
    return vec4(sums[first][channel], sums[first + 1u][channel], sums[first + 2u][channel], sums[first + 3u][channel]);
}

@compute @workgroup_size(THREADS)
fn cast_rays(thread: Thread) {
    let blocks_across = div_ceil(u32(lattice.size.x), BLOCK_WIDTH);
    let block = vec2(group_index(thread) % blocks_across, group_index(thread) / blocks_across);
    let corner = vec2<i32>(block) * vec2(BLOCK_WIDTH, BLOCK_HEIGHT) + vec2(0, slab.top);
    if corner.y >= slab.top + slab.rows {
        return;
    }
    // Column by column, so that a subgroup's rays are close together.
    let place = vec2(thread.local / BLOCK_HEIGHT, thread.local % BLOCK_HEIGHT);
    own = corner + vec2<i32>(place);
    sum = vec2(0.0);
    probe(vec3(vec2<f32>(own), 0.0));
    sums[place.y * BLOCK_WIDTH + place.x] = sum;
    workgroupBarrier();
    finish_block(corner, thread.local, fetch_block(corner, thread.local));
}
