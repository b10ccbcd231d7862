// A histogram of bytes as a product: with each byte's two nibbles as one-hot rows, Highᵀ · Low counts every pair.
// The workgroup is one team or, should the driver split it, several that do the same.

const THREADS = u32(max(32, MOST_LANES));
// A row is the high nibble's sixteen f16, then the low's, then padding.
const ONE_HOT_PITCH = 10u;
const TILE_QUADS = u32(TILE) / 4u;

{{ tile_array("one_hots", "f16", "THREADS * ONE_HOT_PITCH") }}
{{ tile_array("histogram", "f32", "64") }}

#for bins in range((16 // TILE) ** 2)
var<private> bins{{ bins }}: Sums;
#endfor

fn put_one_hot(local: u32, byte: u32, counts: bool) {
    let bits = select(0u, (1u << (byte / 16u)) | (0x10000u << (byte % 16u)), counts);
#for quad in range(8)
    set_one_hots(local * ONE_HOT_PITCH + {{ quad }}u, bits_as_halves(bits >> {{ 4 * quad }}u));
#endfor
}

// Counts the TILE rows from `first` on.
fn count_rows(first: u32) {
#for bins in range((16 // TILE) ** 2)
    bins{{ bins }} = multiply_add(
        transposed_left_in_one_hots(first * ONE_HOT_PITCH + {{ bins // (16 // TILE) }}u * TILE_QUADS, ONE_HOT_PITCH),
        right_in_one_hots(first * ONE_HOT_PITCH + 4u + {{ bins % (16 // TILE) }}u * TILE_QUADS,
            ONE_HOT_PITCH),
        bins{{ bins }});
#endfor
}

fn store_histogram() {
#for bins in range((16 // TILE) ** 2)
    store_in_histogram({{ (bins // (16 // TILE) * 16 + bins % (16 // TILE)) * TILE // 4 }}u, 4u, bins{{ bins }});
#endfor
}
