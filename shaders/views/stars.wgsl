// Bodies as points of light. The overlay shows how one of them sees the rest: the tiles that it sums body by body, and
// the nodes that it takes whole.
#include "views/view.wgsl"
#include "views/shade.wgsl"
#include "views/glow.wgsl"
#include "patterns/far/tree.wgsl"
#include "gpu/random.wgsl"

struct Shown {
    extent: f32,
    count: u32,
    picked: u32,
}

var<uniform> shown: Shown;

const THREADS = 64u;

struct Job {
    node_count: u32,
}

var<immediate> job: Job;
var<storage, read> positions: array<vec4<f32>>;
var<storage, read> velocities: array<vec4<f32>>;
var<storage, read_write> picked_span: Span;

fn picked() -> vec3<f32> {
    return positions[min(shown.picked, shown.count - 1u)].xyz;
}

@compute @workgroup_size(THREADS)
fn find_tile(thread: Thread) {
    let place = thread_index(thread, THREADS);
    if place >= shown.count || order[place] != min(shown.picked, shown.count - 1u) {
        return;
    }
    var span = Span(picked(), picked());
    let first = place - place % GROUP;
    for (var member = first; member < min(first + GROUP, shown.count); member++) {
        span = grown(span, positions[order[member]].xyz);
    }
    picked_span = span;
}

@compute @workgroup_size(THREADS)
fn splat(thread: Thread) {
    let place = thread_index(thread, THREADS);
    if place >= shown.count {
        return;
    }
    let id = order[place];
    let shade = velocities[id].w;
    let seen = project(positions[id].xyz);
    if seen.z < 1e-3 * shown.extent || any(abs(seen.xy - middle()) > middle()) || shade < 0.0 && lens.overlay == 0u {
        return;
    }
    // All bodies together light what the world's radius covers, and a few of them stand out.
    let across = shown.extent * lens.scale / seen.z;
    let luck = f32(scramble(id) >> 8u) / 16777216.0;
    let strength = clamp(0.2 * across * across / f32(shown.count), 0.01, 1.5) * (0.6 + 12.0 * pow(luck + 1e-6, 40.0));
    var light = strength * ramp(shade);
    if lens.overlay == 1u {
        let near = openness(tree[FIRST_TILE + place / GROUP], picked_span);
        light = mix(0.12 * strength * vec3(0.8, 0.8, 1.0), max(strength, 1.2) * lens.halves[0].rgb, near);
        if shade >= 0.0 {
            atomicMax(&canvas[canvas_at(min(vec2<i32>(seen.xy), lens.pixels - 1)) + OWNER], id + 1u);
        }
    }
    add_point(seen.xy, light);
}

fn ring(centre: vec2<f32>, radius: f32, light: vec3<f32>) {
    let points = u32(clamp(6.3 * radius, 1.0, 4096.0));
    for (var k = 0u; k < points; k++) {
        let angle = 6.2832 * f32(k) / f32(points);
        add_point(centre + radius * vec2(cos(angle), sin(angle)), light);
    }
}

// A ring as wide as the spread of each node that is taken whole, and a ray to it.
@compute @workgroup_size(THREADS)
fn draw_nodes(thread: Thread) {
    let index = thread_index(thread, THREADS);
    let eye = project(picked());
    if index >= job.node_count || eye.z <= 0.0 {
        return;
    }
    if index == 0u {
        ring(eye.xy, 6.0, vec3(6.0));
        return;
    }
    let node = tree[index];
    let seen = project(node.centre);
    let light = lens.halves[1].rgb * (openness_of((index - 1u) / 8u, picked_span) - openness(node, picked_span));
    if node.mass > 0.0 && seen.z > node.bound && any(light > vec3(0.0)) {
        ring(seen.xy, 0.35 * sqrt(node.trace) * lens.scale / seen.z, 0.22 * light);
        let line = line_between(eye.xy, seen.xy);
        for (var k = 0; k < line.steps; k++) {
            let share = line.first + f32(k) * line.stride;
            light_line(line, share, 0.04 * share * share * light);
        }
    }
}

fn colour_at(pixel: vec2<i32>) -> vec3<f32> {
    let light = added_light(pixel) + 0.45 * glow_at(pixel);
    return 0.4 * backdrop(pixel) + light / (0.9 + 0.5 * light + 0.4 * max(light.r, max(light.g, light.b)));
}
