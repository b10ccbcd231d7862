// Lenia's growth, from −1 to 1. The first parameters are mu, 1 / sigma and the time step. FORM counts polynomial,
// exponential and step.
fn growth(sums: vec4<f32>) -> vec4<f32> {
    let distance = (sums - parameters[0].x) * parameters[0].y;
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
    return 2.0 * bump - 1.0;
}
