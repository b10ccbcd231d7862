// Each mover steers, casts one segment, and arrives.
#include "patterns/coupled/world.wgsl"
#include "patterns/sight/mod.wgsl"
#include "gpu/random.wgsl"

const THREADS = 64u;

struct Clock {
    seed: u32,
    step: u32,
}

var<immediate> clock: Clock;
var<uniform> motion: vec4<f32>;
var<private> id: u32;

// Each number gives other bits.
fn bits(number: u32) -> u32 {
    return draw(16u * clock.seed + number, clock.step, id);
}

// Uniform from 0 to 1.
fn chance(number: u32) -> f32 {
    return f32(bits(number) >> 8u) / 16777216.0;
}

{{ rule }}

@compute @workgroup_size(THREADS)
fn advance(thread: Thread) {
    id = thread_index(thread, THREADS);
    if id < setting.count {
        let mover = steer(movers[id]);
        var hit = NO_SIGHT;
        if any(mover.velocity != vec3(0.0)) {
            hit = sight(mover.position, mover.velocity);
        }
        movers[id] = arrive(mover, hit);
    }
}
