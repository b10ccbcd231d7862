//! Every model on every backend against the reference, in worlds wide enough to fill several strips of any subgroup.
//!
//! `scripts/test` runs these once for each pose. Unposed, the rest of the suite covers the same kernels.

use super::{scene, variants_for};
use crate::gpu::pose::Pose;
use crate::{Backend, Simulation};

/// The backends that a pose can get wrong.
fn is_affected(backend: Backend) -> bool {
    if Pose::of_environment() == Some(Pose::Plain) { backend.multiplies() } else { backend != Backend::Cpu }
}

fn conforms_on(wanted: fn(Backend) -> bool, name: &str, keys: &[&str], steps: u64) {
    let scene = scene(name, keys);
    for (backend, machine) in variants_for(&scene).into_iter().filter(|&(own, _)| is_affected(own) && wanted(own)) {
        let label = format!("{name} {keys:?} on {backend} ({})", machine.path(backend).unwrap());
        let simulation = Simulation::new(scene.clone(), machine, Some(backend));
        let mut simulation = simulation.unwrap_or_else(|error| panic!("{label}: {error}"));
        while simulation.step() < steps && !simulation.finished() {
            let difference = simulation.advance_checked(steps - simulation.step()).unwrap();
            assert!(difference.passes(), "{label} at step {}: {difference:?}", simulation.step());
        }
    }
}

fn conforms(name: &str, keys: &[&str], steps: u64) {
    conforms_on(|_| true, name, keys, steps);
}

#[test]
#[ignore = "needs a pose"]
fn lattices() {
    let plain = |backend| backend == Backend::Gpu;
    for size in ["world.size=[2000,96]", "world.size=[990,330]", "world.size=[4060,40]"] {
        conforms_on(plain, "life", &[size, "world.skip_empty=false"], 5);
        conforms_on(plain, "bosco", &[size, "world.skip_empty=false"], 1);
    }
    conforms("life", &["world.size=[2100,70]", "start.density=0.0002", "model.rule=B1/S12"], 3);
    conforms("waves", &["world.size=[2000,20]"], 1);
    conforms_on(
        |backend| backend == Backend::Tensor,
        "life",
        &["world.size=[300,40]", "model.rule=R23,C2,S600-1200,B650-900"],
        1,
    );
}

#[test]
#[ignore = "needs a pose"]
fn fields() {
    conforms("tissue", &["world.size=[990,35]", "model.radius=7", "start.density=1"], 1);
    let stencils = |backend| matches!(backend, Backend::Gpu | Backend::Tensor);
    conforms_on(stencils, "coral", &["world.size=[990,23]", "start.density=0.5", "model.numbers=split"], 1);
    conforms_on(stencils, "equations", &["world.size=[150,23]"], 1);
}

#[test]
#[ignore = "needs a pose"]
fn fluids() {
    conforms_on(Backend::multiplies, "orszag-tang", &["world.size=[150,1]"], 1);
}

#[test]
#[ignore = "needs a pose"]
fn particles() {
    conforms("melt", &["start.cells=6"], 10);
    conforms("starlings", &["start.count=700"], 1);
}

#[test]
#[ignore = "needs a pose"]
fn graphs() {
    for model in ["bfs", "sssp", "pagerank", "triangles"] {
        conforms("hubs", &["start.nodes=512", &format!("model.kind={model}")], 8);
    }
    conforms("communities", &["start.nodes=640", "start.sources=3"], 2);
    conforms_on(|backend| backend == Backend::Tensor, "synchrony", &["start.nodes=200", "model.method=euler"], 1);
}

#[test]
#[ignore = "needs a pose"]
fn arrays() {
    for (model, key) in [
        ("sum", "start.type=f32"),
        ("scan", "start.type=u32"),
        ("min-max", "start.type=i32"),
        ("sort", "start.pairs=true"),
        ("range-min", "start.queries=999"),
    ] {
        conforms("sort", &[&format!("model.kind={model}"), "start.count=9001", key], 4);
    }
}

#[test]
#[ignore = "needs a pose"]
fn mixed_worlds() {
    let ends = |backend| matches!(backend, Backend::Gpu | Backend::Hybrid);
    conforms_on(ends, "wildfire", &["world.size=[990,45]", "start.embers=999", "model.radius=4"], 2);
    conforms_on(ends, "bench/galaxy", &["start.count=2039"], 1);
}
