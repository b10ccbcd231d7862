// Overwrites some bits of some words.

const THREADS = 128u;

struct Job {
    count: u32,
}

var<immediate> job: Job;
// A word's index, which of its bits change, and to what.
var<storage, read> patches: array<vec4<u32>>;
var<storage, read_write> cells: array<u32>;

@compute @workgroup_size(THREADS)
fn stamp(thread: Thread) {
    if thread_index(thread, THREADS) < job.count {
        let change = patches[thread_index(thread, THREADS)];
        cells[change.x] = (cells[change.x] & ~change.y) | change.z;
    }
}
