use glam::DVec3;

use super::{conforms, fixture, on_cpu, refusal, scene, switching, variants_for};
use crate::formats::{self, Atoms, Data};
use crate::{Error, Simulation};

fn atoms(simulation: &mut Simulation) -> Atoms {
    let file = fixture("state.data", "");
    simulation.save(file.path.as_ref()).unwrap();
    match formats::read(file.path.as_ref()).unwrap().data {
        Data::Atoms(atoms) => atoms,
        other => panic!("{other:?}"),
    }
}

fn observed(simulation: &mut Simulation, name: &str) -> f64 {
    simulation.observables().unwrap()[name].as_f64().unwrap()
}

#[test]
fn liquids_in_wide_narrow_and_lopsided_boxes() {
    for cells in ["6", "3", "[3,4,9]"] {
        conforms("melt", &[&format!("start.cells={cells}")], 30);
    }
}

#[test]
fn a_cluster_in_a_vacuum_outgrows_the_first_lists() {
    conforms("droplet", &["start.cells=4", "world.size=[60,25,30]"], 20);
}

#[test]
fn the_lattice_has_the_published_energy() {
    for mut simulation in conforms("melt", &["start.cells=5"], 0) {
        assert_eq!(simulation.observables().unwrap()["pairs"], 500 * 54 / 2);
        assert!((observed(&mut simulation, "potential_energy") / 500.0 + 6.7733681).abs() < 1e-5);
        assert!((observed(&mut simulation, "kinetic_energy") - 1.5 * 499.0 * 1.44).abs() < 1e-2);
    }
}

#[test]
fn one_particle_flies_straight_and_two_meet_across_a_corner() {
    let one = fixture("one.txt", "8 8 8\n1\n1 0 0 0\n");
    for mut simulation in conforms(&one.path, &[], 3) {
        assert_eq!(simulation.observables().unwrap()["pairs"], 0);
    }
    let two = fixture("two.txt", "8 8 8\n2\n1 3.8 3.6 3.6\n2 -3.8 -3.6 -3.6\n");
    for mut simulation in conforms(&two.path, &[], 0) {
        let expected = 4.0 * (1.2f64.powi(-12) - 1.2f64.powi(-6));
        assert!((observed(&mut simulation, "potential_energy") - expected).abs() < 1e-5);
    }
}

#[test]
fn switching_keeps_every_particle_on_its_path() {
    let scene = scene("melt", &["start.cells=[6,5,5]"]);
    let mut alone = on_cpu(&scene);
    alone.run(50).unwrap();
    let expected = atoms(&mut alone);
    let size = DVec3::from(expected.size);
    for mut switched in switching(&scene, 50, 1024) {
        for (got, expected) in atoms(&mut switched).positions.iter().zip(&expected.positions) {
            let offset = DVec3::from(*got) - DVec3::from(*expected);
            assert!((offset - size * (offset / size).round()).length() < 1e-3);
        }
    }
}

#[test]
fn a_saved_file_keeps_its_potential() {
    let mut simulation = on_cpu(&scene("melt", &["start.cells=4", "model.sigma=0.9", "model.epsilon=0.238"]));
    assert_eq!(atoms(&mut simulation).sigma_epsilon, Some((0.9, 0.238)));
}

#[test]
fn a_run_that_blows_up_says_so() {
    let overlapping = fixture("overlap.txt", "8 8 8\n2\n1 0 0 0\n2 0.1 0 0\n");
    for (backend, machine) in variants_for(&scene("melt", &[])) {
        let mut simulation = Simulation::new(scene(&overlapping.path, &[]), machine, Some(backend)).unwrap();
        assert!(matches!(simulation.run(5), Err(Error::Failed(why)) if why.contains("blew up")), "{backend}");
    }
}

#[test]
fn what_cannot_run_is_refused_by_name() {
    assert!(refusal("melt", &["start.cells=2"]).contains("two cutoffs wide"));
    assert!(refusal("melt", &["start.cells=1000"]).contains("too many"));
    assert!(refusal("melt", &["world.size=5"]).contains("smaller than the lattice"));
}
