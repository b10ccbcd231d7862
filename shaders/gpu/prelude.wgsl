// Put in front of every shader.
#if TILE is defined
enable f16;
enable wgpu_cooperative_matrix;
#endif
#if RAY_QUERIES
enable wgpu_ray_query;
#endif
// naga cannot tell that a branch is uniform across a subgroup, and would reject matrix operations under it.
diagnostic(off, derivative_uniformity);

#if TILE is defined
alias Left = coop_mat{{ TILE }}x{{ TILE }}<f16, A>;
alias Right = coop_mat{{ TILE }}x{{ TILE }}<f16, B>;
alias HalfSums = coop_mat{{ TILE }}x{{ TILE }}<f16, C>;
alias Sums = coop_mat{{ TILE }}x{{ TILE }}<f32, C>;

// The leading eleven bits, which f16 holds exactly.
fn high_half(value: vec4<f32>) -> vec4<f32> {
    return bitcast<vec4<f32>>(bitcast<vec4<u32>>(value) & vec4(0xffffe000u));
}

// Four f16 from their bits.
fn as_halves(bits: vec2<u32>) -> vec4<f16> {
    return vec4(vec2<f16>(unpack2x16float(bits.x)), vec2<f16>(unpack2x16float(bits.y)));
}

// The lowest four bits as f16, each one (0x3c00) or zero.
fn bits_as_halves(bits: u32) -> vec4<f16> {
    return as_halves((((vec2(bits, bits >> 2u) & vec2(3u)) * 0x8001u) & vec2(0x10001u)) * 0x3c00u);
}
#endif

struct Thread {
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) groups: vec3<u32>,
    @builtin(local_invocation_index) local: u32,
}

struct Lane {
    @builtin(subgroup_invocation_id) index: u32,
    @builtin(subgroup_size) count: u32,
    @builtin(subgroup_id) subgroup: u32,
    @builtin(num_subgroups) subgroups: u32,
}

// Large dispatches are folded into two dimensions, and may run a few workgroups more than were asked for.
fn group_index(thread: Thread) -> u32 {
    return thread.group.y * thread.groups.x + thread.group.x;
}

fn thread_index(thread: Thread, workgroup_size: u32) -> u32 {
    return group_index(thread) * workgroup_size + thread.local;
}

// The subgroup size, as a constant where the adapter has only one.
fn lanes(lane: Lane) -> u32 {
    return select(lane.count, u32(MOST_LANES), FEWEST_LANES == MOST_LANES);
}

fn div_ceil(a: u32, b: u32) -> u32 {
    return (a + b - 1u) / b;
}
