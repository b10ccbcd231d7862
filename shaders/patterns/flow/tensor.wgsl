// Differences along an axis as matrix multiplies, in split f16.
//
// An invocation takes a piece of TILE values, scales it by a power of two to just inside the range of f16, and lays it down as
// a row. Pieces overlap by one value. Both cells beside a face see its flux rounded alike, so what one loses the other gains.
#include "patterns/flow/grid.wgsl"

struct Task {
    plane: u32,
    stride: u32,
}

struct Job {
    tasks: u32,
    groups_of_task: u32,
}

const QUADS = u32(TILE) / 4u;
// Rows are a little longer than their values, which spreads them over the banks.
const OPERAND_PITCH = 2u * QUADS + 2u;
const RESULT_PITCH = QUADS + 1u;

var<immediate> job: Job;
var<storage, read> tasks: array<Task>;
var<storage, read> {{ source }}: array<f32>;
var<storage, read_write> differences: array<f32>;
{{ tile_table("band") }}
{{ tile_array("operands", "f16", "THREADS * OPERAND_PITCH") }}
{{ tile_array("results", "f32", "THREADS * RESULT_PITCH") }}

// A ghost may hold anything, and what is not finite would spoil its whole row.
fn finite_value(plane: u32, place: u32) -> f32 {
    let value = {{ source }}[plane * grid.plane + min(place, grid.plane - 1u)];
    return select(0.0, value, (bitcast<u32>(value) & 0x7fffffffu) < 0x7f800000u);
}

@compute @workgroup_size(THREADS)
fn take_differences(thread: Thread, lane: Lane) {
    let number = group_index(thread) / job.groups_of_task;
    if number >= job.tasks {
        return;
    }
    join_team(thread);
    let task = tasks[number];
    let piece = group_index(thread) % job.groups_of_task * THREADS + thread.local;
    let first = piece / task.stride * (TILE - 1u) * task.stride + piece % task.stride;
    var largest = vec4(0.0);
#for quad in range(TILE // 4)
    let quad{{ quad }} = vec4({% for k in range(4) %}finite_value(task.plane, first + {{ 4 * quad + k }}u * task.stride), {% endfor %});
    largest = max(largest, abs(quad{{ quad }}));
#endfor
    // The largest comes to lie between 2¹⁴ and 2¹⁵.
    let exponent = clamp(bitcast<u32>(max(max(largest.x, largest.y), max(largest.z, largest.w))) >> 23u, 32u, 254u);
#for quad in range(TILE // 4)
    let scaled{{ quad }} = quad{{ quad }} * bitcast<f32>((268u - exponent) << 23u);
    set_operands(thread.local * OPERAND_PITCH + {{ quad }}u, vec4<Half>(high_half(scaled{{ quad }})));
    set_operands(thread.local * OPERAND_PITCH + QUADS + {{ quad }}u, vec4<Half>(scaled{{ quad }} - high_half(scaled{{ quad }})));
#endfor
    let signs = right_in_band(0u, QUADS);
    workgroupBarrier();
    for (var row = team(lane) * TILE; row < THREADS; row += THREADS / team_lanes(lane) * TILE) {
        // The high halves come first, since they cancel exactly.
        var sum = Sums();
        sum = multiply_add(left_in_operands(row * OPERAND_PITCH, OPERAND_PITCH), signs, sum);
        sum = multiply_add(left_in_operands(row * OPERAND_PITCH + QUADS, OPERAND_PITCH), signs, sum);
        store_in_results(row * RESULT_PITCH, RESULT_PITCH, sum);
    }
    workgroupBarrier();
#for quad in range(TILE // 4)
    let found{{ quad }} = results_at(thread.local * RESULT_PITCH + {{ quad }}u) * bitcast<f32>((exponent - 14u) << 23u);
#for k in range(4) if 4 * quad + k + 1 < TILE
    if first + {{ 4 * quad + k }}u * task.stride < grid.plane {
        differences[number * grid.plane + first + {{ 4 * quad + k }}u * task.stride] = found{{ quad }}[{{ k }}];
    }
#endfor
#endfor
}
