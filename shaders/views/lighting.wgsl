// What solids on the canvas share: their shadows on each other, and the frame of the box behind them.

// How much of the sky a point sees, judged by what stands in front of it nearby.
fn openness(pixel: vec2<i32>, depth: f32, distance_of_solid: f32) -> f32 {
    const SAMPLES = 12;
    var hidden = 0.0;
    for (var k = 0; k < SAMPLES; k++) {
        let angle = 2.39996 * f32(k);
        let reach = (0.35 + 2.4 * f32(k) / SAMPLES) * max(shown.radius * lens.scale / distance_of_solid, 2.0);
        let rise = (depth - depth_at(pixel + vec2<i32>(reach * vec2(cos(angle), sin(angle))))) / shown.radius;
        hidden += saturate(rise * 0.45) * (1.0 - smoothstep(8.0, 16.0, rise));
    }
    return 1.0 - 0.92 * hidden / SAMPLES;
}

// How much of a pixel the edges of the box cover, where they are nearer than `depth`.
fn frame_at(pixel: vec2<i32>, depth: f32) -> f32 {
    var covered = 0.0;
    for (var edge = 0u; edge < 12u; edge++) {
        let along = vec3<f32>(vec3(edge / 4u) == vec3(0u, 1u, 2u));
        let start = along.zxy * f32(edge & 1u) + along.yzx * f32((edge >> 1u) & 1u);
        let a = project(start * shown.extent);
        let b = project((start + along) * shown.extent);
        let offset = vec2<f32>(pixel) + 0.5 - a.xy;
        let share = saturate(dot(offset, b.xy - a.xy) / (dot(b.xy - a.xy, b.xy - a.xy) + 1e-9));
        if min(a.z, b.z) > 0.0 && 1.0 / mix(1.0 / a.z, 1.0 / b.z, share) < depth {
            covered = max(covered, 1.0 - smoothstep(0.2, 1.2, distance(offset, share * (b.xy - a.xy))));
        }
    }
    return covered;
}
