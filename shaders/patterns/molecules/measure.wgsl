// Writes each atom's force, and its velocity with any kick that is owed finished, and sums the observables.
#include "patterns/molecules/cluster.wgsl"

struct Tally {
    // By ledger, without those of the near pairs.
    energies: vec4<f32>,
    kinetic: f32,
    half_step_kinetic: f32,
    squared_forces: f32,
}

var<storage, read> form_ends: array<u32>;
var<storage, read> term_energies: array<f32>;
var<storage, read_write> velocities_by_id: array<vec4<f32>>;
var<storage, read_write> forces_by_id: array<vec4<f32>>;
var<storage, read_write> tallies: array<Tally>;

alias Reduced = Tally;
#include "gpu/workgroup_reduce.wgsl"

fn combine(a: Tally, b: Tally) -> Tally {
    return Tally(a.energies + b.energies, a.kinetic + b.kinetic, a.half_step_kinetic + b.half_step_kinetic,
        a.squared_forces + b.squared_forces);
}

fn tally_of(number: u32) -> Tally {
    var tally = Tally();
    take_cluster(number);
    let finished = kicked(0.5 * world.dt);
#for atom in range(MOST_ATOMS)
    if {{ atom }}u < cluster.count {
        let stored = own_velocities[{{ atom }}];
        let is_owed = job.kick_owed > 0u && is_under(dot(finished[{{ atom }}], finished[{{ atom }}]), 3e38);
        let velocity = select(stored.xyz, finished[{{ atom }}], is_owed);
        let force = own_forces[{{ atom }}];
        velocities_by_id[cluster.atoms[{{ atom }}]] = vec4(velocity, stored.w);
        forces_by_id[cluster.atoms[{{ atom }}]] = vec4(force.xyz, 0.0);
        let kinetic = 0.5 * stored.w * vec2(dot(velocity, velocity), dot(stored.xyz, stored.xyz));
        tally = combine(tally, Tally(vec4(0.0, 0.0, 0.0, force.w), kinetic.x, kinetic.y, dot(force.xyz, force.xyz)));
    }
#endfor
    // Each cluster also takes its share of the terms.
    var term = number;
#for form in forms
    for (; term < form_ends[{{ loop.index0 }}]; term += cluster_count) {
        tally.energies[{{ form.ledger }}] += term_energies[term];
    }
#endfor
    return tally;
}

@compute @workgroup_size(THREADS)
fn measure(thread: Thread) {
    let number = thread_index(thread, THREADS);
    var tally = Tally();
    if number < cluster_count {
        tally = tally_of(number);
    }
    let all = workgroup_reduce(thread.local, tally);
    if thread.local == 0u && number < cluster_count {
        tallies[group_index(thread)] = all;
    }
}
