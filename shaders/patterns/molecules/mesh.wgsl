// The points of the mesh that a charge reaches. The twin of `Footing` in Rust.

struct Mesh {
    onto_points: mat3x3<f32>,
    size: vec3<u32>,
    points: u32,
}

var<uniform> mesh: Mesh;

struct Footing {
    first: vec3<u32>,
    // Of the way to the next point.
    share: vec3<f32>,
}

fn footing_of(position: vec3<f32>) -> Footing {
    let place = mesh.onto_points * position;
    // In a tilted cell a place may lie a whole mesh below zero.
    return Footing(vec3<u32>(floor(place) + vec3<f32>(4u * mesh.size)) % mesh.size, place - floor(place));
}

// So many points on from the first, along each axis.
fn point_of(footing: Footing, k: u32) -> vec3<u32> {
    return min(footing.first + k, footing.first + k - mesh.size);
}

#for a, b, c, d, e in spline
fn weight{{ loop.index0 }}(share: vec3<f32>) -> vec3<f32> {
    return (((({{ a }} * share + {{ b }}) * share + {{ c }}) * share + {{ d }}) * share + {{ e }}) * (1.0 / 24.0);
}

fn slope{{ loop.index0 }}(share: vec3<f32>) -> vec3<f32> {
    return ((({{ 4 * a }} * share + {{ 3 * b }}) * share + {{ 2 * c }}) * share + {{ d }}) * (1.0 / 24.0);
}

#endfor
fn weights_of(share: vec3<f32>) -> array<vec3<f32>, ORDER> {
    return array({% for k in range(ORDER) %}weight{{ k }}(share), {% endfor %});
}

fn slopes_of(share: vec3<f32>) -> array<vec3<f32>, ORDER> {
    return array({% for k in range(ORDER) %}slope{{ k }}(share), {% endfor %});
}
