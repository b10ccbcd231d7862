// The near half with matrices: a product gives the 32 × 32 squared distances to each listed tile, as |b|² − 2a·b.
//
// Lengths are in the other tile's own units, and each is split into two f16. That leaves an error of about 1e-6, so a
// body that finds a pair much closer than the tile is wide sums that tile again in plain code. So does one that is too
// far away for f16.
#include "patterns/far/near.wgsl"

const WORKERS = u32(max(GROUP, MOST_LANES));
#include "gpu/distances.wgsl"

const CLOSEST = 2e-3;
const FARTHEST = 1e3;

var<workgroup> others: array<vec4<f32>, GROUP>;

fn sum_by_product(lane: Lane, member: u32, node: u32, point: vec3<f32>) -> vec4<f32> {
    let centre = tree[node].centre;
    let scale = 1.0 / max(sqrt(tree[node].outer), max(tree[node].bound, world.softening));
    let other = sorted[(node - FIRST_TILE) * GROUP + member];
    let fits = squared((point - centre) * scale) < FARTHEST * FARTHEST;
    let a = select(vec3(0.0), (point - centre) * scale, fits);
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
    if !fits || nearest < CLOSEST {
        return sum_directly(node - FIRST_TILE, point);
    }
    return scale * vec4(scale * (moments.xyz - moments.w * a), depth);
}

@compute @workgroup_size(WORKERS)
fn sum_tiles(thread: Thread, lane: Lane) {
    join_team(thread);
    let tile = group_index(thread);
    if tile >= world.tiles {
        return;
    }
    // Where subgroups are wider than a tile, the spare invocations repeat the work of the first.
    let member = thread.local % GROUP;
    let point = sorted[tile * GROUP + member].xyz;
    let span = span_of(tile);
    var sum = vec4(0.0);
    for (var entry = 0u; entry < near_count(tile); entry++) {
        let node = near_node(tile, entry);
        sum += openness(tree[node], span) * sum_by_product(lane, member, node, point);
    }
    if thread.local < GROUP {
        kick(tile * GROUP + member, sum);
    }
}
