// Prefix sums with one read of the values. A workgroup takes a stretch of ROUNDS blocks, and holds it in registers.
//
// Stretches form families of THREADS. Each announces its own sum, but the last of a family announces the sum of all
// values up to its end. So a workgroup needs the announcement of the last family and those of its elder siblings, which
// is one for each invocation, and every run adds in the same order.
//
// A workgroup that has waited too long gives up, and so do all that wait after it. `partials` is filled all the same,
// and `scan` in `sums.wgsl` then does the whole array from those.
#include "patterns/order/sums.wgsl"

// A sum goes in two words, each with sixteen of its bits and this one.
const IS_READY = 0x10000u;

var<storage, read_write> announced: array<atomic<u32>>;
var<storage, read_write> given_up: atomic<u32>;
var<storage, read_write> second_try: vec4<u32>;

@compute @workgroup_size(THREADS)
fn clear(thread: Thread) {
    let word = thread_index(thread, THREADS);
    if word < 2u * job.groups {
        atomicStore(&announced[word], 0u);
    }
    if word == 0u {
        atomicStore(&given_up, 0u);
        second_try = folded_dispatch(0u);
    }
}

fn announce(stretch: u32, sum: Reduced) {
    atomicStore(&announced[2u * stretch], IS_READY | (bitcast<u32>(sum) & 0xffffu));
    atomicStore(&announced[2u * stretch + 1u], IS_READY | (bitcast<u32>(sum) >> 16u));
}

// The announcement of a stretch and zero or, after too long a wait, zero and one.
fn wait_for(stretch: u32) -> Scanned {
    for (var round = 0u; round < PATIENCE; round++) {
        let low = atomicLoad(&announced[2u * stretch]);
        let high = atomicLoad(&announced[2u * stretch + 1u]);
        if (low & high & IS_READY) != 0u {
            return Scanned(bitcast<Reduced>((low & 0xffffu) | (high << 16u)), 0, 0, 0);
        }
        if round % 16u == 15u && atomicLoad(&given_up) != 0u {
            break;
        }
    }
    return Scanned(0, 1, 0, 0);
}

@compute @workgroup_size(THREADS)
fn sweep(thread: Thread, lane: Lane) {
    let stretch = group_index(thread);
    if stretch >= job.groups {
        return;
    }
    let first = stretch * ROUNDS * 4u * THREADS + rank(lane);
#for round in range(ROUNDS)
    var row{{ round }} = load_row(first + {{ 4 * round }}u * THREADS, THREADS);
#endfor
    // The sum goes out first, so that it is on its way while the stretch is scanned.
    var own_rows = Scanned();
#for round in range(ROUNDS)
    own_rows += (row{{ round }}[0] + row{{ round }}[1]) + (row{{ round }}[2] + row{{ round }}[3]);
#endfor
    let own_sum = running(workgroup_scan(lane, own_rows).total).w;
    let elder_siblings = stretch % THREADS;
    let is_last = elder_siblings + 1u == THREADS;
    if thread.local == 0u {
        partials[stretch] = own_sum;
        if !is_last {
            announce(stretch, own_sum);
        }
    }

    var earlier_rounds = Reduced();
#for round in range(ROUNDS)
    {
#for k in range(4)
        row{{ round }}[{{ k }}] = running(row{{ round }}[{{ k }}]);
#endfor
        let sums = workgroup_scan(lane, Scanned({% for k in range(4) %}row{{ round }}[{{ k }}].w, {% endfor %}));
        let quarters = running(sums.total);
        let starts = earlier_rounds + (Scanned(Reduced(), quarters.xyz) + sums.before);
#for k in range(4)
        row{{ round }}[{{ k }}] += starts[{{ k }}];
#endfor
        earlier_rounds += quarters.w;
    }
#endfor

    var heard = Scanned();
    if thread.local <= elder_siblings && thread.local < stretch {
        heard = wait_for(stretch - 1u - thread.local);
    }
    heard = workgroup_scan(lane, heard).total;
    if heard.y != 0 {
        atomicStore(&given_up, 1u);
        second_try = folded_dispatch(job.groups);
        return;
    }
    if thread.local == 0u && is_last {
        announce(stretch, heard.x + own_sum);
    }
#for quad in range(4 * ROUNDS)
    if first + {{ quad }}u * THREADS < job.quads {
        results[first + {{ quad }}u * THREADS] = heard.x + row{{ quad // 4 }}[{{ quad % 4 }}];
    }
#endfor
}
