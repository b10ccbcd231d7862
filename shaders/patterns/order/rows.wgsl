// Prefix sums as a product with a triangle of ones. Each of THREADS invocations has a row of sixteen numbers, each
// given as two f16 limbs, and gets back the sixteen prefix sums of `low + weight · high` in f32.

const LIMBS_PITCH = 10u;
const PREFIXES_PITCH = 5u;

// The triangle for the low limbs, above the one for the high.
var<workgroup> triangles: array<vec4<f16>, 32 * 6>;
var<workgroup> limbs: array<vec4<f16>, THREADS * LIMBS_PITCH>;
var<workgroup> prefixes: array<vec4<f32>, THREADS * PREFIXES_PITCH>;

fn prepare_triangles(local: u32, weight: f16) {
    for (var item = local; item < 128u; item += THREADS) {
        let row = item / 4u;
        let above = vec4(row % 16u) <= 4u * (item % 4u) + vec4(0u, 1u, 2u, 3u);
        triangles[6u * row + item % 4u] = select(vec4(0.0h), vec4(select(1.0h, weight, row >= 16u)), above);
    }
}

fn put_limbs(local: u32, quad: u32, low: vec4<f32>, high: vec4<f32>) {
    limbs[local * LIMBS_PITCH + quad] = vec4<f16>(low);
    limbs[local * LIMBS_PITCH + quad + 4u] = vec4<f16>(high);
}

// Every invocation must call it.
fn multiply_rows(lane: Lane) {
    const ACROSS = 16u / TILE;
    const QUADS = u32(TILE) / 4u;
    workgroupBarrier();
    for (var tile = lane.subgroup; tile < THREADS / TILE * ACROSS; tile += THREADS / lanes(lane)) {
        let corner = vec2(tile % ACROSS * QUADS, tile / ACROSS * TILE);
        var sum = Sums();
#for k in range(32 // TILE)
        sum = coopMultiplyAdd(
            coopLoadT<Left>(&limbs[corner.y * LIMBS_PITCH + {{ k }}u * QUADS], LIMBS_PITCH),
            coopLoadT<Right>(&triangles[{{ 6 * k * TILE }}u + corner.x], 6u),
            sum);
#endfor
        let first = corner.y * PREFIXES_PITCH + corner.x;
        let product = sum;
        coopStoreT(product, &prefixes[first], PREFIXES_PITCH);
    }
    workgroupBarrier();
}

fn prefix_quad(local: u32, quad: u32) -> vec4<f32> {
    return prefixes[local * PREFIXES_PITCH + quad];
}
