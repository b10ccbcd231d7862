// Hands planes to a view as plain fields, and makes the second one the vector potential.
#include "patterns/flow/grid.wgsl"
#include "views/range.wgsl"

struct Job {
    planes: u32,
    // From one row of a field to the next, and from one field to the next.
    pitch: u32,
    stride: u32,
}

var<immediate> job: Job;
var<storage, read> shown_planes: array<f32>;
var<storage, read_write> packed: array<f32>;

fn cell_with(number: u32) -> vec3<i32> {
    return vec3(i32(number) % grid.size.x, i32(number) / grid.size.x % grid.size.y, i32(number) / grid.size.x / grid.size.y);
}

fn packed_place(plane: u32, cell: vec3<i32>) -> u32 {
    return plane * job.stride + u32(cell.z * grid.size.y + cell.y) * job.pitch + u32(cell.x);
}

@compute @workgroup_size(THREADS)
fn pack(thread: Thread) {
    let cell = cell_with(thread_index(thread, THREADS));
    for (var plane = 0u; plane < job.planes && cell.z < grid.size.z; plane++) {
        packed[packed_place(plane, cell)] = shown_planes[plane * grid.plane + place_of(cell)];
    }
}

// The second plane has its steps along y, and the third those along x. An invocation goes along the first row, and then up.
@compute @workgroup_size(THREADS)
fn integrate_potential(thread: Thread) {
    let column = i32(thread_index(thread, THREADS));
    if column >= grid.size.x {
        return;
    }
    var potential = 0.0;
    for (var x = 0; x < column; x++) {
        potential += shown_planes[2u * grid.plane + place_of(vec3(x, 0, 0))];
    }
    var ends = vec2(potential);
    for (var y = 0; y < grid.size.y; y++) {
        packed[packed_place(1u, vec3(column, y, 0))] = potential;
        ends = vec2(min(ends.x, potential), max(ends.y, potential));
        potential += shown_planes[grid.plane + place_of(vec3(column, y, 0))];
    }
    widen_range(ends.x);
    widen_range(ends.y);
}

@compute @workgroup_size(THREADS)
fn scale_potential(thread: Thread) {
    let cell = cell_with(thread_index(thread, THREADS));
    if cell.z == 0 {
        packed[packed_place(1u, cell)] = share_of(packed[packed_place(1u, cell)], range_ends());
    }
}
