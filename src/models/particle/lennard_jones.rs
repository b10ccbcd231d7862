//! Molecular dynamics with the Lennard-Jones potential, cut off and not shifted.

use std::sync::Arc;

use super::dynamics::{
    self, BATH, BATH_SEED, CELLS, Conditions, DENSITY, DT, RELAXATION, TEMPERATURE, THERMOSTAT, UNITS,
};
use super::from_file::File;
use super::mixture::{self, CUTOFFS, EPSILONS, MIXING, SIGMAS};
use super::world::{self, Usual, World};
use super::{POSITIVE, Physics, SKIN, keys};
use crate::error::{Error, Result};
use crate::formats::{Atoms, Units};
use crate::formula::{Formula, Real};
use crate::models::{Input, Kind, Launch, Observables};
use crate::patterns::neighbours::{Boundary, Effect, Neighbours, Pair, PairRule, Reach, Totals};
use crate::settings::{Setting, Settings};

/// In sigmas.
pub const USUAL_CUTOFF: f64 = 2.5;

pub const CUTOFF: Setting<f64> = Setting::number(
    "model.cutoff",
    POSITIVE,
    "Pairs farther apart do not interact. At most half a periodic box. Default: the file's, or 2.5 sigma.",
)
.live()
.slider(1.0, 4.0);
pub const SIGMA: Setting<f64> =
    Setting::number("model.sigma", POSITIVE, "The distance at which the energy is zero. Default: the file's, or 1.")
        .live()
        .slider(0.8, 1.1);
pub const EPSILON: Setting<f64> =
    Setting::number("model.epsilon", 0.0..=1e6, "The depth of the well. Default: the file's, or 1.")
        .live()
        .slider(0.1, 4.0);
pub const KIND: Kind = super::kind(
    "lennard-jones",
    keys!(
        [CUTOFF, SIGMA, EPSILON, SIGMAS, EPSILONS, CUTOFFS, DT, UNITS, THERMOSTAT, BATH, RELAXATION, BATH_SEED, SKIN],
        [CELLS, DENSITY, TEMPERATURE, MIXING]
    ),
    "plasma",
    load,
);

#[derive(Debug, Clone)]
struct Potential {
    sigma: f64,
    epsilon: f64,
    cutoff: f64,
    /// None unless something names them.
    units: Option<Units>,
    typical_speed: f64,
    /// Epsilon as a mass times a velocity squared.
    depth: f64,
}

impl PairRule for Potential {
    const CONSERVATIVE: bool = true;

    fn formula<'a>(&self, pair: &Pair<Formula<'a>>) -> Effect<Formula<'a>> {
        let sigma = pair.squared.parameter("sigma", self.sigma);
        let epsilon = pair.squared.parameter("epsilon", self.depth);
        let sixth = (sigma * sigma / pair.squared).pow(3);
        Effect::of_energy(pair, 4.0 * epsilon * sixth * (sixth - 1.0))
    }

    /// The formula with its derivative simplified by hand. The reference runs the formula, so every check of `cpu` holds
    /// the two together.
    #[inline(always)]
    fn interact<T: Real>(&self, pair: &Pair<T>) -> Effect<T> {
        let one = pair.squared.of(1.0);
        let second = one.of((self.sigma * self.sigma) as f32) / pair.squared;
        let sixth = second * second * second;
        let scaled = second * one.of((48.0 * self.depth / (self.sigma * self.sigma)) as f32);
        Effect {
            force: pair.offset * (scaled * sixth * (sixth - one.of(0.5))),
            energy: one.of(4.0 * self.depth as f32) * sixth * (sixth - one),
        }
    }
}

impl Physics for Potential {
    const COLOUR: &str = "speed";
    const UNSAVED: &[&str] = &[];

    fn scales(&self) -> [f32; 2] {
        [0.5 * self.sigma as f32, self.typical_speed as f32]
    }

    fn observe(&self, pattern: &Neighbours<Self>, totals: &Totals) -> Observables {
        dynamics::observe(pattern, totals, self.units.unwrap_or(Units::LJ))
    }

    fn describe(&self, atoms: &mut Atoms) {
        atoms.sigma_epsilon = Some((self.sigma, self.epsilon));
        atoms.cutoffs.extend((self.cutoff != USUAL_CUTOFF * self.sigma).then_some(self.cutoff));
        atoms.units = self.units;
    }
}

/// The file's cutoff, if it has one and the scene has none.
fn file_cutoff(settings: &Settings, file: Option<File>) -> Result<Option<f64>> {
    let Some(file) = file.filter(|_| !settings.has(&CUTOFF)) else { return Ok(None) };
    match file.atoms.cutoffs[..] {
        [] => Ok(None),
        [cutoff] if cutoff > 0.0 => Ok(Some(cutoff)),
        [shortest, ..] => {
            let longest = file.atoms.cutoffs[file.atoms.cutoffs.len() - 1];
            let cause =
                format!("the cutoffs of its types run from {shortest} to {longest}, and all need the same, above 0");
            Err(Error::in_file(file.name, format!("{cause}: set `model.cutoff`")))
        }
    }
}

fn load(input: &mut Input) -> Result<Arc<dyn Launch>> {
    let usual = Usual { dimensions: 3, boundary: Boundary::Periodic, tag: world::type_of, generate: dynamics::lattice };
    let mut world = World::load(input, &usual)?;
    if mixture::is_wanted(input) {
        return mixture::load(input, world);
    }
    let file = File::of(input);
    if file.is_some_and(|file| !file.atoms.wells.is_empty()) {
        input.notes.push("the file's unlike types all take the scene's one sigma and epsilon".into());
    }
    if let Some(file) = file.filter(|file| file.atoms.sigma_epsilon.is_none() && !input.settings.has(&SIGMA)) {
        file.check_default_sigma(&mut input.notes)?;
    }
    let named_units = dynamics::units(&mut input.settings, file)?;
    let file_sigma = file.and_then(|file| Some(file.atoms.sigma_epsilon?.0));
    if named_units.is_none() && file_sigma.is_some_and(|sigma| !(0.5..=2.0).contains(&sigma)) {
        input
            .notes
            .push("the file names no units, so they are reduced; `model.units` sets `real`, `metal` and others".into());
    }
    let units = named_units.unwrap_or(Units::LJ);
    let settings = &mut input.settings;
    let (sigma, epsilon) = file.and_then(|file| file.atoms.sigma_epsilon).unwrap_or((1.0, 1.0));
    let sigma = settings.get_or(&SIGMA, sigma)?;
    let epsilon = settings.get_or(&EPSILON, epsilon)?;
    let Conditions { dt, thermostat } = Conditions::load(input, &mut world, units, epsilon)?;
    let usual_cutoff = file_cutoff(&input.settings, file)?.unwrap_or(USUAL_CUTOFF * sigma);
    let reach = Reach::Fixed(world.cutoff(input, &CUTOFF, usual_cutoff)?);
    let rule = Potential {
        sigma,
        epsilon,
        cutoff: input.settings.get_or(&CUTOFF, usual_cutoff)?,
        units: named_units,
        typical_speed: (2.0 * epsilon.max(1e-3) / units.energy_of_motion / world.mean_mass).sqrt(),
        depth: epsilon / units.energy_of_motion,
    };
    let mut swarm = world.swarm(&mut input.settings, rule, reach, dt)?;
    swarm.pattern.thermostat = thermostat;
    Ok(Arc::new(swarm))
}
