// Finds the tiles in reach by arithmetic on their coordinates.
#include "patterns/stencil/choose.wgsl"

fn take_tiles_around(centre: vec2<i32>) {
    let first = vec2<u32>(max(centre - NEAR, vec2(0))) / TILE_SIDE;
    let last = vec2<u32>(min(centre + NEAR, lattice.size) - 1) / TILE_SIDE;
    for (var row = first.y; row <= last.y; row++) {
        for (var column = first.x; column <= last.x; column++) {
            take(row * tiles().x + column);
        }
    }
}
