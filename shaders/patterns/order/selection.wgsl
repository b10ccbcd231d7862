// An extreme key, a digit at a time from the top. Among the keys that match what is known so far, the next digit is
// the lowest bin of a histogram that is not empty, or the closest hit among triangles at the depth of their digits.
// `locate` then finds where the two keys first are. The maximum is the minimum of the complements.
#include "gpu/keys.wgsl"

struct Job {
    first: u32,
    count: u32,
    shift: u32,
    // 0 for the minimum, 1 for the maximum.
    end: u32,
}

var<immediate> job: Job;
var<storage, read> values: array<u32>;
var<storage, read_write> results: array<atomic<u32>>;
// The digits that are not yet known are all ones.
var<storage, read_write> best: array<atomic<u32>, 2>;

const NO_DIGIT = 1u << DIGIT_BITS;

// The bits above the digit, which no invocation of this round changes.
fn known() -> u32 {
    return atomicLoad(&best[job.end]) >> job.shift >> DIGIT_BITS;
}

fn digit_at(index: u32, prefix: u32) -> u32 {
    let key = (ordered_key(values[job.first + min(index, job.count - 1u)]) ^ (0u - job.end)) >> job.shift;
    return select(NO_DIGIT, key % NO_DIGIT, key >> DIGIT_BITS == prefix);
}

fn offer(digit: u32) {
    atomicMin(&best[job.end], ~(~((known() << DIGIT_BITS) | digit) << job.shift));
}

@compute @workgroup_size(2)
fn begin(thread: Thread) {
    atomicStore(&best[thread.local], 0xffffffffu);
    atomicStore(&results[thread.local], 0xffffffffu);
}

#if TILE is defined
#include "patterns/order/histogram.wgsl"

@compute @workgroup_size(THREADS)
fn select_digit(thread: Thread) {
    join_team(thread);
    let prefix = known();
    for (var first = group_index(thread) * BLOCK; first < min(job.count, (group_index(thread) + 1u) * BLOCK);
        first += THREADS) {
        let digit = digit_at(first + thread.local, prefix);
        put_one_hot(thread.local, digit, digit != NO_DIGIT);
        workgroupBarrier();
        for (var row = 0u; row < THREADS; row += TILE) {
            count_rows(row);
        }
        workgroupBarrier();
    }
    store_histogram();
    workgroupBarrier();
    var digit = thread.local;
    for (; digit < NO_DIGIT && histogram_entry(digit) == 0.0; digit += THREADS) {}
    digit = subgroupMin(digit);
    if digit < NO_DIGIT && digit % THREADS == thread.local {
        offer(digit);
    }
}
#else
#set closest_hits = true
#include "gpu/tracer/mod.wgsl"

// A block's triangles stand over one unit of the x axis. Those that do not match are out of the ray's reach.
@compute @workgroup_size(128)
fn emit(thread: Thread) {
    let index = thread_index(thread, 128u);
    if index < job.count {
        let digit = digit_at(index, known());
        let corner = vec3(f32(index / BLOCK), 0.0, select(f32(digit + 1u) / f32(NO_DIGIT), 2.0, digit == NO_DIGIT));
        primitives[index] = Triangle(corner, digit, corner + vec3(0.5, 0.0, 0.0), 0.0, corner + vec3(0.0, 0.5, 0.0));
    }
}

@compute @workgroup_size(32)
fn select_digit(thread: Thread) {
    let block = thread_index(thread, 32u);
    if block * BLOCK < job.count {
        let hit = closest(vec3(f32(block) + 0.125, 0.125, 0.0), vec3(0.0, 0.0, 1.0), 1.5);
        if hit != NO_HIT {
            offer(primitives[hit].payload);
        }
    }
}
#endif

@compute @workgroup_size(128)
fn locate(thread: Thread) {
    let index = thread_index(thread, 128u);
    for (var end = 0u; end < 2u && index < job.count; end++) {
        if (ordered_key(values[index]) ^ (0u - end)) == atomicLoad(&best[end]) && index < atomicLoad(&results[end]) {
            atomicMin(&results[end], index);
        }
    }
}
