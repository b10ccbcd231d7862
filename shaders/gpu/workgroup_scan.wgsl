// Prefix sums across a workgroup of THREADS invocations, ordered by `rank`.

var<workgroup> subgroup_totals: array<u32, THREADS / FEWEST_LANES>;

fn rank(lane: Lane) -> u32 {
    return lane.subgroup * lanes(lane) + lane.index;
}

// Returns the sum over lower ranks, and the sum over all. Every invocation must call it.
fn workgroup_scan(lane: Lane, value: u32) -> vec2<u32> {
    let inclusive = subgroupInclusiveAdd(value);
    workgroupBarrier();
    if lane.index == lanes(lane) - 1u {
        subgroup_totals[lane.subgroup] = inclusive;
    }
    workgroupBarrier();
    var sums = vec2(inclusive - value, 0u);
    for (var other = 0u; other < THREADS / lanes(lane); other++) {
        let total = subgroup_totals[other];
        sums += vec2(select(0u, total, other < lane.subgroup), total);
    }
    return sums;
}
