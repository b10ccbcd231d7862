// A pass as matrix multiplies. After Li et al., "tcFFT" (2021).
//
// A butterfly is a row of operands, whose quads hold two points each: first their high halves in f16, and then their low
// ones. A stage multiplies all rows by the matrix of its transform, which is split too, and sums all terms but low · low.
// A workgroup scales its points once, to just inside the range of f16, and each stage shrinks them by as much as they can grow.

{{ tile_table("matrices") }}
{{ tile_array("operands", "f16", "2 * STAGED_QUADS") }}
{{ tile_array("results", "f32", "STAGED_QUADS") }}
var<workgroup> largest_of_subgroup: array<u32, u32(THREADS / FEWEST_LANES)>;

// A row is one quad longer than its points, which spreads the rows over the banks.
fn pitch_of(quads: u32) -> u32 {
    return quads + 1u;
}

fn set_points(row: u32, quad: u32, quads: u32, pair: vec4<f32>) {
    let place = 2u * row * pitch_of(quads) + quad;
    set_operands(place, vec4<Half>(high_half(pair)));
    set_operands(place + quads, vec4<Half>(pair - high_half(pair)));
}

fn points_at(row: u32, quad: u32, quads: u32) -> vec4<f32> {
    return results_at(row * pitch_of(quads) + quad);
}

fn twiddled(pair: vec4<f32>, twiddle: u32) -> vec4<f32> {
    return vec4(times(pair.xy, twiddles[twiddle].xy), times(pair.zw, twiddles[twiddle].zw));
}

// The biased exponent of the largest value in the workgroup. Every invocation must call it.
fn largest_exponent(own: vec4<f32>, lane: Lane) -> u32 {
    let of_subgroup = subgroupMax(bitcast<u32>(max(max(own.x, own.y), max(own.z, own.w))));
    if lane.index == 0u {
        largest_of_subgroup[lane.subgroup] = of_subgroup;
    }
    workgroupBarrier();
    var largest = 0u;
    for (var subgroup = 0u; subgroup < THREADS / lanes(lane); subgroup++) {
        largest = max(largest, largest_of_subgroup[subgroup]);
    }
    return clamp(largest >> 23u, 32u, 254u);
}

// A team keeps one column of tiles of the matrix, and takes some of the rows. There are at least as many teams as columns.
#for stage in stages | unique(attribute="quads")
#set across = 4 * stage.quads // TILE
fn multiply{{ stage.quads }}(rows: u32, first_matrix: u32, lane: Lane) {
    const QUADS = {{ stage.quads }}u;
    const TILE_QUADS = u32(TILE) / 4u;
    let quad = team(lane) % {{ across }}u * TILE_QUADS;
    let pitch = 2u * pitch_of(QUADS);
#for inner in range(across)
    let first{{ inner }} = first_matrix + 4u * quad * QUADS + {{ inner }}u * TILE_QUADS;
    let high_matrix{{ inner }} = transposed_right_in_matrices(first{{ inner }}, QUADS);
    let low_matrix{{ inner }} = transposed_right_in_matrices(first{{ inner }} + 4u * QUADS * QUADS, QUADS);
#endfor
    workgroupBarrier();
    for (var row = team(lane) / {{ across }}u * TILE; row < rows; row += THREADS / team_lanes(lane) / {{ across }}u * TILE) {
        // Tensor cores round towards zero, so the small terms come first.
        var sum = Sums();
#for inner in range(across)
        let high{{ inner }} = left_in_operands(row * pitch + {{ inner }}u * TILE_QUADS, pitch);
        let low{{ inner }} = left_in_operands(row * pitch + {{ inner }}u * TILE_QUADS + QUADS, pitch);
        sum = multiply_add(low{{ inner }}, high_matrix{{ inner }}, sum);
        sum = multiply_add(high{{ inner }}, low_matrix{{ inner }}, sum);
#endfor
#for inner in range(across)
        sum = multiply_add(high{{ inner }}, high_matrix{{ inner }}, sum);
#endfor
        store_in_results(row * pitch_of(QUADS) + quad, pitch_of(QUADS), sum);
    }
    workgroupBarrier();
}
#endfor

// Two points of a butterfly of the first or the last stage, and where the first of them is in memory.
struct Pair {
    row: u32,
    quad: u32,
    line: u32,
    point: u32,
}

fn pair_of(number: u32, each: u32, first_line: u32) -> Pair {
    let row = number % (each * LINES);
    let quad = number / (each * LINES);
    let item = item_of(row, each);
    return Pair(row, quad, first_line + item.line, item.index + 2u * quad * each);
}

// Past the end of the line it is zero.
fn load_or_zero(line: u32, point: u32) -> vec2<f32> {
    return select(vec2(0.0), load(min(line, job.lines - 1u), min(point, LENGTH - 1u)), point < LENGTH);
}

fn filtered_or_zero(value: vec2<f32>, line: u32, point: u32) -> vec2<f32> {
    return select(vec2(0.0), filtered(value, line, min(point, LENGTH - 1u)), point < LENGTH);
}

#macro multiply(stage)
    multiply{{ stage.quads }}({{ stage.each }}u * LINES, {{ stage.first_matrix }}u, lane);
#endmacro

// Makes the results of one of two consecutive stages the operands of the other. An invocation takes two quads, which
// stand in the same place of two butterflies, and transposes them as 2×2 points.
#macro hand_over(early, late, is_forward)
#set blocks = LENGTH // early.span * early.quads * late.quads * late.apart
    for (var number = thread.local; number < {{ blocks }}u * LINES; number += THREADS) {
        let block = item_of(number, {{ blocks }}u);
        let offset = block.index % {{ late.apart }}u;
        let late_quad = block.index / {{ late.apart }}u % {{ late.quads }}u;
        let early_quad = block.index / {{ late.apart * late.quads }}u % {{ early.quads }}u;
        let stretch = block.index / {{ late.apart * late.quads * early.quads }}u;
#for k in range(2)
        let has_early{{ k }} = 2u * late_quad + {{ k }}u < {{ late.radix }}u;
        let has_late{{ k }} = 2u * early_quad + {{ k }}u < {{ early.radix }}u;
        let early_offset{{ k }} = min(2u * late_quad + {{ k }}u, {{ late.radix - 1 }}u) * {{ late.apart }}u + offset;
        let late_stretch{{ k }} = stretch * {{ early.radix }}u + min(2u * early_quad + {{ k }}u, {{ early.radix - 1 }}u);
        let early_row{{ k }} = number_of(Item(block.line, stretch * {{ early.apart }}u + early_offset{{ k }}), {{ early.each }}u);
        let late_row{{ k }} = number_of(Item(block.line, late_stretch{{ k }} * {{ late.apart }}u + offset), {{ late.each }}u);
        let twiddle{{ k }} = {{ early.first_twiddle }}u + early_quad * {{ early.apart }}u + early_offset{{ k }};
#if is_forward
        let pair{{ k }} = twiddled(points_at(early_row{{ k }}, early_quad, {{ early.quads }}u), twiddle{{ k }})
            * select(0.0, 1.0 / ({{ early.growth }} * MATRIX_SCALE), has_early{{ k }});
#else
        let pair{{ k }} = points_at(late_row{{ k }}, late_quad, {{ late.quads }}u)
            * select(0.0, 1.0 / ({{ late.growth }} * MATRIX_SCALE), has_late{{ k }});
#endif
#endfor
#for k, part in [(0, "xy"), (1, "zw")]
#set transposed = "vec4(pair0." ~ part ~ ", pair1." ~ part ~ ")"
#if is_forward
        if has_late{{ k }} {
            set_points(late_row{{ k }}, late_quad, {{ late.quads }}u, {{ transposed }});
        }
#else
        if has_early{{ k }} {
            set_points(early_row{{ k }}, early_quad, {{ early.quads }}u, twiddled({{ transposed }}, twiddle{{ k }}));
        }
#endif
#endfor
    }
#endmacro

#set first = stages[0] if duties.forward else stages[-1]
#set last = stages[0] if duties.inverse else stages[-1]
#set middle = stages[-1]
#set rounds = (first.each * LINES * first.quads + THREADS - 1) // THREADS
@compute @workgroup_size(THREADS)
fn transform(thread: Thread, lane: Lane) {
#if skippable
    if is_void(job.plane) {
        return;
    }
#endif
    let first_line = group_index(thread) * LINES;
    join_team(thread);
    var loaded: array<vec4<f32>, {{ rounds }}>;
    var largest = vec4(0.0);
    for (var round = 0u; round < {{ rounds }}u; round++) {
        let pair = pair_of(round * THREADS + thread.local, {{ first.each }}u, first_line);
        loaded[round] = vec4(load_or_zero(pair.line, pair.point), load_or_zero(pair.line, pair.point + {{ first.each }}u));
        largest = max(largest, abs(loaded[round]));
    }
    // The largest comes to lie between 2¹⁴ and 2¹⁵.
    let exponent = largest_exponent(largest, lane);
    for (var round = 0u; round < {{ rounds }}u; round++) {
        let pair = pair_of(round * THREADS + thread.local, {{ first.each }}u, first_line);
        if pair.quad < {{ first.quads }}u {
            set_points(pair.row, pair.quad, {{ first.quads }}u, loaded[round] * bitcast<f32>((268u - exponent) << 23u));
        }
    }
    // What a result of the coming stage stands for.
    var unit = bitcast<f32>((exponent - 14u) << 23u) / MATRIX_SCALE;
{{ multiply(first) }}
#for late in stages[1:] if duties.forward
{{ hand_over(stages[loop.index0], late, true) }}
    unit *= {{ stages[loop.index0].growth }};
{{ multiply(late) }}
#endfor
#if duties.forward and duties.inverse
    for (var number = thread.local; number < {{ middle.each * middle.quads }}u * LINES; number += THREADS) {
        let pair = pair_of(number, {{ middle.each }}u, first_line);
        let values = points_at(pair.row, pair.quad, {{ middle.quads }}u) / ({{ middle.growth }} * MATRIX_SCALE);
        let products = vec4(filtered_or_zero(values.xy, pair.line, pair.point),
            filtered_or_zero(values.zw, pair.line, pair.point + {{ middle.each }}u));
        set_points(pair.row, pair.quad, {{ middle.quads }}u, products * (1.0 / job.spectrum_bound));
    }
    unit *= {{ middle.growth }} * job.spectrum_bound;
{{ multiply(middle) }}
#endif
#for late in stages[1:] | reverse if duties.inverse
#set early = stages[loop.revindex0]
{{ hand_over(early, late, false) }}
    unit *= {{ late.growth }};
{{ multiply(early) }}
#endfor
    for (var number = thread.local; number < {{ last.each * last.quads }}u * LINES; number += THREADS) {
        let pair = pair_of(number, {{ last.each }}u, first_line);
        let values = points_at(pair.row, pair.quad, {{ last.quads }}u) * unit;
#for point, part in [("pair.point", "xy"), ("pair.point + " ~ last.each ~ "u", "zw")]
        if pair.line < job.lines && {{ point }} < LENGTH {
            store(pair.line, {{ point }}, values.{{ part }});
        }
#endfor
    }
}
