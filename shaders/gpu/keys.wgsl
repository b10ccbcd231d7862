// Numbers of the type `number`, held as their bits.

// A key that orders as an unsigned number does. Floats go from −∞ through −0 and +0 to +∞, and then NaN.
fn ordered_key(bits: u32) -> u32 {
#if number == "u32"
    return bits;
#elif number == "i32"
    return bits ^ 0x80000000u;
#else
    return bits ^ (bitcast<u32>(bitcast<i32>(bits) >> 31u) | 0x80000000u);
#endif
}

// The bits whose key is the greatest.
const LAST_BITS = {{ "0xffffffffu" if number == "u32" else "0x7fffffffu" }};
