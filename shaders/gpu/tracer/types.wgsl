// Laid out as acceleration-structure builders expect, with room for the kernel's own data.
struct Box {
    low: vec3<f32>,
    high_x: f32,
    high_yz: vec2<f32>,
    payload: vec2<u32>,
}

struct Triangle {
    a: vec3<f32>,
    payload: u32,
    b: vec3<f32>,
    weight: f32,
    c: vec3<f32>,
}

// A node of the compute BVH. The root is node 0.
struct Node {
    low: vec3<f32>,
    // The first child, or LEAF and a primitive's index.
    child: u32,
    high: vec3<f32>,
    // Where the walk goes when it is done with this subtree.
    skip: u32,
}

const LEAF = 0x80000000u;
const NO_NODE = 0xffffffffu;
const NO_HIT = 0xffffffffu;

fn box_around(centre: vec3<f32>, reach: vec3<f32>, payload: vec2<u32>) -> Box {
    let high = centre + reach;
    return Box(centre - reach, high.x, high.yz, payload);
}

// How far along the ray the triangle is, or a negative number, by Möller and Trumbore's test.
fn distance_to(triangle: Triangle, origin: vec3<f32>, direction: vec3<f32>) -> f32 {
    let ab = triangle.b - triangle.a;
    let ac = triangle.c - triangle.a;
    let offset = origin - triangle.a;
    let p = cross(direction, ac);
    let q = cross(offset, ab);
    let determinant = dot(ab, p);
    let hit = vec3(dot(offset, p), dot(direction, q), dot(ac, q)) / determinant;
    return select(-1.0, hit.z, determinant != 0.0 && all(hit.xy >= vec2(0.0)) && hit.x + hit.y <= 1.0);
}

var<storage, read_write> primitives: array<{{ "Triangle" if TRIANGLES else "Box" }}>;
