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

fn visit(primitive: u32) -> bool {
    let members = {{ "vec2(primitive, primitive + 1u)" if single else "primitives[primitive].payload" }};
    for (var member = members.x; member < members.y; member++) {
        let other = anchors[member];
        let offset = anchor - shift_of(present_image) - other.xyz;
        if dot(offset, offset) < (reach + other.w) * (reach + other.w) {
            append(member, present_image);
        }
    }
    return true;
}

fn look_from(image: vec3<f32>) {
    present_image = image;
    cast_from(image);
}

#include "patterns/neighbours/each.wgsl"
