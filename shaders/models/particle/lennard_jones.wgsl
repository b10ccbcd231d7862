// The repulsion divided by the distance, and the energy. `rule` is σ² and 4ε.
fn pair(squared: f32, rule: vec4<f32>) -> vec2<f32> {
    let inverse = 1.0 / squared;
    let second = rule.x * inverse;
    let sixth = second * second * second;
    return rule.y * sixth * vec2((12.0 * sixth - 6.0) * inverse, sixth - 1.0);
}
