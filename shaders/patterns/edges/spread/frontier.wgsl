// The bitmaps of a round, with a bit for each lane of each vertex.
//
// In a search, the parts set in `touched` the open bits that an in-neighbour has in `frontier`. Otherwise they `offer`
// each vertex what its in-neighbours in the frontier hold.

// What one round reached. Three are kept, by round: one being read, one being added up, one being cleared.
struct Tally {
    vertices: {{ "atomic<u32>" if settling else "u32" }},
    edges: {{ "atomic<u32>" if settling else "u32" }},
    // The edges of the vertices that are still open.
    open_edges: {{ "atomic<u32>" if settling else "u32" }},
    // The last round that reached anything. Only the first tally's is used.
    last_round: u32,
}

const ALL_LANES = (1u << LANES) - 1u;
const PER_WORD = 32u / LANES;

#set access = "read_write" if settling else "read"

struct Job {
    // Counted from 1.
    round: u32,
    // Of a search that starts again.
    source: u32,
}

var<immediate> job: Job;
var<uniform> vertex_count: u32;
var<storage, {{ access }}> tallies: array<Tally, 3>;
var<storage, {{ access }}> frontier: array<u32>;
var<storage, {{ access }}> open: array<u32>;
var<storage, {{ access }}> values: array<u32>;
var<storage, read_write> touched: array<atomic<u32>>;
var<storage, read_write> offers: array<atomic<u32>>;

fn active_lanes(vertex: u32) -> u32 {
    return (frontier[vertex / PER_WORD] >> (vertex % PER_WORD * LANES)) & ALL_LANES;
}

fn open_lanes(vertex: u32) -> u32 {
    return (open[vertex / PER_WORD] >> (vertex % PER_WORD * LANES)) & ALL_LANES;
}

fn touch(vertex: u32, reached: u32) {
    if reached != 0u {
        atomicOr(&touched[vertex / PER_WORD], reached << (vertex % PER_WORD * LANES));
    }
}

#if not settling
fn last_tally() -> Tally {
    return tallies[(job.round - 1u) % 3u];
}

// Whether the frontier has so many edges that the open vertices had better pull.
fn is_thick(tally: Tally) -> bool {
    return tally.edges > (tally.open_edges + vertex_count) / PULL_SHARE;
}

// Loads of one word are merged and atomics on it are not, and the hubs share a few words.
fn untouched(vertex: u32, reached: u32) -> u32 {
    if reached == 0u {
        return 0u;
    }
    return reached & ~(atomicLoad(&touched[vertex / PER_WORD]) >> (vertex % PER_WORD * LANES));
}

// What a vertex holds, at the far end of an edge.
fn along(vertex: u32, weight: f32) -> u32 {
    return {{ "bitcast<u32>(bitcast<f32>(values[vertex]) + weight)" if spread == "distances" else "values[vertex]" }};
}

fn offer(vertex: u32, value: u32) {
    if value < values[vertex] && value < atomicLoad(&offers[vertex]) && value < atomicMin(&offers[vertex], value) {
        touch(vertex, 1u);
    }
}
#endif
