// Each atom's force from its list and from the potential on the mesh, with its energy in that potential. It also clears the
// mesh's charges for the next step.
//
// A workgroup takes a group of atoms, with PARTS invocations for each, since a small system could not fill a GPU with one.
#include "patterns/neighbours/forces.wgsl"
#include "patterns/molecules/slot.wgsl"

var<storage, read_write> forces: array<vec4<f32>>;

fn watch(other: u32, pair: Pair, effect: vec4<f32>) {}

#if has_mesh
#include "patterns/molecules/mesh.wgsl"

var<storage, read> potential: array<f32>;
var<storage, read_write> mesh_charges: array<i32>;

// The gradient of the potential and its value, from one part of the layers.
fn part_of_field(position: vec3<f32>, part: u32) -> vec4<f32> {
    let footing = footing_of(position);
    let weights = weights_of(footing.share);
    let slopes = slopes_of(footing.share);
    var field = vec4(0.0);
    for (var deep = part; deep < ORDER; deep += PARTS) {
        var along_z = vec2(0.0);
#for k in range(ORDER)
        along_z = select(along_z, vec2(weights[{{ k }}].z, slopes[{{ k }}].z), deep == {{ k }}u);
#endfor
        // The slopes along x and y, and the value.
        var in_layer = vec3(0.0);
#for down in range(ORDER)
        {
            let row = (point_of(footing, deep).z * mesh.size.y + point_of(footing, {{ down }}u).y) * mesh.size.x;
            var in_row = vec2(0.0);
#for k in range(ORDER)
            in_row += potential[row + point_of(footing, {{ k }}u).x] * vec2(slopes[{{ k }}].x, weights[{{ k }}].x);
#endfor
            in_layer += in_row.xyy * vec3(weights[{{ down }}].y, slopes[{{ down }}].y, weights[{{ down }}].y);
        }
#endfor
        field += in_layer.xyzz * along_z.xxyx;
    }
    return vec4(field.xyz * mesh.onto_points, field.w);
}
#endif

var<workgroup> partial_forces: array<vec4<f32>, GROUP * PARTS>;

@compute @workgroup_size(GROUP * PARTS)
fn add_pairs(thread: Thread) {
    let own = group_index(thread) * GROUP + thread.local % GROUP;
    let part = thread.local / GROUP;
    let is_working = own < world.count && !is_void(job.slot);
    var force = vec4(0.0);
    if is_working {
        let body = body_of(own);
#if has_mesh
        for (var point = part * world.count + own; point < mesh.points; point += PARTS * world.count) {
            mesh_charges[point] = 0;
        }
        force = rule_table[u32(body.tag)] * part_of_field(body.position, part) * vec4(-1.0, -1.0, -1.0, 0.5);
#endif
        force += vec4(part_of_force(own, body, part, PARTS), 0.0);
    }
    partial_forces[thread.local] = force;
    workgroupBarrier();
    if is_working && part == 0u {
        for (var other = 1u; other < PARTS; other++) {
            force += partial_forces[other * GROUP + thread.local];
        }
        forces[own] = force;
    }
}
