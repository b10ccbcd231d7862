// A box sum as Band · X · Band, after Navarro et al., "CAT: cellular automata on tensor cores" (2024).
//
// One team streams down a strip WORDS words wide, a row of tiles at a time. It widens bits to f16 in workgroup
// memory, sums across with SPAN products, keeps the last SPAN rows of those sums in registers, and sums down with
// SPAN more. All sums are whole numbers, exact in f16 under 2048 and taken in f32 from there on.
//
// Within a tile, neighbouring places hold cells half a tile apart, so that a pair of f16 comes from and goes to bits
// in one operation. The bands undo that order. Should the driver split the workgroup into several teams, each
// computes and stores the same tiles.
#include "patterns/stencil/rule.wgsl"
#include "patterns/stencil/work.wgsl"
#set tiles_per_word = 32 // TILE
#set strip_tiles = WORDS * tiles_per_word
#set words_in = WORDS + (2 * RADIUS + 31) // 32
#set rounds_in = (words_in * TILE + TEAM_LANES - 1) // TEAM_LANES

const THREADS = u32(TEAM_LANES);
const WORDS_IN = {{ words_in }}u;
const HALF = u32(TILE) / 2u;
alias Sum = {{ "f32" if WIDE_SUMS else "Half" }};

// Workgroup memory holds a column of rows for each word, padded so that neither tiles nor lanes collide in a bank.
// Lengths count vectors of four.
const ROW = 10u;
const COLUMN = ROW * TILE + 16u / max(WORDS, 2u);

struct Job {
    strip_rows: i32,
}

var<immediate> job: Job;
// SPAN tiles that sum across, then SPAN that sum down.
{{ tile_table("bands") }}

{{ tile_array("widened", "f16", "WORDS_IN * COLUMN") }}
{{ tile_array("halves", "f16", "WORDS * COLUMN") }}
#if WIDE_SUMS
{{ tile_array("wide", "f32", "WORDS * COLUMN") }}
#endif
#set sums = "wide" if WIDE_SUMS else "halves"

fn widen(item: u32, word: u32) {
    let first = item % WORDS_IN * COLUMN + item / WORDS_IN * ROW;
#for tile in range(tiles_per_word)
    {
        let apart =
            extractBits(word, {{ tile * TILE }}u, HALF) | (extractBits(word, {{ tile * TILE }}u + HALF, HALF) << 16u);
#for quad in range(TILE // 4)
        {
            // 0x3c00 is 1.0.
            let bit = vec2({{ 2 * quad }}u, {{ 2 * quad + 1 }}u);
            let pairs = (vec2(apart) & (vec2(0x10001u) << bit)) * (vec2(0x3c00u) >> bit);
            set_widened(first + {{ tile * TILE // 4 + quad }}u, as_halves(pairs));
        }
#endfor
    }
#endfor
}

#for name, ranges in [("births", birth), ("survivals", survival)]
// One where the count is in a range, else zero.
fn {{ name }}_among(counts: vec4<Sum>) -> vec4<Sum> {
    return vec4<Sum>(0.0)
#for middle, reach in ranges
        + saturate(Sum({{ reach }}) - abs(counts - Sum({{ middle }})))
#endfor
    ;
}

#endfor
fn finish_word(first: u32, index: u32) {
    var births = 0u;
    var survivals = 0u;
#for tile in range(tiles_per_word)
    {
        var born = vec2<Sum>(0.0);
        var kept = vec2<Sum>(0.0);
#for quad in range(TILE // 4)
        {
            let counts = {{ sums }}_at(first + {{ tile * TILE // 4 + quad }}u);
            let b = births_among(counts);
            let s = survivals_among(counts);
            born = fma(b.zw, vec2<Sum>({{ 2 * 4 ** quad }}.0), fma(b.xy, vec2<Sum>({{ 4 ** quad }}.0), born));
            kept = fma(s.zw, vec2<Sum>({{ 2 * 4 ** quad }}.0), fma(s.xy, vec2<Sum>({{ 4 ** quad }}.0), kept));
        }
#endfor
        births |= (u32(born.x) | (u32(born.y) << HALF)) << {{ tile * TILE }}u;
        survivals |= (u32(kept.x) | (u32(kept.y) << HALF)) << {{ tile * TILE }}u;
    }
#endfor
    commit(index, births, survivals);
}

// The window starts RADIUS cells above and to the left of the cells that it decides.
fn fetch(item: u32, first_word: i32, row: i32) -> u32 {
    let y = min(row + i32(item / WORDS_IN) - RADIUS, lattice.size.y + RADIUS - 1);
    return live_cells(word_index(first_word + i32(item % WORDS_IN), y), -RADIUS);
}

#macro place(tile)
{{ tile // tiles_per_word }}u * COLUMN + {{ tile % tiles_per_word * TILE // 4 }}u
#endmacro

@compute @workgroup_size(THREADS)
fn sweep(thread: Thread) {
    join_team(thread);
    let corner = block_corner(group_index(thread), vec2(32u * WORDS, u32(job.strip_rows)));
    if any(corner >= lattice.size) {
        return;
    }
    let first_word = corner.x / 32;
    let top = corner.y;
    let bottom = min(top + job.strip_rows, lattice.size.y);

#for k in range(SPAN)
    let across{{ k }} = right_in_bands({{ k * TILE * TILE // 4 }}u, TILE / 4u);
    let down{{ k }} = left_in_bands({{ (SPAN + k) * TILE * TILE // 4 }}u, TILE / 4u);
#for tile in range(strip_tiles)
    var rows{{ k }}_{{ tile }}: Right;
#endfor
#endfor
#for round in range(rounds_in)
    var fetched{{ round }} = fetch({{ round }}u * THREADS + thread.local, first_word, top);
#endfor

    const LEAD = (SPAN - 1) * TILE;
    for (var row = top - LEAD; row < bottom; row += TILE) {
#for round in range(rounds_in)
        if {{ round }}u * THREADS + thread.local < WORDS_IN * TILE {
            widen({{ round }}u * THREADS + thread.local, fetched{{ round }});
            fetched{{ round }} = fetch({{ round }}u * THREADS + thread.local, first_word, row + LEAD + TILE);
        }
#endfor
        workgroupBarrier();

#for tile in range(strip_tiles + SPAN - 1)
        let cells{{ tile }} = left_in_widened({{ place(tile) | trim }}, ROW);
#endfor
#for tile in range(strip_tiles)
        {
            var sum = HalfSums();
#for k in range(SPAN)
            sum = multiply_add_halves(cells{{ tile + k }}, across{{ k }}, sum);
#endfor
            store_in_halves({{ place(tile) | trim }}, ROW, sum);
        }
#endfor
        workgroupBarrier();

#for tile in range(strip_tiles)
#for k in range(1, SPAN)
        rows{{ k - 1 }}_{{ tile }} = rows{{ k }}_{{ tile }};
#endfor
        rows{{ SPAN - 1 }}_{{ tile }} = right_in_halves({{ place(tile) | trim }}, ROW);
#endfor
        if row < top {
            continue;
        }
        workgroupBarrier();
#for tile in range(strip_tiles)
        {
            var sum = {{ "Sums" if WIDE_SUMS else "HalfSums" }}();
#for k in range(SPAN)
            sum = multiply_add{{ "" if WIDE_SUMS else "_halves" }}(down{{ k }}, rows{{ k }}_{{ tile }}, sum);
#endfor
            store_in_{{ sums }}({{ place(tile) | trim }}, ROW, sum);
        }
#endfor
        workgroupBarrier();

        for (var item = thread.local; item < WORDS * TILE; item += THREADS) {
            let at = vec2(first_word + i32(item % WORDS), row + i32(item / WORDS));
            if at.x < lattice.words && at.y < bottom {
                finish_word(item % WORDS * COLUMN + item / WORDS * ROW, word_index(at.x, at.y));
            }
        }
    }
}
