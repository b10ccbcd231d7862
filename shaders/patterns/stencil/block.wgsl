// Applies the rule to a block of BLOCK_WIDTH × BLOCK_HEIGHT cells whose sums are in workgroup memory.
//
// The including kernel has THREADS invocations, and defines `block_sums(channel, quad, row)`: the sums of four cells.
#if FIELD
#include "patterns/stencil/lattice.wgsl"

alias Quad = array<vec4<f32>, CHANNELS>;

var<uniform> parameters: array<vec4<f32>, 2>;

{{ rule }}

fn finish_block(corner: vec2<i32>, local: u32) {
    const QUADS_ACROSS = u32(BLOCK_WIDTH) / 4u;
    const ROUNDS = (QUADS_ACROSS * BLOCK_HEIGHT + THREADS - 1u) / THREADS;
    // Every load goes out before the first store, so that their waits overlap.
    var own: array<Quad, ROUNDS>;
#for stage in ["load", "store"]
    for (var round = 0u; round < ROUNDS; round++) {
        let place = vec2((round * THREADS + local) % QUADS_ACROSS, (round * THREADS + local) / QUADS_ACROSS);
        let at = corner + vec2<i32>(place) * vec2(4, 1);
        if place.y < BLOCK_HEIGHT && all(at < lattice.size) {
#if stage == "load"
#for channel in range(CHANNELS)
            own[round][{{ channel }}] = cells[quad_index(at, {{ channel }}u)];
#endfor
#else
            var sums: Quad;
#for channel in range(CHANNELS)
            sums[{{ channel }}] = block_sums({{ channel }}u, place.x, place.y);
#endfor
            let result = rule(own[round], sums);
#for channel in range(CHANNELS)
            next[quad_index(at, {{ channel }}u)] = result[{{ channel }}];
#endfor
#endif
        }
    }
#endfor
}
#else
#include "patterns/stencil/rule.wgsl"

#for name, ranges in [("births", birth), ("survivals", survival)]
fn {{ name }}_among(sums: vec4<f32>) -> u32 {
    var matched = vec4(false);
#for low, high in ranges
    matched |= (sums > vec4({{ low - 0.5 }})) & (sums < vec4({{ high + 0.5 }}));
#endfor
    return dot(vec4<u32>(matched), vec4(1u, 2u, 4u, 8u));
}

#endfor
fn finish_block(corner: vec2<i32>, local: u32) {
    const WORDS_ACROSS = u32(BLOCK_WIDTH) / 32u;
    for (var item = local; item < WORDS_ACROSS * BLOCK_HEIGHT; item += THREADS) {
        let place = vec2(item % WORDS_ACROSS, item / WORDS_ACROSS);
        var births = 0u;
        var survivals = 0u;
        for (var quad = 0u; quad < 8u; quad++) {
            let sums = block_sums(0u, 8u * place.x + quad, place.y);
            births |= births_among(sums) << (4u * quad);
            survivals |= survivals_among(sums) << (4u * quad);
        }
        let at = vec2(corner.x / 32, corner.y) + vec2<i32>(place);
        if at.x < lattice.words && at.y < lattice.size.y {
            commit(word_index(at.x, at.y), births, survivals);
        }
    }
}
#endif
