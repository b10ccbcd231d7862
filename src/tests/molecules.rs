//! The energies that these tests expect are those of OpenMM 8.6's Reference platform, at an Ewald tolerance of 1e-7.

use std::sync::Arc;

use glam::{DVec3, IVec3, Vec3};

use super::{conforms, conforms_without, fixture, observed, on_cpu, refusal, scene, state_of, variants_for};
use crate::formats::{self, coordinates};
use crate::gpu::Tracer;
use crate::models::Touch;
use crate::patterns::molecules::Conformation;
use crate::patterns::taps::offsets_between;
use crate::{Backend, Simulation};

pub fn system(name: &str) -> String {
    format!("{}/src/formats/topology/fixtures/{name}", env!("CARGO_MANIFEST_DIR"))
}

#[track_caller]
fn assert_observes(simulation: &mut Simulation, expected: &[(&str, f64)], tolerance: f64) {
    for &(name, value) in expected {
        let found = observed(simulation, name);
        assert!((found - value).abs() < tolerance, "{name} is {found}, not {value}, on {}", simulation.backend());
    }
}

fn on_one_gpu_and_the_cpu(name: &str, keys: &[&str]) -> impl Iterator<Item = Simulation> + use<> {
    let scene = scene(name, keys);
    let plain = variants_for(&scene).into_iter().filter(|variant| [Backend::Cpu, Backend::Gpu].contains(&variant.0));
    plain.map(move |(backend, machine)| Simulation::new(scene.clone(), machine, Some(backend)).unwrap())
}

#[test]
fn three_programs_files_give_openmms_energies_in_a_tilted_and_charged_box() {
    let bonded = [("bond_energy", 0.220_825_8), ("angle_energy", 0.770_252_4), ("torsion_energy", 1.543_154_7)];
    for name in ["alcohol.top", "alcohol.prmtop", "system.xml"] {
        let mut simulation = on_cpu(&scene(&system(name), &[]));
        assert_observes(&mut simulation, &bonded, 2e-4);
        assert_observes(&mut simulation, &[("nonbonded_energy", -250.282_81), ("force_rms", 615.258_5)], 0.1);
    }
}

#[test]
fn every_bonded_function_gives_openmms_energy() {
    let expected = [
        ("bond_energy", 7.700_657),
        ("angle_energy", 2.205_851),
        ("torsion_energy", 9.431_769),
        // Summed pair by pair, by the rules of GROMACS's manual. OpenMM reads this file's overrides otherwise.
        ("nonbonded_energy", 2.556_642),
    ];
    for mut simulation in on_one_gpu_and_the_cpu(&system("sampler.top"), &[]) {
        assert_observes(&mut simulation, &expected, 3e-3);
        assert!(simulation.advance_checked(1).unwrap().passes());
    }
}

#[test]
fn every_backend_follows_the_reference() {
    conforms(&system("alcohol.top"), &[], 4);
    for mut simulation in conforms_without(Some(Tracer::Query), "brine", &["start.cells=2", "start.crystal=2"], 2) {
        simulation.run(20).unwrap();
        assert!(simulation.advance_checked(1).unwrap().passes(), "{}", simulation.backend());
    }
}

#[test]
fn forces_are_the_slopes_of_the_energy() {
    const NUDGE: f32 = 2e-3;
    for name in ["alcohol.top", "sampler.top"] {
        let mut simulation = on_cpu(&scene(&system(name), &["model.rigid=false", "start.defines=FLEXIBLE"]));
        let state: Conformation = state_of(&mut simulation);
        let snapshot = simulation.snapshot().unwrap();
        let energy = |atom: usize, axis: usize, nudges: f32| {
            let mut nudged = state.clone();
            nudged.particles.positions[atom][axis] += nudges * NUDGE;
            let mut moved = snapshot.clone();
            moved.state = Arc::new(nudged);
            observed(&mut moved.resume(&super::MACHINE, Backend::Cpu).unwrap(), "potential_energy")
        };
        for (atom, axis) in (0..state.forces.len()).flat_map(|atom| (0..3).map(move |axis| (atom, axis))) {
            let across = |nudges: f32| energy(atom, axis, nudges) - energy(atom, axis, -nudges);
            let slope = (8.0 * across(1.0) - across(2.0)) / (12.0 * f64::from(NUDGE));
            let force = f64::from(state.forces[atom][axis]);
            assert!((slope + force).abs() < 0.3 + 1e-4 * force.abs(), "{name}, atom {atom}: {force} and {slope}");
        }
    }
}

#[test]
fn rock_salt_has_madelungs_constant() {
    const SPACING: f64 = 0.282;
    const COULOMB: f64 = 138.935_457_6;
    let topology = "[ defaults ]\n1 2\n[ atomtypes ]\nI 23 0 A 0 0\n[ moleculetype ]\nSALT 0\n[ atoms ]\n\
        1 I 1 NA NA 1 1\n2 I 2 CL CL 2 -1\n[ molecules ]\nSALT 256\n";
    let sodium = offsets_between(IVec3::ZERO, IVec3::splat(7)).filter(|place| place.element_sum() % 2 == 0);
    let ions = sodium.flat_map(|place| [place, place + IVec3::X]).map(|place| place.as_dvec3() * SPACING);
    let rows = String::from_iter(ions.map(|DVec3 { x, y, z }| format!("{:20}{x:8.3}{y:8.3}{z:8.3}\n", "    1ION")));
    let file = fixture("salt.top", topology);
    std::fs::write(file.path.replace(".top", ".gro"), format!("Salt\n512\n{rows}2.256 2.256 2.256\n")).unwrap();
    let mut simulation = on_cpu(&scene(&file.path, &[]));
    let constant = -observed(&mut simulation, "potential_energy") / 256.0 * SPACING / COULOMB;
    assert!((constant - 1.747_565).abs() < 3e-4, "{constant}");
    assert!(simulation.advance_checked(1).unwrap().passes());
}

#[test]
fn water_keeps_its_shape_and_without_a_bath_its_energy() {
    let mut simulation = on_cpu(&scene("water", &["start.cells=2", "model.thermostat=false"]));
    simulation.run(20).unwrap();
    let first = observed(&mut simulation, "total_energy");
    simulation.run(300).unwrap();
    assert_observes(&mut simulation, &[("total_energy", first)], 15.0);
    assert!((observed(&mut simulation, "potential_energy") / 512.0 + 39.87).abs() < 1.5);
    let file = fixture("water.pdb", "");
    simulation.save(file.path.as_ref()).unwrap();
    for water in coordinates::read(file.path.as_ref()).unwrap().positions.chunks(3) {
        assert!((water[0].distance(water[1]) - 0.095_72).abs() < 2e-4);
        assert!((water[1].distance(water[2]) - 0.151_39).abs() < 2e-4);
    }
}

#[test]
fn the_bath_sets_the_temperature() {
    let keys = ["start.cells=2", "start.temperature=100", "model.temperature=450", "model.friction=40"];
    let mut simulation = on_cpu(&scene("water", &keys));
    assert_observes(&mut simulation, &[("temperature", 100.0)], 0.1);
    simulation.run(250).unwrap();
    assert_observes(&mut simulation, &[("temperature", 450.0)], 35.0);
}

#[test]
fn long_steps_do_not_bias_the_temperature() {
    let mut simulation = on_cpu(&scene("folding", &["model.dt=0.004", "model.friction=20"]));
    let mut reading = |_| {
        simulation.run(20).unwrap();
        observed(&mut simulation, "temperature")
    };
    let mean = (0..220).map(&mut reading).skip(20).sum::<f64>() / 200.0;
    assert!((mean - 300.0).abs() < 7.0, "{mean}");
}

#[test]
fn the_integrator_beside_a_system_sets_the_step_and_the_bath() {
    let mut simulation = on_cpu(&scene(&system("system.xml"), &[]));
    assert_observes(&mut simulation, &[("temperature", 310.0)], 0.1);
    simulation.run(4).unwrap();
    assert_observes(&mut simulation, &[("time", 0.004)], 1e-9);
}

#[test]
fn overlapping_atoms_blow_up_unless_they_are_minimised() {
    let gro = std::fs::read_to_string(system("alcohol.gro")).unwrap();
    let file = fixture("close.gro", &gro.replace("0.600   0.150   0.300", "0.200   0.140   0.200"));
    let key = format!("start.coordinates={}", file.path);
    for mut simulation in on_one_gpu_and_the_cpu(&system("alcohol.top"), &[&key]) {
        assert!(simulation.run(20).unwrap_err().to_string().contains("`start.minimise`"));
    }
    let mut simulation = on_cpu(&scene(&system("alcohol.top"), &[&key, "start.minimise=300"]));
    assert!(observed(&mut simulation, "potential_energy") < 0.0);
    simulation.run(20).unwrap();
}

#[test]
fn a_pulled_atom_follows_until_it_is_let_go() {
    for mut simulation in on_one_gpu_and_the_cpu(&system("sampler.top"), &["model.temperature=1", "model.friction=20"])
    {
        let place = |simulation: &mut Simulation| {
            Vec3::from_slice(&state_of::<Conformation>(simulation).particles.positions[5])
        };
        let target = place(&mut simulation) + 0.2 * Vec3::X;
        simulation.touch(&Touch::Pull { atom: 5, target }).unwrap();
        simulation.run(1500).unwrap();
        assert!(place(&mut simulation).distance(target) < 0.06, "{}", simulation.backend());
    }
}

#[test]
fn a_run_goes_on_from_its_saved_scene_pdb_and_arrays() {
    let topology = system("alcohol.prmtop");
    let mut original = on_cpu(&scene(&topology, &[]));
    original.run(10).unwrap();
    let energy = [("potential_energy", observed(&mut original, "potential_energy"))];
    let kinetic = [("kinetic_energy", observed(&mut original, "kinetic_energy"))];
    let [saved, pdb, arrays] = ["saved.toml", "saved.pdb", "saved.npz"].map(|name| fixture(name, ""));
    for file in [&saved, &pdb, &arrays] {
        original.save(file.path.as_ref()).unwrap();
    }
    assert_eq!(on_cpu(&scene(&saved.path, &[])).state_hash(), original.state_hash());
    let from = |path: &str| on_cpu(&scene(&topology, &[&format!("start.coordinates={path}")]));
    assert_observes(&mut from(&pdb.path), &energy, 0.3);
    assert_observes(&mut from(&arrays.path), &[energy, kinetic].concat(), 0.01);
    assert_eq!(&*formats::coordinates::read(pdb.path.as_ref()).unwrap().labels[11].name, "NA");
}

#[test]
fn what_does_not_fit_a_topology_is_refused() {
    let other = format!("start.coordinates={}", system("sampler.gro"));
    assert!(refusal(&system("alcohol.top"), &[&other]).contains("it has 6 atoms, and the topology has 12"));
    assert!(refusal(&system("alcohol.top"), &["model.cutoff=1.2"]).contains("allows a cutoff of 1 nm"));
    let text = formats::topology::tests::TOP;
    assert!(refusal(&fixture("alone.top", text).path, &[]).contains("`start.coordinates`"));
    let chained = fixture(
        "chain.top",
        &text.replacen(
            "[ bonds ]\n1 2 1\n",
            "[ constraints ]\n1 2 1 0.15\n2 3 1 0.15\n3 4 1 0.14\n1 3 1 0.25\n[ bonds ]\n",
            1,
        ),
    );
    let key = format!("start.coordinates={}", system("alcohol.gro"));
    assert!(refusal(&chained.path, &[&key]).contains("five atoms and four constraints"));
}
