//! Lenia that needs light, and lamps that are drawn to it. The channels are matter and light.

use std::sync::Arc;

use glam::{DVec2, IVec2, UVec2, Vec2};

use super::OVERLAY;
use super::land::{self, Habits, SIZE};
use crate::error::Result;
use crate::formats::Data;
use crate::models::cellular::NUMBERS;
use crate::models::cellular::lenia::{self, Growth};
use crate::models::settings::{Holds, Key};
use crate::models::{Input, Kind, Launch, SEED, Scenery, Start};
use crate::patterns::coupled::{Around, Beams, Coupled, Exact, MOST_LAMPS, Mover, MoverRule, World};
use crate::patterns::sight::{Hit, Landscape, Met};
use crate::patterns::stencil::{Cells, FieldRule, Stencil};
use crate::random::Stream;

/// The light from which Lenia's own rule holds in full.
const ENOUGH: f64 = 0.1;
/// How far ahead a lamp feels for walls, and how much its heading wanders in a step.
const FEELER: f64 = 4.0;
const WANDER: f64 = 0.15;
const LAMP_HEIGHT: f32 = 1.0;

const REACH: Key = Key::new("model.reach", Holds::Number(2.0, 4096.0), "How far a lamp shines, in cells. Default 130.")
    .slider(20.0, 400.0);
const POWER: Key =
    Key::new("model.power", Holds::Number(0.0, 10.0), "The light under a lamp. A cell takes at most 1. Default 0.8.")
        .slider(0.0, 2.0);
const SPORES: Key = Key::new(
    "model.spores",
    Holds::Number(0.0, 4.0),
    "Where the sum is under mu, growth is at least this times the light, less 1, up to 1/4. Default 2.",
)
.slider(0.0, 4.0);
const WITHER: Key = Key::new(
    "model.wither",
    Holds::Number(0.0, 1.0),
    "How fast matter dies in the dark, in a unit of time. Default 0.1.",
)
.slider(0.0, 1.0);
const SPEED: Key =
    Key::new("model.speed", Holds::Number(0.0, 2.0), "A lamp's speed, in cells a step. Default 0.35.").slider(0.0, 2.0);
const ATTRACTION: Key =
    Key::new("model.attraction", Holds::Number(-10.0, 10.0), "How strongly lamps turn towards matter. Default 0.5.")
        .slider(-2.0, 2.0);
const SHYNESS: Key =
    Key::new("model.shyness", Holds::Number(0.0, 10.0), "How strongly they turn from light. Default 0.25.")
        .slider(0.0, 2.0);
const LAMPS: Key = Key::new(
    "start.lamps",
    Holds::Whole(0, MOST_LAMPS as i64),
    "Lamps at random places. Default 12, or 0 beside `start.places`.",
)
.slider(0.0, 64.0)
.affordable(4);
const PLACES: Key =
    Key::new("start.places", Holds::Shares(2), "More lamps, as x and y from the top left. Default none.");
const WALLS: Key = Key::new("start.walls", Holds::Shares(4), "Walls, as x and y of each end. Default none.");

pub const KIND: Kind = Kind {
    name: "lamps",
    keys: &[
        &REACH,
        &POWER,
        &SPEED,
        &ATTRACTION,
        &SHYNESS,
        &SPORES,
        &WITHER,
        &lenia::RADIUS,
        &lenia::RINGS,
        &lenia::KERNEL,
        &lenia::GROWTH,
        &lenia::MU,
        &lenia::SIGMA,
        &lenia::TIME_SCALE,
        &NUMBERS,
        &SIZE,
        &LAMPS,
        &PLACES,
        &WALLS,
        &lenia::DENSITY,
        &SEED,
        &OVERLAY,
    ],
    reads: |data| matches!(data, Data::Image(_)),
    tabular: false,
    state_is_whole: true,
    palette: "viridis",
    load,
};

struct Photosynthesis {
    growth: Growth,
    spores: f64,
    wither: f64,
}

impl Photosynthesis {
    fn rate(&self, sum: f64, light: f64) -> f64 {
        let least = if sum < self.growth.mu { (self.spores * light - 1.0).min(0.25) } else { -1.0 };
        let lit = (light / ENOUGH).min(1.0);
        lit * self.growth.at(sum).max(least) - (1.0 - lit) * self.wither
    }
}

impl FieldRule for Photosynthesis {
    fn channels(&self) -> u32 {
        2
    }

    fn sensed(&self) -> u32 {
        1
    }

    fn wgsl(&self) -> String {
        self.growth.curve_wgsl() + include_str!("../../../shaders/models/mixed/lamps.wgsl")
    }

    fn parameters(&self) -> [f32; 8] {
        let [mu, sharpness, dt, ..] = self.growth.parameters();
        [mu, sharpness, dt, 0.0, self.spores as f32, self.wither as f32, ENOUGH.recip() as f32, 0.0]
    }

    fn apply(&self, own: &[&[f32]], sums: &mut [&mut [f32]]) {
        let ([mu, _, dt, _, spores, wither, keenness, _], [sums, lights]) = (self.parameters(), sums) else { return };
        lights.copy_from_slice(own[1]);
        self.growth.each(own[0].iter().zip(own[1]), sums, |(matter, light), sum, growth| {
            let least = if sum < mu { (spores * light - 1.0).min(0.25) } else { -1.0 };
            (matter + dt * ((light * keenness).min(1.0) * (growth.max(least) + wither) - wither)).clamp(0.0, 1.0)
        });
    }

    fn exact(&self, [matter, light]: [f64; 2], [sum, _]: [f64; 2]) -> [f64; 2] {
        [(matter + self.growth.dt * self.rate(sum, light)).clamp(0.0, 1.0), light]
    }
}

/// A lamp's velocity is its feeler, of which it moves a share.
struct Drift {
    speed: f64,
    attraction: f64,
    shyness: f64,
    /// Between the five by five cells that a lamp looks at.
    stride: i32,
}

impl MoverRule for Drift {
    fn wgsl(&self) -> String {
        let source = include_str!("../../../shaders/models/mixed/drift.wgsl");
        format!("const FEELER = {FEELER:?};\nconst WANDER = {WANDER:?};\n{source}")
    }

    fn parameters(&self) -> [f32; 4] {
        [self.speed, self.attraction, self.shyness, self.stride.into()].map(|value| value as f32)
    }

    fn steer(&self, lamp: Exact, around: &Around) -> Exact {
        let pull = |offset: IVec2| {
            let [matter, light] = around.cell(lamp.position.truncate().as_ivec2() + self.stride * offset);
            offset.as_dvec2() * (self.attraction * matter - self.shyness * light)
        };
        let pull = (0..25).map(|k| pull(IVec2::new(k % 5, k / 5) - 2)).sum::<DVec2>() / 25.0;
        let wander = WANDER * (DVec2::new(around.chance(0), around.chance(1)) - 0.5);
        let feeler = FEELER * (lamp.velocity.truncate() / FEELER + pull + wander).normalize_or(DVec2::X);
        let tip = lamp.position.truncate() + feeler;
        let feeler = DVec2::select(tip.cmplt(DVec2::ZERO) | tip.cmpge(around.size.as_dvec2()), -feeler, feeler);
        Exact { velocity: feeler.extend(0.0), ..lamp }
    }

    fn arrive(&self, lamp: Exact, hit: Hit, around: &Around) -> Exact {
        let position = lamp.position + lamp.velocity * self.speed / FEELER;
        match hit.met {
            Met::Nothing if around.holds(position) => Exact { position, ..lamp },
            _ => Exact { velocity: lamp.velocity - 2.0 * lamp.velocity.dot(hit.normal) * hit.normal, ..lamp },
        }
    }
}

fn start(input: &mut Input, stencil: &Stencil, mu: f64) -> Result<Start<World>> {
    let (size, format, mut landscape) = (stencil.size, stencil.rule.format(), Landscape::groundless(stencil.size));
    let extent = landscape.extent();
    let cells: Start<Cells> = match input.image().map(|(_, image)| image.clone()) {
        Some(image) => Box::new(move || {
            Cells::from_fn(size, format, |x, y| [image.stretched((UVec2::new(x, y).as_vec2() + 0.5) / extent), 0.0])
        }),
        None => lenia::patches_of_noise(input, stencil, mu)?,
    };
    let settings = &mut input.settings;
    land::walls(settings, &WALLS, &mut landscape)?;
    let (seed, mut places) = (settings.get(&SEED, 1)?, settings.get(&PLACES, Vec::<[f32; 2]>::new())?);
    let (stream, scattered) = (Stream::new(seed, 2), settings.get(&LAMPS, if places.is_empty() { 12 } else { 0 })?);
    places.extend((0..scattered).map(|lamp: u64| [0, 1].map(|axis| stream.unit(3 * lamp + axis) as f32)));
    if places.len() > MOST_LAMPS as usize {
        return Err(settings.fault(&PLACES, format!("{} lamps are too many; the limit is {MOST_LAMPS}", places.len())));
    }
    let lamp = |(number, place): (u64, [f32; 2])| {
        let heading = Vec2::from_angle(std::f32::consts::TAU * stream.unit(3 * number + 2) as f32);
        let position = (Vec2::from(place) * extent).min(extent - 0.01).extend(LAMP_HEIGHT);
        Mover { position, life: 1.0, velocity: FEELER as f32 * heading.extend(0.0), mark: 0.0 }
    };
    let (movers, landscape) = (Vec::from_iter((0..).zip(places).map(lamp)), Arc::new(landscape));
    Ok(Box::new(move || World {
        cells: cells(),
        movers: movers.clone(),
        landscape: landscape.clone(),
        clock: [seed as u32, 0],
    }))
}

fn load(input: &mut Input) -> Result<Arc<dyn Launch>> {
    let settings = &mut input.settings;
    let (growth, weights) = (Growth::of(settings)?, lenia::kernel(settings)?);
    let rule = Photosynthesis { growth, spores: settings.get(&SPORES, 2.0)?, wither: settings.get(&WITHER, 0.1)? };
    let beams = Beams { reach: settings.get(&REACH, 130.0)?, power: settings.get(&POWER, 0.8)? };
    let drift = Drift {
        speed: settings.get(&SPEED, 0.35)?,
        attraction: settings.get(&ATTRACTION, 0.5)?,
        shyness: settings.get(&SHYNESS, 0.25)?,
        stride: (beams.reach / 4.0).ceil() as i32,
    };
    let curve = |light: f64| growth.sums().map(|sum| [sum, rule.rate(sum, light)]).collect();
    let habits = Habits {
        scenery: Scenery::Lamps { reach: beams.reach },
        observables: ["mass", "light", "lamps"],
        brush: |noise| 0.6 * noise,
        clearing: 0.0,
        saved: 0,
        axis: "weighted mean",
        curves: vec![("growth in dim light", curve(ENOUGH)), ("in full light", curve(1.0))],
    };
    let stencil = land::stencil(input, weights, rule)?;
    let pattern = Coupled { stencil, rule: Arc::new(drift), wall_height: 2.0 * LAMP_HEIGHT, beams: Some(beams) };
    land::load(input, (pattern, habits), MOST_LAMPS, |input, stencil| start(input, stencil, growth.mu))
}
