// A black hole as a distant camera sees it. Each pixel follows its light back along a geodesic of Kerr's metric, and gathers the
// glow of the gas, shifted by gravity and by its motion. The gas is taken as it is now along the whole path.
//
// In Mino's time the motion separates. The inverse radius obeys a polynomial, and the direction from the hole moves as a particle
// on a sphere does, so neither the poles nor the turning points are special. The axis of spin is y.
#include "views/view.wgsl"
#include "views/shade.wgsl"
#include "views/fields.wgsl"
#include "views/polar.wgsl"

// A step changes the radius by about this share, or the direction by so many radians.
const STRIDE = 0.04;
const MOST_STEPS = 600;
// The glow that is just seen, and how many times more is the brightest.
const FAINTEST = 3e-5;
const CONTRAST = 50.0;
const SKY = vec3(0.002, 0.0026, 0.007);
const STAR_CELLS = 42.0;

struct Photon {
    inverse_radius: f32,
    inwards: f32,
    direction: vec3<f32>,
    turning: vec3<f32>,
    // Angular momentum about the axis, and Carter's constant, for a unit of energy.
    circling: f32,
    carter: f32,
}

fn kicked(given: Photon, time: f32) -> Photon {
    var photon = given;
    let u = photon.inverse_radius;
    let squared_spin = shown.spin * shown.spin;
    let lead = photon.circling - shown.spin;
    let barrier = squared_spin - photon.circling * photon.circling - photon.carter;
    photon.inwards += time * u * (barrier + u * (3.0 * (lead * lead + photon.carter) - 2.0 * squared_spin * photon.carter * u));
    photon.turning += time * squared_spin * photon.direction.y * (vec3(0.0, 1.0, 0.0) - photon.direction.y * photon.direction);
    return photon;
}

// Along a great circle.
fn drifted(given: Photon, time: f32) -> Photon {
    var photon = given;
    let squared = dot(given.turning, given.turning) * time * time;
    let cosine = 1.0 - 0.5 * squared * (1.0 - squared / 12.0);
    let sine = 1.0 - squared / 6.0;
    photon.inverse_radius += time * given.inwards;
    photon.direction = cosine * given.direction + sine * time * given.turning;
    photon.turning = cosine * given.turning - sine * time * dot(given.turning, given.turning) * given.direction;
    return photon;
}

// For each unit of Mino's time.
fn glow_at(photon: Photon) -> f32 {
    let radius = 1.0 / photon.inverse_radius;
    let cosine = photon.direction.y;
    let point = among_cells(radius, cosine);
    let delta = radius * (radius - 2.0) + shown.spin * shown.spin;
    let outwards = (photon.inwards * radius * radius + 2.0 * radius - shown.spin * photon.circling) / delta;
    let southwards = photon.turning.y * inverseSqrt(max(1.0 - cosine * cosine, 1e-4));
    // The photon's energy in the frame of the gas.
    let energy = value_near(1u, point) - outwards * value_near(2u, point) - southwards * value_near(3u, point)
        - photon.circling * value_near(4u, point);
    let shift = 1.0 / max(energy, 0.3);
    return value_near(0u, point) * shift * shift * shift * (radius * radius + shown.spin * shown.spin * cosine * cosine);
}

fn scattered(cell: vec3<f32>) -> vec3<f32> {
    var bits = bitcast<vec3<u32>>(vec3<i32>(cell)) * 1664525u + 1013904223u;
    bits += bits.yzx * bits.zxy;
    bits ^= bits >> vec3(16u);
    bits += bits.yzx * bits.zxy;
    return vec3<f32>(bits >> vec3(8u)) / 16777216.0;
}

// A star for some of the cells of a lattice that the sphere passes through.
fn sky_towards(direction: vec3<f32>) -> vec3<f32> {
    let point = direction * STAR_CELLS;
    let draw = scattered(floor(point));
    let offset = fract(point) - 0.2 - 0.6 * draw;
    let star = exp(-260.0 * dot(offset, offset)) * draw.x * draw.x;
    return SKY + star * mix(vec3(1.0, 0.8, 0.6), vec3(0.6, 0.75, 1.0), draw.y);
}

fn colour_at(pixel: vec2<i32>) -> vec3<f32> {
    let from_hole = lens.eye - 0.5 * shown.framed;
    let on_screen = (vec2<f32>(pixel) + 0.5 - middle()) / lens.scale;
    let impact = from_hole - dot(from_hole, lens.forward) * (lens.forward + lens.right * on_screen.x + lens.down * on_screen.y);
    let circling = cross(lens.forward, impact).y;
    let carter = dot(impact, impact) - shown.spin * shown.spin * lens.forward.y * lens.forward.y - circling * circling;
    var photon = Photon(0.0, 1.0, -lens.forward, impact, circling, carter);
    var glow = 0.0;
    // How far the hole has dragged the path around its axis.
    var dragged = 0.0;
    var sky = vec3(0.0);
    for (var step = 0; step < MOST_STEPS; step++) {
        let is_in_gas = photon.inverse_radius * shown.outer > 1.0;
        let radial_rate = abs(photon.inwards) / select(5.0 / shown.outer, photon.inverse_radius, is_in_gas);
        let time = STRIDE / max(radial_rate, sqrt(dot(photon.turning, photon.turning) + 1.0));
        photon = kicked(drifted(kicked(photon, 0.5 * time), time), 0.5 * time);
        let u = photon.inverse_radius;
        if u * shown.horizon > 0.99 {
            break;
        }
        if u <= 0.0 {
            let end = drifted(photon, -u / photon.inwards).direction;
            sky = sky_towards(vec3(cos(dragged) * end.x - sin(dragged) * end.z, end.y, sin(dragged) * end.x + cos(dragged) * end.z));
            break;
        }
        dragged += time * shown.spin * u * (2.0 - shown.spin * circling * u) / (1.0 - u * (2.0 - shown.spin * shown.spin * u));
        if u * shown.outer > 1.0 {
            glow += time * glow_at(photon);
        }
    }
    let share = log(1.0 + glow * shown.exposure / FAINTEST) / log(CONTRAST);
    return sky * saturate(1.0 - 2.0 * share) + ramp(share) * saturate(8.0 * share);
}
