// Shaded capsules. On screen each is the pixels within its radius of a segment.
#include "views/capsule.wgsl"
#include "views/splat.wgsl"
#include "views/lighting.wgsl"
#include "views/shade.wgsl"

struct Outline {
    // Pixel coordinates and distance.
    start: vec3<f32>,
    end: vec3<f32>,
    radius: f32,
    // The radius in the world.
    size: f32,
}

struct Spot {
    // Towards the viewer. Off the capsule, z is negative.
    normal: vec3<f32>,
    // Of the way along it.
    share: f32,
}

fn owner_count() -> u32 {
    return capsule_count();
}

fn owner_at(index: u32) -> u32 {
    return index;
}

fn outline_of(owner: u32) -> Outline {
    let capsule = capsules[owner];
    let start = project(capsule.start);
    return Outline(start, project(capsule.end), max(capsule.radius * lens.scale / start.z, 0.7), capsule.radius);
}

// The first pixel and the size of the part that is on screen.
fn bounds(outline: Outline) -> vec4<i32> {
    let screen = vec2<f32>(lens.pixels);
    let low = vec2<i32>(clamp(min(outline.start.xy, outline.end.xy) - outline.radius, vec2(0.0), screen));
    let high = vec2<i32>(clamp(max(outline.start.xy, outline.end.xy) + outline.radius + 1.0, vec2(0.0), screen));
    return select(vec4(0), vec4(low, high - low), outline.size > 0.0 && min(outline.start.z, outline.end.z) > 0.5);
}

fn spot_at(outline: Outline, pixel: vec2<i32>) -> Spot {
    let span = outline.end.xy - outline.start.xy;
    let offset = vec2<f32>(pixel) + 0.5 - outline.start.xy;
    let share = saturate(dot(offset, span) / (dot(span, span) + 1e-9));
    let across = (offset - share * span) / outline.radius;
    let rest = 1.0 - dot(across, across);
    return Spot(vec3(across, sign(rest) * sqrt(abs(rest))), share);
}

fn depth_on(outline: Outline, owner: u32, pixel: vec2<i32>) -> f32 {
    let spot = spot_at(outline, pixel);
    return select(-1.0, mix(outline.start.z, outline.end.z, spot.share) - outline.size * spot.normal.z, spot.normal.z >= 0.0);
}

// It leaves the atom in place of the capsule as the pixel's owner, for the pointer to find.
fn surface_at(pixel: vec2<i32>, owner: u32, depth: f32) -> vec3<f32> {
    let capsule = capsules[owner];
    let outline = outline_of(owner);
    let spot = spot_at(outline, pixel);
    let side = u32(spot.share > 0.5);
    atomicStore(&canvas[canvas_at(pixel) + OWNER], capsule.atoms[side] + 1u);
    // Slats are lit as the one smooth band that they stand for.
    let is_slat = any(capsule.tangent != vec3(0.0));
    let normal = select(spot.normal, band_normal(capsule, spot), is_slat);
    let light = normalize(vec3(-0.45, -0.62, 0.65));
    let gleam = pow(max(dot(normal, normalize(light + vec3(0.0, 0.0, 1.0))), 0.0), 48.0);
    let solid = select(smoothstep(0.7, 2.5, outline.radius), 1.0, is_slat);
    let root = unpack4x8unorm(capsule.colours[side]).rgb;
    let lit = root * root * mix(0.8, 0.3 + 0.9 * max(dot(normal, light), 0.0), solid) + 0.3 * gleam * solid;
    let far = (depth - dot(0.5 * shown.extent - lens.eye, lens.forward)) / length(shown.extent);
    let open = openness(pixel, depth, depth);
    return lit * clamp(0.9 - 1.3 * far, 0.2, 1.0) * open * open * select(1.0, 0.6, shown.has_picked > 0u);
}

// That of the band's face, which turns outwards at its two edges.
fn band_normal(capsule: Capsule, spot: Spot) -> vec3<f32> {
    let axes = mat3x3(lens.right, lens.down, -lens.forward);
    let across = normalize(capsule.end - capsule.start) * axes;
    let face = cross(across, capsule.tangent * axes);
    let from_middle = 2.0 * spot.share - 1.0;
    return normalize(face * sign(face.z) + across * (0.7 * from_middle * from_middle * from_middle));
}

fn colour_at(pixel: vec2<i32>) -> vec3<f32> {
    let owner = atomicLoad(&canvas[canvas_at(pixel) + OWNER]);
    let depth = depth_at(pixel);
    var colour = backdrop(pixel);
    if owner > 0u {
        colour = surface_at(pixel, owner - 1u, depth);
    }
    let frame = select(0.0, frame_at(pixel, depth), style.period.x > 0.0);
    return mix(colour, vec3(0.10, 0.12, 0.2), 0.8 * frame) + light_at(pixel);
}
