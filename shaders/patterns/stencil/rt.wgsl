// One slab of rows by rays: `emit` turns the live cells in reach of it into boxes, and `cast_rays` sums, for each of its
// cells, the weights of the boxes that hold it. The halo's cells are boxes like any other, so edges need no care.
#include "patterns/stencil/block.wgsl"
#include "gpu/tracer/mod.wgsl"

const THREADS = u32(BLOCK_WIDTH * BLOCK_HEIGHT);
const SIDE = 2 * RADIUS + 1;
const BOX_REACH = vec3(RADIUS + 0.25, RADIUS + 0.25, 0.5);

struct Job {
    top: i32,
    rows: i32,
}

var<immediate> job: Job;
var<storage, read_write> emitted: atomic<u32>;
var<storage, read> weights: array<f32>;

var<workgroup> sums: array<f32, THREADS>;
var<private> own: vec2<i32>;
var<private> sum: f32;

@compute @workgroup_size(THREADS)
fn emit(thread: Thread) {
    let halo = lattice.margin / 32;
    let item = i32(thread_index(thread, THREADS));
    let word = item % (lattice.words + 2 * halo) - halo;
    let row = job.top - RADIUS + item / (lattice.words + 2 * halo);
    if row >= job.top + job.rows + RADIUS {
        return;
    }
    var live = cells[word_index(word, row)];
    if live == 0u {
        return;
    }
    for (var slot = atomicAdd(&emitted, countOneBits(live)); live != 0u; live &= live - 1u) {
        let centre = vec3(f32(32 * word + i32(firstTrailingBit(live))), f32(row), 0.0);
        primitives[slot] = box_around(centre, BOX_REACH, vec2(0u));
        slot++;
    }
}

fn visit(primitive: u32) -> bool {
    let offset = vec2<u32>(vec2<i32>(primitives[primitive].low.xy + BOX_REACH.xy) - own + RADIUS);
    if all(offset < vec2(SIDE)) {
        sum += weights[offset.y * SIDE + offset.x];
    }
    return true;
}

fn block_sums(quad: u32, row: u32) -> vec4<f32> {
    let first = row * BLOCK_WIDTH + 4u * quad;
    return vec4(sums[first], sums[first + 1u], sums[first + 2u], sums[first + 3u]);
}

@compute @workgroup_size(THREADS)
fn cast_rays(thread: Thread) {
    let blocks_across = div_ceil(u32(lattice.size.x), BLOCK_WIDTH);
    let block = vec2(group_index(thread) % blocks_across, group_index(thread) / blocks_across);
    let corner = vec2<i32>(block) * vec2(BLOCK_WIDTH, BLOCK_HEIGHT) + vec2(0, job.top);
    if corner.y >= job.top + job.rows {
        return;
    }
    // Column by column, so that a subgroup's rays are close together.
    let place = vec2(thread.local / BLOCK_HEIGHT, thread.local % BLOCK_HEIGHT);
    own = corner + vec2<i32>(place);
    sum = 0.0;
    probe(vec3(vec2<f32>(own), 0.0));
    sums[place.y * BLOCK_WIDTH + place.x] = sum;
    workgroupBarrier();
    finish_block(corner, thread.local);
}
