// Which block of cells a piece of work decides: of the whole lattice or, given TILE_SIDE, of the active tiles.

#if TILE_SIDE is defined
// Workgroup counts, then the number of active tiles.
var<storage, read> dispatch: vec4<u32>;
// A column in the low half, a row in the high.
var<storage, read> active_tiles: array<u32>;
#endif

// The first cell of block number `index`. Past the last block, its row lies below the lattice.
fn block_corner(index: u32, size: vec2<u32>) -> vec2<i32> {
#if TILE_SIDE is defined
    let blocks = TILE_SIDE / size;
    let slot = index / (blocks.x * blocks.y);
    if slot >= dispatch.w {
        return lattice.size;
    }
    let tile = vec2(active_tiles[slot] & 0xffffu, active_tiles[slot] >> 16u);
    return vec2<i32>(tile * TILE_SIDE + vec2(index, index / blocks.x) % blocks * size);
#else
    let across = div_ceil(u32(lattice.size.x), size.x);
    return vec2<i32>(vec2(index % across, index / across) * size);
#endif
}
