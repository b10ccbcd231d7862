//! Atoms as files hold them.

use super::Units;

/// Atoms in a box or in open space, in order of id. Every number is finite.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Atoms {
    /// The box's lowest corner and its sides, above 0. `None` if the file has no box.
    pub cell: Option<([f64; 3], [f64; 3])>,
    /// How the cell's vectors lean: xy, xz and yz, as in LAMMPS.
    pub tilt: [f64; 3],
    /// All false without a cell.
    pub periodic: [bool; 3],
    /// As in the file, so possibly outside the box.
    pub positions: Vec<[f64; 3]>,
    pub velocities: Option<Vec<[f64; 3]>>,
    /// One per atom, from 0; 1 where the file states none.
    pub masses: Vec<f64>,
    /// One per atom, counted from 1. Species are numbered in order of first appearance.
    pub types: Vec<u32>,
    /// The name of each type, or empty if the file has only numbers.
    pub species: Vec<String>,
    /// One per atom, from 0: LAMMPS gives a point particle the diameter 0.
    pub radii: Option<Vec<f64>>,
    /// The Lennard-Jones parameters, if the file gives one pair for all types.
    pub sigma_epsilon: Option<(f64, f64)>,
    /// Or those of each pair of types that it gives, if they differ.
    pub wells: Vec<PairWell>,
    /// The different Lennard-Jones cutoffs that the file gives, from the shortest.
    pub cutoffs: Vec<f64>,
    /// Two or three, if the file says.
    pub dimensions: Option<u32>,
    pub units: Option<Units>,
    /// One line of free text that the file has about itself.
    pub remark: String,
    /// How many frames the file holds.
    pub frames: u64,
    /// The numeric columns that no model reads, such as charges or energies.
    pub other_columns: Vec<AtomColumn>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct PairWell {
    /// From 1, the lower first.
    pub types: [u32; 2],
    pub sigma: f64,
    pub epsilon: f64,
    pub cutoff: Option<f64>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct AtomColumn {
    pub name: String,
    /// One per atom.
    pub values: Vec<f32>,
}

impl Atoms {
    /// Every number that the file gives for each atom, but its type.
    pub fn columns(&self) -> Vec<AtomColumn> {
        let mut columns = self.other_columns.clone();
        let mut add = |name: String, values: &mut dyn Iterator<Item = f64>| {
            columns.push(AtomColumn { name, values: values.map(|value| value as f32).collect() });
        };
        for (prefix, vectors) in [("", Some(&self.positions)), ("v", self.velocities.as_ref())] {
            let Some(vectors) = vectors else { continue };
            for (axis, name) in ["x", "y", "z"].into_iter().enumerate() {
                add(format!("{prefix}{name}"), &mut vectors.iter().map(|vector| vector[axis]));
            }
        }
        add("mass".into(), &mut self.masses.iter().copied());
        self.radii.iter().for_each(|radii| add("radius".into(), &mut radii.iter().copied()));
        columns
    }

    /// The lowest and the highest coordinate along an axis.
    pub fn bounds(&self, axis: usize) -> [f64; 2] {
        let along = self.positions.iter().map(|position| position[axis]);
        [along.clone().fold(f64::MAX, f64::min), along.fold(f64::MIN, f64::max)]
    }

    /// The kinds of thing that `original` has and these atoms have not, by name.
    pub fn lacking(&self, original: &Self) -> Vec<String> {
        let parts = [
            ("the box", original.cell.is_some() && self.cell.is_none()),
            ("the tilt", original.tilt != [0.0; 3] && self.tilt == [0.0; 3]),
            ("the radii", original.radii.is_some() && self.radii.is_none()),
            ("the types", original.types != self.types),
            ("the names of the species", !original.species.is_empty() && self.species.is_empty()),
            ("sigma and epsilon", original.sigma_epsilon.is_some() && self.sigma_epsilon.is_none()),
            ("the sigmas and epsilons", !original.wells.is_empty() && self.wells.is_empty()),
            ("the cutoffs", original.cutoffs.len() > usize::from(self.sigma_epsilon.is_some())),
            ("the units", original.units.is_some() && self.units.is_none()),
            ("the comment", original.remark != self.remark),
        ];
        parts.into_iter().filter(|&(_, is_lost)| is_lost).map(|(name, _)| name.into()).collect()
    }
}
