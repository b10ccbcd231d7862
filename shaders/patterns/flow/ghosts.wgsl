// Fills the margins of a state from the cells that stand there. The twin of `Grid::fill_ghosts`.
#include "patterns/flow/grid.wgsl"

var<storage, read_write> {{ target }}: array<f32>;

@compute @workgroup_size(THREADS)
fn fill_ghosts(thread: Thread) {
    let place = thread_index(thread, THREADS);
    let cell = cell_at(place);
    let is_above = cell >= grid.size;
    let is_beyond = is_above | (cell < vec3(0));
    if place >= grid.plane || !any(is_beyond) {
        return;
    }
    let edges = select(grid.lower_edges, grid.upper_edges, is_above);
    let is_mirrored = is_beyond & (edges == vec3(WALLS));
    let is_closed = (edges != vec3(PERIODIC)) & (edges != vec3(JOINED));
    let wrapped = select(cell, (cell + grid.size) % grid.size, edges == vec3(PERIODIC));
    let nearest = select(wrapped, clamp(cell, vec3(0), grid.size - 1), is_closed);
    let of_cells = select(nearest, select(-1 - cell, 2 * grid.size - 1 - cell, is_above), is_mirrored);
    // Across a closed axis there is one more face than there are cells.
    let of_faces = select(wrapped, clamp(cell, vec3(0), grid.size), is_closed);
#for plane in range(PLANES)
    {
        let origin = select(of_cells, of_faces, vec3(0, 1, 2) + FACES == vec3({{ plane }}));
        var value = {{ target }}[{{ plane }}u * grid.plane + place_of(origin)];
#for first in vectors if first <= plane and plane < first + 3
        value = select(value, -value, is_mirrored[{{ plane - first }}]);
#endfor
#if plane == VELOCITY
        value = select(value, max(value, grid.least_outflow), is_above.x);
#endif
        {{ target }}[{{ plane }}u * grid.plane + place] = value;
    }
#endfor
}
