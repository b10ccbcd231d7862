// One step, from one copy of the particles to the other, so that a step that blows up can be dropped.
//
// Under velocity Verlet the stored velocities are half a step behind the positions, so one kernel both finishes a
// step's kick and starts the next. A thermostat acts in the middle of the drift: Leimkuhler and Matthews's BAOAB.
#include "patterns/neighbours/forces.wgsl"

var<storage, read> anchors: array<vec4<f32>>;
var<storage, read_write> next_positions: array<vec4<f32>>;
var<storage, read_write> next_velocities: array<vec4<f32>>;

fn watch(other: u32, pair: Pair, effect: vec4<f32>) {}

#if not conservative
fn steer(own: Body, force: vec3<f32>, step: u32) -> vec3<f32> {
    let faces = select(AXES, vec3(0.0), world.period > vec3(0.0));
    var down = vec3(0.0, -1.0, 0.0);
    if world.turn_period > 0u {
        // Within half a turn of zero, where every GPU's sine is accurate.
        let angle = 6.2831853 * (f32(step % world.turn_period) / f32(world.turn_period) - 0.5);
        down = vec3(-sin(angle), cos(angle), 0.0);
    }
    var velocity: vec3<f32>;
{{ steer }}
    return velocity;
}
#endif

@compute @workgroup_size(THREADS)
fn take_step(thread: Thread) {
    let own = thread_index(thread, THREADS);
    if own >= world.count || job.slot >= status.stale_at {
        return;
    }
    let body = body_of(own);
    let force = force_on(own, body);
    let taken = status.done + job.slot;
#if conservative
    var velocity = body.velocity + force * (select(0.5, 1.0, job.kick_owed + taken > 0u) * world.dt / body.mass);
#else
    var velocity = steer(body, force, job.first_step + taken);
#endif
    var stride = velocity * world.dt;
    if world.bath.x < 1.0 {
        let noise = jitter(world.seed, job.first_step + taken, ids[own]) * AXES;
        velocity = velocity * world.bath.x + noise * sqrt(world.bath.y / body.mass);
        stride = 0.5 * (stride + velocity * world.dt);
    }
    if !is_under(dot(stride, stride), world.longest_stride * world.longest_stride) {
        status.blown = job.slot + 1u;
        status.stale_at = job.slot + 1u;
    }
    var position = body.position + stride;
    let wall = clamp(position, vec3(0.0), world.size);
    let crossed = (wall != position) & (world.walls > vec3(0.0));
    position = select(position, clamp(2.0 * wall - position, vec3(0.0), world.size), crossed);
    next_positions[own] = vec4(position, body.tag);
    next_velocities[own] = vec4(select(velocity, -velocity, crossed), body.mass);

    if has_passed_leash(position, stride, anchors[own].xyz) {
        status.stale_at = job.slot + 1u;
    }
}
