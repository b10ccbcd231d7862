// What every search shares: each invocation writes the list of one particle.
//
// A search calls `begin_list`, then `append` for everything whose anchor is within `reach` plus its radius, again for
// as long as `widen` asks, and then `end_list`.
#include "patterns/neighbours/world.wgsl"

var<storage, read_write> lists: array<vec4<u32>>;
var<storage, read_write> lengths: array<u32>;
var<storage, read> cell_starts: array<u32>;
// The folded position and the radius, which is zero unless particles have radii.
var<storage, read> anchors: array<vec4<f32>>;

var<private> own: u32;
var<private> anchor: vec3<f32>;
var<private> reach: f32;
var<private> listed: u32;

#if excludes
var<storage, read> ids: array<u32>;
var<storage, read> places: array<u32>;
var<storage, read> exclusion_starts: array<u32>;
var<storage, read> excluded: array<u32>;
// Its first four excluded partners, or else itself. `exclude.wgsl` strikes any others from the finished list.
var<private> shunned: vec4<u32>;
#endif

// Whether the image of a particle that lies `image` spans away is its nearest.
fn is_nearest_image(other: u32, image: vec3<f32>) -> bool {
#if narrow and tilted
    return all(image_nearest(anchor - anchors[other].xyz, 1.0 / world.span, world.tilt) == image);
#elif narrow
    return all(round((anchor - anchors[other].xyz) / world.span) == image);
#else
    return true;
#endif
}

fn begin_list(particle: u32) {
    own = particle;
    anchor = anchors[particle].xyz;
    reach = world.reach + anchors[particle].w;
#if excludes
    shunned = vec4(particle);
    let first = exclusion_starts[ids[particle]];
#for k in range(4)
    if first + {{ k }}u < exclusion_starts[ids[particle] + 1u] {
        shunned[{{ k }}] = places[excluded[first + {{ k }}u]];
    }
#endfor
#endif
    clear_list();
}

#if NEAREST
var<storage, read> positions: array<vec4<f32>>;

// The nearest so far, in order, and their squared distances. Spare places hold the particle itself.
var<private> nearest: array<u32, NEAREST>;
var<private> distances: array<f32, NEAREST>;

fn clear_list() {
#for k in range(NEAREST)
    nearest[{{ k }}] = own;
    distances[{{ k }}] = 3e38;
#endfor
}

fn append(other: u32, image: vec3<f32>) {
    let offset = shortest(positions[own].xyz - positions[other].xyz);
    let squared = dot(offset, offset);
    if squared >= distances[NEAREST - 1] || other == own || !is_nearest_image(other, image) {
        return;
    }
#for k in range(NEAREST - 1, -1, -1)
    if squared < distances[{{ k }}] {
#if not loop.first
        nearest[{{ k + 1 }}] = nearest[{{ k }}];
        distances[{{ k + 1 }}] = distances[{{ k }}];
#endif
        nearest[{{ k }}] = other;
        distances[{{ k }}] = squared;
    }
#endfor
}

fn append_run(first: u32, found: u32, image: vec3<f32>) {
    for (var left = found; left != 0u; left &= left - 1u) {
        append(first + firstTrailingBit(left), image);
    }
}

// Doubles the reach, unless the farthest of the nearest lies within it.
fn widen() -> bool {
    if sqrt(distances[NEAREST - 1]) + world.slack < reach || reach >= world.everywhere {
        return false;
    }
    reach *= 2.0;
    clear_list();
    return true;
}

fn end_list() {
#for first in range(0, NEAREST, 4)
    lists[list_start(own) + {{ first // 4 }}u * GROUP] = vec4(
#for k in range(first, first + 4)
        {{ "nearest[" ~ k ~ "]" if k < NEAREST else "own" }},
#endfor
    );
#endfor
    lengths[own] = u32(NEAREST);
}
#else
// The newest entries. Spare places hold the particle itself, which the forces skip.
var<private> pending: vec4<u32>;
// Runs that have been found and not yet written. Written all at once, they keep the lanes in step, so that each store
// fills whole lines of memory.
var<private> runs: array<vec2<u32>, RUNS>;
var<private> run_count: u32;

fn clear_list() {
    listed = 0u;
}

fn push(entry: u32) {
    pending = vec4(pending.yzw, entry);
    listed++;
    if listed % 4u == 0u && listed <= world.capacity {
        lists[list_start(own) + (listed / 4u - 1u) * GROUP] = pending;
    }
}

fn append(other: u32, image: vec3<f32>) {
    if other != own{{ " && all(vec4(other) != shunned)" if excludes else "" }} && is_nearest_image(other, image) {
        push(other);
    }
}

fn write_runs() {
    var run = vec2(0u);
    for (var taken = 0u; run.y != 0u || taken < run_count;) {
        if run.y == 0u {
            run = runs[taken];
            taken++;
        }
        push(run.x + firstTrailingBit(run.y));
        run.y &= run.y - 1u;
    }
    run_count = 0u;
}

// Appends the particles that follow `first` by the places of the set bits.
fn append_run(first: u32, found: u32, image: vec3<f32>) {
    var kept = found & ~select(0u, 1u << ((own - first) % 32u), own - first < 32u);
#if excludes
    let bits = select(vec4(0u), vec4(1u) << ((shunned - first) % 32u), shunned - first < vec4(32u));
    kept &= ~(bits.x | bits.y | bits.z | bits.w);
#endif
#if narrow
    for (var left = kept; left != 0u; left &= left - 1u) {
        kept ^= u32(!is_nearest_image(first + firstTrailingBit(left), image)) << firstTrailingBit(left);
    }
#endif
    if kept != 0u {
        runs[run_count] = vec2(first, kept);
        run_count++;
#if not long_lists
        if run_count == RUNS {
            write_runs();
        }
#endif
    }
#if long_lists
    // These often fill up, and a lane that wrote alone would hold up all the others.
    if subgroupAny(run_count == RUNS) {
        write_runs();
    }
#endif
}

fn widen() -> bool {
    return false;
}

fn end_list() {
    write_runs();
    while listed % 4u != 0u {
        push(own);
    }
    lengths[own] = listed;
    if listed > world.capacity {
        atomicMax(&status.overflow, listed);
        status.stale_at = 0u;
    }
}
#endif

// How far along each axis a search of this radius must look. Past half the span lie only second images.
fn extent_of(radius: f32) -> vec3<f32> {
    return min(vec3(radius), 0.5001 * world.span) * AXES;
}

#if tilted
// The first and the last image along one axis that a box from `low` to `high` meets, given those along the later axes.
fn images_met(axis: u32, later: vec3<f32>, low: vec3<f32>, high: vec3<f32>) -> vec2<f32> {
    let ends = floor((vec2(low[axis], high[axis]) - shear(later, world.tilt)[axis]) / world.span[axis]);
    // No rounding may leave out the image zero, and no number that is not finite may make the way back to it long.
    let is_unshifted = (axis == 2u || later.z == 0.0) && (axis > 0u || later.y == 0.0);
    let bounded = select(vec2(0.0), ends, abs(ends) < vec2(4.0));
    return select(bounded, vec2(min(bounded.x, 0.0), max(bounded.y, 0.0)), is_unshifted);
}

// Goes through the images of the folded box that a box from `low` to `high` meets, row by row. It starts from zero, which
// is always among them, and after the last it goes on from the first until it is back there.
fn next_image(image: vec3<f32>, low: vec3<f32>, high: vec3<f32>) -> vec3<f32> {
    var next = image + vec3(1.0, 0.0, 0.0);
    if next.x > images_met(0u, next, low, high).y {
        next.y += 1.0;
        if next.y > images_met(1u, next, low, high).y {
            let layers = images_met(2u, next, low, high);
            next.z = select(next.z + 1.0, layers.x, next.z >= layers.y);
            next.y = images_met(1u, next, low, high).x;
        }
        next.x = images_met(0u, next, low, high).x;
    }
    return next;
}
#else
// Counts, like an odometer, through the images of the folded box that a box from `low` to `high` meets. Images are in
// spans. The first is zero, which keeps lanes together, and so is the one after the last. Dividing an index into
// digits instead gave wrong images in the matrix kernels on NVIDIA's driver 580.
fn next_image(image: vec3<f32>, low: vec3<f32>, high: vec3<f32>) -> vec3<f32> {
    let above = vec3<f32>((high > world.span) & (image <= vec3(0.0)));
    let next = select(above, vec3(-1.0), (low < vec3(0.0)) & (image == vec3(0.0)));
    return select(image, next, vec3(true, next.x == 0.0, all(next.xy == vec2(0.0))));
}
#endif

// The particles in the cells from `left` to `right` of one row.
fn stretch(left: u32, right: u32, y: u32, z: u32) -> vec2<u32> {
    let row = cell_index(vec3(0u, y, z));
    return vec2(cell_starts[row + left], cell_starts[row + right + 1u]);
}
