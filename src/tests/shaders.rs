//! Builds every kernel for adapters that this machine does not have. Each is validated, held against the adapter's
//! workgroup memory and bindings, and translated to MSL for Metal or to HLSL for Direct3D. Nothing runs.

use super::{has_form, scene};
use crate::gpu::Tracer;
use crate::gpu::pose::Pose;
use crate::gpu::tracer::{Bvh, Hits, Primitive, Ray};
use crate::measure::ceilings;
use crate::measure::company::Alone;
use crate::measure::precision::{Distribution, Problem, study};
use crate::views::{Camera, Renderer};
use crate::{Backend, Machine, Scene, Simulation};

fn scenes() -> Vec<Scene> {
    let rules = ["B3/S23", "R16,C9,S1-2,B3", "R128,C2,S1,B3", "R13,C2,S1,B3,NC", "R32,C2,S1,B3,NC", "R128,C2,S1,B3,NN"];
    let mut scenes = rules.map(|rule| scene("life", &["world.size=512", &format!("model.rule={rule}")])).to_vec();
    for numbers in ["model.numbers=f16", "model.numbers=split"] {
        let radii = [2, 13, 25, 33, 34, 128].map(|radius| format!("model.radius={radius}"));
        scenes.extend(radii.iter().map(|radius| scene("tissue", &["world.size=99", radius, numbers])));
        scenes.push(scene("coral", &["world.size=512", numbers]));
    }
    scenes.push(scene("colonies", &["world.size=512"]));
    scenes.extend([
        scene("life", &["world.size=99", "model.rule=B2-a/S12"]),
        scene("life", &["world.size=99", "model.rule=LifeHistory"]),
        scene("tissue", &["world.size=[1024,99]", "model.convolution=transform"]),
        scene("bench/volume", &["world.size=[40,40,40]", "model.convolution=transform"]),
        scene("bench/volume", &["world.size=[40,40,40]", "model.convolution=direct"]),
    ]);
    scenes.extend([
        scene("flames", &["world.size=99", "model.numbers=f16"]),
        scene("cortex", &["world.size=99", "model.kernels.coupling.radius=64", "model.terms.firing=atan(u)^fatigue"]),
        scene("glass", &["start.cells=4"]),
        scene("network", &["start.nodes=99"]),
        scene("synchrony", &["start.nodes=99", "model.method=euler"]),
    ]);
    scenes.extend([
        scene("melt", &["start.cells=3", "view.overlay=true", "view.trails=true"]),
        scene("brine", &["start.cells=2", "start.crystal=2", "start.minimise=0"]),
        scene("folding", &["start.residues=4"]),
        scene("orszag-tang", &["world.size=20"]),
        scene("torus", &["world.size=20"]),
        scene("starlings", &["start.count=99"]),
        scene("tumbler", &["start.count=99"]),
        scene("cells", &["start.count=999"]),
        scene("wildfire", &["world.size=99", "start.embers=99", "view.overlay=true"]),
        scene("lamps", &["world.size=99"]),
        scene("collision", &["start.count=99", "view.overlay=true"]),
    ]);
    for model in ["sssp", "components", "triangles", "epidemic", "bfs", "pagerank"] {
        scenes.push(scene("small-world", &["start.nodes=99", &format!("model.kind={model}")]));
    }
    scenes.extend(
        ["bfs", "pagerank"]
            .map(|model| scene("small-world", &["start.nodes=99", "start.sources=3", &format!("model.kind={model}")])),
    );
    for task in ["sum", "scan", "min-max", "sort", "range-min"] {
        scenes.extend(
            ["start.type=i32", "start.type=f32"].map(|number| scene("sort", &[&format!("model.kind={task}"), number])),
        );
    }
    scenes.push(scene("sort", &["start.pairs=true"]));
    scenes
}

#[test]
fn every_model_is_among_the_scenes() {
    let scenes = scenes();
    for kind in crate::models::KINDS {
        assert!(scenes.iter().any(|scene| scene.model() == kind.name), "add a small scene of {}", kind.name);
    }
}

/// Builds a scene's kernels, and those that draw it.
fn build(scene: &Scene, machine: Machine, backend: Backend) -> Result<(), crate::Error> {
    let gpu = machine.gpu()?.clone();
    let built = Simulation::new(scene.clone(), machine, Some(backend)).and_then(|mut simulation| {
        Renderer::new(&gpu, [8, 8])?.draw(
            &*simulation.picture()?,
            &Camera::default(),
            &simulation.loaded().settings,
        )?;
        gpu.check()
    });
    // A device that runs nothing builds no acceleration structures either.
    built.or_else(|error| error.to_string().contains("used before it is built").then_some(()).ok_or(error))
}

fn every_variant_builds(pose: Pose) {
    let gpu = pose.idle_device();
    let own_tracer = Backend::ALL.iter().map(|&backend| (backend, Tracer::Compute));
    let variants = own_tracer.chain([(Backend::Rt, Tracer::Query)].into_iter().filter(|_| gpu.caps.ray_queries()));
    for scene in &scenes() {
        for (backend, tracer) in variants.clone().filter(|variant| has_form(scene, variant.0)) {
            let machine = Machine::around(gpu.clone()).with_tracer(Some(tracer));
            assert_eq!(build(scene, machine, backend), Ok(()), "{} on {backend} as {pose:?}", scene.name());
        }
    }
    let mut looking_back = gpu.clone();
    looking_back.meddling.patience = Some(1);
    for key in ["model.kind=scan", "start.pairs=false", "start.pairs=true"] {
        assert_eq!(build(&scene("sort", &[key]), Machine::around(looking_back.clone()), Backend::Gpu), Ok(()), "{key}");
    }
    study(&gpu, &[Problem::Sum], &[Distribution::Uniform], &Alone).unwrap();
    for (kind, hits) in
        [(Primitive::Box, Hits::All), (Primitive::Triangle, Hits::All), (Primitive::Triangle, Hits::Closest)]
    {
        Bvh::new(&gpu, Tracer::Compute, kind, 1).unwrap().walk(&gpu, &[Ray::at(glam::Vec3::ZERO)], hits).unwrap();
    }
    ceilings::build_kernels(&gpu).unwrap();
    gpu.counting(&gpu.table("counter", &[0u32]).unwrap()).unwrap();
}

#[test]
fn every_variant_builds_for_vulkan() {
    [Pose::Nvidia, Pose::Amd, Pose::Intel].into_iter().for_each(every_variant_builds);
}

#[test]
fn every_variant_builds_for_metal() {
    every_variant_builds(Pose::Apple);
}

#[test]
fn every_variant_builds_for_direct3d() {
    every_variant_builds(Pose::Direct3d);
}

#[test]
fn without_dxc_the_cpu_is_still_drawn_and_the_other_backends_name_the_cause() {
    let machine = Machine::around(Pose::Direct3dWithoutDxc.idle_device());
    for scene in &scenes() {
        assert_eq!(build(scene, machine.clone(), Backend::Cpu), Ok(()), "{}", scene.name());
    }
    assert!(machine.path(Backend::Gpu).is_err_and(|why| why.to_string().contains("dxcompiler.dll")));
}

#[test]
fn a_kernel_that_an_adapter_cannot_take_is_refused() {
    for (pose, right, wrong, cause) in [
        (Pose::Apple, "array<u32, DIGITS>", "array<u32, 64u * DIGITS>", "bytes of workgroup memory"),
        (
            Pose::Direct3d,
            "struct Thread {",
            "struct Thread { @builtin(num_workgroups) all: vec3<u32>,",
            "num_workgroups",
        ),
    ] {
        let machine = Machine::around(pose.idle_device()).with_corrupt_kernels(right, wrong);
        let refusal = build(&scene("sort", &[]), machine, Backend::Gpu).unwrap_err();
        assert!(refusal.to_string().contains(cause), "{refusal}");
    }
}
