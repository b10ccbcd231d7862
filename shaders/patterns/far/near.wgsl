// What both forms of the near half share: the listed tiles, and the end of the leapfrog step.
#include "patterns/far/tree.wgsl"

struct Job {
    dt: f32,
}

var<immediate> job: Job;
var<storage, read> lists: array<u32>;
var<storage, read> lengths: array<vec2<u32>>;
var<storage, read> far_sums: array<vec4<f32>>;
var<storage, read_write> velocities: array<vec4<f32>>;
var<storage, read_write> pulls: array<vec4<f32>>;

// The far half has done those of a list that overflowed.
fn near_count(tile: u32) -> u32 {
    let length = lengths[tile];
    return select(length.y, 0u, length.x + length.y > LIST);
}

fn near_node(tile: u32, entry: u32) -> u32 {
    return lists[tile * LIST + LIST - 1u - entry];
}

fn kick(place: u32, near_sum: vec4<f32>) {
    if place < world.count {
        let sum = far_sums[place] + near_sum;
        let id = order[place];
        let pull = world.gravity * vec4(sum.xyz, sorted[place].w / world.softening - sum.w);
        pulls[id] = pull;
        velocities[id] = velocities[id] + vec4(0.5 * job.dt * pull.xyz, 0.0);
    }
}
