// An extreme key, a digit at a time from the top. Among the keys that match what is known so far, the next digit is
// the lowest bin of a histogram that is not empty, or the closest hit among triangles at the depth of their digits.
// `locate` then finds where the two keys first are. The maximum is the minimum of the complements.
#include "gpu/keys.wgsl"

struct Job {
    first: u32,
    count: u32,
    shift: u32,
    // For rays: 0 for the minimum, 1 for the maximum.
    end: u32,
}

var<immediate> job: Job;
var<storage, read> values: array<vec4<u32>>;
var<storage, read_write> results: array<atomic<u32>>;
// The digits that are not yet known are all ones.
var<storage, read_write> best: array<atomic<u32>, 2>;
// The same, once it is known.
var<storage, read> extremes: array<u32, 2>;

const NO_DIGIT = 1u << DIGIT_BITS;

// The bits above the digit, which no invocation of this round changes.
fn known(end: u32) -> u32 {
    return atomicLoad(&best[end]) >> job.shift >> DIGIT_BITS;
}

fn is_first_digit() -> bool {
    return job.shift + DIGIT_BITS == 32u;
}

// What a key's leading bits must be under to matter: the known bits, and the best digit that has been offered so far.
fn bound_of(end: u32) -> u32 {
    return select(atomicLoad(&best[end]) >> job.shift, NO_DIGIT, is_first_digit());
}

// The digits of four values, or NO_DIGIT for those whose leading bits have lost to `bound`.
fn digits_of(four: vec4<u32>, end: u32, bound: u32) -> vec4<u32> {
    let keys = (ordered_keys(four) ^ vec4(0u - end)) >> vec4(job.shift);
    return select(vec4(NO_DIGIT), keys % NO_DIGIT, keys < vec4(bound));
}

fn offer(end: u32, digit: u32) {
    let key = ~(~((known(end) << DIGIT_BITS) | digit) << job.shift);
    if key < atomicLoad(&best[end]) {
        atomicMin(&best[end], key);
    }
}

fn ordered_keys(four: vec4<u32>) -> vec4<u32> {
    return vec4(ordered_key(four.x), ordered_key(four.y), ordered_key(four.z), ordered_key(four.w));
}

@compute @workgroup_size(2)
fn begin(thread: Thread) {
    atomicStore(&best[thread.local], 0xffffffffu);
    atomicStore(&results[thread.local], 0xffffffffu);
}

#if TILE is defined
#include "patterns/order/histogram.wgsl"
#include "gpu/team_vote.wgsl"

// A workgroup takes a STRETCH of values. One histogram of the first digits serves both ends. After that, each end has its
// own, which is multiplied only where a key is left that has not lost to an earlier workgroup's.
@compute @workgroup_size(THREADS)
fn select_digit(thread: Thread) {
    let start = group_index(thread) * (STRETCH / 4u);
    if 4u * start >= job.count {
        return;
    }
    var ends = 1u;
    if !is_first_digit() {
        ends = bits_in_any(ends_with_keys_left(start + thread.local));
    }
    if ends != 0u {
        clear_one_hots(thread);
    }
    for (; ends != 0u; ends &= ends - 1u) {
        select_for_end(firstTrailingBit(ends), start, thread);
    }
}

// A bit for each end. The quads go from `first` through the stretch.
fn ends_with_keys_left(first: u32) -> u32 {
    let last = (job.count - 1u) / 4u;
    let bounds = vec2(bound_of(0u), bound_of(1u));
    var is_left = vec2(false);
#for round in range(STRETCH // 4 // ([32, MOST_LANES] | max))
    {
        let four = values[min(first + {{ round }}u * THREADS, last)];
        is_left.x |= any(digits_of(four, 0u, bounds.x) != vec4(NO_DIGIT));
        is_left.y |= any(digits_of(four, 1u, bounds.y) != vec4(NO_DIGIT));
    }
#endfor
    return u32(is_left.x) + 2u * u32(is_left.y);
}

fn select_for_end(end: u32, start: u32, thread: Thread) {
    let quads = min(div_ceil(job.count, 4u), start + STRETCH / 4u);
    let bound = bound_of(end);
    clear_histogram();
    var has_counted = false;
    var coming = values[min(start + thread.local, quads - 1u)];
    for (var first = start; first < quads; first += THREADS) {
        let quad = min(first + thread.local, quads - 1u);
        let exists = 4u * quad + vec4(0u, 1u, 2u, 3u) < vec4(job.count);
        let digits = select(vec4(NO_DIGIT), digits_of(coming, end, bound), exists);
        coming = values[min(quad + THREADS, quads - 1u)];
        let is_left = digits != vec4(NO_DIGIT);
        let left = bits_in_any(dot(vec4<u32>(is_left), vec4(1u, 2u, 4u, 8u)));
        has_counted |= left != 0u;
#for k in range(4)
        if (left & {{ 2 ** k }}u) != 0u {
            put_one_hot(thread.local, digits[{{ k }}], is_left[{{ k }}]);
            workgroupBarrier();
            for (var row = 0u; row < THREADS; row += TILE) {
                count_rows(row);
            }
            workgroupBarrier();
        }
#endfor
    }
    if !has_counted {
        return;
    }
    store_histogram();
    workgroupBarrier();
    // The least digit, and the least complement of one.
    var least = vec2(NO_DIGIT);
    for (var digit = thread.local; digit < NO_DIGIT; digit += THREADS) {
        if histogram_entry(digit) > 0.0 {
            least = min(least, vec2(digit, NO_DIGIT - 1u - digit));
        }
    }
    let found = subgroupMin(least);
    if least.x < NO_DIGIT && least.x == found.x {
        offer(end, found.x);
    }
    if least.y < NO_DIGIT && least.y == found.y && is_first_digit() {
        offer(1u, found.y);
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
        let digit = digits_of(values[(job.first + index) / 4u], job.end, bound_of(job.end))[index % 4u];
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
            offer(job.end, primitives[hit].payload);
        }
    }
}
#endif

// An invocation takes four values.
@compute @workgroup_size(256)
fn locate(thread: Thread) {
    let quad = thread_index(thread, 256u);
    if 4u * quad >= job.count {
        return;
    }
    let keys = ordered_keys(values[quad]);
    for (var end = 0u; end < 2u; end++) {
        let matches = (keys ^ vec4(0u - end)) == vec4(extremes[end]);
        let index = 4u * quad + firstTrailingBit(dot(vec4<u32>(matches), vec4(1u, 2u, 4u, 8u)));
        if any(matches) && index < job.count && index < atomicLoad(&results[end]) {
            atomicMin(&results[end], index);
        }
    }
}
