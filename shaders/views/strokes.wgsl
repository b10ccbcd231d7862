// Lines of light among the spheres: trails, the picked particle's bonds, and the structure of the search.
#include "views/particles.wgsl"

struct Job {
    trails: u32,
    // The positions that each trail has had so far.
    written: u32,
    // Along x, of the part of a BVH that holds its first level of boxes.
    level_length: f32,
    // The boxes in that level.
    level_boxes: u32,
}

var<immediate> job: Job;
var<storage, read_write> trails: array<vec4<f32>>;

// Whether a step from one point to another goes the short way, and not across the box.
fn is_direct(a: vec3<f32>, b: vec3<f32>) -> bool {
    return all(abs(a - b) <= 0.5 * shown.extent);
}

@compute @workgroup_size(THREADS)
fn draw_bonds(thread: Thread) {
    let index = thread_index(thread, THREADS) + 1u;
    if index < chosen[0] {
        let start = positions[chosen[1]].xyz;
        let end = positions[chosen[index + 1u]].xyz;
        if is_direct(start, end) {
            stroke(start, end, vec3(0.9), 0.35);
        }
    }
}

// Trails are spread evenly over the ids.
fn trailed(trail: u32) -> u32 {
    return trail * (shown.count / job.trails) + trail % (shown.count / job.trails);
}

@compute @workgroup_size(THREADS)
fn extend_trails(thread: Thread) {
    let trail = thread_index(thread, THREADS);
    if trail < job.trails {
        trails[job.written % TRAIL_POINTS * job.trails + trail] = positions[trailed(trail)];
    }
}

@compute @workgroup_size(THREADS)
fn draw_trails(thread: Thread) {
    let trail = thread_index(thread, THREADS) % job.trails;
    let age = thread_index(thread, THREADS) / job.trails;
    if age + 1u >= min(job.written, TRAIL_POINTS) {
        return;
    }
    let start = trails[(job.written - age) % TRAIL_POINTS * job.trails + trail].xyz;
    let end = trails[(job.written - age - 1u) % TRAIL_POINTS * job.trails + trail].xyz;
    if is_direct(start, end) && start.z < shown.cut {
        let fading = 1.0 - f32(age) / TRAIL_POINTS;
        let strength = min(25.0 * pow(f32(job.trails), -0.62), 0.8) * fading * fading;
        stroke(start, end, colour_of(trailed(trail)) * strength, 0.0);
    }
}

#if structure is defined
// Two vectors for a box, the lowest corner first; or a node; or a sorted position.
var<storage, read> source: array<vec4<f32>>;

struct Drawn {
    low: vec3<f32>,
    high: vec3<f32>,
    // Along the palette, or negative for no box.
    shade: f32,
}

const NO_BOX = Drawn(vec3(0.0), vec3(0.0), -1.0);

// Where there are too many boxes, an even sample.
fn sampled(index: u32, count: u32) -> u32 {
    return index * div_ceil(count, MOST_BOXES);
}

fn drawn(index: u32) -> Drawn {
#if structure == "grid"
    // A slab of cells, whose edges are the grid's lines on the faces of the box.
    let axis = vec3<f32>(vec3(index % 3u) == vec3(0u, 1u, 2u));
    let side = dot(axis, shown.cell_sides);
    let place = side * f32(sampled(3u * (index / 3u), 3u * u32(dot(axis, shown.extent) / side + 1.0)) / 3u);
    if place >= dot(axis, shown.extent) {
        return NO_BOX;
    }
    return Drawn(axis * place, mix(shown.extent, vec3(place), axis), 0.3);
#elif structure == "tiles"
    let first = 32u * sampled(index, div_ceil(shown.count, 32u));
    if first >= shown.count {
        return NO_BOX;
    }
    var tile = Drawn(source[first].xyz, source[first].xyz, fract(0.618 * f32(index)));
    for (var member = first; member < min(first + 32u, shown.count); member++) {
        tile.low = min(tile.low, source[member].xyz);
        tile.high = max(tile.high, source[member].xyz);
    }
    return tile;
#elif structure == "boxes"
    let box = sampled(index, job.level_boxes);
    if box >= job.level_boxes {
        return NO_BOX;
    }
    return Drawn(source[2u * box].xyz, vec3(source[2u * box].w, source[2u * box + 1u].xy), 0.5);
#else
    // The bits of the index spell the way down from the lowest node that holds only the first level.
    const LEAF = 0x80000000u;
    var node = 0u;
    while source[2u * node + 1u].x > job.level_length && bitcast<u32>(source[2u * node].w) < LEAF {
        node = bitcast<u32>(source[2u * node].w);
    }
    let depth = firstLeadingBit(index | 1u);
    for (var bit = depth; bit > 0u; bit--) {
        node = bitcast<u32>(source[2u * node].w);
        if node >= LEAF {
            return NO_BOX;
        }
        if ((index >> (bit - 1u)) & 1u) == 1u {
            node = bitcast<u32>(source[2u * node + 1u].w);
        }
    }
    return Drawn(source[2u * node].xyz, source[2u * node + 1u].xyz, 1.0 - f32(depth) / log2(f32(MOST_BOXES)));
#endif
}

@compute @workgroup_size(THREADS)
fn draw_structure(thread: Thread) {
    let edge = thread_index(thread, THREADS) % 12u;
    let box = drawn(thread_index(thread, THREADS) / 12u);
    let low = clamp(box.low, vec3(0.0), shown.extent);
    let size = clamp(box.high, vec3(0.0), shown.extent) - low;
    let along = vec3<f32>(vec3(edge / 4u) == vec3(0u, 1u, 2u));
    let corner = along.zxy * f32(edge & 1u) + along.yzx * f32((edge >> 1u) & 1u);
    // A box with no thickness would draw its edges twice.
    if box.shade >= 0.0 && low.z < shown.cut && !any((size == vec3(0.0)) & (corner + along > vec3(0.0))) {
        let light = mix(vec3(0.05, 0.3, 0.5), vec3(0.5, 0.9, 0.6), box.shade);
        stroke(low + corner * size, low + (corner + along) * size, 0.5 * light,
            select(0.03, 1.0, shown.extent.z == 0.0));
    }
}
#endif
