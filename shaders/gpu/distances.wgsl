// The dot products of GROUP vectors of one's own with GROUP others, as a matrix product by a workgroup of WORKERS.
//
// A vector has four lanes that are split into a high and a low f16, for nearly the accuracy of f32, and four that are
// taken as they are.

// A row of operands is sixteen f16, and a row of results GROUP f32. Both are padded against bank conflicts.
const OPERAND_ROW = 6u;
const RESULT_ROW = GROUP / 4u + 1u;

{{ tile_array("own_operands", "f16", "GROUP * OPERAND_ROW") }}
{{ tile_array("other_operands", "f16", "GROUP * OPERAND_ROW") }}
{{ tile_array("results", "f32", "GROUP * RESULT_ROW") }}

#for side, low in [("own", 2), ("other", 1)]
fn set_{{ side }}(row: u32, split: vec4<f32>, whole: vec4<f32>) {
    set_{{ side }}_operands(row * OPERAND_ROW, vec4<Half>(high_half(split)));
    set_{{ side }}_operands(row * OPERAND_ROW + {{ 3 - low }}u, vec4<Half>(high_half(split)));
    set_{{ side }}_operands(row * OPERAND_ROW + {{ low }}u, vec4<Half>(split - high_half(split)));
    set_{{ side }}_operands(row * OPERAND_ROW + 3u, vec4<Half>(whole));
}

#endfor
// Leaves a row of `results` for each of one's own.
fn multiply(lane: Lane) {
    const ACROSS = GROUP / TILE;
    for (var tile = team(lane); tile < ACROSS * ACROSS; tile += WORKERS / team_lanes(lane)) {
        let corner = vec2(tile % ACROSS, tile / ACROSS) * TILE;
        var sum = Sums();
#for k in range(16 // TILE)
        sum = multiply_add(
            left_in_own_operands(corner.y * OPERAND_ROW + {{ k * TILE // 4 }}u, OPERAND_ROW),
            transposed_right_in_other_operands(corner.x * OPERAND_ROW + {{ k * TILE // 4 }}u, OPERAND_ROW),
            sum);
#endfor
        store_in_results(corner.y * RESULT_ROW + corner.x / 4u, RESULT_ROW, sum);
    }
}
