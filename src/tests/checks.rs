//! Every check can fail: each pattern's is given results that are wrong in several ways.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{MACHINE, on_cpu, scene, variants_for};
use crate::measure::bench::{Measured, measure};
use crate::measure::company::Alone;
use crate::measure::energy::Meter;
use crate::patterns::edges::Vertices;
use crate::patterns::far::Bodies;
use crate::patterns::flow::{Gas, planes};
use crate::patterns::molecules::Conformation;
use crate::patterns::neighbours::Particles;
use crate::patterns::order::Column;
use crate::patterns::sequence::World;
use crate::patterns::stencil::Cells;
use crate::patterns::{Difference, Precision, universe};
use crate::sim::Unchecked;
use crate::{Backend, Machine, Scene, Simulation};

/// A way to make a right result wrong.
type Fault<'a, S> = (&'a str, &'a dyn Fn(&mut S));

fn check_with<S: Clone + Send + Sync + 'static>(right: &Unchecked, fault: &dyn Fn(&mut S)) -> Difference {
    let mut state = right.after.downcast_ref::<S>().unwrap().clone();
    fault(&mut state);
    let mut wrong = right.clone();
    wrong.after = Arc::new(state);
    wrong.check().unwrap()
}

/// After `settling` steps the next ones pass conclusively. The unchanged state fails, and so does each fault.
fn catches<S: Clone + Send + Sync + 'static>(scene: &Scene, settling: u64, faults: &[Fault<S>]) {
    let mut simulation = on_cpu(scene);
    simulation.run(settling).unwrap();
    let right = simulation.advance_for_check(u64::MAX).unwrap();
    let label = format!("{} as {}", scene.name(), scene.model());
    let difference = right.check().unwrap();
    assert!(difference.passes() && difference.conclusive, "{label}: {difference:?}");
    let unchanged = |state: &mut S| state.clone_from(right.before.downcast_ref().unwrap());
    for (name, fault) in faults.iter().chain([&("unchanged", &unchanged as &dyn Fn(&mut S))]) {
        let difference = check_with(&right, fault);
        assert!(!difference.passes() && difference.conclusive, "{label}, {name}: {difference:?}");
    }
}

fn mirror(cells: &mut Cells) {
    let [width, _] = cells.size();
    *cells = Cells::from_fn(cells.size(), cells.format(), |x, y| cells.get(width - 1 - x, y));
}

/// Changes the first channel of one cell.
fn corrupt(cells: &mut Cells, change: fn(f32) -> f32) {
    let [first, second] = cells.get(17, 11);
    cells.set(17, 11, [change(first), second]);
}

#[test]
fn wrong_cells_are_caught() {
    let mirrored = |world: &mut universe::World| mirror(&mut world.cells);
    let one_cell = |world: &mut universe::World| corrupt(&mut world.cells, |state| f32::from(state == 0.0));
    for rule in ["model.rule=B3/S23", "model.rule=345/2/4", "model.rule=B2-a/S12"] {
        catches(&scene("life", &["world.size=[41,23]", rule]), 0, &[("mirrored", &mirrored), ("one cell", &one_cell)]);
    }
}

#[test]
fn wrong_fields_are_caught() {
    let faults: [Fault<Cells>; 3] = [
        ("mirrored", &mirror),
        ("one cell", &|cells| corrupt(cells, |value| value + 0.002)),
        ("NaN", &|cells| corrupt(cells, |_| f32::NAN)),
    ];
    catches(&scene("tissue", &["model.radius=7", "world.size=[67,35]", "start.density=1"]), 2, &faults);
    catches(&scene("coral", &["world.size=[41,23]", "start.density=0.5"]), 2, &faults);
}

#[test]
fn a_nan_is_caught_outside_the_sample() {
    let mut simulation = on_cpu(&scene("tissue", &["world.size=[900,700]", "start.density=1"]));
    let right = simulation.advance_for_check(1).unwrap();
    assert!(right.check().is_ok_and(|difference| difference.sampled && difference.passes()));
    let difference = check_with(&right, &|cells: &mut Cells| cells.set(898, 1, [f32::NAN, 0.0]));
    assert_eq!((difference.error, difference.measure), (1.0, "numbers that are not finite"));
}

#[test]
fn a_field_is_held_to_the_accuracy_of_its_numbers() {
    let keys = ["world.size=[41,23]", "start.density=0.5"];
    let mut simulation = on_cpu(&scene("coral", &keys));
    let right = simulation.advance_for_check(1).unwrap();
    let mut rounded = right.after.downcast_ref::<Cells>().unwrap().clone();
    rounded = Cells::from_fn(rounded.size(), rounded.format(), |x, y| rounded.get(x, y).map(|value| value * 1.0003));
    let rounded: crate::models::Kept = Arc::new(rounded);
    let passes = |numbers: &str, backend: Backend| {
        let model = scene("coral", &[keys[0], keys[1], &format!("model.numbers={numbers}")]).load().unwrap().model;
        (model.precision(backend), model.check(&right.before, &rounded, right.done, backend).unwrap().passes())
    };
    assert_eq!(passes("f16", Backend::Gpu), (Precision::F32, false));
    assert_eq!(passes("split", Backend::Tensor), (Precision::Split, false));
    assert_eq!(passes("f16", Backend::Tensor), (Precision::F16, true));
}

#[test]
fn a_state_that_stands_still_is_inconclusive() {
    let still = [
        scene("life", &["world.size=[41,23]", "start.density=0"]),
        scene("sort", &["start.count=0"]),
        scene("sort", &["start.count=1"]),
        scene("melt", &["start.cells=3", "start.density=0.001", "start.temperature=0"]),
        scene("small-world", &["model.kind=triangles", "start.generator=grid", "start.nodes=100"]),
    ];
    for scene in still {
        let difference = on_cpu(&scene).advance_checked(u64::MAX).unwrap();
        assert!(difference.passes() && !difference.conclusive, "{}: {difference:?}", scene.name());
    }
    let mut dying = on_cpu(&scene("tissue", &["world.size=[41,23]", "model.radius=7", "model.mu=0.9"]));
    assert!(dying.advance_checked(1).unwrap().conclusive);
    dying.run(50).unwrap();
    assert!(dying.advance_checked(1).is_ok_and(|settled| settled.passes() && !settled.conclusive));
}

#[test]
fn wrong_particles_are_caught() {
    let faults: [Fault<Particles>; 5] = [
        ("mirrored", &|state| state.velocities.iter_mut().for_each(|velocity| velocity[0] = -velocity[0])),
        ("one velocity", &|state| state.velocities[5][1] += 1.0),
        ("one neighbour", &|state| state.census[5][0] += 1),
        ("NaN velocity", &|state| state.velocities[5][1] = f32::NAN),
        ("NaN position", &|state| state.positions[5][1] = f32::NAN),
    ];
    catches(&scene("melt", &["start.cells=4"]), 20, &faults);
    for name in ["starlings", "tumbler", "cells"] {
        catches(&scene(name, &["start.count=300"]), 5, &faults);
    }
}

#[test]
fn wrong_molecules_are_caught() {
    let faults: [Fault<Conformation>; 5] = [
        ("forces 0.3% too strong", &|state| state.forces.as_flattened_mut().iter_mut().for_each(|part| *part *= 1.003)),
        ("one velocity", &|state| state.particles.velocities[5][1] += 1.0),
        ("one position", &|state| state.particles.positions[5][1] += 0.001),
        ("one neighbour", &|state| state.particles.census[5][0] += 1),
        ("NaN force", &|state| state.forces[5][1] = f32::NAN),
    ];
    catches(&scene("water", &["start.cells=2"]), 5, &faults);
    catches(&scene("folding", &["start.residues=6"]), 5, &faults);
}

#[test]
fn wrong_gas_is_caught() {
    let change = |plane: usize, factor: f32| {
        move |gas: &mut Gas| {
            gas.values.chunks_mut(24 * 22).nth(plane).unwrap().iter_mut().for_each(|value| *value *= factor)
        }
    };
    let faults: [Fault<Gas>; 7] = [
        ("momentum", &change(planes::MOMENTUM, 1.002)),
        ("pressure", &change(planes::PRESSURE, 1.01)),
        ("faces", &change(planes::FACES, 1.002)),
        ("NaN", &change(planes::FIELD, f32::NAN)),
        ("time", &|gas| gas.clock.time *= 1.001),
        ("next step too long", &|gas| gas.clock.rate *= 0.9),
        ("next step too short", &|gas| gas.clock.rate *= 1.1),
    ];
    catches(&scene("orszag-tang", &["world.size=[20,18]"]), 5, &faults);
    catches(&scene("torus", &["world.size=[20,18]"]), 5, &faults);
}

#[test]
fn wrong_bodies_are_caught() {
    let faults: [Fault<Bodies>; 4] = [
        ("mirrored", &|state| state.positions.iter_mut().for_each(|position| position[0] = -position[0])),
        ("one position", &|state| state.positions[5][1] += 0.01),
        ("one velocity", &|state| state.velocities[5][1] += 0.01),
        ("NaN", &|state| state.velocities[5][1] = f32::NAN),
    ];
    catches(&scene("bench/galaxy", &["start.count=500"]), 1, &faults);
}

#[test]
fn wrong_worlds_of_movers_are_caught() {
    let faults: [Fault<World>; 5] = [
        ("mirrored", &|world| mirror(&mut world.cells)),
        ("one cell", &|world| corrupt(&mut world.cells, |value| value + 0.01)),
        ("NaN cell", &|world| corrupt(&mut world.cells, |_| f32::NAN)),
        ("one mover", &|world| world.movers[1].velocity.x += 0.1),
        ("NaN mover", &|world| world.movers[1].life = f32::NAN),
    ];
    catches(&scene("wildfire", &["world.size=[67,45]", "start.embers=99", "model.radius=4"]), 5, &faults);
    catches(&scene("lamps", &["world.size=[67,45]", "start.lamps=3"]), 5, &faults);
}

#[test]
fn wrong_vertices_are_caught() {
    let faults: [Fault<Vertices>; 4] = [
        ("mirrored", &|state| state.values.reverse()),
        ("one value", &|state| state.values[5] ^= 1 << 20),
        ("NaN", &|state| state.values[5] = f32::NAN.to_bits()),
        ("one missing", &|state| _ = state.values.pop()),
    ];
    for model in ["bfs", "sssp", "pagerank", "triangles", "epidemic"] {
        catches(&scene("small-world", &["start.nodes=300", &format!("model.kind={model}")]), 0, &faults);
    }
    catches(&scene("islands", &["start.nodes=300"]), 0, &faults);
}

#[test]
fn a_run_that_stops_too_early_or_too_late_is_caught() {
    for model in ["pagerank", "epidemic", "bfs", "sssp", "components"] {
        let mut simulation = on_cpu(&scene("small-world", &["start.nodes=300", &format!("model.kind={model}")]));
        let start = simulation.snapshot().unwrap();
        let right = simulation.advance_for_check(3).unwrap();
        let mut early = start.resume(&MACHINE, Backend::Cpu).unwrap();
        early.run(2).unwrap();
        let mut stopped: Vertices = super::state_of(&mut early);
        stopped.active.fill(0);
        assert!(right.check().unwrap().passes(), "{model}");
        assert!(!check_with(&right, &|state: &mut Vertices| state.clone_from(&stopped)).passes(), "{model}");
        assert!(!check_with(&right, &|state: &mut Vertices| state.active.fill(0)).passes(), "{model}");
    }
    let mut simulation = on_cpu(&scene("outbreak", &["start.nodes=300", "model.infection=0", "model.recovery=1"]));
    let ended = simulation.advance_for_check(8).unwrap();
    assert!(simulation.finished() && ended.check().unwrap().passes());
    assert!(!check_with(&ended, &|state: &mut Vertices| state.active.fill(1)).passes());
}

#[test]
fn wrong_arrays_are_caught() {
    let of = |model: &str, more: &str| scene("sort", &[&format!("model.kind={model}"), "start.count=999", more]);
    let one_result: Fault<Column> = ("one result", &|state| state.results[0] ^= 1 << 22);
    let mirrored: Fault<Column> = ("mirrored", &|state| state.results.reverse());
    let nan: Fault<Column> = ("NaN", &|state| state.results[0] = f32::NAN.to_bits());
    let missing: Fault<Column> = ("one missing", &|state| _ = state.results.pop());
    for number in ["start.type=u32", "start.type=f32"] {
        catches(&of("sum", number), 0, &[one_result, nan, missing]);
        catches(&of("scan", number), 0, &[one_result, mirrored, nan, missing]);
        catches(&of("min-max", number), 0, &[one_result, mirrored, nan, missing]);
        let swapped: Fault<Column> = ("two swapped", &|state| Arc::make_mut(&mut state.values).swap(5, 900));
        let reversed: Fault<Column> = ("mirrored", &|state| Arc::make_mut(&mut state.values).reverse());
        catches(&of("sort", number), 0, &[swapped, reversed]);
    }
    catches(&of("sort", "start.pairs=true"), 0, &[one_result, mirrored, nan, missing]);
    catches(&of("range-min", "start.queries=99"), 0, &[one_result, mirrored, nan, missing]);
}

fn benched(scene: &Scene, machine: Machine, backend: Backend) -> Measured {
    let mut simulation = Simulation::new(scene.clone(), machine, Some(backend)).unwrap();
    measure(&mut simulation, &Meter::new(&MACHINE), Duration::ZERO, Instant::now(), &Alone).unwrap()
}

#[test]
fn the_runs_that_are_timed_give_the_right_output() {
    let graph = |keys: &[&str]| scene("small-world", &[&["start.nodes=300"], keys].concat());
    let scenes = [
        graph(&["model.kind=bfs", "start.trials=5"]),
        graph(&["model.kind=pagerank"]),
        graph(&["model.kind=epidemic", "model.course=sis"]),
        graph(&["model.kind=sssp"]),
        scene("sort", &["start.count=3000", "start.pairs=true"]),
        scene("scan", &["start.count=3000"]),
    ];
    for scene in &scenes {
        for (backend, machine) in variants_for(scene).into_iter().take(3) {
            let measured = benched(scene, machine, backend);
            assert!(measured.verified && measured.conclusive, "{} on {backend}: {measured:?}", scene.model());
        }
    }
}

#[test]
fn a_fault_that_only_the_timed_runs_have_is_caught() {
    if MACHINE.gpu().is_err() {
        return;
    }
    let faults = [
        // The search starts from another node than it is told to.
        ("bfs", "vertex == job.source);", "vertex == job.source + 1u);"),
        // Forced rounds stop as if the run had ended.
        ("pagerank", "job.mode == ROUND && status.going == 0u", "job.mode > ROUND"),
    ];
    for (model, right, wrong) in faults {
        let scene = scene("small-world", &["start.nodes=300", &format!("model.kind={model}")]);
        let machine = MACHINE.with_corrupt_kernels(right, wrong);
        let mut stepped = Simulation::new(scene.clone(), machine.clone(), Some(Backend::Gpu)).unwrap();
        assert!(stepped.advance_checked(u64::MAX).unwrap().passes(), "{model}");
        assert!(!benched(&scene, machine, Backend::Gpu).verified, "{model}");
    }
}
