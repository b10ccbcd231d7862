// Distances as matrix products: |a − b|² < reach² exactly when |b|² − 2a·b < reach² − |a|².
//
// A workgroup takes one cell, and the particles around it 32 at a time. Coordinates are measured from the cell's
// centre, in cells, and each is split into two f16 halves, so that a product has nearly the accuracy of f32. The test
// is padded by more than the error that remains; the forces use exact distances.
#include "patterns/neighbours/list.wgsl"

const THREADS = u32(max(32, MOST_LANES));
const CHUNK = 32u;
const PADDING = 2e-5;
// A row of operands is sixteen f16, and a row of results CHUNK f32. Both are padded against bank conflicts.
const OPERAND_ROW = 6u;
const RESULT_ROW = CHUNK / 4u + 1u;

var<workgroup> around: array<Nearby, 27>;
var<workgroup> own_operands: array<vec4<f16>, THREADS * OPERAND_ROW>;
var<workgroup> other_operands: array<vec4<f16>, CHUNK * OPERAND_ROW>;
var<workgroup> results: array<vec4<f32>, THREADS * RESULT_ROW>;
// The image, and the particle's index.
var<workgroup> other_images: array<vec3<f32>, CHUNK>;
var<workgroup> others: array<u32, CHUNK>;

fn multiply(lane: Lane) {
    const ACROSS = CHUNK / TILE;
    for (var tile = lane.subgroup; tile < THREADS / TILE * ACROSS; tile += THREADS / lanes(lane)) {
        let corner = vec2(tile % ACROSS, tile / ACROSS) * TILE;
        var sum = Sums();
#for k in range(16 // TILE)
        sum = coopMultiplyAdd(
            coopLoadT<Left>(&own_operands[corner.y * OPERAND_ROW + {{ k * TILE // 4 }}u], OPERAND_ROW),
            coopLoad<Right>(&other_operands[corner.x * OPERAND_ROW + {{ k * TILE // 4 }}u], OPERAND_ROW),
            sum);
#endfor
        let first = corner.y * RESULT_ROW + corner.x / 4u;
        let product = sum;
        coopStoreT(product, &results[first], RESULT_ROW);
    }
}

@compute @workgroup_size(THREADS)
fn search(thread: Thread, lane: Lane) {
    let home = group_index(thread);
    if home >= world.cells.x * world.cells.y * world.cells.z || cell_starts[home] == cell_starts[home + 1u] {
        return;
    }
    let sides = world.size / vec3<f32>(world.cells);
    let centre = (vec3<f32>(cell_at(home)) + 0.5) * sides;
    let scale = 1.0 / max(sides.x, max(sides.y, sides.z));
    if thread.local < 27u {
        around[thread.local] = nearby(cell_at(home), thread.local);
    }
    workgroupBarrier();
    var candidates = 0u;
    for (var which = 0u; which < 27u; which++) {
        candidates += around[which].end - around[which].first;
    }

    let end = cell_starts[home + 1u];
    let operands = thread.local * OPERAND_ROW;
    for (var first = cell_starts[home]; first < end; first += THREADS) {
        let present = first + thread.local < end;
        begin_list(min(first + thread.local, end - 1u));
        let a = (own_position - centre) * scale;
        let limit = select(-3e38, world.reach * world.reach * scale * scale - dot(a, a) + PADDING, present);
        let row = vec4(-2.0 * a, 1.0);
        own_operands[operands] = vec4<f16>(high_half(row));
        own_operands[operands + 1u] = vec4<f16>(high_half(row));
        own_operands[operands + 2u] = vec4<f16>(row - high_half(row));
        own_operands[operands + 3u] = vec4(0.0h);

        // Each invocation walks the 27 ranges as one, CHUNK particles at a stride.
        var which = 0u;
        var place = around[0].first + thread.local;
        for (var done = 0u; done < candidates; done += CHUNK) {
            if thread.local < CHUNK {
                var column = vec4(0.0, 0.0, 0.0, 6e4);
                if done + thread.local < candidates {
                    for (; place >= around[which].end; which++) {
                        place += around[which + 1u].first - around[which].end;
                    }
                    let b = (positions[place].xyz - centre + around[which].image * world.size) * scale;
                    column = vec4(b, dot(b, b));
                    others[thread.local] = place;
#if NARROW
                    other_images[thread.local] = around[which].image;
#endif
                    place += CHUNK;
                }
                other_operands[operands] = vec4<f16>(high_half(column));
                other_operands[operands + 1u] = vec4<f16>(column - high_half(column));
                other_operands[operands + 2u] = vec4<f16>(high_half(column));
                other_operands[operands + 3u] = vec4(0.0h);
            }
            workgroupBarrier();
            multiply(lane);
            workgroupBarrier();
            var found = 0u;
#for quad in range(8)
            found |= dot(vec4<u32>(results[thread.local * RESULT_ROW + {{ quad }}u] < vec4(limit)), vec4(1u, 2u, 4u, 8u) << vec4({{ 4 * quad }}u));
#endfor
            found &= 0xffffffffu >> (CHUNK - min(CHUNK, candidates - done));
            for (; found != 0u; found &= found - 1u) {
                let k = firstTrailingBit(found);
                append(others[k], {{ "other_images[k]" if NARROW else "vec3(0.0)" }});
            }
            workgroupBarrier();
        }
        if present {
            end_list();
        }
    }
}
