//! Bodies that move under their own gravity.

use std::io;
use std::sync::Arc;

use glam::{DVec3, Vec3};

use super::OVERLAY;
use super::clusters;
use crate::error::{Error, Result};
use crate::formats::{Atoms, Data, NamedArray, numpy, xyz};
use crate::gpu::Gpu;
use crate::models::reading::{ATOM_STYLE, COLUMNS, FRAME};
use crate::models::{Input, Kind, Launch, Model, Observables, Omissions, SEED, Start, as_typed, observables};
use crate::patterns::far::{Bodies, DeviceBodies, Far, LARGEST, LIST, Totals};
use crate::settings::{Setting, keys};
use crate::views::{self, Picture};

const MOST_BODIES: u32 = 1 << 25;

const DT: Setting<f64> =
    Setting::number("model.dt", 1e-9..=1e9, "The time of a step.").default(1.0 / 128.0).live().slider(0.001, 0.1);
const SOFTENING: Setting<f64> = Setting::number("model.softening", 1e-6..=1e9, "Plummer's softening length.")
    .default(0.02)
    .live()
    .slider(0.002, 0.2);
const OPENING: Setting<f64> = Setting::number("model.opening", 0.3..=1.0, "The angle, a node's radius over its distance, under which it is taken whole. Wider is faster and less exact. Default 0.53, widening past 2¹⁷ bodies at about the same error: 0.55 at 2²⁰.").live().slider(0.3, 1.0);
const GRAVITY: Setting<f64> =
    Setting::number("model.gravity", 0.0..=1e6, "The constant of gravity.").default(1.0).live().slider(0.0, 3.0);
const SHAPE: Setting<String> = Setting::choice(
    "start.shape",
    &["plummer", "disc", "collision"],
    "A Plummer sphere in Hénon's units, a disc in a halo, or two of those about to meet.",
)
.default("plummer");
const COUNT: Setting<u32> = Setting::whole("start.count", 1..=MOST_BODIES, "Bodies to make.")
    .default(16_384)
    .slider(1000.0, 2e6)
    .affordable(3000);
const EXTENT: Setting<f64> = Setting::number(
    "world.extent",
    1e-9..=LARGEST as f64,
    "The radius, around the centre of mass, that the picture shows at first. Space has no edges. Default: most of the mass.",
);

pub const KIND: Kind = Kind {
    name: "galaxy",
    keys: keys![DT, SOFTENING, OPENING, GRAVITY, EXTENT, SHAPE, COUNT, FRAME, COLUMNS, ATOM_STYLE, SEED, OVERLAY],
    reads: |data| matches!(data, Data::Atoms(_)),
    tabular: false,
    state_is_whole: true,
    palette: "stars",
    load,
};

struct Galaxy {
    pattern: Far,
    start: Start<Bodies>,
    centre: Vec3,
    extent: f32,
    /// What a saved file keeps of the one that the bodies came from: their types, their names and its remark.
    description: Atoms,
}

fn from_atoms(name: &str, atoms: &Atoms) -> Result<Bodies> {
    let pack = |vector: [f64; 3], fourth: f32| DVec3::from(vector).as_vec3().extend(fourth).to_array();
    let velocity = |atom: usize| atoms.velocities.as_ref().map_or([0.0; 3], |velocities| velocities[atom]);
    let bodies = Bodies::new(
        atoms.positions.iter().zip(&atoms.masses).map(|(&position, &mass)| pack(position, mass as f32)).collect(),
        atoms
            .types
            .iter()
            .enumerate()
            .map(|(atom, &kind)| pack(velocity(atom), (0.618 * kind as f32 - 0.4).fract()))
            .collect(),
    );
    if let Some(body) = bodies.first_unsound() {
        let cause =
            format!("has a number over {LARGEST:e}, or a mass between zero and its inverse: change the file's units");
        return Err(Error::in_file(name, format!("body {} {cause}", body + 1)));
    }
    Ok(bodies)
}

/// The centre of mass, and twice the distance from it within which most bodies lie.
fn spread(bodies: &Bodies) -> (Vec3, f64) {
    // Bodies that all lack mass have a centre too.
    let masses =
        || bodies.positions.iter().map(|body| (Vec3::from_slice(body).as_dvec3(), f64::from(body[3]).max(1e-100)));
    let centre = masses().map(|(at, mass)| at * mass).sum::<DVec3>() / masses().map(|body| body.1).sum::<f64>();
    let mut distances: Vec<f64> = masses().map(|(at, _)| at.distance(centre)).collect();
    let most = *distances.select_nth_unstable_by(bodies.positions.len() * 3 / 4, f64::total_cmp).1;
    (centre.as_vec3(), if most > 1e-9 { (2.0 * most).min(LARGEST.into()) } else { 1.0 })
}

fn load(input: &mut Input) -> Result<Arc<dyn Launch>> {
    let given = match (input.saved(&[16 * u64::from(MOST_BODIES); 2], |_: &Bodies| true)?, input.file) {
        (None, Some((name, data))) if let Data::Atoms(atoms) = &**data => {
            if atoms.periodic.contains(&true) {
                input.notes.push("gravity acts in open space: the file's periodic box is ignored".into());
            }
            if atoms.frames > 1 {
                input.settings.get(&FRAME)?;
            }
            Some(from_atoms(name, atoms)?)
        }
        (saved, _) => saved,
    };
    let settings = &mut input.settings;
    let (count, (centre, extent), start): (_, _, Start<Bodies>) = match given {
        Some(given) => (given.positions.len() as u32, spread(&given), Box::new(move || given.clone())),
        None => {
            let count = settings.get(&COUNT)?;
            let seed = settings.get(&SEED)?;
            let (make, extent): (fn(u32, u64) -> Bodies, _) = match &*settings.get(&SHAPE)? {
                "plummer" => (clusters::plummer, 2.5),
                "disc" => (clusters::disc, 2.2),
                _ => (clusters::collision, 4.6),
            };
            (count, (Vec3::ZERO, extent), Box::new(move || make(count, seed)))
        }
    };
    if count > MOST_BODIES {
        return Err(settings.fault(&COUNT, format!("{count} bodies are too many; the limit is {MOST_BODIES}")));
    }
    settings.get(&OVERLAY)?;
    // The errors of more nodes cancel better.
    let opening = (530.0 * (f64::from(count) / 131_072.0).max(1.0).powf(0.02)).round() / 1000.0;
    let pattern = Far {
        count,
        gravity: settings.get(&GRAVITY)? as f32,
        softening: settings.get(&SOFTENING)? as f32,
        opening: settings.get_or(&OPENING, opening)? as f32,
        dt: settings.get(&DT)? as f32,
        list: LIST,
    };
    let extent = settings.get_or(&EXTENT, extent)? as f32;
    let description = match input.file.map(|(_, data)| &**data).filter(|_| input.saved.is_none()) {
        Some(Data::Atoms(atoms)) => Atoms {
            types: atoms.types.clone(),
            species: atoms.species.clone(),
            remark: atoms.remark.clone(),
            ..Atoms::default()
        },
        _ => Atoms::default(),
    };
    Ok(Arc::new(Galaxy { pattern, start, centre, extent, description }))
}

impl Galaxy {
    fn atoms(&self, bodies: &Bodies) -> Atoms {
        let vectors =
            |values: &[[f32; 4]]| values.iter().map(|value| Vec3::from_slice(value).as_dvec3().into()).collect();
        let mut atoms = Atoms {
            positions: vectors(&bodies.positions),
            velocities: Some(vectors(&bodies.velocities)),
            masses: bodies.positions.iter().map(|position| position[3].into()).collect(),
            ..self.description.clone()
        };
        atoms.types.resize(bodies.positions.len(), 1);
        atoms
    }
}

impl Model for Galaxy {
    type Pattern = Far;

    const FORMATS: &[&str] = &["xyz", "extxyz"];

    fn pattern(&self) -> &Far {
        &self.pattern
    }

    fn start(&self) -> Bodies {
        (self.start)()
    }

    fn observe(&self, Totals { kinetic, potential }: Totals) -> Result<Observables> {
        if !(kinetic + potential).is_finite() {
            return Err(Error::Failed("the energy is too large for single precision: change the units".into()));
        }
        Ok(observables([
            ("bodies", self.pattern.count.into()),
            ("energy", (kinetic + potential).into()),
            ("kinetic_energy", kinetic.into()),
            ("potential_energy", potential.into()),
        ]))
    }

    fn picture(&self, _: &Gpu, bodies: DeviceBodies) -> Result<Picture> {
        Ok(Arc::new(views::Stars { bodies, centre: self.centre, extent: self.extent }))
    }

    fn save(&self, bodies: &Bodies, _: &str, out: &mut dyn io::Write) -> io::Result<()> {
        xyz::write(out, &self.atoms(bodies))
    }

    fn arrays(&self, bodies: &Bodies) -> Vec<NamedArray> {
        numpy::from_atoms(&self.atoms(bodies))
    }

    fn time_step(&self) -> Option<f64> {
        Some(as_typed(self.pattern.dt))
    }

    fn omissions(&self, _: &str, file: Option<&Data>) -> Omissions {
        let mut omissions = Omissions::of_state(&["the parameters"]);
        if let Some(Data::Atoms(original)) = file {
            omissions.of_file = self.description.lacking(original);
        }
        omissions
    }
}
