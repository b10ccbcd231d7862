// The fields of a flat lattice, with y upwards. A single row is drawn as a curve.
#include "views/view.wgsl"
#include "views/shade.wgsl"
#include "views/fields.wgsl"
#if field_lines
#include "views/field_lines.wgsl"
#endif

struct Shown {
    extent: vec2<f32>,
}

var<uniform> shown: Shown;

// The samples along each side of a pixel, at most.
const MOST_SAMPLES = 4.0;
// The share of the height that a curve leaves free, above and below.
const CURVE_MARGIN = 0.08;

// Interpolated, since a field stands for something smooth.
fn matter_near(point: vec2<f32>, ends: vec2<f32>) -> vec4<f32> {
    let cell = vec3(vec2<i32>(floor(point - 0.5)), 0);
    let share = fract(point - 0.5);
    let lower = mix(matter_at(cell, ends), matter_at(cell + vec3(1, 0, 0), ends), share.x);
    return mix(lower, mix(matter_at(cell + vec3(0, 1, 0), ends), matter_at(cell + vec3(1, 1, 0), ends), share.x), share.y);
}

fn curve_colour(point: vec2<f32>, ends: vec2<f32>) -> vec3<f32> {
    var shares: vec3<f32>;
    for (var k = 0; k < 3; k++) {
        shares[k] = matter_near(vec2(point.x + f32(k - 1) / lens.scale, 0.5), ends).a;
    }
    // In pixels, above this one.
    let heights = (mix(vec3(CURVE_MARGIN), vec3(1.0 - CURVE_MARGIN), shares) * shown.extent.y - point.y) * lens.scale;
    let lowest = min(heights.y, min(heights.x, heights.z));
    let highest = max(heights.y, max(heights.x, heights.z));
    let line = saturate(1.6 - max(lowest, -highest));
    let under = select(BACKDROP, 0.22 * ramp(0.15 + 0.85 * point.y / shown.extent.y), heights.y > 0.0);
    return mix(under, ramp(0.55 + 0.45 * shares.y), line);
}

fn colour_at(pixel: vec2<i32>) -> vec3<f32> {
    let on_stage = lens.centre + (vec2<f32>(pixel) + 0.5 - middle()) / lens.scale;
    let point = vec2(on_stage.x, shown.extent.y - on_stage.y);
    let outside = max(-point, point - shown.extent) * lens.scale;
    if max(outside.x, outside.y) > 0.0 {
        return select(BACKDROP, vec3(0.012, 0.014, 0.026), max(outside.x, outside.y) < 1.0);
    }
    let ends = range_ends();
    if lattice.size.y == 1 {
        return curve_colour(point, ends);
    }
    let samples = min(ceil(1.0 / lens.scale), MOST_SAMPLES);
    var sum = vec3(0.0);
    for (var y = 0.5; y < samples; y += 1.0) {
        for (var x = 0.5; x < samples; x += 1.0) {
            sum += colour_of(matter_near(point + (vec2(x, y) / samples - 0.5) / lens.scale, ends));
        }
    }
    var colour = sum / (samples * samples);
#if field_lines
    colour = with_field_lines(colour, point, point + vec2(1.0, 0.0) / lens.scale, point - vec2(0.0, 1.0) / lens.scale);
#endif
    return colour;
}
