// Sums by rays: a stack's ray adds what the source of each triangle emits.
#include "patterns/edges/flow/lanes.wgsl"
#include "patterns/edges/stacks.wgsl"

var<storage, read> emitted_values: array<Reals>;
var<storage, read_write> partials: array<Reals>;

var<private> sums: array<Reals, QUADS>;

fn visit(primitive: u32) -> bool {
    let source = primitives[primitive].payload;
#for quad in range((LANES + 3) // 4)
    sums[{{ quad }}] += emitted_values[source * QUADS + {{ quad }}u];
#endfor
    return true;
}

@compute @workgroup_size(THREADS)
fn gather(thread: Thread) {
    let stack = thread_index(thread, THREADS);
    if stack < stack_count && !is_idle() {
        climb(stack);
#for quad in range((LANES + 3) // 4)
        partials[stack * QUADS + {{ quad }}u] = sums[{{ quad }}];
#endfor
    }
}
