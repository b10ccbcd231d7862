//! Ideal magnetohydrodynamics, from a shock tube to a black hole. The first row has the least y, and is drawn at the bottom.

mod accretion;
mod metric;
mod newtonian;
mod recovery;
mod relativistic;
mod start;

use std::io;
use std::sync::Arc;

use accretion::{DENSEST, FLOW, INNER_EDGE, MAGNETISATION, RADIUS};
use glam::DVec3;
use metric::Spacetime;
use newtonian::Newtonian;
use relativistic::Relativistic;
use start::{Conditions, Given};

use super::written::equations::{ORIGIN, SIZE, SPACING, per_axis};
use super::{Flaw, Input, Kind, Launch, Model, Observables, Omissions, SEED, Start, Touch, cellular, observables};
use crate::error::Result;
use crate::formats::{Data, NamedArray};
use crate::formula::Formula;
use crate::gpu::Gpu;
use crate::patterns::flow::{
    DeviceGas, Edge, Edit, Flow, Gas, Geometry, Grid, MOST_CELLS, Physics, Stir, Totals, planes,
};
use crate::settings::{Holds, Members, Setting, Settings, keys};
use crate::views::{CAMERA, EXPOSURE, FIELD_LINES, Fluid, LEVEL, LOGARITHM, OPACITY, Picture, QUANTITY, RANGE, SLICE};

/// The usual floors of density and pressure: in flat space, and at a radius of 1 around a hole.
const FLAT_FLOORS: Floors = Floors { density: 1e-8, pressure: 1e-10 };
const KERR_FLOORS: Floors = Floors { density: 1e-5, pressure: 3e-8 };
/// A stiffer gas would carry sound faster than light.
const STIFFEST_RELATIVISTIC: f64 = 2.0;

const GAMMA: Setting<f64> =
    Setting::number("model.gamma", 1.001..=10.0, "The adiabatic index. Default 5/3, or 4/3 around a hole.")
        .slider(1.1, 2.0);
const RELATIVITY: Setting<Relativity> = Setting::enumerated(
    "model.relativity",
    &["none", "special", "kerr"],
    "With `special`, the speed of light is 1. `kerr` is an axisymmetric world around a black hole of mass 1.",
);
const SPIN: Setting<f64> =
    Setting::number("model.spin", -0.99..=0.99, "The hole's spin.").default(0.9375).slider(0.0, 0.99);
const COURANT: Setting<f64> = Setting::number(
    "model.courant",
    0.01..=1.0,
    "The share of a cell that the fastest wave crosses in a step, summed over the axes.",
)
.default(0.8)
.live()
.slider(0.1, 1.0);
const DENSITY_FLOOR: Setting<f64> = Setting::number(
    "model.density_floor",
    1e-15..=1e15,
    "The least density. Default 1e-8; around a hole it is 1e-5, times the radius to the −3/2.",
);
const PRESSURE_FLOOR: Setting<f64> = Setting::number(
    "model.pressure_floor",
    1e-15..=1e15,
    "The least pressure. Default 1e-10; around a hole it is 3e-8, times the radius to the −5/2.",
);
const PARAMETERS: Setting<toml::Table> = Setting::holding(
    "model.parameters",
    Holds::Table(Members::Parameters),
    "Numbers that the start's formulas use by name.",
);
const TERMS: Setting<toml::Table> =
    Setting::holding("model.terms", Holds::Table(Members::Formulas), "Named formulas, which the start's may use.");
const BOUNDARY: Setting<Vec<Edge>> = Setting::holding(
    "world.boundary",
    Holds::Axes(&Holds::Choice(&["periodic", "outflow", "walls"])),
    "What lies beyond each axis: the other side, the nearest cell, or a mirror that conducts.",
)
.default_list("\"periodic\"");
const FIELDS: Setting<toml::Table> = Setting::holding(
    "start.fields",
    Holds::Table(Members::Formulas),
    "`density` and `pressure`, which default to 1; `vx`, `vy` and `vz`; and `bx`, `by` and `bz`, or the vector potential `ax`, `ay` and `az`.",
);

pub const KIND: Kind = Kind {
    name: "fluid",
    keys: keys![
        GAMMA,
        RELATIVITY,
        SPIN,
        COURANT,
        DENSITY_FLOOR,
        PRESSURE_FLOOR,
        PARAMETERS,
        TERMS,
        SIZE,
        SPACING,
        ORIGIN,
        BOUNDARY,
        RADIUS,
        FIELDS,
        FLOW,
        INNER_EDGE,
        DENSEST,
        MAGNETISATION,
        SEED,
        QUANTITY,
        LOGARITHM,
        RANGE,
        FIELD_LINES,
        CAMERA,
        EXPOSURE,
        LEVEL,
        OPACITY,
        SLICE,
    ],
    reads: |data| matches!(data, Data::Arrays(arrays) if arrays.iter().any(|array| array.name == "density")),
    tabular: false,
    state_is_whole: true,
    palette: "inferno",
    load,
};

#[derive(Clone, Copy, PartialEq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
enum Relativity {
    None,
    Special,
    Kerr,
}

#[derive(Clone, Copy)]
struct Floors {
    density: f64,
    pressure: f64,
}

impl Floors {
    /// For the same rule as this formula.
    fn beside(self, formula: Formula<'_>) -> [Formula<'_>; 2] {
        [formula.parameter("density_floor", self.density), formula.parameter("pressure_floor", self.pressure)]
    }
}

struct Magnetofluid {
    flow: Flow,
    start: Start<Gas>,
    /// Of a hole, if there is one.
    spin: Option<f64>,
}

impl Model for Magnetofluid {
    type Pattern = Flow;

    const FORMATS: &[&str] = &[];

    fn pattern(&self) -> &Flow {
        &self.flow
    }

    fn start(&self) -> Gas {
        (self.start)()
    }

    fn observe(&self, totals: Totals) -> Result<Observables> {
        let mut all = observables([("time", totals.clock.time.into())]);
        all.extend(self.spin.map(|_| ("accretion_rate".to_owned(), totals.inflow.into())));
        all.extend(observables([
            ("kinetic_energy", totals.kinetic_energy.into()),
            ("magnetic_energy", totals.magnetic_energy.into()),
            ("total_energy", totals.total_energy.into()),
            ("mass", totals.mass.into()),
            ("divergence", totals.divergence.into()),
            ("repairs", totals.clock.repairs.into()),
            ("floored", totals.clock.floored.into()),
        ]));
        Ok(all)
    }

    fn picture(&self, _: &Gpu, gas: DeviceGas) -> Result<Picture> {
        Ok(Arc::new(Fluid::new(self.flow.clone(), gas, self.spin.unwrap_or(0.0))))
    }

    fn save(&self, _: &Gas, format: &str, _: &mut dyn io::Write) -> io::Result<()> {
        Err(io::Error::other(format!("a fluid cannot be saved as .{format}")))
    }

    fn arrays(&self, gas: &Gas) -> Vec<NamedArray> {
        start::arrays(&self.flow, gas)
    }

    fn omissions(&self, _: &str, _: Option<&Data>) -> Omissions {
        Omissions::default()
    }

    fn stop_at(&self, time: f64) -> Option<Edit> {
        Some(Edit::StopAt(time))
    }

    fn proofread(&self, settings: &Settings) -> Option<Flaw> {
        start::proofread(settings, &self.flow.grid)
    }

    fn touch(&self, touch: &Touch, _: u64) -> Result<Option<Edit>> {
        let size = self.flow.grid.size.as_vec3();
        Ok(match *touch {
            Touch::Drag { from, to, radius, slice } if self.spin.is_none() => {
                (to - from).try_normalize().map(|along| {
                    let centre = glam::Vec3::new(to.x, size.y - to.y, slice * size.z);
                    Edit::Stir(Stir { centre, radius, direction: glam::Vec3::new(along.x, -along.y, 0.0) })
                })
            }
            _ => None,
        })
    }
}

fn size(settings: &mut Settings, given: Option<&Given>) -> Result<[u32; 3]> {
    given.inspect(|given| settings.suggest(&SIZE, cellular::sides(given.cells.size), &given.cells.file));
    let size = cellular::with_depth(&settings.get(&SIZE)?);
    let shown = cellular::shown(size);
    let with_ghosts: u64 = Grid::new(size.into(), [Edge::Periodic; 3]).padded().as_u64vec3().element_product();
    let cause = match given.map(|given| given.cells.size) {
        Some(stored) if stored != size => {
            format!("the file holds {} cells, and the world has {shown}", cellular::shown(stored))
        }
        _ if size == [1; 3] => "a fluid needs more than one cell".into(),
        _ if with_ghosts > MOST_CELLS => {
            format!("{shown} is too large: with its margins, a fluid may have {MOST_CELLS} cells")
        }
        _ => return Ok(size),
    };
    Err(settings.fault(&SIZE, cause))
}

fn flat_world(settings: &mut Settings, size: [u32; 3]) -> Result<(Grid, Geometry)> {
    let edges = match (&settings.get(&BOUNDARY)?[..], size[2] > 1) {
        (&[all], _) => [all; 3],
        (&[x, y], false) => [x, y, Edge::Periodic],
        (&[x, y, z], true) => [x, y, z],
        _ => {
            return Err(
                settings.fault(&BOUNDARY, "`world.boundary` needs one value, or one for each axis of `world.size`")
            );
        }
    };
    let spacing = per_axis(settings, &SPACING, size[2] > 1)?.into();
    Ok((Grid::new(size.into(), edges), Geometry::Flat { spacing }))
}

fn physics(settings: &mut Settings, spacetime: Option<Spacetime>) -> Result<(Arc<dyn Physics>, Floors)> {
    let has_hole = matches!(spacetime, Some(Spacetime::Kerr { .. }));
    let usual = if has_hole { KERR_FLOORS } else { FLAT_FLOORS };
    let floors = Floors {
        density: settings.get_or(&DENSITY_FLOOR, usual.density)?,
        pressure: settings.get_or(&PRESSURE_FLOOR, usual.pressure)?,
    };
    let gamma = settings.get_or(&GAMMA, if has_hole { 4.0 / 3.0 } else { 5.0 / 3.0 })?;
    let physics: Arc<dyn Physics> = match spacetime {
        None => Arc::new(Newtonian { gamma, floors }),
        Some(spacetime) if gamma <= STIFFEST_RELATIVISTIC => Arc::new(Relativistic { gamma, floors, spacetime }),
        Some(_) => return Err(settings.fault(&GAMMA, "with `model.gamma` above 2, sound could be faster than light")),
    };
    Ok((physics, floors))
}

fn load(input: &mut Input) -> Result<Arc<dyn Launch>> {
    let given = Given::of(input)?;
    let settings = &mut input.settings;
    let size = size(settings, given.as_ref())?;
    let relativity = settings.get(&RELATIVITY)?;
    let spin = (relativity == Relativity::Kerr).then(|| settings.get(&SPIN)).transpose()?;
    let spacetime =
        spin.map(|spin| Spacetime::Kerr { spin }).or((relativity == Relativity::Special).then_some(Spacetime::Flat));
    let (physics, floors) = physics(settings, spacetime)?;
    let (grid, geometry) = match spin {
        Some(spin) => accretion::world(settings, size, spin).map(|(grid, polar)| (grid, Geometry::Polar(polar)))?,
        None => flat_world(settings, size)?,
    };
    let flow = Flow::new(grid, geometry, physics, settings.get(&COURANT)? as f32);
    Fluid::offer_keys(settings, &flow)?;
    cellular::offer_volume(settings, size)?;
    let fresh = match geometry {
        Geometry::Polar(polar) if given.is_none() => accretion::start(settings, &flow, polar, floors)?,
        Geometry::Polar(_) => {
            let none = Floors { density: f64::MIN_POSITIVE, pressure: f64::MIN_POSITIVE };
            start::from_fields(
                input,
                &flow,
                given,
                Conditions { origin: DVec3::ZERO, floors: none, has_speed_limit: false },
            )?
        }
        Geometry::Flat { .. } => {
            let origin = per_axis(settings, &ORIGIN, size[2] > 1)?.into();
            start::from_fields(
                input,
                &flow,
                given,
                Conditions { origin, floors, has_speed_limit: spacetime.is_some() },
            )?
        }
    };
    let length = planes::OF_STATE * grid.plane();
    let saved = input.saved(&[32, 4 * length as u64], |saved: &Gas| saved.values.len() == length)?;
    let start = saved.map_or(fresh, |saved| Box::new(move || saved.clone()));
    Ok(Arc::new(Magnetofluid { flow, start, spin }))
}
