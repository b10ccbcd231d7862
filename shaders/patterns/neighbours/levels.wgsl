// Levels of boxes around the particles, side by side along x. Each is grown twice as far as the one before.
#include "gpu/tracer/mod.wgsl"

// The radius that the first level allows for, and the number of the last level.
var<uniform> levels: vec2<f32>;

fn growth_of(level: f32) -> f32 {
    return (world.reach + levels.x) * f32(1u << u32(level));
}

fn origin_of(level: f32) -> vec3<f32> {
    return vec3(level * LEVEL_STRIDE * world.span.x, 0.0, 0.0);
}

// Visits at least the boxes that hold something within reach of the particle's image.
fn cast_from(image: vec3<f32>) {
    var level = 0.0;
    for (; level < levels.y && growth_of(level) < reach; level += 1.0) {}
    probe(anchor - shift_of(image) + origin_of(level));
}
