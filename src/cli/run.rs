//! `tensoray run`

use std::num::NonZeroU64;
use std::path::PathBuf;
use std::process::ExitCode;

use serde_json::{Value, json};

use super::interrupt::{self, Interrupt};
use super::job::Job;
use super::rows::Outcome;
use super::series::Series;
use super::table::{row, table};
use super::{Options, Wish, check_folder, check_output, print, print_notes};
use crate::error::{Error, Result};
use crate::measure::auto;
use crate::models::{Observables, dotted};
use crate::patterns::Backend;
use crate::render::film::Film;
use crate::scene::Scene;
use crate::sim::{Machine, Simulation};
use crate::views::Renderer;

const DEFAULT_STEPS: u64 = 100;

#[derive(clap::Args)]
pub struct Arguments {
    scene: PathBuf,
    /// Steps to take; 0 reports the start [default: to the end, or 100 for a model that has none]
    #[arg(long, value_name = "N")]
    steps: Option<u64>,
    /// Step until the simulated time has reached this
    #[arg(long, value_name = "T", conflicts_with = "steps", value_parser = finite_time)]
    until: Option<f64>,
    /// Go on to the next backend of the list after every N steps
    #[arg(long, value_name = "N", requires = "backend")]
    switch_every: Option<NonZeroU64>,
    /// Also report the observables at the start and after every N steps
    #[arg(long, value_name = "N")]
    observe_every: Option<NonZeroU64>,
    /// Write the last state, in the format of the extension; .toml is a scene that resumes from it. Ctrl+C saves early
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Also save the start and every Nth step: as frames of one .xyz or .dcd file, or else as numbered files
    #[arg(long, value_name = "N", requires = "save")]
    save_every: Option<NonZeroU64>,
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

fn finite_time(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|time: &f64| time.is_finite()).ok_or("a time is a finite number")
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

/// Refuses the files that could not or must not be written, before the steps are paid for. Returns what the saved one
/// will leave out.
fn check_outputs(arguments: &Arguments, simulation: &Simulation) -> Result<Option<String>> {
    if let Some(path) = &arguments.image
        && !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png"))
    {
        return Err(Error::in_file(path.display(), "an image is written as .png"));
    }
    for path in arguments.image.iter().chain(&arguments.record) {
        check_output(path, [simulation.scene()])?;
    }
    let Some(path) = &arguments.save else { return Ok(None) };
    if arguments.image.as_ref() == Some(path) {
        return Err(Error::in_file(path.display(), "--save and --image name the same file"));
    }
    let omissions = simulation.check_save(path)?;
    check_folder(path)?;
    Ok(omissions)
}

/// Takes the steps on each of `backends` in turn, and returns the observables of `--observe-every`.
fn take_steps(
    arguments: &Arguments,
    simulation: &mut Simulation,
    backends: &[Backend],
    mut add_frame: impl FnMut(&mut Simulation) -> Result<()>,
    mut series: Option<&mut Series>,
    interrupt: &Interrupt,
) -> Result<Vec<Observables>> {
    let until = arguments.until.map(|time| simulation.steps_until(time)).transpose()?;
    let steps = arguments.steps.or(until).unwrap_or(if simulation.loaded().model.finishes() {
        u64::MAX
    } else {
        DEFAULT_STEPS
    });
    let record_every = arguments.record.as_ref().map(|_| arguments.record_every);
    let intervals @ [switch_every, observe_every, record_every, save_every] =
        [arguments.switch_every, arguments.observe_every, record_every, arguments.save_every]
            .map(|every| every.map_or(u64::MAX, u64::from));
    let start = simulation.step();
    let mut trace = Vec::new();
    loop {
        let done = simulation.step() - start;
        if arguments.observe_every.is_some()
            && done.is_multiple_of(observe_every)
            && done / observe_every == trace.len() as u64
        {
            let mut entry = Observables::from_iter([("step".to_owned(), simulation.step().into())]);
            entry.extend(simulation.observables()?.into_iter().filter(|(_, value)| !value.is_array()));
            trace.push(entry);
        }
        if done.is_multiple_of(record_every) {
            // Ctrl+C ends the video's encoder too, which must not cost the state.
            add_frame(simulation).or_else(|error| if interrupt.has_happened() { Ok(()) } else { Err(error) })?;
        }
        if let Some(series) = series.as_mut().filter(|_| done.is_multiple_of(save_every)) {
            series.add(simulation)?;
        }
        if done == steps || simulation.finished() || interrupt.has_happened() {
            return Ok(trace);
        }
        let backend = backends[(done / switch_every % backends.len() as u64) as usize];
        if backend != simulation.backend() {
            simulation.switch(backend)?;
        }
        let stretch = intervals.into_iter().map(|every| every - done % every).fold(steps - done, u64::min);
        simulation.run_unless(stretch, || interrupt.has_happened())?;
    }
}

/// The same for a run that several processes share. Only the first of them gets it.
fn start_among(job: &Job, scene: Scene, machine: &Machine, options: &Options) -> Result<Option<Simulation>> {
    let backend = match options.backend[..] {
        [] => scene.preferred_backend()?,
        [Wish::For(backend)] => backend,
        _ => return Err(Error::Input("several processes run on one backend, which `auto` cannot choose".into())),
    };
    Simulation::among(job.ranks.clone(), scene, machine.clone(), backend)
}

pub fn run(arguments: &Arguments, options: &Options, job: Option<Job>) -> Result<ExitCode> {
    let interrupt = if arguments.save.is_some() { Interrupt::catch()? } else { Interrupt::default() };
    let first = match arguments.switch_every {
        Some(_) => options.backend.first().copied(),
        None => options.one_backend("`--switch-every N` takes them in turn")?,
    };
    let machine = options.careful_machine().taking_turn(job.as_ref().map_or(0, |job| job.rank_on_host));
    let scene = options.open(&arguments.scene)?;
    let simulation = match &job {
        Some(job) => start_among(job, scene, &machine, options)?,
        None => Some(start(&scene, &machine, first.and_then(Wish::backend), options)?),
    };
    let Some(mut simulation) = simulation else { return Ok(ExitCode::SUCCESS) };
    print_notes(simulation.scene(), simulation.notes());
    let omissions = check_outputs(arguments, &simulation)?;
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
    let paths =
        backends.iter().map(|&backend| machine.path_for(simulation.loaded(), backend)).collect::<Result<Vec<_>>>()?;
    let draws = arguments.image.is_some() || arguments.record.is_some();
    let mut renderer = draws.then(|| Renderer::new(machine.gpu()?, arguments.size)).transpose()?;
    let mut film = arguments.record.as_ref().map(|path| Film::start(path, arguments.size)).transpose()?;
    let add_frame = |simulation: &mut Simulation| match (&mut film, &mut renderer) {
        (Some(film), Some(renderer)) => film.add(&renderer.shoot(simulation)?, 1),
        _ => Ok(()),
    };
    let mut series =
        arguments.save.as_deref().filter(|_| arguments.save_every.is_some()).map(Series::new).transpose()?;
    let trace = take_steps(arguments, &mut simulation, &backends, add_frame, series.as_mut(), &interrupt);
    // The frames up to a failure show what led to it.
    let trace =
        trace.inspect_err(|_| _ = series.as_mut().filter(|series| series.has_begun()).map(Series::write_frames))?;
    let was_interrupted = interrupt.has_happened();

    let observables = simulation.observables()?;
    if let Some(path) = &arguments.save {
        match series {
            Some(series) => series.finish(&mut simulation)?,
            None => simulation.save(path)?,
        }
        if was_interrupted {
            eprintln!("note: interrupted; saved step {} to {}", simulation.step(), path.display());
        }
        omissions.inspect(|omissions| eprintln!("note: {}: {omissions}", path.display()));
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
    if let Some(job) = &job {
        report["processes"] = job.ranks.count().into();
    }
    if let Some(choice) = choice.filter(|_| options.json) {
        report["auto"] = json!(choice);
    }
    print_report(report, &trace, options)?;
    Ok(if was_interrupted { interrupt::STATUS.into() } else { ExitCode::SUCCESS })
}

fn print_report(mut report: Value, trace: &[Observables], options: &Options) -> Result<()> {
    if options.json {
        if !trace.is_empty() {
            report["trace"] = json!(trace);
        }
        return print(report);
    }
    if let Some(first) = trace.first() {
        let rows = trace.iter().map(|entry| dotted(entry).values().map(Value::to_string).collect());
        print(table(&std::iter::once(dotted(first).keys().cloned().collect()).chain(rows).collect::<Vec<_>>()) + "\n")?;
    }
    print(table(&flattened(&report)))
}

fn flattened(report: &Value) -> Vec<Vec<String>> {
    let rows = report.as_object().into_iter().flatten().flat_map(|(name, value)| match value {
        Value::Object(members) if name == "observables" => flattened(&dotted(members).into()),
        Value::Object(_) => flattened(value),
        Value::String(text) => vec![row([name, text])],
        _ => vec![row([name, &value.to_string()])],
    });
    rows.collect()
}
