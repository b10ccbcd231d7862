// Strikes a particle's excluded partners from its list, four at a time. The particle itself takes their places.
// The search has left out the first four.
#include "patterns/neighbours/world.wgsl"

var<storage, read_write> lists: array<vec4<u32>>;
var<storage, read> lengths: array<u32>;
var<storage, read> ids: array<u32>;
var<storage, read> places: array<u32>;
var<storage, read> exclusion_starts: array<u32>;
var<storage, read> excluded: array<u32>;

@compute @workgroup_size(THREADS)
fn strike(thread: Thread) {
    let own = thread_index(thread, THREADS);
    if own >= world.count || status.halted > 0u {
        return;
    }
    let quads = min(lengths[own], world.capacity) / 4u;
    let end = exclusion_starts[ids[own] + 1u];
    for (var first = exclusion_starts[ids[own]] + 4u; first < end; first += 4u) {
#for k in range(4)
        let partner{{ k }} = vec4(places[excluded[min(first + {{ k }}u, end - 1u)]]);
#endfor
        for (var quad = 0u; quad < quads; quad += 4u) {
            // Four loads are under way at once.
#for k in range(4)
            let at{{ k }} = list_start(own) + min(quad + {{ k }}u, quads - 1u) * GROUP;
            let entries{{ k }} = lists[at{{ k }}];
#endfor
#for k in range(4)
            let struck{{ k }} = {% for partner in range(4) %}{{ " | " if partner else "" }}(entries{{ k }} == partner{{ partner }}){% endfor %};
            if any(struck{{ k }}) {
                lists[at{{ k }}] = select(entries{{ k }}, vec4(own), struck{{ k }});
            }
#endfor
        }
    }
}
