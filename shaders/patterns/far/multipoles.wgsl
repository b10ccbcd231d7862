// The far half: the children of every listed branch, each to the quadrupole, weighted by how much more open its parent
// is than itself. The bodies of a tile whose list overflowed walk the tree on their own, and sum the near half too.
//
// Loading a node costs as much as applying it to one body. So an invocation takes four bodies, and a quarter of the
// list.
#include "patterns/far/tree.wgsl"

const TEAM = u32(GROUP) / 4u;

var<storage, read> lists: array<u32>;
var<storage, read> lengths: array<vec2<u32>>;
var<storage, read_write> far_sums: array<vec4<f32>>;

var<workgroup> quarters: array<vec4<f32>, 4u * GROUP>;

// A column for each axis, and a row for each of four bodies.
alias Points = mat3x4<f32>;
// The same for the acceleration, and then the depth of the potential.
alias Pulls = mat4x4<f32>;

fn offsets(node: Cluster, points: Points) -> Points {
    return Points(node.centre.x - points[0], node.centre.y - points[1], node.centre.z - points[2]);
}

fn dots(a: Points, b: Points) -> vec4<f32> {
    return fma(a[0], b[0], fma(a[1], b[1], a[2] * b[2]));
}

fn opennesses(node: Cluster, distances: vec4<f32>) -> vec4<f32> {
    let depth = saturate((node.outer - distances) * node.sharpness);
    return depth * depth * (3.0 - 2.0 * depth);
}

// Factors are applied one by one, so that no power overflows.
fn with_multipole(sums: Pulls, node: Cluster, points: Points, parent: vec4<f32>) -> Pulls {
    let d = offsets(node, points);
    let distances = dots(d, d);
    let inverse = inverseSqrt(distances + world.softening * world.softening);
    let thinning = inverse * inverse;
    let e = Points(d[0] * thinning, d[1] * thinning, d[2] * thinning);
    let turned = Points(
        node.squares.x * e[0] + node.products.x * e[1] + node.products.z * e[2],
        node.products.x * e[0] + node.squares.y * e[1] + node.products.y * e[2],
        node.products.z * e[0] + node.products.y * e[1] + node.squares.z * e[2],
    );
    let along = dots(e, turned);
    let second = 1.5 * along - (0.5 * node.trace) * thinning;
    let strength = (parent - opennesses(node, distances)) * node.mass * inverse;
    let radial = strength * (1.0 + 3.0 * (along + second));
    let across = -3.0 * strength * thinning;
    return Pulls(
        fma(radial, e[0], fma(across, turned[0], sums[0])),
        fma(radial, e[1], fma(across, turned[1], sums[1])),
        fma(radial, e[2], fma(across, turned[2], sums[2])),
        fma(strength, 1.0 + second, sums[3]),
    );
}

fn walk_alone(point: vec3<f32>) -> vec4<f32> {
    let points = Points(point.xxxx, point.yyyy, point.zzzz);
    var sum = vec4(0.0);
    for (var node = 1u; node != 0u;) {
        let own = openness(tree[node], point);
        sum += transpose(with_multipole(Pulls(), tree[node], points, vec4(openness_of((node - 1u) / 8u, point))))[0];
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

@compute @workgroup_size(GROUP)
fn sum_multipoles(thread: Thread) {
    let tile = group_index(thread);
    if tile >= world.tiles {
        return;
    }
    let place = tile * GROUP + thread.local;
    let length = lengths[tile];
    if length.x + length.y > LIST {
        far_sums[place] = walk_alone(sorted[place].xyz);
        return;
    }
    let first = tile * GROUP + 4u * (thread.local % TEAM);
    let points =
        transpose(mat4x3(sorted[first].xyz, sorted[first + 1u].xyz, sorted[first + 2u].xyz, sorted[first + 3u].xyz));
    var sums = Pulls();
    for (var entry = thread.local / TEAM; entry < length.x; entry += 4u) {
        let parent = lists[tile * LIST + entry];
        let d = offsets(tree[parent], points);
        let weights = select(opennesses(tree[parent], dots(d, d)), vec4(1.0), parent == 0u);
        for (var child = 1u; child <= 8u; child += 2u) {
            sums = with_multipole(sums, tree[8u * parent + child], points, weights);
            sums = with_multipole(sums, tree[8u * parent + child + 1u], points, weights);
        }
    }
    let by_body = transpose(sums);
#for k in range(4)
    quarters[4u * thread.local + {{ k }}u] = by_body[{{ k }}];
#endfor
    workgroupBarrier();
    let own = thread.local;
    far_sums[place] = quarters[own] + quarters[own + GROUP] + quarters[own + 2u * GROUP] + quarters[own + 3u * GROUP];
}
