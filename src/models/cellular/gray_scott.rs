//! The Gray-Scott reaction: U + 2V → 3V, with U fed in, V removed, and both diffusing.
//!
//! The channels are v and 1 − u, so that the undisturbed medium is zero and can be skipped.

use std::sync::Arc;

use glam::{IVec3, UVec2, UVec3};

use super::channels::Channel;
use super::continuum::{self, Substance};
use super::field::{self, Medium};
use super::seed::{COPIES, PATTERN, Seed, draw};
use super::{BOUNDARY, NUMBERS, SIDES, SKIP_EMPTY};
use crate::error::Result;
use crate::formats::Data;
use crate::formula::Formula;
use crate::models::{Input, Kind, Launch, SEED, Start};
use crate::patterns::fields::Fields;
use crate::patterns::stencil::{Cell, Cells, FieldFormula, Rule, Stencil, Weights};
use crate::patterns::taps::{Tap, Taps, offsets_between};
use crate::patterns::transform::Method;
use crate::random::Stream;
use crate::settings::{Setting, Settings, keys};
use crate::views::{LEVEL, OPACITY, SLICE};

/// Anything less becomes zero. Diffusion would otherwise leave a trace everywhere, in numbers that are slow to add.
const TRACE: f64 = 1e-12;
/// The value of v that is drawn brightest.
const FULL: f32 = 0.42;
const SPOT: u32 = 10;
const CHANNELS: &[Channel] = &[Channel::named("v"), Channel { name: "u", is_complement: true }];

const FEED: Setting<f64> = Setting::number("model.feed", 0.0..=0.3, "F, the rate at which U is fed in.")
    .default(0.0545)
    .live()
    .slider(0.01, 0.1);
const KILL: Setting<f64> = Setting::number("model.kill", 0.0..=0.3, "k, the extra rate at which V is removed.")
    .default(0.062)
    .live()
    .slider(0.04, 0.07);
const DIFFUSION_U: Setting<f64> =
    Setting::number("model.diffusion_u", 0.0..=1.0, "How far a step moves u towards the mean of its neighbours.")
        .default(1.0)
        .live()
        .slider(0.0, 1.0);
const DIFFUSION_V: Setting<f64> =
    Setting::number("model.diffusion_v", 0.0..=1.0, "The same for v.").default(0.5).live().slider(0.0, 1.0);
const DENSITY: Setting<f64> =
    Setting::number("start.density", 0.0..=1.0, "The share of the world that a random start covers with spots.")
        .default(0.02)
        .slider(0.001, 0.5);

pub const KIND: Kind = Kind {
    name: "gray-scott",
    keys: keys![
        FEED,
        KILL,
        DIFFUSION_U,
        DIFFUSION_V,
        NUMBERS,
        SIDES,
        BOUNDARY,
        SKIP_EMPTY,
        PATTERN,
        COPIES,
        DENSITY,
        SEED,
        LEVEL,
        OPACITY,
        SLICE
    ],
    reads: |data| matches!(data, Data::Cells(_) | Data::Image(_) | Data::Arrays(_)),
    tabular: false,
    state_is_whole: true,
    palette: "ice",
    load,
};

struct Reaction {
    feed: f64,
    kill: f64,
    diffusion_u: f64,
    diffusion_v: f64,
}

impl Reaction {
    /// The means are those over the neighbours.
    fn step<'a>(&self, [v, used]: [Formula<'a>; 2], [mean_v, mean_used]: [Formula<'a>; 2]) -> [Formula<'a>; 2] {
        let feed = v.parameter("feed", self.feed);
        let kill = v.parameter("kill", self.kill);
        let reacted = (1.0 - used) * v * v;
        let next_v = v.towards(mean_v, v.parameter("diffusion_v", self.diffusion_v)) + reacted - (feed + kill) * v;
        let next_used = used.towards(mean_used, v.parameter("diffusion_u", self.diffusion_u)) + reacted - feed * used;
        [next_v, next_used].map(|value| value.is_under(TRACE).choose(0.0, value.min(1.0)))
    }
}

fn shade(brightness: f32) -> Cell {
    [FULL * brightness, 0.6 * brightness]
}

/// The random start of a world of this size. The function that is returned gives a cell.
fn spots(settings: &mut Settings, size: UVec3) -> Result<impl Fn(UVec3) -> Cell + use<>> {
    let density = settings.get(&DENSITY)?;
    let seed = settings.get(&SEED)?;
    // The middle always has a spot, so that a small world is not left bare.
    let middle = size / 2 / SPOT;
    Ok(move |cell: UVec3| {
        let seeded = cell / SPOT == middle || draw(Stream::new(seed, 0), cell / SPOT) < density;
        shade(if seeded { 0.6 + 0.4 * draw(Stream::new(seed, 1), cell) as f32 } else { 0.0 })
    })
}

fn flat_spots(input: &mut Input, stencil: &Stencil) -> Result<Start<Cells>> {
    let size = stencil.size;
    let format = stencil.rule.format();
    let spots = spots(&mut input.settings, UVec2::from(size).extend(1))?;
    Ok(Box::new(move || Cells::from_fn(size, format, |x, y| spots(UVec3::new(x, y, 0)))))
}

fn spots_with_depth(input: &mut Input, size: [u32; 3]) -> Result<Start<Fields>> {
    if Seed::of(input)?.is_some() {
        return Err(input.settings.fault(&SIDES, "a pattern is flat, and the world has depth"));
    }
    let spots = spots(&mut input.settings, size.into())?;
    Ok(Box::new(move || continuum::fields_of(size, CHANNELS.len(), |channel, cell| spots(cell)[channel])))
}

/// The mean is over 26 neighbours, with the weights of the isotropic Laplacian.
fn load_with_depth(input: &mut Input, reaction: &Reaction) -> Result<Arc<dyn Launch>> {
    let tap = |offset: IVec3| Tap { offset, weight: [0.0, 14.0, 3.0, 1.0][offset.length_squared() as usize] / 128.0 };
    let taps = Taps::new(offsets_between(IVec3::NEG_ONE, IVec3::ONE).map(tap), true);
    let substance = Substance { channels: CHANNELS.into(), matter: 1, full: FULL, dt: 1.0, method: Method::Direct };
    continuum::load(
        input,
        substance,
        [64; 3],
        |planner, own| {
            Ok(reaction.step([own[0], own[1]], [planner.sum(own[0], &taps)?, planner.sum(own[1], &taps)?]).into())
        },
        spots_with_depth,
    )
}

fn load(input: &mut Input) -> Result<Arc<dyn Launch>> {
    let settings = &mut input.settings;
    let feed = settings.get(&FEED)?;
    let kill = settings.get(&KILL)?;
    let reaction =
        Reaction { feed, kill, diffusion_u: settings.get(&DIFFUSION_U)?, diffusion_v: settings.get(&DIFFUSION_V)? };
    if continuum::depth(input)?.is_some_and(|depth| depth > 1) {
        return load_with_depth(input, &reaction);
    }
    let seed = Seed::of(input)?;
    // The nine-point Laplacian, less its centre, which the rule holds in full precision.
    let weights = Weights::from_fn(1, |dx, dy| [0.0, 0.2, 0.05][(dx.abs() + dy.abs()) as usize]);
    // With u in balance for each v.
    let growth = (0..=200)
        .map(|k| f64::from(k) / 400.0)
        .map(|v| [v, v * v * feed / (feed + v * v).max(1e-12) - (feed + kill) * v]);
    let medium = Medium {
        method: Method::Direct,
        channels: CHANNELS,
        dt: 1.0,
        full: FULL,
        shade,
        brush: 1.0,
        axis: "v, with u in balance",
        curves: vec![("growth", growth.collect())],
    };
    let rule = FieldFormula::new(|site| reaction.step(site.own, site.sums));
    field::load(input, (weights, Rule::Field(Arc::new(rule)), medium), seed, flat_spots)
}
