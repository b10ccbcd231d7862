// The bitmaps of a round, a bit for each vertex. A backend's `gather` sets, in `touched`, at least the open vertices
// that have an in-neighbour in `frontier`, and nothing that has none.

// What one round reached. Three are kept, by round: one being read, one being added up, one being cleared.
struct Tally {
    vertices: {{ "atomic<u32>" if settling else "u32" }},
    edges: {{ "atomic<u32>" if settling else "u32" }},
    // The edges of the vertices that were open before this round.
    open_edges: {{ "atomic<u32>" if settling else "u32" }},
    // The last round that reached anything. Only the first tally's is used.
    last_round: u32,
}

#set access = "read_write" if settling else "read"
// Counted from 1.
var<immediate> round_number: u32;
var<uniform> vertex_count: u32;
var<storage, {{ access }}> tallies: array<Tally, 3>;
var<storage, {{ access }}> frontier: array<u32>;
var<storage, {{ access }}> open: array<u32>;
var<storage, read_write> touched: array<atomic<u32>>;

#if not settling
fn last_tally() -> Tally {
    return tallies[(round_number - 1u) % 3u];
}

fn in_frontier(vertex: u32) -> bool {
    return ((frontier[vertex / 32u] >> (vertex % 32u)) & 1u) != 0u;
}

fn can_be_reached(vertex: u32) -> bool {
    return ((open[vertex / 32u] >> (vertex % 32u)) & 1u) != 0u;
}

fn touch(vertex: u32) {
    atomicOr(&touched[vertex / 32u], 1u << (vertex % 32u));
}
#endif
