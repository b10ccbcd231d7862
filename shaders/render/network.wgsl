// A graph. Edges and vertices add light to the canvas, and `colour_at` compresses it, so that crowds glow.
#include "render/view.wgsl"
#include "render/shade.wgsl"

const THREADS = 64u;
const UNREACHED = vec3(0.03, 0.036, 0.06);

var<storage, read> places: array<vec2<f32>>;
var<storage, read> edges: array<vec2<u32>>;
var<storage, read> values: array<u32>;

fn place_of(vertex: u32) -> vec2<f32> {
    return middle() + (places[vertex] - view.centre) * view.scale;
}

// By round, and brighter towards the front.
fn light_of(value: u32) -> vec3<f32> {
    if value > view.round {
        return UNREACHED;
    }
    let fresh = exp(-f32(view.round - value) / (0.3 + 0.02 * view.range)) * f32(f32(view.round) < view.range);
    return ramp(0.98 - 0.8 * f32(value) / view.range) * (1.0 + 2.0 * fresh) + 0.9 * fresh;
}

@compute @workgroup_size(THREADS)
fn draw_edges(thread: Thread) {
    let edge = thread_index(thread, THREADS);
    if edge >= view.edges {
        return;
    }
    let ends = edges[edge];
    let start = place_of(ends.x);
    let span = place_of(ends.y) - start;
    // Fainter the more ink there would be, if all edges were as long as this one.
    let strength = min(0.8, 0.22 * view.scale * view.scale / (f32(view.edges) * length(span) + 1.0));
    let light = light_of(max(values[ends.x], values[ends.y])) * strength;

    let line = line_between(start, start + span);
    for (var k = 0; k < line.steps; k++) {
        light_line(line, line.first + f32(k) * line.stride, light);
    }
}

@compute @workgroup_size(THREADS)
fn draw_vertices(thread: Thread) {
    let vertex = thread_index(thread, THREADS);
    if vertex >= view.count {
        return;
    }
    let centre = place_of(vertex);
    let wanted = 0.2 * view.scale / sqrt(f32(view.count));
    let radius = clamp(wanted, 0.8, 9.0) * select(1.0, 2.0, values[vertex] == 0u);
    if any(abs(centre - middle()) > middle() + radius) {
        return;
    }
    let light = light_of(values[vertex]) * 1.6 * min(1.0, 3.0 * wanted * wanted);
    let reach = i32(radius + 1.0);
    for (var dy = -reach; dy <= reach; dy++) {
        for (var dx = -reach; dx <= reach; dx++) {
            let pixel = vec2<i32>(floor(centre)) + vec2(dx, dy);
            let covered = saturate(radius + 0.5 - distance(vec2<f32>(pixel) + 0.5, centre));
            if covered > 0.0 {
                add_light(pixel, light * covered);
            }
        }
    }
}

fn colour_at(pixel: vec2<i32>) -> vec3<f32> {
    return backdrop(pixel) + light_at(pixel);
}
