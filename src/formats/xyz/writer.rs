//! Extended XYZ in the form that ASE reads.
//!
//! ASE refuses a species that is no element, so that is written as `X`. The `type` column and the `type_names` key
//! keep what would be lost.

use std::io;

use crate::formats::{Atoms, elements};

/// Writes one frame, with every number in the shortest form that reads back exactly.
pub fn write(out: &mut dyn io::Write, atoms: &Atoms) -> io::Result<()> {
    writeln!(out, "{}", atoms.positions.len())?;
    if let Some(([x, y, z], [a, b, c])) = atoms.cell {
        let [xy, xz, yz] = atoms.tilt;
        write!(out, "Lattice=\"{a:?} 0.0 0.0 {xy:?} {b:?} 0.0 {xz:?} {yz:?} {c:?}\" Origin=\"{x:?} {y:?} {z:?}\" ")?;
    }
    // ASE moves atoms by their momenta, which say nothing of a body without mass.
    let as_momenta = !atoms.masses.contains(&0.0);
    let motion = match atoms.velocities {
        None => "",
        Some(_) if as_momenta => ":momenta:R:3",
        Some(_) => ":velo:R:3",
    };
    let radius = if atoms.radii.is_some() { ":radius:R:1" } else { "" };
    write!(out, "Properties=species:S:1:pos:R:3:type:I:1:masses:R:1{motion}{radius}")?;
    if let Some((sigma, epsilon)) = atoms.sigma_epsilon {
        write!(out, " sigma={sigma:?} epsilon={epsilon:?}")?;
    }
    if let [cutoff] = atoms.cutoffs[..] {
        write!(out, " lj_cutoff={cutoff:?}")?;
    }
    if let Some(units) = atoms.units {
        write!(out, " units={}", units.name)?;
    }
    if let Some(dimensions) = atoms.dimensions {
        write!(out, " dimensions={dimensions}")?;
    }
    if !atoms.remark.is_empty() {
        write!(out, " comment=\"{}\"", atoms.remark.replace('\\', "\\\\").replace('"', "\\\""))?;
    }
    if !atoms.species.is_empty() {
        let names: Vec<_> = atoms.species.iter().map(|name| escape(name)).collect();
        write!(out, " type_names=\"{}\"", names.join(" "))?;
    }
    writeln!(out, " pbc=\"{}\"", atoms.periodic.map(|periodic| if periodic { "T" } else { "F" }).join(" "))?;

    let symbols = symbols(&atoms.species);
    for (atom, (([x, y, z], kind), mass)) in atoms.positions.iter().zip(&atoms.types).zip(&atoms.masses).enumerate() {
        let symbol = symbols.get(*kind as usize - 1).unwrap_or(&elements::NONE);
        write!(out, "{symbol} {x:?} {y:?} {z:?} {kind} {mass:?}")?;
        if let Some(velocities) = &atoms.velocities {
            let [x, y, z] = velocities[atom].map(|velocity| if as_momenta { velocity * mass } else { velocity });
            write!(out, " {x:?} {y:?} {z:?}")?;
        }
        if let Some(radii) = &atoms.radii {
            write!(out, " {:?}", radii[atom])?;
        }
        writeln!(out)?;
    }
    Ok(())
}

/// The text of a quoted value, in which a backslash stands before each quotation mark and backslash.
pub fn unquote(value: &str) -> String {
    value.split("\\\\").map(|piece| piece.replace("\\\"", "\"")).collect::<Vec<_>>().join("\\")
}

/// What stands in the species column for each name.
pub fn symbols(names: &[String]) -> Vec<&'static str> {
    names.iter().map(|name| elements::find(name).map_or(elements::NONE, |(symbol, _)| symbol)).collect()
}

/// Percent-encoding, as in a URL. An empty name is a bare `%`, so that it keeps its place in the list.
fn escape(name: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte);
    let escaped =
        name.bytes().map(|byte| if is_plain(byte) { char::from(byte).into() } else { format!("%{byte:02X}") });
    if name.is_empty() { "%".into() } else { escaped.collect() }
}

pub fn unescape(name: &str) -> String {
    let mut pieces = name.split('%');
    let mut bytes = pieces.next().unwrap_or("").as_bytes().to_vec();
    for piece in pieces {
        let (digits, rest) = piece.split_at_checked(2).unwrap_or(("", piece));
        bytes.extend(u8::from_str_radix(digits, 16).into_iter().chain(rest.bytes()));
    }
    String::from_utf8_lossy(&bytes).into()
}
