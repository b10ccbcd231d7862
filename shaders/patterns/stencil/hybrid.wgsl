// Finds the tiles in reach by a ray through a BVH of all tiles.
#include "patterns/stencil/choose.wgsl"
#include "gpu/tracer/mod.wgsl"

@compute @workgroup_size(THREADS)
fn emit(thread: Thread) {
    let index = thread_index(thread, THREADS);
    if index < tiles().x * tiles().y {
        let centre = (vec2<f32>(tile_at(index)) + 0.5) * TILE_SIDE;
        primitives[index] = box_around(vec3(centre, 0.0), vec3(vec2(NEAR + TILE_SIDE / 2 - 0.5), 0.5), vec2(0u));
    }
}

fn visit(primitive: u32) -> bool {
    take(primitive);
    return true;
}

fn take_tiles_around(centre: vec2<i32>) {
    probe(vec3(vec2<f32>(centre), 0.0));
}
