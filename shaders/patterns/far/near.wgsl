// The near half: every listed tile, body by body. It ends the leapfrog step.
//
// With matrices, a product gives the 32 × 32 squared distances as |b|² − 2a·b, in the other tile's own units and with
// each length split into two f16. That leaves an error of about 1e-6, so a body that finds a pair much closer than the
// tile is wide sums that tile again in plain code.
#include "patterns/far/tree.wgsl"

const WORKERS = u32(max(GROUP, MOST_LANES));

struct Job {
    dt: f32,
}

var<immediate> job: Job;
var<storage, read> lists: array<u32>;
var<storage, read> lengths: array<vec2<u32>>;
var<storage, read> far_sums: array<vec4<f32>>;
var<storage, read_write> velocities: array<vec4<f32>>;
var<storage, read_write> pulls: array<vec4<f32>>;

#if TILE is defined
#include "gpu/distances.wgsl"

const CLOSEST = 2e-3;

var<workgroup> others: array<vec4<f32>, GROUP>;

fn sum_by_product(lane: Lane, member: u32, node: u32, point: vec3<f32>, is_open: bool) -> vec4<f32> {
    let centre = tree[node].centre;
    let scale = 1.0 / max(sqrt(tree[node].outer), max(tree[node].bound, world.softening));
    let other = sorted[(node - FIRST_TILE) * GROUP + member];
    let a = select(vec3(0.0), (point - centre) * scale, is_open);
    let b = (other.xyz - centre) * scale;
    workgroupBarrier();
    others[member] = vec4(b, other.w);
    set_own(member, vec4(-2.0 * a, 1.0), vec4(0.0));
    set_other(member, vec4(b, squared(b)), vec4(0.0));
    workgroupBarrier();
    multiply(lane);
    workgroupBarrier();

    let rest = squared(a) + world.softening * scale * world.softening * scale;
    var moments = vec4(0.0);
    var depth = 0.0;
    var nearest = 1.0;
    for (var quad = 0u; quad < GROUP / 4u; quad++) {
        let distances = results_at(member * RESULT_ROW + quad) + rest;
        let inverses = inverseSqrt(max(distances, vec4(0.5 * CLOSEST)));
        nearest = min(nearest, min(min(distances.x, distances.y), min(distances.z, distances.w)));
#for k in range(4)
        {
            let source = others[4u * quad + {{ k }}u];
            let strength = source.w * inverses[{{ k }}];
            moments += strength * inverses[{{ k }}] * inverses[{{ k }}] * vec4(source.xyz, 1.0);
            depth += strength;
        }
#endfor
    }
    if is_open && nearest < CLOSEST {
        return sum_directly(node - FIRST_TILE, point);
    }
    return scale * vec4(scale * (moments.xyz - moments.w * a), depth);
}
#endif

@compute @workgroup_size(WORKERS)
fn sum_tiles(thread: Thread, lane: Lane) {
#if TILE is defined
    join_team(thread);
#endif
    let tile = group_index(thread);
    if tile >= world.tiles {
        return;
    }
    // Where subgroups are wider than a tile, the spare invocations repeat the work of the first.
    let place = tile * GROUP + thread.local % GROUP;
    let own = sorted[place];
    let length = lengths[tile];
    var sum = far_sums[place];
    for (var entry = 0u; entry < select(length.y, 0u, length.x + length.y > LIST); entry++) {
        let node = lists[tile * LIST + LIST - 1u - entry];
        let weight = openness(tree[node], own.xyz);
#if TILE is defined
        sum += weight * sum_by_product(lane, thread.local % GROUP, node, own.xyz, weight > 0.0);
#else
        sum += weight * sum_directly(node - FIRST_TILE, own.xyz);
#endif
    }
    if thread.local < GROUP && place < world.count {
        let id = order[place];
        let pull = world.gravity * vec4(sum.xyz, own.w / world.softening - sum.w);
        pulls[id] = pull;
        velocities[id] = velocities[id] + vec4(0.5 * job.dt * pull.xyz, 0.0);
    }
}
