//! A small generated scene that needs the same kernels as a given one, whatever its size and its files.

use toml::Value;

use super::{Loaded, Scene, gallery};
use crate::error::Result;
use crate::settings::{Holds, Key};

/// The keys that a kernel is compiled for. Those that hold floats are uniforms instead.
const SHAPING: [&str; 18] = [
    "model.rule",
    "model.radius",
    "model.rings",
    "model.kernel",
    "model.growth",
    "model.kernels",
    "model.numbers",
    "model.convolution",
    "model.nearest",
    "model.thermostat",
    "model.relativity",
    "world.boundary",
    "world.skip_empty",
    "world.dimensions",
    "world.directed",
    "start.contents",
    "start.type",
    "start.pairs",
];
/// Lattices. The wide one fills several strips of any subgroup, and has enough tiles for empty ones to be skipped.
const WIDE_LATTICE: [i64; 2] = [2100, 70];
const SMALL_LATTICE: [i64; 2] = [200, 70];

#[derive(Clone)]
pub(crate) struct StandIn {
    pub scene: Scene,
    /// That open it on the command line.
    pub arguments: String,
}

/// The shaping keys of a loaded scene, as overrides.
fn shape(scene: &Scene, loaded: &Loaded) -> Vec<(&'static str, Value)> {
    let value = |key: &Key| loaded.settings.peek(key).ok().flatten().filter(|_| loaded.settings.is_used(key.name));
    let mut shape = Vec::new();
    for (key, value) in scene.keys().filter_map(|key| Some((key, value(key)?))) {
        match (key.name, value) {
            // A rule's grid would bring its size along.
            ("model.rule", Value::String(rule)) => shape.push((key.name, rule.split(':').next().unwrap_or("").into())),
            ("start.sources", Value::Integer(2..)) => shape.push(("start.sources", 2.into())),
            ("model.sources", Value::Array(named)) if named.len() > 1 => shape.push(("start.sources", 2.into())),
            (name, value) if SHAPING.contains(&name) && !value.is_float() => shape.push((name, value)),
            _ => {}
        }
    }
    shape
}

impl Scene {
    /// A gallery scene of the same model, cut down and given this one's shaping keys. A lattice may be `wide`.
    pub(crate) fn stand_in(&self, loaded: &Loaded, wide: bool) -> Result<StandIn> {
        let mut names = Vec::from_iter(gallery());
        names.sort_unstable();
        let opened = names.into_iter().filter_map(|name| Self::open(name, &[""; 0]).ok());
        let is_generated = |scene: &Self| !scene.settings.entries.contains_key("start.pattern");
        let mut alike = opened.filter(|scene| scene.model() == self.model() && is_generated(scene));
        let lattice = self.keys().find(|key| matches!(key.holds, Holds::Wholes(..)) && key.affordable.is_some());
        let size = Value::from(Vec::from(if wide { WIDE_LATTICE } else { SMALL_LATTICE }));
        let Some(base) = alike.next() else {
            // A model from outside the crate has only its own scene.
            let scene = lattice.map_or_else(|| self.affordable(), |key| self.with(key, size))?;
            return Ok(StandIn { arguments: self.name.clone(), scene });
        };
        let open = |keys: Vec<(&str, Value)>| {
            let keys = keys.into_iter().chain(lattice.map(|key| (key.name, size.clone())));
            let overrides = Vec::from_iter(keys.map(|(name, value)| format!("{name}={value}")));
            let scene = Self::open(base.name(), &overrides)?.affordable()?;
            scene.load()?;
            let words = [base.name()].into_iter().chain(overrides.iter().flat_map(|text| ["--set", text]));
            Ok(StandIn { scene, arguments: shlex::try_join(words).unwrap_or_default() })
        };
        // The keys of a file's world may not suit a generated one.
        open(shape(self, loaded)).or_else(|_: crate::Error| open(Vec::new()))
    }
}
