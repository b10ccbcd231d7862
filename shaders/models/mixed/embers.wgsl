// The motion is the wind, the spotting and the longest life. An idle ember has no life. One that is being thrown has
// less, for the step in which it finds the ground from above.
fn steer(ember: Mover) -> Mover {
    if ember.life > 0.0 {
        let gust = GUSTS * (vec3(chance(0u), chance(1u), chance(2u)) - 0.5);
        return Mover(ember.position, ember.life, mix(ember.velocity, vec3(motion.xy, -SINKING) + gust, DRAG), 0.0);
    }
    let at = vec2(bits(0u), bits(1u)) % vec2<u32>(lattice.size);
    if chance(2u) >= motion.z * cell(vec2<i32>(at)).x {
        return Mover();
    }
    return Mover(vec3(vec2<f32>(at) + vec2(0.5, 0.25), setting.sky), -1.0, vec3(0.0, 0.0, -setting.sky - 1.0), 0.0);
}

fn arrive(ember: Mover, hit: Hit) -> Mover {
    let position = ember.position + hit.share * ember.velocity;
    if ember.life < 0.0 {
        let size = chance(4u) * chance(4u);
        let velocity = vec3(0.0, 0.0, LOFT * (0.6 + 0.4 * chance(3u)));
        return Mover(position + vec3(0.0, 0.0, 1.0), motion.w * (0.25 + 0.75 * size * size), velocity, 0.0);
    }
    if ember.life > 1.0 && hit.met == NOTHING && holds(position) {
        return Mover(position, ember.life - 1.0, ember.velocity, 0.0);
    }
    return Mover(position, 0.0, vec3(0.0),
        select(0.0, saturate(ember.life / COOLING), hit.met == GROUND && holds(position)));
}
