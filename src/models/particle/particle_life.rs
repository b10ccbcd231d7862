//! Particle life: every type is drawn to or repelled by every other, and not mutually.

use std::sync::Arc;

use glam::{DVec3, Vec3};

use super::world::{self, COUNT, Generated, SIZE, Usual, World};
use super::{POSITIVE, Physics, SKIN, keys, start};
use crate::error::Result;
use crate::models::settings::{Holds, Key, Settings};
use crate::models::{Input, Kind, Launch, Observables, SEED, observables};
use crate::patterns::neighbours::{Body, Boundary, Neighbours, Pair, PairRule, Reach, Real, Space, Totals, Vector};
use crate::random::Stream;

const MOST_TYPES: usize = 8;

const MATRIX: Key = Key::new(
    "model.matrix",
    Holds::Matrix(MOST_TYPES),
    "A row for each type: how it is drawn to each type. Default: random.",
);
const RADIUS: Key = Key::new("model.radius", POSITIVE, "How far a particle feels others. Default 4.").slider(1.0, 8.0);
const CORE: Key =
    Key::new("model.core", Holds::Number(0.01, 0.99), "The share of the radius within which all repel. Default 0.3.")
        .slider(0.1, 0.7);
const STRENGTH: Key =
    Key::new("model.strength", Holds::Number(0.0, 1e6), "The greatest acceleration from one neighbour. Default 4.")
        .slider(0.5, 12.0);
const FRICTION: Key =
    Key::new("model.friction", Holds::Number(0.0, 1e6), "The rate at which velocity is lost. Default 4.")
        .slider(1.0, 12.0);
const DT: Key = Key::new("model.dt", Holds::Number(1e-9, 1e3), "The time step. Default 0.03.").slider(0.005, 0.06);
const TYPES: Key =
    Key::new("start.types", Holds::Whole(1, MOST_TYPES as i64), "Types to make. Default: the matrix's, or 6.")
        .slider(1.0, MOST_TYPES as f64);
const DENSITY: Key = Key::new(
    "start.density",
    Holds::Number(1e-9, 1e9),
    "Particles per unit area or volume, which sizes the box. Default 0.5, or in three dimensions 0.08.",
)
.slider(0.02, 1.5);

pub const KIND: Kind = super::kind(
    "particle-life",
    keys!([MATRIX, RADIUS, CORE, STRENGTH, FRICTION, DT, SKIN], [COUNT, TYPES, DENSITY]),
    "plasma",
    load,
);

#[derive(Debug, Clone)]
struct Attractions {
    /// Rows of `MOST_TYPES`.
    matrix: Vec<f32>,
    radius: f32,
    core: f32,
    /// The velocity that the strongest pull adds in a step, and the share that friction leaves.
    kick: f32,
    kept: f32,
}

impl PairRule for Attractions {
    const WGSL: &str = include_str!("../../../shaders/models/particle/particle_life.wgsl");

    fn parameters(&self) -> [f32; 8] {
        [self.radius.recip(), self.core, self.kick, self.kept, MOST_TYPES as f32, 0.0, 0.0, 0.0]
    }

    fn table(&self) -> &[f32] {
        &self.matrix
    }

    #[inline(always)]
    fn interact<T: Real>(&self, pair: &Pair<T>) -> (Vector<T>, T) {
        let (distance, one) = (pair.squared.sqrt(), pair.squared.of(1.0));
        let (share, core) = (distance * one.of(self.radius.recip()), one.of(self.core));
        let attraction = ((pair.tags[0] - one) * one.of(MOST_TYPES as f32) + pair.tags[1] - one).look_up(&self.matrix);
        let tent = (share - core).min(one - share) * one.of(2.0 / (1.0 - self.core));
        let push = share.if_under(core, one - share / core, one.of(0.0) - attraction * tent);
        (pair.offset * (push / distance.max(one.of(1e-20))), one.of(0.0))
    }

    #[inline(always)]
    fn steer(&self, own: &Body, force: Vec3, _: &Space, _: u32) -> Vec3 {
        own.velocity * self.kept + force * self.kick
    }
}

impl Physics for Attractions {
    const COLOUR: &str = "type";

    fn scales(&self) -> [f32; 2] {
        [0.04 * self.radius, 2.0 * self.kick / (1.0 - self.kept).max(0.02)]
    }

    fn observe(&self, _: &Neighbours<Self>, totals: &Totals) -> Observables {
        observables([("kinetic_energy", totals.kinetic.into())])
    }
}

fn soup(settings: &mut Settings, dimensions: u32) -> Result<Generated> {
    let rows = settings.peek(&MATRIX)?.and_then(|rows| Some(rows.as_array()?.len() as u32));
    let (count, types): (u32, u32) = (settings.get(&COUNT, 20_000)?, settings.get(&TYPES, rows.unwrap_or(6))?);
    let density =
        if settings.has(&SIZE) { 1.0 } else { settings.get(&DENSITY, if dimensions == 2 { 0.5 } else { 0.08 })? };
    let stream = Stream::new(settings.get(&SEED, 1)?, 0);
    Ok(Generated {
        count: count.into(),
        size: world::filled(f64::from(count) / density, dimensions, DVec3::new(1.3, 1.0, 1.0)),
        tags: [1.0, 1.0, types as f32],
        make: Box::new(move |space, _| start::scattered(count, types, space, stream)),
    })
}

fn load(input: &mut Input) -> Result<Arc<dyn Launch>> {
    let usual = Usual { dimensions: 2, boundary: Boundary::Periodic, tag: world::type_of, generate: soup };
    let (world, settings) = (World::load(input, &usual)?, &mut input.settings);
    let types = world.tags[2] as usize;
    if world.tags[0] < 1.0 || types > MOST_TYPES {
        return Err(
            settings.fault(&MATRIX, format!("particle life has the types 1 to {MOST_TYPES}, and these go to {types}"))
        );
    }
    let given: Vec<Vec<f64>> = settings.optional(&MATRIX)?.unwrap_or_default();
    let mut rows = given.clone();
    if given.len() < types {
        let stream = Stream::new(settings.get(&SEED, 1)?, 1);
        let random =
            |row: usize, column: usize| (f64::from(stream.below((row * MOST_TYPES + column) as u64, 41)) - 20.0) / 20.0;
        let entry = |row: usize, column| {
            given.get(row).and_then(|row| row.get(column)).copied().unwrap_or_else(|| random(row, column))
        };
        rows = (0..types).map(|row| (0..types).map(|column| entry(row, column)).collect()).collect();
        if !given.is_empty() {
            input
                .notes
                .push(format!("the matrix covers {} of the {types} types; the rest of it is random", given.len()));
        }
        settings.entries.remove(MATRIX.name);
        settings.get(&MATRIX, rows.clone())?;
    }
    let entry = |at: usize| {
        rows.get(at / MOST_TYPES).and_then(|row| row.get(at % MOST_TYPES)).map_or(0.0, |&entry| entry as f32)
    };
    let dt: f64 = settings.get(&DT, 0.03)?;
    let rule = Attractions {
        matrix: (0..MOST_TYPES * MOST_TYPES).map(entry).collect(),
        core: settings.get(&CORE, 0.3f64)? as f32,
        kick: (settings.get(&STRENGTH, 4.0)? * dt) as f32,
        kept: (-settings.get(&FRICTION, 4.0)? * dt).exp() as f32,
        radius: world.cutoff(input, &RADIUS, 4.0)?,
    };
    let reach = Reach::Fixed(rule.radius);
    Ok(Arc::new(world.swarm(&mut input.settings, rule, reach, dt as f32)?))
}
