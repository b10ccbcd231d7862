// Rays pick what a tile is tested against: every tile whose box a ray from one of its particles meets.
//
// The tiles met are gathered in a hash table, where the lesser of two keeps a slot and the other tries the next. So their order
// does not depend on which ray came first (Amble and Knuth, 1974). If one finds no room, the rays are cast again from it on.
#include "patterns/neighbours/tiles.wgsl"
#include "patterns/neighbours/levels.wgsl"

const SLOT_BITS = 9u;
const SLOTS = 1u << SLOT_BITS;
const MOST_TRIES = 32u;
const EMPTY = 0xffffffffu;

var<workgroup> met: array<atomic<u32>, SLOTS>;
// A bit for each slot that is in use.
var<workgroup> in_use: array<atomic<u32>, SLOTS / 32u>;
// The least tile that found no room, and the least that is still to be tested.
var<workgroup> left_out: atomic<u32>;
var<private> untested: u32;

// Stretches of the curve that lie side by side are often a power of two apart.
fn home_of(tile: u32) -> u32 {
    return (tile * 0x9e3779b9u) >> (32u - SLOT_BITS);
}

fn visit(primitive: u32) -> bool {
    var tile = {{ "primitive" if single else "primitives[primitive].payload.x / GROUP" }};
    if tile < untested || tile >= atomicLoad(&left_out) {
        return true;
    }
    for (var slot = home_of(tile); tile != EMPTY; slot = (slot + 1u) % SLOTS) {
        if (slot - home_of(tile)) % SLOTS == MOST_TRIES {
            atomicMin(&left_out, tile);
            break;
        }
        var before = atomicLoad(&met[slot]);
        if tile < before {
            before = atomicMin(&met[slot], tile);
            atomicOr(&in_use[slot / 32u], 1u << (slot % 32u));
        }
        tile = select(max(tile, before), EMPTY, before == tile);
    }
    return true;
}

fn scan(thread: Thread, lane: Lane, searching: bool, image: vec3<f32>) {
    for (untested = 0u; untested != EMPTY; untested = atomicLoad(&left_out)) {
        workgroupBarrier();
        for (var slot = thread.local; slot < SLOTS; slot += WORKERS) {
            atomicStore(&met[slot], EMPTY);
        }
        atomicStore(&in_use[thread.local % (SLOTS / 32u)], 0u);
        atomicStore(&left_out, EMPTY);
        workgroupBarrier();
        if searching {
            cast_from(image);
        }
        workgroupBarrier();
        for (var word = 0u; word < SLOTS / 32u; word++) {
            for (var left = atomicLoad(&in_use[word]); left != 0u; left &= left - 1u) {
                let tile = atomicLoad(&met[32u * word + firstTrailingBit(left)]);
                if tile < atomicLoad(&left_out) {
                    test_tile(thread, lane, tile * GROUP, world.count, image);
                }
            }
        }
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
