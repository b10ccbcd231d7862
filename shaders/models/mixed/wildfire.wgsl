// The channels are flame and fuel. The first parameters are one over the heat of ignition, the burn and the regrowth;
// the next are the share of its own flame that a cell feels, the rise and the fade.
fn rule(own: Quad, sums: Quad) -> Quad {
    let flame = own[0];
    let fuel = own[1];
    let excess = max((sums[0] + parameters[1].x * flame) * fuel * parameters[0].x - 1.0, vec4(0.0));
    let sustained = saturate(2.0 * fuel) * excess * excess / (1.0 + excess * excess);
    return Quad(
        saturate(flame + parameters[1].y * (sustained - flame) - parameters[1].z),
        saturate(fuel * (1.0 - parameters[0].y * flame + parameters[0].z * (1.0 - fuel))),
    );
}
