// Within the core all repel. Beyond it, the pull rises to the matrix's entry and falls back to zero at the radius.
fn interact(pair: Pair) -> vec4<f32> {
    let distance = sqrt(pair.squared);
    let share = distance * world.rule[0].x;
    let core = world.rule[0].y;
    let attraction = rule_table[u32((pair.tags.x - 1.0) * world.rule[1].x + pair.tags.y - 1.0)];
    let tent = min(share - core, 1.0 - share) * (2.0 / (1.0 - core));
    let push = select(-attraction * tent, 1.0 - share / core, share < core);
    return vec4(pair.offset * (push / max(distance, 1e-20)), 0.0);
}

fn steer(own: Body, force: vec3<f32>, step: u32) -> vec3<f32> {
    return own.velocity * world.rule[0].w + force * world.rule[0].z;
}
