// What spheres and the strokes between them share: the projection, the depth on the canvas, and the colours.
#include "views/view.wgsl"

struct Shown {
    extent: vec3<f32>,
    count: u32,
    // Of the search's grid.
    cell_sides: vec3<f32>,
    radius: f32,
    // The value that takes the middle of the palette.
    typical: f32,
    // The z beyond which particles are hidden.
    cut: f32,
    colouring: u32,
    has_picked: u32,
}

var<uniform> shown: Shown;

const THREADS = 64u;
// Marks an owner that is the picked particle or one of its neighbours.
const CHOSEN = 0x80000000u;

// Okabe and Ito's colours, and a white.
const TYPES = array(
    vec3(0.80, 0.35, 0.0), vec3(0.09, 0.46, 0.82), vec3(0.0, 0.45, 0.22), vec3(0.87, 0.78, 0.05),
    vec3(0.61, 0.19, 0.39), vec3(0.02, 0.12, 0.62), vec3(0.72, 0.08, 0.01), vec3(0.8, 0.8, 0.85),
);

var<storage, read> positions: array<vec4<f32>>;
var<storage, read> velocities: array<vec4<f32>>;
var<storage, read> census: array<vec2<u32>>;
// How many are chosen, the picked particle, and its neighbours.
var<storage, read> chosen: array<u32>;
// Where a column of the file puts each along the palette.
var<storage, read> shares: array<f32>;

fn depth_at(pixel: vec2<i32>) -> f32 {
    let nearness = atomicLoad(&canvas[canvas_at(clamp(pixel, vec2(0), lens.pixels - 1)) + NEARNESS]);
    return select(bitcast<f32>(~nearness), 1e30, nearness == 0u);
}

// Behind a sphere a stroke keeps `hidden` of its light.
fn stroke(start: vec3<f32>, end: vec3<f32>, light: vec3<f32>, hidden: f32) {
    let a = project(start);
    let b = project(end);
    if min(a.z, b.z) < shown.radius {
        return;
    }
    let line = line_between(a.xy, b.xy);
    for (var k = 0; k < line.steps; k++) {
        let share = line.first + f32(k) * line.stride;
        let pixel = vec2<i32>(mix(a.xy, b.xy, share));
        let behind = 1.0 / mix(1.0 / a.z, 1.0 / b.z, share) > depth_at(pixel);
        light_line(line, share, light * select(1.0, hidden, behind));
    }
}

// A ratio of one takes the middle of the palette.
fn by_ratio(ratio: f32) -> vec3<f32> {
    return ramp(0.14 + 0.86 * ratio * ratio / (1.0 + ratio * ratio));
}

#if sized is defined
fn colour_of(particle: u32) -> vec3<f32> {
#if by_column
    return ramp(0.14 + 0.86 * shares[particle]);
#else
    let velocity = velocities[particle].xyz;
    switch shown.colouring {
        case 0u: {
            return by_ratio(length(velocity) / shown.typical);
        }
        case 1u: {
#if sized
            return by_ratio(pow(0.75 * positions[particle].w / shown.radius, 0.8));
#else
            var types = TYPES;
            return types[(u32(positions[particle].w) + 7u) % 8u];
#endif
        }
        case 2u: {
            return by_ratio(f32(census[particle].x) / shown.typical);
        }
        default: {
            // Mirrored, since no palette joins up with itself.
            let heading = velocity / max(length(velocity), 1e-20);
            return ramp(0.55 + 0.42 * dot(heading, normalize(vec3(1.0, 0.6, 0.4 * sign(shown.extent.z)))));
        }
    }
#endif
}
#endif
