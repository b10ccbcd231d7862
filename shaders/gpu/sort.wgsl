// One pass of a stable radix sort: `count`, `scan`, `scatter`.
//
// A block of keys belongs to one workgroup, and a run of it to each subgroup. Lanes with equal digits find each other
// by ballots, which ranks a key within its run. The block is put in order in workgroup memory, so that the writes to
// each digit's range are contiguous.
#include "gpu/workgroup_scan.wgsl"

const DIGITS = 256u;
const BLOCK = u32(THREADS * KEYS_PER_THREAD);
const DIGITS_PER_THREAD = DIGITS / THREADS;

struct Job {
    count: u32,
    blocks: u32,
    shift: u32,
}

var<immediate> job: Job;
var<storage, read> keys: array<u32>;
var<storage, read> values: array<u32>;
var<storage, read_write> keys_out: array<u32>;
var<storage, read_write> values_out: array<u32>;
// By digit, then block: the number of keys and, after `scan`, the number in earlier blocks.
var<storage, read_write> counts: array<u32>;
var<storage, read_write> totals: array<u32>;

var<workgroup> histogram: array<atomic<u32>, DIGITS * THREADS / FEWEST_LANES>;
var<workgroup> destinations: array<u32, DIGITS>;
var<workgroup> ordered: array<u32, BLOCK>;

fn digit_of(key: u32) -> u32 {
    return (key >> job.shift) & (DIGITS - 1u);
}

@compute @workgroup_size(THREADS)
fn count(thread: Thread) {
    let block = group_index(thread);
    if block >= job.blocks {
        return;
    }
    for (var digit = thread.local; digit < DIGITS; digit += THREADS) {
        atomicStore(&histogram[digit], 0u);
    }
    workgroupBarrier();
    for (var k = 0u; k < KEYS_PER_THREAD; k++) {
        let index = block * BLOCK + k * THREADS + thread.local;
        if index < job.count {
            atomicAdd(&histogram[digit_of(keys[index])], 1u);
        }
    }
    workgroupBarrier();
    for (var digit = thread.local; digit < DIGITS; digit += THREADS) {
        counts[digit * job.blocks + block] = atomicLoad(&histogram[digit]);
    }
}

@compute @workgroup_size(THREADS)
fn scan(thread: Thread, lane: Lane) {
    let row = thread.group.x * job.blocks;
    var carry = 0u;
    for (var first = 0u; first < job.blocks; first += THREADS) {
        let block = first + rank(lane);
        var own = 0u;
        if block < job.blocks {
            own = counts[row + block];
        }
        let sums = workgroup_scan(lane, own);
        if block < job.blocks {
            counts[row + block] = carry + sums.x;
        }
        carry += sums.y;
    }
    totals[thread.group.x] = carry;
}

// Among the lanes with this lane's digit: how many come before it, how many there are, and the first.
fn peers(lane: Lane, digit: u32) -> vec3<u32> {
    var found = vec3(0u, 0u, 0xffffffffu);
#for word in range((MOST_LANES + 31) // 32)
    {
        var same = subgroupBallot(true)[{{ word }}];
#for bit in range(8)
        {
            let one = (digit & {{ 2 ** bit }}u) != 0u;
            same &= subgroupBallot(one)[{{ word }}] ^ select(0xffffffffu, 0u, one);
        }
#endfor
#if MOST_LANES <= 32
        let below = (1u << lane.index) - 1u;
#else
        let below = insertBits(0u, 0xffffffffu, 0u, u32(clamp(i32(lane.index) - {{ 32 * word }}, 0, 32)));
#endif
        found += vec3(countOneBits(same & below), countOneBits(same), 0u);
        found.z = min(found.z, {{ 32 * word }}u | firstTrailingBit(same));
    }
#endfor
    return found;
}

@compute @workgroup_size(THREADS)
fn scatter(thread: Thread, lane: Lane) {
    let block = group_index(thread);
    if block >= job.blocks {
        return;
    }
    let subgroups = THREADS / lanes(lane);
    let first = block * BLOCK + lane.subgroup * lanes(lane) * KEYS_PER_THREAD + lane.index;
    let present = min(BLOCK, job.count - block * BLOCK);
    let own_histogram = lane.subgroup * DIGITS;

    // Missing keys sort to the end of the block and are never written.
    var held: array<u32, KEYS_PER_THREAD>;
    var places: array<u32, KEYS_PER_THREAD>;
#for k in range(KEYS_PER_THREAD)
    held[{{ k }}] = select(0xffffffffu, keys[min(first + {{ k }}u * lanes(lane), job.count - 1u)], first + {{ k }}u * lanes(lane) < job.count);
#endfor
    for (var slot = thread.local; slot < DIGITS * subgroups; slot += THREADS) {
        atomicStore(&histogram[slot], 0u);
    }
    workgroupBarrier();
#for k in range(KEYS_PER_THREAD)
    {
        let digit = digit_of(held[{{ k }}]);
        let found = peers(lane, digit);
        var earlier = 0u;
        if found.x == 0u {
            earlier = atomicAdd(&histogram[own_histogram + digit], found.y);
        }
        places[{{ k }}] = subgroupShuffle(earlier, found.z) + found.x;
    }
#endfor
    workgroupBarrier();

    // Turn each subgroup's counts into its first place in the block, and find where each digit goes.
    var in_block = 0u;
    var in_all = 0u;
    for (var round = 0u; round < DIGITS_PER_THREAD; round++) {
        let digit = round * THREADS + rank(lane);
        var total = 0u;
        for (var subgroup = 0u; subgroup < subgroups; subgroup++) {
            total += atomicLoad(&histogram[subgroup * DIGITS + digit]);
        }
        let near = workgroup_scan(lane, total);
        let far = workgroup_scan(lane, totals[digit]);
        var place = in_block + near.x;
        destinations[digit] = in_all + far.x + counts[digit * job.blocks + block] - place;
        for (var subgroup = 0u; subgroup < subgroups; subgroup++) {
            place += atomicExchange(&histogram[subgroup * DIGITS + digit], place);
        }
        in_block += near.y;
        in_all += far.y;
    }
    workgroupBarrier();

#for k in range(KEYS_PER_THREAD)
    places[{{ k }}] += atomicLoad(&histogram[own_histogram + digit_of(held[{{ k }}])]);
    ordered[places[{{ k }}]] = held[{{ k }}];
#endfor
    workgroupBarrier();
    var targets: array<u32, KEYS_PER_THREAD>;
#for k in range(KEYS_PER_THREAD)
    {
        let place = {{ k }}u * THREADS + thread.local;
        let key = ordered[place];
        targets[{{ k }}] = destinations[digit_of(key)] + place;
        if place < present {
            keys_out[targets[{{ k }}]] = key;
        }
    }
#endfor
    workgroupBarrier();
#for k in range(KEYS_PER_THREAD)
    ordered[places[{{ k }}]] = values[min(first + {{ k }}u * lanes(lane), job.count - 1u)];
#endfor
    workgroupBarrier();
#for k in range(KEYS_PER_THREAD)
    if {{ k }}u * THREADS + thread.local < present {
        values_out[targets[{{ k }}]] = ordered[{{ k }}u * THREADS + thread.local];
    }
#endfor
}
