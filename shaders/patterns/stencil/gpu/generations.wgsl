// GENERATIONS steps of a two-state rule of radius 1 for each round trip to memory.
//
// Each lane runs down WORDS words of a strip, and passes each row through a pipeline with a stage for each
// generation. A stage keeps the sums across of its last two rows, so a row's sum is computed once and used three times.
// Sums reach only to the right, which takes one shuffle a row rather than two: each stage's result lies one cell to the
// left of its input, and the load starts as far left as makes up for that. The subgroup's last word only feeds the
// rest.
#include "patterns/stencil/lattice.wgsl"

alias Row = array<u32, WORDS>;

// The last two rows' sums of three, each as two planes, and the last row's cells.
struct Stage {
    ones: array<Row, 2>,
    twos: array<Row, 2>,
    centre: Row,
}

struct Job {
    strip_rows: i32,
}

var<immediate> job: Job;

// `table` is a constant, so this folds to a few operations, which the driver may fuse into one.
fn gate(a: u32, b: u32, c: u32, table: u32) -> u32 {
    let if_not_c = vec4(0u) - ((vec4(table) >> vec4(0u, 1u, 2u, 3u)) & vec4(1u));
    let if_c = vec4(0u) - ((vec4(table) >> vec4(4u, 5u, 6u, 7u)) & vec4(1u));
    let by_ab = if_not_c ^ ((if_not_c ^ if_c) & vec4(c));
    let by_a = by_ab.xy ^ ((by_ab.xy ^ by_ab.zw) & vec2(b));
    return by_a.x ^ ((by_a.x ^ by_a.y) & a);
}

fn next_cells(ones: vec3<u32>, twos: vec3<u32>, alive: u32) -> u32 {
    let signal0 = ones.x ^ ones.y ^ ones.z;
    let signal1 = majority(ones.x, ones.y, ones.z);
    let signal2 = twos.x ^ twos.y ^ twos.z;
    let signal3 = majority(twos.x, twos.y, twos.z);
    let signal4 = alive;
#for gate in gates
    let signal{{ 5 + loop.index0 }} = gate(signal{{ gate.inputs | join(", signal") }}, {{ gate.table }}u);
#endfor
    return signal{{ 4 + gates | length }};
}

#for older in range(2)
// Takes in a row, which replaces the sums at {{ older }}, and returns the next generation of the row before it.
fn feed{{ older }}(stage: ptr<function, Stage>, row: Row) -> Row {
    var result: Row;
#for word in range(WORDS)
    {
        let left = row[{{ word }}];
        let beyond = {{ "row[" ~ (word + 1) ~ "]" if word + 1 < WORDS else "subgroupShuffleDown(row[0], 1u)" }};
        let centre = funnel(left, beyond, 1u);
        let right = funnel(left, beyond, 2u);
        let ones = vec3((*stage).ones[0][{{ word }}], (*stage).ones[1][{{ word }}], left ^ centre ^ right);
        let twos = vec3((*stage).twos[0][{{ word }}], (*stage).twos[1][{{ word }}], majority(left, centre, right));
        result[{{ word }}] = next_cells(ones, twos, (*stage).centre[{{ word }}]);
        (*stage).ones[{{ older }}][{{ word }}] = ones.z;
        (*stage).twos[{{ older }}][{{ word }}] = twos.z;
        (*stage).centre[{{ word }}] = centre;
    }
#endfor
    return result;
}

#endfor
fn fetch(index: u32) -> Row {
    var row: Row;
#for word in range(WORDS)
    row[{{ word }}] = live_cells(index + {{ word }}u, -GENERATIONS);
#endfor
    return row;
}

@compute @workgroup_size(THREADS)
fn sweep(thread: Thread, lane: Lane) {
    let owned = lanes(lane) * WORDS - 1u;
    let strips_across = div_ceil(u32(lattice.words), owned);
    let strip = group_index(thread) * lane.subgroups + lane.subgroup;
    let first_word = i32(strip % strips_across * owned);
    let word = first_word + i32(lane.index * WORDS);
    let top = i32(strip / strips_across) * job.strip_rows;
    let bottom = min(top + job.strip_rows, lattice.size.y);
    if top >= bottom {
        return;
    }
    let end_word = min(first_word + i32(owned), lattice.words);
    let pitch = u32(lattice.pitch);

#for generation in range(GENERATIONS)
    var stage{{ generation }} = Stage();
#endfor
    var index = word_index(min(word, lattice.words + 1), top - GENERATIONS);
    var fetched = array(fetch(index), fetch(index + pitch));
    for (var y = top - GENERATIONS; y < bottom + GENERATIONS; y += 2) {
#for half in range(2)
        {
            var row = fetched[{{ half }}];
            fetched[{{ half }}] = fetch(index + 2u * pitch);
#for generation in range(GENERATIONS)
            row = feed{{ half }}(&stage{{ generation }}, row);
#if not PERIODIC
            {
                let inside = u32(y + {{ half - generation - 1 }}) < u32(lattice.size.y);
#for k in range(WORDS)
                row[{{ k }}] &=
                    select(0u, within_width(32 * (word + {{ k }}) + {{ generation + 1 - GENERATIONS }}), inside);
#endfor
            }
#endif
#endfor
            let decided = y + {{ half - GENERATIONS }};
#for k in range(WORDS)
            if decided >= top && decided < bottom && word + {{ k }} < end_word {
                next[index - GENERATIONS * pitch + {{ k }}u] = row[{{ k }}];
            }
#endfor
            index += pitch;
        }
#endfor
    }
}
