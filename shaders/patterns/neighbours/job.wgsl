// What every kernel of a step is told.

struct Job {
    // The place of this step in its cycle.
    slot: u32,
    // The number of the submission's first step.
    first_step: u32,
    // Whether the stored velocities were half a step behind the positions when the submission began.
    kick_owed: u32,
    picked: u32,
}

var<immediate> job: Job;

// By its bits, so that no compiler can assume that the value is a number.
fn is_under(value: f32, bound: f32) -> bool {
    return (bitcast<u32>(value) & 0x7fffffffu) < bitcast<u32>(bound);
}
