// Draws the velocities of the particles near a line towards a flow.
#include "patterns/neighbours/world.wgsl"

struct Stir {
    origin: vec3<f32>,
    radius: f32,
    direction: vec3<f32>,
    outwards: f32,
    velocity: vec3<f32>,
    grip: f32,
}

var<immediate> stir: Stir;
var<storage, read> positions: array<vec4<f32>>;
var<storage, read_write> velocities: array<vec4<f32>>;

@compute @workgroup_size(THREADS)
fn apply(thread: Thread) {
    let own = thread_index(thread, THREADS);
    if own < world.count {
        let offset = positions[own].xyz - stir.origin;
        let away = offset - stir.direction * dot(offset, stir.direction);
        let grip = stir.grip * max(1.0 - dot(away, away) / (stir.radius * stir.radius), 0.0);
        let flow = stir.velocity + away * inverseSqrt(max(dot(away, away), 1e-30)) * stir.outwards;
        let stored = velocities[own];
        velocities[own] = vec4(mix(stored.xyz, flow, grip) * AXES, stored.w);
    }
}
