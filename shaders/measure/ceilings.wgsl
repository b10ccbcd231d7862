// Kernels that each do one thing as fast as it can be done.
#include "gpu/random.wgsl"

const THREADS = 256u;

struct Job {
    // What the compiler must not know: a number of rounds, or the bits of a thread's number that choose its branch.
    given: u32,
}

var<immediate> job: Job;
var<storage, read> source: array<vec4<f32>>;
var<storage, read_write> sink: array<vec4<f32>>;

@compute @workgroup_size(THREADS)
fn fill(thread: Thread) {
    let index = thread_index(thread, THREADS) % QUADS;
    sink[index] = unpack4x8unorm(scramble(index));
}

@compute @workgroup_size(THREADS)
fn copy(thread: Thread) {
    let index = thread_index(thread, THREADS);
    if index < QUADS {
        sink[index] = source[index];
    }
}

@compute @workgroup_size(THREADS)
fn gather(thread: Thread) {
    let index = thread_index(thread, THREADS);
    var sum = 0.0;
#for k in range(READS)
    sum += source[scramble(READS * index + {{ k }}u) % QUADS].x;
#endfor
    sink[index] = vec4(sum);
}

@compute @workgroup_size(THREADS)
fn reduce(thread: Thread, lane: Lane) {
    let first = group_index(thread) * THREADS * READS + thread.local;
    var sum = vec4(0.0);
#for k in range(READS)
    sum += source[first + {{ k }}u * THREADS];
#endfor
    let total = subgroupAdd(sum.x + sum.y + sum.z + sum.w);
    if lane.index == 0u {
        sink[group_index(thread) * lane.subgroups + lane.subgroup] = vec4(total);
    }
}

#if CHAINS is defined
@compute @workgroup_size(THREADS)
fn compute(thread: Thread) {
    let factor = 1.0 / f32(job.given);
#for chain in range(CHAINS)
    var value{{ chain }} = f32(thread.local + {{ chain }}u);
#endfor
    for (var round = 0u; round < job.given; round++) {
#for _ in range(UNROLLED)
#for chain in range(CHAINS)
        value{{ chain }} = fma(value{{ chain }}, factor, 1.5);
#endfor
#endfor
    }
    sink[thread_index(thread, THREADS)] = vec4(0.0{% for chain in range(CHAINS) %} + value{{ chain }}{% endfor %});
}
#endif

// Each way is long enough not to be turned into a selection, and its work differs from the others'.
@compute @workgroup_size(THREADS)
fn branch(thread: Thread) {
    var value = thread.local;
    for (var round = 0u; round < ROUNDS; round++) {
        switch (round + (thread.local & job.given)) % 4u {
#for label, step in [("case 0u", "(value ^ (value >> 7u)) + 3u"), ("case 1u", "(value + (value >> 5u)) ^ 9u"),
    ("case 2u", "(value >> 3u) - (value | 5u)"), ("default", "(value >> 9u) ^ (value + 7u)")]
            {{ label }}: {
#for _ in range(UNROLLED)
                value = {{ step }};
#endfor
            }
#endfor
        }
    }
    sink[thread_index(thread, THREADS)] = vec4(f32(value));
}
