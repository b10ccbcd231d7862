// `emit` makes one level of boxes; `search` casts from each particle, and again from its images near a face.
#include "patterns/neighbours/list.wgsl"
#include "patterns/neighbours/levels.wgsl"

struct Level {
    number: u32,
    // The particles in each of its boxes, and its first box.
    each: u32,
    first: u32,
}

var<immediate> level: Level;
// How many spans away the images are that the present ray sees.
var<private> present_image: vec3<f32>;

@compute @workgroup_size(THREADS)
fn emit(thread: Thread) {
    let index = thread_index(thread, THREADS);
    let members = vec2(index * level.each, min((index + 1u) * level.each, world.count));
    if members.x >= members.y {
        return;
    }
    let origin = origin_of(f32(level.number));
    var low = vec3(3e38);
    var high = vec3(-3e38);
    for (var member = members.x; member < members.y; member++) {
        // Far from zero, coordinates are coarser.
        let extent = extent_of(growth_of(f32(level.number)) + anchors[member].w) + world.slack + 5e-7 * origin.x;
        low = min(low, anchors[member].xyz - extent);
        high = max(high, anchors[member].xyz + extent);
    }
    primitives[level.first + index] = Box(low + origin, high.x + origin.x, high.yz, members);
}

fn is_within_reach(member: u32) -> bool {
    let other = anchors[member];
    let offset = anchor - shift_of(present_image) - other.xyz;
    return dot(offset, offset) < (reach + other.w) * (reach + other.w);
}

fn visit(primitive: u32) -> bool {
    let members = {{ "primitive * FEWEST + vec2(0u, FEWEST)" if single else "primitives[primitive].payload" }};
    let count = min(members.y, world.count) - members.x;
    var found = 0u;
    for (var first = 0u; first < members.y - members.x; first += FEWEST) {
#for k in range(FEWEST)
        found |= u32(is_within_reach(members.x + min(first + {{ k }}u, count - 1u))) << (first + {{ k }}u);
#endfor
    }
    append_run(members.x, extractBits(found, 0u, count), present_image);
    return true;
}

fn look_from(image: vec3<f32>) {
    present_image = image;
    cast_from(image);
}

#include "patterns/neighbours/each.wgsl"
