// The bonded terms, one to an invocation, sorted by form. The geometry is the twin of `terms.rs`.
#include "patterns/neighbours/world.wgsl"
#include "patterns/neighbours/job.wgsl"
#include "patterns/molecules/slot.wgsl"
#include "gpu/functions.wgsl"

struct Term {
    atoms: vec4<u32>,
    constants: vec4<f32>,
}

// A distance or an angle, and how it changes with the place of each atom.
struct Coordinate {
    value: f32,
    gradients: mat4x3<f32>,
}

const TINY = 1e-18;
// One term can add no more, so that a few together do not wrap around.
const MOST_UNITS = 5e8;

var<storage, read> positions: array<vec4<f32>>;
var<storage, read> places: array<u32>;
var<storage, read> terms: array<Term>;
var<storage, read> form_ends: array<u32>;
var<storage, read_write> term_energies: array<f32>;
// Three for each atom, by id. Whoever reads them sets them to zero.
var<storage, read_write> term_forces: array<atomic<i32>>;

{{ parameters }}

fn measure_distance(first: vec3<f32>) -> Coordinate {
    let gradient = first / max(length(first), TINY);
    return Coordinate(length(first), mat4x3(gradient, -gradient, vec3(0.0), vec3(0.0)));
}

fn measure_angle(first: vec3<f32>, last: vec3<f32>) -> Coordinate {
    let normal = cross(first, last);
    let area = max(length(normal), TINY);
    let of_first = cross(first, normal) / (dot(first, first) * area);
    let of_last = cross(normal, last) / (dot(last, last) * area);
    return Coordinate(angle_of(area, dot(first, last)), mat4x3(of_first, -of_first - of_last, of_last, vec3(0.0)));
}

fn measure_dihedral(first: vec3<f32>, axis: vec3<f32>, last: vec3<f32>) -> Coordinate {
    let near = cross(first, axis);
    let far = cross(last, axis);
    let of_first = -length(axis) / max(dot(near, near), TINY) * near;
    let of_last = length(axis) / max(dot(far, far), TINY) * far;
    let passed = (dot(first, axis) * of_first + dot(last, axis) * of_last) / dot(axis, axis);
    let value = angle_of(dot(cross(far, near), axis) / length(axis), dot(near, far));
    return Coordinate(value, mat4x3(of_first, -of_first - passed, passed - of_last, of_last));
}

#set arguments = {
    "distance": "shortest(at[0] - at[1])",
    "angle": "shortest(at[0] - at[1]), shortest(at[2] - at[1])",
    "dihedral": "shortest(at[0] - at[1]), shortest(at[1] - at[2]), shortest(at[3] - at[2])",
}
@compute @workgroup_size(THREADS)
fn add_terms(thread: Thread) {
    let index = thread_index(thread, THREADS);
    if index >= form_ends[{{ forms | length - 1 }}] || is_void(job.slot) {
        return;
    }
    let term = terms[index];
    let constants = term.constants;
    let at = mat4x3({% for k in range(4) %}positions[places[term.atoms[{{ k }}]]].xyz, {% endfor %});
    var coordinate: Coordinate;
    var slope: f32;
    var energy: f32;
    var atoms: u32;
#for form in forms
    {{ "if" if loop.first else "else if" }} index < form_ends[{{ loop.index0 }}] {
        coordinate = measure_{{ form.geometry }}({{ arguments[form.geometry] }});
        atoms = {{ form.atoms }}u;
        let value = coordinate.value;
{{ form.statements }}
    }
#endfor
    if job.slot == MEASURING {
        term_energies[index] = energy;
    }
#for k in range(4)
    if {{ k }}u < atoms {
        let units = vec3<i32>(round(clamp(coordinate.gradients[{{ k }}] * (-slope * FORCE_UNITS), vec3(-MOST_UNITS), vec3(MOST_UNITS))));
#for axis in range(3)
        atomicAdd(&term_forces[3u * term.atoms[{{ k }}] + {{ axis }}u], units[{{ axis }}]);
#endfor
    }
#endfor
}
