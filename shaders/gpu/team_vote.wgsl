// Votes in a workgroup of THREADS invocations, which is as large as the largest subgroup and at least 32.

var<workgroup> united: atomic<u32>;

// The bits that are set in any invocation. Every invocation must call it.
fn bits_in_any(bits: u32) -> u32 {
#if FEWEST_LANES == MOST_LANES and MOST_LANES >= 32
    return subgroupOr(bits);
#else
    workgroupBarrier();
    atomicStore(&united, 0u);
    workgroupBarrier();
    atomicOr(&united, bits);
    workgroupBarrier();
    return atomicLoad(&united);
#endif
}

// Whether the test holds in any invocation. Every invocation must call it.
fn in_any(test: bool) -> bool {
#if FEWEST_LANES == MOST_LANES and MOST_LANES >= 32
    return subgroupAny(test);
#else
    return bits_in_any(u32(test)) != 0u;
#endif
}
