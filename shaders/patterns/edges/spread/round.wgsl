// `begin` takes in the canonical state, `settle` ends a round, and `put_back` gives the state out again. In each, an
// invocation takes one word of the bitmaps.
#set settling = true
#include "patterns/edges/spread/frontier.wgsl"
#include "gpu/workgroup_vote.wgsl"

const THREADS = 64u;
const UNREACHED = 0xffffffffu;

var<storage, read> order: array<u32>;
var<storage, read> places: array<u32>;
var<storage, read> outgoing_starts: array<u32>;
var<storage, read_write> canonical: array<u32>;
var<storage, read_write> canonical_active: array<u32>;
var<storage, read_write> hooks: array<atomic<u32>>;

// The edges of the vertices that have any of these bits of a word.
fn edges_of(word: u32, bits: u32) -> u32 {
    var edges = 0u;
    if bits != 0u {
        // All at once, so that the loads overlap.
#for place in range(32 // LANES + 1)
        let start{{ place }} = outgoing_starts[min(word * PER_WORD + {{ place }}u, vertex_count)];
#endfor
#for place in range(32 // LANES)
        edges +=
            select(0u, start{{ place + 1 }} - start{{ place }}, (bits & (ALL_LANES << {{ place * LANES }}u)) != 0u);
#endfor
    }
    return edges;
}

fn add_to_tally(lane: Lane, tally: vec3<u32>) {
    let sums = subgroupAdd(tally);
    if lane.index == 0u && any(sums != vec3(0u)) {
        atomicAdd(&tallies[job.round % 3u].vertices, sums.x);
        atomicAdd(&tallies[job.round % 3u].edges, sums.y);
        atomicAdd(&tallies[job.round % 3u].open_edges, sums.z);
        tallies[0].last_round = job.round;
    }
}

fn values_in(word: u32) -> u32 {
    return min(32u, vertex_count * LANES - min(32u * word, vertex_count * LANES));
}

@compute @workgroup_size(THREADS)
fn begin(thread: Thread, lane: Lane) {
    let word = thread_index(thread, THREADS);
    var still_open = 0u;
    var active_now = 0u;
    for (var k = 0u; k < values_in(word); k++) {
        let at = 32u * word + k;
        let source = order[at / LANES] * LANES + at % LANES;
        values[at] = canonical[source];
        active_now |= ((canonical_active[source / 32u] >> (source % 32u)) & 1u) << k;
#if spread == "levels"
        still_open |= u32(canonical[source] == UNREACHED) << k;
#else
        atomicStore(&offers[at], canonical[source]);
#endif
#if spread == "labels"
        atomicStore(&hooks[at], canonical[source]);
#endif
    }
    if values_in(word) > 0u {
        open[word] = still_open;
        frontier[word] = active_now;
    }
    tallies[0].last_round = job.round;
    add_to_tally(lane, vec3(countOneBits(active_now), edges_of(word, active_now), edges_of(word, still_open)));
}

// Starts a search with one lane again, from `job.source`. An invocation takes eight vertices.
@compute @workgroup_size(256)
fn restart(thread: Thread) {
    let at = thread_index(thread, 256u);
    for (var turn = 0u; turn < 8u; turn++) {
        let vertex = (8u * group_index(thread) + turn) * 256u + thread.local;
        if vertex < vertex_count {
            values[vertex] = select(UNREACHED, 0u, vertex == job.source);
        }
    }
    if at < div_ceil(vertex_count, 32u) {
        let source = select(0u, 1u << (job.source % 32u), at == job.source / 32u);
        frontier[at] = source;
        open[at] = (0xffffffffu >> (32u - values_in(at))) & ~source;
    }
    if at < 3u {
        let edges = outgoing_starts[job.source + 1u] - outgoing_starts[job.source];
        atomicStore(&tallies[at].vertices, u32(at == 0u));
        atomicStore(&tallies[at].edges, u32(at == 0u) * edges);
        atomicStore(&tallies[at].open_edges, u32(at == 0u) * (outgoing_starts[vertex_count] - edges));
        tallies[at].last_round = 0u;
    }
}

fn lower(vertex: u32, label: u32) {
    if label < atomicLoad(&hooks[vertex]) {
        atomicMin(&hooks[vertex], label);
        touch(vertex, 1u);
    }
}

// Each vertex takes its label's label, and tells its label what it has heard, so that long chains shrink by half in
// each round. After Zhang, Azad and Hu's FastSV (2020). An invocation takes one vertex.
@compute @workgroup_size(256)
fn hook(thread: Thread) {
    let vertex = thread_index(thread, 256u);
    if vertex < vertex_count {
        let parent = places[values[vertex]];
        let heard = atomicLoad(&offers[vertex]);
        lower(vertex, min(heard, values[parent]));
        if heard < values[vertex] {
            lower(parent, heard);
        }
    }
}

var<workgroup> reached_words: array<u32, THREADS>;

fn take_new_value(at: u32) {
#if spread == "levels"
    values[at] = job.round;
#elif spread == "distances"
    values[at] = atomicLoad(&offers[at]);
#else
    values[at] = atomicLoad(&hooks[at]);
    atomicStore(&offers[at], values[at]);
#endif
}

// Neighbouring invocations take neighbouring values of the workgroup's words, so that they read and write together. Where
// a vertex has one lane, this returns the edges of those that were reached.
fn take_new_values(thread: Thread) -> u32 {
    let first = 32u * THREADS * group_index(thread) + thread.local;
    var reached = 0u;
    var edges = 0u;
#for turn in range(32)
    {
        let bit = (reached_words[({{ turn }}u * THREADS + thread.local) / 32u] >> (thread.local % 32u)) & 1u;
        reached |= bit << {{ turn }}u;
#if LANES == 1
        let vertex = min(first + {{ turn }}u * THREADS, vertex_count - 1u);
        edges += bit * (outgoing_starts[vertex + 1u] - outgoing_starts[vertex]);
#endif
    }
#endfor
#for turn in range(32)
    if (reached & {{ 2 ** turn }}u) != 0u {
        take_new_value(first + {{ turn }}u * THREADS);
    }
#endfor
    return edges;
}

@compute @workgroup_size(THREADS)
fn settle(thread: Thread, lane: Lane) {
    let word = thread_index(thread, THREADS);
    if word == 0u {
        atomicAdd(&tallies[job.round % 3u].open_edges, atomicLoad(&tallies[(job.round - 1u) % 3u].open_edges));
        let coming = (job.round + 1u) % 3u;
        atomicStore(&tallies[coming].vertices, 0u);
        atomicStore(&tallies[coming].edges, 0u);
        atomicStore(&tallies[coming].open_edges, 0u);
    }
    var reached = 0u;
    var was_open = 0u;
    if values_in(word) > 0u {
        was_open = open[word];
        reached = atomicExchange(&touched[word], 0u){{ " & was_open" if spread == "levels" else "" }};
        frontier[word] = reached;
        open[word] = {{ "was_open & ~reached" if spread == "levels" else "0u" }};
    }
    reached_words[thread.local] = reached;
    if bits_in_workgroup(reached) == 0u {
        return;
    }
#if LANES == 1
    let edges = take_new_values(thread);
    let closed_edges = edges;
#else
    take_new_values(thread);
    let edges = edges_of(word, reached);
    let closed_edges = edges_of(word, was_open) - edges_of(word, was_open & ~reached);
#endif
    add_to_tally(lane, vec3(countOneBits(reached), edges, {{ "0u - closed_edges" if spread == "levels" else "0u" }}));
}

@compute @workgroup_size(THREADS)
fn put_back(thread: Thread) {
    let word = thread_index(thread, THREADS);
    var bits = 0u;
    for (var k = 0u; k < values_in(word); k++) {
        let at = 32u * word + k;
        let source = places[at / LANES] * LANES + at % LANES;
        canonical[at] = values[source];
        bits |= ((frontier[source / 32u] >> (source % 32u)) & 1u) << k;
    }
    if values_in(word) > 0u {
        canonical_active[word] = bits;
    }
}
