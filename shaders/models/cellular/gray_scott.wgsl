// The channels are v and 1 − u. The first parameters are the diffusion and the loss of each; the next is the least
// value that is kept.
fn settled(value: vec4<f32>) -> vec4<f32> {
    return select(min(value, vec4(1.0)), vec4(0.0), value < vec4(parameters[1].x));
}

fn rule(own: Quad, sums: Quad) -> Quad {
    let rates = parameters[0];
    let reacted = (1.0 - own[1]) * own[0] * own[0];
    return Quad(
        settled(own[0] + rates.x * (sums[0] - own[0]) + reacted - rates.y * own[0]),
        settled(own[1] + rates.z * (sums[1] - own[1]) + reacted - rates.w * own[1]),
    );
}
