// `apply` adds up each vertex's partial sums, applies the rule and emits; `total` ends the round. An invocation takes
// one quad of a vertex at a time. Every sum is a tree, so that a million terms stay accurate.
#include "patterns/edges/flow/lanes.wgsl"
#include "gpu/random.wgsl"

struct Flow {
    sources: array<vec4<u32>, 4>,
    // The run ends once every lane's unrest is under this, or after so many rounds.
    calm: f32,
    most_rounds: u32,
    groups: u32,
}

alias Value = {{ "u32" if whole_values else "f32" }};

struct Emission {
    along_each_edge: f32,
    leak: f32,
}

struct Change {
    value: Value,
    unrest: f32,
}

struct Tally {
    leak: Reals,
    unrest: Reals,
}

var<uniform> flow: Flow;
var<storage, read> order: array<u32>;
var<storage, read> outgoing_starts: array<u32>;
var<storage, read_write> canonical: array<Bits>;
var<storage, read_write> canonical_active: array<u32>;
var<storage, read_write> values: array<Bits>;
var<storage, read_write> emitted_values: array<Reals>;
var<storage, read_write> emitted_halves: array<Halves>;
var<storage, read_write> leaks: array<Reals>;
var<storage, read_write> tallies: array<Tally>;
#for part in range(parts)
var<storage, read> slots{{ part }}: array<u32>;
var<storage, read> partials{{ part }}: array<Reals>;
#endfor

#set lanes = [""] if LANES == 1 else [".x", ".y", ".z", ".w"]
{{ parameters }}

fn emit(value: Value, degree: f32) -> Emission {
    var emission: Emission;
{{ emit }}
    return emission;
}

fn update(value: Value, sum: f32, leak: f32, is_source: f32, vertex: u32) -> Change {
    var change: Change;
{{ update }}
    return change;
}

alias Reduced = Tally;
#set kept = "QUADS"
#include "gpu/workgroup_reduce.wgsl"

fn combine(a: Tally, b: Tally) -> Tally {
    return Tally(a.leak + b.leak, a.unrest + b.unrest);
}

fn halves_of(value: Reals) -> Halves {
    let scaled = value * SCALE;
    // The leading eleven bits or, where f16 has fewer, the leading multiple of its least value.
    let leading = bitcast<Reals>(bitcast<Bits>(scaled) & Bits(0xffffe000u));
    let high = min(leading, floor(scaled * 16777216.0) / 16777216.0);
    let low = (scaled - high) * LOW_SCALE;
#if LANES == 1
    return pack2x16float(vec2(high, low));
#else
    return vec4(pack2x16float(high.xy), pack2x16float(high.zw), pack2x16float(low.xy), pack2x16float(low.zw));
#endif
}

fn sum_of(place: u32, quad: u32) -> Reals {
    var sum = Reals();
#for part in range(parts)
    // A tree of three levels.
    for (var first = slots{{ part }}[place]; first < slots{{ part }}[place + 1u]; first += 128u) {
        let end = min(first + 128u, slots{{ part }}[place + 1u]);
        var run = Reals();
        var slot = first;
        for (; slot + 8u <= end; slot += 8u) {
            run +=
                {% for k in range(8) %}{{ " + " if k }}partials{{ part }}[(slot + {{ k }}u) * QUADS + quad]{% endfor %};
        }
        for (; slot < end; slot++) {
            run += partials{{ part }}[slot * QUADS + quad];
        }
        sum += run;
    }
#endfor
    return sum;
}

@compute @workgroup_size(THREADS)
fn apply(thread: Thread) {
    if is_idle() {
        return;
    }
    var tally = Tally();
    for (var at = thread_index(thread, THREADS); at < vertex_count * QUADS; at += flow.groups * THREADS) {
        let place = at / QUADS;
        let quad = at % QUADS;
        let vertex = order[place];
        var value: Bits;
        if job.mode == IMPORT {
            value = canonical[vertex * QUADS + quad];
        } else {
            value = values[at];
            let sum = sum_of(place, quad);
            let leak = leaks[quad];
            let is_source = Reals(flow.sources[quad]{{ ".x" if LANES == 1 else "" }} == Bits(vertex));
#for lane in lanes
            {
                let change = update(bitcast<Value>(value{{ lane }}), sum{{ lane }}, leak{{ lane }}, is_source{{ lane }}, vertex);
                value{{ lane }} = bitcast<u32>(change.value);
                tally.unrest{{ lane }} += change.unrest;
            }
#endfor
        }
        values[at] = value;
        let degree = f32(outgoing_starts[place + 1u] - outgoing_starts[place]);
        var emitted: Reals;
#for lane in lanes
        {
            let emission = emit(bitcast<Value>(value{{ lane }}), degree);
            emitted{{ lane }} = emission.along_each_edge;
            tally.leak{{ lane }} += emission.leak;
        }
#endfor
#if wants_values
        emitted_values[at] = emitted;
#endif
#if wants_halves
        emitted_halves[at] = halves_of(emitted);
#endif
    }
    tally = workgroup_reduce(thread.local, tally);
    if thread.local < QUADS {
        tallies[group_index(thread) * QUADS + thread.local] = tally;
    }
}

@compute @workgroup_size(THREADS)
fn total(thread: Thread) {
    if is_idle() {
        return;
    }
    var tally = Tally();
    for (var at = thread.local; at < flow.groups * QUADS; at += THREADS) {
        tally = combine(tally, tallies[at]);
    }
    tally = workgroup_reduce(thread.local, tally);
    if thread.local < QUADS {
        leaks[thread.local] = tally.leak;
    }
    if thread.local == 0u && job.mode == IMPORT {
        status.round = job.round;
    } else if thread.local == 0u {
        var restless = false;
        for (var quad = 0u; quad < QUADS; quad++) {
            restless |= any(reduction[quad].unrest >= Reals(flow.calm));
        }
        status.round++;
        status.going = u32(restless && status.round < flow.most_rounds);
    }
}

@compute @workgroup_size(THREADS)
fn put_back(thread: Thread) {
    for (var at = thread_index(thread, THREADS); at < vertex_count * QUADS; at += flow.groups * THREADS) {
        canonical[order[at / QUADS] * QUADS + at % QUADS] = values[at];
    }
    canonical_active[0] = status.going;
}
