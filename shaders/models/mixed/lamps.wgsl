// The channels are matter and light. After Lenia's parameters come the spores, the withering, and one over the light
// that is enough.
fn rule(own: Quad, sums: Quad) -> Quad {
    let light = own[1];
    let least = select(vec4(-1.0), min(parameters[1].x * light - 1.0, vec4(0.25)), sums[0] < vec4(parameters[0].x));
    let rate = mix(vec4(-parameters[1].y), max(growth(sums[0]), least), saturate(light * parameters[1].z));
    return Quad(saturate(own[0] + parameters[0].z * rate), light);
}
