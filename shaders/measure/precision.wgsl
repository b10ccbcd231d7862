// A matrix times a vector, GRAIN rows to a workgroup. Each row is summed from left to right, in the type `numbers`.
const WORKERS = u32(max(GRAIN, MOST_LANES));

// In a row.
var<immediate> quads: u32;
var<storage, read> matrix: array<vec4<f32>>;
var<storage, read> vector: array<vec4<f32>>;
var<storage, read_write> results: array<f32>;

#if TILE is not defined
@compute @workgroup_size(WORKERS)
fn multiply(thread: Thread) {
    let row = group_index(thread) * GRAIN + thread.local % GRAIN;
    var sum = 0.0;
    for (var quad = 0u; quad < quads; quad++) {
        sum += dot(matrix[row * quads + quad], vector[quad]);
    }
    results[row] = sum;
}
#else
const ROW = u32(TILE) / 4u;
const SQUARE = ROW * TILE;

// The high halves, and then the low. Every column on the right is the vector.
var<workgroup> left: array<vec4<f16>, 2u * SQUARE>;
var<workgroup> right: array<vec4<f16>, 2u * SQUARE>;
var<workgroup> sums: array<vec4<{{ "f16" if numbers == "f16" else "f32" }}>, SQUARE>;

@compute @workgroup_size(WORKERS)
fn multiply(thread: Thread) {
    for (var top = group_index(thread) * GRAIN; top < (group_index(thread) + 1u) * GRAIN; top += TILE) {
        var sum = {{ "HalfSums" if numbers == "f16" else "Sums" }}();
        for (var first = 0u; first < quads; first += ROW) {
            workgroupBarrier();
            for (var place = thread.local; place < SQUARE; place += WORKERS) {
#for side, value in [("left", "matrix[(top + place / ROW) * quads + first + place % ROW]"),
    ("right", "vector[first + place % ROW]")]
                let {{ side }}_value = {{ value }};
                let {{ side }}_high = {{ "high_half" if numbers == "split" else "" }}({{ side }}_value);
                {{ side }}[place] = vec4<f16>({{ side }}_high);
                {{ side }}[SQUARE + place] = vec4<f16>({{ side }}_value - {{ side }}_high);
#endfor
            }
            workgroupBarrier();
#for a, b in [(0, 1), (1, 0), (0, 0)] if numbers == "split" or a == b
            sum = coopMultiplyAdd(coopLoadT<Left>(&left[{{ a }}u * SQUARE], ROW),
                coopLoad<Right>(&right[{{ b }}u * SQUARE], ROW), sum);
#endfor
        }
        let product = sum;
        coopStoreT(product, &sums[0], ROW);
        workgroupBarrier();
        if thread.local < TILE {
            results[top + thread.local] = f32(sums[thread.local * ROW].x);
        }
    }
}
#endif
