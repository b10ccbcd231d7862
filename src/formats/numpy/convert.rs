//! Arrays as atoms or as a table, for the models that read those.

use std::fmt::Write;

use super::{NamedArray, Numbers};
use crate::formats::scan::{Fault, Parsed};
use crate::formats::{Atoms, Notes, Table};

const OF_ATOMS: [&str; 8] = ["position", "velocity", "mass", "type", "radius", "box", "periodic", "tilt"];

pub fn has_positions(arrays: &[NamedArray]) -> bool {
    arrays.iter().any(|array| array.name == "position")
}

/// The values of an array of this name, if there is one.
fn of_shape(arrays: &[NamedArray], name: &str, shape: &[usize]) -> Parsed<Option<Vec<f64>>> {
    let Some(array) = arrays.iter().find(|array| array.name == name) else { return Ok(None) };
    if array.shape != shape {
        return Err(Fault::in_file(format!("{} has the shape {:?}, and needs {shape:?}", array.title(), array.shape)));
    } else if !array.values().all(f64::is_finite) {
        return Err(Fault::in_file(format!("{} holds a number that is not finite", array.title())));
    }
    Ok(Some(array.values().collect()))
}

/// The array of an `.npy` file is the positions.
pub fn to_atoms(arrays: &[NamedArray], notes: &mut Notes) -> Parsed<Atoms> {
    let first = arrays.iter().find(|array| ["position", ""].contains(&&*array.name));
    let Some((first, &[count @ (1..), axes @ (2 | 3)])) = first.map(|first| (first, &first.shape[..])) else {
        return Err(Fault::in_file("particles need an array `position`, with a row of two or three numbers for each"));
    };
    for array in arrays.iter().filter(|array| array.name != first.name && !OF_ATOMS.contains(&&*array.name)) {
        notes.ignore(array.title());
    }
    let vectors = |values: Vec<f64>| -> Vec<[f64; 3]> {
        values.chunks(axes).map(|row| [row[0], row[1], row.get(2).copied().unwrap_or(0.0)]).collect()
    };
    let masses = of_shape(arrays, "mass", &[count])?.unwrap_or_else(|| vec![1.0; count]);
    let types = of_shape(arrays, "type", &[count])?.unwrap_or_else(|| vec![1.0; count]);
    let radii = of_shape(arrays, "radius", &[count])?;
    let cell = of_shape(arrays, "box", &[2, axes])?.map(vectors).map(|rows| {
        let [width, height, depth] = rows[1];
        if axes == 2 {
            ([rows[0][0], rows[0][1], -0.5], [width, height, 1.0])
        } else {
            (rows[0], [width, height, depth])
        }
    });
    let periodic = of_shape(arrays, "periodic", &[axes])?.unwrap_or_else(|| vec![1.0; axes]);
    if types.iter().any(|&kind| kind.fract() != 0.0 || !(1.0..=1e6).contains(&kind)) {
        return Err(Fault::in_file("the array `type` must hold whole numbers from 1"));
    } else if masses.iter().chain(radii.iter().flatten()).any(|&value| value < 0.0) {
        return Err(Fault::in_file("a mass or a radius is negative"));
    } else if cell.is_some_and(|(_, sides)| sides.iter().any(|&side| side <= 0.0)) {
        return Err(Fault::in_file("the second row of the array `box` holds its sides, which must be above 0"));
    }
    Ok(Atoms {
        periodic: [0, 1, 2].map(|axis| cell.is_some() && periodic.get(axis).is_some_and(|&flag| flag != 0.0)),
        cell,
        tilt: of_shape(arrays, "tilt", &[3])?.map_or([0.0; 3], |tilt| [tilt[0], tilt[1], tilt[2]]),
        positions: vectors(of_shape(arrays, &first.name, &[count, axes])?.unwrap_or_default()),
        velocities: of_shape(arrays, "velocity", &[count, axes])?.map(vectors),
        masses,
        types: types.into_iter().map(|kind| kind as u32).collect(),
        radii,
        dimensions: Some(axes as u32),
        frames: 1,
        ..Atoms::default()
    })
}

pub fn from_atoms(atoms: &Atoms) -> Vec<NamedArray> {
    let axes = atoms.dimensions.unwrap_or(3) as usize;
    let count = atoms.positions.len();
    let vectors = |name, rows: &[[f64; 3]]| {
        let values = rows.iter().flat_map(|row| &row[..axes]).copied().collect();
        NamedArray::new(name, &[rows.len(), axes], Numbers::F64(values))
    };
    let mut arrays = vec![vectors("position", &atoms.positions)];
    arrays.extend(atoms.velocities.as_ref().map(|velocities| vectors("velocity", velocities)));
    arrays.push(NamedArray::new("mass", &[count], Numbers::F64(atoms.masses.clone())));
    arrays.push(NamedArray::new("type", &[count], Numbers::U32(atoms.types.clone())));
    arrays.extend(atoms.radii.clone().map(|radii| NamedArray::new("radius", &[count], Numbers::F64(radii))));
    if let Some((corner, sides)) = atoms.cell {
        let periodic = atoms.periodic[..axes].iter().map(|&flag| flag.into()).collect();
        arrays.extend([vectors("box", &[corner, sides]), NamedArray::new("periodic", &[axes], Numbers::U8(periodic))]);
    }
    if atoms.tilt != [0.0; 3] {
        arrays.push(NamedArray::new("tilt", &[3], Numbers::F64(atoms.tilt.into())));
    }
    arrays
}

/// Each array of one axis that is as long as the first is a column.
pub fn to_table(file: &str, arrays: &[NamedArray], notes: &mut Notes) -> Parsed<Table> {
    let first = arrays.iter().find(|array| array.shape.len() == 1);
    let first =
        first.ok_or_else(|| Fault::in_file("this model needs an array of one axis: flatten it with `.ravel()`"))?;
    let (columns, others): (Vec<_>, Vec<_>) = arrays.iter().partition(|array| array.shape == first.shape);
    others.into_iter().for_each(|array| notes.ignore(array.title()));
    let heading = |array: &&NamedArray| match &*array.name {
        "" => "value".into(),
        name => format!("\"{}\"", name.replace(['"', '\n', '\r'], "_")),
    };
    let mut text = Vec::from_iter(columns.iter().map(heading)).join(";");
    for row in 0..first.len() {
        for (place, column) in columns.iter().enumerate() {
            text.push(if place == 0 { '\n' } else { ';' });
            match &column.numbers {
                Numbers::F32(values) if values[row].fract() != 0.0 => write!(text, "{:e}", values[row]),
                _ => write!(text, "{:e}", column.at(row)),
            }
            .expect("writing to memory does not fail");
        }
    }
    Table::parse(file, &text, notes)
}
