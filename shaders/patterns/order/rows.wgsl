// Prefix sums as a product with a triangle of ones. Each of THREADS invocations has a row of sixteen numbers, each
// given as two f16 limbs, and gets back the sixteen prefix sums of `low + weight · high` in f32.

const LIMBS_PITCH = 10u;
const PREFIXES_PITCH = 5u;

// The triangle for the low limbs, above the one for the high.
{{ tile_array("triangles", "f16", "32 * 6") }}
{{ tile_array("limbs", "f16", "THREADS * LIMBS_PITCH") }}
{{ tile_array("prefixes", "f32", "THREADS * PREFIXES_PITCH") }}

// Comes before any product.
fn prepare_triangles(thread: Thread, weight: Half) {
    join_team(thread);
    for (var item = thread.local; item < 128u; item += THREADS) {
        let row = item / 4u;
        let above = vec4(row % 16u) <= 4u * (item % 4u) + vec4(0u, 1u, 2u, 3u);
        set_triangles(6u * row + item % 4u, select(vec4<Half>(), vec4(select(1.0, weight, row >= 16u)), above));
    }
}

fn put_limbs(local: u32, quad: u32, low: vec4<f32>, high: vec4<f32>) {
    set_limbs(local * LIMBS_PITCH + quad, vec4<Half>(low));
    set_limbs(local * LIMBS_PITCH + quad + 4u, vec4<Half>(high));
}

// Every invocation must call it.
fn multiply_rows(lane: Lane) {
    const ACROSS = 16u / TILE;
    const QUADS = u32(TILE) / 4u;
    workgroupBarrier();
    for (var tile = team(lane); tile < THREADS / TILE * ACROSS; tile += THREADS / team_lanes(lane)) {
        let corner = vec2(tile % ACROSS * QUADS, tile / ACROSS * TILE);
        var sum = Sums();
#for k in range(32 // TILE)
        sum = multiply_add(
            left_in_limbs(corner.y * LIMBS_PITCH + {{ k }}u * QUADS, LIMBS_PITCH),
            right_in_triangles({{ 6 * k * TILE }}u + corner.x, 6u),
            sum);
#endfor
        store_in_prefixes(corner.y * PREFIXES_PITCH + corner.x, PREFIXES_PITCH, sum);
    }
    workgroupBarrier();
}

fn prefix_quad(local: u32, quad: u32) -> vec4<f32> {
    return prefixes_at(local * PREFIXES_PITCH + quad);
}
