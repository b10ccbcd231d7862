// A slice through the axis of a black hole, which points up. The two halves mirror each other.
#include "views/view.wgsl"
#include "views/shade.wgsl"
#include "views/fields.wgsl"
#include "views/polar.wgsl"
#if field_lines
#include "views/field_lines.wgsl"
#endif

fn point_at(pixel: vec2<i32>) -> vec2<f32> {
    return lens.centre + (vec2<f32>(pixel) + 0.5 - middle()) / lens.scale;
}

fn cells_at(pixel: vec2<i32>) -> vec2<f32> {
    let point = point_at(pixel);
    return among_cells(length(point), -point.y / length(point));
}

fn colour_at(pixel: vec2<i32>) -> vec3<f32> {
    let radius = length(point_at(pixel));
    if radius < shown.inner || radius > shown.outer {
        return BACKDROP * f32(radius > shown.outer);
    }
    var colour = ramp(0.02 + 0.98 * share_of(value_near(0u, cells_at(pixel)), range_ends()));
#if field_lines
    colour = with_field_lines(colour, cells_at(pixel), cells_at(pixel + vec2(1, 0)), cells_at(pixel + vec2(0, 1)));
#endif
    return mix(BACKDROP, colour, saturate((shown.outer - radius) * lens.scale)) * saturate((radius - shown.horizon) * lens.scale);
}
