// Puts solids on the canvas. `splat` runs twice: first each pixel finds its nearest depth, then which solid has it.
//
// The including shader defines `owner_count()`, `owner_at(index)`, an `Outline` with `outline_of(owner)` and
// `bounds(outline)`, and `depth_on(outline, owner, pixel)`, which is negative off the solid.

// A solid wider than this many pixels is drawn by its whole workgroup.
const SMALL = 12;

struct Job {
    // Whether this is the second run, and whether it is over the chosen particles.
    naming: u32,
    lifted: u32,
    // The solids that a workgroup takes, at most one for each thread.
    share: u32,
}

var<immediate> job: Job;
var<workgroup> large: array<u32, SPLAT_THREADS>;
var<workgroup> large_count: atomic<u32>;

fn cover(owner: u32, first: i32, stride: i32) {
    let outline = outline_of(owner);
    let area = bounds(outline);
    for (var k = first; k < area.z * area.w; k += stride) {
        let pixel = area.xy + vec2(k % area.z, k / area.z);
        let depth = depth_on(outline, owner, pixel);
        // Positive floats order as their bits do, so the largest complement is the nearest.
        let nearness = ~bitcast<u32>(depth);
        if depth >= 0.0 && nearness >= atomicLoad(&canvas[canvas_at(pixel) + NEARNESS]) {
            let claim = select(nearness, owner + 1u, job.naming == 1u);
            atomicMax(&canvas[canvas_at(pixel) + NEARNESS + job.naming], claim);
        }
    }
}

@compute @workgroup_size(SPLAT_THREADS)
fn splat(thread: Thread) {
    let index = thread_index(thread, job.share);
    atomicStore(&large_count, 0u);
    workgroupBarrier();
    if thread.local < job.share && index < owner_count() {
        let owner = owner_at(index);
        let area = bounds(outline_of(owner));
        if area.z * area.w > SMALL * SMALL {
            large[atomicAdd(&large_count, 1u)] = owner;
        } else {
            cover(owner, 0, 1);
        }
    }
    workgroupBarrier();
    for (var k = 0u; k < atomicLoad(&large_count); k++) {
        cover(large[k], i32(thread.local), i32(SPLAT_THREADS));
    }
}
