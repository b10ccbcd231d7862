// What the ray kernels share.
#include "gpu/tracer/mod.wgsl"

// The number of stacks, and how many stand in a row of the floor.
var<uniform> stacks: vec2<u32>;
var<storage, read> owners: array<u32>;

// Visits the edges of one stack.
fn climb(stack: u32) {
    trace(vec3(f32(stack % stacks.y) + 0.25, f32(stack / stacks.y) + 0.25, 0.0), vec3(0.0, 0.0, 1.0), 1.0);
}
