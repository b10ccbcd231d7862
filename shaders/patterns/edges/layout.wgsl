// One round of the layout: `deposit`, `merge` for each level, `total`, `accelerate`, `advance`.
//
// An edge pulls with the square of its length, and two vertices repel with the product of their masses over their
// distance. A mass is one more than the number of springs. On each level of the pyramid a vertex feels the cells that
// are not next to its own but whose parents are next to its parent, and on the finest it feels the near cells too.
//
// These forces have no scale of their own. So repulsion is set to balance the springs, by the virial theorem, and the
// picture is eased towards the middle of the unit square and towards one size.

struct Job {
    hand: vec2<f32>,
    held: u32,
    heat: f32,
    level: u32,
}

// The pyramid covers this much more than the unit square on each side.
const MARGIN = 0.25;
// Steps of fixed point across a cell.
const STEPS = 64.0;
// The root of the mean squared distance from the middle.
const SIZE = 0.28;
// The pull towards the middle, as a share of all pulls.
const GRAVITY = 0.12;
// What a vertex counts for in the means, beyond its springs.
const LONER = 0.001;

var<immediate> job: Job;
// The vertices, and the finest level.
var<uniform> sizes: vec2<u32>;
var<storage, read> starts: array<u32>;
var<storage, read> springs: array<u32>;
var<storage, read_write> places: array<vec2<f32>>;
var<storage, read_write> velocities: array<vec2<f32>>;
var<storage, read_write> pulls: array<vec4<f32>>;
// For each of the finest cells, four words: the mass, and its moments within the cell.
var<storage, read_write> deposits: array<atomic<u32>>;
// Moments and mass.
var<storage, read_write> pyramid: array<vec4<f32>>;
// For each workgroup, the sums of place, squared radius and virial; after them, their means.
var<storage, read_write> tallies: array<vec4<f32>>;

alias Reduced = vec4<f32>;
#include "gpu/workgroup_reduce.wgsl"

fn combine(a: vec4<f32>, b: vec4<f32>) -> vec4<f32> {
    return a + b;
}

fn mass_of(vertex: u32) -> u32 {
    return starts[vertex + 1u] - starts[vertex] + 1u;
}

// In the finest cells.
fn on_grid(place: vec2<f32>) -> vec2<f32> {
    return clamp((place + MARGIN) / (1.0 + 2.0 * MARGIN), vec2(0.0), vec2(0.99999)) * f32(1u << sizes.y);
}

fn cell_at(level: u32, cell: vec2<u32>) -> u32 {
    return (1u << (2u * level)) / 3u + (cell.y << level) + cell.x;
}

// As `deposit` rounds it.
fn rounded(place: vec2<f32>) -> vec2<f32> {
    return floor(on_grid(place) * STEPS) / STEPS;
}

@compute @workgroup_size(THREADS)
fn deposit(thread: Thread) {
    let vertex = thread_index(thread, THREADS);
    var tally = vec4(0.0);
    if vertex < sizes.x {
        let place = places[vertex];
        let cell = vec2<u32>(rounded(place));
        let at = 4u * ((cell.y << sizes.y) + cell.x);
        let moments = vec2<u32>(fract(rounded(place)) * STEPS) * mass_of(vertex);
        atomicAdd(&deposits[at], mass_of(vertex));
        atomicAdd(&deposits[at + 1u], moments.x);
        atomicAdd(&deposits[at + 2u], moments.y);
        // The force, the stiffness, and this end's half of the virial.
        var pull = vec4(0.0);
        for (var spring = starts[vertex]; spring < starts[vertex + 1u]; spring++) {
            let offset = places[springs[spring]] - place;
            pull += vec4(offset, 2.0, 0.5 * dot(offset, offset)) * length(offset);
        }
        pulls[vertex] = pull;
        tally = vec4(vec3(place - 0.5, dot(place - 0.5, place - 0.5)) * (f32(mass_of(vertex)) - 1.0 + LONER), pull.w);
    }
    tally = workgroup_reduce(thread.local, tally);
    if thread.local == 0u && vertex < sizes.x {
        tallies[group_index(thread)] = tally;
    }
}

@compute @workgroup_size(THREADS)
fn merge(thread: Thread) {
    let index = thread_index(thread, THREADS);
    let cell = vec2(index & ((1u << job.level) - 1u), index >> job.level);
    if cell.y >= 1u << job.level {
        return;
    }
    var sum = vec4(0.0);
    if job.level == sizes.y {
        let mass = f32(atomicExchange(&deposits[4u * index], 0u));
        let moments =
            vec2(atomicExchange(&deposits[4u * index + 1u], 0u), atomicExchange(&deposits[4u * index + 2u], 0u));
        sum = vec4(vec2<f32>(moments) / STEPS + mass * vec2<f32>(cell), mass, 0.0);
    } else {
        for (var child = 0u; child < 4u; child++) {
            sum += pyramid[cell_at(job.level + 1u, 2u * cell + vec2(child % 2u, child / 2u))];
        }
    }
    pyramid[cell_at(job.level, cell)] = sum;
}

@compute @workgroup_size(THREADS)
fn total(thread: Thread) {
    let groups = div_ceil(sizes.x, THREADS);
    var sum = vec4(0.0);
    for (var group = thread.local; group < groups; group += THREADS) {
        sum += tallies[group];
    }
    sum = workgroup_reduce(thread.local, sum);
    if thread.local == 0u {
        tallies[groups] = sum / (f32(starts[sizes.x]) + LONER * f32(sizes.x));
    }
}

// The sum of mass over distance, away from all others, in the finest cells.
fn repulsion(vertex: u32) -> vec2<f32> {
    let place = on_grid(places[vertex]);
    var sum = vec2(0.0);
    for (var level = 2u; level <= sizes.y; level++) {
        let own = vec2<i32>(place) >> vec2(sizes.y - level);
        let first = max(own / 2 * 2 - 2, vec2(0));
        let last = min(own / 2 * 2 + 3, vec2((1 << level) - 1));
        for (var y = first.y; y <= last.y; y++) {
            for (var x = first.x; x <= last.x; x++) {
                var cell = pyramid[cell_at(level, vec2<u32>(vec2(x, y)))].xyz;
                let apart = max(abs(x - own.x), abs(y - own.y));
                if apart == 0 {
                    cell -= vec3(rounded(places[vertex]), 1.0) * f32(mass_of(vertex));
                }
                if cell.z > 0.5 && (apart > 1 || level == sizes.y) {
                    let offset = place - cell.xy / cell.z;
                    sum += offset * cell.z / (dot(offset, offset) + 0.1);
                }
            }
        }
    }
    return sum;
}

@compute @workgroup_size(THREADS)
fn accelerate(thread: Thread) {
    let vertex = thread_index(thread, THREADS);
    if vertex >= sizes.x {
        return;
    }
    let means = tallies[div_ceil(sizes.x, THREADS)];
    let mean_mass = f32(starts[sizes.x] + sizes.x) / f32(sizes.x);
    // For each unit of mass. The floor keeps a graph with no edges from having no forces at all.
    let tension = means.w * (mean_mass - 1.0) / mean_mass + 0.003 * pow(f32(sizes.x), -1.5);
    let away = repulsion(vertex) * f32(1u << sizes.y) / (1.0 + 2.0 * MARGIN) / (mean_mass * f32(sizes.x));
    // Near the edge of the square gravity wins over any repulsion, a little sooner for some vertices than for others.
    let rim = 0.39 + 0.07 * fract(0.618034 * f32(vertex % 4096u));
    let gravity = (GRAVITY + 4.0 * smoothstep(rim, rim + 0.2, distance(places[vertex], vec2(0.5)))) / (SIZE * SIZE);
    // Loose parts at the rim push on nothing inside it, so the balance alone would let the rest shrink.
    let swell = clamp(SIZE * inverseSqrt(means.z + 1e-6), 0.7, 2.0);
    let weight = tension * f32(mass_of(vertex));
    let force = pulls[vertex].xy + weight * (2.0 * (1.0 + GRAVITY) * swell * away + gravity * (0.5 - places[vertex]));
    let velocity = 0.85 * velocities[vertex] + 0.35 * force / (pulls[vertex].z + 120.0 * weight);
    velocities[vertex] = velocity / max(1.0, length(velocity) / 0.02);
}

@compute @workgroup_size(THREADS)
fn advance(thread: Thread) {
    let vertex = thread_index(thread, THREADS);
    if vertex < sizes.x {
        let means = tallies[div_ceil(sizes.x, THREADS)];
        let growth = clamp(SIZE * inverseSqrt(means.z + 1e-6), 0.8, 1.25) - 1.0;
        let easing = 0.1 * (growth * (places[vertex] - 0.5) - means.xy) * f32(job.held >= sizes.x);
        places[vertex] =
            select(places[vertex] + job.heat * (velocities[vertex] + easing), job.hand, vertex == job.held);
    }
}
