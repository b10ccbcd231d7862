//! Skipping empty tiles must never change the result.

use super::{on_cpu, scene, variants};
use crate::models::Touch;
use crate::{Backend, Scene, Simulation};

/// Runs `script` on the CPU, which skips nothing, and on each backend that skips.
fn against_cpu(scene: &Scene, script: impl Fn(&mut Simulation), same: impl Fn(&mut Simulation, &mut Simulation)) {
    let mut expected = on_cpu(scene);
    script(&mut expected);
    for (backend, machine) in
        variants().into_iter().filter(|variant| matches!(variant.0, Backend::Gpu | Backend::Hybrid))
    {
        let mut simulation = Simulation::new(scene.clone(), machine, Some(backend)).unwrap();
        script(&mut simulation);
        same(&mut simulation, &mut expected);
    }
}

fn paste(simulation: &mut Simulation, rle: &str, centre: [f32; 2]) {
    simulation.touch(&Touch::Paste { centre, pattern: crate::formats::parse_cells("test", rle).unwrap() }).unwrap();
}

#[test]
fn a_front_at_the_speed_of_light_is_never_outrun() {
    for boundary in ["world.boundary=periodic", "world.boundary=open"] {
        // The last tiles are three cells wide, so what wraps around crosses two tiles at once.
        let scene = scene("life", &["model.rule=R5,C3,S,B1-9", "world.size=[1539,1027]", "start.density=0", boundary]);
        let script = |simulation: &mut Simulation| {
            simulation.run(1).unwrap();
            paste(simulation, "o!", [1535.0, 1023.0]);
            simulation.run(14).unwrap();
            paste(simulation, "o!", [700.0, 511.0]);
            simulation.run(2).unwrap();
            assert!(simulation.observables().unwrap()["population"].as_u64() > Some(500));
        };
        against_cpu(&scene, script, |got, expected| {
            assert_eq!(got.state_hash(), expected.state_hash(), "{}", got.backend())
        });
    }
}

#[test]
fn a_world_that_fills_and_empties_again() {
    let scene = scene("life", &["model.rule=R5,C3,S,B1-9", "world.size=[1024,520]", "start.density=0"]);
    let script = |simulation: &mut Simulation| {
        let stroke = |radius, erase| Touch::Stroke { from: [0.0, 200.0], to: [1024.0, 200.0], radius, erase };
        simulation.touch(&stroke(40.0, false)).unwrap();
        simulation.run(1).unwrap();
        simulation.touch(&stroke(60.0, true)).unwrap();
        paste(simulation, "o!", [10.0, 450.0]);
        simulation.run(3).unwrap();
    };
    against_cpu(&scene, script, |got, expected| {
        assert_eq!(got.state_hash(), expected.state_hash(), "{}", got.backend())
    });
}

#[test]
fn a_field_spreads_across_tiles() {
    let scene = scene("coral", &["world.size=[643,515]", "start.density=0", "model.numbers=split"]);
    let script = |simulation: &mut Simulation| {
        paste(simulation, "5o$5o$5o$5o!", [640.0, 1.0]);
        simulation.run(8).unwrap();
    };
    let mass = |simulation: &mut Simulation| simulation.observables().unwrap()["mass"].as_f64().unwrap();
    against_cpu(&scene, script, |got, expected| {
        assert!((mass(got) / mass(expected) - 1.0).abs() < 1e-5, "{}", got.backend())
    });
}
