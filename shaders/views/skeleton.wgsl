// Makes molecules whole across the faces of the box, turns them into capsules, and draws what is only light.
#include "views/capsule.wgsl"

struct Part {
    parent: u32,
    element: u32,
    is_water: u32,
    is_bonded: u32,
}

struct Rib {
    atoms: array<u32, 3>,
    ends: array<u32, 2>,
}

// In nm, but for the ball, which is a share of the van der Waals radius.
const BALL = 0.25;
const STICK = 0.018;
const RIBBON_THICKNESS = 0.028;
const RIBBON_HALF_WIDTH = 0.1;

var<storage, read> parts: array<Part>;
var<storage, read> bonds: array<vec2<u32>>;
var<storage, read> ribs: array<Rib>;
// The colour and the radius.
var<storage, read> elements: array<vec4<f32>>;
var<storage, read_write> placed: array<vec4<f32>>;

fn shortest(given: vec3<f32>) -> vec3<f32> {
    let inverse = select(vec3(0.0), 1.0 / style.period, style.period > vec3(0.0));
    var offset = given - vec3(style.tilt.yz, style.period.z) * round(given.z * inverse.z);
    offset -= vec3(style.tilt.x, style.period.y, 0.0) * round(offset.y * inverse.y);
    return offset - vec3(style.period.x, 0.0, 0.0) * round(offset.x * inverse.x);
}

@compute @workgroup_size(THREADS)
fn place_atoms(thread: Thread) {
    let own = thread_index(thread, THREADS);
    if own >= shown.count {
        return;
    }
    var atom = own;
    var from_root = vec3(0.0);
    while parts[atom].parent != atom {
        from_root += shortest(positions[atom].xyz - positions[parts[atom].parent].xyz);
        atom = parts[atom].parent;
    }
    placed[own] = vec4(positions[atom].xyz + from_root, 0.0);
}

// The size of an atom's ball and sticks.
fn size_of(atom: u32) -> f32 {
    let of_solute = style.atom_size * select(2.4, 1.0, parts[atom].is_bonded == 1u);
    let size = select(min(of_solute, 4.0), 1.9 * saturate(2.0 * style.water - 1.0), parts[atom].is_water == 1u);
    return select(size, 0.0, placed[atom].z > shown.cut);
}

fn packed(colour: vec3<f32>) -> u32 {
    return pack4x8unorm(vec4(sqrt(colour), 0.0));
}

// A bond that closes a ring through the whole box ends beside its first atom.
fn between(atoms: vec2<u32>, radius: f32) -> Capsule {
    let start = placed[atoms.x].xyz;
    let colours = vec2(packed(elements[parts[atoms.x].element].rgb), packed(elements[parts[atoms.y].element].rgb));
    return Capsule(start, radius, start + shortest(placed[atoms.y].xyz - start), vec3(0.0), atoms, colours);
}

// A slat lies across a Catmull–Rom spline through the α-carbons, along the carbonyls nearby. After Carson and Bugg (1986).
fn slat(number: u32) -> Capsule {
    let own = number / SLATS;
    let ends = vec2(ribs[own].ends[0], ribs[own].ends[1]);
    var points = mat4x3<f32>();
    var widths = mat4x3<f32>();
    for (var k = 0u; k < 4u; k++) {
        let atoms = ribs[clamp(own + k, ends.x + 1u, ends.y + 1u) - 1u].atoms;
        let width = normalize(placed[atoms[2]].xyz - placed[atoms[1]].xyz);
        points[k] = placed[atoms[0]].xyz;
        // In a strand the carbonyls point left and right by turns.
        widths[k] = select(width, -width, k > 0u && dot(width, widths[max(k, 1u) - 1u]) < 0.0);
    }
    let t = f32(number % SLATS) / f32(SLATS);
    let basis = 0.5 * mat4x4(0.0, 2.0, 0.0, 0.0, -1.3, 0.0, 1.3, 0.0, 2.6, -4.7, 3.4, -1.3, -1.3, 2.7, -2.7, 1.3);
    let middle = points * (basis * vec4(1.0, t, t * t, t * t * t));
    let tangent = normalize(points * (basis * vec4(0.0, 1.0, 2.0 * t, 3.0 * t * t)) + 1e-9);
    let width = widths * vec4(0.5 * (1.0 - t), 0.5, 0.5 * t, 0.0);
    let across = RIBBON_HALF_WIDTH * normalize(width - tangent * dot(width, tangent) + 1e-9);
    let colour = packed(ramp(0.2 + 0.8 * (f32(own - ends.x) + t) / f32(ends.y - ends.x)));
    let radius = select(RIBBON_THICKNESS, 0.0, own == ends.y || middle.z > shown.cut);
    return Capsule(middle - across, radius, middle + across, tangent, vec2(ribs[own].atoms[0]), vec2(colour));
}

@compute @workgroup_size(THREADS)
fn shape_capsules(thread: Thread) {
    let index = thread_index(thread, THREADS);
    if index < shown.count {
        capsules[index] = between(vec2(index), BALL * size_of(index) * elements[parts[index].element].w);
    } else if index < shown.count + style.bonds {
        let atoms = bonds[index - shown.count];
        capsules[index] = between(atoms, STICK * min(size_of(atoms.x), size_of(atoms.y)));
    } else if index < capsule_count() {
        capsules[index] = slat(index - shown.count - style.bonds);
    }
}

// Its light grows until the water starts to become solid, and thins out in a large box.
@compute @workgroup_size(THREADS)
fn draw_water(thread: Thread) {
    let index = thread_index(thread, THREADS);
    if index < style.bonds && parts[bonds[index].x].is_water == 1u {
        let bond = capsules[shown.count + index];
        let strength = min(style.water, 1.0 - style.water) * min(2.5 / shown.extent.z, 1.0);
        if strength > 0.0 && bond.start.z < shown.cut {
            stroke(bond.start, bond.end, vec3(0.2, 0.5, 1.0) * strength, 0.0);
        }
    }
}

@compute @workgroup_size(THREADS)
fn draw_neighbours(thread: Thread) {
    let index = thread_index(thread, THREADS) + 1u;
    if index < chosen[0] {
        let link = between(vec2(chosen[1], chosen[index + 1u]), 0.0);
        stroke(link.start, link.end, vec3(0.3, 0.25, 0.12), 0.3);
    }
}
