// One pass of a stable radix sort: `count`, `scan`, `scatter`.
//
// A workgroup takes a stretch of blocks, one after another, and each subgroup a run of a block. Lanes with equal digits
// find each other, by a word of bits in workgroup memory or by BALLOTS, which ranks a key within its run. The block is
// put in order in workgroup memory, so that the writes to each digit's range are contiguous.
//
// If another kernel has RANKED the keys in their blocks, `scatter` takes its ranks instead.
alias Scanned = u32;
#include "gpu/workgroup_scan.wgsl"
#include "gpu/keys.wgsl"

const DIGITS = 256u;
const BLOCK = u32(THREADS * KEYS_PER_THREAD);
const DIGITS_PER_THREAD = DIGITS / THREADS;

struct Job {
    count: u32,
    // The number of stretches, and the blocks in each.
    stretches: u32,
    shift: u32,
    rounds: u32,
}

var<immediate> job: Job;
var<storage, read> keys: array<u32>;
var<storage, read> values: array<u32>;
var<storage, read_write> keys_out: array<u32>;
var<storage, read_write> values_out: array<u32>;
// By digit, then stretch: the number of keys and, after `scan`, the number in earlier stretches.
var<storage, read_write> counts: array<u32>;
var<storage, read> ranks: array<u32>;
var<storage, read_write> totals: array<u32>;

var<workgroup> histogram: array<atomic<u32>, DIGITS * {{ 1 if RANKED else THREADS // FEWEST_LANES }}>;
// The last counts missing keys. Under a branch, each load would wait for the one before.
var<workgroup> tally: array<atomic<u32>, DIGITS + 1>;
var<workgroup> bases: array<u32, DIGITS>;
var<workgroup> destinations: array<u32, DIGITS>;
// Without ballots it first serves as a word of bits for each digit of each subgroup.
var<workgroup> ordered: array<atomic<u32>, max(BLOCK, {{ 0 if BALLOTS or RANKED else 256 * THREADS // FEWEST_LANES }}u)>;

fn digit_of(key: u32) -> u32 {
    return (ordered_key(key) >> job.shift) & (DIGITS - 1u);
}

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

fn sync_lanes() {
    {{ "subgroupBarrier" if has_subgroup_barrier else "workgroupBarrier" }}();
}

// Among the lanes with this lane's digit: how many come before it, and how many there are. `slot` is the digit's word
// in the subgroup's part of `ordered`, which is zero and not otherwise in use.
fn peers(lane: Lane, digit: u32, slot: u32) -> vec2<u32> {
#if not BALLOTS
    atomicOr(&ordered[slot], 1u << lane.index);
    sync_lanes();
    let same = atomicLoad(&ordered[slot]);
    return countOneBits(vec2(same & ((1u << lane.index) - 1u), same));
#else
    var found = vec2(0u);
#for word in range((MOST_LANES + 31) // 32)
    {
        var same = subgroupBallot(true)[{{ word }}];
#for bit in range(8)
        {
            let one = (digit & {{ 2 ** bit }}u) != 0u;
            same &= subgroupBallot(one)[{{ word }}] ^ select(0xffffffffu, 0u, one);
        }
#endfor
        let below = insertBits(0u, 0xffffffffu, 0u, u32(clamp(i32(lane.index) - {{ 32 * word }}, 0, 32)));
        found += countOneBits(vec2(same & below, same));
    }
#endfor
    return found;
#endif
}

// `whole` is a constant, which frees all blocks but the last from their branches.
fn scatter_block(block: u32, whole: bool, thread: Thread, lane: Lane) {
    let subgroups = select(THREADS / lanes(lane), 1u, RANKED);
    let first = block * BLOCK + lane.subgroup * lanes(lane) * KEYS_PER_THREAD + lane.index;
    let present = min(BLOCK, job.count - block * BLOCK);
#set has = "(whole || first + %du * lanes(lane) < job.count)"
    let own_histogram = lane.subgroup % subgroups * DIGITS;

    // Missing keys sort to the end of the block and are never written.
    var held: array<u32, KEYS_PER_THREAD>;
    var places: array<u32, KEYS_PER_THREAD>;
#for k in range(KEYS_PER_THREAD)
    held[{{ k }}] = select(LAST_BITS, keys[first + {{ k }}u * lanes(lane)], {{ has | format(k) }});
#endfor
#if RANKED
#for k in range(KEYS_PER_THREAD)
    places[{{ k }}] = ranks[first + {{ k }}u * lanes(lane)];
#endfor
    for (var digit = thread.local; digit < DIGITS; digit += THREADS) {
        let at = digit * job.stretches + block;
        let more = block + 1u < job.stretches;
        atomicStore(&histogram[digit], select(totals[digit], counts[at + u32(more)], more) - counts[at]);
    }
#else
    workgroupBarrier();
    for (var slot = thread.local; slot < DIGITS * subgroups; slot += THREADS) {
#if not BALLOTS
        atomicStore(&ordered[slot], 0u);
#endif
        atomicStore(&histogram[slot], 0u);
    }
    workgroupBarrier();
#for k in range(KEYS_PER_THREAD)
    {
        let digit = digit_of(held[{{ k }}]);
        let found = peers(lane, digit, own_histogram + digit);
        let earlier = atomicLoad(&histogram[own_histogram + digit]);
        sync_lanes();
        atomicStore(&histogram[own_histogram + digit], earlier + found.y);
#if not BALLOTS
        atomicStore(&ordered[own_histogram + digit], 0u);
#endif
        sync_lanes();
        places[{{ k }}] = earlier + found.x;
    }
#endfor
#endif
    workgroupBarrier();

    // Turn each subgroup's counts into its first place in the block, and find where each digit goes.
    var in_block = 0u;
    for (var round = 0u; round < DIGITS_PER_THREAD; round++) {
        let digit = round * THREADS + rank(lane);
        var total = 0u;
        for (var subgroup = 0u; subgroup < subgroups; subgroup++) {
            total += atomicLoad(&histogram[subgroup * DIGITS + digit]);
        }
        let sums = workgroup_scan(lane, total);
        var place = in_block + sums.before;
        destinations[digit] = bases[digit] - place;
        bases[digit] += total;
        for (var subgroup = 0u; subgroup < subgroups; subgroup++) {
            place += atomicExchange(&histogram[subgroup * DIGITS + digit], place);
        }
        in_block += sums.total;
    }
    workgroupBarrier();

#for k in range(KEYS_PER_THREAD)
    places[{{ k }}] += atomicLoad(&histogram[own_histogram + digit_of(held[{{ k }}])]);
    if !RANKED || {{ has | format(k) }} {
        atomicStore(&ordered[places[{{ k }}]], held[{{ k }}]);
    }
#endfor
    workgroupBarrier();
    var targets: array<u32, KEYS_PER_THREAD>;
#for k in range(KEYS_PER_THREAD)
    {
        let place = {{ k }}u * THREADS + thread.local;
        let key = atomicLoad(&ordered[place]);
        targets[{{ k }}] = destinations[digit_of(key)] + place;
        if whole || place < present {
            keys_out[targets[{{ k }}]] = key;
        }
    }
#endfor
#if PAIRS
    workgroupBarrier();
#for k in range(KEYS_PER_THREAD)
    let value{{ k }} = values[first + {{ k }}u * lanes(lane)];
#endfor
#for k in range(KEYS_PER_THREAD)
    if {{ has | format(k) }} {
        atomicStore(&ordered[places[{{ k }}]], value{{ k }});
    }
#endfor
    workgroupBarrier();
#for k in range(KEYS_PER_THREAD)
    if whole || {{ k }}u * THREADS + thread.local < present {
        values_out[targets[{{ k }}]] = atomicLoad(&ordered[{{ k }}u * THREADS + thread.local]);
    }
#endfor
#endif
}

@compute @workgroup_size(THREADS)
fn scatter(thread: Thread, lane: Lane) {
    let stretch = group_index(thread);
    if stretch >= job.stretches {
        return;
    }
    var smaller = 0u;
    for (var round = 0u; round < DIGITS_PER_THREAD; round++) {
        let digit = round * THREADS + rank(lane);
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
