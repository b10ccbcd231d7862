// `reduce` sums each workgroup's stretch of the array. Then `total` adds those sums up, or `scan` goes over each
// stretch again, starting from the sum of those before it.
//
// An invocation takes a row of sixteen values at a time. With matrices, the sums within a row are a product. Floats
// are scaled by the row's largest and split into two f16; integers go in as bytes, and come out exact.
#set floats = number == "f32"
alias Reduced = {{ "f32" if floats else "u32" }};
alias Scanned = vec4<Reduced>;
alias Row = array<Scanned, 4>;
#include "gpu/workgroup_reduce.wgsl"
#include "gpu/workgroup_scan.wgsl"

struct Job {
    quads: u32,
    // Blocks of THREADS rows in a stretch, and the number of stretches.
    rounds: u32,
    groups: u32,
}

var<immediate> job: Job;
var<storage, read> values: array<Scanned>;
var<storage, read_write> partials: array<Reduced>;
var<storage, read_write> results: array<Scanned>;

fn combine(a: Reduced, b: Reduced) -> Reduced {
    return a + b;
}

fn running(quad: Scanned) -> Scanned {
    let second = quad.x + quad.y;
    return Scanned(quad.x, second, second + quad.z, second + (quad.z + quad.w));
}

fn load_row(first: u32, stride: u32) -> Row {
    var row: Row;
#for k in range(4)
    if first + {{ k }}u * stride < job.quads {
        row[{{ k }}] = values[first + {{ k }}u * stride];
    }
#endfor
    return row;
}

#if TILE is defined
#include "patterns/order/rows.wgsl"

fn row_prefixes(row: Row, local: u32, lane: Lane) -> Row {
    var sums: Row;
#if floats
    // Infinities and NaN would spoil a whole row of the product, so they go around it.
    var largest = vec4(0u);
#for k in range(4)
    let size{{ k }} = bitcast<vec4<u32>>(row[{{ k }}]) & vec4(0x7fffffffu);
    let finite{{ k }} = size{{ k }} < vec4(0x7f800000u);
    largest = max(largest, select(vec4(0u), size{{ k }}, finite{{ k }}));
#endfor
    let exponent = max(max(max(largest.x, largest.y), max(largest.z, largest.w)) >> 23u, 16u);
#for k in range(4)
    let scaled{{ k }} = select(vec4(0.0), row[{{ k }}], finite{{ k }}) * bitcast<f32>((268u - exponent) << 23u);
    put_limbs(local, {{ k }}u, scaled{{ k }} - high_half(scaled{{ k }}), high_half(scaled{{ k }}));
#endfor
    multiply_rows(lane);
    var around = vec4(0.0);
#for k in range(4)
    around = around.w + running(select(row[{{ k }}], vec4(0.0), finite{{ k }}));
    sums[{{ k }}] = prefix_quad(local, {{ k }}u) * bitcast<f32>((exponent - 14u) << 23u) + around;
#endfor
#else
    for (var shift = 0u; shift < 32u; shift += 16u) {
#for k in range(4)
        put_limbs(local, {{ k }}u, vec4<f32>(extractBits(row[{{ k }}], shift, 8u)),
            vec4<f32>(extractBits(row[{{ k }}], shift + 8u, 8u)));
#endfor
        multiply_rows(lane);
#for k in range(4)
        sums[{{ k }}] += vec4<u32>(prefix_quad(local, {{ k }}u)) << vec4(shift);
#endfor
    }
#endif
    return sums;
}
#endif

fn prepare(thread: Thread) {
#if TILE is defined
    prepare_triangles(thread, {{ 1.0 if floats else 256.0 }});
#endif
}

@compute @workgroup_size(THREADS)
fn reduce(thread: Thread, lane: Lane) {
    prepare(thread);
    var sum = Scanned();
    let first = thread.group.x * job.rounds * 4u * THREADS + thread.local;
    var coming = load_row(first, THREADS);
    for (var round = 1u; round <= job.rounds; round++) {
        let row = coming;
        coming = load_row(select(job.quads, first + round * 4u * THREADS, round < job.rounds), THREADS);
#if TILE is defined
        sum.x += row_prefixes(row, thread.local, lane)[3].w;
#else
        sum += (row[0] + row[1]) + (row[2] + row[3]);
#endif
    }
    let all = workgroup_reduce(thread.local, running(sum).w);
    if thread.local == 0u {
        partials[thread.group.x] = all;
    }
}

fn sum_of_partials(local: u32, count: u32) -> Reduced {
    var sum = Reduced();
    for (var group = local; group < count; group += THREADS) {
        sum += partials[group];
    }
    return workgroup_reduce(local, sum);
}

@compute @workgroup_size(THREADS)
fn total(thread: Thread) {
    let sum = sum_of_partials(thread.local, job.groups);
    if thread.local == 0u {
        results[0] = Scanned(sum);
    }
}

@compute @workgroup_size(THREADS)
fn scan(thread: Thread, lane: Lane) {
    // Backwards, so that the stretches which `reduce` read last are still in the cache.
    if group_index(thread) >= job.groups {
        return;
    }
    let group = job.groups - 1u - group_index(thread);
    // For products a row is contiguous. Otherwise it is four quads from four quarters of the block, which reads faster.
#set stride = "1u" if TILE is defined else "THREADS"
    var first = group * job.rounds * 4u * THREADS + rank(lane){{ " * 4u" if TILE is defined else "" }};
    var coming = load_row(first, {{ stride }});
    prepare(thread);
    var carry = sum_of_partials(thread.local, group);
    for (var round = 1u; round <= job.rounds; round++) {
        let row = coming;
        coming = load_row(select(job.quads, first + 4u * THREADS, round < job.rounds), {{ stride }});
#if TILE is defined
        let own = row_prefixes(row, thread.local, lane);
        let sums = workgroup_scan(lane, Scanned(own[3].w));
        let starts = carry + sums.before;
        carry += sums.total.x;
#else
        let own = Row(running(row[0]), running(row[1]), running(row[2]), running(row[3]));
        let sums = workgroup_scan(lane, Scanned(own[0].w, own[1].w, own[2].w, own[3].w));
        let quarters = running(sums.total);
        let starts = carry + (Scanned(Reduced(), quarters.xyz) + sums.before);
        carry += quarters.w;
#endif
#for k in range(4)
        if first + {{ k }}u * {{ stride }} < job.quads {
            results[first + {{ k }}u * {{ stride }}] = starts[{{ k }}] + own[{{ k }}];
        }
#endfor
        first += 4u * THREADS;
    }
}
