// Moves one block of keys in a pass of a stable radix sort.
//
// Each team of up to sixteen lanes takes a run of the block. Lanes with equal digits find each other by a word of
// workgroup memory, which ranks a key within its run. The block is put in order in workgroup memory, so that the writes
// to each digit's range are contiguous. If another kernel has RANKED the keys in their blocks, those ranks are taken.
//
// The including shader calls `rank_block`, `order_block` and `write_block`, and between the last two adds to each
// digit's `destinations` where the block's first key with that digit goes. It defines `announce(block, digit, count)`,
// which is told the counts as soon as they are known, and for ranked keys `size_given(block, digit)`. `whole` is a
// constant, which frees all blocks but the last from their branches.
alias Scanned = u32;
#include "gpu/workgroup_scan.wgsl"
#include "gpu/keys.wgsl"

const DIGITS = 256u;
const BLOCK = u32(THREADS * KEYS_PER_THREAD);
const MOST_TEAMS = u32(THREADS / min(FEWEST_LANES, 16));
// In a team's word for a digit, the high half counts keys, and the low half has a bit for each lane that now holds one.
const ONE_KEY = 0x10000u;

var<storage, read> keys: array<u32>;
var<storage, read> values: array<u32>;
var<storage, read> ranks: array<u32>;
var<storage, read_write> keys_out: array<u32>;
var<storage, read_write> values_out: array<u32>;

// First the teams' words, then the keys in order, then the values.
var<workgroup> room: array<atomic<u32>, max(BLOCK, DIGITS * select(MOST_TEAMS, 1u, RANKED))>;
// By digit: its keys in the block, and what takes a key from its place in the block to its place in the array.
var<workgroup> sizes: array<u32, DIGITS>;
var<workgroup> destinations: array<u32, DIGITS>;

var<private> held: array<u32, KEYS_PER_THREAD>;
// The place of each key, among its team's equals and then in the block. Two share a word, which saves registers.
var<private> places: array<u32, KEYS_PER_THREAD / 2>;

fn digit_of(key: u32) -> u32 {
    return (ordered_key(key) >> job.shift) & (DIGITS - 1u);
}

fn team_size(lane: Lane) -> u32 {
    return select(min(lanes(lane), 16u), 16u, FEWEST_LANES >= 16);
}

// Where this invocation's team has its words.
fn first_word(lane: Lane) -> u32 {
    return select(rank(lane) / team_size(lane) * DIGITS, 0u, RANKED);
}

// Where this invocation's first key is. The others follow a team's size apart.
fn first_key(block: u32, lane: Lane) -> u32 {
    let member = rank(lane) % team_size(lane);
    return block * BLOCK + (rank(lane) - member) * KEYS_PER_THREAD + member;
}

fn sync_lanes() {
    {{ "subgroupBarrier" if has_subgroup_barrier else "workgroupBarrier" }}();
}

#set index_of = "first_key(block, lane) + %du * team_size(lane)"
#set exists = "(whole || " ~ index_of ~ " < job.count)"
#macro place(k)
extractBits(places[{{ k // 2 }}], {{ k % 2 * 16 }}u, 16u)
#endmacro

fn rank_block(block: u32, whole: bool, thread: Thread, lane: Lane) {
    // Missing keys sort to the end of the block and are never written.
#for k in range(KEYS_PER_THREAD)
    held[{{ k }}] = select(LAST_BITS, keys[{{ index_of | format(k) }}], {{ exists | format(k) }});
#endfor
    workgroupBarrier();
#if RANKED
#for k in range(0, KEYS_PER_THREAD, 2)
    places[{{ k // 2 }}] = select(0u, ranks[{{ index_of | format(k) }}], {{ exists | format(k) }})
        | (ranks[{{ index_of | format(k + 1) }}] << 16u);
#endfor
    for (var digit = thread.local; digit < DIGITS; digit += THREADS) {
        atomicStore(&room[digit], size_given(block, digit) * ONE_KEY);
    }
#else
    for (var word = 0u; word < DIGITS / team_size(lane); word++) {
        atomicStore(&room[word * THREADS + thread.local], 0u);
    }
    workgroupBarrier();
    let member = rank(lane) % team_size(lane);
#for k in range(KEYS_PER_THREAD)
    {
        let word = first_word(lane) + digit_of(held[{{ k }}]);
        atomicAdd(&room[word], ONE_KEY + (1u << member));
        sync_lanes();
        let found = atomicLoad(&room[word]);
        sync_lanes();
        atomicStore(&room[word], found & 0xffff0000u);
        sync_lanes();
        let place = found / ONE_KEY - countOneBits(found % ONE_KEY >> member);
        places[{{ k // 2 }}] {{ "+= place << 16u" if k % 2 else "= place" }};
    }
#endfor
#endif
    workgroupBarrier();
}

fn order_block(block: u32, whole: bool, lane: Lane) {
    // Each team's counts become its first places in the block.
    let teams = select(THREADS / team_size(lane), 1u, RANKED);
    var in_block = 0u;
    for (var first = 0u; first < DIGITS; first += THREADS) {
        let digit = first + rank(lane);
        var size = 0u;
        if digit < DIGITS {
            for (var team = 0u; team < teams; team++) {
                size += atomicLoad(&room[team * DIGITS + digit]) / ONE_KEY;
            }
            announce(block, digit, size);
        }
        let sums = workgroup_scan(lane, size);
        var place = in_block + sums.before;
        if digit < DIGITS {
            sizes[digit] = size;
            destinations[digit] = 0u - place;
            for (var team = 0u; team < teams; team++) {
                let count = atomicLoad(&room[team * DIGITS + digit]) / ONE_KEY;
                atomicStore(&room[team * DIGITS + digit], place);
                place += count;
            }
        }
        in_block += sums.total;
    }
    workgroupBarrier();
#for k in range(KEYS_PER_THREAD)
    places[{{ k // 2 }}] += atomicLoad(&room[first_word(lane) + digit_of(held[{{ k }}])]) << {{ k % 2 * 16 }}u;
#endfor
    workgroupBarrier();
#for k in range(KEYS_PER_THREAD)
    if !RANKED || {{ exists | format(k) }} {
        atomicStore(&room[{{ place(k) | trim }}], held[{{ k }}]);
    }
#endfor
#if PAIRS
    // The values arrive while the destinations are found.
#for k in range(KEYS_PER_THREAD)
    held[{{ k }}] = values[{{ index_of | format(k) }}];
#endfor
#endif
}

fn write_block(block: u32, whole: bool, thread: Thread, lane: Lane) {
    let present = job.count - block * BLOCK;
    // The digits of the keys that this invocation writes, four in a word.
    var digits: array<u32, KEYS_PER_THREAD / 4>;
#for k in range(KEYS_PER_THREAD)
    {
        let place = {{ k }}u * THREADS + thread.local;
        let key = atomicLoad(&room[place]);
        digits[{{ k // 4 }}] |= digit_of(key) << {{ k % 4 * 8 }}u;
        if whole || place < present {
            keys_out[destinations[digit_of(key)] + place] = key;
        }
    }
#endfor
#if PAIRS
    workgroupBarrier();
#for k in range(KEYS_PER_THREAD)
    if {{ exists | format(k) }} {
        atomicStore(&room[{{ place(k) | trim }}], held[{{ k }}]);
    }
#endfor
    workgroupBarrier();
#for k in range(KEYS_PER_THREAD)
    {
        let place = {{ k }}u * THREADS + thread.local;
        if whole || place < present {
            let digit = extractBits(digits[{{ k // 4 }}], {{ k % 4 * 8 }}u, 8u);
            values_out[destinations[digit] + place] = atomicLoad(&room[place]);
        }
    }
#endfor
#endif
}
