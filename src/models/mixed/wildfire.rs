//! A fire that spreads by heat over a map of fuel, and by embers that the wind carries over the ground.
//!
//! The channels are flame and fuel. It shows how the two ways of spreading combine, and is not calibrated to any fuel.

use std::sync::Arc;

use glam::{DVec2, DVec3, UVec2, Vec2};

use super::OVERLAY;
use super::land::{self, Habits, SIZE};
use super::noise::fractal;
use crate::error::Result;
use crate::formats::Data;
use crate::models::cellular::{NUMBERS, touch};
use crate::models::settings::{Holds, Key};
use crate::models::{Input, Kind, Launch, SEED, Scenery, Start};
use crate::patterns::coupled::{Around, Coupled, Exact, Mover, MoverRule, World};
use crate::patterns::sight::{Hit, Landscape, Met};
use crate::patterns::stencil::{Cells, FieldRule, Stencil, Weights};
use crate::patterns::with_simd;
use crate::random::Stream;

const MOST_EMBERS: u32 = 1 << 24;
/// The share of its own flame that a cell feels besides the heat, which lets a spot fire take hold.
const OWN_HEAT: f64 = 0.25;
/// How far a step takes the flame towards what heat and fuel sustain, and what it then loses, so that a fire can end.
const RISE: f64 = 0.12;
const FADE: f64 = 1e-3;
/// How far a step takes an ember's velocity towards the air's; how fast it then sinks; and the strength of gusts.
const DRAG: f64 = 0.1;
const SINKING: f64 = 0.6;
const GUSTS: f64 = 5.0;
/// The speed at which an ember is thrown up, at most, and the life at which it no longer lands at full strength.
const LOFT: f64 = 6.0;
const COOLING: f64 = 30.0;

const RADIUS: Key =
    Key::new("model.radius", Holds::Whole(1, 128), "How far heat reaches, in cells. Default 13.").slider(2.0, 32.0);
const WIND: Key = Key::new(
    "model.wind",
    Holds::Number(0.0, 4.0),
    "The wind's speed, in cells a step. It carries embers and skews the heat. Default 1.",
)
.slider(0.0, 3.0);
pub const WIND_DIRECTION: Key = Key::new(
    "model.direction",
    Holds::Number(-360.0, 360.0),
    "Where the wind blows to, in degrees anticlockwise from the right. Default 15.",
)
.slider(-180.0, 180.0);
const IGNITION: Key =
    Key::new("model.ignition", Holds::Number(1e-3, 1.0), "The heat at which full fuel catches. Default 0.03.")
        .slider(0.01, 0.3);
const BURN: Key = Key::new(
    "model.burn",
    Holds::Number(0.0, 1.0),
    "The share of its fuel that a full flame burns in a step. Default 0.06.",
)
.slider(0.0, 0.2);
const REGROWTH: Key =
    Key::new("model.regrowth", Holds::Number(0.0, 1.0), "The logistic growth of fuel in a step. Default 0.")
        .slider(0.0, 0.02);
const SPOTTING: Key = Key::new(
    "model.spotting",
    Holds::Number(0.0, 100.0),
    "In each step, each idle ember picks a cell, and is thrown with this chance times its flame. Default 0.1.",
)
.slider(0.0, 1.0);
const EMBER_LIFE: Key = Key::new(
    "model.ember_life",
    Holds::Number(1.0, 1e4),
    "The steps for which the largest embers glow. Most die long before. Default 60.",
)
.slider(10.0, 200.0);
const WALL_HEIGHT: Key =
    Key::new("model.wall_height", Holds::Number(0.0, 1e3), "The height of a firebreak's wall, in cells. Default 20.")
        .slider(0.0, 100.0);
const BREAK_WIDTH: Key = Key::new(
    "model.break_width",
    Holds::Number(0.0, 512.0),
    "The strip that a new firebreak clears, in cells. Default 16.",
)
.slider(0.0, 64.0);
pub const HEIGHTS: Key = Key::new(
    "start.heights",
    Holds::Text,
    "A PNG of the ground's height, white highest, relative to the scene file. Default: hills, or flat under a fuel map.",
);
const RELIEF: Key =
    Key::new("start.relief", Holds::Number(0.0, 1e4), "The height of white, or of the hills, in cells. Default 120.")
        .slider(0.0, 300.0);
const COVER: Key =
    Key::new("start.cover", Holds::Number(0.0, 1.0), "How much of a generated land is forest. Default 0.8.")
        .slider(0.0, 1.0);
const FIRES: Key = Key::new(
    "start.fires",
    Holds::Shares(2),
    "Where fires are lit, as x and y from the top left. Default [[0.2, 0.55]].",
);
const BURNING: Key =
    Key::new("start.burning", Holds::Number(0.0, 1.0), "The share of all cells that start alight. Default 0.");
const BREAKS: Key = Key::new("start.breaks", Holds::Shares(4), "Firebreaks, as x and y of each end. Default none.");
const EMBERS: Key =
    Key::new("start.embers", Holds::Whole(0, MOST_EMBERS as i64), "The most embers in flight at once. Default 16384.")
        .slider(0.0, 262_144.0)
        .affordable(2000);

pub const KIND: Kind = Kind {
    name: "wildfire",
    keys: &[
        &WIND,
        &WIND_DIRECTION,
        &RADIUS,
        &IGNITION,
        &BURN,
        &REGROWTH,
        &SPOTTING,
        &EMBER_LIFE,
        &WALL_HEIGHT,
        &BREAK_WIDTH,
        &NUMBERS,
        &SIZE,
        &HEIGHTS,
        &RELIEF,
        &COVER,
        &FIRES,
        &BURNING,
        &BREAKS,
        &EMBERS,
        &SEED,
        &OVERLAY,
    ],
    reads: |data| matches!(data, Data::Image(_)),
    tabular: false,
    state_is_whole: true,
    palette: "inferno",
    load,
};

struct Combustion {
    ignition: f64,
    burn: f64,
    regrowth: f64,
}

impl Combustion {
    /// The flame that heat and fuel sustain.
    fn sustained(&self, heat: f64, fuel: f64) -> f64 {
        let excess = (heat * fuel / self.ignition - 1.0).max(0.0).powi(2);
        (2.0 * fuel).min(1.0) * excess / (1.0 + excess)
    }
}

impl FieldRule for Combustion {
    fn channels(&self) -> u32 {
        2
    }

    fn sensed(&self) -> u32 {
        1
    }

    fn wgsl(&self) -> String {
        include_str!("../../../shaders/models/mixed/wildfire.wgsl").into()
    }

    fn parameters(&self) -> [f32; 8] {
        [self.ignition.recip(), self.burn, self.regrowth, 0.0, OWN_HEAT, RISE, FADE, 0.0].map(|value| value as f32)
    }

    fn apply(&self, own: &[&[f32]], sums: &mut [&mut [f32]]) {
        let ([readiness, burn, regrowth, _, own_heat, rise, fade, _], [heat, left]) = (self.parameters(), sums) else {
            return;
        };
        with_simd(
            #[inline(always)]
            || {
                for ((flame, fuel), (heat, left)) in own[0].iter().zip(own[1]).zip(heat.iter_mut().zip(left.iter_mut()))
                {
                    let excess = ((*heat + own_heat * flame) * fuel * readiness - 1.0).max(0.0).powi(2);
                    let sustained = (2.0 * fuel).min(1.0) * excess / (1.0 + excess);
                    *heat = (flame + rise * (sustained - flame) - fade).max(0.0);
                    *left = (fuel * (1.0 - burn * flame + regrowth * (1.0 - fuel))).min(1.0);
                }
            },
        );
    }

    fn exact(&self, [flame, fuel]: [f64; 2], [heat, _]: [f64; 2]) -> [f64; 2] {
        [
            ((1.0 - RISE) * flame + RISE * self.sustained(heat + OWN_HEAT * flame, fuel) - FADE).max(0.0),
            fuel - self.burn * flame * fuel + self.regrowth * fuel * (1.0 - fuel),
        ]
    }
}

/// An idle ember has no life. One that is being thrown has less, for the step in which it finds the ground from above.
struct Embers {
    wind: DVec2,
    spotting: f64,
    life: f64,
}

impl MoverRule for Embers {
    fn wgsl(&self) -> String {
        let constants = [("DRAG", DRAG), ("SINKING", SINKING), ("GUSTS", GUSTS), ("LOFT", LOFT), ("COOLING", COOLING)];
        let constants = constants.map(|(name, value)| format!("const {name} = {value:?};\n"));
        constants.concat() + include_str!("../../../shaders/models/mixed/embers.wgsl")
    }

    fn parameters(&self) -> [f32; 4] {
        [self.wind.x, self.wind.y, self.spotting, self.life].map(|value| value as f32)
    }

    fn steer(&self, ember: Exact, around: &Around) -> Exact {
        if ember.life > 0.0 {
            let gust = GUSTS * (DVec3::from([0, 1, 2].map(|number| around.chance(number))) - 0.5);
            return Exact { velocity: ember.velocity.lerp(self.wind.extend(-SINKING) + gust, DRAG), ..ember };
        }
        let cell = UVec2::new(around.bits(0), around.bits(1)) % around.size;
        if around.chance(2) >= self.spotting * around.cell(cell.as_ivec2())[0] {
            return Exact::default();
        }
        let position = (cell.as_dvec2() + DVec2::new(0.5, 0.25)).extend(around.sky);
        Exact { position, life: -1.0, velocity: DVec3::NEG_Z * (around.sky + 1.0), mark: 0.0 }
    }

    fn arrive(&self, ember: Exact, hit: Hit, around: &Around) -> Exact {
        let position = ember.position + hit.share * ember.velocity;
        if ember.life < 0.0 {
            let (velocity, size) = (DVec3::Z * LOFT * (0.6 + 0.4 * around.chance(3)), around.chance(4));
            let life = self.life * (0.25 + 0.75 * size.powi(4));
            return Exact { position: position + DVec3::Z, life, velocity, mark: 0.0 };
        }
        if ember.life > 1.0 && hit.met == Met::Nothing && around.holds(position) {
            return Exact { position, life: ember.life - 1.0, ..ember };
        }
        let lands = hit.met == Met::Ground && around.holds(position);
        Exact { position, mark: if lands { (ember.life / COOLING).min(1.0) } else { 0.0 }, ..Exact::default() }
    }
}

/// Heat falls off with distance, and comes more from upwind.
fn kernel(radius: u32, wind: DVec2) -> Weights {
    let weight = |dx: i32, dy: i32| {
        let (offset, reach) = (DVec2::new(dx.into(), dy.into()), f64::from(radius) + 0.5);
        let window = (1.0 - offset.length_squared() / (reach * reach)).max(0.0).powi(2);
        window * (1.0 + offset.length_squared()).powf(-1.5) * (-2.5 * offset.dot(wind) / reach).exp()
    };
    let total: f64 =
        Weights::from_fn(radius, |dx, dy| weight(dx, dy) as f32).values().iter().map(|&w| f64::from(w)).sum();
    Weights::from_fn(radius, |dx, dy| (weight(dx, dy) / total) as f32)
}

fn start(input: &mut Input, stencil: &Stencil, break_width: f32) -> Result<Start<World>> {
    let (size, format, extent) = (stencil.size, stencil.rule.format(), UVec2::from(stencil.size).as_vec2());
    let (map, heights) = (input.image().map(|(_, image)| Arc::new(image.clone())), input.heights);
    let settings = &mut input.settings;
    let (seed, relief) = (settings.get(&SEED, 1)?, settings.get(&RELIEF, 120f32)?);
    let [hills, forest, grain, sparks] = [0, 1, 2, 3].map(|purpose| Stream::new(seed, purpose));
    settings.optional::<String>(&HEIGHTS)?;
    let cover = if map.is_none() { settings.get(&COVER, 0.8f32)? } else { 1.0 };
    let span = extent.max_element().min(1024.0) / 4.0;
    let mut landscape = Landscape::from_fn(size, |point| match (heights, &map) {
        (Some(heights), _) => relief * heights.stretched(point / extent),
        (None, Some(_)) => 0.0,
        // The lowest parts are lakes.
        (None, None) => relief * (fractal(hills, point / span, 5) - 0.26 * (1.0 - cover.powi(8))).max(0.0),
    });
    let has_lakes = heights.is_none() && relief > 0.0 && cover < 1.0;
    let breaks = land::walls(settings, &BREAKS, &mut landscape)?;
    let (fires, burning) = (settings.get(&FIRES, vec![[0.2f64, 0.55]])?, settings.get(&BURNING, 0.0)?);
    let (landscape, embers) = (Arc::new(landscape), settings.get(&EMBERS, 16384)?);
    Ok(Box::new(move || {
        let mut cells = Cells::from_fn(size, format, |x, y| {
            let (point, index) = (UVec2::new(x, y).as_vec2() + 0.5, u64::from(y) << 32 | u64::from(x));
            let fuel = match &map {
                Some(map) => map.stretched(point / extent),
                None if has_lakes && landscape.height_at(point) < 0.5 => 0.0,
                None => {
                    let stand = (3.0 * (fractal(forest, 3.0 * point / span, 4) + cover - 1.0) + 0.1).clamp(0.0, 1.0);
                    stand.max(cover.powi(8)) * (0.6 + 0.4 * grain.unit(index) as f32)
                }
            };
            [if sparks.unit(index) < burning { fuel } else { 0.0 }, fuel]
        });
        for &[from, to] in &breaks {
            let strip = touch::under_stroke(size, from, to, break_width / 2.0).filter(|_| break_width > 0.0);
            strip.for_each(|at| cells.set(at.x as u32, at.y as u32, [0.0; 2]));
        }
        for centre in fires.iter().map(|&fire| DVec2::from(fire).as_vec2() * extent) {
            for [x, y] in touch::under_stroke(size, centre, centre, 4.0).map(|at| at.as_uvec2().to_array()) {
                cells.set(x, y, [1.0, cells.get(x, y)[1]]);
            }
        }
        World { cells, movers: vec![Mover::default(); embers], landscape: landscape.clone(), clock: [seed as u32, 0] }
    }))
}

fn load(input: &mut Input) -> Result<Arc<dyn Launch>> {
    let settings = &mut input.settings;
    let direction = Vec2::from_angle(-settings.get(&WIND_DIRECTION, 15f32)?.to_radians());
    let wind = (settings.get(&WIND, 1f32)? * direction).as_dvec2();
    let (ignition, burn) = (settings.get(&IGNITION, 0.03)?, settings.get(&BURN, 0.06)?);
    let combustion = Combustion { ignition, burn, regrowth: settings.get(&REGROWTH, 0.0)? };
    let embers = Embers { wind, spotting: settings.get(&SPOTTING, 0.1)?, life: settings.get(&EMBER_LIFE, 60.0)? };
    let (wall_height, clearing) = (settings.get(&WALL_HEIGHT, 20.0)?, settings.get(&BREAK_WIDTH, 16.0)?);
    let heats = || (0..=200).map(|k| (8.0 * ignition).min(1.0) * f64::from(k) / 200.0);
    let curve = |fuel: f64| heats().map(|heat| [heat, combustion.sustained(heat, fuel)]).collect();
    let habits = Habits {
        scenery: Scenery::Fire { direction },
        observables: ["flame", "fuel", "embers"],
        brush: |_| 1.0,
        clearing,
        saved: 1,
        axis: "heat",
        curves: vec![("flame in full fuel", curve(1.0)), ("in a third of it", curve(1.0 / 3.0))],
    };
    let weights = kernel(settings.get(&RADIUS, 13)?, wind);
    let stencil = land::stencil(input, weights, combustion)?;
    let pattern = Coupled { stencil, rule: Arc::new(embers), wall_height, beams: None };
    land::load(input, (pattern, habits), MOST_EMBERS, |input, stencil| start(input, stencil, clearing))
}
