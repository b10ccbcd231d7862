// The box, the grid and the sorted particles.

struct World {
    size: vec3<f32>,
    count: u32,
    cells: vec3<u32>,
    // Entries that one list can hold, a multiple of four.
    capacity: u32,
    rule: vec4<f32>,
    cutoff: f32,
    // How far the lists reach, and how far a particle may move before they could miss a pair.
    reach: f32,
    leash: f32,
    dt: f32,
}

struct Status {
    // The first step of this submission that must not run.
    stale_at: u32,
    // The longest list, if any is too long.
    overflow: atomic<u32>,
    blown: u32,
}

var<uniform> world: World;
var<storage, read_write> status: Status;
// Position and type.
var<storage, read> positions: array<vec4<f32>>;

fn wrapped(position: vec3<f32>) -> vec3<f32> {
    return clamp(position - world.size * floor(position / world.size), vec3(0.0), world.size);
}

fn cell_index(cell: vec3<u32>) -> u32 {
    return (cell.z * world.cells.y + cell.y) * world.cells.x + cell.x;
}

fn cell_at(index: u32) -> vec3<u32> {
    return vec3(index, index / world.cells.x, index / (world.cells.x * world.cells.y)) % world.cells;
}

// Where a particle's list starts, in vectors of four entries. The lists of GROUP particles are interleaved, so that
// lanes read neighbouring addresses.
fn list_start(particle: u32) -> u32 {
    return particle / GROUP * GROUP * (world.capacity / 4u) + particle % GROUP;
}
