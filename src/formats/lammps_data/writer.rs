//! Data files that LAMMPS reads.

use std::collections::HashMap;
use std::io;

use super::title;
use crate::formats::{Atoms, PairWell};

/// The box, grown along each open axis until every atom is half a cutoff inside. LAMMPS takes boundaries from its
/// input script, so the atoms must then neither be lost at a fixed face nor meet across a periodic one.
fn enclosing_box(atoms: &Atoms) -> io::Result<[[f64; 2]; 3]> {
    let (origin, size) = atoms.cell.ok_or_else(|| io::Error::other("a LAMMPS data file needs a box"))?;
    let mut bounds = [0, 1, 2].map(|axis| [origin[axis], origin[axis] + size[axis]]);
    let usual_cutoff = atoms.sigma_epsilon.map_or(0.0, |(sigma, _)| 2.5 * sigma);
    let cutoff = atoms.cutoffs.last().copied().unwrap_or(usual_cutoff);
    let cutoff = atoms.wells.iter().filter_map(|well| well.cutoff).fold(cutoff, f64::max);
    for axis in (0..atoms.dimensions.unwrap_or(3) as usize).filter(|&axis| !atoms.periodic[axis]) {
        let [lowest, highest] = atoms.bounds(axis);
        let margin = 0.51 * cutoff + 1e-3 * (highest - lowest).max(size[axis]);
        bounds[axis] = [bounds[axis][0].min(lowest - margin), bounds[axis][1].max(highest + margin)];
    }
    Ok(bounds)
}

/// Writes atom style `atomic`, with ids from 1 and every number in the shortest form that reads back exactly.
///
/// That style has one mass per type, so atoms of one type and several masses are an error.
pub fn write(out: &mut dyn io::Write, atoms: &Atoms) -> io::Result<()> {
    let bounds = enclosing_box(atoms)?;
    let mut masses = HashMap::new();
    for (kind, mass) in atoms.types.iter().zip(&atoms.masses) {
        if *masses.entry(kind).or_insert(mass) != mass {
            return Err(io::Error::other(format!("atoms of type {kind} differ in mass, which the format cannot hold")));
        }
    }
    let types = atoms.types.iter().copied().chain(atoms.wells.iter().map(|well| well.types[1])).max().unwrap_or(1);
    writeln!(out, "{}\n\n{} atoms\n{types} atom types\n", title::of(atoms), atoms.positions.len())?;
    for (axis, [low, high]) in ['x', 'y', 'z'].into_iter().zip(bounds) {
        writeln!(out, "{low:?} {high:?} {axis}lo {axis}hi")?;
    }
    if let [xy, xz, yz] = atoms.tilt
        && atoms.tilt != [0.0; 3]
    {
        writeln!(out, "{xy:?} {xz:?} {yz:?} xy xz yz")?;
    }
    writeln!(out, "\nMasses\n")?;
    for kind in 1..=types {
        writeln!(out, "{kind} {:?}", masses.get(&kind).map_or(1.0, |mass| **mass))?;
    }
    // LAMMPS refuses this section unless a pair style is set before `read_data`, so reduced units go without.
    if let Some((sigma, epsilon)) = atoms.sigma_epsilon.filter(|&pair| pair != (1.0, 1.0)) {
        writeln!(out, "\nPair Coeffs # lj/cut\n")?;
        let cutoff = atoms.cutoffs.first().map_or(String::new(), |cutoff| format!(" {cutoff:?}"));
        (1..=types).try_for_each(|kind| writeln!(out, "{kind} {epsilon:?} {sigma:?}{cutoff}"))?;
    }
    if !atoms.wells.is_empty() {
        writeln!(out, "\nPairIJ Coeffs # lj/cut\n")?;
    }
    for &PairWell { types: [first, last], sigma, epsilon, cutoff } in &atoms.wells {
        let cutoff = cutoff.map_or(String::new(), |cutoff| format!(" {cutoff:?}"));
        writeln!(out, "{first} {last} {epsilon:?} {sigma:?}{cutoff}")?;
    }
    writeln!(out, "\nAtoms # atomic\n")?;
    for (id, (kind, [x, y, z])) in (1u64..).zip(atoms.types.iter().zip(&atoms.positions)) {
        writeln!(out, "{id} {kind} {x:?} {y:?} {z:?}")?;
    }
    if let Some(velocities) = &atoms.velocities {
        writeln!(out, "\nVelocities\n")?;
        for (id, [x, y, z]) in (1u64..).zip(velocities) {
            writeln!(out, "{id} {x:?} {y:?} {z:?}")?;
        }
    }
    Ok(())
}
