// What the two halves of the picture of molecules share. Every solid in it is a capsule: a segment with a radius.
#include "views/particles.wgsl"

struct Style {
    // Zero without a periodic box.
    period: vec3<f32>,
    water: f32,
    // xy, xz and yz.
    tilt: vec3<f32>,
    atom_size: f32,
    bonds: u32,
    ribs: u32,
}

struct Capsule {
    start: vec3<f32>,
    // Zero for one that is not drawn.
    radius: f32,
    end: vec3<f32>,
    // Of the ribbon that a slat is part of, and otherwise zero.
    tangent: vec3<f32>,
    // Of its two halves. The colours are packed in bytes, as their square roots.
    atoms: vec2<u32>,
    colours: vec2<u32>,
}

var<uniform> style: Style;
// The atoms, then the bonds, then the slats of the ribbon.
var<storage, read_write> capsules: array<Capsule>;

fn capsule_count() -> u32 {
    return shown.count + style.bonds + SLATS * style.ribs;
}
