//! Fluids against answers that are known exactly, and against themselves on other backends and on several processes.

use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::sync::{Arc, Mutex};

use glam::Vec2;

use super::{Fixture, MACHINE, conforms, fixture, observed, on_cpu, refusal, scene, variants_for};
use crate::formats::{NamedArray, Numbers, numpy};
use crate::models::Touch;
use crate::patterns::Ranks;
use crate::views::Renderer;
use crate::{Backend, Error, Scene, Simulation};

/// Lopsided in every variable, so that no mirror image passes for it.
pub const TANGLE: &str = r#"
    model.kind = "fluid"
    [start.fields]
    density = "1.5 + sin(0.9*x + 0.4*y) + 0.2*noise()"
    pressure = "1 + 0.5*cos(0.7*y - 0.3*x)"
    vx = "0.4*sin(0.8*y)"
    vy = "0.5*cos(0.5*x + 1)"
    vz = "0.3*sin(0.6*x - y)"
    ax = "0.5*sin(2*pi*y/height)"
    az = "sin(2*pi*x/width + 1)*cos(2*pi*y/height) + 0.3*y"
    bz = "0.4"
"#;
const SMALL_TORUS: &str = "world.size=[48,40]";

fn written(text: &str, keys: &[&str]) -> Scene {
    scene(&fixture("fluid.toml", text).path, keys)
}

fn run_until(simulation: &mut Simulation, time: f64) {
    let steps = simulation.steps_until(time).unwrap();
    simulation.run(steps).unwrap();
    assert_eq!(observed(simulation, "time"), time);
}

fn saved(simulation: &mut Simulation) -> (Fixture, Vec<NamedArray>) {
    let file = fixture("gas.npz", "");
    simulation.save(file.path.as_ref()).unwrap();
    let arrays = numpy::parse(&std::fs::read(&file.path).unwrap()).unwrap();
    (file, arrays)
}

fn array(simulation: &mut Simulation, name: &str) -> Vec<f64> {
    saved(simulation).1.iter().find(|array| array.name == name).unwrap().values().collect()
}

/// The sum of the differences, over the sum of the expected values' sizes.
fn relative_error(found: &[f64], expected: &[f64]) -> f64 {
    let differences = found.iter().zip(expected).map(|(found, expected)| (found - expected).abs());
    differences.sum::<f64>() / expected.iter().map(|value| value.abs()).sum::<f64>()
}

#[test]
fn every_backend_follows_the_reference() {
    let file = fixture("tangle.toml", TANGLE);
    conforms(&file.path, &["world.size=[19,11,5]", "world.boundary=[\"walls\",\"outflow\",\"periodic\"]"], 3);
    for mut simulation in conforms("torus", &[SMALL_TORUS], 2) {
        simulation.run(20).unwrap();
        assert!(simulation.advance_checked(1).unwrap().passes(), "{}", simulation.backend());
    }
    let rays = Simulation::new(scene("torus", &[SMALL_TORUS]), MACHINE.clone(), Some(Backend::Rt));
    assert!(matches!(rays, Err(Error::Unavailable(why)) if why.contains("rays would have nothing to find")));
}

#[test]
fn every_shape_of_world_follows_the_reference() {
    for size in ["[37,1]", "[1,9]", "[2,2]", "[7,1,6]", "[21,13]"] {
        for (boundary, relativity) in [("periodic", "special"), ("walls", "none"), ("outflow", "special")] {
            let keys = [
                format!("world.size={size}"),
                format!("world.boundary={boundary}"),
                format!("model.relativity={relativity}"),
            ];
            let mut simulation = on_cpu(&written(TANGLE, &keys.each_ref().map(String::as_str)));
            simulation.run(3).unwrap();
            let difference = simulation.advance_checked(1).unwrap();
            assert!(difference.passes() && difference.conclusive, "{keys:?}: {difference:?}");
        }
    }
}

#[test]
fn a_linear_wave_converges_at_second_order() {
    // An Alfvén wave along the diagonal. In relativity the field adds to the inertia, and this one goes at half the speed of light.
    let wave = r#"
        model.kind = "fluid"
        model.gamma = 2
        model.terms.wave = "0.001*sin(2*pi*(x + y))"
        start.fields = { pressure = "1", bx = "sqrt(0.5)", by = "sqrt(0.5)", bz = "wave", vz = "-wave*SLOWING" }
    "#;
    for (relativity, slowing) in [("none", 1.0), ("special", 0.5f64)] {
        let error = |cells: u32| {
            let keys = [
                format!("world.size={cells}"),
                format!("world.spacing={}", 1.0 / f64::from(cells)),
                format!("model.relativity={relativity}"),
            ];
            let text = wave.replace("SLOWING", &slowing.to_string());
            let mut simulation = on_cpu(&written(&text, &keys.each_ref().map(String::as_str)));
            let first = array(&mut simulation, "bz");
            run_until(&mut simulation, 0.5f64.sqrt() / slowing);
            relative_error(&array(&mut simulation, "bz"), &first)
        };
        let [coarse, fine] = [32, 64].map(error);
        assert!(fine < 0.02 && coarse / fine > 3.4, "{relativity}: {coarse}, {fine}");
    }
}

#[test]
fn shock_tubes_reach_their_exact_middle_states() {
    let tube = r#"
        model.kind = "fluid"
        world = { size = [400, 1], spacing = 0.0025, boundary = "outflow" }
    "#;
    // Sod's, and the first of Martí and Müller (2003): gamma, the two sides, the time, a cell in the middle, its pressure and speed.
    for (relativity, gamma, [density, pressure], time, cell, middle) in [
        ("none", 1.4, ["1, 0.125", "1, 0.1"], 0.2, 300, [0.303_13, 0.927_45]),
        ("special", 5.0 / 3.0, ["10, 1", "13.33, 1e-6"], 0.4, 270, [1.448, 0.714]),
    ] {
        let keys = [
            format!("model.relativity={relativity}"),
            format!("model.gamma={gamma}"),
            format!("start.fields.density=if(x < 0.5, {density})"),
            format!("start.fields.pressure=if(x < 0.5, {pressure})"),
        ];
        let mut simulation = on_cpu(&written(tube, &keys.each_ref().map(String::as_str)));
        run_until(&mut simulation, time);
        for (name, expected) in ["pressure", "vx"].into_iter().zip(middle) {
            let found = array(&mut simulation, name)[cell];
            assert!((found / expected - 1.0).abs() < 5e-3, "{relativity}: {name} is {found}");
        }
    }
}

#[test]
fn mass_and_energy_are_conserved_and_the_field_has_no_divergence() {
    let cube = written(TANGLE, &["world.size=[19,11,5]", "world.boundary=[\"periodic\",\"periodic\",\"periodic\"]"]);
    let fast = written(TANGLE, &["world.size=[24,20]", "model.relativity=special"]);
    let on_backend = |(backend, machine)| Simulation::new(cube.clone(), machine, Some(backend)).unwrap();
    for mut simulation in variants_for(&cube).into_iter().map(on_backend).chain([on_cpu(&fast)]) {
        let totals = |simulation: &mut Simulation| ["mass", "total_energy"].map(|name| observed(simulation, name));
        let first = totals(&mut simulation);
        run_until(&mut simulation, 6.0);
        let backend = simulation.backend();
        assert!(
            totals(&mut simulation).iter().zip(first).all(|(last, first)| (last / first - 1.0).abs() < 1e-6),
            "{backend}"
        );
        assert!((1e-9..3e-6).contains(&observed(&mut simulation, "divergence")), "{backend}");
        assert_eq!(observed(&mut simulation, "repairs"), 0.0);
    }
    let diverging = written(TANGLE, &["world.size=16", "start.fields.bx=sin(2*pi*x/width)"]);
    assert!(observed(&mut on_cpu(&diverging), "divergence") > 0.1);
}

#[test]
fn bondis_inflow_is_steady() {
    let mut simulation = on_cpu(&scene("torus", &["world.size=[96,16]", "start.flow=bondi", "model.spin=0"]));
    // Within a radius of 10, which nothing from the open edge has reached.
    let inner = |simulation: &mut Simulation| {
        Vec::from_iter(array(simulation, "density").chunks(96).flat_map(|row| row[..50].to_vec()))
    };
    let first = inner(&mut simulation);
    run_until(&mut simulation, 40.0);
    assert!(relative_error(&inner(&mut simulation), &first) < 5e-3);
    // At the sonic radius of 8, the density is 1 and the gas falls at 1/4.
    let rate = observed(&mut simulation, "accretion_rate") / (4.0 * std::f64::consts::PI * 16.0);
    assert!((rate - 1.0).abs() < 0.02, "{rate}");
}

#[test]
fn an_unmagnetised_torus_keeps_its_shape() {
    let error = |keys: &[&str]| {
        let mut start = on_cpu(&scene("torus", &["world.size=[64,48]", "start.magnetisation=0"]));
        let (file, _) = saved(&mut start);
        let from_file = format!("start.file={}", file.path);
        let mut simulation = on_cpu(&scene("torus", &[&["world.size=[64,48]", &from_file], keys].concat()));
        run_until(&mut simulation, 60.0);
        relative_error(&array(&mut simulation, "density"), &array(&mut start, "density"))
    };
    let kept = error(&[]);
    let of_another_hole = error(&["model.spin=0.5"]);
    assert!(kept < 0.03 && of_another_hole > 3.0 * kept, "{kept}, {of_another_hole}");
}

#[test]
fn the_shadow_of_a_hole_without_spin_has_a_radius_of_root_27() {
    const PIXELS: u32 = 160;
    const ZOOM: f64 = 3.0;
    let keys = [SMALL_TORUS, "model.spin=0", "start.flow=bondi", "view.exposure=0", &format!("view.zoom={ZOOM}")];
    let mut simulation = on_cpu(&scene("torus", &keys));
    let photograph = Renderer::new(MACHINE.gpu().unwrap(), [PIXELS; 2]).unwrap().shoot(&mut simulation).unwrap();
    let dark = photograph.pixels.chunks(3).filter(|pixel| pixel[2] < 8).count();
    let framed = 1.02 * 26.0 * 3f64.sqrt() / ZOOM;
    let radius = (dark as f64 / std::f64::consts::PI).sqrt() * framed / f64::from(PIXELS);
    assert!((radius / 27f64.sqrt() - 1.0).abs() < 0.005, "{radius}");
}

#[test]
fn a_failed_recovery_is_repaired_and_counted() {
    let blast = r#"
        model.kind = "fluid"
        world.size = 32
        start.fields = { pressure = "if((x - 16)^2 + (y - 16)^2 < 16, 1000, 1e-4)", density = "0.01", bx = "30", by = "20" }
    "#;
    for relativity in ["model.relativity=none", "model.relativity=special"] {
        let mut simulation = on_cpu(&written(blast, &[relativity]));
        simulation.run(40).unwrap();
        assert!(observed(&mut simulation, "repairs") + observed(&mut simulation, "floored") > 0.0, "{relativity}");
        assert!(saved(&mut simulation).1.iter().all(|array| array.values().all(f64::is_finite)));
        assert!(array(&mut simulation, "pressure").iter().all(|&pressure| pressure > 0.0));
    }
    let mut vast = on_cpu(&written(blast, &["start.fields.bx=1e25"]));
    assert!(matches!(vast.run(1), Err(Error::Failed(why)) if why.contains("blew up")));
}

#[test]
fn primitive_variables_are_recovered_from_any_sound_state() {
    let uniform = "model = { kind = \"fluid\", relativity = \"special\" }\nworld.size = [4, 1]";
    for (speed, pressure, field) in
        [(0.0, 1e-6, 0.0), (0.999, 1.0, 0.0), (0.99, 0.01, 3.0), (0.5, 1000.0, 1.0), (0.9, 1.0, 10.0)]
    {
        let keys = [("vy", speed), ("pressure", pressure), ("bx", field), ("by", 0.5 * field)];
        let keys = keys.map(|(name, value)| format!("start.fields.{name}={value}"));
        let mut simulation = on_cpu(&written(uniform, &keys.each_ref().map(String::as_str)));
        simulation.run(3).unwrap();
        assert!((array(&mut simulation, "pressure")[0] / pressure - 1.0).abs() < 5e-3, "{keys:?}");
        assert!((array(&mut simulation, "vy")[0] - speed).abs() < 1e-5, "{keys:?}");
        assert_eq!(observed(&mut simulation, "repairs"), 0.0);
    }
}

#[test]
fn a_run_goes_on_from_its_scene_and_from_its_arrays() {
    let keys = ["world.size=[21,13]", "world.boundary=[\"outflow\",\"periodic\"]"];
    let mut original = on_cpu(&written(TANGLE, &keys));
    original.run(5).unwrap();
    let resumed = fixture("saved.toml", "");
    original.save(resumed.path.as_ref()).unwrap();
    let (file, mut arrays) = saved(&mut original);
    let from_arrays = || on_cpu(&scene(&file.path, &["model.kind=fluid", keys[1]]));
    let mut others = [on_cpu(&scene(&resumed.path, &[])), from_arrays()];
    assert_eq!(others[1].notes(), [""; 0]);
    others.iter_mut().chain([&mut original]).for_each(|simulation| simulation.run(5).unwrap());
    assert_eq!(others[0].state_hash(), original.state_hash());
    assert!(relative_error(&array(&mut others[1], "by"), &array(&mut original, "by")) < 1e-5);
    assert!((observed(&mut others[1], "time") / observed(&mut original, "time") - 1.0).abs() < 1e-6);

    // A field that the user has changed beats the faces that were saved with it.
    let edited = arrays.iter_mut().find(|array| array.name == "bx").unwrap();
    *edited = NamedArray::new("bx", &[13, 21], Numbers::F32(vec![2.0; 13 * 21]));
    numpy::write(&mut std::fs::File::create(&file.path).unwrap(), &arrays).unwrap();
    assert_eq!(array(&mut from_arrays(), "bx"), [2.0; 13 * 21]);
}

#[test]
fn stirring_sets_the_gas_moving_along_the_stroke() {
    let mut simulation = on_cpu(&written("model.kind = \"fluid\"\nworld.size = [20, 10]", &[]));
    simulation
        .touch(&Touch::Drag { from: Vec2::new(4.5, 3.5), to: Vec2::new(4.5, 2.5), radius: 2.0, slice: 0.0 })
        .unwrap();
    let upwards = array(&mut simulation, "vy");
    assert!((upwards[7 * 20 + 4] - 0.5).abs() < 1e-6 && upwards[7 * 20 + 12].abs() < 1e-6);
    assert!(simulation.advance_checked(1).unwrap().passes());
}

#[test]
fn bad_starts_are_refused() {
    let file = fixture("fluid.toml", TANGLE);
    for (keys, words) in [
        (&["start.fields.presure=1"][..], "did you mean `pressure`?"),
        (&["start.fields.density=x - 3"], ", and must be at least `model.density_floor`"),
        (&["start.fields.by=log(-x)"], "`by` is not finite"),
        (&["start.fields.vy=1", "model.relativity=special"], "`vy` makes the gas as fast as light"),
        (&["model.gamma=3", "model.relativity=special"], "sound could be faster than light"),
        (&["world.boundary=[\"walls\",\"walls\",\"walls\"]"], "one for each axis"),
        (&["world.size=1"], "more than one cell"),
        (&["world.size=[131072,131072,131072]"], "too large"),
        (&["model.relativity=kerr", "world.size=[8,64]"], "at least 16 cells"),
        (&["model.relativity=kerr", "start.densest=5"], "no torus"),
        (&["model.relativity=kerr", "start.flow=bondi"], "`model.spin = 0`"),
    ] {
        let message = refusal(&file.path, keys);
        assert!(message.contains(words), "{message}");
    }
}

/// Threads in place of processes. As in MPI, a sender waits for its receiver.
struct Thread {
    rank: usize,
    senders: Vec<SyncSender<Vec<u8>>>,
    receivers: Mutex<Vec<Receiver<Vec<u8>>>>,
}

impl Ranks for Thread {
    fn rank(&self) -> usize {
        self.rank
    }

    fn count(&self) -> usize {
        self.senders.len()
    }

    fn send(&self, to: usize, bytes: &[u8]) {
        self.senders[to].send(bytes.into()).unwrap();
    }

    fn receive(&self, from: usize) -> Vec<u8> {
        self.receivers.lock().unwrap()[from].recv().unwrap()
    }
}

fn threads(count: usize) -> Vec<Thread> {
    let mut all =
        Vec::from_iter((0..count).map(|rank| Thread { rank, senders: Vec::new(), receivers: Mutex::default() }));
    for (from, to) in (0..count).flat_map(|from| (0..count).map(move |to| (from, to))) {
        let (sender, receiver) = sync_channel(0);
        all[from].senders.push(sender);
        all[to].receivers.get_mut().unwrap().push(receiver);
    }
    all
}

#[test]
fn slabs_give_the_result_of_one_process() {
    for (scene, count) in [
        (written(TANGLE, &["world.size=[9,11]"]), 3),
        (written(TANGLE, &["world.size=[5,4,9]", "world.boundary=walls"]), 4),
        (written(TANGLE, &["world.size=[31,1]"]), 2),
        (scene("torus", &[SMALL_TORUS]), 3),
    ] {
        let outcome = |simulation: &mut Simulation| {
            simulation.run(12).unwrap();
            (simulation.state_hash().unwrap(), observed(simulation, "total_energy") as f32)
        };
        let take_part = |thread| {
            let shared = Simulation::among(Arc::new(thread), scene.clone(), MACHINE.clone(), Backend::Cpu).unwrap();
            shared.map(|mut simulation| outcome(&mut simulation))
        };
        let outcomes = std::thread::scope(|scope| {
            let running = Vec::from_iter(threads(count).into_iter().map(|thread| scope.spawn(|| take_part(thread))));
            Vec::from_iter(running.into_iter().filter_map(|thread| thread.join().unwrap()))
        });
        assert_eq!(outcomes, [outcome(&mut on_cpu(&scene))]);
    }
}
