// The rule is alignment, cohesion, separation and spacing; then the speed, the aversion to faces and their verge.
fn interact(pair: Pair) -> vec4<f32> {
    let rule = world.rule[0];
    let distance = sqrt(pair.squared);
    let away = rule.z * max(1.0 - distance / rule.w, 0.0) / max(distance, 1e-20);
    let towards = rule.y / (distance + rule.w);
    return vec4(pair.offset * (away - towards) - pair.velocity * rule.x, 0.0);
}

fn steer(own: Body, force: vec3<f32>, step: u32) -> vec3<f32> {
    let rule = world.rule[1];
    let place = own.position / max(world.size, vec3(1e-20));
    let inwards = clamp((clamp(place, vec3(rule.z), vec3(1.0 - rule.z)) - place) / rule.z, vec3(-1.0), vec3(1.0));
    let wanted = own.velocity + force + select(inwards, vec3(0.0), world.period > vec3(0.0)) * AXES * rule.y;
    return wanted * (rule.x / max(length(wanted), 0.5 * rule.x));
}
