// Forces from the lists, and velocity Verlet.
//
// The stored velocities are half a step behind the positions, so one kernel both finishes a step's kick and starts
// the next. `measure` finishes the kick on a copy.
#include "patterns/neighbours/world.wgsl"

{{ rule }}

struct Job {
    step: u32,
    // The time over which the force acts on the stored velocity.
    kick: f32,
}

struct Totals {
    // Energy, r·F and m·v².
    terms: vec3<f32>,
    neighbours: u32,
}

struct Interaction {
    force: vec3<f32>,
    totals: Totals,
}

var<immediate> job: Job;
var<storage, read> lists: array<vec4<u32>>;
var<storage, read> lengths: array<u32>;
var<storage, read> anchors: array<vec4<f32>>;
var<storage, read> ids: array<u32>;
// Velocity and mass.
var<storage, read_write> velocities: array<vec4<f32>>;
var<storage, read_write> next: array<vec4<f32>>;
var<storage, read_write> positions_by_id: array<vec4<f32>>;
var<storage, read_write> velocities_by_id: array<vec4<f32>>;
var<storage, read_write> sums: array<Totals>;

alias Reduced = Totals;
#include "gpu/workgroup_reduce.wgsl"

fn combine(a: Totals, b: Totals) -> Totals {
    return Totals(a.terms + b.terms, a.neighbours + b.neighbours);
}

fn interact(own: u32, position: vec3<f32>) -> Interaction {
    var all = Interaction();
    let inverse_size = 1.0 / world.size;
    var at = list_start(own);
    for (var left = div_ceil(lengths[own], 4u); left > 0u; left--) {
        let others = lists[at];
        at += GROUP;
#for k in range(4)
        {
            var offset = position - positions[others[{{ k }}]].xyz;
            offset -= world.size * round(offset * inverse_size);
            let squared = dot(offset, offset);
            let within = squared < world.cutoff * world.cutoff && others[{{ k }}] != own;
            let terms = select(vec2(0.0), pair(squared, world.rule), within);
            all.force += terms.x * offset;
            all.totals.terms += vec3(terms.y, terms.x * squared, 0.0);
            all.totals.neighbours += u32(within);
        }
#endfor
    }
    return all;
}

// By its bits, so that no compiler can assume that the value is a number.
fn is_under(value: f32, bound: f32) -> bool {
    return (bitcast<u32>(value) & 0x7fffffffu) < bitcast<u32>(bound);
}

@compute @workgroup_size(THREADS)
fn take_step(thread: Thread) {
    let own = thread_index(thread, THREADS);
    if own >= world.count || job.step >= status.stale_at {
        return;
    }
    var position = positions[own];
    let stored = velocities[own];
    let velocity = stored.xyz + interact(own, position.xyz).force * (job.kick / stored.w);
    let stride = velocity * world.dt;
    if is_under(dot(stride, stride), world.cutoff * world.cutoff) {
        position += vec4(stride, 0.0);
        velocities[own] = vec4(velocity, stored.w);
    } else {
        status.blown = 1u;
        status.stale_at = job.step + 1u;
    }
    next[own] = position;
    let moved = position.xyz - anchors[own].xyz;
    if dot(moved, moved) > world.leash * world.leash {
        status.stale_at = job.step + 1u;
    }
}

@compute @workgroup_size(THREADS)
fn measure(thread: Thread) {
    let own = thread_index(thread, THREADS);
    var totals = Totals();
    if own < world.count {
        let position = positions[own];
        let all = interact(own, position.xyz);
        var velocity = velocities[own];
        if job.kick > 0.0 && is_under(dot(all.force, all.force), 3e38) {
            velocity += vec4(all.force * (job.kick / velocity.w), 0.0);
        }
        positions_by_id[ids[own]] = vec4(wrapped(position.xyz), position.w);
        velocities_by_id[ids[own]] = velocity;
        totals = Totals(vec3(all.totals.terms.xy, velocity.w * dot(velocity.xyz, velocity.xyz)), all.totals.neighbours);
    }
    totals = workgroup_reduce(thread.local, totals);
    if thread.local == 0u && own < world.count {
        sums[group_index(thread)] = totals;
    }
}
