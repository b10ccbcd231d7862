//! Molecular dynamics under a classical force field, in nm, ps, daltons, kJ/mol and kelvin.

mod chemistry;
mod forces;
mod names;
mod peptide;
mod solution;
mod system;

use std::io;
use std::sync::Arc;

use glam::{DVec3, Vec3};
use system::{CELLS, CONTENTS, CRYSTAL, RESIDUES, System};

use super::particle::{SKIN, start};
use super::reading::DEFINES;
use super::{Input, Kind, Launch, Model, Observables, Omissions, SEED, Touch, as_typed, observables};
use crate::error::{Error, Result};
use crate::formats::coordinates::Coordinates;
use crate::formats::topology::Protocol;
use crate::formats::{Atoms, Data, NamedArray, dcd, elements, numpy, pdb};
use crate::gpu::Gpu;
use crate::patterns::molecules::{Conformation, DeviceConformation, Edit, Molecules, Pull, Totals};
use crate::patterns::neighbours::{Neighbours, Particles, Reach, Thermostat};
use crate::random::Stream;
use crate::settings::{Setting, Settings, keys};
use crate::views::{ATOMS, BallsAndSticks, CUT, OVERLAY, Picture, RIBBON, WATER};

/// In kJ/mol/K.
const BOLTZMANN: f64 = 0.008_314_462_618;
const ROOM_TEMPERATURE: f64 = 300.0;
/// In ps: with rigid bonds to hydrogen, and without.
const USUAL_TIME_STEPS: [f64; 2] = [0.002, 0.0005];

const CUTOFF: Setting<f64> = Setting::number(
    "model.cutoff",
    0.1..=5.0,
    "In a box, where Lennard-Jones ends and the mesh takes over the charges, in nm. Default: the file's, or 0.9.",
)
.live()
.slider(0.7, 1.4);
const DT: Setting<f64> = Setting::number(
    "model.dt",
    1e-6..=0.1,
    "The time step, in ps. Default: the integrator's, or 0.002 with rigid bonds and 0.0005 without.",
)
.slider(0.0005, 0.004);
const RIGID: Setting<bool> = Setting::flag(
    "model.rigid",
    "Whether water and all bonds to hydrogen are rigid. A file's own constraints always hold.",
)
.default(true);
const THERMOSTAT: Setting<bool> = Setting::flag(
    "model.thermostat",
    "Whether a Langevin bath holds the temperature. Default true, unless the file's integrator has none.",
)
.live();
const BATH: Setting<f64> =
    Setting::number("model.temperature", 0.0..=1e5, "The bath's temperature, in K. Default: the integrator's, or 300.")
        .live()
        .slider(50.0, 900.0);
const FRICTION: Setting<f64> =
    Setting::number("model.friction", 1e-6..=1e4, "The bath's collisions per ps. Default: the integrator's, or 1.")
        .live()
        .slider(0.1, 10.0);
pub const COORDINATES: Setting<String> = Setting::text(
    "start.coordinates",
    "The file of positions for the topology in `start.file`. Default: the one beside it with the same stem, or `state.xml`.",
);
const TEMPERATURE: Setting<f64> = Setting::number(
    "start.temperature",
    0.0..=1e5,
    "Draws velocities at this temperature. Default: the file's velocities, or else the bath's temperature.",
);
const MINIMISE: Setting<u32> =
    Setting::whole("start.minimise", 0..=100_000, "Steps towards a minimum of the energy, on the CPU, before the run.")
        .default(0)
        .slider(0.0, 1000.0);

pub const KIND: Kind = Kind {
    name: "molecules",
    keys: keys![
        BATH,
        THERMOSTAT,
        FRICTION,
        CUTOFF,
        DT,
        RIGID,
        SKIN,
        COORDINATES,
        DEFINES,
        CONTENTS,
        CELLS,
        CRYSTAL,
        RESIDUES,
        MINIMISE,
        TEMPERATURE,
        SEED,
        WATER,
        ATOMS,
        RIBBON,
        CUT,
        OVERLAY,
    ],
    reads: |data| matches!(data, Data::Topology(_)),
    tabular: false,
    state_is_whole: false,
    palette: "plasma",
    load,
};

enum Beginning {
    Saved(Conformation),
    Fresh {
        minimise: u32,
        /// None keeps the file's velocities.
        temperature: Option<f64>,
        seed: u64,
    },
}

struct Dynamics {
    pattern: Molecules,
    system: Arc<System>,
    beginning: Beginning,
}

fn vector(values: &[f32; 4]) -> DVec3 {
    Vec3::from_slice(values).as_dvec3()
}

impl Dynamics {
    /// A bath also stirs the centre of mass.
    fn freedom(&self) -> f64 {
        let fixed = self.pattern.clusters.constraints + if self.pattern.near.thermostat.is_some() { 0 } else { 3 };
        (3.0 * f64::from(self.pattern.near.count) - fixed as f64).max(1.0)
    }

    /// Draws velocities that keep the constraints, at exactly this temperature.
    fn heat(&self, state: &mut Conformation, temperature: f64, seed: u64) {
        start::heat(&mut state.particles, 1.0, &self.system.space, Stream::new(seed, 0));
        self.pattern.project_velocities(state);
        let velocities = &mut state.particles.velocities;
        let twice_kinetic: f64 = velocities.iter().map(|own| f64::from(own[3]) * vector(own).length_squared()).sum();
        let scale = (BOLTZMANN * temperature * self.freedom() / twice_kinetic.max(1e-30)).sqrt();
        velocities.iter_mut().for_each(|own| (vector(own) * scale).as_vec3().write_to_slice(own));
    }

    /// As files hold them, with every molecule whole.
    fn coordinates(&self, state: &Conformation) -> Coordinates {
        let System { space, origin, forest, coordinates, .. } = &*self.system;
        let mut positions = Vec::from_iter(state.particles.positions.iter().map(|position| origin + vector(position)));
        forest.make_whole(&mut positions, space);
        let velocities = state.particles.velocities.iter().map(vector).collect();
        Coordinates { positions, velocities, lattice: coordinates.lattice, labels: Vec::new() }
    }
}

impl Model for Dynamics {
    type Pattern = Molecules;

    const FORMATS: &[&str] = &["pdb", "dcd"];

    fn pattern(&self) -> &Molecules {
        &self.pattern
    }

    fn start(&self) -> Conformation {
        let (minimise, temperature, seed) = match self.beginning {
            Beginning::Saved(ref saved) => return saved.clone(),
            Beginning::Fresh { minimise, temperature, seed } => (minimise, temperature, seed),
        };
        let System { space, origin, coordinates, forces, masses, .. } = &*self.system;
        let position =
            |(position, &tag): (&DVec3, &f32)| space.wrapped_exactly(position - origin).as_vec3().extend(tag).into();
        let velocity = |(atom, &mass): (usize, &f64)| {
            coordinates.velocities.get(atom).copied().unwrap_or_default().extend(mass).as_vec4().into()
        };
        let particles = Particles {
            positions: coordinates.positions.iter().zip(&forces.tags).map(position).collect(),
            velocities: masses.iter().enumerate().map(velocity).collect(),
            ..Particles::default()
        };
        let mut state = Conformation { particles, forces: Vec::new() };
        if minimise > 0 {
            state = self.pattern.minimised(state, minimise);
        }
        if let Some(temperature) = temperature {
            self.heat(&mut state, temperature, seed);
        }
        state
    }

    fn observe(&self, totals: Totals) -> Result<Observables> {
        let count = self.pattern.near.count;
        let [bonds, angles, torsions, nonbonded] = totals.energies;
        let potential: f64 = totals.energies.iter().sum();
        if !(potential + totals.kinetic + totals.squared_forces).is_finite() {
            let cause = "the energy is not finite, since atoms overlap: set `start.minimise` to a few hundred steps";
            return Err(Error::Failed(cause.into()));
        }
        Ok(observables([
            ("particles", count.into()),
            ("time", (f64::from(totals.step) * as_typed(self.pattern.near.dt)).into()),
            ("temperature", (2.0 * totals.half_step_kinetic / self.freedom() / BOLTZMANN).into()),
            ("bond_energy", bonds.into()),
            ("angle_energy", angles.into()),
            ("torsion_energy", torsions.into()),
            ("nonbonded_energy", nonbonded.into()),
            ("potential_energy", potential.into()),
            ("kinetic_energy", totals.kinetic.into()),
            ("total_energy", (potential + totals.kinetic).into()),
            ("force_rms", (totals.squared_forces / f64::from(count)).sqrt().into()),
        ]))
    }

    fn picture(&self, _: &Gpu, resident: DeviceConformation) -> Result<Picture> {
        Ok(Arc::new(BallsAndSticks::new(resident.particles, self.system.skeleton.clone())))
    }

    fn save(&self, state: &Conformation, format: &str, out: &mut dyn io::Write) -> io::Result<()> {
        let coordinates = self.coordinates(state);
        if format == "dcd" {
            return dcd::write(out, &coordinates, state.particles.step, as_typed(self.pattern.near.dt));
        }
        let symbol = |&number: &u8| elements::symbol(number.into()).unwrap_or(elements::NONE);
        let labelled = Coordinates { labels: self.system.coordinates.labels.clone(), ..coordinates };
        pdb::write(out, &labelled, &Vec::from_iter(self.system.elements.iter().map(symbol)))
    }

    fn arrays(&self, state: &Conformation) -> Vec<NamedArray> {
        let Coordinates { positions, velocities, lattice, .. } = self.coordinates(state);
        numpy::from_atoms(&Atoms {
            cell: lattice.map(|lattice| (self.system.origin.into(), lattice.sides.into())),
            tilt: lattice.map_or([0.0; 3], |lattice| lattice.tilt),
            periodic: [lattice.is_some(); 3],
            positions: positions.into_iter().map(Into::into).collect(),
            velocities: Some(velocities.into_iter().map(Into::into).collect()),
            masses: self.system.masses.clone(),
            types: self.system.elements.iter().map(|&number| number.into()).collect(),
            ..Atoms::default()
        })
    }

    fn omissions(&self, _: &str, file: Option<&Data>) -> Omissions {
        let of_file = Vec::from_iter(file.map(|_| "the force field".to_owned()));
        Omissions { of_file, ..Omissions::of_state(&["the velocities"]) }
    }

    fn time_step(&self) -> Option<f64> {
        Some(as_typed(self.pattern.near.dt))
    }

    fn step_nanoseconds(&self) -> Option<f64> {
        Some(as_typed(self.pattern.near.dt) / 1000.0)
    }

    fn touch(&self, touch: &Touch, _: u64) -> Result<Option<Edit>> {
        Ok(match *touch {
            Touch::Pick(picked) => Some(Edit::Pick(picked.filter(|&id| id < self.pattern.near.count))),
            Touch::Pull { atom, target } => Some(Edit::Pull(Pull { towards: target, atom })),
            Touch::LetGo => Some(Edit::Pull(Pull::NONE)),
            _ => None,
        })
    }
}

fn bath(settings: &mut Settings, protocol: Protocol, seed: u64) -> Result<Option<Thermostat>> {
    if !settings.get_or(&THERMOSTAT, settings.has(&BATH) || protocol.has_bath.unwrap_or(true))? {
        return Ok(None);
    }
    Ok(Some(Thermostat {
        temperature: (BOLTZMANN * settings.get_or(&BATH, protocol.temperature.unwrap_or(ROOM_TEMPERATURE))?) as f32,
        relaxation: settings.get_or(&FRICTION, protocol.friction.unwrap_or(1.0))?.recip() as f32,
        seed: seed as u32,
    }))
}

fn beginning(input: &mut Input, system: &System, protocol: Protocol, seed: u64) -> Result<Beginning> {
    let tags = &system.forces.tags;
    let room = size_of::<[f32; 4]>() as u64 * tags.len() as u64;
    let fits = |saved: &Conformation| saved.particles.positions.iter().map(|position| &position[3]).eq(tags);
    let saved = input.saved(&[room, room, 4], fits)?;
    let settings = &mut input.settings;
    let usual = settings.optional(&BATH)?.or(protocol.temperature).unwrap_or(ROOM_TEMPERATURE);
    let has_velocities = system.coordinates.velocities.iter().any(|&velocity| velocity != DVec3::ZERO);
    let temperature = settings.optional(&TEMPERATURE)?.or((!has_velocities).then_some(usual));
    let minimise = settings.get(&MINIMISE)?;
    Ok(saved.map_or(Beginning::Fresh { minimise, temperature, seed }, Beginning::Saved))
}

fn load(input: &mut Input) -> Result<Arc<dyn Launch>> {
    let (system, protocol) = System::load(input)?;
    let settings = &mut input.settings;
    let seed = settings.get(&SEED)?;
    let usual_time_step = USUAL_TIME_STEPS[usize::from(!settings.get(&RIGID)?)];
    let forces = &system.forces;
    let near = Neighbours {
        rule: forces.near.clone(),
        count: forces.tags.len() as u32,
        space: system.space,
        reach: Reach::Fixed(system.cutoff as f32),
        dt: settings.get_or(&DT, protocol.time_step.unwrap_or(usual_time_step))? as f32,
        thermostat: bath(settings, protocol, seed)?,
        skin: settings.optional(&SKIN)?.map(|skin| skin as f32),
        exclusions: Some(forces.exclusions.clone()),
    };
    system.skeleton.suggest_view(settings)?;
    let pattern =
        Molecules { near, terms: forces.terms.clone(), mesh: forces.mesh.clone(), clusters: forces.clusters.clone() };
    Ok(Arc::new(Dynamics { pattern, beginning: beginning(input, &system, protocol, seed)?, system }))
}
