// Lets a transform read the charges of the mesh. It takes the slot of the step as its plane.
#set skippable = true
#include "patterns/neighbours/world.wgsl"
#include "patterns/molecules/slot.wgsl"
#include "patterns/transform/pass.wgsl"

var<storage, read> mesh_charges: array<i32>;

fn source_at(cell: vec3<i32>, slot: u32) -> f32 {
    return f32(mesh_charges[(cell.z * SIZE.y + cell.y) * SIZE.x + cell.x]) / CHARGE_UNITS;
}
