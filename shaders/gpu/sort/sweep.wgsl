// Passes of a stable radix sort that read each key once, after Adinets and Merrill, "Onesweep" (2022).
//
// `clear`, `survey` and `settle` find where each digit's range starts, for all passes at once. In `sweep`, a workgroup
// announces its block's counts, and looks back over those of earlier blocks until it meets one that knows its ends.
//
// No adapter promises that those workgroups make progress. So one that has waited too long gives up, and so do all that
// wait after it. Every count is still announced. `mend` then adds them up, and has `sweep` run again, with no waiting.
struct Job {
    count: u32,
    blocks: u32,
    shift: u32,
    is_second_try: u32,
}

var<immediate> job: Job;
#include "gpu/sort/block.wgsl"

// An entry of the ledger is a block's count of a digit or, with IS_END, where its keys of that digit end. Its top bit
// changes from pass to pass, so the last pass's entries read as missing.
const IS_END = 1u << 30u;
const NUMBER = IS_END - 1u;
const SURVEY_THREADS = 256u;

// By block, then digit.
var<storage, read_write> ledger: array<atomic<u32>>;
// By pass, then digit: the number of keys and, after `settle`, the number with a smaller digit.
var<storage, read_write> starts: array<atomic<u32>, 4u * DIGITS>;
var<storage, read_write> given_up: atomic<u32>;
var<storage, read_write> second_try: vec4<u32>;
var<storage, read> key_quads: array<vec4<u32>>;

var<workgroup> tally: array<atomic<u32>, 4u * DIGITS>;
var<workgroup> has_failed: atomic<u32>;

fn stamp() -> u32 {
    return job.shift << 28u;
}

@compute @workgroup_size(SURVEY_THREADS)
fn clear(thread: Thread) {
    atomicStore(&starts[thread_index(thread, SURVEY_THREADS)], 0u);
}

fn count_digits(key: u32) {
#for byte in range(4)
    atomicAdd(&tally[{{ byte }}u * DIGITS + extractBits(ordered_key(key), {{ 8 * byte }}u, 8u)], 1u);
#endfor
}

// `job.blocks` is the number of its own workgroups. It also marks the whole ledger as missing for the pass of `job.shift`.
@compute @workgroup_size(SURVEY_THREADS)
fn survey(thread: Thread) {
    for (var word = thread.local; word < 4u * DIGITS; word += SURVEY_THREADS) {
        atomicStore(&tally[word], 0u);
    }
    workgroupBarrier();
    let index = thread_index(thread, SURVEY_THREADS);
    let stride = job.blocks * SURVEY_THREADS;
    let quads = job.count / 4u;
    var coming = key_quads[min(index, quads)];
    for (var quad = index; quad < quads; quad += stride) {
        let four = coming;
        coming = key_quads[min(quad + stride, quads - 1u)];
#for k in range(4)
        count_digits(four[{{ k }}]);
#endfor
    }
    if index < job.count % 4u {
        count_digits(key_quads[quads][index]);
    }
    for (var entry = index; entry < div_ceil(job.count, BLOCK) * DIGITS; entry += stride) {
        atomicStore(&ledger[entry], stamp() ^ 0x80000000u);
    }
    workgroupBarrier();
    for (var word = thread.local; word < 4u * DIGITS; word += SURVEY_THREADS) {
        atomicAdd(&starts[word], atomicLoad(&tally[word]));
    }
}

// A workgroup takes one pass.
@compute @workgroup_size(THREADS)
fn settle(thread: Thread, lane: Lane) {
    var smaller = 0u;
    for (var first = 0u; first < DIGITS; first += THREADS) {
        let digit = first + rank(lane);
        let word = thread.group.x * DIGITS + digit % DIGITS;
        let sums = workgroup_scan(lane, atomicLoad(&starts[word]));
        if digit < DIGITS {
            atomicStore(&starts[word], smaller + sums.before);
        }
        smaller += sums.total;
    }
}

fn start_of(digit: u32) -> u32 {
    return atomicLoad(&starts[job.shift / 8u * DIGITS + digit]);
}

fn announce(block: u32, digit: u32, count: u32) {
    if job.is_second_try == 0u {
        let entry = select(count, IS_END | (start_of(digit) + count), block == 0u);
        atomicStore(&ledger[block * DIGITS + digit], stamp() | entry);
    }
}

// Where the block's first key with this digit goes. Several entries are asked for at a time, so that their waits overlap.
fn look_back(block: u32, digit: u32) -> u32 {
    if block == 0u {
        return start_of(digit);
    }
    var sum = 0u;
    var unread = block;
    for (var round = 0u; round < PATIENCE + job.is_second_try; round++) {
#for k in range(WINDOW)
        let entry{{ k }} = atomicLoad(&ledger[(max(unread, {{ k + 1 }}u) - {{ k + 1 }}u) * DIGITS + digit]) ^ stamp();
#endfor
        if round % 16u == 15u && atomicLoad(&given_up) != 0u {
            break;
        }
#for k in range(WINDOW)
        if entry{{ k }} >= 0x80000000u {
            continue;
        }
        sum += entry{{ k }} & NUMBER;
        if entry{{ k }} >= IS_END {
            return sum;
        }
        unread--;
#endfor
    }
    atomicStore(&given_up, 1u);
    atomicStore(&has_failed, 1u);
    return NUMBER;
}

fn sweep_block(block: u32, whole: bool, thread: Thread, lane: Lane) {
    atomicStore(&has_failed, 0u);
    rank_block(block, whole, thread, lane);
    order_block(block, whole, lane);
    for (var digit = rank(lane); digit < DIGITS; digit += THREADS) {
        let first = look_back(block, digit);
        if first != NUMBER {
            atomicStore(&ledger[block * DIGITS + digit], stamp() | IS_END | (first + sizes[digit]));
        }
        destinations[digit] += first;
    }
    workgroupBarrier();
    if atomicLoad(&has_failed) == 0u {
        write_block(block, whole, thread, lane);
    }
}

@compute @workgroup_size(THREADS)
fn sweep(thread: Thread, lane: Lane) {
    let block = group_index(thread);
    // A software driver would only take twice as long to compile.
#if KEYS_PER_THREAD > 4
    if block < job.count / BLOCK {
        sweep_block(block, true, thread, lane);
        return;
    }
#endif
    if block < job.blocks {
        sweep_block(block, false, thread, lane);
    }
}

// An invocation takes a digit. They are all one workgroup.
@compute @workgroup_size(DIGITS)
fn mend(thread: Thread) {
    let blocks = select(job.blocks, 0u, atomicLoad(&given_up) == 0u);
    var end = 0u;
    for (var entry = thread.local; entry < blocks * DIGITS; entry += DIGITS) {
        let found = atomicLoad(&ledger[entry]);
        end = select(end, 0u, (found & IS_END) != 0u) + (found & NUMBER);
        atomicStore(&ledger[entry], stamp() | IS_END | end);
    }
    storageBarrier();
    if thread.local == 0u {
        second_try = folded_dispatch(blocks);
        atomicStore(&given_up, 0u);
    }
}
