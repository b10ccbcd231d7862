// What the steps of one batch share.

struct Status {
    // The bits of the most cells that a wave crosses in a unit of time, which order as the numbers do.
    rate: atomic<u32>,
    repairs: atomic<u32>,
    floored: atomic<u32>,
    // Zero for a step that must not be taken.
    dt: f32,
    // The time until the run must stop.
    left: f32,
    taken: u32,
    lengths: array<f32, 256>,
}

var<storage, read_write> status: Status;
