//! The box and its first particles: from a saved state, from a file, or from the model's generator.

use glam::{DVec3, Vec3};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::{Error, Result};
use crate::formats::{Atoms, Data};
use crate::models::settings::{Holds, Key, Settings};
use crate::models::{Input, Start};
use crate::patterns::neighbours::{Boundary, Particles, Space};

pub const MOST_PARTICLES: u64 = 1 << 25;
/// A file with no box gets one that leaves this share of the atoms' extent free on each side.
const MARGIN: f64 = 0.1;

pub const DIMENSIONS: Key = Key::new(
    "world.dimensions",
    Holds::Whole(2, 3),
    "Two or three. Default: the length of `world.size` if that is a list, 3 for a file, or else the model's own.",
)
.slider(2.0, 3.0);
pub const SIZE: Key = Key::new(
    "world.size",
    Holds::Axes(&Holds::Number(1e-6, 1e6)),
    "The sides of the box. Default: the file's, or what the start fills.",
);
pub const ORIGIN: Key = Key::new(
    "world.origin",
    Holds::Axes(&Holds::Number(-1e9, 1e9)),
    "The box's lowest corner, in files. Default: the file's, or 0.",
);
pub const BOUNDARY: Key = Key::new(
    "world.boundary",
    Holds::Axes(&Holds::Choice(&["periodic", "walls", "open"])),
    "What the faces do. Default: the file's, where an axis that is not periodic is open; walls for grains; or periodic.",
);
pub const SPECIES: Key = Key::new(
    "world.species",
    Holds::Text,
    "The names of the types in saved XYZ, separated by blanks. Default: the file's.",
);
pub const FRAME: Key = Key::new(
    "start.frame",
    Holds::Whole(-1_000_000_000, 1_000_000_000),
    "The frame of a trajectory, from 0, or back from the end if negative. Default 0.",
);
pub const COUNT: Key =
    Key::new("start.count", Holds::Whole(1, MOST_PARTICLES as i64), "Particles to make. Default 20000.")
        .slider(100.0, 1e6)
        .affordable(1500);

pub struct World {
    pub space: Space,
    pub origin: DVec3,
    pub size: DVec3,
    pub count: u32,
    /// The least, the median and the greatest tag.
    pub tags: [f32; 3],
    pub start: Start<Particles>,
    species: Vec<String>,
}

/// Makes the particles, given the box and its sides in f64.
type Make = Box<dyn Fn(&Space, DVec3) -> Particles + Send + Sync>;

/// What a model would start with, given a box.
pub struct Generated {
    pub count: u64,
    /// The box that it would fill.
    pub size: DVec3,
    pub tags: [f32; 3],
    pub make: Make,
}

/// How a model's world differs from the others'.
pub struct Usual {
    pub dimensions: u32,
    pub boundary: Boundary,
    /// The tag of an atom in a file.
    pub tag: fn(&Atoms, usize) -> f32,
    pub generate: fn(&mut Settings, u32) -> Result<Generated>,
}

pub fn type_of(atoms: &Atoms, atom: usize) -> f32 {
    atoms.types[atom] as f32
}

/// A box of this volume, or area, in these proportions.
pub fn filled(volume: f64, dimensions: u32, shape: DVec3) -> DVec3 {
    let unit: f64 = shape.to_array()[..dimensions as usize].iter().product();
    shape * (volume / unit).powf(f64::from(dimensions).recip())
}

/// A key that has one value for each axis, or one for all. A flat world's third is the default.
pub fn per_axis<T>(settings: &mut Settings, key: &Key, dimensions: u32, default: [T; 3]) -> Result<[T; 3]>
where
    T: DeserializeOwned + Serialize + Copy,
{
    let (given, mut values): (Vec<T>, _) = (settings.get(key, default[..dimensions as usize].to_vec())?, default);
    if (2..dimensions as usize).contains(&given.len()) {
        return Err(settings.fault(key, format!("`{}` has two values, and the world has three dimensions", key.name)));
    }
    values.iter_mut().take(dimensions as usize).zip(given.iter().cycle()).for_each(|(value, given)| *value = *given);
    Ok(values)
}

fn spread(particles: &Particles) -> [f32; 3] {
    let mut tags: Vec<f32> = particles.positions.iter().map(|position| position[3]).collect();
    [0, tags.len() / 2, tags.len() - 1].map(|rank| *tags.select_nth_unstable_by(rank, f32::total_cmp).1)
}

fn box_around(atoms: &Atoms) -> ([f64; 3], [f64; 3]) {
    let points = || atoms.positions.iter().map(|&position| DVec3::from(position));
    let (low, high) = (points().fold(DVec3::MAX, DVec3::min), points().fold(DVec3::MIN, DVec3::max));
    let margin = Some(MARGIN * (high - low).max_element()).filter(|&margin| margin > 1e-6).unwrap_or(1.0);
    ((low - margin).into(), (high - low + 2.0 * margin).into())
}

impl World {
    pub fn load(input: &mut Input, usual: &Usual) -> Result<Self> {
        let room = [16 * MOST_PARTICLES, 16 * MOST_PARTICLES, 4];
        let saved = input.saved(&room, |saved: &Particles| input.settings.has(&SIZE) && !saved.positions.is_empty())?;
        let file = match input.file {
            Some((name, data))
                if let Data::Atoms(atoms) = &**data
                    && saved.is_none() =>
            {
                Some((name, atoms))
            }
            _ => None,
        };
        let settings = &mut input.settings;
        let listed =
            settings.peek(&SIZE)?.and_then(|size| Some(size.as_array()?.len() as u32)).filter(|&axes| axes > 1);
        let dimensions =
            settings.get(&DIMENSIONS, listed.unwrap_or(if file.is_some() { 3 } else { usual.dimensions }))?;
        let generated =
            (saved.is_none() && file.is_none()).then(|| (usual.generate)(settings, dimensions)).transpose()?;
        let (corner, sides, faces) = match file {
            Some((_, atoms)) => {
                let (corner, sides) = atoms.cell.unwrap_or_else(|| box_around(atoms));
                let closed = if usual.boundary == Boundary::Walls { Boundary::Walls } else { Boundary::Open };
                (corner, sides, atoms.periodic.map(|periodic| if periodic { Boundary::Periodic } else { closed }))
            }
            None => ([0.0; 3], generated.as_ref().map_or([1.0; 3], |made| made.size.into()), [usual.boundary; 3]),
        };
        let mut origin = DVec3::from(per_axis(settings, &ORIGIN, dimensions, corner)?);
        let mut size = DVec3::from(per_axis(settings, &SIZE, dimensions, sides)?);
        let mut boundary = per_axis(settings, &BOUNDARY, dimensions, faces)?;
        if dimensions == 2 {
            (origin.z, size.z, boundary[2]) =
                (file.map_or(0.0, |(_, atoms)| atoms.positions[0][2]), 0.0, Boundary::Open);
        }
        let space = Space { size: size.as_vec3(), boundary, dimensions };
        if let Some((_, atoms)) = file {
            if atoms.frames > 1 || settings.has(&FRAME) {
                settings.get(&FRAME, 0)?;
            }
            if !atoms.species.is_empty() {
                let names = atoms.species.iter().map(|name| name.replace(char::is_whitespace, "_"));
                settings.get(&SPECIES, names.collect::<Vec<_>>().join(" "))?;
            }
        }
        let species = settings.optional::<String>(&SPECIES)?.unwrap_or_default();

        let given =
            file.map(|(name, atoms)| from_atoms(name, atoms, origin, size, &space, usual.tag)).transpose()?.or(saved);
        let (count, tags, start): (_, _, Start<Particles>) = match (given, generated) {
            (Some(given), _) => {
                if dimensions == 2 && given.positions.iter().any(|position| position[2] != 0.0) {
                    return Err(settings.fault(&DIMENSIONS, "a flat world needs particles that all have the same z"));
                }
                (given.positions.len() as u64, spread(&given), Box::new(move || given.clone()))
            }
            (None, Some(Generated { count, tags, make, .. })) => (count, tags, Box::new(move || make(&space, size))),
            (None, None) => unreachable!("particles are generated where none are given"),
        };
        if count > MOST_PARTICLES {
            return Err(
                settings.fault(&COUNT, format!("{count} particles are too many; the limit is {MOST_PARTICLES}"))
            );
        }
        let species = species.split_whitespace().map(String::from).collect();
        Ok(Self { space, origin, size, count: count as u32, tags, start, species })
    }

    /// Or the area, if the world is flat.
    pub fn volume(&self) -> f64 {
        self.size.to_array()[..self.space.dimensions as usize].iter().product()
    }

    /// The particles as a file holds them. Their tags are radii if they are `sized`, and otherwise types.
    pub fn atoms(&self, particles: &Particles, sized: bool) -> Atoms {
        let vector = |value: &[f32; 4]| Vec3::from_slice(value).as_dvec3();
        let tags = || particles.positions.iter().map(|position| position[3]);
        let types: Vec<u32> = tags().map(|tag| if sized { 1 } else { (tag as u32).max(1) }).collect();
        let named = !sized && types.iter().all(|&kind| kind as usize <= self.species.len());
        // Files want a flat box to have some depth.
        let depth = DVec3::Z * f64::from(self.space.dimensions == 2);
        Atoms {
            cell: Some(((self.origin - depth / 2.0).into(), (self.size + depth).into())),
            periodic: self.space.is(Boundary::Periodic).into(),
            positions: particles.positions.iter().map(|position| (self.origin + vector(position)).into()).collect(),
            velocities: Some(particles.velocities.iter().map(|velocity| vector(velocity).into()).collect()),
            masses: particles.velocities.iter().map(|velocity| velocity[3].into()).collect(),
            types,
            species: if named { self.species.clone() } else { Vec::new() },
            radii: sized.then(|| tags().map(f64::from).collect()),
            sigma_epsilon: None,
            frames: 1,
        }
    }
}

fn from_atoms(
    name: &str,
    atoms: &Atoms,
    origin: DVec3,
    size: DVec3,
    space: &Space,
    tag: fn(&Atoms, usize) -> f32,
) -> Result<Particles> {
    let mut particles = Particles::default();
    for (atom, (&position, &mass)) in atoms.positions.iter().zip(&atoms.masses).enumerate() {
        let fault = |cause: &str| Err(Error::in_file(name, format!("atom {} {cause}", atom + 1)));
        let position = DVec3::from(position) - origin;
        let position = DVec3::select(space.is(Boundary::Periodic), position.rem_euclid(size), position);
        if (position.clamp(DVec3::ZERO, size).cmpne(position) & space.is(Boundary::Walls)).any() {
            return fault("lies outside the walls: widen `world.size`, or make `world.boundary` open");
        }
        let velocity = atoms.velocities.as_ref().map_or(DVec3::ZERO, |velocities| velocities[atom].into());
        let (position, velocity) =
            (position.as_vec3().extend(tag(atoms, atom)), (velocity.as_vec3() * space.axes()).extend(mass as f32));
        if position.abs().max(velocity.abs()).max_element() > 1e15 || velocity.w < 1e-15 {
            return fault("has a number too large, or a mass too small, for single precision: change the file's units");
        }
        particles.positions.push(position.into());
        particles.velocities.push(velocity.into());
    }
    Ok(particles)
}
