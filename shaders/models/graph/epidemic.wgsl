// The rule is the chances of infection and of recovery, out of 2³¹; the state after recovery; and the seed.
const SUSCEPTIBLE = 0u;
const INFECTED = 1u;

fn emitted(value: u32, degree: u32) -> f32 {
    return f32(value == INFECTED);
}

fn leaked(value: u32, degree: u32) -> f32 {
    return 0.0;
}

fn updated(value: u32, inflow: Inflow) -> u32 {
    let bits = draw(flow.rule.w, inflow.round, inflow.vertex);
    if value != SUSCEPTIBLE {
        return select(value, flow.rule.z, value == INFECTED && bits >> 1u < flow.rule.y);
    }
    for (var contact = 0u; contact < u32(inflow.sum + 0.5); contact++) {
        if scramble(bits ^ scramble(contact)) >> 1u < flow.rule.x {
            return INFECTED;
        }
    }
    return SUSCEPTIBLE;
}

fn unrest(before: u32, after: u32) -> f32 {
    return f32(after == INFECTED);
}
