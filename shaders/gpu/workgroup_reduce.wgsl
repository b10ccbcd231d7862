// A tree reduction across a workgroup of THREADS invocations, a power of two. The including shader defines the type
// `Reduced` and `combine(a, b)`. If it sets `kept`, so many interleaved results are kept apart.

var<workgroup> reduction: array<Reduced, THREADS>;

// Every invocation must call it, and every one gets the result.
fn workgroup_reduce(local: u32, value: Reduced) -> Reduced {
    reduction[local] = value;
    for (var half = u32(THREADS) / 2u; half >= {{ kept | default("1u") }}; half /= 2u) {
        workgroupBarrier();
        if local < half {
            reduction[local] = combine(reduction[local], reduction[local + half]);
        }
    }
    workgroupBarrier();
    return reduction[local % {{ kept | default("1u") }}];
}
