// Writes the canonical state, with any kick that is owed finished on the copy, and sums the observables.
#include "patterns/neighbours/forces.wgsl"

struct Sums {
    // Energy, r·F and m·v².
    terms: vec3<f32>,
    links: u32,
    headings: vec3<f32>,
}

var<storage, read_write> positions_by_id: array<vec4<f32>>;
var<storage, read_write> velocities_by_id: array<vec4<f32>>;
var<storage, read_write> census: array<vec2<u32>>;
// How many are chosen, the picked particle, and its neighbours.
var<storage, read_write> chosen: array<u32>;
var<storage, read_write> sums: array<Sums>;
var<storage, read_write> histogram: array<atomic<u32>, BINS>;

var<workgroup> bins: array<atomic<u32>, BINS>;
var<private> own_sums: Sums;
var<private> fingerprints: u32;
var<private> is_picked: bool;

alias Reduced = Sums;
#include "gpu/workgroup_reduce.wgsl"

fn combine(a: Sums, b: Sums) -> Sums {
    return Sums(a.terms + b.terms, a.links + b.links, a.headings + b.headings);
}

fn watch(other: u32, pair: Pair, effect: vec4<f32>) {
    if is_picked && own_sums.links < MOST_CHOSEN {
        chosen[own_sums.links + 2u] = ids[other];
    }
    own_sums.terms += vec3(effect.w, dot(effect.xyz, pair.offset), 0.0);
    own_sums.links++;
    fingerprints += scramble(ids[other]);
    atomicAdd(&bins[min(u32(sqrt(pair.squared) * (BINS / world.cutoff)), BINS - 1u)], 1u);
}

@compute @workgroup_size(THREADS)
fn measure(thread: Thread) {
    let own = thread_index(thread, THREADS);
    atomicStore(&bins[thread.local % BINS], 0u);
    workgroupBarrier();
    if own < world.count {
        let body = body_of(own);
        let id = ids[own];
        is_picked = id == job.picked;
        let force = force_on(own, body);
        var velocity = body.velocity;
        if job.kick_owed > 0u && is_under(dot(force, force), 3e38) {
            velocity += force * (0.5 * world.dt / body.mass);
        }
        positions_by_id[id] = vec4(wrapped(body.position), body.tag);
        velocities_by_id[id] = vec4(velocity, body.mass);
        census[id] = vec2(own_sums.links, fingerprints);
        own_sums.terms.z = body.mass * dot(velocity, velocity);
        own_sums.headings = velocity * inverseSqrt(max(dot(velocity, velocity), 1e-30));
        if is_picked {
            chosen[0] = min(own_sums.links, MOST_CHOSEN) + 1u;
            chosen[1] = id;
        }
    }
    let all = workgroup_reduce(thread.local, own_sums);
    if thread.local == 0u && own < world.count {
        sums[group_index(thread)] = all;
    }
    if thread.local < BINS {
        atomicAdd(&histogram[thread.local], atomicLoad(&bins[thread.local]));
    }
}
