// Matrix products and nothing else: operands and sums stay in registers.
const THREADS = 128u;
const QUADS_IN_TILE = u32(TILE * TILE) / 4u;

var<immediate> rounds: u32;
var<storage, read_write> sink: array<vec4<f32>>;

var<workgroup> operands: array<vec4<f16>, QUADS_IN_TILE * TILES>;
var<workgroup> results: array<vec4<f32>, QUADS_IN_TILE * TILES>;

@compute @workgroup_size(THREADS)
fn multiply(thread: Thread) {
    for (var quad = thread.local; quad < QUADS_IN_TILE * TILES; quad += THREADS) {
        operands[quad] = vec4(f16(quad % 3u) - 1.0);
    }
    workgroupBarrier();
    let left = coopLoadT<Left>(&operands[0], TILE / 4u);
#for k in range(TILES)
    let right{{ k }} = coopLoadT<Right>(&operands[{{ k }}u * QUADS_IN_TILE], TILE / 4u);
    var sum{{ k }} = Sums();
#endfor
    for (var round = 0u; round < rounds; round++) {
#for k in range(TILES)
        sum{{ k }} = coopMultiplyAdd(left, right{{ k }}, sum{{ k }});
#endfor
    }
    // Every subgroup stores the same values.
#for k in range(TILES)
    let product{{ k }} = sum{{ k }};
    coopStoreT(product{{ k }}, &results[{{ k }}u * QUADS_IN_TILE], TILE / 4u);
#endfor
    workgroupBarrier();
    sink[thread_index(thread, THREADS)] = results[thread.local * 5u % (QUADS_IN_TILE * TILES)];
}
