//! The Gray-Scott reaction: U + 2V → 3V, with U fed in, V removed, and both diffusing.
//!
//! The channels are v and 1 − u, so that the undisturbed medium is zero and can be skipped.

use std::sync::Arc;

use super::field::{self, Medium};
use super::seed::{COPIES, PATTERN, Seed};
use super::{BOUNDARY, NUMBERS, SIZE, SKIP_EMPTY};
use crate::error::Result;
use crate::formats::Data;
use crate::models::settings::{Holds, Key};
use crate::models::{Input, Kind, Launch, SEED, Start};
use crate::patterns::stencil::{Cell, Cells, FieldRule, Rule, Stencil, Weights};
use crate::patterns::with_simd;
use crate::random::Stream;

/// Anything less becomes zero. Diffusion would otherwise leave a trace everywhere, in numbers that are slow to add.
const TRACE: f32 = 1e-12;
/// The value of v that is drawn brightest.
const FULL: f32 = 0.42;
const SPOT: u32 = 10;

const FEED: Key = Key::new("model.feed", Holds::Number(0.0, 0.3), "F, the rate at which U is fed in. Default 0.0545.")
    .slider(0.01, 0.1);
const KILL: Key =
    Key::new("model.kill", Holds::Number(0.0, 0.3), "k, the extra rate at which V is removed. Default 0.062.")
        .slider(0.04, 0.07);
const DIFFUSION_U: Key = Key::new(
    "model.diffusion_u",
    Holds::Number(0.0, 1.0),
    "How far a step moves u towards the mean of its eight neighbours. Default 1.",
)
.slider(0.0, 1.0);
const DIFFUSION_V: Key =
    Key::new("model.diffusion_v", Holds::Number(0.0, 1.0), "The same for v. Default 0.5.").slider(0.0, 1.0);
const DENSITY: Key = Key::new(
    "start.density",
    Holds::Number(0.0, 1.0),
    "The share of the world that a random start covers with spots. Default 0.02.",
)
.slider(0.001, 0.5);

pub const KIND: Kind = Kind {
    name: "gray-scott",
    keys: &[
        &FEED,
        &KILL,
        &DIFFUSION_U,
        &DIFFUSION_V,
        &NUMBERS,
        &SIZE,
        &BOUNDARY,
        &SKIP_EMPTY,
        &PATTERN,
        &COPIES,
        &DENSITY,
        &SEED,
    ],
    reads: |data| matches!(data, Data::Cells(_) | Data::Image(_)),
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

impl FieldRule for Reaction {
    fn channels(&self) -> u32 {
        2
    }

    fn wgsl(&self) -> String {
        include_str!("../../../shaders/models/cellular/gray_scott.wgsl").into()
    }

    fn parameters(&self) -> [f32; 8] {
        let rates = [self.diffusion_v, self.feed + self.kill, self.diffusion_u, self.feed];
        [rates.map(|rate| rate as f32), [TRACE, 0.0, 0.0, 0.0]].concat().try_into().expect("there are eight")
    }

    fn apply(&self, own: &[&[f32]], sums: &mut [&mut [f32]]) {
        let ([spread_v, loss, spread_u, feed, ..], [next_v, next_used]) = (self.parameters(), sums) else { return };
        let settled = |value: f32| if value < TRACE { 0.0 } else { value.min(1.0) };
        with_simd(
            #[inline(always)]
            || {
                for ((v, used), (next_v, next_used)) in
                    own[0].iter().zip(own[1]).zip(next_v.iter_mut().zip(next_used.iter_mut()))
                {
                    let reacted = (1.0 - used) * v * v;
                    *next_v = settled(v + spread_v * (*next_v - v) + reacted - loss * v);
                    *next_used = settled(used + spread_u * (*next_used - used) + reacted - feed * used);
                }
            },
        );
    }

    fn exact(&self, [v, used]: [f64; 2], [mean_v, mean_used]: [f64; 2]) -> [f64; 2] {
        let (u, mean_u) = (1.0 - used, 1.0 - mean_used);
        let next_u = u + self.diffusion_u * (mean_u - u) - u * v * v + self.feed * (1.0 - u);
        let next_v = v + self.diffusion_v * (mean_v - v) + u * v * v - (self.feed + self.kill) * v;
        [next_v, 1.0 - next_u].map(|value| if value < f64::from(TRACE) { 0.0 } else { value.min(1.0) })
    }
}

fn shade(brightness: f32) -> Cell {
    [FULL * brightness, 0.6 * brightness]
}

fn spots(input: &mut Input, stencil: &Stencil) -> Result<Start<Cells>> {
    let (density, seed) = (input.settings.get(&DENSITY, 0.02)?, input.settings.get(&SEED, 1)?);
    let (size, format) = (stencil.size, stencil.rule.format());
    let (places, noise, index) = (Stream::new(seed, 0), Stream::new(seed, 1), |x, y| u64::from(y) << 32 | u64::from(x));
    // The middle always has a spot, so that a small world is not left bare.
    let middle = size.map(|side| side / 2 / SPOT);
    Ok(Box::new(move || {
        Cells::from_fn(size, format, |x, y| {
            let seeded = [x / SPOT, y / SPOT] == middle || places.unit(index(x / SPOT, y / SPOT)) < density;
            shade(if seeded { 0.6 + 0.4 * noise.unit(index(x, y)) as f32 } else { 0.0 })
        })
    }))
}

fn load(input: &mut Input) -> Result<Arc<dyn Launch>> {
    let seed = Seed::of(input)?;
    let settings = &mut input.settings;
    let (feed, kill) = (settings.get(&FEED, 0.0545)?, settings.get(&KILL, 0.062)?);
    let reaction = Reaction {
        feed,
        kill,
        diffusion_u: settings.get(&DIFFUSION_U, 1.0)?,
        diffusion_v: settings.get(&DIFFUSION_V, 0.5)?,
    };
    // The nine-point Laplacian, less its centre, which the rule holds in full precision.
    let weights = Weights::from_fn(1, |dx, dy| [0.0, 0.2, 0.05][(dx.abs() + dy.abs()) as usize]);
    // With u in balance for each v.
    let growth = (0..=200)
        .map(|k| f64::from(k) / 400.0)
        .map(|v| [v, v * v * feed / (feed + v * v).max(1e-12) - (feed + kill) * v]);
    let medium = Medium {
        full: FULL,
        shade,
        brush: 1.0,
        axis: "v, with u in balance",
        curves: vec![("growth", growth.collect())],
    };
    field::load(input, (weights, Rule::Field(Arc::new(reaction)), medium), seed, spots)
}
