// Chooses the length of the next step. The twin of `Engine::take_steps`.
#include "patterns/flow/status.wgsl"

var<immediate> courant: f32;

@compute @workgroup_size(1)
fn tick() {
    let rate = atomicLoad(&status.rate);
    if rate == 0u || rate >= FASTEST_BITS || status.left <= 0.0 {
        status.dt = 0.0;
        return;
    }
    let dt = min(status.left, courant / bitcast<f32>(rate));
    status.dt = dt;
    status.left -= dt;
    status.lengths[status.taken] = dt;
    status.taken++;
    atomicStore(&status.rate, 0u);
}
