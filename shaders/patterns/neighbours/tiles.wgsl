// Distances as matrix products. A particle at a that reaches q lists one at b of radius r exactly when
//     |b|² − r² − 2a·b − 2qr < q² − |a|².
//
// A workgroup takes a tile of GROUP particles, and other particles GROUP at a time. Lengths are measured from the
// middle of what the tile reaches, in units of its size, and each is split into two f16, so that a product has nearly
// the accuracy of f32 and fills 14 of the 16 inner lanes. The test is padded by more than the error that remains.
#include "patterns/neighbours/list.wgsl"
#include "gpu/distances.wgsl"

const WORKERS = u32(max(GROUP, MOST_LANES));
const PADDING = 3e-5;

var<workgroup> subgroup_minima: array<vec4<f32>, WORKERS / FEWEST_LANES>;

// The box that the searching particles reach.
var<private> low: vec3<f32>;
var<private> high: vec3<f32>;
var<private> scale: f32;
// The right side of the test, which nothing passes if this invocation is not searching.
var<private> limit: f32;

fn least(lane: Lane, value: vec4<f32>) -> vec4<f32> {
    var found = subgroupMin(value);
#if FEWEST_LANES < MOST_LANES or MOST_LANES < GROUP
    workgroupBarrier();
    subgroup_minima[lane.subgroup] = found;
    workgroupBarrier();
    for (var other = 0u; other < lane.subgroups; other++) {
        found = min(found, subgroup_minima[other]);
    }
#endif
    return found;
}

// Returns whether this invocation has a particle.
fn begin_tile(thread: Thread) -> bool {
    join_team(thread);
    let particle = group_index(thread) * GROUP + thread.local;
    begin_list(min(particle, world.count - 1u));
    return thread.local < GROUP && particle < world.count && status.halted == 0u;
}

// Sets up the left operand for the particles that are `searching`, and returns whether any is.
fn load_queries(thread: Thread, lane: Lane, searching: bool) -> bool {
    let extent = extent_of(reach + world.largest_radius);
    let lowest = least(lane, select(vec4(3e38), vec4(anchor - extent, -reach), searching));
    low = lowest.xyz;
    high = -least(lane, select(vec4(3e38), vec4(-anchor - extent, 0.0), searching)).xyz;
    let half = 0.5 * (high - low);
    scale = 1.0 / max(max(half.x, half.y), max(half.z, world.largest_radius - lowest.w));
    let a = select(vec4(0.0), vec4(anchor - 0.5 * (low + high), reach) * scale, searching);
    limit = select(-3e38, a.w * a.w - dot(a.xyz, a.xyz) + PADDING, searching);
    if thread.local < GROUP {
        set_own(thread.local, -2.0 * a, vec4(1.0, 1.0, 0.0, 0.0));
    }
    return lowest.w < 0.0;
}

// Tests the tile against the images of up to GROUP particles, from `first` and before `end`.
fn test_tile(thread: Thread, lane: Lane, first: u32, end: u32, image: vec3<f32>) {
    if thread.local < GROUP {
        let other = anchors[min(first + thread.local, end - 1u)];
        let point = other.xyz + shift_of(image);
        // Anything outside the box is out of reach, and might not fit f16.
        let inside = first + thread.local < end && all((low <= point) & (point <= high));
        let b = select(vec4(0.0), vec4(point - 0.5 * (low + high), other.w) * scale, inside);
        let norm = vec4(select(6e4, dot(b.xyz, b.xyz) - b.w * b.w, inside));
        set_other(thread.local, b, vec4(high_half(norm).x, (norm - high_half(norm)).x, 0.0, 0.0));
    }
    workgroupBarrier();
    multiply(lane);
    workgroupBarrier();
    var found = 0u;
#for quad in range(GROUP // 4)
    {
        let within = results_at(thread.local % GROUP * RESULT_ROW + {{ quad }}u) < vec4(limit);
        found |= dot(vec4<u32>(within), vec4(1u, 2u, 4u, 8u) << vec4({{ 4 * quad }}u));
    }
#endfor
    append_run(first, found, image);
}
