// Spreads the charges on the mesh. An atom has an invocation for each point along x, so that neighbours add to neighbours.
#include "patterns/neighbours/world.wgsl"
#include "patterns/neighbours/job.wgsl"
#include "patterns/molecules/slot.wgsl"
#include "patterns/molecules/mesh.wgsl"

var<storage, read> positions: array<vec4<f32>>;
// It starts with the charge of each kind.
var<storage, read> rule_table: array<f32>;
var<storage, read_write> mesh_charges: array<atomic<i32>>;

@compute @workgroup_size(THREADS)
fn spread(thread: Thread) {
    let own = thread_index(thread, THREADS) / ORDER;
    let across = thread_index(thread, THREADS) % ORDER;
    if own >= world.count || is_void(job.slot) {
        return;
    }
    let footing = footing_of(positions[own].xyz);
    let weights = weights_of(footing.share);
    var in_column = 0.0;
#for k in range(ORDER)
    in_column = select(in_column, weights[{{ k }}].x, across == {{ k }}u);
#endfor
    in_column *= rule_table[u32(positions[own].w)] * CHARGE_UNITS;
    for (var deep = 0u; deep < ORDER; deep++) {
        let layer = point_of(footing, deep).z * mesh.size.y;
#for down in range(ORDER)
        atomicAdd(&mesh_charges[(layer + point_of(footing, {{ down }}u).y) * mesh.size.x + point_of(footing, across).x],
            i32(round(in_column * weights[deep].z * weights[{{ down }}].y)));
#endfor
    }
}
