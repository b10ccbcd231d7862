//! The user's own equations on a lattice. The first row has the least y, and is drawn at the bottom.

use std::io;
use std::sync::Arc;

use super::kernels::KERNELS;
use super::{DT, Flaw, Given, METHOD, PARAMETERS, RATES, START_FIELDS, Setup, TERMS, UPDATES, Written, ready};
use crate::error::{Error, Result};
use crate::formats::{Data, NamedArray};
use crate::gpu::Gpu;
use crate::models::arrays::Planes;
use crate::models::cellular::{self, CONVOLUTION, touch};
use crate::models::{Input, Kind, Launch, Model, Observables, Omissions, SEED, Touch};
use crate::patterns::fields::{Boundary, DeviceFields, Domain, Fields, MOST_VALUES, Paint, System, Totals};
use crate::settings::{Holds, Setting, Settings, keys};
use crate::views::{self, Colouring, FIELD, LEVEL, OPACITY, Picture, RANGE, SLICE};

const NUMBERS: Setting<String> = cellular::NUMBERS.default("split");
pub const SIZE: Setting<Vec<u32>> = cellular::SIDES
    .explained("Width and height in cells, and perhaps depth.")
    .default_list("256")
    .preferring("the file's");
pub const SPACING: Setting<Vec<f64>> =
    Setting::holding("world.spacing", Holds::Axes(&Holds::Number(1e-12, 1e12)), "The side of a cell.")
        .default_list("1");
pub const ORIGIN: Setting<Vec<f64>> = Setting::holding(
    "world.origin",
    Holds::Axes(&Holds::Number(-1e18, 1e18)),
    "The lowest corner. A cell lies at the origin + (index + ½) × the spacing.",
)
.default_list("0");
pub(super) const BOUNDARY: Setting<String> = Setting::choice(
    "world.boundary",
    &["periodic", "open", "clamp"],
    "What lies beyond an edge: the other side, zero, or the nearest cell.",
)
.default("periodic")
.preferring("the file's");

pub const KIND: Kind = Kind {
    name: "equations",
    keys: keys![
        PARAMETERS,
        TERMS,
        KERNELS,
        RATES,
        UPDATES,
        DT,
        METHOD,
        NUMBERS,
        CONVOLUTION,
        SIZE,
        SPACING,
        ORIGIN,
        BOUNDARY,
        START_FIELDS,
        SEED,
        FIELD,
        RANGE,
        LEVEL,
        OPACITY,
        SLICE
    ],
    reads: |data| matches!(data, Data::Reaction(_) | Data::Arrays(_)),
    tabular: false,
    state_is_whole: true,
    palette: "magma",
    load,
};

struct Equations(Written);

pub fn per_axis(settings: &mut Settings, key: &Setting<Vec<f64>>, is_deep: bool) -> Result<[f64; 3]> {
    match (&settings.get(key)?[..], is_deep) {
        (&[all], _) => Ok([all; 3]),
        (&[x, y], false) => Ok([x, y, x]),
        (&[x, y, z], true) => Ok([x, y, z]),
        (_, false) => {
            Err(settings.fault(key, format!("`{}` has three values, and the lattice has two axes", key.name)))
        }
        (_, true) => Err(settings.fault(key, format!("`{}` has two values, and the lattice has three axes", key.name))),
    }
}

/// What the file gives, and the size that the lattice must then have.
fn given(input: &mut Input) -> Result<(Given, Option<[u32; 3]>)> {
    if let Some((name, data)) = input.file
        && let Data::Reaction(reaction) = &**data
    {
        ready::suggest(&mut input.settings, reaction, name);
        return Ok((Given::Ready(data.clone()), (!reaction.stored.is_empty()).then_some(reaction.size)));
    }
    let names = Written::field_names(&mut input.settings, "0.2*laplacian(u)")?;
    let Some(planes) = Planes::of(input.file, &names, &mut input.notes)? else { return Ok((Given::Nothing, None)) };
    input.settings.suggest(&SIZE, cellular::sides(planes.size), &planes.file);
    let size = planes.size;
    Ok((Given::Arrays(planes), Some(size)))
}

fn load(input: &mut Input) -> Result<Arc<dyn Launch>> {
    let (given, stored_size) = given(input)?;
    let settings = &mut input.settings;
    let size = cellular::with_depth(&settings.get(&SIZE)?);
    let shown = cellular::shown(size);
    let too_large = |settings: &Settings| {
        let limit = format!("a step may hold {MOST_VALUES} values, over its fields and the arrays between them");
        settings.fault(&SIZE, format!("{shown} is too large: {limit}"))
    };
    if let Some(stored) = stored_size.filter(|&stored| stored != size) {
        let cause = format!("the file holds {} cells, and the world has {shown}", cellular::shown(stored));
        return Err(settings.fault(&SIZE, cause));
    } else if size.map(u64::from).iter().product::<u64>() > MOST_VALUES {
        return Err(too_large(settings));
    }
    let boundary = match &*settings.get(&BOUNDARY)? {
        "periodic" => Boundary::Periodic,
        "open" => Boundary::Open,
        _ => Boundary::Clamp,
    };
    let setup = Setup {
        domain: Domain::Lattice { size, boundary },
        origin: per_axis(settings, &ORIGIN, size[2] > 1)?,
        spacing: per_axis(settings, &SPACING, size[2] > 1)?,
        split: settings.get(&NUMBERS)? == "split",
        method: settings.get(&CONVOLUTION)?,
    };
    cellular::offer_volume(settings, size)?;
    let written = Written::load(input, setup, given)?;
    if written.system.stored_values() > MOST_VALUES {
        return Err(too_large(&input.settings));
    }
    Ok(Arc::new(Equations(written)))
}

impl Model for Equations {
    type Pattern = System;

    const FORMATS: &[&str] = &[];

    fn pattern(&self) -> &System {
        &self.0.system
    }

    fn start(&self) -> Fields {
        (self.0.start)()
    }

    fn observe(&self, totals: Totals) -> Result<Observables> {
        Ok(self.0.observe(&totals))
    }

    fn picture(&self, _: &Gpu, fields: DeviceFields) -> Result<Picture> {
        Ok(views::of_fields(fields, self.0.system.names.clone(), Colouring::Chosen))
    }

    fn save(&self, _: &Fields, format: &str, _: &mut dyn io::Write) -> io::Result<()> {
        Err(io::Error::other(format!("fields cannot be saved as .{format}")))
    }

    fn arrays(&self, state: &Fields) -> Vec<NamedArray> {
        self.0.arrays(state, &cellular::shape(state.size))
    }

    fn omissions(&self, _: &str, _: Option<&Data>) -> Omissions {
        Omissions::default()
    }

    fn time_step(&self) -> Option<f64> {
        Some(self.0.system.dt)
    }

    fn fields(&self) -> &[String] {
        &self.0.system.names
    }

    fn proofread(&self, settings: &Settings) -> Option<Flaw> {
        self.0.proofread(settings)
    }

    fn touch(&self, touch: &Touch, _: u64) -> Result<Option<Paint>> {
        match *touch {
            Touch::Paint { field, value, .. } if field < self.0.system.names.len() => Ok(Some(Paint {
                fields: field..field + 1,
                value,
                cells: touch::painted(self.0.system.domain.size(), touch),
            })),
            Touch::Paste { .. } => Err(Error::Input("a pattern of cells cannot be pasted into equations".into())),
            _ => Ok(None),
        }
    }
}
