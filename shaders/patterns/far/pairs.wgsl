// The near half in plain code: every listed tile, body by body.
#include "patterns/far/near.wgsl"
#include "patterns/far/quarters.wgsl"

fn with_body(sums: Pulls, position: vec3<f32>, mass: f32, points: Points) -> Pulls {
    let d = offsets(position, points);
    let inverse = inverse_distances(d);
    let depth = mass * inverse;
    let strength = depth * inverse * inverse;
    return Pulls(
        fma(strength, d[0], sums[0]),
        fma(strength, d[1], sums[1]),
        fma(strength, d[2], sums[2]),
        sums[3] + depth,
    );
}

@compute @workgroup_size(GROUP)
fn sum_tiles(thread: Thread) {
    let tile = group_index(thread);
    if tile >= world.tiles {
        return;
    }
    let span = span_of(tile);
    let points = points_of(tile, thread.local);
    let count = near_count(tile);
    var sums = Pulls();
    var coming = near_node(tile, 0u);
    for (var entry = 1u; entry <= count; entry++) {
        let node = coming;
        coming = near_node(tile, min(entry, count - 1u));
        let weight = openness(tree[node], span);
#for k in range(GROUP // 4)
        let other{{ k }} = sorted[(node - FIRST_TILE) * GROUP + {{ 4 * k }}u + thread.local / TEAM];
#endfor
#for k in range(GROUP // 4)
        sums = with_body(sums, other{{ k }}.xyz, weight * other{{ k }}.w, points);
#endfor
    }
    kick(tile * GROUP + thread.local, of_all_quarters(sums, thread.local));
}
