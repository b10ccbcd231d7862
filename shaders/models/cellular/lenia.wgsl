// The first parameters are mu, 1 / sigma and the time step. FORM counts polynomial, exponential and step.
fn rule(own: Quad, sums: Quad) -> Quad {
    let distance = (sums[0] - parameters[0].x) * parameters[0].y;
    let squared = distance * distance;
    var bump: vec4<f32>;
    if FORM == 0 {
        bump = saturate(1.0 - squared * (1.0 / 9.0));
        bump *= bump;
        bump *= bump;
    } else if FORM == 1 {
        bump = exp(-0.5 * squared);
    } else {
        bump = step(squared, vec4(1.0));
    }
    return Quad(saturate(own[0] + parameters[0].z * (2.0 * bump - 1.0)));
}
