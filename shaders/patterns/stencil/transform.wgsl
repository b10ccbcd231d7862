// Lets a transform read a field.
#set by_word = true
#include "patterns/stencil/lattice.wgsl"
#include "patterns/transform/pass.wgsl"

fn source_at(cell: vec3<i32>, plane: u32) -> f32 {
    return value_at(word_index(cell.x, cell.y), plane);
}
