// A matrix times a vector, GRAIN rows to a workgroup. Each row is summed from left to right, in the type `numbers`.
const WORKERS = u32(max(GRAIN, MOST_LANES));

struct Job {
    // In a row.
    quads: u32,
}

var<immediate> job: Job;
var<storage, read> matrix: array<vec4<f32>>;
var<storage, read> vector: array<vec4<f32>>;
var<storage, read_write> results: array<f32>;

#if TILE is not defined
@compute @workgroup_size(WORKERS)
fn multiply(thread: Thread) {
    let row = group_index(thread) * GRAIN + thread.local % GRAIN;
    var sum = 0.0;
    for (var quad = 0u; quad < job.quads; quad++) {
        sum += dot(matrix[row * job.quads + quad], vector[quad]);
    }
    results[row] = sum;
}
#else
const ROW = u32(TILE) / 4u;
const SQUARE = ROW * TILE;

// The high halves, and then the low. Every column on the right is the vector.
{{ tile_array("lefts", "f16", "2u * SQUARE") }}
{{ tile_array("rights", "f16", "2u * SQUARE") }}
{{ tile_array("sums", "f16" if numbers == "f16" else "f32", "SQUARE") }}

@compute @workgroup_size(WORKERS)
fn multiply(thread: Thread) {
    join_team(thread);
    for (var top = group_index(thread) * GRAIN; top < (group_index(thread) + 1u) * GRAIN; top += TILE) {
        var sum = {{ "HalfSums" if numbers == "f16" else "Sums" }}();
        for (var first = 0u; first < job.quads; first += ROW) {
            workgroupBarrier();
            for (var place = thread.local; place < SQUARE; place += WORKERS) {
#for side, value in [("left", "matrix[(top + place / ROW) * job.quads + first + place % ROW]"),
    ("right", "vector[first + place % ROW]")]
                let {{ side }}_value = {{ value }};
                let {{ side }}_high = {{ "high_half" if numbers == "split" else "" }}({{ side }}_value);
                set_{{ side }}s(place, vec4<Half>({{ side }}_high));
                set_{{ side }}s(SQUARE + place, vec4<Half>({{ side }}_value - {{ side }}_high));
#endfor
            }
            workgroupBarrier();
#for a, b in [(0, 1), (1, 0), (0, 0)] if numbers == "split" or a == b
            sum = multiply_add{{ "_halves" if numbers == "f16" else "" }}(left_in_lefts({{ a }}u * SQUARE, ROW),
                transposed_right_in_rights({{ b }}u * SQUARE, ROW), sum);
#endfor
        }
        store_in_sums(0u, ROW, sum);
        workgroupBarrier();
        if thread.local < TILE {
            results[top + thread.local] = f32(sums_at(thread.local * ROW).x);
        }
    }
}
#endif
