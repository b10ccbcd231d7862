//! The box and its first particles: from a saved state, from a file, or from the model's generator.

use std::sync::Arc;

use glam::{DVec3, Vec3};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::from_file::{Cell, FARTHEST_CORNER, File, LONGEST_SIDE, SHORTEST_SIDE};
use crate::error::Result;
use crate::formats::Atoms;
use crate::formats::cell::LEANINGS;
use crate::models::reading::FRAME;
use crate::models::{Input, Start};
use crate::patterns::neighbours::{Boundary, Particles, Space, Tilt};
use crate::settings::{Holds, Offer, Setting, Settings};
use crate::views::{COLOUR_BY, Column};

pub const MOST_PARTICLES: u64 = 1 << 25;

pub const DIMENSIONS: Setting<u32> = Setting::whole(
    "world.dimensions",
    2..=3,
    "Two or three. Default: the length of `world.size` if that is a list, or the file's, or else the model's own.",
)
.slider(2.0, 3.0);
pub const SIZE: Setting<Vec<f64>> = Setting::holding(
    "world.size",
    Holds::Axes(&Holds::Number(SHORTEST_SIDE, LONGEST_SIDE)),
    "The sides of the box. Default: the file's, or what the start fills.",
);
pub const TILT: Setting<Vec<f64>> = Setting::holding(
    "world.tilt",
    Holds::Axes(&Holds::Number(-LONGEST_SIDE, LONGEST_SIDE)),
    "How a periodic cell leans: xy, xz and yz, as in LAMMPS. Default: the file's, or not at all.",
);
pub const ORIGIN: Setting<Vec<f64>> = Setting::holding(
    "world.origin",
    Holds::Axes(&Holds::Number(-FARTHEST_CORNER, FARTHEST_CORNER)),
    "The box's lowest corner, in files.",
)
.default_list("0")
.preferring("the file's");
pub const BOUNDARY: Setting<Vec<Boundary>> = Setting::holding(
    "world.boundary",
    Holds::Axes(&Holds::Choice(&["periodic", "walls", "open"])),
    "The boundary conditions of the box. Default: the file's, where an axis that is not periodic is open; walls for grains; or periodic.",
);
pub const SPECIES: Setting<String> =
    Setting::text("world.species", "The names of the types in saved XYZ, separated by blanks. Default: the file's.");
pub const COUNT: Setting<u32> = Setting::whole("start.count", 1..=MOST_PARTICLES as u32, "Particles to make.")
    .default(20_000)
    .slider(100.0, 1e6)
    .affordable(1500);

pub struct World {
    pub space: Space,
    pub origin: DVec3,
    pub size: DVec3,
    /// As it was given. That of the space is reduced.
    tilt: [f64; 3],
    pub count: u32,
    /// The least, the median and the greatest tag.
    pub tags: [f32; 3],
    pub mean_mass: f64,
    pub start: Start<Particles>,
    /// Whether the start comes from a file or a saved state, and so can have any shape.
    pub is_given: bool,
    pub columns: Arc<[Column]>,
    species: Vec<String>,
    /// What the file says of itself, which a saved one keeps.
    remark: String,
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
pub fn per_axis<T>(settings: &mut Settings, key: &Setting<Vec<T>>, dimensions: u32, default: [T; 3]) -> Result<[T; 3]>
where
    T: DeserializeOwned + Serialize + Copy,
{
    let given: Vec<T> = settings.get_or(key, default[..dimensions as usize].to_vec())?;
    let mut values = default;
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

/// The dimensions that the scene sets or implies, or else the file's, or else the model's `usual`.
fn dimensions(input: &mut Input, file: Option<File>, usual: u32) -> Result<u32> {
    let listed = input.settings.peek(&SIZE)?.and_then(|size| Some(size.as_array()?.len() as u32));
    let default = match (listed.filter(|&axes| axes > 1), file) {
        (Some(listed), _) => listed,
        (None, Some(file)) if !input.settings.has(&DIMENSIONS) => file.dimensions(&mut input.notes)?,
        _ => usual,
    };
    input.settings.get_or(&DIMENSIONS, default)
}

fn tilt(settings: &mut Settings, file: Option<File>, boundary: [Boundary; 3]) -> Result<[f64; 3]> {
    if let Some(file) = file.filter(|file| file.atoms.tilt != [0.0; 3]) {
        settings.suggest(&TILT, file.atoms.tilt.to_vec(), file.name);
    }
    let Some(given) = settings.has(&TILT).then(|| settings.get(&TILT)).transpose()? else { return Ok([0.0; 3]) };
    let tilt: [f64; 3] = given.try_into().map_err(|_| settings.fault(&TILT, "`world.tilt` needs xy, xz and yz"))?;
    for (lean, axes) in tilt.into_iter().zip(LEANINGS) {
        if lean != 0.0 && axes.iter().any(|&axis| boundary[axis] != Boundary::Periodic) {
            return Err(
                settings.fault(&TILT, "a tilted (triclinic) cell must be periodic along both axes of each tilt")
            );
        }
    }
    Ok(tilt)
}

/// The names of the types, which are the file's unless the scene gives others.
fn species(settings: &mut Settings, file: Option<File>) -> Result<Vec<String>> {
    if let Some(file) = file.filter(|file| !file.atoms.species.is_empty()) {
        let names = file.atoms.species.iter().map(|name| name.replace(char::is_whitespace, "_"));
        settings.get_or(&SPECIES, names.collect::<Vec<_>>().join(" "))?;
    }
    let names = settings.optional(&SPECIES)?.unwrap_or_default();
    Ok(names.split_whitespace().map(String::from).collect())
}

/// The columns of the file, which it offers as colours. A saved state has none.
fn columns(settings: &mut Settings, file: Option<File>) -> Result<Arc<[Column]>> {
    settings.mark_used(&COLOUR_BY);
    let Some(file) = file else { return Ok(Arc::default()) };
    let columns = file.atoms.columns();
    let names = Vec::from_iter(columns.iter().map(|column| &*column.name));
    let chosen = settings.get_or(&COLOUR_BY, String::new())?;
    if !chosen.is_empty() && !names.contains(&&*chosen) {
        let cause = format!("the file has no column of numbers named `{chosen}`; it has {}", names.join(", "));
        return Err(settings.fault(&COLOUR_BY, cause));
    }
    let by_model = Offer { label: "Colour by the simulation".into(), value: "".into() };
    let offers = names.iter().map(|&name| Offer { label: format!("Colour by the file's {name}"), value: name.into() });
    settings.offers.insert(COLOUR_BY.name, [by_model].into_iter().chain(offers).collect());
    Ok(columns.into_iter().map(Column::from).collect())
}

impl World {
    pub fn load(input: &mut Input, usual: &Usual) -> Result<Self> {
        let room = [16 * MOST_PARTICLES, 16 * MOST_PARTICLES, 4];
        let saved = input.saved(&room, |saved: &Particles| input.settings.has(&SIZE) && !saved.positions.is_empty())?;
        let file = File::of(input).filter(|_| saved.is_none());
        let dimensions = dimensions(input, file, usual.dimensions)?;
        let settings = &mut input.settings;
        let generated =
            (saved.is_none() && file.is_none()).then(|| (usual.generate)(settings, dimensions)).transpose()?;

        let closed = if usual.boundary == Boundary::Walls { Boundary::Walls } else { Boundary::Open };
        let face = |periodic| if periodic { Boundary::Periodic } else { closed };
        let faces = file.map_or([usual.boundary; 3], |file| file.atoms.periodic.map(face));
        let mut boundary = per_axis(settings, &BOUNDARY, dimensions, faces)?;
        let mut cell = match file {
            Some(file) => file.cell(boundary, &mut input.notes)?,
            None => Cell { corner: DVec3::ZERO, sides: generated.as_ref().map_or(DVec3::ONE, |made| made.size) },
        };
        if let Some(file) = file.filter(|_| !settings.has(&SIZE)) {
            file.check_scale(&cell, dimensions)?;
        }
        cell.corner = per_axis(settings, &ORIGIN, dimensions, cell.corner.into())?.into();
        cell.sides = per_axis(settings, &SIZE, dimensions, cell.sides.into())?.into();
        if dimensions == 2 {
            cell.corner.z = file.map_or(0.0, |file| file.atoms.positions[0][2]);
            cell.sides.z = 0.0;
            boundary[2] = Boundary::Open;
        }
        let tilt = tilt(settings, file, boundary)?;
        let space =
            Space { tilt: Tilt::reduced(tilt, cell.sides), ..Space::new(cell.sides.as_vec3(), boundary, dimensions) };
        if file.is_some_and(|file| file.atoms.frames > 1) {
            settings.get(&FRAME)?;
        }
        let species = species(settings, file)?;
        let columns = columns(settings, file)?;

        let given = file.map(|file| file.particles(&cell, &space, usual.tag)).transpose()?.or(saved);
        let is_given = given.is_some();
        let mean_mass = given.as_ref().map_or(1.0, |given| {
            given.velocities.iter().map(|velocity| f64::from(velocity[3])).sum::<f64>() / given.velocities.len() as f64
        });
        let (count, tags, start): (_, _, Start<Particles>) = match (given, generated) {
            (Some(given), _) => {
                if dimensions == 2 && given.positions.iter().any(|position| position[2] != 0.0) {
                    return Err(settings.fault(&DIMENSIONS, "a flat world needs particles that all have the same z"));
                }
                (given.positions.len() as u64, spread(&given), Box::new(move || given.clone()))
            }
            (None, Some(Generated { count, tags, make, .. })) => {
                (count, tags, Box::new(move || make(&space, cell.sides)))
            }
            (None, None) => unreachable!("particles are generated where none are given"),
        };
        if count > MOST_PARTICLES {
            return Err(
                settings.fault(&COUNT, format!("{count} particles are too many; the limit is {MOST_PARTICLES}"))
            );
        }
        let remark = file.map_or(String::new(), |file| file.atoms.remark.clone());
        let Cell { corner: origin, sides: size } = cell;
        Ok(Self {
            space,
            origin,
            size,
            tilt,
            count: count as u32,
            tags,
            mean_mass,
            start,
            is_given,
            columns,
            species,
            remark,
        })
    }

    /// Has the first particles changed once they are made.
    pub fn amend_start(&mut self, amend: impl Fn(&mut Particles) + Send + Sync + 'static) {
        let start = std::mem::replace(&mut self.start, Box::new(Particles::default));
        self.start = Box::new(move || {
            let mut particles = start();
            amend(&mut particles);
            particles
        });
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
        // A flat sheet in three dimensions must say so too.
        let is_ambiguous = particles.positions.windows(2).all(|pair| pair[0][2] == pair[1][2]);
        Atoms {
            cell: Some(((self.origin - depth / 2.0).into(), (self.size + depth).into())),
            tilt: self.tilt,
            periodic: self.space.is(Boundary::Periodic).into(),
            positions: particles.positions.iter().map(|position| (self.origin + vector(position)).into()).collect(),
            velocities: Some(particles.velocities.iter().map(|velocity| vector(velocity).into()).collect()),
            masses: particles.velocities.iter().map(|velocity| velocity[3].into()).collect(),
            types,
            species: if named { self.species.clone() } else { Vec::new() },
            radii: sized.then(|| tags().map(f64::from).collect()),
            dimensions: Some(self.space.dimensions).filter(|&dimensions| dimensions == 2 || is_ambiguous),
            remark: self.remark.clone(),
            frames: 1,
            ..Atoms::default()
        }
    }
}
