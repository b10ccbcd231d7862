// Each mover steers, casts one segment, and arrives.
#include "patterns/sequence/world.wgsl"
#include "patterns/sight/mod.wgsl"
#include "gpu/random.wgsl"

const THREADS = 64u;

struct Clock {
    seed: u32,
    step: u32,
}

var<immediate> clock: Clock;
{{ parameters }}

fn read_array(channel: u32, at: vec2<f32>) -> f32 {
    return cell(vec2<i32>(floor(at)))[channel];
}

fn steer(mover: Mover, id: u32) -> Mover {
    var result: Mover;
{{ steer }}
    return result;
}

fn arrive(mover: Mover, hit: Hit, id: u32) -> Mover {
    var result: Mover;
{{ arrive }}
    return result;
}

@compute @workgroup_size(THREADS)
fn advance(thread: Thread) {
    let id = thread_index(thread, THREADS);
    if id < expanse.count {
        let mover = steer(movers[id], id);
        var hit = NO_SIGHT;
        if any(mover.velocity != vec3(0.0)) {
            hit = sight(mover.position, mover.velocity);
        }
        movers[id] = arrive(mover, hit, id);
    }
}
