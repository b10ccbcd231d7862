// One pass of a stable radix sort in which no workgroup waits for another: `count`, `scan`, `scatter`.
//
// A workgroup takes a stretch of blocks, one after another.
struct Job {
    count: u32,
    // The number of stretches, and the blocks in each.
    stretches: u32,
    shift: u32,
    rounds: u32,
}

var<immediate> job: Job;
#include "gpu/sort/block.wgsl"

// By digit, then stretch: the number of keys and, after `scan`, the number in earlier stretches.
var<storage, read_write> counts: array<u32>;
var<storage, read_write> totals: array<u32>;

// The last counts missing keys. Under a branch, each load would wait for the one before.
var<workgroup> tally: array<atomic<u32>, DIGITS + 1>;
// Where the stretch's next key with each digit goes.
var<workgroup> bases: array<u32, DIGITS>;

@compute @workgroup_size(THREADS)
fn count(thread: Thread) {
    let block = group_index(thread);
    if block >= job.stretches {
        return;
    }
    for (var digit = thread.local; digit < DIGITS; digit += THREADS) {
        atomicStore(&tally[digit], 0u);
    }
    workgroupBarrier();
    for (var round = 0u; round < job.rounds; round++) {
        let first = (block * job.rounds + round) * BLOCK + thread.local;
#for k in range(KEYS_PER_THREAD)
        let key{{ k }} = keys[first + {{ k }}u * THREADS];
#endfor
#for k in range(KEYS_PER_THREAD)
        atomicAdd(&tally[select(DIGITS, digit_of(key{{ k }}), first + {{ k }}u * THREADS < job.count)], 1u);
#endfor
    }
    workgroupBarrier();
    for (var digit = thread.local; digit < DIGITS; digit += THREADS) {
        counts[digit * job.stretches + block] = atomicLoad(&tally[digit]);
    }
}

@compute @workgroup_size(THREADS)
fn scan(thread: Thread, lane: Lane) {
    let row = thread.group.x * job.stretches;
    var carry = 0u;
    for (var first = 0u; first < job.stretches; first += 4u * THREADS) {
        let blocks = first + 4u * rank(lane) + vec4(0u, 1u, 2u, 3u);
        var own = vec4(0u);
#for k in range(4)
        own[{{ k }}] = select(0u, counts[row + blocks[{{ k }}]], blocks[{{ k }}] < job.stretches);
#endfor
        let sums = workgroup_scan(lane, dot(own, vec4(1u)));
        var before = carry + sums.before;
#for k in range(4)
        if blocks[{{ k }}] < job.stretches {
            counts[row + blocks[{{ k }}]] = before;
        }
        before += own[{{ k }}];
#endfor
        carry += sums.total;
    }
    totals[thread.group.x] = carry;
}

// Where keys come RANKED, a stretch is one block.
fn size_given(block: u32, digit: u32) -> u32 {
    let at = digit * job.stretches + block;
    let more = block + 1u < job.stretches;
    return select(totals[digit], counts[at + u32(more)], more) - counts[at];
}

fn announce(block: u32, digit: u32, count: u32) {}

fn scatter_block(block: u32, whole: bool, thread: Thread, lane: Lane) {
    rank_block(block, whole, thread, lane);
    order_block(block, whole, lane);
    for (var digit = rank(lane); digit < DIGITS; digit += THREADS) {
        destinations[digit] += bases[digit];
        bases[digit] += sizes[digit];
    }
    workgroupBarrier();
    write_block(block, whole, thread, lane);
}

@compute @workgroup_size(THREADS)
fn scatter(thread: Thread, lane: Lane) {
    let stretch = group_index(thread);
    if stretch >= job.stretches {
        return;
    }
    var smaller = 0u;
    for (var first = 0u; first < DIGITS; first += THREADS) {
        let digit = first + rank(lane);
        let earlier = counts[digit * job.stretches + stretch];
        let sums = workgroup_scan(lane, totals[digit]);
        bases[digit] = smaller + sums.before + earlier;
        smaller += sums.total;
    }
    var block = stretch * job.rounds;
    let end = min(block + job.rounds, div_ceil(job.count, BLOCK));
    // A software driver would only take twice as long to compile.
#if KEYS_PER_THREAD > 4
    for (; block < min(end, job.count / BLOCK); block++) {
        scatter_block(block, true, thread, lane);
    }
#endif
    for (; block < end; block++) {
        scatter_block(block, false, thread, lane);
    }
}
