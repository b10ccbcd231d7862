// Put in front of every shader.
#if tiles is defined and tiles != "emulated"
enable f16;
enable wgpu_cooperative_matrix;
#endif
#if RAY_QUERIES
enable wgpu_ray_query;
#endif
// naga cannot tell that a branch is uniform across a subgroup, and would reject matrix operations under it.
diagnostic(off, derivative_uniformity);

// There is no `num_workgroups` here: on Direct3D it is wrong outside the entry point, and zero in an indirect dispatch.
struct Thread {
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(local_invocation_index) local: u32,
}

#if sliced
// A slow GPU takes this kernel's dispatch a slice at a time.
var<uniform> first_group: u32;
#endif

// Large dispatches are folded into rows of FOLDED_ROW workgroups, and may run up to a row more than were asked for.
fn group_index(thread: Thread) -> u32 {
    return thread.group.y * FOLDED_ROW + thread.group.x{{ " + first_group" if sliced else "" }};
}

fn thread_index(thread: Thread, workgroup_size: u32) -> u32 {
    return group_index(thread) * workgroup_size + thread.local;
}

fn div_ceil(a: u32, b: u32) -> u32 {
    return (a + b - 1u) / b;
}

// The counts for an indirect dispatch of so many workgroups.
fn folded_dispatch(groups: u32) -> vec4<u32> {
    return vec4(min(groups, u32(FOLDED_ROW)), div_ceil(groups, FOLDED_ROW), 1u, groups);
}

#if has_subgroups
struct Lane {
    @builtin(subgroup_invocation_id) index: u32,
    @builtin(subgroup_size) count: u32,
    @builtin(subgroup_id) subgroup: u32,
    @builtin(num_subgroups) subgroups: u32,
}

// The subgroup size, as a constant where the adapter has only one.
fn lanes(lane: Lane) -> u32 {
    return select(lane.count, u32(MOST_LANES), FEWEST_LANES == MOST_LANES);
}
#endif

#if tiles is defined
#include "gpu/tiles/mod.wgsl"
#endif
