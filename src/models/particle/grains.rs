//! Soft spheres of unequal sizes under gravity: springs, dashpots and Coulomb friction, with no spin.
//!
//! A contact's stiffness is in proportion to the pair's reduced mass, so that every contact lasts equally long and one
//! time step suits all sizes.

use std::f64::consts::PI;
use std::sync::Arc;

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::world::{self, COUNT, Generated, SIZE, Usual, World};
use super::{POSITIVE, Physics, SKIN, ball, keys, start};
use crate::error::{Error, Result};
use crate::formats::{Atoms, Data};
use crate::models::settings::{Holds, Key, Settings};
use crate::models::{Input, Kind, Launch, Observables, SEED, observables};
use crate::patterns::neighbours::{Body, Boundary, Neighbours, Pair, PairRule, Reach, Real, Space, Totals, Vector};
use crate::random::Stream;

/// The radius of an atom whose file gives none.
const PLAIN_RADIUS: f32 = 0.5;
/// The dashpot may push at most this many times as hard as the spring, so that a force starts from zero.
const FIRMEST: f32 = 8.0;
/// Friction slows sliding at most at this share of the contact's frequency.
const STICKIEST: f32 = 0.3;

const GRAVITY: Key =
    Key::new("model.gravity", Holds::Number(0.0, 1e6), "The acceleration, down the y axis. Default 1.")
        .slider(0.0, 3.0);
const TURN: Key = Key::new(
    "model.turn",
    Holds::Number(0.0, 1e9),
    "The time in which gravity turns once around z, as if the box rolled; 0 holds it still. Default 0.",
)
.slider(0.0, 400.0);
const FREQUENCY: Key = Key::new(
    "model.stiffness",
    POSITIVE,
    "The angular frequency of a contact. Default: 0.4 over the time step, which is about the most that is stable.",
)
.slider(10.0, 60.0);
const RESTITUTION: Key = Key::new(
    "model.restitution",
    Holds::Number(0.05, 1.0),
    "The share of its speed that a grain bounces back with. Default 0.5.",
)
.slider(0.2, 1.0);
const FRICTION: Key =
    Key::new("model.friction", Holds::Number(0.0, 10.0), "Coulomb's coefficient. Default 0.4.").slider(0.0, 1.0);
const DT: Key = Key::new("model.dt", Holds::Number(1e-9, 1e3), "The time step. Default 0.008.").slider(0.002, 0.01);
const SPREAD: Key = Key::new(
    "start.spread",
    Holds::Number(0.0, 3.0),
    "The deviation of the logarithm of the radius, whose median is 1. Default 0.65.",
)
.slider(0.0, 1.0);
const RATIO: Key = Key::new(
    "start.ratio",
    Holds::Number(1.0, 1e4),
    "The largest radius over the smallest, at which both are clipped. Default 50.",
)
.slider(1.0, 100.0);
const FRACTION: Key = Key::new(
    "start.fraction",
    Holds::Number(1e-6, 0.5),
    "The share of the box that grains fill, which sizes it. Default 0.3.",
)
.slider(0.05, 0.45);

pub const KIND: Kind = super::kind(
    "grains",
    keys!([GRAVITY, TURN, FREQUENCY, RESTITUTION, FRICTION, DT, SKIN], [COUNT, SPREAD, RATIO, FRACTION]),
    "inferno",
    load,
);

#[derive(Debug, Clone)]
struct Contacts {
    /// These three are per unit of reduced mass.
    spring: f32,
    dashpot: f32,
    stickiest: f32,
    friction: f32,
    gravity: f32,
    /// The steps in a turn of gravity, or zero.
    period: u32,
    dt: f32,
    typical_radius: f32,
}

impl Contacts {
    /// The acceleration from a contact, given its normal, its depth and the velocity across it.
    #[inline(always)]
    fn contact<T: Real>(&self, normal: Vector<T>, depth: T, velocity: Vector<T>) -> Vector<T> {
        let (parting, spring) = (velocity.dot(normal), depth.of(self.spring) * depth);
        let push = (spring - depth.of(self.dashpot) * parting).min(depth.of(FIRMEST) * spring).max(depth.of(0.0));
        let sliding = velocity - normal * parting;
        let drag = depth.of(self.friction) * push / sliding.dot(sliding).sqrt().max(depth.of(1e-20));
        normal * push - sliding * drag.min(depth.of(self.stickiest))
    }
}

impl PairRule for Contacts {
    const WGSL: &str = include_str!("../../../shaders/models/particle/grains.wgsl");
    const READS_MOTION: bool = true;
    const SIZED: bool = true;

    fn parameters(&self) -> [f32; 8] {
        [self.spring, self.dashpot, self.stickiest, self.friction, self.gravity, self.period as f32, FIRMEST, 0.0]
    }

    #[inline(always)]
    fn interact<T: Real>(&self, pair: &Pair<T>) -> (Vector<T>, T) {
        let ([own, other], distance) = (pair.masses, pair.squared.sqrt());
        let (reduced, depth) = (own * other / (own + other), pair.tags[0] + pair.tags[1] - distance);
        let normal = pair.offset * (own.of(1.0) / distance.max(own.of(1e-20)));
        (self.contact(normal, depth, pair.velocity) * reduced, own.of(0.5 * self.spring) * reduced * depth * depth)
    }

    #[inline(always)]
    fn steer(&self, own: &Body, force: Vec3, space: &Space, step: u32) -> Vec3 {
        let mut acceleration = force / own.mass;
        match step.checked_rem(self.period) {
            None => acceleration.y -= self.gravity,
            Some(phase) => {
                let (sine, cosine) = (std::f32::consts::TAU * (phase as f32 / self.period as f32 - 0.5)).sin_cos();
                acceleration += Vec3::new(-sine, cosine, 0.0) * self.gravity;
            }
        }
        for axis in (0..3).filter(|&axis| space.boundary[axis] == Boundary::Walls) {
            for (side, gap) in [(1.0, own.position[axis]), (-1.0, space.size[axis] - own.position[axis])] {
                if gap < own.tag {
                    let [normal, velocity] =
                        [Vec3::AXES[axis] * side, own.velocity].map(|vector| Vector(vector.as_dvec3().into()));
                    acceleration += DVec3::from(self.contact(normal, f64::from(own.tag - gap), velocity).0).as_vec3();
                }
            }
        }
        own.velocity + acceleration * self.dt
    }
}

impl Physics for Contacts {
    const COLOUR: &str = "type";

    fn scales(&self) -> [f32; 2] {
        [self.typical_radius, 0.12 * self.typical_radius * self.spring.sqrt()]
    }

    fn observe(&self, _: &Neighbours<Self>, totals: &Totals) -> Observables {
        observables([("kinetic_energy", totals.kinetic.into()), ("elastic_energy", totals.potential.into())])
    }
}

fn heap(settings: &mut Settings, dimensions: u32) -> Result<Generated> {
    let (count, seed): (u32, _) = (settings.get(&COUNT, 20_000)?, settings.get(&SEED, 1)?);
    let (spread, bound) = (settings.get(&SPREAD, 0.65)?, settings.get(&RATIO, 50f64)?.ln() / 2.0);
    let radius = |grain: u32| (spread * Stream::new(seed, 1).normal(grain.into())).clamp(-bound, bound).exp() as f32;
    let mut radii: Vec<f32> = (0..count).into_par_iter().map(radius).collect();
    radii.par_sort_unstable_by(|a, b| b.total_cmp(a));
    let fraction = if settings.has(&SIZE) { 1.0 } else { settings.get(&FRACTION, 0.3)? };
    let solid: f64 = radii.iter().map(|&radius| ball(radius.into(), dimensions)).sum();
    let size = world::filled(solid / fraction, dimensions, DVec3::ONE).max(DVec3::splat(4.0 * f64::from(radii[0])));
    let room: f64 = world::per_axis(settings, &SIZE, dimensions, size.into())?[..dimensions as usize].iter().product();
    if solid > 0.501 * room {
        let fitting = (f64::from(count) * 0.5 * room / solid).floor();
        return Err(
            settings.fault(&SIZE, format!("the grains would fill over half the box; about {fitting} would fit"))
        );
    }
    let tags = [radii[radii.len() - 1], radii[radii.len() / 2], radii[0]];
    let make = move |space: &Space, _| {
        let mut particles = start::packed(&radii, space, Stream::new(seed, 0));
        for (grain, (velocity, radius)) in (0..).zip(particles.velocities.iter_mut().zip(&radii)) {
            *velocity =
                start::heading(Stream::new(seed, 2), grain, space).extend(radius.powi(dimensions as i32)).into();
        }
        particles
    };
    Ok(Generated { count: count.into(), size, tags, make: Box::new(make) })
}

fn load(input: &mut Input) -> Result<Arc<dyn Launch>> {
    let tag = |atoms: &Atoms, atom: usize| atoms.radii.as_ref().map_or(PLAIN_RADIUS, |radii| radii[atom] as f32);
    let world = World::load(input, &Usual { dimensions: 3, boundary: Boundary::Walls, tag, generate: heap })?;
    if input.file.is_some_and(|(_, data)| matches!(&**data, Data::Atoms(Atoms { radii: None, .. }))) {
        input.notes.push(format!("the file gives no radii, so all are {PLAIN_RADIUS}"));
    }
    let ([smallest, typical, largest], settings) = (world.tags, &mut input.settings);
    if smallest <= 0.0 {
        return Err(Error::in_file(&settings.scene, "every grain needs a radius above 0"));
    }
    if 2.0 * f64::from(largest) > world.longest_cutoff() {
        let cause =
            format!("a periodic box must be two cutoffs wide, which is twice the largest grain: {}", 4.0 * largest);
        return Err(settings.fault(&SIZE, cause));
    }
    let dt: f64 = settings.get(&DT, 0.008)?;
    let (frequency, loss) = (settings.get(&FREQUENCY, 0.4 / dt)?, -settings.get(&RESTITUTION, 0.5f64)?.ln());
    let rule = Contacts {
        spring: (frequency * frequency) as f32,
        dashpot: (2.0 * frequency * loss / loss.hypot(PI)) as f32,
        stickiest: STICKIEST * frequency as f32,
        friction: settings.get(&FRICTION, 0.4f64)? as f32,
        gravity: settings.get(&GRAVITY, 1.0f64)? as f32,
        period: (settings.get(&TURN, 0.0)? / dt).ceil().min(16_777_216.0) as u32,
        dt: dt as f32,
        typical_radius: typical,
    };
    Ok(Arc::new(world.swarm(settings, rule, Reach::Radii { typical, largest }, dt as f32)?))
}
