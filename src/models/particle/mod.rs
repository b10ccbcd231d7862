//! Models of particles in free space.

pub mod boids;
mod dynamics;
mod from_file;
pub mod grains;
pub mod lennard_jones;
mod mixture;
pub mod pairs;
pub mod particle_life;
pub mod start;
mod world;

use std::io;
use std::ops::RangeInclusive;
use std::sync::Arc;

use glam::Vec3;
use world::World;

use super::written::Flaw;
use super::{Input, Kind, Launch, Model, Observables, Omissions, Touch, as_typed, observables};
use crate::error::{Error, Result};
use crate::formats::{Atoms, Data, NamedArray, lammps_data, numpy, xyz};
use crate::gpu::Gpu;
use crate::patterns::neighbours::{
    Boundary, DeviceParticles, Edit, MOST_ENTRIES, Neighbours, PairRule, Particles, Reach, Stir, Totals,
};
use crate::settings::{Key, Setting, Settings};
use crate::views::{COLOUR, CUT, Handling, OVERLAY, Picture, Spheres, TRAILS};

const POSITIVE: RangeInclusive<f64> = 1e-6..=1e6;

pub const SKIN: Setting<f64> = Setting::number(
    "model.skin",
    0.0..=1e6,
    "Pins how far the lists reach past the neighbours, which makes a run repeat exactly. Default: tuned while it runs.",
)
.live();

/// A model's own keys, of its rule and of its start, among those that all particle models have.
macro_rules! keys {
    ([$($rule:ident),*], [$($start:ident),*]) => {{
        use super::world::{BOUNDARY, DIMENSIONS, ORIGIN, SIZE, SPECIES, TILT};
        use crate::models::reading::{ATOM_STYLE, COLUMNS, FRAME};
        use crate::views::{COLOUR, COLOUR_BY, CUT, OVERLAY, TRAILS};
        crate::settings::keys![
            $($rule,)* DIMENSIONS, SIZE, TILT, ORIGIN, BOUNDARY, SPECIES, FRAME, COLUMNS, ATOM_STYLE,
            $($start,)* crate::models::SEED, COLOUR, COLOUR_BY, CUT, TRAILS, OVERLAY,
        ]
    }};
}
use keys;

const fn kind(
    name: &'static str,
    keys: &'static [&'static Key],
    palette: &'static str,
    load: fn(&mut Input) -> Result<Arc<dyn Launch>>,
) -> Kind {
    Kind {
        name,
        keys,
        reads: |data| matches!(data, Data::Atoms(_)),
        tabular: false,
        state_is_whole: true,
        palette,
        load,
    }
}

/// What a particle model adds to its rule.
trait Physics: PairRule {
    /// What colour shows, unless the scene says.
    const COLOUR: &str;
    /// What of the rule a saved file of atoms leaves out.
    const UNSAVED: &[&str] = &["the parameters"];

    /// The radius at which particles are drawn, unless they have their own, and a typical speed.
    fn scales(&self) -> [f32; 2];

    fn observe(&self, pattern: &Neighbours<Self>, totals: &Totals) -> Observables;

    /// Adds what a saved file can hold of the rule.
    fn describe(&self, _atoms: &mut Atoms) {}

    fn proofread(&self, _settings: &Settings) -> Option<Flaw> {
        None
    }
}

struct Swarm<R> {
    pattern: Neighbours<R>,
    world: World,
}

/// The volume of a ball, or the area of a disc.
fn ball(radius: f64, dimensions: u32) -> f64 {
    std::f64::consts::PI * radius.powi(dimensions as i32) * if dimensions == 3 { 4.0 / 3.0 } else { 1.0 }
}

impl World {
    /// Half the narrowest periodic side.
    fn longest_cutoff(&self) -> f64 {
        let periodic = (0..3).filter(|&axis| self.space.boundary[axis] == Boundary::Periodic);
        periodic.map(|axis| self.size[axis] / 2.0).fold(f64::INFINITY, f64::min)
    }

    /// The cutoff that `key` gives, if the box and the memory allow it.
    fn cutoff(&self, input: &mut Input, key: &Setting<f64>, usual: f64) -> Result<f32> {
        let settings = &mut input.settings;
        let half = self.longest_cutoff();
        if !settings.has(key) && usual > half {
            input.notes.push(format!("`{}` is {half}, half the box, rather than {usual}", key.name));
        }
        let cutoff = settings.get_or(key, half.min(usual))?;
        if cutoff > half {
            let cause =
                format!("a periodic box must be two cutoffs wide: this one allows a cutoff of {half}, not {cutoff}");
            return Err(settings.fault(key, cause));
        }
        // With room for the skin, and for lists longer than the mean.
        let share = 0.4 * MOST_ENTRIES as f64 / f64::from(self.count).powi(2);
        let longest =
            (share * self.volume() / ball(1.0, self.space.dimensions)).powf(f64::from(self.space.dimensions).recip());
        if share < 1.0 && cutoff > longest {
            let cause = format!("a cutoff of {cutoff} makes too many pairs to hold; up to {longest:.2} would fit");
            return Err(settings.fault(key, cause));
        }
        Ok(cutoff as f32)
    }

    fn swarm<R: Physics>(mut self, settings: &mut Settings, rule: R, reach: Reach, dt: f32) -> Result<Swarm<R>> {
        settings.get_or(&COLOUR, R::COLOUR.to_owned())?;
        settings.get(&TRAILS)?;
        settings.get(&OVERLAY)?;
        if self.space.dimensions == 3 {
            settings.get(&CUT)?;
        }
        let skin = settings.optional(&SKIN)?.map(|skin| skin as f32);
        if self.is_given && !matches!(reach, Reach::Nearest { .. }) {
            self.space.leave_out_gaps(&(self.start)().positions, reach.cutoff());
        }
        Ok(Swarm {
            pattern: Neighbours {
                rule,
                count: self.count,
                space: self.space,
                reach,
                dt,
                thermostat: None,
                skin,
                exclusions: None,
            },
            world: self,
        })
    }
}

impl<R: Physics> Swarm<R> {
    /// The particles as a file of this format holds them.
    fn atoms(&self, particles: &Particles, format: &str) -> Atoms {
        let mut atoms = self.world.atoms(particles, R::SIZED);
        self.pattern.rule.describe(&mut atoms);
        if matches!(format, "data" | "lmp") {
            atoms.species.clear();
        } else {
            atoms.wells.clear();
        }
        atoms
    }
}

impl<R: Physics> Model for Swarm<R> {
    type Pattern = Neighbours<R>;

    const FORMATS: &[&str] = &["xyz", "extxyz", "data", "lmp"];

    fn pattern(&self) -> &Self::Pattern {
        &self.pattern
    }

    fn start(&self) -> Particles {
        (self.world.start)()
    }

    fn observe(&self, totals: Totals) -> Result<Observables> {
        if !(totals.potential + totals.kinetic + totals.virial).is_finite() {
            return Err(Error::Failed("the energy is not finite: two particles are in the same place".into()));
        }
        let mut report = observables([("particles", self.pattern.count.into())]);
        if !matches!(self.pattern.reach, Reach::Nearest { .. }) {
            report.insert("pairs".into(), (totals.links / 2).into());
        }
        report.extend(self.pattern.rule.observe(&self.pattern, &totals));
        Ok(report)
    }

    fn picture(&self, _: &Gpu, particles: DeviceParticles) -> Result<Picture> {
        let [radius, typical_speed] = self.pattern.rule.scales();
        let world = &self.world;
        let within =
            |cutoff: f32| ball(cutoff.into(), world.space.dimensions) * f64::from(world.count) / world.volume();
        let (sized, typical_neighbours) = match self.pattern.reach {
            Reach::Fixed(cutoff) => {
                (false, within(cutoff).max(ball((0.4 * cutoff / radius).into(), world.space.dimensions) / 2.0) as f32)
            }
            Reach::Radii { .. } => (true, 3.0),
            Reach::Nearest { k, .. } => (false, k as f32),
        };
        Ok(Arc::new(Spheres {
            particles,
            radius,
            sized,
            typical_speed,
            typical_neighbours,
            columns: world.columns.clone(),
            handling: Handling::Stirs,
        }))
    }

    fn save(&self, particles: &Particles, format: &str, out: &mut dyn io::Write) -> io::Result<()> {
        let atoms = self.atoms(particles, format);
        match format {
            "xyz" | "extxyz" => xyz::write(out, &atoms),
            _ if atoms.radii.is_some() => Err(io::Error::other("LAMMPS data would lose the radii: save as .xyz")),
            _ => lammps_data::write(out, &atoms),
        }
    }

    fn arrays(&self, particles: &Particles) -> Vec<NamedArray> {
        numpy::from_atoms(&self.atoms(particles, "npz"))
    }

    fn time_step(&self) -> Option<f64> {
        Some(as_typed(self.pattern.dt))
    }

    fn proofread(&self, settings: &Settings) -> Option<Flaw> {
        self.pattern.rule.proofread(settings)
    }

    fn omissions(&self, format: &str, file: Option<&Data>) -> Omissions {
        let mut omissions = Omissions::of_state(R::UNSAVED);
        if self.pattern.thermostat.is_some() {
            omissions.of_state.push("the thermostat".into());
        }
        if self.pattern.space.boundary.contains(&Boundary::Walls) {
            omissions.of_state.push("the walls".into());
        }
        if let Some(Data::Atoms(original)) = file {
            omissions.of_file = self.atoms(&self.start(), format).lacking(original);
        }
        omissions
    }

    fn touch(&self, touch: &Touch, _: u64) -> Result<Option<Edit>> {
        let speed = 2.0 * self.pattern.rule.scales()[1];
        Ok(match *touch {
            Touch::Pick(picked) => Some(Edit::Pick(picked.filter(|&id| id < self.pattern.count))),
            Touch::Stir { origin, direction, radius, along } => {
                let (velocity, outwards) =
                    along.map_or((Vec3::ZERO, speed), |along| (along.normalize_or_zero() * speed, 0.0));
                Some(Edit::Stir(Stir { origin, radius, direction, outwards, velocity, grip: 0.35 }))
            }
            _ => None,
        })
    }
}
