// The box, the grid and the sorted particles.

struct World {
    size: vec3<f32>,
    count: u32,
    // The periodic box into which a search folds the particles.
    span: vec3<f32>,
    // Entries that one list can hold, a multiple of four.
    capacity: u32,
    cells: vec3<u32>,
    // How far the lists reach, before the radii of the two particles are added.
    reach: f32,
    // Zero along axes that are not periodic.
    period: vec3<f32>,
    // How far a particle may move before the lists could miss a pair.
    leash: f32,
    inverse_period: vec3<f32>,
    // Farther than this from a periodic face, a particle has no image in its list.
    margin: f32,
    // One along axes that have walls.
    walls: vec3<f32>,
    cutoff: f32,
    largest_radius: f32,
    // More than rounding can move a folded position.
    slack: f32,
    // A search that reaches this far has seen everything.
    everywhere: f32,
    longest_stride: f32,
    dt: f32,
    seed: u32,
    // The share of its velocity that a particle keeps in a step, and the variance of the kick to a unit mass.
    bath: vec2<f32>,
    // The steps in which "down" turns once, or zero.
    turn_period: u32,
    tilt: vec3<f32>,
}

struct Status {
    // The first slot of this cycle that must not run.
    stale_at: u32,
    // The longest list, if any is too long.
    overflow: atomic<u32>,
    // One more than the slot that blew up, if any did.
    blown: u32,
    // After each cycle: the copy that holds the particles, the steps of the submission and of that cycle, and whether
    // the lists are of no more use.
    side: u32,
    done: u32,
    last_cycle: u32,
    expired: u32,
    // The cycles that used their lists up, and whether the rest of the submission is void.
    expiries: u32,
    halted: u32,
}

const AXES = vec3(1.0, 1.0, f32(DIMENSIONS == 3));

var<uniform> world: World;
var<storage, read_write> status: Status;

#if tilted
#include "patterns/neighbours/tilt.wgsl"

// From the box of the search to the image of it that is so many cells away.
fn shift_of(image: vec3<f32>) -> vec3<f32> {
    return image * world.span + shear(image, world.tilt);
}

fn image_of(position: vec3<f32>) -> vec3<f32> {
    return image_holding(position, 1.0 / world.span, world.tilt);
}

fn shortest(offset: vec3<f32>) -> vec3<f32> {
    let image = image_nearest(offset, world.inverse_period, world.tilt);
    return offset - image * world.period - shear(image, world.tilt);
}
#else
fn shift_of(image: vec3<f32>) -> vec3<f32> {
    return image * world.span;
}

fn image_of(position: vec3<f32>) -> vec3<f32> {
    return floor(position / world.span);
}

fn shortest(offset: vec3<f32>) -> vec3<f32> {
    return offset - world.period * round(offset * world.inverse_period);
}
#endif

fn folded(position: vec3<f32>) -> vec3<f32> {
    return clamp(position - shift_of(image_of(position)), vec3(0.0), world.span);
}

fn wrapped(position: vec3<f32>) -> vec3<f32> {
    return select(position, folded(position), world.period > vec3(0.0));
}

// Whether a particle has gone too far from its anchor with this last stride. The anchor is folded along open axes too.
fn has_passed_leash(position: vec3<f32>, stride: vec3<f32>, anchor: vec3<f32>) -> bool {
    var moved = position - anchor;
    moved -= world.span * round((moved - stride) / world.span);
    return dot(moved, moved) >= world.leash * world.leash;
}

// The cell that holds a point, or the nearest.
fn cell_of(point: vec3<f32>) -> vec3<u32> {
    return min(vec3<u32>(max(point, vec3(0.0)) * (vec3<f32>(world.cells) / world.span)), world.cells - 1u);
}

fn cell_index(cell: vec3<u32>) -> u32 {
    return (cell.z * world.cells.y + cell.y) * world.cells.x + cell.x;
}

// Where a particle's list starts, in vectors of four entries. The lists of GROUP particles are interleaved, so that
// lanes read neighbouring addresses.
fn list_start(particle: u32) -> u32 {
    return particle / GROUP * GROUP * (world.capacity / 4u) + particle % GROUP;
}
