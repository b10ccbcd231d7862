// Rays pick what a tile is tested against: every tile whose box a ray from one of its particles meets.
//
// The tiles met are gathered in a small table, where a slot keeps the least of those that fall on it. If any had to
// give way, the rays are cast again for what is left.
#include "patterns/neighbours/tiles.wgsl"
#include "patterns/neighbours/levels.wgsl"

const SLOTS = 256u;
const EMPTY = 0xffffffffu;

var<workgroup> met: array<atomic<u32>, SLOTS>;
// For each slot, the least tile that is still to be tested.
var<workgroup> untested: array<u32, SLOTS>;
// A bit for each slot that is in use, and then a word that says whether a tile gave way.
var<workgroup> in_use: array<atomic<u32>, SLOTS / 32u + 1u>;

fn visit(primitive: u32) -> bool {
    let tile = primitives[primitive].payload.x / GROUP;
    // Stretches of the curve that lie side by side are often a power of two apart.
    let slot = (tile * 0x9e3779b9u) >> 24u;
    if tile >= untested[slot] && atomicLoad(&met[slot]) != tile {
        let before = atomicMin(&met[slot], tile);
        atomicOr(&in_use[slot / 32u], 1u << (slot % 32u));
        if before != EMPTY && before != tile {
            atomicStore(&in_use[SLOTS / 32u], 1u);
        }
    }
    return true;
}

fn scan(thread: Thread, lane: Lane, searching: bool, image: vec3<f32>) {
    var first_cast = true;
    for (var again = true; again; first_cast = false) {
        workgroupBarrier();
        for (var slot = thread.local; slot < SLOTS; slot += WORKERS) {
            let tested = atomicExchange(&met[slot], EMPTY);
            untested[slot] = select(select(tested + 1u, EMPTY, tested == EMPTY), 0u, first_cast);
        }
        atomicStore(&in_use[min(thread.local, SLOTS / 32u)], 0u);
        workgroupBarrier();
        if searching {
            cast_from(image);
        }
        workgroupBarrier();
        for (var word = 0u; word < SLOTS / 32u; word++) {
            for (var left = atomicLoad(&in_use[word]); left != 0u; left &= left - 1u) {
                let first = atomicLoad(&met[32u * word + firstTrailingBit(left)]) * GROUP;
                test_tile(thread, lane, first, world.count, image);
            }
        }
        again = atomicLoad(&in_use[SLOTS / 32u]) != 0u;
    }
}

@compute @workgroup_size(WORKERS)
fn search(thread: Thread, lane: Lane) {
    let present = begin_tile(thread);
    var searching = present;
    while load_queries(thread, lane, searching) {
        var image = vec3(0.0);
        for (var more = true; more; more = any(image != vec3(0.0))) {
            scan(thread, lane, searching, image);
            image = next_image(image, low, high);
        }
        if searching {
            searching = widen();
        }
    }
    if present {
        end_list();
    }
}
