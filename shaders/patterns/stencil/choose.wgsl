// Lists the tiles within TILE_REACH cells of an occupied one, and sizes the dispatch that will step them.
//
// The including kernel defines `take_tiles_around(centre)`, which calls `take` for at least each tile that comes closer
// than NEAR to that point on both axes.
#include "patterns/stencil/lattice.wgsl"

const THREADS = 64u;
const NEAR = TILE_REACH + TILE_SIDE / 2;

struct Choice {
    number: u32,
    groups_per_tile: u32,
}

var<immediate> choice: Choice;
// Workgroup counts, then the number of active tiles.
var<storage, read_write> dispatch: array<atomic<u32>, 4>;
// A column in the low half, a row in the high.
var<storage, read_write> active_tiles: array<u32>;
var<storage, read> occupied: array<u32>;
// The last choice in which each tile was taken.
var<storage, read_write> stamps: array<atomic<u32>>;

fn tiles() -> vec2<u32> {
    return (vec2<u32>(lattice.size) + TILE_SIDE - 1u) / TILE_SIDE;
}

fn tile_at(index: u32) -> vec2<u32> {
    return vec2(index % tiles().x, index / tiles().x);
}

fn list(slot: u32, index: u32) {
    active_tiles[slot] = tile_at(index).x | (tile_at(index).y << 16u);
}

fn size_dispatch(groups: u32) {
    atomicMax(&dispatch[0], min(groups, FOLDED_ROW));
    atomicMax(&dispatch[1], div_ceil(groups, FOLDED_ROW));
}

fn take(index: u32) {
    if atomicExchange(&stamps[index], choice.number) != choice.number {
        let slot = atomicAdd(&dispatch[3], 1u);
        list(slot, index);
        size_dispatch((slot + 1u) * choice.groups_per_tile);
    }
}

@compute @workgroup_size(1)
fn begin() {
    atomicStore(&dispatch[0], 0u);
    atomicStore(&dispatch[1], 0u);
    atomicStore(&dispatch[3], 0u);
}

// For a survey of the whole lattice.
@compute @workgroup_size(THREADS)
fn take_all(thread: Thread) {
    let index = thread_index(thread, THREADS);
    let count = tiles().x * tiles().y;
    if index < count {
        list(index, index);
    }
    if index == 0u {
        size_dispatch(count);
        atomicStore(&dispatch[2], 1u);
        atomicStore(&dispatch[3], count);
    }
}

@compute @workgroup_size(THREADS)
fn choose(thread: Thread) {
    let index = thread_index(thread, THREADS);
    if index >= tiles().x * tiles().y || occupied[index] == 0u {
        return;
    }
    let centre = vec2<i32>(tile_at(index)) * TILE_SIDE + TILE_SIDE / 2;
    for (var image = select(4, 0, PERIODIC); image < select(5, 9, PERIODIC); image++) {
        let seen = centre + (vec2(image % 3, image / 3) - 1) * lattice.size;
        if all((seen > vec2(-NEAR)) & (seen < lattice.size + NEAR)) {
            take_tiles_around(seen);
        }
    }
}
