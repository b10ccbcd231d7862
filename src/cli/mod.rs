//! The command line. Results go to standard output, and everything else to standard error.

mod bench;
mod info;
mod run;
mod scenes;
mod table;
mod verify;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Args, Parser, Subcommand};

use crate::error::{Error, Result};
use crate::gpu::{GpuOptions, Tracer};
use crate::patterns::Backend;
use crate::scene::Scene;
use crate::sim::Machine;

const AFTER_HELP: &str = "SCENE is a built-in name, a scene file or a data file.\n\
    Exit status: 0 done; 1 the run failed or a check disagreed; 2 bad input or usage; 3 backend not available here.";

/// Particle, cellular and graph simulations on the CPU, the GPU, tensor cores and RT cores.
#[derive(Parser)]
#[command(version, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    /// The scene to open in the window
    scene: Option<PathBuf>,
    #[command(flatten)]
    options: Options,
}

#[derive(Subcommand)]
enum Command {
    /// Step without a window and print the observables
    Run(run::Arguments),
    /// Measure time and energy on each backend, and check the results
    Bench(bench::Arguments),
    /// Hold each backend against the reference, at a size that the reference can afford
    Verify(verify::Arguments),
    /// List the built-in scenes
    Scenes,
    /// List the adapters, the backends and the energy sensors
    Info,
}

#[derive(Args)]
struct Options {
    /// Where to run; a comma list for bench, verify, and run with --switch-every
    #[arg(long, global = true, value_delimiter = ',', ignore_case = true)]
    backend: Vec<Backend>,
    /// Override a scene key; VALUE is TOML, or else taken as a string
    #[arg(long, global = true, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// Use the adapter whose name contains this
    #[arg(long, global = true, value_name = "NAME")]
    adapter: Option<String>,
    /// What walks the BVH [default: ray queries where the adapter has them]
    #[arg(long, global = true, ignore_case = true)]
    tracer: Option<Tracer>,
    /// Split every GPU array larger than this, into at most three bands, as an adapter with a small limit would
    #[arg(long, global = true, value_name = "BYTES")]
    binding_limit: Option<u64>,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

impl Options {
    fn machine(&self) -> Machine {
        Machine::new(GpuOptions { adapter: self.adapter.clone(), binding_limit: self.binding_limit })
            .with_tracer(self.tracer)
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
    fn backends(&self) -> &[Backend] {
        if self.backend.is_empty() { Backend::ALL } else { &self.backend }
    }

    fn one_backend(&self, otherwise: &str) -> Result<Option<Backend>> {
        match self.backend[..] {
            [] | [_] => Ok(self.backend.first().copied()),
            _ => Err(Error::Input(format!("--backend names several backends; {otherwise}"))),
        }
    }
}

/// Runs the `tensoray` program on this process's arguments.
pub fn main() -> ExitCode {
    env_logger::Builder::from_env(env_logger::Env::default().default_filter_or("off")).init();
    let Cli { command, scene, options } = Cli::parse();
    let outcome = match (command, scene) {
        (None, scene) => window(scene.as_deref(), &options),
        (Some(_), Some(scene)) => Err(Error::Input(format!("`{}` must come after the subcommand", scene.display()))),
        (Some(Command::Run(arguments)), _) => run::run(&arguments, &options),
        (Some(Command::Bench(arguments)), _) => bench::run(&arguments, &options),
        (Some(Command::Verify(arguments)), _) => verify::run(&arguments, &options),
        (Some(Command::Scenes), _) => scenes::run(&options),
        (Some(Command::Info), _) => info::run(&options),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(error.exit_status())
        }
    }
}

fn window(scene: Option<&Path>, options: &Options) -> Result<()> {
    let scene = options.open(scene.unwrap_or(crate::app::FIRST_SCENE.as_ref()))?;
    crate::app::run(scene, options.machine(), options.one_backend("the window starts on one")?)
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
