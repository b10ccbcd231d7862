// What every search shares: each invocation writes the list of one particle.
#include "patterns/neighbours/world.wgsl"

var<storage, read_write> lists: array<vec4<u32>>;
var<storage, read_write> lengths: array<u32>;
var<storage, read> homes: array<u32>;
var<storage, read> cell_starts: array<u32>;

var<private> own: u32;
var<private> own_position: vec3<f32>;
var<private> listed: u32;
// The newest entries. Spare places hold the particle itself, which the forces skip.
var<private> pending: vec4<u32>;

fn begin_list(particle: u32) {
    own = particle;
    own_position = positions[particle].xyz;
    listed = 0u;
    pending = vec4(particle);
}

fn flush_list() {
    if listed <= world.capacity {
        lists[list_start(own) + (listed - 1u) / 4u * GROUP] = pending;
    }
    pending = vec4(own);
}

// Adds a particle whose image, `image` boxes away, is within reach.
fn append(other: u32, image: vec3<f32>) {
#if NARROW
    // In a box under three reaches wide two images can be, and the list must name the particle once.
    if any(round((own_position - positions[other].xyz) / world.size) != image) {
        return;
    }
#endif
    if other != own {
        pending = vec4(other, pending.xyz);
        listed++;
        if listed % 4u == 0u {
            flush_list();
        }
    }
}

fn end_list() {
    if listed % 4u != 0u {
        flush_list();
    }
    lengths[own] = listed;
    if listed > world.capacity {
        atomicMax(&status.overflow, listed);
        status.stale_at = 0u;
    }
}

struct Nearby {
    first: u32,
    end: u32,
    // How many boxes away these particles' images are.
    image: vec3<f32>,
}

// The particles in one of the 27 cells around `cell`.
fn nearby(cell: vec3<u32>, which: u32) -> Nearby {
    let cells = vec3<i32>(world.cells);
    let other = vec3<i32>(cell + vec3(which, which / 3u, which / 9u) % 3u) - 1;
    let image = vec3<i32>(other >= cells) - vec3<i32>(other < vec3(0));
    let index = cell_index(vec3<u32>(other - image * cells));
    return Nearby(cell_starts[index], cell_starts[index + 1u], vec3<f32>(image));
}
