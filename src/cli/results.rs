//! The page that `bench --page` writes.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::time::Duration;

use super::info;
use super::rows::{Outcome, Row};
use super::table::{markdown, row};
use crate::measure::bench::Measured;
use crate::measure::units::{joules, si};
use crate::sim::Machine;

/// What a page must say of its rays.
pub fn on_rays(machine: &Machine) -> &'static str {
    match machine.gpu().map(|gpu| &gpu.caps) {
        Ok(caps) if caps.ray_queries() && !caps.software() && machine.tracer != Some(crate::gpu::Tracer::Compute) => {
            "Rays went through the adapter's ray queries."
        }
        _ => "No ray here went through RT cores, so the speed of RT cores is unmeasured.",
    }
}

/// The backend with the least of something, and its lead over the next.
fn winner(rows: &[Row<Measured>], score: fn(&Measured) -> f64) -> String {
    let named = rows.iter().filter(|entry| entry.auto.is_none());
    let ran = named.filter_map(|entry| Some((entry.backend, entry.ran().filter(|measured| measured.verified)?)));
    let mut ranked = Vec::from_iter(ran.map(|(backend, measured)| (score(measured), backend)));
    ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
    match ranked[..] {
        [] => "–".into(),
        [(_, only)] => only.into(),
        [(best, first), (next, second), ..] => format!("{first}, {:.2}× ahead of {second}", next / best),
    }
}

/// Of the rows of one scene: what takes the least time, and the least energy.
pub fn winners(rows: &[Row<Measured>]) -> [String; 2] {
    [winner(rows, |measured| measured.seconds), winner(rows, |measured| measured.joules)]
}

pub fn pattern(rows: &[Row<Measured>]) -> &'static str {
    rows.iter().find_map(Row::ran).map_or("–", |measured| measured.pattern)
}

/// A list of where the joules come from.
pub fn sources<'a>(rows: impl IntoIterator<Item = &'a Row<Measured>>) -> String {
    let all = BTreeSet::from_iter(rows.into_iter().filter_map(Row::ran).map(|measured| &measured.energy_covers));
    Vec::from_iter(all.into_iter().map(|covers| format!("- {covers}."))).join("\n")
}

fn line(entry: &Row<Measured>) -> Vec<String> {
    let measured = match &entry.outcome {
        Outcome::Ran(measured) => measured,
        Outcome::Skipped { skipped } => {
            return row([&entry.label(), "–", "–", "–", "–", "–", &format!("skipped: {skipped}")]);
        }
    };
    let stages = measured.passes_ms.iter().map(|(stage, ms)| (stage.name(), 100.0 * ms / measured.ms.median));
    let stages =
        Vec::from_iter(stages.filter(|stage| stage.1 >= 0.5).map(|(name, share)| format!("{name} {share:.0}%")));
    row([
        &entry.label(),
        &si(measured.rate, &format!("{}/s", measured.unit)),
        &si(measured.seconds, "s"),
        &joules(measured.joules, measured.energy_source),
        &measured.joules_above_idle.map_or("–".into(), |above| joules(above, measured.energy_source)),
        &joules(measured.joules_per_unit, measured.energy_source),
        &if measured.verified { stages.join(", ") } else { "WRONG".into() },
    ])
}

pub fn write(out: &mut dyn Write, machine: &Machine, rows: &[Row<Measured>], duration: Duration) -> io::Result<()> {
    let mut scenes = Vec::from_iter(rows.chunk_by(|a, b| a.scene == b.scene));
    scenes.sort_by_key(|rows| pattern(rows));
    let (summary, threads, seconds) = (info::summary(machine), rayon::current_num_threads(), duration.as_secs_f64());
    writeln!(
        out,
        "# Results\n\nWritten by `tensoray bench --seconds {seconds} --page FILE.md`: {summary}; {threads} threads."
    )?;
    writeln!(
        out,
        "{}\n\nTimes and joules are for a step or, where a model finishes, for a whole run. ≈ marks an estimate. Joules \
         come from:\n\n{}",
        on_rays(machine),
        sources(rows)
    )?;
    let mut table = vec![row(["Pattern", "Scene", "Least time", "Least energy"])];
    table.extend(scenes.iter().map(|rows| [row([pattern(rows), &rows[0].scene]), winners(rows).into()].concat()));
    write!(out, "\n## Which backend wins\n\n{}", markdown(&table))?;
    writeln!(out, "\n## Every scene")?;
    for rows in scenes {
        let header =
            row([&rows[0].scene, "Rate", "Time", "Energy", "Above idle", "A unit of work", "Where the time goes"]);
        write!(out, "\n{}", markdown(&[vec![header], rows.iter().map(line).collect()].concat()))?;
    }
    Ok(())
}
