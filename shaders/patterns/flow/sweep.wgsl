// One formula at each place of a span. It reads planes at fixed offsets, and writes planes of one store.
#include "patterns/flow/grid.wgsl"
#include "patterns/flow/status.wgsl"

struct Span {
    first: u32,
    end: u32,
}

var<immediate> span: Span;
var<storage, read> differences: array<f32>;
#for store in stores
var<storage, {{ "read_write" if store == target else "read" }}> {{ store }}: array<f32>;
#endfor

{{ parameters }}

@compute @workgroup_size(THREADS)
fn sweep(thread: Thread) {
    let place = span.first + thread_index(thread, THREADS);
    if place >= span.end{{ " || status.dt == 0.0" if takes_time else "" }} {
        return;
    }
#for number, expression in inputs
    let input{{ number }} = {{ expression }};
#endfor
#set count = writes | length
    var results: array<f32, {{ count + (3 if has_tally else 0) }}>;
{{ statements }}
#for plane in writes
    {{ target }}[{{ plane }}u * grid.plane + place] = results[{{ loop.index0 }}];
#endfor
#if has_tally
    let rate = bitcast<u32>(results[{{ count }}]);
    if rate != 0u && rate > atomicLoad(&status.rate) {
        atomicMax(&status.rate, rate);
    }
    if results[{{ count + 1 }}] > 0.0 {
        atomicAdd(&status.repairs, 1u);
    }
    if results[{{ count + 2 }}] > 0.0 {
        atomicAdd(&status.floored, 1u);
    }
#endif
}
