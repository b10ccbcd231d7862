// Fills the places after the boxes that were emitted with ones that no ray meets, and notes how many were emitted.
#include "gpu/tracer/types.wgsl"

const THREADS = 128u;

struct Job {
    // The boxes that the BVH is built for.
    room: u32,
}

var<immediate> job: Job;
var<storage, read> emitted: u32;
var<storage, read_write> most_emitted: u32;

@compute @workgroup_size(THREADS)
fn pad(thread: Thread) {
    let slot = thread_index(thread, THREADS);
    if slot == 0u {
        most_emitted = max(most_emitted, emitted);
    }
    // The rays lie at z = 0. These boxes are outside the world too, so that those around them in the tree meet few rays.
    if slot >= emitted && slot < job.room {
        primitives[slot] = box_around(vec3(-1024.0, -1024.0, 8.0), vec3(0.5), vec2(0u));
    }
}
