// Fills everything around the cells of `next`, the spare bits of each row's last word included, with what lies
// beyond the edges.
#set by_word = true
#include "patterns/stencil/lattice.wgsl"

const THREADS = 128u;

fn wrapped(value: i32, period: i32) -> i32 {
    // Unsigned, because drivers disagree on the remainder of a negative number.
    return i32(u32(value + period * lattice.margin) % u32(period));
}

#if not FIELD
// The 32 cells from `x` on, of a row that repeats.
fn wrapped_word(row: i32, x: i32) -> u32 {
    var word = 0u;
    var at = wrapped(x, lattice.size.x);
    for (var filled = 0u; filled < 32u;) {
        let taken = min(32 - (at & 31), lattice.size.x - at);
        word |= extractBits(next[word_index(at >> 5u, row)], u32(at & 31), u32(taken)) << filled;
        filled += u32(taken);
        at = select(at + taken, 0, at + taken == lattice.size.x);
    }
    return word;
}
#endif

@compute @workgroup_size(THREADS)
fn refresh(thread: Thread) {
    // First the words beside every row, with its last; then the rest of the rows above and below.
    let beside = 2 * lattice.halo + 1;
    let rows = lattice.size.y + 2 * lattice.margin;
    var item = i32(thread_index(thread, THREADS));
    var at = vec2(item % beside - lattice.halo, item / beside - lattice.margin);
    at.x += select(0, lattice.words - 1, at.x >= 0);
    if item >= beside * rows {
        item -= beside * rows;
        if item >= 2 * lattice.margin * (lattice.words - 1) {
            return;
        }
        at = vec2(item % (lattice.words - 1), item / (lattice.words - 1) - lattice.margin);
        at.y += select(0, lattice.size.y, at.y >= 0);
    }

    let index = word_index(at.x, at.y);
    let row = wrapped(at.y, lattice.size.y);
#if FIELD
    let column = wrapped(at.x, lattice.size.x);
    for (var plane = 0u; plane < PLANES * lattice.plane; plane += lattice.plane) {
        next[index + plane] =
            select(0u, next[word_index(column, row) + plane], PERIODIC || all(at == vec2(column, row)));
    }
#elif PERIODIC
    next[index] = wrapped_word(row, 32 * at.x);
#else
    next[index] = next[index] & select(0u, within_width(32 * at.x), at.y == row);
#endif
}
