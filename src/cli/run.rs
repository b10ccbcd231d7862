//! `tensoray run`

use std::num::NonZeroU64;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::rows::Outcome;
use super::table::{row, table};
use super::{Options, Wish, check_folder, print, print_notes};
use crate::error::{Error, Result};
use crate::measure::auto;
use crate::models::Observables;
use crate::patterns::Backend;
use crate::render::Renderer;
use crate::render::film::Film;
use crate::scene::Scene;
use crate::sim::{Machine, Simulation};

const DEFAULT_STEPS: u64 = 100;

#[derive(clap::Args)]
pub struct Arguments {
    scene: PathBuf,
    /// Steps to take; 0 reports the start [default: to the end, or 100 for a model that has none]
    #[arg(long, value_name = "N")]
    steps: Option<u64>,
    /// Go on to the next backend of the list after every N steps
    #[arg(long, value_name = "N", requires = "backend")]
    switch_every: Option<NonZeroU64>,
    /// Also report the observables at the start and after every N steps
    #[arg(long, value_name = "N")]
    observe_every: Option<NonZeroU64>,
    /// Write the last state, in the format of the extension; .toml is a scene that resumes from it
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Draw the last state
    #[arg(long, value_name = "FILE.png")]
    image: Option<PathBuf>,
    /// Draw the run: as .mp4, .mov, .mkv or .webm through ffmpeg, or as PNG frames in a folder
    #[arg(long, value_name = "VIDEO|FOLDER")]
    record: Option<PathBuf>,
    /// Steps from one frame to the next
    #[arg(long, value_name = "N", requires = "record", default_value = "1")]
    record_every: NonZeroU64,
    /// Of an image or a recording
    #[arg(long, value_name = "WxH", default_value = "1920x1080", value_parser = super::pixels)]
    size: [u32; 2],
}

/// Starts a scene once every backend that it may run on has had its first-start check.
fn start(scene: &Scene, machine: &Machine, first: Option<Backend>, options: &Options) -> Result<Simulation> {
    loop {
        let simulation = Simulation::new(scene.clone(), machine.clone(), first)?;
        let mut backends = Vec::from_iter(options.backend.iter().filter_map(|wish| wish.backend()));
        backends.push(simulation.backend());
        if options.backend.contains(&Wish::Auto) {
            backends = Backend::ALL.into();
        }
        backends.retain(|&backend| backend != Backend::Cpu && machine.path(backend).is_ok());
        if !backends.is_empty() {
            let stand_in = simulation.stand_in()?;
            // A backend that declines the stand-in may still take the scene.
            backends.into_iter().try_for_each(|backend| Outcome::of(machine.check(&stand_in, backend)).map(drop))?;
        }
        if machine.path(simulation.backend()).is_ok() {
            return Ok(simulation);
        }
    }
}

pub fn run(arguments: &Arguments, options: &Options) -> Result<()> {
    let first = match arguments.switch_every {
        Some(_) => options.backend.first().copied(),
        None => options.one_backend("`--switch-every N` takes them in turn")?,
    };
    let machine = options.careful_machine();
    let mut simulation = start(&options.open(&arguments.scene)?, &machine, first.and_then(Wish::backend), options)?;
    print_notes(simulation.scene(), simulation.notes());
    let mut choice = None;
    if options.backend.contains(&Wish::Auto) {
        let start = simulation.snapshot()?;
        let launch = |backend| start.resume(&machine, backend);
        eprintln!("note: {}", choice.insert(auto::choose(launch, &options.meter(&machine), options.goal)?));
    }
    let otherwise = choice.as_ref().map_or(simulation.backend(), |choice| choice.backend);
    let mut backends = Vec::from_iter(options.backend.iter().map(|wish| wish.backend().unwrap_or(otherwise)));
    backends.extend(first.is_none().then_some(otherwise));
    if backends[0] != simulation.backend() {
        simulation.switch(backends[0])?;
    }
    // Whatever can be refused is refused before the steps are paid for.
    let paths = backends.iter().map(|&backend| machine.path(backend)).collect::<Result<Vec<_>>>()?;
    if let Some(path) = &arguments.save {
        simulation.format_of(path)?;
        check_folder(path)?;
    }
    if let Some(path) = &arguments.image {
        if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png")) {
            return Err(Error::in_file(path.display(), "an image is written as .png"));
        }
        check_folder(path)?;
    }
    let draws = arguments.image.is_some() || arguments.record.is_some();
    let mut renderer = draws.then(|| Renderer::new(machine.gpu()?, arguments.size)).transpose()?;
    arguments.record.as_deref().map(check_folder).transpose()?;
    let mut film = arguments.record.as_ref().map(|path| Film::start(path, arguments.size)).transpose()?;

    let steps = arguments.steps.unwrap_or(if simulation.loaded().model.finishes() { u64::MAX } else { DEFAULT_STEPS });
    let intervals @ [switch_every, observe_every, record_every] =
        [arguments.switch_every, arguments.observe_every, film.as_ref().map(|_| arguments.record_every)]
            .map(|every| every.map_or(u64::MAX, u64::from));
    let (start, mut trace) = (simulation.step(), Vec::new());
    loop {
        let done = simulation.step() - start;
        if arguments.observe_every.is_some() && done % observe_every == 0 && done / observe_every == trace.len() as u64
        {
            let mut entry = Observables::from_iter([("step".to_owned(), simulation.step().into())]);
            entry.extend(simulation.observables()?.into_iter().filter(|(_, value)| !value.is_array()));
            trace.push(entry);
        }
        if let (Some(film), Some(renderer), 0) = (&mut film, &mut renderer, done % record_every) {
            film.add(&renderer.shoot(&mut simulation)?, 1)?;
        }
        if done == steps || simulation.finished() {
            break;
        }
        let backend = backends[(done / switch_every % backends.len() as u64) as usize];
        if backend != simulation.backend() {
            simulation.switch(backend)?;
        }
        simulation.run(intervals.into_iter().map(|every| every - done % every).fold(steps - done, u64::min))?;
    }

    let observables = simulation.observables()?;
    if let Some(path) = &arguments.save {
        simulation.save(path)?;
    }
    if let (Some(path), Some(renderer)) = (&arguments.image, &mut renderer) {
        renderer.shoot(&mut simulation)?.save(path)?;
    }
    film.map(Film::finish).transpose()?;
    let on_gpu = backends.iter().copied().find(|&backend| backend != Backend::Cpu);
    let mut report = json!({
        "scene": simulation.scene().name(),
        "model": simulation.scene().model(),
        "backend": backends.iter().map(|backend| backend.name()).collect::<Vec<_>>().join(","),
        "path": paths.join("; "),
        "adapter": machine.adapter(on_gpu.unwrap_or(Backend::Cpu)),
        "step": simulation.step(),
        "observables": observables,
        "state_hash": simulation.state_hash()?,
    });
    if options.json {
        if !trace.is_empty() {
            report["trace"] = json!(trace);
        }
        if let Some(choice) = choice {
            report["auto"] = json!(choice);
        }
        return print(report);
    }
    if let Some(first) = trace.first() {
        let rows = trace.iter().map(|entry| entry.values().map(Value::to_string).collect());
        print(table(&std::iter::once(first.keys().cloned().collect()).chain(rows).collect::<Vec<_>>()) + "\n")?;
    }
    print(table(&flattened(&report)))
}

fn flattened(report: &Value) -> Vec<Vec<String>> {
    let rows = report.as_object().into_iter().flatten().flat_map(|(name, value)| match value {
        Value::Object(_) => flattened(value),
        Value::String(text) => vec![row([name, text])],
        _ => vec![row([name, &value.to_string()])],
    });
    rows.collect()
}
