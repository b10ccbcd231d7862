// Forces from the lists. The including shader defines `watch`, which is told of every neighbour.
#include "patterns/neighbours/world.wgsl"
#include "patterns/neighbours/job.wgsl"
#include "gpu/random.wgsl"
#include "gpu/functions.wgsl"

struct Body {
    position: vec3<f32>,
    tag: f32,
    velocity: vec3<f32>,
    mass: f32,
}

// Vectors of two give the particle's own value first. The others are the particle's less the neighbour's.
struct Pair {
    offset: vec3<f32>,
    squared: f32,
    tags: vec2<f32>,
    masses: vec2<f32>,
    velocity: vec3<f32>,
}

var<storage, read> lists: array<vec4<u32>>;
var<storage, read> lengths: array<u32>;
var<storage, read> ids: array<u32>;
var<storage, read> positions: array<vec4<f32>>;
var<storage, read> velocities: array<vec4<f32>>;
var<storage, read> rule_table: array<f32>;

{{ parameters }}

// An index is whole, so adding 2²³ leaves it in the low bits. A conversion would take as long as eight additions.
fn read_array(array_number: u32, at: vec2<f32>) -> f32 {
    return rule_table[bitcast<u32>(at.x + 8388608.0) - 0x4b000000u];
}

// The force on the particle, and the pair's energy.
fn interact(pair: Pair) -> vec4<f32> {
    var effect: vec4<f32>;
{{ interact }}
    return effect;
}

fn body_of(particle: u32) -> Body {
    let position = positions[particle];
    let velocity = velocities[particle];
    return Body(position.xyz, position.w, velocity.xyz, velocity.w);
}

fn is_neighbour(pair: Pair) -> bool {
#if NEAREST
    return true;
#else
    let edge = {{ "pair.tags.x + pair.tags.y" if radii else "world.cutoff" }};
    return pair.squared < edge * edge;
#endif
}

fn force_on(own: u32, body: Body) -> vec3<f32> {
    return part_of_force(own, body, 0u, 1u);
}

// From one of so many parts of the list, which take turns with four entries each.
fn part_of_force(own: u32, body: Body, part: u32, parts: u32) -> vec3<f32> {
    var force = vec3(0.0);
    let near_face = min(body.position, world.period - body.position) < vec3(world.margin);
    let wraps = subgroupAny(any(near_face & (world.period > vec3(0.0))));
    var left = (div_ceil(lengths[own], 4u) + parts - 1u - part) / parts;
    var at = list_start(own) + select(0u, part * GROUP, left > 0u);
    var coming = lists[at];
    for (; left > 0u; left--) {
        let others = coming;
        at += parts * GROUP;
        if left > 1u {
            coming = lists[at];
        }
#for k in range(4)
        let other{{ k }} = body_of(others[{{ k }}]);
        var offset{{ k }} = body.position - other{{ k }}.position;
#endfor
        if wraps {
#for k in range(4)
            offset{{ k }} = shortest(offset{{ k }});
#endfor
        }
#for k in range(4)
        {
            let other = other{{ k }};
            let squared = dot(offset{{ k }}, offset{{ k }});
            let velocity = body.velocity - other.velocity;
            let pair = Pair(offset{{ k }}, squared, vec2(body.tag, other.tag), vec2(body.mass, other.mass), velocity);
            let effect = interact(pair);
            if is_neighbour(pair) & (others[{{ k }}] != own) {
                force += effect.xyz;
                watch(others[{{ k }}], pair, effect);
            }
        }
#endfor
    }
    return force;
}
