// Matrix products and nothing else: operands and sums stay in registers.
const THREADS = 128u;
const QUADS_IN_TILE = u32(TILE * TILE) / 4u;

struct Job {
    rounds: u32,
}

var<immediate> job: Job;
var<storage, read_write> sink: array<vec4<f32>>;

{{ tile_array("operands", "f16", "QUADS_IN_TILE * TILES") }}
{{ tile_array("results", "f32", "QUADS_IN_TILE * TILES") }}

@compute @workgroup_size(THREADS)
fn multiply(thread: Thread) {
    join_team(thread);
    for (var quad = thread.local; quad < QUADS_IN_TILE * TILES; quad += THREADS) {
        set_operands(quad, vec4(Half(quad % 3u) - 1.0));
    }
    workgroupBarrier();
    let left = left_in_operands(0u, TILE / 4u);
#for k in range(TILES)
    let right{{ k }} = right_in_operands({{ k }}u * QUADS_IN_TILE, TILE / 4u);
    var sum{{ k }} = Sums();
#endfor
    for (var round = 0u; round < job.rounds; round++) {
#for k in range(TILES)
        sum{{ k }} = multiply_add(left, right{{ k }}, sum{{ k }});
#endfor
    }
    // Every team stores the same values.
#for k in range(TILES)
    store_in_results({{ k }}u * QUADS_IN_TILE, TILE / 4u, sum{{ k }});
#endfor
    workgroupBarrier();
    sink[thread_index(thread, THREADS)] = results_at(thread.local * 5u % (QUADS_IN_TILE * TILES));
}
