//! The first state from formulas and arrays, and the arrays that a state is saved as.

use std::array::from_fn;
use std::sync::Arc;

use glam::{DVec3, IVec3};

use super::{FIELDS, Floors};
use crate::error::{Error, Result};
use crate::formats::{Data, NamedArray, Numbers};
use crate::models::arrays::Planes;
use crate::models::written::Profiles;
use crate::models::{Flaw, Input, Start, cellular};
use crate::patterns::flow::{Edge, Flow, Gas, Geometry, Grid, planes};
use crate::patterns::taps::offsets_between;
use crate::settings::Settings;

/// The primitive variables in the order of their planes, and then the vector potential.
pub const NAMES: [&str; 11] = ["density", "vx", "vy", "vz", "pressure", "bx", "by", "bz", "ax", "ay", "az"];
const POTENTIAL: usize = 8;
/// The arrays that let a run go on with no divergence.
const FACES: [&str; 3] = ["face_bx", "face_by", "face_bz"];
const COORDINATES: [&str; 2] = ["radius", "angle"];
/// The most cells at which formulas are tried when a scene loads. They lie this prime apart, which is in step with no row.
const TRIED: usize = 1 << 14;
const SCATTERING: u64 = 2_654_435_761;

/// The arrays of a file.
pub struct Given {
    pub cells: Planes,
    data: Arc<Data>,
}

impl Given {
    pub fn of(input: &mut Input) -> Result<Option<Self>> {
        let mut notes = Vec::new();
        let cells = Planes::of(input.file, &NAMES[..POTENTIAL], &mut notes)?;
        let is_own = |note: &String| FACES.iter().chain(&COORDINATES).any(|name| note.contains(&format!("`{name}`")));
        input.notes.extend(notes.into_iter().filter(|note| !is_own(note)));
        Ok(cells.zip(input.file).map(|(cells, (_, data))| Self { cells, data: data.clone() }))
    }

    /// Across an axis, if the file has them and they still give the field at the centres, which the user may have changed.
    fn faces(&self, grid: &Grid, axis: usize, is_flat: bool) -> Option<usize> {
        let Data::Arrays(arrays) = &*self.data else { return None };
        let shape = cellular::shape(grid.faces(axis).into());
        let place = arrays.iter().position(|array| array.name == FACES[axis] && array.shape == shape)?;
        let centres = self.cells.get(planes::FIELD + axis)?;
        let agrees = |(element, cell): (usize, IVec3)| {
            let upper = cell + IVec3::AXES[axis] * i32::from(grid.has_axis(axis));
            let [lower, upper] =
                [cell, upper].map(|face| arrays[place].at(element_of(face, grid.faces(axis).as_ivec3())));
            (0.5 * (lower + upper) - centres.at(element)).abs() <= 1e-5 * (lower.abs() + upper.abs()) + 1e-30
        };
        (!is_flat || grid.cells().enumerate().all(agrees)).then_some(place)
    }
}

/// In row order. An index beyond the size wraps around.
fn element_of(cell: IVec3, size: IVec3) -> usize {
    let wrapped = cell.rem_euclid(size).as_usizevec3();
    (wrapped.z * size.y as usize + wrapped.y) * size.x as usize + wrapped.x
}

struct Recipe {
    grid: Grid,
    origin: DVec3,
    spacing: DVec3,
    profiles: Profiles,
    given: Option<Given>,
    /// The place of each among the file's arrays.
    faces: [Option<usize>; 3],
}

impl Recipe {
    /// `within` is the share of the way through the cell along each axis.
    fn formula(&self, name: usize, cell: IVec3, within: DVec3) -> Option<f64> {
        let point = self.origin + (cell.as_dvec3() + within) * self.spacing;
        self.profiles.at(name, point, element_of(cell, self.grid.size.as_ivec3()))
    }

    fn array(&self, name: usize, cell: IVec3) -> Option<f64> {
        Some(self.given.as_ref()?.cells.get(name)?.at(element_of(cell, self.grid.size.as_ivec3())))
    }

    fn centre(&self, cell: IVec3) -> [f64; 5] {
        let usual = |name: usize| f64::from(name == planes::DENSITY || name == planes::PRESSURE);
        from_fn(|name| {
            self.array(name, cell).or_else(|| self.formula(name, cell, DVec3::splat(0.5))).unwrap_or(usual(name))
        })
    }

    /// The potential lies along the edges, so that its curl has no divergence.
    fn curl(&self, axis: usize, cell: IVec3) -> f64 {
        let slope = |component: usize, along: usize| {
            let potential =
                |cell| self.formula(POTENTIAL + component, cell, 0.5 * DVec3::AXES[component]).unwrap_or(0.0);
            (potential(cell + IVec3::AXES[along]) - potential(cell)) / self.spacing[along]
        };
        slope((axis + 2) % 3, (axis + 1) % 3) - slope((axis + 1) % 3, (axis + 2) % 3)
    }

    fn face(&self, axis: usize, cell: IVec3) -> f64 {
        let name = planes::FIELD + axis;
        if let (Some(place), Some(Data::Arrays(arrays))) =
            (self.faces[axis], self.given.as_ref().map(|given| &*given.data))
        {
            return arrays[place].at(element_of(cell, self.grid.faces(axis).as_ivec3()));
        }
        let wraps = self.grid.edges[axis][0] == Edge::Periodic;
        let beside = |cell: IVec3| {
            self.array(name, if wraps { cell } else { cell.clamp(IVec3::ZERO, self.grid.size.as_ivec3() - 1) })
        };
        if let Some((lower, upper)) = beside(cell - IVec3::AXES[axis]).zip(beside(cell)) {
            return 0.5 * (lower + upper);
        }
        let within = DVec3::splat(0.5) - DVec3::AXES[axis] * 0.5 * f64::from(self.grid.has_axis(axis));
        self.formula(name, cell, within).unwrap_or(0.0) + self.curl(axis, cell)
    }

    /// The name of what is wrong at a cell, and the cause.
    fn fault_at(&self, cell: IVec3, floors: Floors, has_speed_limit: bool) -> Option<(usize, String)> {
        let centre = self.centre(cell);
        let values = centre.into_iter().chain((0..3).map(|axis| self.face(axis, cell)));
        if let Some(name) = values.into_iter().position(|value| !(value as f32).is_finite()) {
            return Some((name, "is not finite".into()));
        }
        for (name, floor, key) in
            [(planes::DENSITY, floors.density, "density"), (planes::PRESSURE, floors.pressure, "pressure")]
        {
            if (centre[name] as f32) < floor as f32 {
                return Some((
                    name,
                    format!("is {:e}, and must be at least `model.{key}_floor`, {floor:e},", centre[name]),
                ));
            }
        }
        let velocity = DVec3::from_slice(&centre[planes::VELOCITY..]);
        (has_speed_limit && velocity.length() >= 1.0).then(|| {
            (planes::VELOCITY + velocity.abs().max_position(), "makes the gas as fast as light or faster".into())
        })
    }
}

pub struct Conditions {
    pub origin: DVec3,
    pub floors: Floors,
    pub has_speed_limit: bool,
}

/// Arrays take precedence over formulas. Around a hole there are only arrays.
pub fn from_fields(input: &mut Input, flow: &Flow, given: Option<Given>, conditions: Conditions) -> Result<Start<Gas>> {
    let grid = flow.grid;
    let (spacing, is_flat) =
        if let Geometry::Flat { spacing } = flow.geometry { (spacing, true) } else { (DVec3::ONE, false) };
    let extent = &(grid.size.as_dvec3() * spacing).to_array()[..if grid.has_axis(2) { 3 } else { 2 }];
    let profiles =
        if is_flat { Profiles::load(&mut input.settings, &FIELDS, &NAMES, extent)? } else { Profiles::default() };
    let faces = from_fn(|axis| given.as_ref().and_then(|given| given.faces(&grid, axis, is_flat)));
    if let Some(given) = &given {
        let is_averaged = |axis: usize| faces[axis].is_none() && given.cells.get(planes::FIELD + axis).is_some();
        if !is_flat && (0..3).any(is_averaged) {
            return Err(Error::in_file(
                &given.cells.file,
                "around a hole, the field needs the arrays `face_bx`, `face_by` and `face_bz`",
            ));
        } else if grid.axes().len() > 1 && grid.axes().into_iter().any(is_averaged) {
            input.notes.push(
                "the field is averaged from the centres to the faces; `divergence` says how well that fits".into(),
            );
        }
    }
    let time = given.as_ref().map_or(0.0, |given| given.cells.time);
    let tried = if given.is_some() { grid.plane() } else { TRIED.min(grid.plane()) };
    let recipe = Recipe { grid, origin: conditions.origin, spacing, profiles, given, faces };
    let places = (0..tried as u64).map(|number| (number * SCATTERING % grid.plane() as u64) as usize);
    for cell in places.map(|place| grid.cell_at(place)).filter(|&cell| grid.holds(cell)) {
        if let Some((name, cause)) = recipe.fault_at(cell, conditions.floors, conditions.has_speed_limit) {
            let cause = format!("`{}` {cause} at the cell {cell}", NAMES[name]);
            return Err(match recipe.given.as_ref().filter(|given| given.cells.get(name).is_some()) {
                Some(given) => Error::in_file(&given.cells.file, cause),
                None => Error::in_file(recipe.profiles.origin(name).unwrap_or(&input.settings.scene), cause),
            });
        }
    }
    let flow = flow.clone();
    Ok(Box::new(move || flow.begin(time, |cell| recipe.centre(cell), |axis, cell| recipe.face(axis, cell))))
}

pub fn proofread(settings: &Settings, grid: &Grid) -> Option<Flaw> {
    Profiles::proofread(settings, &FIELDS, &NAMES, &[1.0; 3][..if grid.has_axis(2) { 3 } else { 2 }])
}

pub fn arrays(flow: &Flow, gas: &Gas) -> Vec<NamedArray> {
    let grid = &flow.grid;
    let shape = cellular::shape(grid.size.into());
    let of_cells = |(name, values)| NamedArray::new(name, &shape, Numbers::F32(values));
    let mut arrays = Vec::from_iter(NAMES.into_iter().zip(flow.primitives(gas)).map(of_cells));
    for (axis, name) in FACES.into_iter().enumerate() {
        let plane = &gas.values[(planes::FACES + axis) * grid.plane()..];
        let faces = offsets_between(IVec3::ZERO, grid.faces(axis).as_ivec3() - 1).map(|face| plane[grid.place(face)]);
        arrays.push(NamedArray::new(name, &cellular::shape(grid.faces(axis).into()), Numbers::F32(faces.collect())));
    }
    if let Geometry::Polar(polar) = flow.geometry {
        let centres = |axis: usize| (0..polar.cells[axis]).map(|index| f64::from(index) + 0.5);
        let values: [Vec<f64>; 2] =
            [centres(0).map(|x| polar.radius(x)).collect(), centres(1).map(|y| polar.angle(y)).collect()];
        arrays.extend(
            COORDINATES
                .into_iter()
                .zip(values)
                .map(|(name, own)| NamedArray::new(name, &[own.len()], Numbers::F64(own))),
        );
    }
    arrays.push(NamedArray::new("time", &[], Numbers::F64(vec![gas.clock.time])));
    arrays
}
