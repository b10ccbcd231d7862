//! `tensoray bench`

use std::path::PathBuf;
use std::time::{Duration, Instant};

use serde::Serialize;
use serde_json::json;

use super::table::{row, table};
use super::{Options, info, print, print_notes};
use crate::error::{Error, Result};
use crate::measure::bench::{Measured, measure};
use crate::measure::energy::{Meter, Source};
use crate::measure::units::si;
use crate::patterns::Backend;
use crate::scene::{Loaded, Scene};
use crate::sim::{Machine, Simulation};

#[derive(clap::Args)]
pub struct Arguments {
    /// [default: every scene under bench/]
    scenes: Vec<PathBuf>,
    /// How long to time each backend, after warming up; an energy counter needs about 2
    #[arg(long, default_value = "2.5", value_parser = seconds)]
    seconds: Duration,
}

fn seconds(text: &str) -> Result<Duration, String> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.ok_or_else(|| "expected a number of seconds".into())
}

/// One scene on one backend.
#[derive(Serialize)]
pub struct Row<T> {
    pub scene: String,
    pub backend: &'static str,
    #[serde(flatten)]
    pub outcome: Outcome<T>,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Outcome<T> {
    Ran(T),
    Skipped { skipped: String },
}

/// Runs `work` on every scene and backend. It is given the time at which loading would have begun.
pub fn each_row<T>(
    scenes: &[Scene],
    backends: &[Backend],
    machine: &Machine,
    mut work: impl FnMut(&mut Simulation, Instant) -> Result<T>,
) -> Result<Vec<Row<T>>> {
    let mut rows = Vec::new();
    for scene in scenes {
        let start = Instant::now();
        let (loaded, loading): (Loaded, _) = (scene.load()?, start.elapsed());
        print_notes(scene, &loaded.notes);
        for &backend in backends {
            eprintln!("{} on {backend}", scene.name());
            let began = Instant::now() - loading;
            let simulation = Simulation::launch(scene.clone(), loaded.clone(), machine.clone(), backend);
            let outcome = match simulation.and_then(|mut simulation| work(&mut simulation, began)) {
                Ok(result) => Outcome::Ran(result),
                Err(Error::Unavailable(skipped)) => Outcome::Skipped { skipped },
                Err(error) => return Err(error),
            };
            rows.push(Row { scene: scene.name().into(), backend: backend.name(), outcome });
        }
    }
    Ok(rows)
}

/// Prints the rows, and fails if none ran or one is not `right`.
pub fn report<T: Serialize>(
    rows: &[Row<T>],
    options: &Options,
    machine: &Machine,
    header: Vec<String>,
    cells: impl Fn(&T) -> Vec<String>,
    right: impl Fn(&T) -> bool,
) -> Result<()> {
    let (mut lines, mut ran, mut wrong) = (vec![[row(["scene", "backend"]), header].concat()], 0, 0);
    for Row { scene, backend, outcome } in rows {
        let rest = match outcome {
            Outcome::Ran(result) => {
                (ran, wrong) = (ran + 1, wrong + usize::from(!right(result)));
                cells(result)
            }
            Outcome::Skipped { skipped } => vec![format!("skipped: {skipped}")],
        };
        lines.push([row([scene, backend]), rest].concat());
    }
    if options.json {
        print(json!({ "machine": info::machine(machine), "rows": rows }))?;
    } else {
        print(format!("{}\n{}", info::summary(machine), table(&lines)))?;
    }
    match (ran, wrong) {
        (0, _) => Err(Error::Unavailable("no backend could run".into())),
        (_, 0) => Ok(()),
        _ => Err(Error::Failed(format!("{wrong} of {ran} runs disagree with the reference"))),
    }
}

pub fn run(arguments: &Arguments, options: &Options) -> Result<()> {
    let scenes = options.open_all(&arguments.scenes, |name| name.starts_with("bench/"))?;
    let machine = options.machine();
    let meter = Meter::new(&machine);
    let work = |simulation: &mut Simulation, began| measure(simulation, &meter, arguments.seconds, began);
    let rows = each_row(&scenes, options.backends(), &machine, work)?;
    let header = row(["rate", "median", "p5", "p95", "energy", "power", "checked", "path"]);
    let cells = |measured: &Measured| {
        let [median, p5, p95] = [measured.ms.median, measured.ms.p5, measured.ms.p95].map(|ms| si(ms / 1e3, "s"));
        let source = if measured.energy_source == Source::Estimate { "estimate" } else { "NVML" };
        let (rate, power) =
            (si(measured.rate, &format!("{}/s", measured.unit)), format!("{} ({source})", si(measured.watts, "W")));
        row([
            &rate,
            &median,
            &p5,
            &p95,
            &si(measured.joules, "J"),
            &power,
            if measured.verified { "yes" } else { "WRONG" },
            &measured.path,
        ])
    };
    report(&rows, options, &machine, header, cells, |measured| measured.verified)
}
