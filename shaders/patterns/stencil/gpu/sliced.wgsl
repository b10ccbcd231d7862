// Counts for 32 cells at once: a stack of bit planes, lowest first.
#include "patterns/stencil/rule.wgsl"

alias Count = array<u32, {{ bits(SUPPORT) }}>;

// Adds two more bits to the one at `sum`, and returns the carry.
fn absorb(sum: ptr<function, u32>, a: u32, b: u32) -> u32 {
    let c = *sum;
    *sum = a ^ b ^ c;
    return majority(a, b, c);
}

// `bound` is a constant, so each line folds to one operation.
fn at_least(count: Count, bound: u32) -> u32 {
    var enough = 0xffffffffu;
#for plane in range(bits(SUPPORT))
    enough = select(enough | count[{{ plane }}], enough & count[{{ plane }}], (bound & {{ 2 ** plane }}u) != 0u);
#endfor
    return select(enough, 0u, bound > SUPPORT);
}

fn commit_count(index: u32, count: Count) {
#for name, ranges in [("births", birth), ("survivals", survival)]
    var {{ name }} = 0u;
#for low, high in ranges
    {{ name }} |= at_least(count, {{ low }}u) & ~at_least(count, {{ high + 1 }}u);
#endfor
#endfor
    commit(index, births, survivals);
}
