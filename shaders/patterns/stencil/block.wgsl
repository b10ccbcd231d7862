// Applies the rule to a block of BLOCK_WIDTH × BLOCK_HEIGHT cells whose sums are in workgroup memory.
//
// The including kernel has THREADS invocations, and defines `block_sums(quad, row)`: the sums of four cells in a row.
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
            let sums = block_sums(8u * place.x + quad, place.y);
            births |= births_among(sums) << (4u * quad);
            survivals |= survivals_among(sums) << (4u * quad);
        }
        let at = vec2(corner.x / 32, corner.y) + vec2<i32>(place);
        if at.x < lattice.words && at.y < lattice.size.y {
            commit(word_index(at.x, at.y), births, survivals);
        }
    }
}
