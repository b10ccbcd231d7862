// The first minimum and the first maximum in one pass: `reduce`, then `finish` over the workgroups' winners.
#include "gpu/keys.wgsl"

// The least key, the least complement of a key, and where each first is.
alias Reduced = vec4<u32>;
#include "gpu/workgroup_reduce.wgsl"

struct Job {
    count: u32,
    groups: u32,
}

var<immediate> job: Job;
var<storage, read> values: array<vec4<u32>>;
var<storage, read_write> partials: array<Reduced>;
var<storage, read_write> results: array<u32>;

fn combine(a: Reduced, b: Reduced) -> Reduced {
    return select(a, b, ((b.xy < a.xy) | ((b.xy == a.xy) & (b.zw < a.zw))).xyxy);
}

@compute @workgroup_size(THREADS)
fn reduce(thread: Thread) {
    var best = Reduced(0xffffffffu);
    for (var quad = thread_index(thread, THREADS); 4u * quad < job.count; quad += job.groups * THREADS) {
        let four = values[quad];
#for k in range(4)
        if 4u * quad + {{ k }}u < job.count {
            best = combine(best,
                Reduced(ordered_key(four[{{ k }}]), ~ordered_key(four[{{ k }}]), vec2(4u * quad + {{ k }}u)));
        }
#endfor
    }
    best = workgroup_reduce(thread.local, best);
    if thread.local == 0u {
        partials[thread.group.x] = best;
    }
}

@compute @workgroup_size(THREADS)
fn finish(thread: Thread) {
    var best = Reduced(0xffffffffu);
    for (var group = thread.local; group < job.groups; group += THREADS) {
        best = combine(best, partials[group]);
    }
    best = workgroup_reduce(thread.local, best);
    if thread.local < 2u {
        results[thread.local] = best[2u + thread.local];
    }
}
