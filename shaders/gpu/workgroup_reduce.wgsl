// A tree reduction across a workgroup of THREADS invocations, a power of two. The including shader defines the type
// `Reduced` and `combine(a, b)`.

var<workgroup> reduction: array<Reduced, THREADS>;

// Every invocation must call it, and every one gets the result.
fn workgroup_reduce(local: u32, value: Reduced) -> Reduced {
    reduction[local] = value;
    for (var half = u32(THREADS) / 2u; half > 0u; half /= 2u) {
        workgroupBarrier();
        if local < half {
            reduction[local] = combine(reduction[local], reduction[local + half]);
        }
    }
    workgroupBarrier();
    return reduction[0];
}
