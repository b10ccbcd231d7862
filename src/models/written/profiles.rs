//! Formulas of a place, for a model that names its own fields and wants them at points of its choosing.

use glam::DVec3;

use super::{Flaw, Library, Named, Traced, Tracer};
use crate::error::Result;
use crate::formula::text::suggestion;
use crate::formula::{Builder, Program, no_arrays};
use crate::models::SEED;
use crate::settings::{Key, Settings};

struct Profile {
    /// Of x, y, z and the number that `noise` draws from.
    program: Program,
    /// Where the scene has it.
    origin: String,
}

/// For each of the model's names, its formula if the scene gives one.
#[derive(Default)]
pub struct Profiles(Vec<Option<Profile>>);

impl Profiles {
    /// `extent` is the world's length along each of its axes. A formula may use those before it.
    pub fn load(settings: &mut Settings, key: &Key, names: &[&str], extent: &[f64]) -> Result<Self> {
        Self::trace(settings, key, names, extent).map_err(|objection| objection.into_error(settings))
    }

    pub fn proofread(settings: &Settings, key: &Key, names: &[&str], extent: &[f64]) -> Option<Flaw> {
        Self::trace(&mut settings.clone(), key, names, extent).err()?.flaw()
    }

    fn trace(settings: &mut Settings, key: &Key, names: &[&str], extent: &[f64]) -> Traced<Self> {
        let library = Library::read(settings)?;
        let formulas = Named::all(settings, key)?;
        library.check_names(&Vec::from_iter(&formulas))?;
        let builder = Builder::default();
        let coordinates = ["x", "y", "z"].map(|name| (name, builder.input(name)));
        let element = builder.whole_input("element");
        let mut tracer = Tracer::new(&builder).with_noise(settings.get(&SEED)?, [element.constant(0), element]);
        for (axis, &length) in extent.iter().enumerate() {
            tracer.bind(coordinates[axis].0, coordinates[axis].1);
            tracer.bind(["width", "height", "depth"][axis], builder.number(length));
        }
        tracer.bind_parameters(&library);
        tracer.bind_terms(&library)?;
        let mut profiles = Vec::from_iter(names.iter().map(|_| None));
        for formula in &formulas {
            let Some(place) = names.iter().position(|&name| name == formula.name) else {
                let hint = suggestion(&formula.name, names.iter().copied());
                return Err(formula.objection(format!("the fields are {}{hint}", names.join(", "))));
            };
            let value = tracer.trace(formula)?;
            tracer.bind(&formula.name, value);
            let origin = settings.entries[&formula.entry].origin.to_string();
            profiles[place] = Some(Profile { program: builder.finish("profile", &[("value", value)]), origin });
        }
        Ok(Self(profiles))
    }

    pub fn at(&self, name: usize, point: DVec3, element: usize) -> Option<f64> {
        let [value] =
            self.0.get(name)?.as_ref()?.program.evaluate(&[point.x, point.y, point.z, element as f64], no_arrays);
        Some(value)
    }

    pub fn origin(&self, name: usize) -> Option<&str> {
        Some(&self.0.get(name)?.as_ref()?.origin)
    }
}
