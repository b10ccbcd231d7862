// Puts the particles in order, by cell or along a curve: `locate`, a sort, `gather`, `index`. `turn` ends a cycle.
#include "patterns/neighbours/world.wgsl"

struct Cycle {
    slots: u32,
    // The copy that it started from.
    side: u32,
}

var<immediate> cycle: Cycle;
// Each particle's key, and after the sort where it came from.
var<storage, read_write> homes: array<u32>;
var<storage, read_write> order: array<u32>;
var<storage, read_write> cell_starts: array<u32>;
var<storage, read_write> positions: array<vec4<f32>>;
var<storage, read_write> velocities: array<vec4<f32>>;
var<storage, read_write> next_positions: array<vec4<f32>>;
var<storage, read_write> next_velocities: array<vec4<f32>>;
var<storage, read_write> anchors: array<vec4<f32>>;
var<storage, read_write> ids: array<u32>;
// The place of each id in the order.
var<storage, read_write> places: array<u32>;
// Holds the sorted ids until the search overwrites it.
var<storage, read_write> lengths: array<u32>;

#if curve
const CURVE_BITS = 30u / DIMENSIONS;
#include "gpu/hilbert.wgsl"

fn key_of(point: vec3<f32>) -> u32 {
    let side = max(world.span.x, max(world.span.y, world.span.z * AXES.z));
    return hilbert(min(vec3<u32>(point / side * f32(1u << CURVE_BITS)), vec3((1u << CURVE_BITS) - 1u))).x;
}
#else
fn key_of(point: vec3<f32>) -> u32 {
    return cell_index(cell_of(point));
}
#endif

// Leaves the particles in the second copy, and their anchors in the first.
@compute @workgroup_size(THREADS)
fn locate(thread: Thread) {
    let own = thread_index(thread, THREADS);
    if own >= world.count {
        return;
    }
    var position: vec4<f32>;
    if status.side == 0u {
        position = positions[own];
        next_velocities[own] = velocities[own];
    } else {
        position = next_positions[own];
    }
    // Kept, so that the key and the anchor cannot round differently.
    let anchor = folded(position.xyz);
    positions[own] = vec4(anchor, {{ "position.w" if radii else "0.0" }});
    next_positions[own] = vec4(select(position.xyz, anchor, world.period > vec3(0.0)), position.w);
    homes[own] = key_of(anchor);
    order[own] = own;
}

@compute @workgroup_size(THREADS)
fn gather(thread: Thread) {
    let own = thread_index(thread, THREADS);
    if own < world.count {
        anchors[own] = positions[order[own]];
        velocities[own] = next_velocities[order[own]];
        lengths[own] = ids[order[own]];
    }
}

@compute @workgroup_size(THREADS)
fn index(thread: Thread) {
    let own = thread_index(thread, THREADS);
    if own < world.count {
        positions[own] = next_positions[order[own]];
        ids[own] = lengths[own];
#if excludes
        places[lengths[own]] = own;
#endif
    }
#if not curve
    if own <= world.cells.x * world.cells.y * world.cells.z {
        var range = vec2(0u, world.count);
        while range.x < range.y {
            let middle = (range.x + range.y) / 2u;
            range = select(vec2(range.x, middle), vec2(middle + 1u, range.y), homes[middle] < own);
        }
        cell_starts[own] = range.x;
    }
#endif
}

@compute @workgroup_size(1)
fn turn() {
    let taken = min(cycle.slots, min(status.stale_at, status.blown - 1u));
    status.side = (cycle.side + taken) % 2u;
    status.done += taken;
    status.last_cycle = taken;
    status.expired = u32(status.stale_at <= cycle.slots);
    status.expiries += status.expired;
    status.halted = status.blown + atomicLoad(&status.overflow);
    status.stale_at = select(0xffffffffu, 0u, status.halted > 0u);
}
