// Votes in a workgroup of THREADS invocations, which is as large as the largest subgroup and at least 32.

#include "gpu/workgroup_vote.wgsl"

// The bits that are set in any invocation. Every invocation must call it.
fn bits_in_any(bits: u32) -> u32 {
#if FEWEST_LANES == MOST_LANES and MOST_LANES >= 32
    return subgroupOr(bits);
#else
    return bits_in_workgroup(bits);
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
