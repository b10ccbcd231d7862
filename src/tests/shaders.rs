//! Builds every kernel for adapters that this machine does not have. wgpu validates them all; nothing runs.

use super::{has_form, scene};
use crate::gpu::{Gpu, Tracer};
use crate::render::{Camera, Look, Renderer};
use crate::{Backend, Machine, Simulation};

#[test]
fn every_variant_validates_for_every_shape_of_adapter() {
    let rules = ["B3/S23", "R16,C9,S1-2,B3", "R128,C2,S1,B3", "R13,C2,S1,B3,NC", "R32,C2,S1,B3,NC", "R128,C2,S1,B3,NN"];
    let mut scenes = rules.map(|rule| scene("life", &["world.size=512", &format!("model.rule={rule}")])).to_vec();
    for numbers in ["model.numbers=f16", "model.numbers=split"] {
        let radii = [2, 13, 25, 33, 34, 128].map(|radius| format!("model.radius={radius}"));
        scenes.extend(radii.iter().map(|radius| scene("tissue", &["world.size=99", radius, numbers])));
        scenes.push(scene("coral", &["world.size=512", numbers]));
    }
    scenes.extend([
        scene("melt", &["start.cells=3", "view.overlay=true", "view.trails=true"]),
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
    let variants = Backend::ALL.iter().map(|&backend| (backend, Tracer::Compute)).chain([(Backend::Rt, Tracer::Query)]);
    for (tile, lanes) in [(16, [32, 32]), (16, [32, 64]), (8, [8, 32])] {
        let gpu = Gpu::posing(tile, lanes);
        for scene in &scenes {
            for (backend, tracer) in variants.clone().filter(|variant| has_form(scene, variant.0)) {
                let machine = Machine::around(gpu.clone()).with_tracer(Some(tracer));
                let drawn = Simulation::new(scene.clone(), machine, Some(backend)).and_then(|mut simulation| {
                    Renderer::new(&gpu, [8, 8])?.draw(
                        &simulation.picture()?,
                        &Camera::default(),
                        &Look::of(simulation.loaded()),
                    )?;
                    gpu.check()
                });
                // A device that runs nothing builds no acceleration structures either.
                let drawn = drawn
                    .or_else(|error| error.to_string().contains("used before it is built").then_some(()).ok_or(error));
                assert_eq!(drawn, Ok(()), "{} on {backend}, tile {tile}, lanes {lanes:?}", scene.name());
            }
        }
    }
}
