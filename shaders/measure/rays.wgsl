// One ray for each thread, from a random place in the sky to the closest hit on the hills.
#include "patterns/sight/mod.wgsl"
#include "gpu/random.wgsl"

const THREADS = 64u;

var<storage, read_write> sink: array<vec4<f32>>;

@compute @workgroup_size(THREADS)
fn cast_rays(thread: Thread) {
    let index = thread_index(thread, THREADS);
    let origin = vec3(unpack2x16unorm(scramble(index)) * HILLS, SKY);
    sink[index] = vec4(sight(origin, vec3<f32>({{ span | join(", ") }})).share);
}
