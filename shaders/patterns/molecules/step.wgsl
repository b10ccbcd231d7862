// One step of BAOAB under constraints, which without a bath is velocity Verlet. An invocation takes a cluster.
//
// The stored velocities are half a step behind the positions. After Zhang et al., "Unified efficient thermostat scheme" (2019).
#include "patterns/molecules/cluster.wgsl"
#include "gpu/random.wgsl"

struct Pull {
    towards: vec3<f32>,
    atom: u32,
}

var<uniform> pull: Pull;
var<storage, read> anchors: array<vec4<f32>>;
var<storage, read_write> next_positions: array<vec4<f32>>;
var<storage, read_write> next_velocities: array<vec4<f32>>;

var<private> is_sound: bool = true;

// Some moves, mended so that the constraints hold after them.
fn restored(given: Vectors) -> Vectors {
    var moves = given;
    for (var iteration = 0u; iteration < MOST_ITERATIONS; iteration++) {
        let moved = spans + spans_of(moves);
        let shortfall = cluster.squared_lengths - dots(moved, moved);
        moves = pushed(moves, moved, 0.5 * shortfall);
        if all(abs(shortfall) <= NEARLY_MET * cluster.squared_lengths) {
            return moves;
        }
    }
    is_sound = false;
    return moves;
}

fn pull_at(position: vec3<f32>) -> vec3<f32> {
    let spring = PULL_STIFFNESS * shortest(pull.towards - position);
    return spring * STRONGEST_PULL / max(length(spring), STRONGEST_PULL);
}

@compute @workgroup_size(THREADS)
fn take_step(thread: Thread) {
    let number = thread_index(thread, THREADS);
    if number >= cluster_count || is_void(job.slot) {
        return;
    }
    take_cluster(number);
#for atom in range(MOST_ATOMS)
    if cluster.atoms[{{ atom }}] == pull.atom {
        own_forces[{{ atom }}] += vec4(pull_at(own_positions[{{ atom }}].xyz), 0.0);
    }
#endfor
    let taken = status.done + job.slot;
    var bathed = kicked(select(0.5, 1.0, job.kick_owed + taken > 0u) * world.dt);
    // What a file or rounding has left of the constraints is mended first, which must not heat the atoms.
    var free = restored(Vectors());
#for atom in range(MOST_ATOMS)
    free[{{ atom }}] += 0.5 * world.dt * bathed[{{ atom }}];
    bathed[{{ atom }}] = bathed[{{ atom }}] * world.bath.x
        + jitter(world.seed, job.first_step + taken, cluster.atoms[{{ atom }}]) * sqrt(world.bath.y * inverse_masses[{{ atom }}]);
    free[{{ atom }}] += 0.5 * world.dt * bathed[{{ atom }}];
#endfor
    let strides = restored(free);
    var is_stale = false;
#for atom in range(MOST_ATOMS)
    if {{ atom }}u < cluster.count {
        let place = own_places[{{ atom }}];
        let stride = strides[{{ atom }}];
        let position = own_positions[{{ atom }}] + vec4(stride, 0.0);
        next_positions[place] = position;
        next_velocities[place] = vec4(bathed[{{ atom }}] + (stride - free[{{ atom }}]) / world.dt, own_velocities[{{ atom }}].w);
        is_sound &= is_under(dot(stride, stride), LONGEST_STRIDE * LONGEST_STRIDE);
        is_stale |= has_passed_leash(position.xyz, stride, anchors[place].xyz);
    }
#endfor
    if !is_sound {
        status.blown = job.slot + 1u;
    }
    if is_stale || !is_sound {
        status.stale_at = job.slot + 1u;
    }
}
