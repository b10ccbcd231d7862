// The force and the energy. The rule is σ² and 4ε.
fn interact(pair: Pair) -> vec4<f32> {
    let inverse = 1.0 / pair.squared;
    let second = world.rule[0].x * inverse;
    let sixth = second * second * second;
    let scaled = world.rule[0].y * sixth;
    return vec4(pair.offset * (scaled * inverse * (12.0 * sixth - 6.0)), scaled * (sixth - 1.0));
}
