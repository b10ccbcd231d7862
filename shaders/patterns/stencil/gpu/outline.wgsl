// Any convex neighbourhood in O(r) operations for 32 cells.
//
// Each thread runs down one word of a strip and keeps the running count: with each row, the lower outline of the
// neighbourhood enters and the upper one leaves. Both go through carry-save adders, two operations a bit. A leaving
// cell is added as its complement, and the constant by which that overshoots is taken off again.
#include "patterns/stencil/gpu/sliced.wgsl"
#include "patterns/stencil/work.wgsl"
#set planes = bits(SUPPORT)
#set side = 2 * RADIUS + 1

struct Job {
    strip_rows: i32,
}

var<immediate> job: Job;

// Moves the count for the word at `index` down onto its row. Rows more than `known` above that one count as dead.
fn slide(count: ptr<function, Count>, index: u32, known: i32) {
#for plane in range(planes)
    var sum{{ plane }} = (*count)[{{ plane }}];
    var waiting{{ plane }} = 0u;
#endfor
    var carry: u32;
#for column in range(side)
    carry = absorb(&sum0, outline_cells(index, {{ column - RADIUS }}, {{ reach[column] }}, known),
        ~outline_cells(index, {{ column - RADIUS }}, {{ -1 - reach[column] }}, known));
    // Carries pair up as in a binary counter: each waits on its plane for the next.
#for plane in range(1, planes)
#if column // 2 ** (plane - 1) % 2
    carry = absorb(&sum{{ plane }}, waiting{{ plane }}, carry);
    waiting{{ plane }} = 0u;
#else
    waiting{{ plane }} = carry;
#break
#endif
#endfor
#endfor
#for term in ["waiting", "correction"]
    carry = 0u;
#for plane in range(planes)
#set correction = "0xffffffffu" if (2 ** planes - side) // 2 ** plane % 2 else "0u"
    carry = absorb(&sum{{ plane }}, {{ correction if term == "correction" else term ~ plane }}, carry);
#endfor
#endfor
#for plane in range(planes)
    (*count)[{{ plane }}] = sum{{ plane }};
#endfor
}

fn outline_cells(index: u32, dx: i32, dy: i32, known: i32) -> u32 {
    return select(0u, live_cells(index + u32(dy * lattice.pitch), dx), dy >= -known);
}

@compute @workgroup_size(THREADS)
fn sweep(thread: Thread) {
    let corner = block_corner(thread_index(thread, THREADS), vec2(32u, u32(job.strip_rows)));
    let rows = min(job.strip_rows, lattice.size.y - corner.y);
    if rows <= 0 || corner.x >= lattice.size.x {
        return;
    }
    let pitch = u32(lattice.pitch);
    var index = word_index(corner.x / 32, corner.y) - 2u * RADIUS * pitch;
    var count = Count();
    for (var row = -2 * RADIUS; row <= 0; row++) {
        slide(&count, index, row + RADIUS);
        index += pitch;
    }
    commit_count(index - pitch, count);
    for (var row = 1; row < rows; row++) {
        slide(&count, index, RADIUS + 1);
        commit_count(index, count);
        index += pitch;
    }
}
