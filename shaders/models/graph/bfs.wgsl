// A vertex's value is its level, once it has one.
fn is_open(value: u32) -> bool {
    return value == 0xffffffffu;
}

fn reached(value: u32, level: u32) -> u32 {
    return level;
}
