//! The continuous models in three dimensions, or with several kernels. They run on the pattern of the user's own fields.

use std::io;
use std::sync::Arc;

use glam::UVec3;
use rayon::prelude::*;

use super::channels::Channel;
use super::{BOUNDARY, SIDES, shape, shown, sides, touch, with_depth};
use crate::error::{Error, Result};
use crate::formats::{Data, NamedArray, Numbers};
use crate::formula::{Builder, Formula};
use crate::gpu::Gpu;
use crate::models::arrays::Planes;
use crate::models::{Input, Launch, Model, Observables, Omissions, Start, Touch, observables};
use crate::patterns::fields::{
    Boundary, Clock, DeviceFields, Domain, Fields, MOST_VALUES, Paint, Planner, Source, System, Totals,
};
use crate::patterns::transform::Method;
use crate::views::{self, Colouring, Picture};

/// What the cells hold.
pub struct Substance {
    pub channels: Vec<Channel>,
    /// How many of them, from the first, are matter: weighed, drawn and painted.
    pub matter: usize,
    /// The value that is drawn brightest.
    pub full: f32,
    pub dt: f64,
    pub method: Method,
}

struct Continuum {
    system: System,
    substance: Substance,
    start: Start<Fields>,
}

/// The depth of the world that the scene or its arrays ask for, if they ask for any.
pub fn depth(input: &mut Input) -> Result<Option<u32>> {
    if let Some((name, Data::Arrays(arrays))) = input.file.map(|(name, data)| (name, &**data))
        && let Some(array) = arrays.iter().find(|array| array.shape.len() == 3 && array.shape[0] > 1)
    {
        input.settings.suggest(&SIDES, Vec::from_iter(array.shape.iter().rev().map(|&side| side as i64)), name);
    }
    let Some(size) = input.settings.optional(&SIDES)?.map(|sides| with_depth(&sides)) else { return Ok(None) };
    // A depth of 1 is left out, as the flat models need.
    let origin = input.settings.entries[SIDES.name].origin.clone();
    input.settings.set(SIDES.name, sides(size), &origin);
    Ok(Some(size[2]))
}

/// `value` takes a channel and a cell.
pub fn fields_of(size: [u32; 3], channels: usize, value: impl Fn(usize, UVec3) -> f32 + Sync) -> Fields {
    let [width, height, depth] = size;
    let mut values = vec![0.0; channels * width as usize * height as usize * depth as usize];
    values.par_chunks_mut(width as usize).enumerate().for_each(|(row, values)| {
        let layer = row / height as usize;
        let first = UVec3::new(0, (row % height as usize) as u32, (layer % depth as usize) as u32);
        values.iter_mut().zip(0..).for_each(|(own, x)| *own = value(layer / depth as usize, first.with_x(x)));
    });
    Fields { clock: Clock::default(), size, values }
}

fn from_arrays(input: &Input, planes: Planes, size: [u32; 3], channels: Vec<Channel>) -> Result<Start<Fields>> {
    if planes.size != size {
        return Err(input
            .settings
            .fault(&SIDES, format!("the file holds {} cells, and the world must too", shown(planes.size))));
    }
    planes.check(|value| (0.0..=1.0).contains(&value), "values from 0 to 1")?;
    let count = channels.len();
    let place =
        move |cell: UVec3| (cell.z as usize * size[1] as usize + cell.y as usize) * size[0] as usize + cell.x as usize;
    let value = move |channel: usize, cell| {
        planes.get(channel).map_or(0.0, |array| channels[channel].convert(array.at(place(cell)) as f32))
    };
    Ok(Box::new(move || fields_of(size, count, &value)))
}

/// `rule` gives the next value of each channel from the present ones. The start is the saved state, or else the file's
/// arrays, or else what `seed` makes for a world of some size.
pub fn load(
    input: &mut Input,
    substance: Substance,
    default_size: [u32; 3],
    rule: impl for<'a> FnOnce(&mut Planner<'a>, &[Formula<'a>]) -> Result<Vec<Formula<'a>>, String>,
    seed: impl FnOnce(&mut Input, [u32; 3]) -> Result<Start<Fields>>,
) -> Result<Arc<dyn Launch>> {
    let names = Vec::from_iter(substance.channels.iter().map(|channel| channel.name.to_owned()));
    let planes = Planes::of(input.file, &names, &mut input.notes)?;
    if let Some((name, _)) = input.image() {
        return Err(Error::in_file(name, "a picture starts only a flat world of one kernel"));
    }
    let settings = &mut input.settings;
    let size = with_depth(&settings.get_or(&SIDES, sides(planes.as_ref().map_or(default_size, |planes| planes.size)))?);
    let boundary = if settings.get(&BOUNDARY)? == "periodic" { Boundary::Periodic } else { Boundary::Open };
    super::offer_volume(settings, size)?;
    let builder = Builder::default();
    let mut planner = Planner::new(&builder, names.len());
    let present = Vec::from_iter((0..names.len()).map(|plane| planner.input(Source::Value { plane })));
    let next = rule(&mut planner, &present).map_err(Error::Input)?;
    let system = System {
        domain: Domain::Lattice { size, boundary },
        plan: planner.finish(&next).into(),
        names: names.into(),
        dt: substance.dt,
        split: super::splits(settings)?,
        method: substance.method,
        remedy: "Start again".into(),
    };
    if system.stored_values() > MOST_VALUES {
        let cause = format!(
            "{} is too large: a step may hold {MOST_VALUES} values, over its channels and their sums",
            shown(size)
        );
        return Err(settings.fault(&SIDES, cause));
    }
    let length = substance.channels.len() * system.domain.elements();
    let fits = |saved: &Fields| saved.size == size && saved.values.len() == length;
    let start: Start<Fields> = match (input.saved(&[16, 12, 4 * length as u64], fits)?, planes) {
        (Some(saved), _) => Box::new(move || saved.clone()),
        (None, Some(planes)) => from_arrays(input, planes, size, substance.channels.clone())?,
        (None, None) => seed(input, size)?,
    };
    Ok(Arc::new(Continuum { system, substance, start }))
}

impl Model for Continuum {
    type Pattern = System;

    const FORMATS: &[&str] = &[];

    fn pattern(&self) -> &System {
        &self.system
    }

    fn start(&self) -> Fields {
        (self.start)()
    }

    fn observe(&self, totals: Totals) -> Result<Observables> {
        Ok(observables([(
            "mass",
            totals.fields[..self.substance.matter].iter().map(|own| own.sum).sum::<f64>().into(),
        )]))
    }

    fn picture(&self, _: &Gpu, fields: DeviceFields) -> Result<Picture> {
        let Substance { matter, full, .. } = self.substance;
        Ok(views::of_fields(fields, self.system.names[..matter].into(), Colouring::Matter { full }))
    }

    fn save(&self, _: &Fields, format: &str, _: &mut dyn io::Write) -> io::Result<()> {
        Err(io::Error::other(format!("this world cannot be saved as .{format}")))
    }

    fn arrays(&self, state: &Fields) -> Vec<NamedArray> {
        let array = |(channel, values): (&Channel, &[f32])| {
            let values = values.iter().map(|&value| channel.convert(value)).collect();
            NamedArray::new(channel.name, &shape(state.size), Numbers::F32(values))
        };
        self.substance.channels.iter().zip(state.each()).map(array).collect()
    }

    fn omissions(&self, _: &str, _: Option<&Data>) -> Omissions {
        Omissions::default()
    }

    fn time_step(&self) -> Option<f64> {
        Some(self.substance.dt)
    }

    /// The brush's value is a share of the brightest. Erasing clears every channel.
    fn touch(&self, touch: &Touch, _: u64) -> Result<Option<Paint>> {
        match *touch {
            Touch::Paint { value, .. } => {
                let fields = if value > 0.0 { 0..self.substance.matter } else { 0..self.substance.channels.len() };
                let cells = touch::painted(self.system.domain.size(), touch);
                Ok(Some(Paint { fields, value: value.clamp(0.0, 1.0) * self.substance.full, cells }))
            }
            Touch::Paste { .. } => {
                Err(Error::Input("a pattern can be pasted only into a flat world of one kernel".into()))
            }
            _ => Ok(None),
        }
    }
}
