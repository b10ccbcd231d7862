//! Builds every kernel for adapters that this machine does not have. wgpu validates them all; nothing runs.

use super::scene;
use crate::gpu::{Gpu, Tracer};
use crate::render::{Camera, Renderer};
use crate::{Backend, Machine, Simulation};

#[test]
fn every_variant_validates_for_every_shape_of_adapter() {
    let rules = ["B3/S23", "R16,C9,S1-2,B3", "R128,C2,S1,B3", "R13,C2,S1,B3,NC", "R32,C2,S1,B3,NC", "R128,C2,S1,B3,NN"];
    let mut scenes: Vec<_> =
        rules.iter().map(|rule| scene("life", &["world.size=99", &format!("model.rule={rule}")])).collect();
    scenes.extend([
        scene("melt", &["start.cells=3"]),
        scene("melt", &["start.cells=6"]),
        scene("small-world", &["start.nodes=99"]),
    ]);
    for (tile, lanes) in [(16, [32, 32]), (16, [32, 64]), (8, [8, 32])] {
        let gpu = Gpu::posing(tile, lanes);
        for scene in &scenes {
            for (&backend, tracer) in
                Backend::ALL.iter().map(|backend| (backend, Tracer::Compute)).chain([(&Backend::Rt, Tracer::Query)])
            {
                let machine = Machine::around(gpu.clone()).with_tracer(Some(tracer));
                let drawn = Simulation::new(scene.clone(), machine, Some(backend)).and_then(|mut simulation| {
                    Renderer::new(&gpu, [8, 8])?.draw(&simulation.picture()?, &Camera::default(), "ice")?;
                    gpu.check()
                });
                assert_eq!(drawn, Ok(()), "{} on {backend}, tile {tile}, lanes {lanes:?}", scene.name());
            }
        }
    }
}
