// The tree over the tiles. The children of node k are 8k + 1 to 8k + 8, and tile t is node FIRST_TILE + t.
#set access = "read_write" if building else "read"

struct Cluster {
    // The centre of mass.
    centre: vec3<f32>,
    mass: f32,
    // Second moments for each unit of mass: xx, yy, zz, and then xy, yz, zx.
    squares: vec3<f32>,
    // The square of the opening sphere's outer radius.
    outer: f32,
    products: vec3<f32>,
    // One over the difference of the squares of its two radii.
    sharpness: f32,
    // No body is farther from the centre.
    bound: f32,
    // The opening sphere's inner radius.
    inner: f32,
    trace: f32,
}

// The box around a tile's bodies.
struct Span {
    low: vec3<f32>,
    high: vec3<f32>,
}

struct World {
    count: u32,
    tiles: u32,
    gravity: f32,
    softening: f32,
    opening: f32,
}

var<uniform> world: World;
var<storage, {{ access }}> tree: array<Cluster>;
// Position and mass along the curve, a last tile filled up with massless copies; and the id of each.
var<storage, {{ access }}> sorted: array<vec4<f32>>;
var<storage, {{ access }}> order: array<u32>;

fn squared(offset: vec3<f32>) -> f32 {
    return dot(offset, offset);
}

fn grown(span: Span, point: vec3<f32>) -> Span {
    return Span(min(span.low, point), max(span.high, point));
}

// From a point to the nearest point of a span.
fn squared_gap(span: Span, point: vec3<f32>) -> f32 {
    return squared(point - clamp(point, span.low, span.high));
}

fn span_of(tile: u32) -> Span {
    var span = Span(vec3(3e38), vec3(-3e38));
    for (var place = tile * GROUP; place < (tile + 1u) * GROUP; place++) {
        span = grown(span, sorted[place].xyz);
    }
    return span;
}

// One for a tile that reaches into a node's opening sphere, zero for one outside, and smooth between.
fn openness(node: Cluster, span: Span) -> f32 {
    let depth = saturate((node.outer - squared_gap(span, node.centre)) * node.sharpness);
    return depth * depth * (3.0 - 2.0 * depth);
}

// The same by number. The root is always open.
fn openness_of(node: u32, span: Span) -> f32 {
    return select(openness(tree[node], span), 1.0, node == 0u);
}

// The acceleration and the depth of the potential that a tile's bodies give a point.
fn sum_directly(tile: u32, point: vec3<f32>) -> vec4<f32> {
    var sum = vec4(0.0);
    for (var first = tile * GROUP; first < (tile + 1u) * GROUP; first += 8u) {
#for k in range(8)
        {
            let other = sorted[first + {{ k }}u];
            let d = other.xyz - point;
            let inverse = inverseSqrt(fma(d.x, d.x, fma(d.y, d.y, fma(d.z, d.z, world.softening * world.softening))));
            let strength = other.w * inverse;
            sum += vec4(strength * inverse * inverse * d, strength);
        }
#endfor
    }
    return sum;
}
