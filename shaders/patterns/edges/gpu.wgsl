// One round along compressed rows, after Beamer, Asanović and Patterson, "Direction-optimizing breadth-first search"
// (2012). While the frontier is thin its vertices push to their neighbours; once it is thick, the open vertices pull,
// each stopping at the first in-neighbour that it finds in the frontier.
//
// An invocation takes the HEAD of one row and looks at one piece of the long rows. The pieces that have work are then
// taken in turn by the whole subgroup.
#include "patterns/edges/frontier.wgsl"

// For pushing, and for pulling.
var<uniform> piece_counts: vec2<u32>;

#for way in ["push", "pull"]
var<storage, read> {{ way }}_starts: array<u32>;
var<storage, read> {{ way }}_edges: array<u32>;
// The vertex and the first edge.
var<storage, read> {{ way }}_pieces: array<vec2<u32>>;

fn {{ way }}(index: u32, lane: Lane) {
    if index < vertex_count && {{ way }}_is_due(index) {
        let first = {{ way }}_starts[index];
        let end = min({{ way }}_starts[index + 1u], first + HEAD);
        for (var edge = first; edge < end && !{{ way }}_along(index, {{ way }}_edges[edge]); edge++) {}
    }

    var piece = vec3(0u);
    if index < piece_counts[{{ loop.index0 }}] {
        let own = {{ way }}_pieces[index];
        if {{ way }}_is_due(own.x) {
            piece = vec3(own, min({{ way }}_starts[own.x + 1u], own.y + PIECE));
        }
    }
    loop {
        let leader = subgroupMin(select(0xffffffffu, lane.index, piece.z != 0u));
        if leader == 0xffffffffu {
            return;
        }
        let taken = subgroupShuffle(piece, leader);
        piece.z = select(piece.z, 0u, lane.index == leader);
        for (var first = taken.y; first < taken.z; first += lanes(lane)) {
            let edge = first + lane.index;
            if subgroupAny(edge < taken.z && {{ way }}_along(taken.x, {{ way }}_edges[edge])) {
                break;
            }
        }
    }
}

#endfor
fn push_is_due(vertex: u32) -> bool {
    return in_frontier(vertex);
}

fn pull_is_due(vertex: u32) -> bool {
    return can_be_reached(vertex);
}

// These return whether the rest of the row can be skipped.
fn push_along(vertex: u32, neighbour: u32) -> bool {
    if can_be_reached(neighbour) {
        touch(neighbour);
    }
    return false;
}

fn pull_along(vertex: u32, neighbour: u32) -> bool {
    let found = in_frontier(neighbour);
    if found {
        touch(vertex);
    }
    return found;
}

@compute @workgroup_size(THREADS)
fn gather(thread: Thread, lane: Lane) {
    let tally = last_tally();
    if tally.edges > (tally.open_edges - tally.edges + vertex_count) / PULL_SHARE {
        pull(thread_index(thread, THREADS), lane);
    } else if tally.edges > 0u {
        push(thread_index(thread, THREADS), lane);
    }
}
