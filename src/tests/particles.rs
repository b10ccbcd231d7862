//! `conforms` holds every particle's set of neighbours, as well as its motion, to the reference.

use glam::{DVec3, Vec3};

use super::{Fixture, conforms, fixture, observed, on_cpu, refusal, scene, switching, variants_for};
use crate::formats::{self, Atoms, Data};
use crate::models::Touch;
use crate::random::Stream;
use crate::views::Tools;
use crate::{Backend, Error, Simulation};

fn atoms(simulation: &mut Simulation) -> Atoms {
    let file = fixture("state.xyz", "");
    simulation.save(file.path.as_ref()).unwrap();
    match formats::read(file.path.as_ref(), &formats::Choices::default()).unwrap().data {
        Data::Atoms(atoms) => atoms,
        other => panic!("{other:?}"),
    }
}

/// Points in a box of 30 × 20 × 12 that is periodic along x and y, with radii from 0.05 to 2.5.
fn cloud(count: u64, place: impl Fn(u64, DVec3) -> DVec3) -> Fixture {
    let header = "Lattice=\"30 0 0 0 20 0 0 0 12\" pbc=\"T T F\" Properties=species:S:1:pos:R:3:radius:R:1";
    let row = |id: u64| {
        let unit = |purpose: u64| Stream::new(7, purpose).unit(id);
        let DVec3 { x, y, z } = place(id, DVec3::from([0, 1, 2].map(unit)));
        format!("{} {x} {y} {z} {}\n", ["H", "C", "O"][id as usize % 3], 0.05 * 50f64.powf(unit(3).powi(3)))
    };
    fixture("cloud.xyz", &format!("{count}\n{header}\n{}", (0..count).map(row).collect::<String>()))
}

#[test]
fn neighbour_sets_of_uniform_clustered_and_sparse_clouds() {
    let size = DVec3::new(30.0, 20.0, 12.0);
    let clouds = [
        cloud(701, |_, unit| unit * size),
        // Two clumps, one of them across a corner, and a few strays.
        cloud(
            333,
            |id, unit| if id % 50 == 0 { unit * size } else { unit * 2.0 + f64::from(id as u32 % 2) * 9.0 - 1.0 },
        ),
        // Most are far outside the box, along its open axis.
        cloud(65, |_, unit| unit * size * DVec3::new(1.0, 1.0, 300.0) - 1000.0 * DVec3::Z),
        cloud(70, |_, _| DVec3::splat(3.0)),
        cloud(3, |_, unit| unit * size),
        cloud(1, |_, unit| unit),
    ];
    for cloud in &clouds {
        for (model, key) in
            [("particle-life", "model.radius=4"), ("grains", "model.stiffness=2"), ("boids", "model.nearest=7")]
        {
            conforms(
                &cloud.path,
                &[&format!("model.kind={model}"), key, "world.boundary=[\"periodic\",\"periodic\",\"open\"]"],
                2,
            );
        }
    }
}

#[test]
fn liquids_in_narrow_lopsided_and_walled_boxes() {
    for keys in [
        &["start.cells=3"][..],
        &["start.cells=[3,4,9]", "world.boundary=[\"walls\",\"periodic\",\"open\"]", "model.temperature=3"],
        &["start.cells=3", "model.cutoff=2.519"],
    ] {
        conforms("melt", keys, 30);
    }
}

#[test]
fn every_particle_model_runs_in_a_tilted_cell() {
    conforms("melt", &["start.cells=4", "world.tilt=[1.6796,-3.3592,1.6796]"], 20);
    for name in ["starlings", "cells"] {
        let tilted = scene(
            name,
            &["start.count=300", "world.size=[40,30,30]", "world.boundary=periodic", "world.tilt=[15,-9,7]"],
        );
        assert!(on_cpu(&tilted).advance_checked(3).unwrap().passes(), "{name}");
    }
}

#[test]
fn a_crystal_is_the_same_in_a_cell_that_leans_by_its_period() {
    let mut simulation = on_cpu(&scene("melt", &["start.cells=4", "world.tilt=[1.679596,-3.359192,1.679596]"]));
    assert_eq!(simulation.observables().unwrap()["pairs"], 256 * 54 / 2);
    assert!((observed(&mut simulation, "potential_energy") / 256.0 + 6.7733681).abs() < 1e-4);
}

#[test]
fn unlike_types_mix_as_in_lammps_and_are_saved() {
    let data = "Two kinds\n\n2 atoms\n2 atom types\n0 20 xlo xhi\n0 20 ylo yhi\n0 20 zlo zhi\n5 0 0 xy xz yz\n\n\
        Masses\n\n1 1\n2 1\n\nPair Coeffs # lj/cut\n\n1 1 1\n2 4 2.25\n\nAtoms # atomic\n\n1 1 1 1 1\n2 2 6 19 1\n";
    let file = fixture("pair.data", data);
    let energy = |sigma: f64| 8.0 * ((sigma / 2.0).powi(12) - (sigma / 2.0).powi(6));
    let mut arithmetic = on_cpu(&scene(&file.path, &["start.mixing=arithmetic"]));
    let saved = fixture("saved.data", "");
    arithmetic.save(saved.path.as_ref()).unwrap();
    let geometric = super::conforms_without(Some(crate::gpu::Tracer::Query), &file.path, &[], 0);
    let others = [(arithmetic, 1.625), (on_cpu(&scene(&saved.path, &[])), 1.625)];
    for (mut simulation, sigma) in geometric.into_iter().map(|simulation| (simulation, 1.5)).chain(others) {
        assert!((observed(&mut simulation, "potential_energy") - energy(sigma)).abs() < 1e-5, "{sigma}");
    }
}

#[test]
fn a_cluster_in_a_vacuum_outgrows_the_first_lists() {
    conforms("droplet", &["start.cells=4", "world.size=[60,25,30]"], 20);
}

#[test]
fn rays_are_cast_again_for_tiles_that_found_no_room() {
    let machine = super::MACHINE.with_tracer(Some(crate::gpu::Tracer::Compute));
    let cramped = machine.with_corrupt_kernels("const MOST_TRIES = 32u;", "const MOST_TRIES = 1u;");
    let mut simulation =
        Simulation::new(scene("melt", &["start.cells=8", "model.cutoff=5"]), cramped, Some(Backend::Hybrid)).unwrap();
    assert!(simulation.advance_checked(1).unwrap().passes());
}

#[test]
fn flat_worlds() {
    conforms("starlings", &["world.size=[40,25]", "start.count=300", "model.nearest=3"], 3);
    for mut simulation in conforms("tumbler", &["world.dimensions=2", "start.count=300"], 12) {
        assert!(atoms(&mut simulation).positions.iter().all(|position| position[2] == 0.0));
    }
}

#[test]
fn the_lattice_has_the_published_energy_and_pressure() {
    for mut simulation in conforms("melt", &["start.cells=5"], 0) {
        let report = simulation.observables().unwrap();
        assert_eq!(report["pairs"], 500 * 54 / 2);
        assert!((observed(&mut simulation, "potential_energy") / 500.0 + 6.7733681).abs() < 1e-5);
        assert!((observed(&mut simulation, "temperature") - 1.44).abs() < 1e-5);
        assert!((observed(&mut simulation, "pressure") + 5.0221).abs() < 1e-3);
        // Four shells of neighbours, of which the first holds twelve.
        let rdf = report["rdf"].as_array().unwrap().iter().map(|value| value.as_f64().unwrap());
        let shells: Vec<(i32, f64)> = (0..).zip(rdf).filter(|shell| shell.1 > 0.0).collect();
        let volume = 4.18879 * (2.5f64 / 64.0).powi(3) * f64::from((shells[0].0 + 1).pow(3) - shells[0].0.pow(3));
        assert!(shells.len() == 4 && (shells[0].1 * volume * 0.8442 - 12.0).abs() < 1e-3, "{shells:?}");
    }
}

#[test]
fn the_bath_sets_the_temperature() {
    for keys in [["start.cells=5", "world.dimensions=3"], ["start.cells=[24,14]", "world.dimensions=2"]] {
        let mut simulation =
            on_cpu(&scene("melt", &[&keys[..], &["model.temperature=2", "model.relaxation=0.2"]].concat()));
        simulation.run(400).unwrap();
        let samples = (0..20).map(|_| simulation.run(40).map(|()| observed(&mut simulation, "temperature")).unwrap());
        assert!((samples.sum::<f64>() / 20.0 - 2.0).abs() < 0.08, "{keys:?}");
    }
}

#[test]
fn grains_bounce_as_their_restitution_says_and_keep_their_momentum() {
    let header = "Lattice=\"40 0 0 0 40 0 0 0 40\" Properties=species:S:1:pos:R:3:radius:R:1:masses:R:1:vel:R:3";
    let file = fixture("two.xyz", &format!("2\n{header}\nX 10 9 9 1 1 1 0 0\nX 14.1 9 9 3 27 0 0 0\n"));
    let keys =
        ["model.kind=grains", "model.gravity=0", "model.dt=0.001", "model.stiffness=20", "model.restitution=0.8"];
    let mut simulation = on_cpu(&scene(&file.path, &keys));
    simulation.run(400).unwrap();
    let velocities = atoms(&mut simulation).velocities.unwrap();
    assert!((velocities[1][0] - velocities[0][0] - 0.8).abs() < 0.02, "{velocities:?}");
    assert!((velocities[0][0] + 27.0 * velocities[1][0] - 1.0).abs() < 1e-4);
}

#[test]
fn boids_line_up_and_a_hunter_chases_its_prey() {
    let mut flock = on_cpu(&scene("starlings", &["start.count=200", "world.boundary=periodic"]));
    assert!(observed(&mut flock, "polarisation") < 0.2);
    flock.run(1500).unwrap();
    assert!(observed(&mut flock, "polarisation") > 0.7);

    let pair = fixture("pair.xyz", "2\n\nH 0 0 0\nC 2.6 0 0\n");
    let mut chase = on_cpu(&scene(&pair.path, &["model.kind=particle-life", "model.matrix=[[0,1],[-1,0]]"]));
    chase.run(100).unwrap();
    let positions = atoms(&mut chase).positions;
    assert!(positions[0][0] > 2.0 && (positions[1][0] - positions[0][0] - 2.6).abs() < 1e-3, "{positions:?}");
}

#[test]
fn switching_keeps_every_particle_on_its_path() {
    let scene = scene("melt", &["start.cells=[6,5,5]", "model.temperature=2"]);
    let mut alone = on_cpu(&scene);
    alone.run(30).unwrap();
    let expected = atoms(&mut alone);
    let size = DVec3::from(expected.cell.unwrap().1);
    for mut switched in switching(&scene, 30, 1024) {
        for (got, expected) in atoms(&mut switched).positions.iter().zip(&expected.positions) {
            let offset = DVec3::from(*got) - DVec3::from(*expected);
            assert!((offset - size * (offset / size).round()).length() < 1e-3);
        }
    }
}

#[test]
fn a_long_batch_of_many_searches_takes_exactly_its_steps() {
    let scene = scene("melt", &["start.cells=3", "model.temperature=2", "model.skin=0.1"]);
    let mut alone = on_cpu(&scene);
    alone.run(60).unwrap();
    for (backend, machine) in variants_for(&scene) {
        let mut simulation = Simulation::new(scene.clone(), machine, Some(backend)).unwrap();
        let progress = simulation.advance(60).unwrap().0;
        assert!(progress.steps == 60 && progress.upkeep.is_some_and(|upkeep| upkeep.lifetime < 4.0), "{backend}");
        assert!((observed(&mut simulation, "virial") - observed(&mut alone, "virial")).abs() < 1.0, "{backend}");
    }
}

#[test]
fn a_pick_names_the_neighbours_and_a_stir_moves_what_is_near() {
    for mut simulation in conforms("melt", &["start.cells=5", "start.temperature=0"], 0) {
        let Ok(gpu) = simulation.machine().gpu().cloned() else { return };
        simulation.touch(&Touch::Pick(Some(17))).unwrap();
        simulation
            .touch(&Touch::Stir { origin: Vec3::ZERO, direction: Vec3::Z, radius: 3.0, along: Some(Vec3::X) })
            .unwrap();
        simulation.switch(if simulation.backend() == Backend::Cpu { Backend::Gpu } else { Backend::Cpu }).unwrap();
        let picture = simulation.picture().unwrap();
        let Tools::Hand(spheres) = picture.tools() else { panic!("not spheres") };
        assert_eq!(spheres.particles.chosen.read::<u32>(&gpu).unwrap()[..2], [55, 17]);
        let Atoms { positions, velocities, .. } = atoms(&mut simulation);
        for (position, velocity) in positions.iter().zip(velocities.unwrap()) {
            assert_eq!(velocity[0] > 0.0, position[0].hypot(position[1]) < 3.0);
        }
    }
}

#[test]
fn a_saved_file_keeps_its_potential_and_any_frame_opens() {
    let mut simulation = on_cpu(&scene("melt", &["start.cells=4", "model.sigma=0.9", "model.epsilon=0.238"]));
    assert_eq!(atoms(&mut simulation).sigma_epsilon, Some((0.9, 0.238)));
    let film = fixture("film.xyz", "2\n\nAr 0 0 0\nAr 3 0 0\n2\n\nAr 0 0 0\nAr 1.2 0 0\n");
    assert_eq!(observed(&mut on_cpu(&scene(&film.path, &[])), "pairs"), 0.0);
    let mut last = on_cpu(&scene(&film.path, &["start.frame=-1"]));
    assert!((observed(&mut last, "potential_energy") - 4.0 * (1.2f64.powi(-12) - 1.2f64.powi(-6))).abs() < 1e-5);
    assert_eq!(atoms(&mut last).species, ["Ar"]);
}

#[test]
fn a_run_that_blows_up_says_so_and_keeps_its_last_step() {
    let overlapping = fixture("overlap.txt", "8 8 8\n2\n1 0 0 0\n2 0.1 0 0\n");
    for mut simulation in conforms(&overlapping.path, &[], 0) {
        let before = atoms(&mut simulation);
        assert!(matches!(simulation.run(5), Err(Error::Failed(why)) if why.contains("blew up")));
        assert_eq!((simulation.step(), atoms(&mut simulation)), (0, before));
    }
}

#[test]
fn what_cannot_run_is_refused_by_name() {
    assert!(refusal("melt", &["start.cells=2"]).contains("two cutoffs wide"));
    assert!(refusal("melt", &["start.cells=1000"]).contains("too many"));
    assert!(refusal("melt", &["world.size=5"]).contains("smaller than the lattice"));
    assert!(refusal("melt", &["start.cells=[4,4]"]).contains("three dimensions"));
    assert!(refusal("tumbler", &["world.size=30"]).contains("would fit"));
    assert!(refusal("cells", &["model.matrix=[[1,0],[1]]"]).contains("lists of as many"));
    let cloud = cloud(9, |_, unit| unit * 20.0);
    assert!(refusal(&cloud.path, &["world.boundary=walls"]).contains("outside the walls"));
    assert!(refusal(&cloud.path, &["world.dimensions=2"]).contains("the same z"));
}
