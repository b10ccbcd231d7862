// Shaded spheres. The picked particle and its neighbours are splatted again, in front of all others.
#include "views/particles.wgsl"
#include "views/splat.wgsl"
#include "views/lighting.wgsl"
#include "views/shade.wgsl"

// A chosen sphere's depth is scaled by this.
const LIFT = 1e-3;

alias Outline = Disc;

struct Disc {
    centre: vec2<f32>,
    radius: f32,
    distance: f32,
    // The radius in the world.
    size: f32,
}

fn outline_of(owner: u32) -> Disc {
    let position = positions[owner & ~CHOSEN];
    let seen = project(position.xyz);
    // Chosen spheres shrink, so that those behind can be seen.
    let size =
        {{ "position.w" if sized else "shown.radius * select(1.0, 0.6, owner >= CHOSEN && shown.extent.z > 0.0)" }};
    let hidden = position.z > shown.cut && owner < CHOSEN;
    return Disc(seen.xy, max(size * lens.scale / seen.z, 0.75), select(seen.z, -1.0, hidden), size);
}

// The first pixel and the size of the part of a disc that is on screen.
fn bounds(disc: Disc) -> vec4<i32> {
    let screen = vec2<f32>(lens.pixels);
    let low = vec2<i32>(clamp(disc.centre - disc.radius, vec2(0.0), screen));
    let high = vec2<i32>(clamp(disc.centre + disc.radius + 1.0, vec2(0.0), screen));
    return select(vec4(0), vec4(low, high - low), disc.distance > 4.0 * disc.size);
}

// Towards the viewer. Off the disc, z is negative.
fn normal_at(disc: Disc, pixel: vec2<i32>) -> vec3<f32> {
    let across = (vec2<f32>(pixel) + 0.5 - disc.centre) / disc.radius;
    let rest = 1.0 - dot(across, across);
    return vec3(across, sign(rest) * sqrt(abs(rest)));
}

fn depth_on(disc: Disc, owner: u32, pixel: vec2<i32>) -> f32 {
    let bulge = normal_at(disc, pixel).z;
    return select(-1.0, (disc.distance - disc.size * bulge) * select(1.0, LIFT, owner >= CHOSEN), bulge >= 0.0);
}

fn owner_count() -> u32 {
    return select(shown.count, chosen[0], job.lifted == 1u);
}

fn owner_at(index: u32) -> u32 {
    return select(index, CHOSEN | chosen[(index + 1u) * job.lifted], job.lifted == 1u);
}

fn surface_at(pixel: vec2<i32>, owner: u32, depth: f32) -> vec3<f32> {
    let disc = outline_of(owner);
    let normal = normal_at(disc, pixel);
    let light = normalize(vec3(-0.45, -0.62, 0.65));
    let gleam = pow(max(dot(normal, normalize(light + vec3(0.0, 0.0, 1.0))), 0.0), 48.0);
    // A sphere of a few pixels has no room for shading, and would only look dull.
    let solid = smoothstep(1.0, 3.5, disc.radius);
    let colour = select(colour_of(owner & ~CHOSEN), vec3(1.0), owner == (CHOSEN | chosen[1]));
    var lit = colour * mix(1.0, 0.2 + 0.95 * max(dot(normal, light), 0.0), solid) + 0.3 * gleam * solid;
    if owner < CHOSEN {
        let far = (disc.distance - dot(0.5 * shown.extent - lens.eye, lens.forward)) / length(shown.extent);
        let open = select(openness(pixel, depth, disc.distance), 1.0, shown.extent.z == 0.0);
        lit *= clamp(0.85 - 1.1 * far, 0.2, 1.0) * open * open * select(1.0, 0.12, shown.has_picked > 0u);
    }
    // Rims fade over a pixel, which stands in for antialiasing.
    let inside = (1.0 - length(normal.xy)) * disc.radius;
    return mix(backdrop(pixel), lit, select(1.0, saturate(0.3 + inside), disc.radius > 1.5));
}

fn colour_at(pixel: vec2<i32>) -> vec3<f32> {
    let owner = atomicLoad(&canvas[canvas_at(pixel) + OWNER]);
    let depth = depth_at(pixel);
    var colour = backdrop(pixel);
    if owner > 0u {
        colour = surface_at(pixel, owner - 1u, depth);
    }
    return mix(colour, vec3(0.10, 0.12, 0.2), 0.8 * frame_at(pixel, depth)) + light_at(pixel);
}
