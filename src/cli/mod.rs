//! The command line. Results go to standard output, and everything else to standard error.

mod bench;
mod compare;
mod frames;
mod info;
mod interrupt;
mod job;
mod precision;
mod results;
mod rows;
mod run;
mod scenes;
mod series;
mod svg;
mod sweep;
mod table;
mod verify;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use clap::builder::PossibleValue;
use clap::{Args, Parser, Subcommand, ValueEnum};

use crate::error::{Error, Result};
use crate::gpu::{GpuOptions, MatrixChoice, Tracer};
use crate::measure::auto::Goal;
use crate::measure::energy::{Meter, WATTS};
use crate::patterns::Backend;
use crate::scene::{Scene, Talk};
use crate::sim::{Machine, Simulation, trust};

const AFTER_HELP: &str = "SCENE is a built-in name, a scene file or a data file. `tensoray five-patterns` plays a talk.\n\
    Exit status: 0 done; 1 the run failed or a check disagreed; 2 bad input or usage; 3 backend not available here, \
    or too little memory; 130 interrupted.";

/// Particle, cellular and graph simulations on the CPU, the GPU, tensor cores and RT cores.
#[derive(Parser)]
#[command(version, after_help = AFTER_HELP, subcommand_precedence_over_arg = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    /// The scene or the talk to open in the window; several scenes play as slides
    #[arg(value_name = "SCENE")]
    scenes: Vec<PathBuf>,
    #[command(flatten)]
    options: Options,
}

#[derive(Subcommand)]
enum Command {
    /// Step without a window and print the observables
    Run(run::Arguments),
    /// Measure time and energy on each backend, and check the results
    Bench(bench::Arguments),
    /// Set the results of `bench --json` from several machines side by side
    Compare(compare::Arguments),
    /// Hold each backend against the reference, at a size that the reference can afford
    Verify(verify::Arguments),
    /// Measure the error of each type of number or, given scenes, of each backend
    Precision(precision::Arguments),
    /// List the built-in scenes
    Scenes {
        /// Print a JSON Schema of scene files instead, for editors
        #[arg(long)]
        schema: bool,
    },
    /// List the adapters, the backends and the energy sensors
    Info {
        /// Also measure what the processor and the GPU can do at best
        #[arg(long)]
        measure: bool,
    },
}

/// A value of `--backend`.
#[derive(Clone, Copy, PartialEq)]
enum Wish {
    For(Backend),
    Auto,
}

impl Wish {
    fn backend(self) -> Option<Backend> {
        if let Self::For(backend) = self { Some(backend) } else { None }
    }

    fn name(self) -> &'static str {
        self.backend().map_or("auto", Backend::name)
    }
}

impl ValueEnum for Wish {
    fn value_variants<'a>() -> &'a [Self] {
        use Backend::{Cpu, Gpu, Hybrid, Rt, Tensor};
        &[Self::For(Cpu), Self::For(Gpu), Self::For(Tensor), Self::For(Rt), Self::For(Hybrid), Self::Auto]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        match self {
            Self::For(backend) => backend.to_possible_value(),
            Self::Auto => Some(PossibleValue::new("auto").help("Whichever meets --goal best in a trial")),
        }
    }
}

fn pixels(text: &str) -> Result<[u32; 2], String> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| (1..=16384).contains(side));
    let size = text.split_once(['x', 'X', '×', ',']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    size.ok_or_else(|| "expected a width and a height up to 16384, such as 1280x720".into())
}

fn seconds(text: &str) -> Result<Duration, String> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.ok_or_else(|| "expected a number of seconds".into())
}

fn watts(text: &str) -> Result<f64, String> {
    let watts = text.parse().ok().filter(|watts| WATTS.contains(watts));
    watts.ok_or_else(|| format!("expected watts from {} to {}", WATTS.start(), WATTS.end()))
}

#[derive(Args)]
struct Options {
    /// Where to run; a comma list for bench, verify, and run with --switch-every
    #[arg(long, global = true, value_delimiter = ',', ignore_case = true)]
    backend: Vec<Wish>,
    /// What `--backend auto` aims for
    #[arg(long, global = true, ignore_case = true, default_value = "time")]
    goal: Goal,
    /// Override a scene key; VALUE is TOML, or else taken as a string
    #[arg(long, global = true, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// Use the adapter whose name contains this
    #[arg(long, global = true, value_name = "NAME")]
    adapter: Option<String>,
    /// What walks the BVH [default: ray queries where the adapter has them, except on Metal]
    #[arg(long, global = true, ignore_case = true)]
    tracer: Option<Tracer>,
    /// What runs the matrix multiplies [default: the adapter's matrices where it has them]
    #[arg(long, global = true, ignore_case = true)]
    matrices: Option<MatrixChoice>,
    /// Split every GPU array larger than this, into at most three bands, as an adapter with a small limit would
    #[arg(long, global = true, value_name = "BYTES")]
    binding_limit: Option<u64>,
    /// What the busy processor draws, for an estimate where there is no sensor
    #[arg(long, global = true, value_name = "W", value_parser = watts)]
    cpu_watts: Option<f64>,
    /// The same for the busy GPU
    #[arg(long, global = true, value_name = "W", value_parser = watts)]
    gpu_watts: Option<f64>,
    /// Have the window's scoreboard measure only when it is asked to
    #[arg(long, global = true)]
    no_measuring: bool,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

impl Options {
    fn machine(&self) -> Machine {
        let Self { binding_limit, matrices, .. } = *self;
        Machine::new(GpuOptions { adapter: self.adapter.clone(), binding_limit, matrices, ..GpuOptions::default() })
            .with_tracer(self.tracer)
    }

    /// One on which a backend that has failed its first-start check is off. The commands that check their own results
    /// still run such a backend.
    fn careful_machine(&self) -> Machine {
        self.machine().remembering_in(trust::folder())
    }

    fn meter(&self, machine: &Machine) -> Meter {
        let meter = Meter::new(machine);
        for (backend, watts) in [(Backend::Gpu, self.gpu_watts), (Backend::Cpu, self.cpu_watts)] {
            watts.inspect(|&watts| meter.assume(backend, watts));
        }
        meter
    }

    fn open(&self, scene: &Path) -> Result<Scene> {
        Scene::open(scene, &self.set)
    }

    /// The scenes named or, if there are none, the built-in ones that `by_default` picks.
    fn open_all(&self, scenes: &[PathBuf], by_default: fn(&str) -> bool) -> Result<Vec<Scene>> {
        if scenes.is_empty() {
            return crate::scene::built_in()
                .into_iter()
                .filter(|name| by_default(name))
                .map(|name| self.open(name.as_ref()))
                .collect();
        }
        scenes.iter().map(|scene| self.open(scene)).collect()
    }

    /// The backends named, or all.
    fn backends(&self) -> Vec<Wish> {
        if self.backend.is_empty() {
            Backend::ALL.iter().copied().map(Wish::For).collect()
        } else {
            self.backend.clone()
        }
    }

    fn one_backend(&self, otherwise: &str) -> Result<Option<Wish>> {
        match self.backend[..] {
            [] | [_] => Ok(self.backend.first().copied()),
            _ => Err(Error::Input(format!("--backend names several backends; {otherwise}"))),
        }
    }
}

/// Runs the `tensoray` program on this process's arguments.
pub fn main() -> ExitCode {
    env_logger::Builder::from_env(env_logger::Env::default().default_filter_or("off")).init();
    let Cli { command, scenes, options } = Cli::parse();
    let outcome = match (command, scenes.first()) {
        (None, _) => window(&scenes, &options),
        (Some(_), Some(scene)) => Err(Error::Input(format!("`{}` must come after the subcommand", scene.display()))),
        (Some(Command::Run(arguments)), _) => return exit_code(job::join(|job| run::run(&arguments, &options, job))),
        (Some(Command::Bench(arguments)), _) => bench::run(&arguments, &options),
        (Some(Command::Compare(arguments)), _) => compare::run(&arguments, &options),
        (Some(Command::Verify(arguments)), _) => verify::run(&arguments, &options),
        (Some(Command::Scenes { schema: true }), _) => print(format!("{:#}", crate::scene::schema())),
        (Some(Command::Scenes { .. }), _) => scenes::run(&options),
        (Some(Command::Precision(arguments)), _) => precision::run(&arguments, &options),
        (Some(Command::Info { measure }), _) => info::run(measure, &options),
    };
    exit_code(outcome.map(|()| ExitCode::SUCCESS))
}

fn exit_code(outcome: Result<ExitCode>) -> ExitCode {
    outcome.unwrap_or_else(|error| {
        eprintln!("error: {error}");
        ExitCode::from(error.exit_status())
    })
}

fn window(scenes: &[PathBuf], options: &Options) -> Result<()> {
    let machine = options.careful_machine();
    let wish = options.one_backend("the window starts on one")?;
    let backend = wish.and_then(Wish::backend);
    let mut overrides = options.set.clone();
    overrides.extend(backend.map(|backend| format!("backend={backend}")));
    let talk = Talk::of(scenes, &overrides)?;
    let scene = match &talk {
        Some(talk) => talk.slides[0].scene.clone(),
        None => options.open(scenes.first().map_or(crate::app::FIRST_SCENE.as_ref(), PathBuf::as_path))?,
    };
    let simulation = Simulation::fitted(scene, machine.clone(), backend)?;
    let goal = (wish == Some(Wish::Auto)).then_some(options.goal);
    crate::app::run(simulation, talk, options.meter(&machine), goal, !options.no_measuring)
}

/// Prints a result. A reader that has gone away, as `head` does, is no error.
fn print(text: impl std::fmt::Display) -> Result<()> {
    match writeln!(std::io::stdout(), "{text}") {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
            Err(Error::Failed(format!("cannot print: {error}")))
        }
        _ => Ok(()),
    }
}

fn print_notes(scene: &Scene, notes: &[String]) {
    notes.iter().for_each(|note| eprintln!("note: {}: {note}", scene.name()));
}

/// Refuses a file that could not be written, or from which one of `scenes` starts.
fn check_output<'a>(path: &Path, scenes: impl IntoIterator<Item = &'a Scene>) -> Result<()> {
    scenes.into_iter().try_for_each(|scene| scene.protect(path))?;
    check_folder(path)
}

/// Refuses a file that could not be written, before the work is paid for.
fn check_folder(path: &Path) -> Result<()> {
    match path.parent() {
        Some(folder) if !folder.as_os_str().is_empty() && !folder.is_dir() => {
            Err(Error::in_file(path.display(), format!("there is no folder `{}`", folder.display())))
        }
        _ => Ok(()),
    }
}
