// One workgroup for each row, from the top of the halo.
#include "patterns/stencil/lattice.wgsl"

const THREADS = 64;

// The row's non-zero cells, and the live cells in it and in its halo.
var<storage, read_write> row_totals: array<vec2<u32>>;

var<workgroup> parts: array<vec2<u32>, THREADS>;

@compute @workgroup_size(THREADS)
fn count_rows(thread: Thread) {
    let row = i32(group_index(thread)) - lattice.margin;
    if row >= lattice.size.y + lattice.margin {
        return;
    }
    let halo = lattice.margin / 32;
    var sum = vec2(0u);
    for (var word = i32(thread.local) - halo; word < lattice.words + halo; word += THREADS) {
        let index = word_index(word, row);
        let inside = select(0u, within_width(32 * word), row >= 0 && row < lattice.size.y);
        sum += countOneBits(vec2((cells[index] | dying_cells(index)) & inside, cells[index]));
    }
    parts[thread.local] = sum;
    workgroupBarrier();
    if thread.local == 0u {
        for (var other = 1; other < THREADS; other++) {
            sum += parts[other];
        }
        row_totals[row + lattice.margin] = sum;
    }
}
