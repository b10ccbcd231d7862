// The motion is the speed, the attraction, the shyness, and the stride between the five by five cells that a lamp looks
// at. A lamp's velocity is its feeler, of which it moves a share.
fn steer(lamp: Mover) -> Mover {
    var pull = vec2(0.0);
    for (var k = 0u; k < 25u; k++) {
        let offset = vec2<i32>(vec2(k % 5u, k / 5u)) - 2;
        pull += vec2<f32>(offset)
            * dot(cell(vec2<i32>(lamp.position.xy) + i32(motion.w) * offset), vec2(motion.y, -motion.z));
    }
    let turned = lamp.velocity.xy / FEELER + pull / 25.0 + WANDER * (vec2(chance(0u), chance(1u)) - 0.5);
    let feeler = FEELER * select(normalize(turned), vec2(1.0, 0.0), all(turned == vec2(0.0)));
    let tip = lamp.position.xy + feeler;
    let inwards = select(feeler, -feeler, (tip < vec2(0.0)) | (tip >= vec2<f32>(lattice.size)));
    return Mover(lamp.position, lamp.life, vec3(inwards, 0.0), 0.0);
}

fn arrive(lamp: Mover, hit: Hit) -> Mover {
    let position = lamp.position + lamp.velocity * motion.x / FEELER;
    let moves = hit.met == NOTHING && holds(position);
    return Mover(select(lamp.position, position, moves), lamp.life, reflect(lamp.velocity, hit.normal), 0.0);
}
