// Prefix sums across a workgroup of THREADS invocations, ordered by `rank`. The including shader defines the scalar or
// vector type `Scanned`.

struct Prefix {
    // Over lower ranks, and over all.
    before: Scanned,
    total: Scanned,
}

var<workgroup> subgroup_totals: array<Scanned, THREADS / FEWEST_LANES>;

fn rank(lane: Lane) -> u32 {
    return lane.subgroup * lanes(lane) + lane.index;
}

// Every invocation must call it.
fn workgroup_scan(lane: Lane, value: Scanned) -> Prefix {
    var sums = Prefix(subgroupExclusiveAdd(value), Scanned());
    workgroupBarrier();
    if lane.index == lanes(lane) - 1u {
        subgroup_totals[lane.subgroup] = sums.before + value;
    }
    workgroupBarrier();
    for (var other = 0u; other < THREADS / lanes(lane); other++) {
        sums.before += select(Scanned(), subgroup_totals[other], other < lane.subgroup);
        sums.total += subgroup_totals[other];
    }
    return sums;
}
