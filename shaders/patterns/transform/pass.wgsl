// One pass of a convolution by transform, along one axis of every pair of tiles. A workgroup takes LINES lines of LENGTH
// points, which lie STRIDE apart in `points`.
//
// The forward stages decimate in frequency, and leave a line in an order of their own, which a multiply does not mind. The
// inverse ones decimate in time, and work on conjugates, so both share their butterflies. In the first stage and in the
// last, the k-th point of butterfly j is point j + k · `each` of the line in memory, so neighbours read and write together.
//
// A shader that loads cells includes this one, and defines `source_at(cell, plane)` up to the reach beyond the edges. If
// it sets `skippable`, it also defines `is_void(plane)`, which says that there is nothing to do.

const SIZE = vec3<i32>({{ size | join(", ") }});
const LENGTHS = vec3<u32>({{ lengths | join(", ") }});
const OVERLAP = vec3<i32>({{ overlap | join(", ") }});
const TILE_COUNTS = vec3<u32>({{ tile_counts | join(", ") }});
const ALONG = vec3<i32>(vec3(AXIS) == vec3(0, 1, 2));
const KEPT = vec3<i32>(LENGTHS) - 2 * OVERLAP;
const TILE_LINES = LENGTHS.x * LENGTHS.y * LENGTHS.z / LENGTH;

struct Job {
    lines: u32,
    plane: u32,
    first_sum: u32,
    // No point of the spectrum is longer.
    spectrum_bound: f32,
}

var<immediate> job: Job;
var<storage, read_write> points: array<vec2<f32>>;
var<storage, read> spectrum: array<vec2<f32>>;
// Each holds the factors of two consecutive points of a butterfly.
var<storage, read> twiddles: array<vec4<f32>>;
var<storage, read_write> transformed: array<f32>;

// One of some items that every line of a workgroup has.
struct Item {
    line: u32,
    index: u32,
}

// A workgroup numbers its items in the order in which they lie in memory.
fn item_of(number: u32, each: u32) -> Item {
#if STRIDE == 1
    return Item(number / each, number % each);
#else
    return Item(number % LINES, number / LINES);
#endif
}

fn number_of(item: Item, each: u32) -> u32 {
    return select(item.index * LINES + item.line, item.line * each + item.index, STRIDE == 1);
}

fn times(a: vec2<f32>, b: vec2<f32>) -> vec2<f32> {
    return vec2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

fn place_in_points(line: u32, point: u32) -> u32 {
    return (line / STRIDE * LENGTH + point) * STRIDE + line % STRIDE;
}

// The conjugate of a point's product with the spectrum.
fn filtered(value: vec2<f32>, line: u32, point: u32) -> vec2<f32> {
    return times(value, spectrum[place_in_points(line % TILE_LINES, point)]) * vec2(1.0, -1.0);
}

fn within_tile(line: u32, point: u32) -> vec3<i32> {
    let first = place_in_points(line % TILE_LINES, 0u);
    return vec3<i32>(vec3(first, first / LENGTHS.x, first / (LENGTHS.x * LENGTHS.y)) % LENGTHS) + i32(point) * ALONG;
}

// The cell that the real or the imaginary `part` of a point stands for. In a tile that only fills a pair, it lies beyond.
fn source_cell(line: u32, point: u32, part: u32) -> vec3<i32> {
    let tile = 2u * (line / TILE_LINES) + part;
    let corner = vec3(tile % TILE_COUNTS.x, tile / TILE_COUNTS.x % TILE_COUNTS.y, tile / (TILE_COUNTS.x * TILE_COUNTS.y));
    return vec3<i32>(corner) * KEPT - OVERLAP + within_tile(line, point);
}

#if duties.loads
// It reads without a branch, so that an invocation's loads are all under way at once.
fn source_or_zero(cell: vec3<i32>) -> f32 {
    let end = SIZE + OVERLAP;
    return select(0.0, source_at(min(cell, end - 1), job.plane), all(cell < end));
}

fn load(line: u32, point: u32) -> vec2<f32> {
    return vec2(source_or_zero(source_cell(line, point, 0u)), source_or_zero(source_cell(line, point, 1u)));
}
#else
fn load(line: u32, point: u32) -> vec2<f32> {
    return points[place_in_points(line, point)];
}
#endif

#if duties.stores
fn store_sum(cell: vec3<i32>, sum: f32) {
    if all(cell < SIZE) {
        transformed[job.first_sum + u32((cell.z * SIZE.y + cell.y) * SIZE.x + cell.x)] = sum;
    }
}

fn store(line: u32, point: u32, value: vec2<f32>) {
    let place = within_tile(line, point);
    if all(place >= OVERLAP) && all(place < OVERLAP + KEPT) {
        store_sum(source_cell(line, point, 0u), value.x);
        store_sum(source_cell(line, point, 1u), -value.y);
    }
}
#else
fn store(line: u32, point: u32, value: vec2<f32>) {
    points[place_in_points(line, point)] = value;
}
#endif

#if tiles is defined
#include "patterns/transform/tensor.wgsl"
#else
#include "patterns/transform/gpu.wgsl"
#endif
