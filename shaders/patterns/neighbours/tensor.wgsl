// The grid picks what a tile is tested against. A tile that runs over the end of a row of cells is taken in parts.
#include "patterns/neighbours/tiles.wgsl"

fn scan(thread: Thread, lane: Lane, image: vec3<f32>) {
    let first = cell_of(low - shift_of(image));
    let last = cell_of(high - shift_of(image));
    for (var z = first.z; z <= last.z; z++) {
        for (var y = first.y; y <= last.y; y++) {
            let range = stretch(first.x, last.x, y, z);
            for (var start = range.x; start < range.y; start += GROUP) {
                test_tile(thread, lane, start, range.y, image);
            }
        }
    }
}

@compute @workgroup_size(WORKERS)
fn search(thread: Thread, lane: Lane) {
    let present = begin_tile(thread);
    let row = f32(cell_index(cell_of(anchor)) / world.cells.x);
    var waiting = present;
    loop {
        let searching = (least(lane, vec4(select(3e38, row, waiting))).x == row) & waiting;
        if !load_queries(thread, lane, searching) {
            break;
        }
        var image = vec3(0.0);
        for (var more = true; more; more = any(image != vec3(0.0))) {
            scan(thread, lane, image);
            image = next_image(image, low, high);
        }
        if searching {
            waiting = widen();
        }
    }
    if present {
        end_list();
    }
}
