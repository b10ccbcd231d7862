// Chooses the length of the next step. The twin of `Engine::take_steps`.
#include "patterns/flow/status.wgsl"

struct Job {
    courant: f32,
}

var<immediate> job: Job;

@compute @workgroup_size(1)
fn tick() {
    let rate = atomicLoad(&status.rate);
    if rate == 0u || rate >= FASTEST_BITS || status.left <= 0.0 {
        status.dt = 0.0;
        return;
    }
    let dt = min(status.left, job.courant / bitcast<f32>(rate));
    status.dt = dt;
    status.left -= dt;
    status.lengths[status.taken] = dt;
    status.taken++;
    atomicStore(&status.rate, 0u);
}
