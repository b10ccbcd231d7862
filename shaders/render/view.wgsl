// What every picture shares. The including shader defines `colour_at(pixel)`, in linear light.

struct View {
    eye: vec3<f32>,
    // Pixels per unit; in perspective, at unit distance.
    scale: f32,
    right: vec3<f32>,
    radius: f32,
    down: vec3<f32>,
    // The value that takes the middle of the palette, for speeds, or else its end.
    range: f32,
    forward: vec3<f32>,
    count: u32,
    extent: vec3<f32>,
    edges: u32,
    centre: vec2<f32>,
    round: u32,
    pixels: vec2<i32>,
}

const BACKDROP = vec3(0.0012, 0.0014, 0.0028);

var<uniform> view: View;
var<storage, read> palette: array<vec4<f32>, 256>;
var<storage, read_write> canvas: array<atomic<u32>>;
var picture: texture_storage_2d<rgba8unorm, write>;

fn ramp(share: f32) -> vec3<f32> {
    return palette[u32(saturate(share) * 255.0 + 0.5)].rgb;
}

fn middle() -> vec2<f32> {
    return 0.5 * vec2<f32>(view.pixels);
}

fn on_screen(pixel: vec2<i32>) -> bool {
    return all((pixel >= vec2(0)) & (pixel < view.pixels));
}

// The first of a pixel's three words.
fn canvas_at(pixel: vec2<i32>) -> u32 {
    return 3u * u32(pixel.y * view.pixels.x + pixel.x);
}

// A soft pool of light behind things that float.
fn backdrop(pixel: vec2<i32>) -> vec3<f32> {
    let offset = (vec2<f32>(pixel) - middle()) / middle().y;
    return BACKDROP + vec3(0.004, 0.005, 0.011) * exp(-0.9 * dot(offset, offset));
}

@compute @workgroup_size(64)
fn shade(thread: Thread) {
    let across = div_ceil(u32(view.pixels.x), 8u);
    let block = vec2(group_index(thread) % across, group_index(thread) / across);
    let pixel = vec2<i32>(8u * block + vec2(thread.local % 8u, thread.local / 8u));
    if on_screen(pixel) {
        // A little noise keeps dark gradients from banding.
        let noise = fract(52.98 * fract(dot(vec2<f32>(pixel), vec2(0.0671, 0.00584)))) - 0.5;
        textureStore(picture, pixel, vec4(pow(saturate(colour_at(pixel)), vec3(1.0 / 2.2)) + noise / 255.0, 1.0));
    }
}
