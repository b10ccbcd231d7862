// The rule is the spring, the dashpot, the greatest drag and the friction; then gravity, the steps in a turn of it,
// and how many times harder than the spring the dashpot may push.
fn contact(normal: vec3<f32>, depth: f32, velocity: vec3<f32>) -> vec3<f32> {
    let rule = world.rule[0];
    let parting = dot(velocity, normal);
    let spring = rule.x * depth;
    let push = max(min(spring - rule.y * parting, world.rule[1].z * spring), 0.0);
    let sliding = velocity - normal * parting;
    return normal * push - sliding * min(rule.w * push / max(length(sliding), 1e-20), rule.z);
}

fn interact(pair: Pair) -> vec4<f32> {
    let distance = sqrt(pair.squared);
    let reduced = pair.masses.x * pair.masses.y / (pair.masses.x + pair.masses.y);
    let depth = pair.tags.x + pair.tags.y - distance;
    let normal = pair.offset / max(distance, 1e-20);
    return reduced * vec4(contact(normal, depth, pair.velocity), 0.5 * world.rule[0].x * depth * depth);
}

fn steer(own: Body, force: vec3<f32>, step: u32) -> vec3<f32> {
    let period = world.rule[1].y;
    var down = vec3(0.0, -1.0, 0.0);
    if period > 0.0 {
        let angle = 6.2831853 * (f32(step % max(u32(period), 1u)) / period - 0.5);
        down = vec3(-sin(angle), cos(angle), 0.0);
    }
    var acceleration = force / own.mass + down * world.rule[1].x;
    for (var face = 0u; face < 6u; face++) {
        let axis = vec3<f32>(vec3(face / 2u) == vec3(0u, 1u, 2u));
        let gap = dot(axis, select(own.position, world.size - own.position, face % 2u == 1u));
        if dot(axis, world.walls) > 0.0 && gap < own.tag {
            acceleration += contact(select(axis, -axis, face % 2u == 1u), own.tag - gap, own.velocity);
        }
    }
    return own.velocity + acceleration * world.dt;
}
