//! Reynolds's boids, each heeding its k nearest however far they are, as starlings do.

use std::sync::Arc;

use glam::{DVec3, Vec3};

use super::world::{self, COUNT, Generated, SIZE, Usual, World};
use super::{POSITIVE, Physics, ball, keys, start};
use crate::error::Result;
use crate::models::settings::{Holds, Key, Settings};
use crate::models::{Input, Kind, Launch, Observables, SEED, observables};
use crate::patterns::neighbours::{Body, Boundary, Neighbours, Pair, PairRule, Reach, Real, Space, Totals, Vector};
use crate::random::Stream;

const WEIGHT: Holds = Holds::Number(0.0, 1e6);
/// Boids turn back within this share of the box from a face that is not periodic.
const VERGE: f32 = 0.15;

const NEAREST: Key =
    Key::new("model.nearest", Holds::Whole(1, 32), "How many others a boid heeds. Default 7.").slider(1.0, 32.0);
const ALIGNMENT: Key =
    Key::new("model.alignment", WEIGHT, "The rate at which it takes on their velocity. Default 2.").slider(0.0, 4.0);
const COHESION: Key =
    Key::new("model.cohesion", WEIGHT, "The greatest acceleration towards them. Default 0.25.").slider(0.0, 3.0);
const SEPARATION: Key =
    Key::new("model.separation", WEIGHT, "The greatest acceleration away from one that is close. Default 3.")
        .slider(0.0, 10.0);
const SPACING: Key =
    Key::new("model.spacing", POSITIVE, "The distance that counts as close. Default 1.5.").slider(0.3, 3.0);
const SPEED: Key = Key::new("model.speed", POSITIVE, "The speed of every boid. Default 2.").slider(0.5, 6.0);
const DT: Key = Key::new("model.dt", Holds::Number(1e-9, 1e3), "The time step. Default 0.1.").slider(0.02, 0.25);
const DENSITY: Key = Key::new(
    "start.density",
    Holds::Number(1e-9, 1e9),
    "Boids per unit volume or area, which sizes the box. Default 0.02, or in a flat world 0.15.",
)
.slider(0.005, 0.5);

pub const KIND: Kind = super::kind(
    "boids",
    keys!([NEAREST, ALIGNMENT, COHESION, SEPARATION, SPACING, SPEED, DT], [COUNT, DENSITY]),
    "plasma",
    load,
);

#[derive(Debug, Clone)]
struct Flocking {
    /// These three are for one neighbour in one step.
    alignment: f32,
    cohesion: f32,
    separation: f32,
    spacing: f32,
    speed: f32,
    /// The velocity that a face turns back in a step.
    aversion: f32,
}

impl PairRule for Flocking {
    const WGSL: &str = include_str!("../../../shaders/models/particle/boids.wgsl");
    const READS_MOTION: bool = true;

    fn parameters(&self) -> [f32; 8] {
        [self.alignment, self.cohesion, self.separation, self.spacing, self.speed, self.aversion, VERGE, 0.0]
    }

    #[inline(always)]
    fn interact<T: Real>(&self, pair: &Pair<T>) -> (Vector<T>, T) {
        let (distance, zero) = (pair.squared.sqrt(), pair.squared.of(0.0));
        let closeness = (zero.of(1.0) - distance / zero.of(self.spacing)).max(zero);
        let away = zero.of(self.separation) * closeness / distance.max(zero.of(1e-20));
        let towards = zero.of(self.cohesion) / (distance + zero.of(self.spacing));
        (pair.offset * (away - towards) - pair.velocity * zero.of(self.alignment), zero)
    }

    #[inline(always)]
    fn steer(&self, own: &Body, force: Vec3, space: &Space, _: u32) -> Vec3 {
        let place = own.position / space.size.max(Vec3::splat(1e-20));
        let inwards =
            ((place.clamp(Vec3::splat(VERGE), Vec3::splat(1.0 - VERGE)) - place) / VERGE).clamp(-Vec3::ONE, Vec3::ONE);
        let inwards = Vec3::select(space.is(Boundary::Periodic), Vec3::ZERO, inwards) * space.axes();
        let wanted = own.velocity + force + inwards * self.aversion;
        wanted * (self.speed / wanted.length().max(0.5 * self.speed))
    }
}

impl Physics for Flocking {
    const COLOUR: &str = "heading";

    fn scales(&self) -> [f32; 2] {
        [0.22 * self.spacing, self.speed]
    }

    fn observe(&self, pattern: &Neighbours<Self>, totals: &Totals) -> Observables {
        observables([("polarisation", (totals.headings.length() / f64::from(pattern.count)).into())])
    }
}

fn flock(settings: &mut Settings, dimensions: u32) -> Result<Generated> {
    let (count, seed, speed): (u32, _, f64) =
        (settings.get(&COUNT, 20_000)?, settings.get(&SEED, 1)?, settings.get(&SPEED, 2.0)?);
    let density =
        if settings.has(&SIZE) { 1.0 } else { settings.get(&DENSITY, if dimensions == 2 { 0.15 } else { 0.02 })? };
    let make = move |space: &Space, _| {
        let mut particles = start::scattered(count, 1, space, Stream::new(seed, 0));
        for (boid, velocity) in (0..).zip(&mut particles.velocities) {
            (start::heading(Stream::new(seed, 1), boid, space) * speed as f32).write_to_slice(velocity);
        }
        particles
    };
    let size = world::filled(f64::from(count) / density, dimensions, DVec3::new(1.3, 1.0, 1.3));
    Ok(Generated { count: count.into(), size, tags: [1.0; 3], make: Box::new(make) })
}

fn load(input: &mut Input) -> Result<Arc<dyn Launch>> {
    let usual = Usual { dimensions: 3, boundary: Boundary::Periodic, tag: world::type_of, generate: flock };
    let (world, settings) = (World::load(input, &usual)?, &mut input.settings);
    let (k, dt, speed): (u32, f64, f64) =
        (settings.get(&NEAREST, 7)?, settings.get(&DT, 0.1)?, settings.get(&SPEED, 2.0)?);
    let dimensions = world.space.dimensions;
    let narrowest = world.size.to_array()[..dimensions as usize].iter().copied().fold(f64::MAX, f64::min);
    let mut each =
        |key: &Key, default: f64| Ok::<_, crate::Error>((settings.get(key, default)? * dt / f64::from(k)) as f32);
    let rule = Flocking {
        alignment: each(&ALIGNMENT, 2.0)?,
        cohesion: each(&COHESION, 0.25)?,
        separation: each(&SEPARATION, 3.0)? * k as f32,
        spacing: settings.get(&SPACING, 1.5f64)? as f32,
        speed: speed as f32,
        aversion: (4.0 * speed * speed * dt / (f64::from(VERGE) * narrowest)) as f32,
    };
    // Flocks are denser than the box, so the search starts at half of what an even spread would need.
    let even = (f64::from(k) * world.volume() / f64::from(world.count) / ball(1.0, dimensions))
        .powf(f64::from(dimensions).recip());
    Ok(Arc::new(world.swarm(settings, rule, Reach::Nearest { k, first: 0.5 * even as f32 }, dt as f32)?))
}
