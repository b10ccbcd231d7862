// The far half: the children of every listed branch, each to the quadrupole, weighted by how much more open its parent
// is than itself. The bodies of a tile whose list overflowed walk the tree on their own, and sum the near half too.
#include "patterns/far/tree.wgsl"
#include "patterns/far/quarters.wgsl"

// The children that are weighed at a time.
const BATCH = 2u * GROUP;

// A node with its weight in the mass. The second moments are times −3, and the trace times −½.
struct Multipole {
    centre: vec3<f32>,
    mass: f32,
    squares: vec3<f32>,
    trace: f32,
    products: vec3<f32>,
}

var<storage, read> lists: array<u32>;
var<storage, read> lengths: array<vec2<u32>>;
var<storage, read_write> far_sums: array<vec4<f32>>;

// Those of a batch that have any weight.
var<workgroup> taken: array<Multipole, BATCH>;
var<workgroup> taken_count: atomic<u32>;

fn multipole_of(index: u32, span: Span) -> Multipole {
    let node = tree[index];
    let weight = openness_of((index - 1u) / 8u, span) - openness(node, span);
    return Multipole(node.centre, weight * node.mass, -3.0 * node.squares, -0.5 * node.trace, -3.0 * node.products);
}

fn dots(row: vec3<f32>, points: Points) -> vec4<f32> {
    return fma(row.xxxx, points[0], fma(row.yyyy, points[1], row.z * points[2]));
}

// Factors are applied one by one, so that no power overflows.
fn with_multipole(sums: Pulls, node: Multipole, points: Points) -> Pulls {
    let d = offsets(node.centre, points);
    let inverse = inverse_distances(d);
    let thinning = inverse * inverse;
    let e = Points(d[0] * thinning, d[1] * thinning, d[2] * thinning);
    let turned = Points(
        dots(vec3(node.squares.x, node.products.xz), e),
        dots(vec3(node.products.x, node.squares.y, node.products.y), e),
        dots(vec3(node.products.zy, node.squares.z), e),
    );
    let along = fma(e[0], turned[0], fma(e[1], turned[1], e[2] * turned[2]));
    let correction = fma(along, vec4(-0.5), fma(thinning, vec4(node.trace), vec4(1.0)));
    let strength = node.mass * inverse;
    let radial = strength * (fma(correction, vec4(3.0), vec4(-2.0)) - along);
    let across = strength * thinning;
    return Pulls(
        fma(radial, e[0], fma(across, turned[0], sums[0])),
        fma(radial, e[1], fma(across, turned[1], sums[1])),
        fma(radial, e[2], fma(across, turned[2], sums[2])),
        fma(strength, correction, sums[3]),
    );
}

// The tile's box may be what made its list overflow, so the body opens only what it needs itself.
fn walk_alone(point: vec3<f32>) -> vec4<f32> {
    let span = Span(point, point);
    let points = Points(point.xxxx, point.yyyy, point.zzzz);
    var sum = vec4(0.0);
    for (var node = 1u; node != 0u;) {
        let multipole = multipole_of(node, span);
        if multipole.mass != 0.0 {
            sum += transpose(with_multipole(Pulls(), multipole, points))[0];
        }
        let own = openness(tree[node], span);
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
    let span = span_of(tile);
    let points = points_of(tile, thread.local);
    let children = 8u * length.x;
    var sums = Pulls();
    for (var first = 0u; first < children; first += BATCH) {
        atomicStore(&taken_count, 0u);
        workgroupBarrier();
#for k in range(2)
        let item{{ k }} = first + {{ k }}u * GROUP + thread.local;
        let child{{ k }} = 8u * lists[tile * LIST + min(item{{ k }}, children - 1u) / 8u] + 1u + item{{ k }} % 8u;
        let multipole{{ k }} = multipole_of(child{{ k }}, span);
#endfor
#for k in range(2)
        if item{{ k }} < children && multipole{{ k }}.mass != 0.0 {
            taken[atomicAdd(&taken_count, 1u)] = multipole{{ k }};
        }
#endfor
        workgroupBarrier();
        let count = atomicLoad(&taken_count);
        for (var entry = thread.local / TEAM; entry < count; entry += 4u) {
            sums = with_multipole(sums, taken[entry], points);
        }
        workgroupBarrier();
    }
    far_sums[place] = of_all_quarters(sums, thread.local);
}
