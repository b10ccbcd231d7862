//! The Lennard-Jones parameters of a data file's `Pair Coeffs` or `PairIJ Coeffs`.

use super::Types;
use super::outline::Outline;
use crate::formats::scan::{self, Parsed, quote};
use crate::formats::{Atoms, Notes, PairWell};

/// Pair styles whose first two coefficients are the epsilon and sigma of the 12-6 potential, each with the place among
/// its coefficients of the optional cutoff. The first that a style's name starts with counts.
const STYLES: [(&str, Option<usize>); 9] = [
    ("lj/cut", Some(2)),
    ("lj/long", Some(2)),
    ("lj/sf", Some(2)),
    ("lj/smooth/linear", Some(2)),
    ("lj/smooth", Some(3)),
    ("lj/gromacs/coul", None),
    ("lj/gromacs", Some(3)),
    ("lj/charmm", None),
    ("lj/spline", None),
];
/// Words in the names of styles whose coefficients mean something else.
const OTHER_MEANING: [&str; 2] = ["soft", "sphere"];

/// Gives `atoms` one sigma and epsilon if all types share them, and else those of each.
pub fn give(wells: Vec<PairWell>, atoms: &mut Atoms) {
    let Some(first) = wells.first() else { return };
    if wells.iter().any(|well| well.sigma != first.sigma || well.epsilon != first.epsilon) {
        atoms.wells = wells;
        return;
    }
    atoms.sigma_epsilon = Some((first.sigma, first.epsilon));
    atoms.cutoffs = wells.iter().filter_map(|well| well.cutoff).collect();
    atoms.cutoffs.sort_by(f64::total_cmp);
    atoms.cutoffs.dedup();
}

/// Empty if the file has none that can be used.
pub fn read(outline: &Outline, types: &Types, notes: &mut Notes) -> Parsed<Vec<PairWell>> {
    let (section, type_columns) = match (outline.section("pair coeffs"), outline.section("pairij coeffs")) {
        (_, Some(section)) => (section, 2),
        (Some(section), None) => (section, 1),
        (None, None) => {
            notes.push("the file has no Pair Coeffs section, so it gives no sigma or epsilon".into());
            return Ok(Vec::new());
        }
    };
    let mut ignore = |reason: &str| {
        notes.push(format!("ignored {}: {reason}", section.name));
        notes.leave_unread(format!("the {}", section.name));
        Ok(Vec::new())
    };
    let style = section.hint();
    let known = STYLES.iter().find(|(name, _)| style.starts_with(name));
    let known = known.filter(|_| !OTHER_MEANING.iter().any(|word| style.contains(word)));
    if !style.is_empty() && known.is_none() {
        return ignore(&format!("the pair style {} is not 12-6 Lennard-Jones", quote(&style)));
    }
    let cutoff_column = known.and_then(|&(_, column)| column);
    let mut wells = Vec::new();
    for (line, fields) in section.fields() {
        let coefficients = fields.get(type_columns..).unwrap_or_default();
        let (epsilon, sigma) = match *coefficients {
            // Unnamed, three numbers could as well be Morse or Buckingham. Four are CHARMM's if the pair repeats.
            [epsilon, sigma, ref rest @ ..] if !style.is_empty() || rest.is_empty() || rest == [epsilon, sigma] => {
                (epsilon, sigma)
            }
            _ => {
                return ignore(
                    "the rows are not plainly epsilon and sigma; if they are, add `# lj/cut` to the heading",
                );
            }
        };
        if epsilon.starts_with(char::is_alphabetic) {
            return ignore("hybrid pair styles are not supported");
        }
        let first = types.get(line, fields[0])?;
        let last = types.get(line, fields[type_columns - 1])?;
        let cutoff = cutoff_column.and_then(|column| coefficients.get(column));
        wells.push(PairWell {
            types: [first.min(last), first.max(last)],
            sigma: scan::number(line, "sigma", sigma)?,
            epsilon: scan::number(line, "epsilon", epsilon)?,
            cutoff: cutoff.map(|cutoff| scan::number(line, "the cutoff", cutoff)).transpose()?,
        });
    }
    let is_negative = |well: &PairWell| well.sigma < 0.0 || well.epsilon < 0.0;
    if wells.iter().any(is_negative) || wells.iter().all(|well| well.sigma * well.epsilon == 0.0) {
        return ignore("sigma and epsilon must be above 0");
    }
    if style.is_empty() {
        notes.push(format!("{} names no pair style, so it is read as Lennard-Jones epsilon and sigma", section.name));
    } else if !matches!(&*style, "lj/cut" | "lj/cut/omp" | "lj/cut/opt" | "lj/cut/gpu" | "lj/cut/kk") {
        notes.push(format!("the pair style {} runs as plain `lj/cut`", quote(&style)));
        notes.leave_unread("the pair style");
    }
    Ok(wells)
}
