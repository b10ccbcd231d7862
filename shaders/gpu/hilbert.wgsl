// The place of a cell along Hilbert's curve, on which any stretch is compact: its low word, then its high. A coordinate
// has CURVE_BITS bits. After Skilling, "Programming the Hilbert curve" (2004).
fn hilbert(cell: vec3<u32>) -> vec2<u32> {
    var at = cell;
    for (var bit = 1u << (CURVE_BITS - 1u); bit > 1u; bit /= 2u) {
#for axis in "xyz"[:DIMENSIONS]
        {
            let mirrored = (at.{{ axis }} & bit) != 0u;
            let exchanged = select(at.x ^ at.{{ axis }}, 0u, mirrored) & (bit - 1u);
            at.{{ axis }} ^= exchanged;
            at.x ^= select(exchanged, bit - 1u, mirrored);
        }
#endfor
    }
    var key = vec2(0u);
    for (var bit = u32(CURVE_BITS); bit > 0u; bit--) {
#for axis in "xyz"[:DIMENSIONS]
        key = 2u * key + vec2((key.x ^ (at.{{ axis }} >> (bit - 1u))) & 1u, key.x >> 31u);
#endfor
    }
    return key;
}
