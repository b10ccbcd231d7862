// Puts the particles in cell order: `locate`, a sort, `gather`, `settle`, `index_cells`.
#include "patterns/neighbours/world.wgsl"

// Each particle's cell, and after the sort where it came from.
var<storage, read_write> homes: array<u32>;
var<storage, read_write> order: array<u32>;
var<storage, read_write> cell_starts: array<u32>;
var<storage, read_write> next: array<vec4<f32>>;
var<storage, read_write> anchors: array<vec4<f32>>;
var<storage, read_write> velocities: array<vec4<f32>>;
var<storage, read_write> sorted_velocities: array<vec4<f32>>;
var<storage, read_write> ids: array<u32>;

@compute @workgroup_size(THREADS)
fn locate(thread: Thread) {
    let own = thread_index(thread, THREADS);
    if own < world.count {
        // Kept, so that the cell and the stored position cannot round differently.
        let position = vec4(wrapped(positions[own].xyz), positions[own].w);
        next[own] = position;
        homes[own] = cell_index(min(vec3<u32>(position.xyz / world.size * vec3<f32>(world.cells)), world.cells - 1u));
        order[own] = own;
    }
}

@compute @workgroup_size(THREADS)
fn gather(thread: Thread) {
    let own = thread_index(thread, THREADS);
    if own < world.count {
        let source = order[own];
        anchors[own] = next[source];
        sorted_velocities[own] = velocities[source];
        order[own] = ids[source];
    }
}

@compute @workgroup_size(THREADS)
fn settle(thread: Thread) {
    let own = thread_index(thread, THREADS);
    if own < world.count {
        next[own] = anchors[own];
        velocities[own] = sorted_velocities[own];
        ids[own] = order[own];
    }
}

@compute @workgroup_size(THREADS)
fn index_cells(thread: Thread) {
    let cell = thread_index(thread, THREADS);
    if cell > world.cells.x * world.cells.y * world.cells.z {
        return;
    }
    var range = vec2(0u, world.count);
    while range.x < range.y {
        let middle = (range.x + range.y) / 2u;
        range = select(vec2(range.x, middle), vec2(middle + 1u, range.y), homes[middle] < cell);
    }
    cell_starts[cell] = range.x;
}
