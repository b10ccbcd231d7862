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

// The byte whose two ones this invocation's row holds.
var<private> marked: u32;

// Comes before any product.
fn clear_one_hots(thread: Thread) {
    join_team(thread);
    for (var quad = 0u; quad < 8u; quad++) {
        set_one_hots(thread.local * ONE_HOT_PITCH + quad, vec4<Half>());
    }
}

fn clear_histogram() {
#for bins in range((16 // TILE) ** 2)
    bins{{ bins }} = Sums();
#endfor
}

// Only the quads that change are written.
fn put_one_hot(local: u32, byte: u32, counts: bool) {
    let row = local * ONE_HOT_PITCH;
    set_one_hots(row + marked / 64u, vec4<Half>());
    set_one_hots(row + 4u + marked / 4u % 4u, vec4<Half>());
    marked = byte % 256u;
    let one = select(0u, 0x3c00u, counts);
    set_one_hots(row + marked / 64u, one_in_quad(marked / 16u, one));
    set_one_hots(row + 4u + marked / 4u % 4u, one_in_quad(marked, one));
}

fn one_in_quad(place: u32, one: u32) -> vec4<Half> {
    let pair = one << (place % 2u * 16u);
    return as_halves(select(vec2(pair, 0u), vec2(0u, pair), place % 4u >= 2u));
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
