// The rows of one tile times the transposed rows of another count the common neighbours of every pair across them.
// Only the columns that both tiles have can add anything, so the shorter list of columns is sought in the longer.
#include "patterns/edges/wedges/ends.wgsl"
#include "patterns/edges/masks.wgsl"

var<storage, read> tile_starts: array<u32>;
// The later tile, the earlier, and the later's columns that lie in the earlier.
var<storage, read> blocks: array<vec4<u32>>;

{{ tile_array("other_masks", "f16", "THREADS * MASK_ROW") }}
{{ tile_array("sums", "f32", "TILE * TILE / 4") }}

// The mask of a source among some columns, or zero.
fn mask_of(within: vec2<u32>, source: u32) -> u32 {
    var range = within;
    while range.x < range.y {
        let middle = (range.x + range.y) / 2u;
        range = select(vec2(range.x, middle), vec2(middle + 1u, range.y), columns[middle].x < source);
    }
    let found = columns[min(range.x, within.y - 1u)];
    return select(0u, found.y, found.x == source);
}

@compute @workgroup_size(THREADS)
fn gather(thread: Thread) {
    join_team(thread);
    if job.first + group_index(thread) >= job.end {
        return;
    }
    let block = blocks[job.first + group_index(thread)];
    let later = vec2(tile_starts[block.x], tile_starts[block.x + 1u]);
    let earlier = vec2(tile_starts[block.y], tile_starts[block.y + 1u]);
    let flipped = earlier.y - earlier.x < later.y - later.x;
    let shorter = select(later, earlier, flipped);
    var sum = Sums();
    for (var first = shorter.x; first < shorter.y; first += THREADS) {
        var both = vec2(0u);
        if first + thread.local < shorter.y {
            let column = columns[first + thread.local];
            both = vec2(column.y, mask_of(select(earlier, later, flipped), column.x));
        }
        if !in_any(both.y != 0u) {
            continue;
        }
        both = select(both, both.yx, flipped);
        widen(thread.local, both.x);
#for byte in range(TILE // 8)
        set_other_masks_bits(thread.local * MASK_ROW + {{ 2 * byte }}u, byte_as_halves(both.y >> {{ 8 * byte }}u));
#endfor
        workgroupBarrier();
        for (var k = 0u; k < THREADS; k += TILE) {
            let left = transposed_left_in_masks(k * MASK_ROW, MASK_ROW);
            sum = multiply_add(left, right_in_other_masks(k * MASK_ROW, MASK_ROW), sum);
        }
        workgroupBarrier();
    }
    store_in_sums(0u, TILE / 4u, sum);
    workgroupBarrier();
    if block.z + thread.local < block.w {
        let column = columns[block.z + thread.local];
        for (var rows = column.y; rows != 0u; rows &= rows - 1u) {
            let row = firstTrailingBit(rows);
            if column.x < block.x * TILE + row {
                credit(vec2(column.x, block.x * TILE + row), u32(sums_entry(row * TILE + column.x % TILE)));
            }
        }
    }
}
