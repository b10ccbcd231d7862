//! What a file of atoms leaves to be worked out: its dimensions, its box, and whether its units are ours.

use glam::DVec3;

use crate::error::{Error, Result};
use crate::formats::{Atoms, Data};
use crate::models::Input;
use crate::patterns::neighbours::{Boundary, Particles, Space};

/// A file with no box gets one that leaves this share of the atoms' extent free on each side.
const MARGIN: f64 = 0.1;
/// An atom is a stray if it lies this many times the width of the atoms' middle half away from their middle. A few atoms
/// say little about their bulk, and are quick to search in any box.
const FENCE: f64 = 4.0;
const FENCE_OF_FEW: f64 = 50.0;
const FEW: usize = 1000;
/// The sides that a box may have, and the farthest that its corner may be from zero.
pub const SHORTEST_SIDE: f64 = 1e-6;
pub const LONGEST_SIDE: f64 = 1e6;
pub const FARTHEST_CORNER: f64 = 1e9;
const OTHER_UNITS: &str = "convert the file to units in which particles are about 1 apart, such as ångströms";

/// A data file of atoms.
#[derive(Clone, Copy)]
pub struct File<'a> {
    pub name: &'a str,
    pub atoms: &'a Atoms,
}

pub struct Cell {
    pub corner: DVec3,
    pub sides: DVec3,
}

impl<'a> File<'a> {
    /// The scene's data file, if it holds atoms.
    pub fn of(input: &Input<'a>) -> Option<Self> {
        input
            .file
            .and_then(|(name, data)| if let Data::Atoms(atoms) = &**data { Some(Self { name, atoms }) } else { None })
    }

    /// LAMMPS does not write the dimension into its files, but keeps the atoms of a flat run in a thin box.
    pub fn dimensions(self, notes: &mut Vec<String>) -> Result<u32> {
        let atoms = self.atoms;
        let (None, Some((_, [width, height, depth]))) = (atoms.dimensions, atoms.cell) else {
            return Ok(atoms.dimensions.unwrap_or(3));
        };
        let [low, high] = atoms.bounds(2);
        let stays_flat = low == high && atoms.velocities.iter().flatten().all(|velocity| velocity[2] == 0.0);
        if !stays_flat || depth >= width.min(height) {
            return Ok(3);
        }
        let sigma = atoms.sigma_epsilon.map_or(1.0, |(sigma, _)| sigma);
        let cutoff = atoms.cutoffs.last().copied().unwrap_or(2.5 * sigma);
        if depth <= 1.0 || (atoms.periodic[2] && depth < 2.0 * cutoff) {
            notes.push(
                "the atoms lie in one plane of a thin box, so the world has two dimensions; see `world.dimensions`"
                    .into(),
            );
            return Ok(2);
        }
        let is_like_flat_run = low == 0.0 && atoms.periodic[2] && atoms.cell.is_some_and(|(corner, _)| corner[2] < 0.0);
        if is_like_flat_run {
            let cause = "every atom lies at z = 0, as in a two-dimensional run, but the box is deep enough for three";
            return Err(Error::in_file(self.name, format!("{cause}: set `world.dimensions` to 2 or 3")));
        }
        Ok(3)
    }

    fn points(&self) -> impl Iterator<Item = DVec3> + Clone {
        self.atoms.positions.iter().map(|&position| DVec3::from(position))
    }

    /// The atoms without the strays.
    fn bulk(&self) -> Vec<DVec3> {
        let quartiles = [0, 1, 2].map(|axis| {
            let mut along = Vec::from_iter(self.points().map(|point| point[axis]));
            let last = along.len() - 1;
            // Of three atoms the middle half is the two that are closer.
            let [low, middle, high] =
                [last / 4, last / 2, last - last / 4].map(|rank| *along.select_nth_unstable_by(rank, f64::total_cmp).1);
            let reach = if last < 4 { (middle - low).min(high - middle) } else { high - low };
            (middle, reach)
        });
        let middle = DVec3::from(quartiles.map(|(middle, _)| middle));
        let reach = DVec3::from(quartiles.map(|(_, reach)| reach)).max_element();
        let fence = if self.atoms.positions.len() < FEW { FENCE_OF_FEW } else { FENCE };
        self.points().filter(|point| reach == 0.0 || (*point - middle).abs().max_element() <= fence * reach).collect()
    }

    /// The file's box, or else one around the atoms. Along an open axis it leaves strays outside, since they would shrink
    /// the picture of the others, and take the digits of their coordinates.
    pub fn cell(self, boundary: [Boundary; 3], notes: &mut Vec<String>) -> Result<Cell> {
        let whole = around(self.points());
        let mut cell = match self.atoms.cell {
            Some((corner, sides)) => Cell { corner: corner.into(), sides: sides.into() },
            None => whole,
        };
        let extent =
            (self.points().fold(DVec3::MIN, DVec3::max) - self.points().fold(DVec3::MAX, DVec3::min)).max_element();
        if 0.0 < extent && extent < SHORTEST_SIDE {
            return Err(Error::in_file(
                self.name,
                format!("the atoms span only {extent:.1e}, as if in metres: {OTHER_UNITS}"),
            ));
        }
        let bulk = if boundary.contains(&Boundary::Open) { self.bulk() } else { return Ok(cell) };
        let strays = self.atoms.positions.len() - bulk.len();
        if strays > 0 {
            let tight = around(bulk.into_iter());
            let is_wasted =
                |axis: usize| boundary[axis] == Boundary::Open && cell.sides[axis] > 2.0 * tight.sides[axis];
            let wasted = Vec::from_iter((0..3).filter(|&axis| is_wasted(axis)));
            for &axis in &wasted {
                cell.corner[axis] = tight.corner[axis];
                cell.sides[axis] = tight.sides[axis];
            }
            if !wasted.is_empty() {
                let rounding = extent * f64::from(f32::EPSILON);
                notes.push(format!(
                    "atoms far from the rest are outside the picture, and placed to within {rounding:.0e}: {strays}"
                ));
            }
        }
        Ok(cell)
    }

    /// Refuses a box that the scene's keys could not describe.
    pub fn check_scale(self, cell: &Cell, dimensions: u32) -> Result<()> {
        for axis in 0..dimensions as usize {
            let corner = cell.corner[axis];
            let side = cell.sides[axis];
            if !(SHORTEST_SIDE..=LONGEST_SIDE).contains(&side) || corner.abs() > FARTHEST_CORNER {
                let cause = format!(
                    "the atoms take a box {side:.1e} long from {corner:.1e}, which single precision cannot resolve"
                );
                return Err(Error::in_file(
                    self.name,
                    format!("{cause}: remove any that are far from the rest, or {OTHER_UNITS}"),
                ));
            }
        }
        Ok(())
    }

    /// Warns that the default sigma of 1 does not suit atoms that are much closer or farther apart.
    pub fn check_default_sigma(self, notes: &mut Vec<String>) -> Result<()> {
        const SAMPLE: usize = 15;
        let points = self.points();
        let nearest = |point: DVec3| {
            points.clone().map(|other| other.distance_squared(point)).filter(|&squared| squared > 0.0).reduce(f64::min)
        };
        let mut spacings =
            Vec::from_iter(points.clone().step_by(self.atoms.positions.len().div_ceil(SAMPLE)).filter_map(nearest));
        spacings.sort_by(f64::total_cmp);
        let Some(spacing) = spacings.get(spacings.len() / 2).map(|squared| squared.sqrt()) else { return Ok(()) };
        if spacing < 0.01 {
            let cause = format!("neighbours are {spacing:.1e} apart, and sigma is 1");
            return Err(Error::in_file(
                self.name,
                format!("{cause}: set `model.sigma` in the file's units, or {OTHER_UNITS}"),
            ));
        }
        if !(0.7..=2.0).contains(&spacing) {
            let cause = format!("the file gives no sigma, so it is 1, but neighbours are {spacing:.2} apart");
            notes.push(format!(
                "{cause}: unless its units are reduced, set `model.sigma` and `model.epsilon` (argon: 3.405 Å)"
            ));
        }
        Ok(())
    }

    /// The particles, in the box's own coordinates.
    pub fn particles(self, cell: &Cell, space: &Space, tag: fn(&Atoms, usize) -> f32) -> Result<Particles> {
        let atoms = self.atoms;
        let mut particles = Particles::default();
        for (atom, (position, &mass)) in self.points().zip(&atoms.masses).enumerate() {
            let fault = |cause: &str| Err(Error::in_file(self.name, format!("atom {} {cause}", atom + 1)));
            let position = position - cell.corner;
            let position = match space.tilt.is_none() {
                true => DVec3::select(space.is(Boundary::Periodic), position.rem_euclid(cell.sides), position),
                false => space.wrapped_exactly(position),
            };
            if (position.clamp(DVec3::ZERO, cell.sides).cmpne(position) & space.is(Boundary::Walls)).any() {
                return fault("lies outside the walls: widen `world.size`, or make `world.boundary` open");
            }
            if mass == 0.0 {
                return fault("has no mass; only the model `galaxy` takes massless test bodies");
            }
            let velocity = atoms.velocities.as_ref().map_or(DVec3::ZERO, |velocities| velocities[atom].into());
            let position = position.as_vec3().extend(tag(atoms, atom));
            let velocity = (velocity.as_vec3() * space.axes()).extend(mass as f32);
            if position.abs().max(velocity.abs()).max_element() > 1e15 || velocity.w < 1e-15 {
                return fault(
                    "has a number too large, or a mass too small, for single precision: change the file's units",
                );
            }
            particles.positions.push(position.into());
            particles.velocities.push(velocity.into());
        }
        Ok(particles)
    }
}

fn around(points: impl Iterator<Item = DVec3> + Clone) -> Cell {
    let low = points.clone().fold(DVec3::MAX, DVec3::min);
    let high = points.fold(DVec3::MIN, DVec3::max);
    let margin = Some(MARGIN * (high - low).max_element()).filter(|&margin| margin > SHORTEST_SIDE).unwrap_or(1.0);
    Cell { corner: low - margin, sides: high - low + 2.0 * margin }
}
