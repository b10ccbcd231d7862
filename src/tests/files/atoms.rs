use glam::Vec3;

use super::{assert_observes, assert_refused, has_note, observed, opened};
use crate::tests::{conforms, fixture, on_cpu, scene};

/// The energy of a pair at this many sigmas, in epsilons.
fn pair_energy(distance: f64) -> f64 {
    4.0 * (distance.powi(-12) - distance.powi(-6))
}

fn argon(title: &str) -> String {
    format!(
        "{title}\n\n2 atoms\n1 atom types\n0 20 xlo xhi\n0 20 ylo yhi\n0 20 zlo zhi\n\nMasses\n\n1 40\n\n\
         Pair Coeffs # lj/cut\n\n1 0.24 3.4\n\nAtoms # atomic\n\n1 1 1 1 1\n2 1 5 1 1\n\n\
         Velocities\n\n1 0.002 0 0\n2 -0.002 0 0\n"
    )
}

fn two_atoms(depth: &str, sections: &str) -> String {
    format!("Title\n\n2 atoms\n2 atom types\n0 30 xlo xhi\n0 20 ylo yhi\n{depth} zlo zhi\n\n{sections}")
}

/// The figures are those of LAMMPS 29 Sep 2021.
#[test]
fn observables_are_in_the_units_of_the_file() {
    for (units, kinetic, temperature, pressure) in [
        ("lj", 1.6e-4, 1.06666667e-4, -2.2226507e-5),
        ("real", 0.382409178, 128.290354, 0.660148666),
        ("metal", 1.65828304e-8, 1.28290359e-4, -35.6321473),
        ("electron", 1.70651578e-4, 35.9249613, -6.53900187e8),
        ("nano", 1.6e-4, 7.72582738e-3, -2.2226507e-5),
    ] {
        let by_title = opened("a.data", &argon(&format!("LAMMPS data file via write_data, units = {units}")), &[]);
        let by_key = opened("a.data", &argon("Argon"), &[&format!("model.units={units}")]);
        for mut simulation in [by_title, by_key] {
            assert_observes(&mut simulation, "potential_energy", -0.225511448);
            assert_observes(&mut simulation, "kinetic_energy", kinetic);
            assert_observes(&mut simulation, "temperature", temperature);
            assert_observes(&mut simulation, "pressure", pressure);
        }
    }
}

#[test]
fn energy_is_conserved_and_temperatures_are_set_in_the_units_of_the_file() {
    let mut simulation = opened("a.data", &argon("units = real"), &[]);
    simulation.run(100).unwrap();
    let potential = observed(&mut simulation, "potential_energy");
    assert!((potential + 0.2255).abs() > 0.005, "in 100 fs the atoms come 0.4 Å closer");
    assert!((potential + observed(&mut simulation, "kinetic_energy") - (0.382409 - 0.225511)).abs() < 1e-4);
    assert_observes(&mut opened("a.data", &argon("units = real"), &["start.temperature=94"]), "temperature", 94.0);
    assert!(has_note(&opened("a.data", &argon("Argon"), &[]), "`model.units`"));
}

#[test]
fn a_thin_box_of_atoms_in_one_plane_is_flat() {
    let atoms = "Atoms\n\n1 1 1 1 0\n2 2 2.2 1 0\n\nVelocities\n\n1 1 0 0\n2 -1 0 0\n";
    let mut flat = opened("a.data", &two_atoms("-0.5 0.5", atoms), &[]);
    assert_observes(&mut flat, "potential_energy", pair_energy(1.2));
    assert_observes(&mut flat, "temperature", 1.0);
    assert!(has_note(&flat, "two dimensions"));
    assert_refused("a.data", &two_atoms("-5 5", atoms), &[], "`world.dimensions`");
    assert_observes(
        &mut opened("a.data", &two_atoms("-5 5", atoms), &["world.dimensions=3"]),
        "temperature",
        2.0 / 3.0,
    );
    let dump =
        "ITEM: NUMBER OF ATOMS\n2\nITEM: BOX BOUNDS pp pp pp\n0 9\n0 9\n-9 9\nITEM: ATOMS x y vx\n1 1 1\n2.2 1 -1\n";
    assert_observes(&mut opened("a.dump", dump, &[]), "temperature", 1.0);
}

#[test]
fn the_cutoff_is_the_one_of_the_file() {
    let file = |cutoffs: [f64; 2]| {
        let coefficients = format!("Pair Coeffs # lj/cut\n\n1 1 1 {}\n2 1 1 {}\n\n", cutoffs[0], cutoffs[1]);
        two_atoms("0 20", &(coefficients + "Atoms\n\n1 1 1 1 1\n2 2 4 1 1\n"))
    };
    assert_observes(&mut opened("a.data", &file([3.5; 2]), &[]), "potential_energy", pair_energy(3.0));
    assert_refused("a.data", &file([3.5, 2.0]), &[], "`model.cutoff`");
    assert_observes(&mut opened("a.data", &file([3.5, 2.0]), &["model.cutoff=2"]), "pairs", 0.0);
}

#[test]
fn hybrid_styles_give_their_masses_or_are_refused() {
    let file = |style: &str| {
        let atoms = "1 1 1 1 1 -1 2 3\n2 2 5 1 1 1 2 3\n\nVelocities\n\n1 1 0 0 0 0 0\n2 0 0 0 0 0 0\n";
        two_atoms("0 20", &format!("Masses\n\n1 1\n2 1\n\nAtoms # {style}\n\n{atoms}"))
    };
    let kinetic = 2.0 * std::f64::consts::PI;
    assert_observes(&mut opened("a.data", &file("hybrid charge sphere"), &[]), "kinetic_energy", kinetic);
    assert_refused("a.data", &file("hybrid"), &[], "`start.atom_style`");
    assert_observes(
        &mut opened("a.data", &file("hybrid"), &["start.atom_style=hybrid charge sphere"]),
        "kinetic_energy",
        kinetic,
    );
    assert_refused("a.data", &file("hybrid ellipsoid"), &[], "not supported");
    assert_refused("a.xyz", "1\n\nH 0 0 0\n", &["start.atom_style=full"], "only for LAMMPS data");
}

#[test]
fn lengths_that_are_not_reduced_are_pointed_out() {
    let pair = |distance: &str| format!("2\n\nNe 0 0 0\nNe {distance} 0 0\n");
    assert!(has_note(&opened("a.xyz", &pair("3.1"), &[]), "`model.sigma`"));
    assert!(!has_note(&opened("a.xyz", &pair("3.1"), &["model.sigma=2.75"]), "`model.sigma`"));
    assert!(!has_note(&opened("a.xyz", &pair("1.1"), &[]), "`model.sigma`"));
    for distance in ["3.1e-10", "3.1e-4", "3.1e11"] {
        assert_refused("a.xyz", &pair(distance), &[], "convert the file to units");
    }
}

#[test]
fn strays_change_nothing_for_the_other_atoms() {
    let row = |atom: u32| {
        format!("X {} {} {}\n", 1.2 * f64::from(atom % 5), 1.2 * f64::from(atom / 5 % 5), 1.2 * f64::from(atom / 25))
    };
    let block: String = (0..125).map(row).collect();
    let expected = observed(&mut opened("a.xyz", &format!("125\n\n{block}"), &[]), "potential_energy");
    let file = fixture("a.xyz", &format!("127\n\nX -3e7 0 2e9\n{block}X 1 5e6 1\n"));
    assert_observes(&mut on_cpu(&scene(&file.path, &[])), "potential_energy", expected);
    conforms(&file.path, &[], 2);
}

#[test]
fn test_bodies_orbit_without_pulling() {
    let row = |body: u32| {
        let (sine, cosine) = f64::from(body).sin_cos();
        format!("{cosine} {sine} 0 {} {cosine} 0 0\n", -sine)
    };
    let text = format!("201\nx y z vx vy vz mass\n0 0 0 0 0 0 1\n{}", String::from_iter((0..200).map(row)));
    let file = fixture("ring.xyz", &text);
    for mut simulation in conforms(&file.path, &["model.kind=galaxy", "model.softening=1e-4"], 3) {
        simulation.run(if simulation.backend() == crate::Backend::Cpu { 200 } else { 10 }).unwrap();
        assert!(observed(&mut simulation, "kinetic_energy") < 1e-30, "the star stays at rest");
        let bodies: crate::patterns::far::Bodies = crate::tests::state_of(&mut simulation);
        assert!(bodies.positions[1..].iter().all(|body| (Vec3::from_slice(body).length() - 1.0).abs() < 2e-3));
        let saved = fixture("saved.xyz", "");
        simulation.save(saved.path.as_ref()).unwrap();
        assert_observes(&mut on_cpu(&scene(&saved.path, &["model.kind=galaxy"])), "bodies", 201.0);
    }
    assert_refused("ring.xyz", &text, &[], "only the model `galaxy`");
}
