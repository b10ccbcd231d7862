// `emit` puts a box around each particle; `search` casts from each, and again from its images near a face.
#include "patterns/neighbours/list.wgsl"
#include "gpu/tracer/mod.wgsl"

const THREADS = 128u;

// How many boxes away the images are that the present ray sees.
var<private> image: vec3<f32>;

@compute @workgroup_size(THREADS)
fn emit(thread: Thread) {
    let particle = thread_index(thread, THREADS);
    if particle < world.count {
        primitives[particle] = box_around(positions[particle].xyz, vec3(world.reach * 1.0001), vec2(0u));
    }
}

fn visit(primitive: u32) -> bool {
    let offset = own_position - image * world.size - positions[primitive].xyz;
    if dot(offset, offset) < world.reach * world.reach {
        append(primitive, image);
    }
    return true;
}

@compute @workgroup_size(THREADS)
fn search(thread: Thread) {
    let particle = thread_index(thread, THREADS);
    if particle >= world.count {
        return;
    }
    begin_list(particle);
    // A nearest image can lie only beyond the nearer face of each axis.
    let towards = select(vec3(1.0), vec3(-1.0), own_position < 0.5 * world.size);
    let close = min(own_position, world.size - own_position) < vec3(world.reach);
    let axes = dot(vec3<u32>(close), vec3(1u, 2u, 4u));
    for (var crossed = axes; ; crossed = (crossed - 1u) & axes) {
        image = select(vec3(0.0), towards, (vec3(crossed) & vec3(1u, 2u, 4u)) != vec3(0u));
        probe(own_position - image * world.size);
        if crossed == 0u {
            break;
        }
    }
    end_list();
}
