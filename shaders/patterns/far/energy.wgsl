// The kinetic and the potential energy, as one partial sum for each workgroup.
#include "patterns/far/tree.wgsl"

const THREADS = 128u;

var<storage, read> positions: array<vec4<f32>>;
var<storage, read> velocities: array<vec4<f32>>;
var<storage, read> pulls: array<vec4<f32>>;
var<storage, read_write> partials: array<vec2<f32>>;

alias Reduced = vec2<f32>;
#include "gpu/workgroup_reduce.wgsl"

fn combine(a: Reduced, b: Reduced) -> Reduced {
    return a + b;
}

@compute @workgroup_size(THREADS)
fn add_up(thread: Thread) {
    var sum = vec2(0.0);
    for (var id = thread_index(thread, THREADS); id < world.count; id += PARTIAL_SUMS * THREADS) {
        sum += 0.5 * positions[id].w * vec2(squared(velocities[id].xyz), pulls[id].w);
    }
    sum = workgroup_reduce(thread.local, sum);
    if thread.local == 0u {
        partials[group_index(thread)] = sum;
    }
}
