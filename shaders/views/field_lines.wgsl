// Magnetic field lines, as contours of the vector potential. That is the second field, from 0 to 1, at the cells' lowest corners.

const FIELD_LINES = 22.0;

fn potential_near(point: vec2<f32>) -> f32 {
    let corner = vec3(clamp(vec2<i32>(floor(point)), vec2(0), lattice.size.xy - 2), 0);
    let share = point - vec2<f32>(corner.xy);
    let lower = mix(value_of(1u, corner), value_of(1u, corner + vec3(1, 0, 0)), share.x);
    return FIELD_LINES * mix(lower, mix(value_of(1u, corner + vec3(0, 1, 0)), value_of(1u, corner + vec3(1, 1, 0)), share.x), share.y);
}

// The points are in cells: that of a pixel, and those of the pixels to its right and below it.
fn with_field_lines(colour: vec3<f32>, point: vec2<f32>, right: vec2<f32>, below: vec2<f32>) -> vec3<f32> {
    let potential = potential_near(point);
    let slope = length(vec2(potential_near(right), potential_near(below)) - potential);
    // The lines avoid the two ends of the range and its middle, where the potential may be level.
    let pixels_away = abs(fract(potential) - 0.5) / max(slope, 1e-9);
    // Lines that are too close to tell apart fade.
    let strength = 0.5 * saturate(1.1 - pixels_away) * saturate(1.5 - 4.0 * slope);
    let ink = select(vec3(0.55, 0.75, 0.9), vec3(0.01, 0.03, 0.08), dot(colour, vec3(0.3, 0.6, 0.1)) > 0.35);
    return mix(colour, ink, strength);
}
