// What the kernels for common neighbours share.

struct Job {
    // The items of this dispatch.
    first: u32,
    end: u32,
}

var<immediate> job: Job;
var<storage, read> order: array<u32>;
var<storage, read_write> canonical: array<atomic<u32>>;

fn credit(ends: vec2<u32>, count: u32) {
    if count > 0u {
        atomicAdd(&canonical[order[ends.x]], count);
        atomicAdd(&canonical[order[ends.y]], count);
    }
}

#if TEAM is defined
// The ends of an edge, the one with fewer neighbours first.
var<storage, read> pairs: array<vec2<u32>>;
var<storage, read> starts: array<u32>;
var<storage, read> edges: array<u32>;

// The first edge in a range that leads to `vertex` or beyond.
fn seek(within: vec2<u32>, vertex: u32) -> u32 {
    var range = within;
    while range.x < range.y {
        let middle = (range.x + range.y) / 2u;
        range = select(vec2(range.x, middle), vec2(middle + 1u, range.y), edges[middle] < vertex);
    }
    return range.x;
}
#endif
