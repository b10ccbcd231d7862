// One round along compressed rows, after Beamer, Asanović and Patterson, "Direction-optimizing breadth-first search"
// (2012). While the frontier is thin its vertices push to their neighbours; once it is thick, the open vertices pull,
// each stopping when it has found all its open lanes.
//
// An invocation takes the HEAD of one row, and one in SPACING looks at a piece of the long rows. The pieces that have
// work are then taken in turn by the whole subgroup. Edges go four at a time, so that their loads overlap.
#include "patterns/edges/spread/frontier.wgsl"

struct Shape {
    // The rows and the pieces.
    push: vec2<u32>,
    pull: vec2<u32>,
    // The invocations that those need, and the workgroups that stand in for them.
    workers: u32,
    groups: u32,
}

var<uniform> shape: Shape;

#for way in (["push"] if pushes else []) + (["pull"] if pulls else [])
var<storage, read> {{ way }}_starts: array<u32>;
var<storage, read> {{ way }}_edges: array<u32>;
var<storage, read> {{ way }}_weights: array<f32>;
// The vertex and the first edge.
var<storage, read> {{ way }}_pieces: array<vec2<u32>>;

// Takes four edges `stride` apart, of which the last before `end` may repeat. Returns the lanes that a pull finds.
fn {{ way }}_along(vertex: u32, due: u32, first: u32, stride: u32, end: u32) -> u32 {
#for k in range(4)
    let edge{{ k }} = min(first + {{ k }}u * stride, end - 1u);
    let other{{ k }} = {{ way }}_edges[edge{{ k }}];
#endfor
#if spread != "levels"
#for k in range(4)
#set weight = way ~ "_weights[edge" ~ k ~ "]" if weighted else "1.0"
    if first + {{ k }}u * stride < end {
        {{ "offer(other" ~ k ~ ", along(vertex, " if way == "push" else "offer(vertex, along(other" ~ k ~ ", " }}{{ weight }}));
    }
#endfor
    return 0u;
#elif way == "push"
#for k in range(4)
    let reached{{ k }} = select(0u, due & open_lanes(other{{ k }}), first + {{ k }}u * stride < end);
#endfor
#for k in range(4)
    let new{{ k }} = untouched(other{{ k }}, reached{{ k }});
#endfor
#for k in range(4)
    touch(other{{ k }}, new{{ k }});
#endfor
    return 0u;
#else
    return due & (active_lanes(other0) | active_lanes(other1) | active_lanes(other2) | active_lanes(other3));
#endif
}

fn {{ way }}(index: u32, lane: Lane) {
#set lanes_due = "active_lanes" if way == "push" else "open_lanes"
    let counts = shape.{{ way }};
    var piece = vec4(0u);
    if index % SPACING == 0u && index / SPACING < counts.y {
        let own = {{ way }}_pieces[index / SPACING];
        if {{ lanes_due }}(own.x) != 0u {
            piece = vec4(own, min({{ way }}_starts[own.x + 1u], own.y + PIECE), {{ lanes_due }}(own.x));
#if way == "pull" and spread == "levels"
            // A row starts with its hubs, which are the likeliest finds. What they give, the head will report.
            piece.w &= ~pull_along(own.x, piece.w, pull_starts[own.x], 1u, own.y);
#endif
        }
    }
    if index < counts.x && {{ lanes_due }}(index) != 0u {
        let due = {{ lanes_due }}(index);
        let end = min({{ way }}_starts[index + 1u], {{ way }}_starts[index] + HEAD);
        var found = 0u;
        for (var edge = {{ way }}_starts[index]; edge < end && found != due; edge += 4u) {
            found |= {{ way }}_along(index, due, edge, 1u, end);
        }
        touch(index, found);
    }
    loop {
        let leader = subgroupMin(select(0xffffffffu, lane.index, piece.w != 0u));
        if leader == 0xffffffffu {
            return;
        }
        let taken = subgroupShuffle(piece, leader);
        piece.w = select(piece.w, 0u, lane.index == leader);
        var found = 0u;
        for (var first = taken.y; first < taken.z && found != taken.w; first += 4u * lanes(lane)) {
            found |= subgroupOr({{ way }}_along(taken.x, taken.w, first + lane.index, lanes(lane), taken.z));
        }
        touch(taken.x, select(0u, found, lane.index == 0u));
    }
}

#endfor
// Starting a workgroup takes longer than finding that it has no work, so each takes several turns.
@compute @workgroup_size(THREADS)
fn gather(thread: Thread, lane: Lane) {
    let tally = last_tally();
    if tally.edges == 0u {
        return;
    }
    for (var first = group_index(thread) * THREADS; first < shape.workers; first += shape.groups * THREADS) {
#if pushes and pulls
        if is_thick(tally) {
            pull(first + thread.local, lane);
            continue;
        }
#endif
        {{ "push" if pushes else "pull" }}(first + thread.local, lane);
    }
}
