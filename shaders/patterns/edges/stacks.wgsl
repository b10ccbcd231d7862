// What the ray kernels share.
#include "gpu/tracer/mod.wgsl"

var<uniform> stack_count: u32;
var<storage, read> owners: array<u32>;

// Stacks stand along Morton's curve, as the BVH has them, so that neighbouring rays go through the same nodes.
fn place_of(stack: u32) -> vec2<f32> {
    var bits = vec2(stack, stack >> 1u) & vec2(0x55555555u);
    bits = (bits | (bits >> vec2(1u))) & vec2(0x33333333u);
    bits = (bits | (bits >> vec2(2u))) & vec2(0x0f0f0f0fu);
    bits = (bits | (bits >> vec2(4u))) & vec2(0x00ff00ffu);
    return vec2<f32>((bits | (bits >> vec2(8u))) & vec2(0xffffu));
}

// Visits the edges of one stack.
fn climb(stack: u32) {
    trace(vec3(place_of(stack) + 0.25, 0.0), vec3(0.0, 0.0, 1.0), 1.0);
}
