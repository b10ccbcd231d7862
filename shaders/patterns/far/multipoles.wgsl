// The far half: the children of every listed branch, each to the quadrupole, weighted by how much more open its parent
// is than itself. The bodies of a tile whose list overflowed walk the tree on their own, and sum the near half too.
#include "patterns/far/tree.wgsl"

const THREADS = 64u;

var<storage, read> lists: array<u32>;
var<storage, read> lengths: array<vec2<u32>>;
var<storage, read_write> far_sums: array<vec4<f32>>;

// The acceleration and the depth of the potential. Moments are divided down early, so that no power overflows.
fn multipole(node: Cluster, point: vec3<f32>, weight: f32) -> vec4<f32> {
    let inverse = inverseSqrt(squared(node.centre - point) + world.softening * world.softening);
    let thinning = inverse * inverse;
    let unit = (node.centre - point) * inverse;
    let turned = thinning * (node.squares * unit + node.products * unit.yzx + node.products.zxy * unit.zxy);
    let along = dot(unit, turned);
    let trace = node.trace * thinning;
    let strength = weight * node.mass * inverse;
    let pull = unit * (1.0 + 7.5 * along - 1.5 * trace) - 3.0 * turned;
    return vec4(strength * inverse * pull, strength * (1.0 + 1.5 * along - 0.5 * trace));
}

fn walk_alone(point: vec3<f32>) -> vec4<f32> {
    var sum = vec4(0.0);
    for (var node = 1u; node != 0u;) {
        let own = openness(tree[node], point);
        sum += multipole(tree[node], point, openness_of((node - 1u) / 8u, point) - own);
        if own > 0.0 && node < FIRST_TILE {
            node = 8u * node + 1u;
            continue;
        }
        if own > 0.0 {
            sum += own * sum_directly(node - FIRST_TILE, point);
        }
        while node != 0u && node % 8u == 0u {
            node = (node - 1u) / 8u;
        }
        node += u32(node != 0u);
    }
    return sum;
}

@compute @workgroup_size(THREADS)
fn sum_multipoles(thread: Thread) {
    let place = thread_index(thread, THREADS);
    let tile = place / GROUP;
    if tile >= world.tiles {
        return;
    }
    let point = sorted[place].xyz;
    let length = lengths[tile];
    if length.x + length.y > LIST {
        far_sums[place] = walk_alone(point);
        return;
    }
    var sum = vec4(0.0);
    for (var entry = 0u; entry < length.x; entry++) {
        let parent = lists[tile * LIST + entry];
        let weight = openness_of(parent, point);
        for (var child = 1u; child <= 8u; child++) {
            let node = tree[8u * parent + child];
            sum += multipole(node, point, weight - openness(node, point));
        }
    }
    far_sums[place] = sum;
}
