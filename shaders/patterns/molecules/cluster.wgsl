// One cluster of atoms, and the solver of its constraints. The twin of `clusters.rs`.
#include "patterns/neighbours/world.wgsl"
#include "patterns/neighbours/job.wgsl"
#include "patterns/molecules/slot.wgsl"

struct Cluster {
    squared_lengths: vec4<f32>,
    atoms: array<u32, 5>,
    count: u32,
    heads: u32,
    tails: u32,
}

// A vector for each atom, and one for each constraint.
alias Vectors = array<vec3<f32>, MOST_ATOMS>;
alias Spans = mat4x3<f32>;

var<uniform> cluster_count: u32;
var<storage, read> clusters: array<Cluster>;
var<storage, read> places: array<u32>;
var<storage, read> positions: array<vec4<f32>>;
var<storage, read> velocities: array<vec4<f32>>;
// With the atom's energy in the potential of the mesh.
var<storage, read> forces: array<vec4<f32>>;
var<storage, read_write> term_forces: array<i32>;

// The atoms that a cluster does not have are zeros throughout.
var<private> cluster: Cluster;
var<private> own_places: array<u32, MOST_ATOMS>;
var<private> own_positions: array<vec4<f32>, MOST_ATOMS>;
var<private> own_velocities: array<vec4<f32>, MOST_ATOMS>;
var<private> own_forces: array<vec4<f32>, MOST_ATOMS>;
var<private> inverse_masses: array<f32, MOST_ATOMS>;
var<private> spans: Spans;
var<private> coupling: mat4x4<f32>;

// For each constraint: 1 if the atom is its head, and −1 if it is its tail.
fn signs_of(atom: u32) -> vec4<f32> {
    let shifts = vec4(0u, 8u, 16u, 24u);
    return vec4<f32>(((vec4(cluster.heads) >> shifts) & vec4(255u)) == vec4(atom))
        - vec4<f32>(((vec4(cluster.tails) >> shifts) & vec4(255u)) == vec4(atom));
}

fn spans_of(vectors: Vectors) -> Spans {
    var found = Spans();
#for atom in range(MOST_ATOMS)
    found += Spans({% for k in range(4) %}vectors[{{ atom }}] * signs_of({{ atom }}u)[{{ k }}], {% endfor %});
#endfor
    return found;
}

fn dots(a: Spans, b: Spans) -> vec4<f32> {
    return vec4(dot(a[0], b[0]), dot(a[1], b[1]), dot(a[2], b[2]), dot(a[3], b[3]));
}

// Reads its atoms with the whole force on each, and leaves their bonded forces at zero for the next step.
fn take_cluster(number: u32) {
    cluster = clusters[number];
    var offsets = Vectors();
#for atom in range(MOST_ATOMS)
    if {{ atom }}u < cluster.count {
        let id = cluster.atoms[{{ atom }}];
        let place = places[id];
        let bonded = vec3(term_forces[3u * id], term_forces[3u * id + 1u], term_forces[3u * id + 2u]);
        own_places[{{ atom }}] = place;
        own_positions[{{ atom }}] = positions[place];
        own_velocities[{{ atom }}] = velocities[place];
        own_forces[{{ atom }}] = forces[place] + vec4(vec3<f32>(bonded) / FORCE_UNITS, 0.0);
        inverse_masses[{{ atom }}] = 1.0 / own_velocities[{{ atom }}].w;
        offsets[{{ atom }}] = shortest(own_positions[{{ atom }}].xyz - own_positions[0].xyz);
        let signs = signs_of({{ atom }}u);
        coupling += mat4x4(signs * signs.x, signs * signs.y, signs * signs.z, signs * signs.w) * inverse_masses[{{ atom }}];
    }
#endfor
    for (var word = 0u; word < 3u * cluster.count; word++) {
        term_forces[3u * clusters[number].atoms[word / 3u] + word % 3u] = 0;
    }
    spans = spans_of(offsets);
}

// Gaussian elimination. The matrix is close to a positive definite one, so it needs no pivots.
fn solved(given_rows: mat4x4<f32>, given_sums: vec4<f32>) -> vec4<f32> {
    var rows = given_rows;
    var sums = given_sums;
#for pivot in range(4)
    sums[{{ pivot }}] /= rows[{{ pivot }}][{{ pivot }}];
    rows[{{ pivot }}] /= rows[{{ pivot }}][{{ pivot }}];
#for row in range(4) if row != pivot
    sums[{{ row }}] -= rows[{{ row }}][{{ pivot }}] * sums[{{ pivot }}];
    rows[{{ row }}] -= rows[{{ row }}][{{ pivot }}] * rows[{{ pivot }}];
#endfor
#endfor
    return sums;
}

// With the moves that change each span by so much `along` these directions.
fn pushed(vectors: Vectors, directions: Spans, along: vec4<f32>) -> Vectors {
    let idle = vec4<f32>(cluster.squared_lengths == vec4(0.0));
    let rows = mat4x4(
#for k in range(4)
        coupling[{{ k }}] * (directions[{{ k }}] * spans) + idle * vec4<f32>(vec4(0, 1, 2, 3) == vec4({{ k }})),
#endfor
    );
    let multipliers = solved(rows, along);
    return Vectors(
#for atom in range(MOST_ATOMS)
        vectors[{{ atom }}] + spans * (multipliers * signs_of({{ atom }}u)) * inverse_masses[{{ atom }}],
#endfor
    );
}

// The velocities after the forces have acted for some time, less what would stretch a constraint.
fn kicked(time: f32) -> Vectors {
    let free = Vectors(
#for atom in range(MOST_ATOMS)
        own_velocities[{{ atom }}].xyz + own_forces[{{ atom }}].xyz * (time * inverse_masses[{{ atom }}]),
#endfor
    );
    return pushed(free, spans, -dots(spans_of(free), spans));
}
