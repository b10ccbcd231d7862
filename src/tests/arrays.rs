//! The reference here is the standard library.

use proptest::prelude::*;
use proptest::test_runner::{Config, TestRng, TestRunner};
use serde_json::json;

use super::{conforms, fixture, on_cpu, refusal, scene, switching, variants};
use crate::gpu::Probe;
use crate::models::Touch;
use crate::{Backend, Simulation};

const TASKS: [&[&str]; 6] = [
    &["model.kind=sum"],
    &["model.kind=scan"],
    &["model.kind=min-max"],
    &["model.kind=sort"],
    &["model.kind=sort", "start.pairs=true"],
    &["model.kind=range-min", "start.queries=300"],
];

/// Runs every task on every backend, on seeded random columns of these values.
fn property(number: &str, value: impl Strategy<Value = String>) {
    let config = Config { cases: 3, max_shrink_iters: 0, failure_persistence: None, ..Config::default() };
    let mut runner = TestRunner::new_with_rng(config.clone(), TestRng::deterministic_rng(config.rng_algorithm));
    let outcome = runner.run(&prop::collection::vec(value, 2..1500), |values| {
        let file = fixture("column.csv", &format!("x\n{}\n", values.join("\n")));
        for task in TASKS {
            assert!(
                conforms(&file.path, &[task, &[&format!("start.type={number}")]].concat(), u64::MAX)
                    .iter()
                    .all(|run| run.finished())
            );
        }
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn unsigned_columns() {
    property("u32", prop_oneof![any::<u32>(), 0..4u32, Just(u32::MAX)].prop_map(|value| value.to_string()));
}

#[test]
fn signed_columns() {
    property(
        "i32",
        prop_oneof![any::<i32>(), -2..3, Just(i32::MIN), Just(i32::MAX)].prop_map(|value| value.to_string()),
    );
}

#[test]
fn float_columns() {
    let wide = (-1f32..1.0, -20..20).prop_map(|(digits, power)| digits * 10f32.powi(power));
    property("f32", prop_oneof![wide, Just(0.0), Just(-0.0), Just(1.5)].prop_map(|value| format!("{value:?}")));
}

#[test]
fn infinities_zeros_and_nan_have_their_places() {
    let file = fixture("odd.csv", "x\n2\n0\n-0.0\ninf\n1\nnan\n-inf\n-0.0\nnan\n");
    for task in TASKS {
        conforms(&file.path, task, u64::MAX);
    }
    let saved = fixture("sorted.csv", "");
    let mut sorted = on_cpu(&scene(&file.path, &["start.pairs=true"]));
    sorted.run(9).unwrap();
    sorted.save(saved.path.as_ref()).unwrap();
    assert_eq!(
        std::fs::read_to_string(&saved.path).unwrap(),
        "value,first_position\n-inf,6\n-0,2\n-0,7\n0,1\n1,4\n2,0\ninf,3\nNaN,5\nNaN,8\n"
    );
}

#[test]
fn every_generator_and_awkward_size() {
    let generators = ["uniform", "normal", "log-normal", "sorted", "reversed", "few-distinct"];
    for (count, generator) in [0, 1, 16, 17, 4096, 4099].into_iter().zip(generators).chain([(257, "normal")]) {
        for task in TASKS {
            conforms(
                "sort",
                &[task, &["start.type=f32", &format!("start.count={count}"), &format!("start.generator={generator}")]]
                    .concat(),
                u64::MAX,
            );
        }
    }
}

#[test]
fn a_sort_carries_on_after_any_pass() {
    let scene = scene("sort", &["start.type=f32", "start.count=700", "start.pairs=true"]);
    let mut alone = on_cpu(&scene);
    alone.run(u64::MAX).unwrap();
    assert_eq!((alone.step(), &alone.observables().unwrap()["descents"]), (4, &json!(0)));
    for mut switched in switching(&scene, 4, 1024) {
        assert_eq!(switched.state_hash(), alone.state_hash());
    }
}

#[test]
fn a_dragged_range_is_answered() {
    let file = fixture("few.txt", "1.5\n9\n4\n7\n4\n0\n");
    for mut simulation in conforms(&file.path, &["model.kind=range-min"], u64::MAX) {
        simulation.touch(&Touch::Span([4.5, 1.2])).unwrap();
        assert_eq!(
            json!(simulation.observables().unwrap()),
            json!({ "count": 6, "queries": 1, "first": 1, "last": 4, "min": 4, "min_position": 2 })
        );
    }
}

#[test]
fn bad_columns_are_refused_by_name() {
    let file = fixture("table.csv", "a,b\n1,2.5\n3,x\n");
    assert!(refusal(&file.path, &["model.kind=sum", "start.column=b"]).contains("table.csv:3: "));
    let halves = fixture("halves.csv", "a,b\n1,2.5\n");
    assert!(refusal(&halves.path, &["model.kind=sum"]).contains("choose a column"));
    assert!(
        refusal(&halves.path, &["model.kind=sum", "start.column=b", "start.type=i32"])
            .contains("2.5 does not fit in i32")
    );
}

#[test]
fn a_repeated_sort_sorts_its_kept_input() {
    let scene = scene("sort", &["start.count=3000"]);
    let mut alone = on_cpu(&scene);
    alone.run(u64::MAX).unwrap();
    for mut simulation in conforms("sort", &["start.count=3000"], 0).into_iter().skip(1) {
        assert_eq!(simulation.repeat(2, &Probe::Off).unwrap().unwrap().0.steps, 2);
        assert_eq!(simulation.observables(), alone.observables());
    }
}

#[test]
fn looking_back_and_giving_it_up_both_give_the_right_answer() {
    let Some((backend, machine)) = variants().into_iter().find(|variant| variant.0 == Backend::Gpu) else { return };
    // The scan has more than one family of stretches.
    let scans = ["model.kind=scan", "start.count=2200003"];
    let sorts = ["model.kind=sort", "start.count=20011"];
    for patience in [0, 4000] {
        let machine = machine.clone().with_gpu(|mut gpu| {
            gpu.meddling.patience = Some(patience);
            Ok(gpu)
        });
        for (task, number) in [(scans, "start.type=u32"), (scans, "start.type=f32"), (sorts, "start.type=f32")] {
            let scene = scene("sort", &[task[0], task[1], number]);
            let mut simulation = Simulation::new(scene, machine.clone(), Some(backend)).unwrap();
            let difference = simulation.advance_for_check(u64::MAX).unwrap().check().unwrap();
            assert!(difference.passes() && difference.conclusive, "{task:?} after {patience} tries: {difference:?}");
        }
    }
}
