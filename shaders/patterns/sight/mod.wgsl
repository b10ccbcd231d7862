// Where a segment first meets the ground or a wall.
#if by_rays
#set closest_hits = true
#include "gpu/tracer/mod.wgsl"
#else
#include "patterns/sight/grid.wgsl"
#endif

const NOTHING = 0.0;
const GROUND = 1.0;
const WALL = 2.0;

struct Hit {
    // How much of the segment is free, from 0 to 1.
    share: f32,
    // Of unit length, to either side.
    normal: vec3<f32>,
    met: f32,
}

const NO_SIGHT = Hit(1.0, vec3(0.0), NOTHING);

// `origin` lies over the lattice, and `span` is not zero.
fn sight(origin: vec3<f32>, span: vec3<f32>) -> Hit {
    let found = closest(origin, span, 1.0);
    if found == NO_HIT {
        return NO_SIGHT;
    }
    let triangle = primitives[found];
    let normal = normalize(cross(triangle.b - triangle.a, triangle.c - triangle.a));
    return Hit(saturate(dot(triangle.a - origin, normal) / dot(span, normal)), normal, triangle.weight);
}
