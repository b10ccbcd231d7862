// The interface against which every matrix kernel is written.
//
// A team of invocations holds square tiles of side TILE: `Left` and `Right` operands in f16, and `Sums` in f32 or
// `HalfSums` in f16. `multiply_add` and `multiply_add_halves` give left · right + sums. A team has at most TEAM_LANES
// invocations, all of which must make the same calls. An entry point first calls `join_team`, and a barrier must lie
// between a store and a load. `Half` is the type in which a kernel prepares operands.
//
// Tiles come from and go to arrays whose places and pitches count quads of four numbers. The template functions
// `tile_array(name, type, quads)` and `tile_table(name)` declare one; `array.wgsl` lists its functions.
#if tiles == "emulated"
#include "gpu/tiles/emulated.wgsl"
#else
#include "gpu/tiles/hardware.wgsl"
#endif

// The leading eleven bits, which f16 holds exactly.
fn high_half(value: vec4<f32>) -> vec4<f32> {
    return bitcast<vec4<f32>>(bitcast<vec4<u32>>(value) & vec4(0xffffe000u));
}

// Four f16 from their bits.
fn as_halves(bits: vec2<u32>) -> vec4<Half> {
    return vec4(vec2<Half>(unpack2x16float(bits.x)), vec2<Half>(unpack2x16float(bits.y)));
}

// The lowest eight bits as the bits of eight f16, each one or zero.
fn byte_as_halves(bits: u32) -> vec4<u32> {
    // In the upper half, the bits stand one place lower. So two neighbours lie sixteen places apart.
    let doubled = vec4((bits & 0xffu) * 0x8001u);
    const PLACES = vec4(0u, 2u, 4u, 6u);
    return (doubled & (vec4(0x10001u) << PLACES)) * (vec4(0x3c00u) >> PLACES);
}
