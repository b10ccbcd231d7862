//! Lennard-Jones atoms of unlike types: a sigma, an epsilon and a cutoff for each pair of types.

use std::collections::HashMap;
use std::sync::Arc;

use super::Physics;
use super::dynamics::{self, Conditions};
use super::from_file::File;
use super::lennard_jones::{CUTOFF, EPSILON, SIGMA, USUAL_CUTOFF};
use super::world::World;
use crate::error::{Error, Result};
use crate::formats::{Atoms, PairWell, Units};
use crate::formula::Real;
use crate::models::{Input, Launch, Observables};
use crate::patterns::neighbours::{Effect, Neighbours, Pair, PairRule, Reach, Totals};
use crate::settings::{Holds, Setting, Settings};

const MOST_TYPES: usize = 256;

type Matrix = Vec<Vec<f64>>;

pub const SIGMAS: Setting<Matrix> = Setting::holding(
    "model.sigmas",
    Holds::ByTypes(MOST_TYPES),
    "A sigma for each pair of types, in place of `model.sigma`. Default: the file's, if its types differ.",
)
.live();
pub const EPSILONS: Setting<Matrix> = Setting::holding(
    "model.epsilons",
    Holds::ByTypes(MOST_TYPES),
    "With `model.sigmas`, an epsilon for each pair. Default: the file's.",
)
.live();
pub const CUTOFFS: Setting<Matrix> = Setting::holding(
    "model.cutoffs",
    Holds::ByTypes(MOST_TYPES),
    "With `model.sigmas`, a cutoff for each pair, up to `model.cutoff`. Default: the file's, if they differ.",
)
.live();
pub const MIXING: Setting<Mixing> = Setting::enumerated(
    "start.mixing",
    &["geometric", "arithmetic", "sixthpower"],
    "The rule of LAMMPS's `pair_modify mix` for the pairs of types that the file leaves out.",
);

#[derive(Clone, Copy, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mixing {
    Geometric,
    Arithmetic,
    SixthPower,
}

impl Mixing {
    fn distance(self, own: f64, other: f64) -> f64 {
        match self {
            Self::Geometric => (own * other).sqrt(),
            Self::Arithmetic => (own + other) / 2.0,
            Self::SixthPower => ((own.powi(6) + other.powi(6)) / 2.0).powf(1.0 / 6.0),
        }
    }

    fn well(self, own: &PairWell, other: &PairWell) -> PairWell {
        let sigma = self.distance(own.sigma, other.sigma);
        let mut epsilon = (own.epsilon * other.epsilon).sqrt();
        if matches!(self, Self::SixthPower) && sigma > 0.0 {
            epsilon *= (own.sigma * other.sigma).powi(3) / sigma.powi(6);
        }
        let cutoff = own.cutoff.zip(other.cutoff).map(|(own, other)| self.distance(own, other));
        PairWell { types: [own.types[0], other.types[0]], sigma, epsilon, cutoff }
    }
}

#[derive(Clone)]
struct Mixture {
    wells: Arc<[PairWell]>,
    /// For each pair of tags, from 0: sigma squared, four epsilons as a mass times a velocity squared, and the cutoff squared.
    table: Arc<[f32]>,
    types: usize,
    /// None unless something names them.
    units: Option<Units>,
    typical_sigma: f32,
    typical_speed: f32,
}

impl PairRule for Mixture {
    const CONSERVATIVE: bool = true;

    fn table(&self) -> &[f32] {
        &self.table
    }

    #[inline(always)]
    fn interact<T: Real>(&self, pair: &Pair<T>) -> Effect<T> {
        let one = pair.squared.of(1.0);
        let [own, other] = pair.tags;
        let entry = (own * one.parameter("pitch", (self.types + 1) as f32) + other) * one.of(3.0);
        let second = entry.look_up_within(&self.table) / pair.squared;
        let sixth = second * second * second;
        let depth = (entry + one).look_up_within(&self.table);
        let scaled =
            pair.squared.if_under((entry + one.of(2.0)).look_up_within(&self.table), depth, one.of(0.0)) * sixth;
        Effect {
            force: pair.offset * (scaled * (sixth * one.of(12.0) - one.of(6.0)) / pair.squared),
            energy: scaled * (sixth - one),
        }
    }
}

impl Physics for Mixture {
    const COLOUR: &str = "type";
    const UNSAVED: &[&str] = &[];

    fn scales(&self) -> [f32; 2] {
        [0.5 * self.typical_sigma, self.typical_speed]
    }

    fn observe(&self, pattern: &Neighbours<Self>, totals: &Totals) -> Observables {
        dynamics::observe(pattern, totals, self.units.unwrap_or(Units::LJ))
    }

    fn describe(&self, atoms: &mut Atoms) {
        atoms.wells = self.wells.to_vec();
        atoms.units = self.units;
    }
}

/// The file, if it has unlike types and the scene gives no one sigma or epsilon for all.
fn unlike_file<'a>(input: &Input<'a>) -> Option<File<'a>> {
    let is_overruled = input.settings.has(&SIGMA) || input.settings.has(&EPSILON);
    File::of(input).filter(|file| !file.atoms.wells.is_empty() && !is_overruled)
}

pub fn is_wanted(input: &Input) -> bool {
    input.settings.has(&SIGMAS) || unlike_file(input).is_some()
}

/// Gives the keys the file's values, mixing those of the pairs that it leaves out.
fn suggest(settings: &mut Settings, file: File, notes: &mut Vec<String>) -> Result<()> {
    let wells = &file.atoms.wells;
    let types = wells.iter().map(|well| well.types[1]).max().unwrap_or(0);
    if types as usize > MOST_TYPES {
        return Err(Error::in_file(file.name, format!("{types} unlike types are past the limit of {MOST_TYPES}")));
    }
    let by_types = HashMap::<_, _>::from_iter(wells.iter().map(|well| (well.types, well)));
    let like = |kind: u32| {
        let missing = || Error::in_file(file.name, format!("the pair coefficients leave out type {kind}"));
        by_types.get(&[kind, kind]).ok_or_else(missing)
    };
    let mut rows = vec![Vec::new(); types as usize];
    for (own, other) in (1..=types).flat_map(|own| (1..=types).map(move |other| (own, other))) {
        rows[own as usize - 1].push(match by_types.get(&[own.min(other), own.max(other)]) {
            Some(&&well) => well,
            None => {
                if !settings.has(&MIXING) {
                    notes.push(
                        "unlike types mix by the geometric rule, as in LAMMPS; `start.mixing` sets another".into(),
                    );
                }
                settings.get(&MIXING)?.well(like(own)?, like(other)?)
            }
        });
    }
    let matrix = |part: fn(&PairWell) -> Option<f64>| -> Option<Matrix> {
        rows.iter().map(|row| row.iter().map(part).collect()).collect()
    };
    settings.suggest(&SIGMAS, matrix(|well| Some(well.sigma)).unwrap_or_default(), file.name);
    settings.suggest(&EPSILONS, matrix(|well| Some(well.epsilon)).unwrap_or_default(), file.name);
    match matrix(|well| well.cutoff).filter(|_| !settings.has(&CUTOFF)) {
        Some(cutoffs) if cutoffs.concat().iter().any(|&cutoff| cutoff != cutoffs[0][0]) => {
            settings.suggest(&CUTOFFS, cutoffs, file.name);
        }
        Some(cutoffs) => settings.suggest(&CUTOFF, cutoffs[0][0], file.name),
        None => {}
    }
    Ok(())
}

fn largest(matrix: &Matrix) -> f64 {
    matrix.iter().flatten().copied().fold(0.0, f64::max)
}

pub fn load(input: &mut Input, mut world: World) -> Result<Arc<dyn Launch>> {
    if let Some(file) = unlike_file(input) {
        suggest(&mut input.settings, file, &mut input.notes)?;
    }
    let file = File::of(input);
    let named_units = dynamics::units(&mut input.settings, file)?;
    let units = named_units.unwrap_or(Units::LJ);
    let sigmas = input.settings.get(&SIGMAS)?;
    let epsilons = input.settings.get(&EPSILONS)?;
    let cutoffs = input.settings.optional(&CUTOFFS)?;
    let types = sigmas.len();
    let [_, _, last_type] = world.tags;
    if epsilons.len() != types || cutoffs.as_ref().is_some_and(|cutoffs| cutoffs.len() != types) {
        return Err(input.settings.fault(&SIGMAS, "the matrices of sigmas, epsilons and cutoffs differ in size"));
    } else if last_type > types as f32 {
        let cause = format!("the matrices are for {types} types, and the atoms have types up to {last_type}");
        return Err(input.settings.fault(&SIGMAS, cause));
    }
    let Conditions { dt, thermostat } = Conditions::load(input, &mut world, units, largest(&epsilons))?;
    let usual_cutoff = cutoffs.as_ref().map_or(USUAL_CUTOFF * largest(&sigmas), largest);
    let reach = world.cutoff(input, &CUTOFF, usual_cutoff)?;
    let longest = input.settings.get(&CUTOFF)?;

    let mut wells = Vec::new();
    let mut table = vec![0.0; 3 * (types + 1) * (types + 1)];
    for (own, other) in (0..types).flat_map(|own| (0..types).map(move |other| (own, other))) {
        let sigma = sigmas[own][other];
        let epsilon = epsilons[own][other];
        let cutoff = cutoffs.as_ref().map_or(longest, |cutoffs| cutoffs[own][other].min(longest));
        // The search decides at the longest cutoff, and a second test there could differ by rounding.
        let bound = if cutoff < longest { cutoff * cutoff } else { 4.0 * longest * longest };
        let entry = [sigma * sigma, 4.0 * epsilon / units.energy_of_motion, bound].map(|value| value as f32);
        table[3 * ((own + 1) * (types + 1) + other + 1)..][..3].copy_from_slice(&entry);
        let well = PairWell { types: [own as u32 + 1, other as u32 + 1], sigma, epsilon, cutoff: Some(cutoff) };
        wells.extend((own <= other).then_some(well));
    }
    let rule = Mixture {
        wells: wells.into(),
        table: table.into(),
        types,
        units: named_units,
        typical_sigma: ((0..types).map(|kind| sigmas[kind][kind]).sum::<f64>() / types as f64).max(0.1 * longest)
            as f32,
        typical_speed: (2.0 * largest(&epsilons).max(1e-3) / units.energy_of_motion / world.mean_mass).sqrt() as f32,
    };
    let mut swarm = world.swarm(&mut input.settings, rule, Reach::Fixed(reach), dt)?;
    swarm.pattern.thermostat = thermostat;
    Ok(Arc::new(swarm))
}
