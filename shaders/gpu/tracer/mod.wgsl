// Rays, through ray queries or the compute BVH.
//
// The including kernel defines `fn visit(primitive: u32) -> bool`, which returns whether to go on.
//   Boxes:     `probe(point)` visits each box that holds the point, and perhaps others near it.
//   Triangles: `trace(origin, direction, reach)` visits each triangle that the segment crosses.
// No primitive is visited twice, and the order is not defined.
//
// Or it sets `closest_hits`, and `closest(origin, direction, reach)` returns the first triangle, or NO_HIT.
// With `packets`, a subgroup's probes go down the compute BVH together, wherever any of them must. That reads each node
// once for all, which pays where the points lie close.
// With `notes_nodes`, the compute BVH also calls `note_tested()` and `note_entered(node)`.
#include "gpu/tracer/types.wgsl"

#if RAY_QUERIES
var scene: acceleration_structure;

#if closest_hits
fn closest(origin: vec3<f32>, direction: vec3<f32>, reach: f32) -> u32 {
    var query: ray_query;
    rayQueryInitialize(&query, scene, RayDesc(RAY_FLAG_FORCE_OPAQUE, 0xffu, 0.0, reach, origin, direction));
    while rayQueryProceed(&query) {}
    let hit = rayQueryGetCommittedIntersection(&query);
    let primitive = hit.instance_custom_data * PRIMITIVES_PER_BAND + hit.primitive_index;
    return select(primitive, NO_HIT, hit.kind == RAY_QUERY_INTERSECTION_NONE);
}
#else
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
#endif
#else
var<storage, read> nodes: array<Node>;

#if TRIANGLES
fn {{ "closest" if closest_hits else "trace" }}(
    origin: vec3<f32>, direction: vec3<f32>, longest: f32,
){{ " -> u32" if closest_hits else "" }} {
    let slope = 1.0 / select(direction, vec3(1e-20), abs(direction) < vec3(1e-20));
    var reach = longest;
    var found = NO_HIT;
    for (var at = 0u; at != NO_NODE;) {
        let node = nodes[at];
        at = node.skip;
#if notes_nodes
        note_tested();
#endif
        let near = (select(node.low, node.high, slope < vec3(0.0)) - origin) * slope;
        let far = (select(node.high, node.low, slope < vec3(0.0)) - origin) * slope;
        let entry = max(max(near.x, near.y), max(near.z, 0.0));
        if entry > min(far.x, min(far.y, far.z)) || entry >= reach {
            continue;
        }
#if notes_nodes
        note_entered(node);
#endif
        if node.child < LEAF {
            at = node.child;
            continue;
        }
        let distance = distance_to(primitives[node.child & ~LEAF], origin, direction);
        if distance >= 0.0 && distance < reach {
#if closest_hits
            reach = distance;
            found = node.child & ~LEAF;
#else
            if !visit(node.child & ~LEAF) {
                return;
            }
#endif
        }
    }
#if closest_hits
    return found;
#endif
}
#else
fn probe(point: vec3<f32>) {
    for (var at = 0u; at != NO_NODE;) {
        let node = nodes[at];
        at = node.skip;
#if notes_nodes
        note_tested();
#endif
        let is_inside = all((node.low <= point) & (point <= node.high));
#if notes_nodes
        if is_inside {
            note_entered(node);
        }
#endif
        if {{ "subgroupAny(is_inside)" if packets else "is_inside" }} {
            if node.child < LEAF {
                at = node.child;
            } else if is_inside && !visit(node.child & ~LEAF) {
                return;
            }
        }
    }
}
#endif
#endif
