// `begin` derives the open vertices from the values; `settle` ends a round. Each invocation takes 32 vertices.
#set settling = true
#include "patterns/edges/frontier.wgsl"

{{ rule }}

const THREADS = 128u;

var<storage, read_write> values: array<u32>;
#if COUNT_EDGES
var<storage, read> starts: array<u32>;
#endif

fn edges_of(word: u32, members: u32) -> u32 {
    var edges = 0u;
#if COUNT_EDGES
    for (var left = members; left != 0u; left &= left - 1u) {
        let vertex = 32u * word + firstTrailingBit(left);
        edges += starts[vertex + 1u] - starts[vertex];
    }
#endif
    return edges;
}

fn add_to_tally(lane: Lane, word: u32, reached_now: u32, open_before: u32) {
    let sums = subgroupAdd(vec3(countOneBits(reached_now), edges_of(word, reached_now), edges_of(word, open_before)));
    if lane.index == 0u && any(sums != vec3(0u)) {
        atomicAdd(&tallies[round_number % 3u].vertices, sums.x);
        atomicAdd(&tallies[round_number % 3u].edges, sums.y);
        atomicAdd(&tallies[round_number % 3u].open_edges, sums.z);
        tallies[0].last_round = round_number;
    }
}

@compute @workgroup_size(THREADS)
fn begin(thread: Thread, lane: Lane) {
    let word = thread_index(thread, THREADS);
    var still_open = 0u;
    var active_now = 0u;
    if 32u * word < vertex_count {
        for (var k = 0u; k < min(32u, vertex_count - 32u * word); k++) {
            still_open |= u32(is_open(values[32u * word + k])) << k;
        }
        open[word] = still_open;
        active_now = frontier[word];
    }
    tallies[0].last_round = round_number;
    add_to_tally(lane, word, active_now, still_open | active_now);
}

@compute @workgroup_size(THREADS)
fn settle(thread: Thread, lane: Lane) {
    let word = thread_index(thread, THREADS);
    if word == 0u {
        let last = (round_number - 1u) % 3u;
        let open_edges = atomicLoad(&tallies[last].open_edges) - atomicLoad(&tallies[last].edges);
        atomicAdd(&tallies[round_number % 3u].open_edges, open_edges);
        let coming = (round_number + 1u) % 3u;
        atomicStore(&tallies[coming].vertices, 0u);
        atomicStore(&tallies[coming].edges, 0u);
        atomicStore(&tallies[coming].open_edges, 0u);
    }
    var reached_now = 0u;
    if 32u * word < vertex_count {
        reached_now = atomicExchange(&touched[word], 0u) & open[word];
        frontier[word] = reached_now;
        open[word] = open[word] & ~reached_now;
        for (var left = reached_now; left != 0u; left &= left - 1u) {
            let vertex = 32u * word + firstTrailingBit(left);
            values[vertex] = reached(values[vertex], round_number);
        }
    }
    add_to_tally(lane, word, reached_now, 0u);
}
