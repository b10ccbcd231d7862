// Loading a source costs as much as applying it to one body. So in a workgroup of GROUP, an invocation takes four bodies of
// the tile and a quarter of the sources.

const TEAM = u32(GROUP) / 4u;

// A column for each axis, and a row for each of four bodies.
alias Points = mat3x4<f32>;
// The same for the acceleration, and then the depth of the potential.
alias Pulls = mat4x4<f32>;

var<workgroup> quarters: array<vec4<f32>, 4u * GROUP>;

fn points_of(tile: u32, local: u32) -> Points {
    let first = tile * GROUP + 4u * (local % TEAM);
    return transpose(mat4x3(sorted[first].xyz, sorted[first + 1u].xyz, sorted[first + 2u].xyz, sorted[first + 3u].xyz));
}

fn offsets(source: vec3<f32>, points: Points) -> Points {
    return Points(source.x - points[0], source.y - points[1], source.z - points[2]);
}

fn inverse_distances(d: Points) -> vec4<f32> {
    return inverseSqrt(fma(d[0], d[0], fma(d[1], d[1], fma(d[2], d[2], vec4(world.softening * world.softening)))));
}

// The whole sum for the body `local`. Every invocation must call it.
fn of_all_quarters(sums: Pulls, local: u32) -> vec4<f32> {
    let by_body = transpose(sums);
#for k in range(4)
    quarters[4u * local + {{ k }}u] = by_body[{{ k }}];
#endfor
    workgroupBarrier();
    return quarters[local] + quarters[local + GROUP] + quarters[local + 2u * GROUP] + quarters[local + 3u * GROUP];
}
