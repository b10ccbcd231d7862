// The first triangle on a segment, by a march through a grid of columns. A column that the segment passes over is not
// looked into.
#include "gpu/tracer/types.wgsl"

struct Column {
    // Its stretch of `members`.
    first: u32,
    end: u32,
    top: f32,
    padding: u32,
}

// Columns across and down, and the side of one.
var<uniform> grid: vec4<i32>;
var<storage, read> columns: array<Column>;
var<storage, read> members: array<u32>;

fn closest(origin: vec3<f32>, span: vec3<f32>, longest: f32) -> u32 {
    let slope = 1.0 / select(span.xy, vec2(1e-20), abs(span.xy) < vec2(1e-20));
    let forward = vec2<i32>(sign(slope));
    var at = clamp(vec2<i32>(origin.xy / f32(grid.z)), vec2(0), grid.xy - 1);
    var reach = longest;
    var found = NO_HIT;
    for (var entry = 0.0; entry < reach && all((at >= vec2(0)) & (at < grid.xy));) {
        let exits = (vec2<f32>((at + max(forward, vec2(0))) * grid.z) - origin.xy) * slope;
        let exit = min(exits.x, exits.y);
        let column = columns[at.y * grid.x + at.x];
        if origin.z + span.z * select(entry, min(exit, reach), span.z < 0.0) <= column.top {
            for (var member = column.first; member < column.end; member++) {
                let share = distance_to(primitives[members[member]], origin, span);
                if share >= 0.0 && share < reach {
                    reach = share;
                    found = members[member];
                }
            }
        }
        at += forward * select(vec2(0, 1), vec2(1, 0), exits.x < exits.y);
        entry = exit;
    }
    return found;
}
