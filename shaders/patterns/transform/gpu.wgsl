// A pass in plain code. An invocation holds one butterfly in registers, and points go through workgroup memory, in place,
// only between stages. The last forward stage, the multiply and the first inverse stage are one piece of work.
#include "patterns/transform/butterflies.wgsl"

var<workgroup> held: array<vec2<f32>, u32(LINES * SLOTS)>;

// A slot is left free after so many points, so that the butterflies of the last stage start in different banks.
fn slot_of(line: u32, point: u32) -> u32 {
    return number_of(Item(line, point + point / BETWEEN_GAPS), SLOTS);
}

#macro twiddle(stage)
#for k in range(1, stage.radix) if stage.apart > 1
        own[{{ k }}] = times(own[{{ k }}], twiddles[{{ stage.first_twiddle + k // 2 * stage.apart }}u + offset].{{ "zw" if k % 2 else "xy" }});
#endfor
#endmacro

#macro run_stage(stage, forward, inverse)
#set is_first = stage.span == LENGTH
#set is_last = stage.apart == 1
#set reads_memory = is_first if forward else is_last
#set writes_memory = is_first if inverse else is_last
#set between_slots = (stage.apart + stage.apart // BETWEEN_GAPS) * (1 if STRIDE == 1 else LINES)
    for (var number = thread.local; number < {{ stage.each }}u * LINES; number += THREADS) {
        let item = item_of(number, {{ stage.each }}u);
        let line = first_line + item.line;
        if line >= job.lines {
            continue;
        }
        let offset = item.index % {{ stage.apart }}u;
        let slot = slot_of(item.line, item.index / {{ stage.apart }}u * {{ stage.span }}u + offset);
        var own: array<vec2<f32>, {{ stage.radix }}>;
#for k in range(stage.radix)
#if reads_memory
        own[{{ k }}] = load(line, item.index + {{ k * stage.each }}u);
#else
        own[{{ k }}] = held[slot + {{ k * between_slots }}u];
#endif
#endfor
#if forward
        own = transform{{ stage.radix }}(own);
{{ twiddle(stage) }}
#endif
#for k in range(stage.radix) if forward and inverse
        own[{{ k }}] = filtered(own[{{ k }}], line, item.index + {{ k * stage.each }}u);
#endfor
#if inverse
{{ twiddle(stage) }}
        own = transform{{ stage.radix }}(own);
#endif
#for k in range(stage.radix)
#if writes_memory
        store(line, item.index + {{ k * stage.each }}u, own[{{ k }}]);
#else
        held[slot + {{ k * between_slots }}u] = own[{{ k }}];
#endif
#endfor
    }
#if not writes_memory
    workgroupBarrier();
#endif
#endmacro

@compute @workgroup_size(THREADS)
fn transform(thread: Thread) {
#if skippable
    if is_void(job.plane) {
        return;
    }
#endif
    let first_line = group_index(thread) * LINES;
#for stage in stages[:-1] if duties.forward
{{ run_stage(stage, true, false) }}
#endfor
{{ run_stage(stages[-1], duties.forward, duties.inverse) }}
#for stage in stages[:-1] | reverse if duties.inverse
{{ run_stage(stage, false, true) }}
#endfor
}
