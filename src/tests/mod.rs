//! One conformance suite for every model on every backend. The tests share one device and its compiled kernels.

mod adapters;
mod arrays;
mod checks;
mod fields;
mod files;
mod fluids;
mod golly;
mod graphs;
mod inspections;
mod instruments;
mod lattices;
mod mixed;
mod molecules;
mod operators;
mod particles;
mod scenes;
mod shaders;
mod sparse;
mod transforms;
mod volumes;
mod wide;
mod written;

use std::sync::LazyLock;

use crate::gpu::Tracer;
use crate::gpu::pose::Pose;
use crate::{Backend, Error, Machine, Scene, Simulation};

static MACHINE: LazyLock<Machine> = LazyLock::new(Machine::default);

/// Every backend that runs here, those with rays once for each tracer.
pub fn variants() -> Vec<(Backend, Machine)> {
    let tracers = |backend: Backend| match backend {
        // Posing changes nothing about ray queries, and lavapipe's crash at 16 lanes.
        Backend::Rt | Backend::Hybrid if Pose::of_environment().is_some() => vec![Some(Tracer::Compute)],
        Backend::Rt | Backend::Hybrid => vec![Some(Tracer::Query), Some(Tracer::Compute)],
        _ => vec![None],
    };
    let all =
        Backend::ALL.iter().flat_map(|&backend| tracers(backend).into_iter().map(move |tracer| (backend, tracer)));
    let runs = |(backend, machine): &(Backend, Machine)| match machine.path(*backend) {
        Ok(_) => true,
        Err(why) => {
            assert!(std::env::var_os("TENSORAY_NO_SKIPS").is_none(), "{backend} must not be skipped: {why}");
            false
        }
    };
    all.map(|(backend, tracer)| (backend, MACHINE.with_tracer(tracer))).filter(runs).collect()
}

/// Those of them that have a form for the scene's model.
fn variants_for(scene: &Scene) -> Vec<(Backend, Machine)> {
    variants().into_iter().filter(|(backend, _)| has_form(scene, *backend)).collect()
}

fn has_form(scene: &Scene, backend: Backend) -> bool {
    match backend {
        Backend::Rt => !["sum", "scan", "fluid"].contains(&scene.model()),
        Backend::Hybrid => !["sum", "scan", "min-max", "sort", "fluid"].contains(&scene.model()),
        _ => true,
    }
}

fn scene(name: &str, overrides: &[&str]) -> Scene {
    Scene::open(name, overrides).unwrap()
}

fn on_cpu(scene: &Scene) -> Simulation {
    Simulation::new(scene.clone(), MACHINE.clone(), Some(Backend::Cpu)).unwrap()
}

/// A nested one has a name such as `fields.u.mean`.
fn observed(simulation: &mut Simulation, name: &str) -> f64 {
    crate::models::dotted(&simulation.observables().unwrap())[name].as_f64().unwrap()
}

/// A copy of the canonical state.
fn state_of<S: Clone + 'static>(simulation: &mut Simulation) -> S {
    simulation.snapshot().unwrap().state.downcast_ref::<S>().unwrap().clone()
}

/// The message with which a scene is refused as bad input.
fn refusal(name: &str, overrides: &[&str]) -> String {
    match Scene::open(name, overrides).and_then(|scene| scene.load()) {
        Err(Error::Input(message)) => message,
        Err(other) => panic!("{other:?} is not bad input"),
        Ok(_) => panic!("{name} {overrides:?} was accepted"),
    }
}

/// Holds every backend to the reference for `steps` steps, and returns the simulations as they end.
fn conforms(name: &str, overrides: &[&str], steps: u64) -> Vec<Simulation> {
    conforms_without(None, name, overrides, steps)
}

/// The same without one tracer. Every rule makes kernels of its own, which a software driver is slow to compile.
fn conforms_without(tracer: Option<Tracer>, name: &str, overrides: &[&str], steps: u64) -> Vec<Simulation> {
    let run = |(backend, machine): (Backend, Machine)| {
        let label = format!("{name} {overrides:?} on {backend} ({})", machine.path(backend).unwrap());
        let simulation = Simulation::new(scene(name, overrides), machine, Some(backend));
        let mut simulation = simulation.unwrap_or_else(|error| panic!("{label}: {error}"));
        while simulation.step() < steps && !simulation.finished() {
            let difference = simulation.advance_checked(steps - simulation.step()).unwrap();
            assert!(difference.passes(), "{label} at step {}: {difference:?}", simulation.step());
        }
        simulation
    };
    variants_for(&scene(name, overrides))
        .into_iter()
        .filter(|variant| tracer.is_none() || variant.1.tracer != tracer)
        .map(run)
        .collect()
}

/// Runs `scene` through all backends in turn, three steps on each, with whole arrays and with arrays split at
/// `binding_limit`, and with each tracer.
fn switching(scene: &Scene, steps: u64, binding_limit: u64) -> Vec<Simulation> {
    let variants = variants_for(scene);
    let mut backends: Vec<Backend> = variants.iter().map(|variant| variant.0).collect();
    backends.dedup();
    let machines = variants.into_iter().filter(|variant| variant.0 == Backend::Rt).map(|variant| variant.1);
    let run = |machine: Machine| {
        let mut simulation = Simulation::new(scene.clone(), machine, Some(Backend::Cpu)).unwrap();
        for (turn, &backend) in (0..steps.div_ceil(3)).zip(backends.iter().cycle()) {
            simulation.switch(backend).unwrap();
            simulation.run(3.min(steps - 3 * turn)).unwrap();
        }
        simulation
    };
    machines.flat_map(|machine| [machine.with_binding_limit(binding_limit), machine]).map(run).collect()
}

/// A file that lasts as long as the value.
pub struct Fixture {
    _folder: tempfile::TempDir,
    path: String,
}

fn fixture(name: &str, contents: &str) -> Fixture {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, contents).unwrap();
    Fixture { path: path.to_str().unwrap().into(), _folder: folder }
}
