use std::cell::Cell;
use std::time::{Duration, Instant};

use super::{MACHINE, on_cpu, scene, variants};
use crate::error::{Error, Result};
use crate::gpu::Stage;
use crate::measure::bench::measure;
use crate::measure::ceilings::MachineCeilings;
use crate::measure::company::{Alone, Company};
use crate::measure::energy::Meter;
use crate::measure::precision::scenes::accuracy;
use crate::measure::precision::{Distribution, Numbers, Point, Problem, study};
use crate::models::Touch;
use crate::patterns::Unit;
use crate::scene::built_in;
use crate::{Backend, Simulation};

#[test]
fn each_type_of_number_has_the_error_that_its_bits_allow() {
    let Ok(gpu) = MACHINE.gpu() else { return };
    let study = study(gpu, &Problem::ALL, &[Distribution::Uniform], &Alone).unwrap();
    let find = |points: &[Point], problem, numbers, last: bool| {
        let mut own = points.iter().filter(|point| (point.problem, point.numbers) == (problem, numbers));
        if last { own.next_back() } else { own.next() }.unwrap().error.unwrap_or(f64::INFINITY)
    };
    for problem in Problem::ALL {
        let error = |numbers| find(&study.by_size, problem, numbers, false);
        assert!(error(Numbers::F32) < 3e-7, "{problem:?}");
        if study.skipped.is_none() {
            assert!(error(Numbers::Split) < 2e-6, "{problem:?}");
            assert!((1e-5..1e-3).contains(&error(Numbers::F16WideSums)), "{problem:?}");
        }
    }
    if study.skipped.is_none() {
        let longest = |numbers| find(&study.by_size, Problem::Sum, numbers, true);
        assert!(longest(Numbers::F16) > 100.0 * longest(Numbers::F16WideSums), "a long sum in f16 loses its terms");
        assert!(find(&study.by_size, Problem::Distances, Numbers::F16WideSums, true) > 1.0, "far points cancel");
        let [first, last] = [false, true].map(|last| find(&study.by_steps, Problem::Stencil, Numbers::F16, last));
        assert!(last > 2.0 * first, "rounding adds up over steps");
    }
}

#[test]
fn a_fork_goes_its_own_way_and_the_gaps_show_where() {
    let mut original = on_cpu(&scene("life", &["world.size=[40,30]", "start.density=0"]));
    let mut fork = original.snapshot().unwrap().resume(&MACHINE, Backend::Cpu).unwrap();
    fork.touch(&Touch::Stroke { from: [7.5, 20.5], to: [7.5, 20.5], radius: 0.1, erase: false }).unwrap();
    let gaps = original.gaps(&mut fork).unwrap();
    assert_eq!((gaps.count, gaps.differing, gaps.map[20 * 40 + 7], gaps.map[0]), (1200, 1, Some(1.0), Some(0.0)));
}

#[test]
fn every_model_has_a_cost_and_no_gaps_to_itself() {
    for name in built_in() {
        let mut simulation = on_cpu(&scene(name, &[]).reduced(2).unwrap());
        simulation.run(1).unwrap();
        let mut twin = simulation.snapshot().unwrap().resume(&MACHINE, Backend::Cpu).unwrap();
        let cost = twin.loaded().model.cost(&simulation.state().unwrap(), None, None).unwrap();
        let gaps = simulation.gaps(&mut twin).unwrap();
        assert!(cost.bytes > 0.0 && cost.flops > 0.0 && cost.product_flops == 0.0, "{name}: {cost:?}");
        assert!(gaps.count > 0 && gaps.differing == 0, "{name}");
    }
}

#[test]
fn the_cost_of_a_stencil_on_tensor_halves_only_the_rows_that_are_folded() {
    let products_for_a_cell = |radius: u32, numbers: &str| {
        let keys = [&format!("model.radius={radius}"), &format!("model.numbers={numbers}")];
        let mut simulation =
            on_cpu(&scene("bench/lenia13", &[keys[0], keys[1], "world.size=100", "model.convolution=direct"]));
        let state = simulation.state().unwrap();
        let cost = simulation.loaded().model.cost(&state, Some(Unit::Tensor { tile: 16 }), None).unwrap();
        cost.product_flops / 2.0 / 1e4
    };
    // The width of a band, times the rows, times the terms. The kernel is zero at its radius, and ends a cell sooner.
    assert_eq!(products_for_a_cell(13, "f16"), 48.0 * 12.5);
    assert_eq!(products_for_a_cell(13, "split"), 48.0 * 12.5 * 3.0);
    assert_eq!(products_for_a_cell(3, "split"), 32.0 * 5.0 * 3.0);
    assert_eq!(products_for_a_cell(40, "f16"), 96.0 * 79.0);
}

#[test]
fn the_figures_of_a_measurement_agree_with_each_other() {
    let mut simulation = on_cpu(&scene("coral", &["world.size=[40,30]"]));
    let meter = Meter::new(&MACHINE);
    meter.assume(Backend::Cpu, 50.0);
    let measured = measure(&mut simulation, &meter, Duration::ZERO, Instant::now(), &Alone).unwrap();
    let near = |a: f64, b: f64| (a / b - 1.0).abs() < 1e-6;
    assert!(near(measured.joules, measured.watts * 1200.0 / measured.rate));
    assert!(near(measured.joules_per_unit * 1200.0, measured.joules));
    assert!(near(measured.passes_ms.values().sum(), measured.ms.median));
    assert_eq!(measured.cost.bytes, 1200.0 * 2.0 * 8.0, "two channels, read and written");
}

#[test]
fn the_stages_of_particles_hold_a_search_wherever_the_timing_ends() {
    let mut simulation = on_cpu(&scene("melt", &["start.cells=4", "model.skin=0.3"]));
    let meter = Meter::new(&MACHINE);
    simulation.run(100).unwrap();
    for _ in 0..20 {
        let stages = measure(&mut simulation, &meter, Duration::ZERO, Instant::now(), &Alone).unwrap().passes_ms;
        assert!(stages.contains_key(&Stage::Search) && stages.contains_key(&Stage::Rule), "{stages:?}");
    }
}

/// Cancels a measurement once it has asked so many times whether to go on.
struct Impatient(Cell<u32>);

impl Company for Impatient {
    fn go_on(&self) -> Result<()> {
        let left = self.0.get().checked_sub(1).ok_or(Error::Failed("cancelled".into()))?;
        self.0.set(left);
        Ok(())
    }

    fn make_way(&self, _: Backend) -> Result<()> {
        self.go_on()
    }

    fn was_undisturbed(&self) -> bool {
        false
    }

    fn others_watts(&self, _: Backend) -> Option<f64> {
        None
    }

    fn aside<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        work()
    }
}

#[test]
fn every_measurement_can_be_cancelled() {
    let impatient = || Impatient(3.into());
    let cancelled = Some(Error::Failed("cancelled".into()));
    let mut simulation = on_cpu(&scene("coral", &["world.size=[40,30]"]));
    let for_ever = Duration::from_secs(1 << 20);
    assert_eq!(
        measure(&mut simulation, &Meter::new(&MACHINE), for_ever, Instant::now(), &impatient()).err(),
        cancelled
    );
    assert_eq!(MachineCeilings::measure(&MACHINE, &impatient()).err(), cancelled);
    if let Ok(gpu) = MACHINE.gpu() {
        assert_eq!(study(gpu, &Problem::ALL, &Distribution::ALL, &impatient()).err(), cancelled);
    }
}

#[test]
fn a_measurement_that_is_always_disturbed_still_ends() {
    let mut simulation = on_cpu(&scene("coral", &["world.size=[40,30]"]));
    let duration = Duration::from_millis(20);
    let company = Impatient(u32::MAX.into());
    assert!(measure(&mut simulation, &Meter::new(&MACHINE), duration, Instant::now(), &company).unwrap().rate > 0.0);
}

#[test]
fn enlarging_multiplies_the_work_of_every_generated_world() {
    for name in built_in() {
        let small = scene(name, &[]).reduced(2).unwrap();
        let loaded = small.load().unwrap();
        let larger = small.enlarged(&loaded, 4).unwrap().load().unwrap();
        let growth = larger.model.work().0 as f64 / loaded.model.work().0 as f64;
        // Water comes in cubes, of which the small world has one.
        let most = if small.model() == "molecules" { 9.0 } else { 6.0 };
        assert!((3.5..most).contains(&growth), "{name}: {growth}");
    }
    let file = super::fixture("edges.txt", "1 2\n2 3\n");
    let from_file = scene(&file.path, &[]);
    assert!(from_file.enlarged(&from_file.load().unwrap(), 4).is_err());
}

/// At this size PageRank's change comes within rounding of its tolerance, and a further round moves the ranks by 1e-5.
#[test]
fn drift_is_taken_at_one_step_where_the_runs_end_a_step_apart() {
    let scene = scene("bench/communities", &[]).reduced(1).unwrap();
    for (backend, machine) in variants().into_iter().filter(|variant| variant.0 == Backend::Rt) {
        let mut simulation = Simulation::new(scene.clone(), machine, Some(backend)).unwrap();
        let drift = accuracy(&mut simulation).unwrap().drift;
        assert!(drift.iter().all(|&gap| gap < 1e-6), "{drift:?}");
    }
}
