//! Molecular dynamics with the Lennard-Jones potential, cut off and not shifted.

use std::io;
use std::sync::Arc;

use glam::DVec3;

use super::start;
use crate::error::{Error, Result};
use crate::formats::{Atoms, Data, lammps_data};
use crate::models::settings::{Holds, Key, Settings};
use crate::models::{Input, Kind, Launch, Model, Observables, Picture, SEED, Start, observables};
use crate::patterns::neighbours::{DeviceParticles, Neighbours, PairRule, Particles, Totals};
use crate::random::Stream;

const MOST_PARTICLES: u64 = 1 << 25;
/// The most neighbour-list entries, about, that a scene may ask for.
const MOST_NEIGHBOURS: f64 = 2.5e9;
const POSITIVE: Holds = Holds::Number(1e-6, 1e6);

const CUTOFF: Key =
    Key::new("model.cutoff", POSITIVE, "Pairs farther apart do not interact. At most half the box. Default 2.5 sigma.")
        .slider(1.0, 4.0);
const SIGMA: Key =
    Key::new("model.sigma", POSITIVE, "The distance at which the energy is zero. Default: the file's, or 1.")
        .slider(0.8, 1.1);
const EPSILON: Key =
    Key::new("model.epsilon", Holds::Number(0.0, 1e6), "The depth of the well. Default: the file's, or 1.")
        .slider(0.1, 4.0);
const DT: Key = Key::new("model.dt", Holds::Number(1e-9, 1e3), "The time step. Default 0.005.").slider(0.0005, 0.01);
const SIZE: Key = Key::new(
    "world.size",
    Holds::Numbers(3, 1e-6, 1e6),
    "The sides of the box. Default: the file's, or the lattice's.",
);
const ORIGIN: Key = Key::new(
    "world.origin",
    Holds::Numbers(3, -1e9, 1e9),
    "The box's lowest corner, in files. Default: the file's, or 0.",
);
const BOUNDARY: Key = Key::new("world.boundary", Holds::Choice(&["periodic"]), "The box wraps around.");
const CELLS: Key = Key::new(
    "start.cells",
    Holds::Wholes(3, 1, 4096),
    "Face-centred cubic cells of four atoms, along each axis. Default 20.",
)
.affordable(7);
const DENSITY: Key =
    Key::new("start.density", Holds::Number(1e-9, 1e9), "Atoms per unit volume in the lattice. Default 0.8442.")
        .slider(0.05, 1.2);
const TEMPERATURE: Key = Key::new(
    "start.temperature",
    Holds::Number(0.0, 1e9),
    "Draws velocities at this temperature. Default: the file's velocities, or rest.",
)
.slider(0.0, 5.0);

pub const KIND: Kind = Kind {
    name: "lennard-jones",
    keys: &[&CUTOFF, &SIGMA, &EPSILON, &DT, &SIZE, &ORIGIN, &BOUNDARY, &CELLS, &DENSITY, &TEMPERATURE, &SEED],
    reads: |data| matches!(data, Data::Atoms(_)),
    tabular: false,
    state_is_whole: true,
    palette: "plasma",
    load,
};

#[derive(Debug, Clone)]
struct Potential {
    sigma: f32,
    epsilon: f32,
}

impl PairRule for Potential {
    const WGSL: &str = include_str!("../../../shaders/models/particle/lennard_jones.wgsl");

    fn parameters(&self) -> [f32; 4] {
        [self.sigma * self.sigma, 4.0 * self.epsilon, 0.0, 0.0]
    }

    #[inline(always)]
    fn pair(&self, squared: f32) -> [f32; 2] {
        let inverse = squared.recip();
        let second = self.sigma * self.sigma * inverse;
        let sixth = second * second * second;
        let scaled = 4.0 * self.epsilon * sixth;
        [scaled * (12.0 * sixth - 6.0) * inverse, scaled * (sixth - 1.0)]
    }

    fn exact_force(&self, distance: f64) -> f64 {
        let ratio = f64::from(self.sigma) / distance;
        24.0 * f64::from(self.epsilon) * (2.0 * ratio.powi(12) - ratio.powi(6)) / distance
    }
}

struct LennardJones {
    neighbours: Neighbours<Potential>,
    origin: DVec3,
    size: DVec3,
    sigma_epsilon: (f64, f64),
    start: Start<Particles>,
}

/// The box, the number of particles, and how to place them.
fn placement(input: &mut Input) -> Result<(DVec3, DVec3, u64, Start<Particles>)> {
    let saved = input.saved(|_: &Particles| input.settings.has(&SIZE))?;
    let settings = &mut input.settings;
    let mut room = |origin: [f64; 3], size: [f64; 3]| -> Result<(DVec3, DVec3)> {
        Ok((settings.get(&ORIGIN, origin)?.into(), settings.get(&SIZE, size)?.into()))
    };
    if let Some(saved) = saved {
        let (origin, size) = room([0.0; 3], [1.0; 3])?;
        return Ok((origin, size, saved.positions.len() as u64, Box::new(move || saved.clone())));
    }
    if let Some(Data::Atoms(atoms)) = input.file.map(|(_, data)| &**data) {
        let (origin, size) = room(atoms.origin, atoms.size)?;
        let particles = start::from_atoms(atoms, origin, size);
        return Ok((origin, size, atoms.positions.len() as u64, Box::new(move || particles.clone())));
    }
    let cells: [u32; 3] = settings.get(&CELLS, [20; 3])?;
    let spacing = (4.0 / settings.get(&DENSITY, 0.8442f64)?).cbrt();
    let block = cells.map(|cells| f64::from(cells) * spacing);
    let (origin, size) = (DVec3::from(settings.get(&ORIGIN, [0.0; 3])?), DVec3::from(settings.get(&SIZE, block)?));
    if (size * 1.0001).cmplt(block.into()).any() {
        return Err(settings.fault(&SIZE, format!("the box is smaller than the lattice, which measures {block:.4?}")));
    }
    Ok((
        origin,
        size,
        4 * cells.iter().map(|&cells| u64::from(cells)).product::<u64>(),
        Box::new(move || start::fcc(cells, spacing, size)),
    ))
}

fn cutoff(settings: &mut Settings, sigma: f64, size: DVec3, count: u64, notes: &mut Vec<String>) -> Result<f64> {
    let half = size.min_element() / 2.0;
    if !settings.has(&CUTOFF) && 2.5 * sigma > half {
        notes.push(format!("the cutoff is {half}, half the box, rather than 2.5 sigma"));
    }
    let cutoff = settings.get(&CUTOFF, half.min(2.5 * sigma))?;
    if cutoff > half {
        let cause =
            format!("a periodic box must be two cutoffs wide: this one allows a cutoff of {half}, not {cutoff}");
        return Err(settings.fault(&CUTOFF, cause));
    }
    let longest = (MOST_NEIGHBOURS * size.element_product() / (5.9 * (count as f64).powi(2))).cbrt();
    if cutoff > longest {
        let cause = format!("a cutoff of {cutoff} makes too many pairs to hold; up to {longest:.2} would fit");
        return Err(settings.fault(&CUTOFF, cause));
    }
    Ok(cutoff)
}

fn load(input: &mut Input) -> Result<Arc<dyn Launch>> {
    let (origin, size, count, mut start) = placement(input)?;
    let settings = &mut input.settings;
    if count > MOST_PARTICLES {
        return Err(settings.fault(&CELLS, format!("{count} particles are too many; the limit is {MOST_PARTICLES}")));
    }
    settings.get(&BOUNDARY, "periodic".to_owned())?;
    if input.saved.is_none()
        && let Some(temperature) = settings.optional(&TEMPERATURE)?
    {
        let stream = Stream::new(settings.get(&SEED, 1)?, 0);
        start = Box::new(move || {
            let mut particles = start();
            start::heat(&mut particles, temperature, stream);
            particles
        });
    }
    let (sigma, epsilon) = match input.file.map(|(_, data)| &**data) {
        Some(Data::Atoms(atoms)) => atoms.sigma_epsilon.unwrap_or((1.0, 1.0)),
        _ => (1.0, 1.0),
    };
    let (sigma, epsilon) = (settings.get(&SIGMA, sigma)?, settings.get(&EPSILON, epsilon)?);
    let neighbours = Neighbours {
        rule: Potential { sigma: sigma as f32, epsilon: epsilon as f32 },
        count: count as u32,
        size: size.as_vec3().to_array(),
        cutoff: cutoff(settings, sigma, size, count, &mut input.notes)? as f32,
        dt: settings.get(&DT, 0.005f64)? as f32,
    };
    Ok(Arc::new(LennardJones { neighbours, origin, size, sigma_epsilon: (sigma, epsilon), start }))
}

impl Model for LennardJones {
    type Pattern = Neighbours<Potential>;

    const FORMATS: &[&str] = &["data", "lmp"];

    fn pattern(&self) -> &Self::Pattern {
        &self.neighbours
    }

    fn start(&self) -> Particles {
        (self.start)()
    }

    fn observe(&self, totals: Totals) -> Result<Observables> {
        if !(totals.potential + totals.kinetic + totals.virial).is_finite() {
            return Err(Error::Failed("the energy is not finite: two particles are in the same place".into()));
        }
        Ok(observables([
            ("particles", self.neighbours.count.into()),
            ("pairs", totals.pairs.into()),
            ("potential_energy", totals.potential.into()),
            ("kinetic_energy", totals.kinetic.into()),
            ("virial", totals.virial.into()),
        ]))
    }

    fn picture(&self, particles: DeviceParticles) -> Picture {
        let Potential { sigma, epsilon } = self.neighbours.rule;
        Picture::Spheres { particles, radius: 0.5 * sigma, typical_speed: (2.0 * epsilon.max(1e-3)).sqrt() }
    }

    fn save(&self, particles: &Particles, _: &str, out: &mut dyn io::Write) -> io::Result<()> {
        lammps_data::write(
            out,
            &Atoms { sigma_epsilon: Some(self.sigma_epsilon), ..start::to_atoms(particles, self.origin, self.size) },
        )
    }
}
