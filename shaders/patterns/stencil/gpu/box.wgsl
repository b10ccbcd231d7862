// A box neighbourhood in O(log² r) operations for 32 cells.
//
// Each lane runs down one word of a strip and keeps the sum of each column: a row enters, a row leaves. Across, sums
// of w columns are added to themselves shifted by w, with the shifted bits borrowed from the lanes to the right. The
// last LENT lanes of a subgroup only lend.
#include "patterns/stencil/gpu/sliced.wgsl"
#set side = 2 * RADIUS + 1

struct Job {
    strip_rows: i32,
}

var<immediate> job: Job;

fn slide(columns: ptr<function, Count>, entering: u32, leaving: u32) {
    var change = entering ^ leaving;
#for plane in range(bits(side))
    (*columns)[{{ plane }}] ^= change;
    change &= ~(*columns)[{{ plane }}] ^ leaving;
#endfor
}

// The bits that start `shift` cells further right.
#macro borrowed(plane, shift)
#set near = "subgroupShuffleDown(" ~ plane ~ ", " ~ shift // 32 ~ "u)" if shift >= 32 else plane
#if shift % 32
funnel({{ near }}, subgroupShuffleDown({{ plane }}, {{ shift // 32 + 1 }}u), {{ shift % 32 }}u)
#else
{{ near }}
#endif
#endmacro

fn across(columns: Count) -> Count {
    var sum = columns;
#for width, added in additions
    {
        var carry = 0u;
#for plane in range(bits((width + added) * side))
        {
            var own = sum[{{ plane }}];
#if plane < bits(added * side)
            let other = {{ borrowed("own" if added == width else "columns[" ~ plane ~ "]", width) | trim }};
#else
            let other = 0u;
#endif
            carry = absorb(&own, other, carry);
            sum[{{ plane }}] = own;
        }
#endfor
    }
#endfor
    return sum;
}

@compute @workgroup_size(THREADS)
fn sweep(thread: Thread, lane: Lane) {
    let owned = lanes(lane) - LENT;
    let strips_across = div_ceil(u32(lattice.words), owned);
    let strip = group_index(thread) * lane.subgroups + lane.subgroup;
    let word = i32(strip % strips_across * owned + lane.index);
    let top = i32(strip / strips_across) * job.strip_rows;
    let rows = min(job.strip_rows, lattice.size.y - top);
    if rows <= 0 {
        return;
    }
    let writes = lane.index < owned && word < lattice.words;
    let pitch = u32(lattice.pitch);

    var columns = Count();
    var index = word_index(min(word, lattice.words + LENT), top);
    for (var row = -RADIUS; row < RADIUS; row++) {
        slide(&columns, live_cells(index + u32(row) * pitch, -RADIUS), 0u);
    }
    var entering = live_cells(index + RADIUS * pitch, -RADIUS);
    var leaving = 0u;
    for (var row = 0; row < rows; row++) {
        slide(&columns, entering, leaving);
        // Fetched a row ahead, so that the arithmetic hides the wait.
        entering = live_cells(index + (RADIUS + 1u) * pitch, -RADIUS);
        leaving = live_cells(index - RADIUS * pitch, -RADIUS);
        let count = across(columns);
        if writes {
            commit_count(index, count);
        }
        index += pitch;
    }
}
