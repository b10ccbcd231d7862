//! The box that three cell vectors describe.

use glam::{DMat3, DVec3};

use super::scan::{Fault, Parsed};
use super::{Atoms, Notes};

/// A tilt below this share of the side is rounding: cos 90° is not 0 in floating point.
const ROUNDING: f64 = 1e-10;
/// For each of the tilts xy, xz and yz: the vector that leans, and the axis along which it does.
pub const LEANINGS: [[usize; 2]; 3] = [[1, 0], [2, 0], [2, 1]];

pub fn diagonal(sides: [f64; 3]) -> [[f64; 3]; 3] {
    tilted(sides, [0.0; 3])
}

pub fn tilted([x, y, z]: [f64; 3], [xy, xz, yz]: [f64; 3]) -> [[f64; 3]; 3] {
    [[x, 0.0, 0.0], [xy, y, 0.0], [xz, yz, z]]
}

fn is_along(axis: usize, vector: [f64; 3]) -> bool {
    (0..3).all(|other| other == axis || vector[other].abs() <= ROUNDING * vector[axis].abs())
}

/// Turns the atoms about the origin until the first vector lies along x and the second in the plane of x and y, as LAMMPS
/// does. Returns the vectors as they then are.
fn turn_upright(atoms: &mut Atoms, origin: DVec3, vectors: [[f64; 3]; 3]) -> Option<[[f64; 3]; 3]> {
    let [a, b, c] = vectors.map(DVec3::from);
    let x = a.try_normalize()?;
    let z = a.cross(b).try_normalize()?;
    let turn = DMat3::from_cols(x, z.cross(x), z).transpose();
    atoms
        .positions
        .iter_mut()
        .for_each(|position| *position = (origin + turn * (DVec3::from(*position) - origin)).into());
    atoms.velocities.iter_mut().flatten().for_each(|velocity| *velocity = (turn * DVec3::from(*velocity)).into());
    // The opposite vector gives the same images.
    let [a, b, c] = [a, b, c * c.dot(z).signum()].map(|vector| turn * vector);
    Some(tilted([a.x, b.y, c.z], [b.x, c.x, c.y]))
}

/// Gives `atoms` their box. Along an open axis whose vector is zero or tilted, the box spans the atoms.
pub fn enclose(
    atoms: &mut Atoms,
    line: usize,
    mut origin: [f64; 3],
    mut vectors: [[f64; 3]; 3],
    notes: &mut Notes,
) -> Parsed<()> {
    let periodic = atoms.periodic;
    let leans = |axis: usize| periodic[axis] && !is_along(axis, vectors[axis]);
    let is_upright =
        |axis: usize| vectors[axis][axis] > 0.0 && vectors[axis][axis + 1..].iter().all(|&part| part == 0.0);
    let is_tilted = (0..3).any(leans);
    if is_tilted && !(0..3).all(|axis| !periodic[axis] || is_upright(axis)) {
        let turned = turn_upright(atoms, origin.into(), vectors);
        vectors = turned.ok_or_else(|| Fault::at(line, "the cell's first two vectors span no plane"))?;
        notes.push(
            "turned the atoms so that the cell's first vector lies along x, and its second in the plane of x and y"
                .into(),
        );
        notes.leave_unread("the orientation of the cell");
    }
    for (tilt, [leaning, along]) in atoms.tilt.iter_mut().zip(LEANINGS).filter(|_| is_tilted) {
        let lean = vectors[leaning][along];
        *tilt = if periodic[leaning] && lean.abs() > ROUNDING * vectors[leaning][leaning] { lean } else { 0.0 };
        if *tilt != 0.0 && !periodic[along] {
            return Err(Fault::at(
                line,
                "in a tilted (triclinic) cell, a periodic vector may lean only along periodic axes",
            ));
        }
    }
    let mut size = [0.0; 3];
    for (axis, vector) in vectors.into_iter().enumerate() {
        if (periodic[axis] || is_along(axis, vector)) && vector[axis] != 0.0 {
            origin[axis] += vector[axis].min(0.0);
            size[axis] = vector[axis].abs();
        } else if !periodic[axis] {
            let [low, high] = atoms.bounds(axis);
            (origin[axis], size[axis]) = if high > low { (low, high - low) } else { (low - 0.5, 1.0) };
        } else {
            return Err(Fault::at(
                line,
                format!("the box is periodic along {}, but that side is 0", ["x", "y", "z"][axis]),
            ));
        }
        if !(origin[axis] + size[axis] + atoms.tilt[axis]).is_finite() {
            return Err(Fault::at(line, "the box is too large: its corners must be finite"));
        }
    }
    let vectors = atoms.positions.iter().chain(atoms.velocities.iter().flatten());
    if is_tilted && !vectors.flatten().all(|value| value.is_finite()) {
        return Err(Fault::at(line, "the atoms are too far out to be turned with their cell"));
    }
    atoms.cell = Some((origin, size));
    Ok(())
}
