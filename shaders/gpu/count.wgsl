// The least that a dispatch can do and still depend on the one before.

var<storage, read_write> counter: array<u32>;

@compute @workgroup_size(1)
fn count() {
    counter[0] = counter[0] + 1u;
}
