// Rays, through ray queries or the compute BVH.
//
// The including kernel defines `fn visit(primitive: u32) -> bool`, which returns whether to go on.
//   Boxes:     `probe(point)` visits each box that holds the point, and perhaps others near it.
//   Triangles: `trace(origin, direction, reach)` visits each triangle that the segment crosses.
// No primitive is visited twice, and the order is not defined.
#include "gpu/tracer/types.wgsl"

#if RAY_QUERIES
var scene: acceleration_structure;

fn trace(origin: vec3<f32>, direction: vec3<f32>, reach: f32) {
    var query: ray_query;
    rayQueryInitialize(&query, scene, RayDesc(RAY_FLAG_NONE, 0xffu, 0.0, reach, origin, direction));
    // No hit is ever committed, so the ray keeps its length and meets every primitive on it.
    while rayQueryProceed(&query) {
        let hit = rayQueryGetCandidateIntersection(&query);
        if !visit(hit.instance_custom_data * PRIMITIVES_PER_BAND + hit.primitive_index) {
            rayQueryTerminate(&query);
            break;
        }
    }
}

fn probe(point: vec3<f32>) {
    trace(point, vec3(1.0, 1.0, 1.0), 1e-6);
}
#else
var<storage, read> nodes: array<Node>;

#if TRIANGLES
// Möller and Trumbore's test.
fn crosses(triangle: Triangle, origin: vec3<f32>, direction: vec3<f32>, reach: f32) -> bool {
    let ab = triangle.b - triangle.a;
    let ac = triangle.c - triangle.a;
    let offset = origin - triangle.a;
    let p = cross(direction, ac);
    let q = cross(offset, ab);
    let determinant = dot(ab, p);
    let hit = vec3(dot(offset, p), dot(direction, q), dot(ac, q)) / determinant;
    return determinant != 0.0 && all(hit >= vec3(0.0)) && hit.x + hit.y <= 1.0 && hit.z <= reach;
}

fn trace(origin: vec3<f32>, direction: vec3<f32>, reach: f32) {
    let slope = 1.0 / select(direction, vec3(1e-20), abs(direction) < vec3(1e-20));
#else
fn probe(point: vec3<f32>) {
#endif
    var at = 0u;
    while at != NO_NODE {
        let node = nodes[at];
        at = node.skip;
#if TRIANGLES
        let near = (select(node.low, node.high, slope < vec3(0.0)) - origin) * slope;
        let far = (select(node.high, node.low, slope < vec3(0.0)) - origin) * slope;
        let inside = max(max(near.x, near.y), max(near.z, 0.0)) <= min(min(far.x, far.y), min(far.z, reach));
#else
        let inside = all((node.low <= point) & (point <= node.high));
#endif
        if inside {
            let primitive = node.child & ~LEAF;
            if node.child < LEAF {
                at = node.child;
#if TRIANGLES
            } else if crosses(primitives[primitive], origin, direction, reach) && !visit(primitive) {
#else
            } else if !visit(primitive) {
#endif
                return;
            }
        }
    }
}
#endif
