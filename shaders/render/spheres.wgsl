// Shaded spheres. `splat` runs twice: first each pixel finds its nearest depth, then which sphere has it.
#include "render/view.wgsl"

const THREADS = 64u;
// A sphere wider than this many pixels is drawn by its whole workgroup.
const SMALL = 12;

var<immediate> naming: u32;
var<storage, read> positions: array<vec4<f32>>;
var<storage, read> velocities: array<vec4<f32>>;

struct Disc {
    centre: vec2<f32>,
    radius: f32,
    distance: f32,
}

var<workgroup> large: array<u32, THREADS>;
var<workgroup> large_count: atomic<u32>;

// Pixel coordinates and distance.
fn project(point: vec3<f32>) -> vec3<f32> {
    let offset = point - view.eye;
    let distance = dot(offset, view.forward);
    return vec3(middle() + vec2(dot(offset, view.right), dot(offset, view.down)) * view.scale / distance, distance);
}

fn disc_of(particle: u32) -> Disc {
    let seen = project(positions[particle].xyz);
    return Disc(seen.xy, max(view.radius * view.scale / seen.z, 0.75), seen.z);
}

// The first pixel and the size of the part of a disc that is on screen.
fn bounds(disc: Disc) -> vec4<i32> {
    let screen = vec2<f32>(view.pixels);
    let low = vec2<i32>(clamp(disc.centre - disc.radius, vec2(0.0), screen));
    let high = vec2<i32>(clamp(disc.centre + disc.radius + 1.0, vec2(0.0), screen));
    return select(vec4(0), vec4(low, high - low), disc.distance > 4.0 * view.radius);
}

// Towards the viewer. Off the disc, z is negative.
fn normal_at(disc: Disc, pixel: vec2<i32>) -> vec3<f32> {
    let across = (vec2<f32>(pixel) + 0.5 - disc.centre) / disc.radius;
    let rest = 1.0 - dot(across, across);
    return vec3(across, sign(rest) * sqrt(abs(rest)));
}

fn cover(particle: u32, first: i32, stride: i32) {
    let disc = disc_of(particle);
    let area = bounds(disc);
    for (var k = first; k < area.z * area.w; k += stride) {
        let pixel = area.xy + vec2(k % area.z, k / area.z);
        let bulge = normal_at(disc, pixel).z;
        // Positive floats order as their bits do, so the largest complement is the nearest.
        let nearness = ~bitcast<u32>(disc.distance - view.radius * bulge);
        if bulge >= 0.0 && nearness >= atomicLoad(&canvas[canvas_at(pixel)]) {
            atomicMax(&canvas[canvas_at(pixel) + naming], select(nearness, particle + 1u, naming == 1u));
        }
    }
}

@compute @workgroup_size(THREADS)
fn splat(thread: Thread) {
    let particle = thread_index(thread, THREADS);
    atomicStore(&large_count, 0u);
    workgroupBarrier();
    if particle < view.count {
        let area = bounds(disc_of(particle));
        if area.z * area.w > SMALL * SMALL {
            large[atomicAdd(&large_count, 1u)] = particle;
        } else {
            cover(particle, 0, 1);
        }
    }
    workgroupBarrier();
    for (var k = 0u; k < atomicLoad(&large_count); k++) {
        cover(large[k], i32(thread.local), i32(THREADS));
    }
}

fn depth_at(pixel: vec2<i32>) -> f32 {
    let nearness = atomicLoad(&canvas[canvas_at(clamp(pixel, vec2(0), view.pixels - 1))]);
    return select(bitcast<f32>(~nearness), 1e30, nearness == 0u);
}

// How much of the sky a point sees, judged by what stands in front of it nearby.
fn openness(pixel: vec2<i32>, depth: f32, radius: f32) -> f32 {
    const SAMPLES = 12;
    var hidden = 0.0;
    for (var k = 0; k < SAMPLES; k++) {
        let angle = 2.39996 * f32(k);
        let reach = (0.35 + 2.4 * f32(k) / SAMPLES) * max(radius, 2.0);
        let rise = (depth - depth_at(pixel + vec2<i32>(reach * vec2(cos(angle), sin(angle))))) / view.radius;
        hidden += saturate(rise * 0.45) * (1.0 - smoothstep(8.0, 16.0, rise));
    }
    return 1.0 - 0.92 * hidden / SAMPLES;
}

// How much of a pixel the edges of the box cover, where they are nearer than `depth`.
fn frame_at(pixel: vec2<i32>, depth: f32) -> f32 {
    var covered = 0.0;
    for (var edge = 0u; edge < 12u; edge++) {
        let along = vec3<f32>(vec3(edge / 4u) == vec3(0u, 1u, 2u));
        let start = along.zxy * f32(edge & 1u) + along.yzx * f32((edge >> 1u) & 1u);
        let a = project(start * view.extent);
        let b = project((start + along) * view.extent);
        let offset = vec2<f32>(pixel) + 0.5 - a.xy;
        let share = saturate(dot(offset, b.xy - a.xy) / dot(b.xy - a.xy, b.xy - a.xy));
        if min(a.z, b.z) > 0.0 && 1.0 / mix(1.0 / a.z, 1.0 / b.z, share) < depth {
            covered = max(covered, 1.0 - smoothstep(0.2, 1.2, distance(offset, share * (b.xy - a.xy))));
        }
    }
    return covered;
}

fn surface_at(pixel: vec2<i32>) -> vec4<f32> {
    let owner = atomicLoad(&canvas[canvas_at(clamp(pixel, vec2(0), view.pixels - 1)) + 1u]);
    if owner == 0u {
        return vec4(backdrop(pixel), 0.0);
    }
    let disc = disc_of(owner - 1u);
    let normal = normal_at(disc, pixel);
    let speed = length(velocities[owner - 1u].xyz) / view.range;
    let colour = ramp(0.12 + 0.88 * speed * speed / (1.0 + speed * speed));
    let light = normalize(vec3(-0.45, -0.62, 0.65));
    let gleam = pow(max(dot(normal, normalize(light + vec3(0.0, 0.0, 1.0))), 0.0), 48.0);
    let far = (disc.distance - dot(0.5 * view.extent - view.eye, view.forward)) / length(view.extent);
    let lit = (colour * (0.2 + 0.95 * max(dot(normal, light), 0.0)) + 0.3 * gleam) * saturate(0.8 - 1.1 * far);
    return vec4(lit, disc.radius);
}

fn colour_at(pixel: vec2<i32>) -> vec3<f32> {
    let surface = surface_at(pixel);
    var colour = surface.rgb;
    let depth = depth_at(pixel);
    if surface.a > 0.0 {
        let open = openness(pixel, depth, surface.a);
        // Rims fade over a pixel, which stands in for antialiasing.
        let owner = atomicLoad(&canvas[canvas_at(pixel) + 1u]);
        let inside = (1.0 - length(normal_at(disc_of(owner - 1u), pixel).xy)) * surface.a;
        colour = mix(backdrop(pixel), colour * open * open, select(1.0, saturate(0.3 + inside), surface.a > 2.5));
    }
    return mix(colour, vec3(0.10, 0.12, 0.2), 0.8 * frame_at(pixel, depth));
}
