// Each particle tests the stretches of rows of cells that its sphere meets.
#include "patterns/neighbours/list.wgsl"

fn test(range: vec2<u32>, seen_from: vec3<f32>, image: vec3<f32>) {
    for (var first = range.x; first < range.y; first += 32u) {
        let count = min(32u, range.y - first);
        var found = 0u;
        var tested = 0u;
        for (; tested < count; tested += 4u) {
#for k in range(4)
            {
                let other = anchors[first + tested + {{ k }}u];
                let offset = seen_from - other.xyz;
                let limit = reach{{ " + other.w" if radii else "" }};
                let excess = fma(offset.x, offset.x, fma(offset.y, offset.y, fma(offset.z, offset.z, -limit * limit)));
                found = (found << 1u) | (bitcast<u32>(excess) >> 31u);
            }
#endfor
        }
        append_run(first, reverseBits((found >> (tested - count)) << (32u - count)), image);
    }
}

fn look_from(image: vec3<f32>) {
    let radius = reach + world.largest_radius;
    let extent = extent_of(radius);
    let centre = anchor - shift_of(image);
    let sides = world.span.yz / vec2<f32>(world.cells.yz);
    let first = cell_of(centre - extent);
    let last = cell_of(centre + extent);
    for (var z = first.z; z <= last.z; z++) {
        for (var y = first.y; y <= last.y; y++) {
            let below = vec2<f32>(vec2(y, z)) * sides - centre.yz;
            let gap = max(max(below, -below - sides), vec2(0.0));
            let rest = radius * radius - dot(gap, gap);
            if rest > 0.0 {
                let half = vec3(min(sqrt(rest), extent.x));
                test(stretch(cell_of(centre - half).x, cell_of(centre + half).x, y, z), centre, image);
            }
        }
    }
}

#include "patterns/neighbours/each.wgsl"
