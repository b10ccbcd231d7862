// A value is a rank. The rule is the damping, and the share of a jump that every vertex gets: zero if there are
// sources.
fn emitted(value: Bits, degree: u32) -> Reals {
    return bitcast<Reals>(value) * (f32(degree > 0u) / f32(max(degree, 1u)));
}

fn leaked(value: Bits, degree: u32) -> Reals {
    return bitcast<Reals>(value) * f32(degree == 0u);
}

fn updated(value: Bits, inflow: Inflow) -> Bits {
    let rule = bitcast<vec4<f32>>(flow.rule);
    return bitcast<Bits>(rule.x * inflow.sum + (1.0 - rule.x + rule.x * inflow.leak) * (rule.y + inflow.is_source));
}

fn unrest(before: Bits, after: Bits) -> Reals {
    return abs(bitcast<Reals>(after) - bitcast<Reals>(before));
}
