// A vote in a workgroup of any size.

var<workgroup> united: atomic<u32>;

// The bits that are set in any invocation. Every invocation must call it, and it is also a barrier.
fn bits_in_workgroup(bits: u32) -> u32 {
    workgroupBarrier();
    atomicStore(&united, 0u);
    workgroupBarrier();
    atomicOr(&united, bits);
    workgroupBarrier();
    return atomicLoad(&united);
}
