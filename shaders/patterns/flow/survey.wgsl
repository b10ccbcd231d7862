// Reduces each plane of a survey to GROUPS numbers: sums for the first planes, and maxima for the rest.
#include "patterns/flow/grid.wgsl"

var<storage, read> fluxes: array<f32>;
// The first is 1 in a cell, and 0 in a ghost.
var<storage, read> fixed_planes: array<f32>;
var<storage, read_write> surveyed: array<f32>;
var<private> is_summed: bool;

alias Reduced = f32;
#include "gpu/workgroup_reduce.wgsl"

fn combine(a: f32, b: f32) -> f32 {
    return select(max(a, b), a + b, is_summed);
}

@compute @workgroup_size(THREADS)
fn reduce(thread: Thread) {
    let plane = group_index(thread) / GROUPS;
    is_summed = plane < SUMMED;
    var own = 0.0;
    for (var place = thread_index(thread, THREADS) % (GROUPS * THREADS); place < grid.plane; place += GROUPS * THREADS) {
        own = combine(own, select(0.0, fluxes[plane * grid.plane + place], fixed_planes[place] > 0.0));
    }
    let all = workgroup_reduce(thread.local, own);
    if thread.local == 0u {
        surveyed[group_index(thread)] = all;
    }
}
