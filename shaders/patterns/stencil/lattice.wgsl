// The cells, in planes inside a halo.
//
// Discrete cells are bits: plane 0 marks the live ones, and the others hold a dying cell's age. A FIELD has a plane
// of f32 for each channel, which a kernel sees four cells at a time unless it sets `by_word`. Neighbourhoods read
// the first CHANNELS of its PLANES.
//
// Kernels may read past the end of a row or a plane. What they find there is finite, and only ever decides cells that
// lie outside the lattice.
#set element = "vec4<f32>" if FIELD and not by_word else "u32"

struct Lattice {
    size: vec2<i32>,
    // Words in a row that hold cells, and from one row to the next.
    words: i32,
    pitch: i32,
    // Words before a row's first cell.
    left: i32,
    // The halo on each side, in cells and in words.
    margin: i32,
    halo: i32,
    // Words from one plane to the next.
    plane: u32,
}

var<uniform> lattice: Lattice;
var<storage, read> cells: array<{{ element }}>;
var<storage, read_write> next: array<{{ "atomic<u32>" if atomic_cells else element }}>;

// Where a word of plane 0 is. Either coordinate may lie in the halo.
fn word_index(word: i32, row: i32) -> u32 {
    return u32(row + lattice.margin) * u32(lattice.pitch) + u32(word + lattice.left);
}

#if FIELD
// Where four cells are, from an x that is a multiple of four.
fn quad_index(at: vec2<i32>, channel: u32) -> u32 {
    return (word_index(at.x, at.y) + channel * lattice.plane) / 4u;
}

fn quads_in_rows(rows: i32) -> u32 {
    return u32(rows) * (u32(lattice.pitch) / 4u);
}

#if by_word
fn value_at(index: u32, channel: u32) -> f32 {
    return bitcast<f32>(cells[index + channel * lattice.plane]);
}

fn values_at(index: u32) -> vec2<f32> {
    return vec2(value_at(index, 0u), {{ "value_at(index, 1u)" if PLANES > 1 else "0.0" }});
}
#endif
#else
// The 32 bits that start `shift` (under 32) bits into `low`.
fn funnel(low: u32, high: u32, shift: u32) -> u32 {
    return select((low >> shift) | (high << (32u - shift)), low, shift == 0u);
}

// Spelt so that NVIDIA's compiler makes one operation of it; shorter forms take two.
fn majority(a: u32, b: u32, c: u32) -> u32 {
    return (a & b) | (a & c) | (b & c);
}

// The 32 live cells that start `dx` cells from the word at `index`.
fn live_cells(index: u32, dx: i32) -> u32 {
    let first = index + u32(dx >> 5u);
    return funnel(cells[first], cells[first + 1u], u32(dx & 31));
}

// Which of the 32 cells from `x` on lie within the width.
fn within_width(x: i32) -> u32 {
    let first = u32(clamp(-x, 0, 32));
    let end = u32(clamp(lattice.size.x - x, 0, 32));
    return select(0u, (0xffffffffu << first) & (0xffffffffu >> (32u - end)), first < end);
}

fn dying_cells(index: u32) -> u32 {
    var dying = 0u;
    for (var plane = 1u; plane < PLANES; plane++) {
        dying |= cells[index + plane * lattice.plane];
    }
    return dying;
}
#endif
