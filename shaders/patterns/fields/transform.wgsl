// Lets a transform read the planes of a step.
#include "patterns/fields/planes.wgsl"
#include "patterns/transform/pass.wgsl"

fn source_at(cell: vec3<i32>, plane: u32) -> f32 {
#if has_scratch
    if plane >= FIELDS {
        return scratch[(plane - FIELDS) * lattice.plane + place_of(cell)][cell.x & 3];
    }
#endif
    return fields[plane * lattice.plane + place_of(cell)][cell.x & 3];
}
