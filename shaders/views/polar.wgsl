// Finds a place among the cells around a black hole. The inverse of `Polar` in Rust.

struct Shown {
    inner: f32,
    outer: f32,
    crowding: f32,
    horizon: f32,
    spin: f32,
    exposure: f32,
    // The side of the cube that the camera orbits.
    framed: f32,
}

const TAU = 6.2831853;

var<uniform> shown: Shown;

// In cells. The angle takes three of Newton's steps.
fn among_cells(radius: f32, cosine: f32) -> vec2<f32> {
    let wanted = 2.0 * acos(clamp(cosine, -1.0, 1.0));
    let bend = 1.0 - shown.crowding;
    var turn = wanted - bend * sin(wanted);
    for (var round = 0; round < 3; round++) {
        turn -= (turn + bend * sin(turn) - wanted) / (1.0 + bend * cos(turn));
    }
    return vec2(log(radius / shown.inner) / log(shown.outer / shown.inner), turn / TAU) * vec2<f32>(lattice.size.xy);
}

fn value_near(field: u32, point: vec2<f32>) -> f32 {
    let cell = vec3(vec2<i32>(floor(point - 0.5)), 0);
    let share = fract(point - 0.5);
    let lower = mix(value_of(field, cell), value_of(field, cell + vec3(1, 0, 0)), share.x);
    return mix(lower, mix(value_of(field, cell + vec3(0, 1, 0)), value_of(field, cell + vec3(1, 1, 0)), share.x), share.y);
}
