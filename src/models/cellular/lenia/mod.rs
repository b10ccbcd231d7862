//! Lenia: a continuous Life with a smooth ring for a neighbourhood. After Chan, arXiv 1812.05433.

mod expanded;
mod rings;

use std::sync::Arc;

use glam::{IVec3, UVec3};

use super::continuum;
use super::creature::{self, ENTRY, NAME};
use super::field::{self, Medium};
use super::seed::{COPIES, PATTERN, Seed, draw};
use super::{BOUNDARY, CONVOLUTION, NUMBERS, SIDES, SKIP_EMPTY};
use crate::error::Result;
use crate::formats::{self, Data};
use crate::formula::{Formula, plot};
use crate::models::{Input, Kind, Launch, SEED, Start};
use crate::patterns::stencil::{Cells, FieldFormula, Rule, Stencil, Weights};
use crate::random::Stream;
use crate::settings::{Setting, Settings, keys};
use crate::views::{LEVEL, OPACITY, SLICE};

/// In the order of their numbers in a collection, from 1.
pub(super) const FORMS: &[&str] = &["polynomial", "exponential", "step"];
pub(super) const KERNEL_FORMS: &[&str] = &["polynomial", "exponential", "step", "staircase"];

pub const RADIUS: Setting<u32> = Setting::whole("model.radius", 2..=128, "R, the kernel's radius.")
    .default(13)
    .preferring("the creature's")
    .live()
    .slider(2.0, 64.0);
pub const RINGS: Setting<String> =
    Setting::text("model.rings", "b, the height of each ring from the inside out, as in \"1/2,1,2/3\".")
        .default("1")
        .preferring("the creature's")
        .live();
pub const KERNEL: Setting<String> = Setting::choice("model.kernel", KERNEL_FORMS, "The profile of a ring.")
    .default("polynomial")
    .preferring("the creature's")
    .live();
pub const GROWTH: Setting<String> = Setting::choice("model.growth", FORMS, "The shape of the growth curve.")
    .default("polynomial")
    .preferring("the creature's")
    .live();
pub const MU: Setting<f64> = Setting::number("model.mu", 0.0..=1.0, "m, the sum at which growth is fastest.")
    .default(0.15)
    .preferring("the creature's")
    .live()
    .slider(0.05, 0.5);
pub const SIGMA: Setting<f64> = Setting::number("model.sigma", 1e-4..=1.0, "s, the width of the growth curve.")
    .default(0.015)
    .preferring("the creature's")
    .live()
    .slider(0.002, 0.2);
pub const TIME_SCALE: Setting<f64> = Setting::number("model.time_scale", 1.0..=1e4, "T, the steps in a unit of time.")
    .default(10.0)
    .preferring("the creature's")
    .live()
    .slider(1.0, 50.0);
pub const KERNELS: Setting<String> = Setting::text(
    "model.kernels",
    "Several kernels, as the JSON of Lenia's `params`. They replace `rings`, `kernel`, `mu` and `sigma`.",
)
.preferring("the creature's");
pub const DENSITY: Setting<f64> = Setting::number(
    "start.density",
    0.0..=1.0,
    "The share of the world that a random start covers with patches of noise.",
)
.default(0.3)
.slider(0.0, 1.0);

pub const KIND: Kind = Kind {
    name: "lenia",
    keys: keys![
        RADIUS,
        RINGS,
        KERNEL,
        GROWTH,
        MU,
        SIGMA,
        TIME_SCALE,
        KERNELS,
        NUMBERS,
        CONVOLUTION,
        SIDES,
        BOUNDARY,
        SKIP_EMPTY,
        NAME,
        ENTRY,
        PATTERN,
        COPIES,
        DENSITY,
        SEED,
        LEVEL,
        OPACITY,
        SLICE
    ],
    reads: |data| matches!(data, Data::Creatures(_) | Data::Cells(_) | Data::Image(_) | Data::Arrays(_)),
    tabular: false,
    state_is_whole: true,
    palette: "inferno",
    load,
};

#[derive(Debug, Clone, Copy, PartialEq)]
enum Form {
    Polynomial,
    Exponential,
    Step,
}

impl Form {
    /// From −1 to 1, at a sum that is so many widths from the best.
    fn growth(self, widths: Formula) -> Formula {
        let squared = widths.pow(2);
        let bump = match self {
            Self::Polynomial => (1.0 - squared / 9.0).max(0.0).pow(4),
            Self::Exponential => (-0.5 * squared).exp(),
            Self::Step => squared.is_over(1.0).choose(0.0, 1.0),
        };
        2.0 * bump - 1.0
    }
}

fn form(settings: &mut Settings, key: &Setting<String>) -> Result<Form> {
    Ok(match &*settings.get(key)? {
        "polynomial" => Form::Polynomial,
        "exponential" => Form::Exponential,
        _ => Form::Step,
    })
}

#[derive(Clone, Copy)]
pub struct Growth {
    form: Form,
    pub mu: f64,
    sigma: f64,
    dt: f64,
}

impl Growth {
    pub fn of(settings: &mut Settings) -> Result<Self> {
        let mu = settings.get(&MU)?;
        let sigma = settings.get(&SIGMA)?;
        Ok(Self { form: form(settings, &GROWTH)?, mu, sigma, dt: settings.get(&TIME_SCALE)?.recip() })
    }

    /// The sums over which the curve is worth drawing.
    pub fn sums(&self) -> impl Iterator<Item = f64> {
        let end = (2.0 * self.mu).max(self.mu + 4.0 * self.sigma).min(1.0);
        (0..=200).map(move |k| end * f64::from(k) / 200.0)
    }

    /// From −1 to 1.
    pub fn at<'a>(&self, sum: Formula<'a>) -> Formula<'a> {
        self.form.growth((sum - sum.parameter("mu", self.mu)) / sum.parameter("sigma", self.sigma))
    }

    /// What a step at this `rate` makes of some matter.
    pub fn advance<'a>(&self, matter: Formula<'a>, rate: Formula<'a>) -> Formula<'a> {
        (matter + matter.parameter("dt", self.dt) * rate).clamp(0.0, 1.0)
    }
}

pub fn kernel(settings: &mut Settings) -> Result<Weights> {
    let radius = settings.get(&RADIUS)?;
    let form = settings.get(&KERNEL)?;
    let rings = formats::fractions(&settings.get(&RINGS)?).map_err(|cause| settings.fault(&RINGS, cause))?;
    let taps = rings::taps(&rings, &form, radius.into(), false).map_err(|cause| settings.fault(&RINGS, cause))?;
    Ok(Weights::from_fn(radius - 1, |dx, dy| taps.weight_at(IVec3::new(dx, dy, 0))))
}

/// Squares or cubes of this `side`, some of them filled with noise about as dense as growth likes. The function that is
/// returned takes a channel and a cell.
fn noise(settings: &mut Settings, side: u32, mu: f64) -> Result<impl Fn(usize, UVec3) -> f32 + use<>> {
    let density = settings.get(&DENSITY)?;
    let seed = settings.get(&SEED)?;
    Ok(move |channel: usize, cell: UVec3| {
        let patch = draw(Stream::new(seed, 0), cell / side) / density;
        if patch >= 1.0 || patch.is_nan() {
            return 0.0;
        }
        let share = draw(Stream::new(seed, 1 + channel as u64), cell);
        (share * mu * (1.5 + 3.0 * patch)).min(1.0) as f32
    })
}

/// The random start of a flat world, with patches as wide as the kernel.
pub fn patches_of_noise(input: &mut Input, stencil: &Stencil, mu: f64) -> Result<Start<Cells>> {
    let noise = noise(&mut input.settings, stencil.weights.side(), mu)?;
    let size = stencil.size;
    let format = stencil.rule.format();
    Ok(Box::new(move || Cells::from_fn(size, format, |x, y| [noise(0, UVec3::new(x, y, 0)), 0.0])))
}

fn load(input: &mut Input) -> Result<Arc<dyn Launch>> {
    let creature = creature::choose(input)?;
    let depth = continuum::depth(input)?;
    let has_layers = creature.iter().flatten().any(|layers| layers.len() > 1)
        || input.settings.look_up(&PATTERN).is_some_and(|text| expanded::is_lenias(&text) && text.contains('%'));
    if has_layers || depth.is_some_and(|depth| depth > 1) || input.settings.has(&KERNELS) {
        return expanded::load(input, creature, depth);
    }
    let seed = Seed::of(input)?.or(creature.and_then(|channels| channels.concat().pop()).map(Seed::Pattern));
    let settings = &mut input.settings;
    let growth @ Growth { mu, .. } = Growth::of(settings)?;
    let curve = plot(growth.sums(), |sum| growth.at(sum));
    let medium = Medium {
        channels: field::U,
        method: settings.get(&CONVOLUTION)?,
        dt: growth.dt,
        full: 1.0,
        shade: |brightness| [brightness, 0.0],
        brush: (3.2 * mu as f32).clamp(0.1, 1.0),
        axis: "weighted mean",
        curves: vec![("growth", curve)],
    };
    let formula = FieldFormula::new(|site| [growth.advance(site.own[0], growth.at(site.sums[0]))]);
    let rule = (kernel(settings)?, Rule::Field(Arc::new(formula)), medium);
    field::load(input, rule, seed, |input, stencil| patches_of_noise(input, stencil, mu))
}
