// The counting rule, for 32 cells at once.
#include "patterns/stencil/lattice.wgsl"

// Writes the next state of a word, given which of its cells have a count for birth, and which for survival.
fn commit(index: u32, births: u32, survivals: u32) {
    let alive = cells[index];
    let dying = dying_cells(index);
    let stays = alive & survivals;
    next[index] = stays | (births & ~(alive | dying));

    var oldest = 0xffffffffu;
#for plane in range(1, PLANES)
    let age{{ plane }} = cells[index + {{ plane }}u * lattice.plane];
    oldest &= {{ "" if (STATES - 2) // 2 ** (plane - 1) % 2 else "~" }}age{{ plane }};
#endfor
    var carry = dying | (alive & ~stays);
#for plane in range(1, PLANES)
    next[index + {{ plane }}u * lattice.plane] = (age{{ plane }} ^ carry) & ~oldest;
    carry &= age{{ plane }};
#endfor
}
