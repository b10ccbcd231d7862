// Planes of numbers, each inside a margin of ghosts.

struct Grid {
    size: vec3<i32>,
    // The numbers in one plane.
    plane: u32,
    margin: vec3<i32>,
    least_outflow: f32,
    strides: vec3<u32>,
    lower_edges: vec3<u32>,
    upper_edges: vec3<u32>,
}

var<uniform> grid: Grid;

fn cell_at(place: u32) -> vec3<i32> {
    return vec3<i32>(vec3(place) / grid.strides % vec3<u32>(grid.size + 2 * grid.margin)) - grid.margin;
}

fn place_of(cell: vec3<i32>) -> u32 {
    return dot(vec3<u32>(cell + grid.margin), grid.strides);
}
