use serde_json::json;

use super::{conforms, fixture, on_cpu, refusal, scene, switching};

#[test]
fn every_generator_in_both_directions() {
    for generator in ["geometric", "grid", "small-world", "kronecker"] {
        for directed in [false, true] {
            let keys =
                [&format!("start.generator={generator}"), &format!("world.directed={directed}"), "start.degree=24"];
            for simulation in conforms("wavefront", &[&keys[..], &["start.nodes=1009"]].concat(), u64::MAX) {
                assert!(simulation.finished() && simulation.step() > 1);
            }
        }
    }
}

#[test]
fn sizes_around_a_tile_and_a_word() {
    for nodes in [1, 2, 7, 8, 9, 15, 16, 17, 31, 32, 33] {
        for mut simulation in
            conforms("wavefront", &["start.generator=grid", &format!("start.nodes={nodes}")], u64::MAX)
        {
            let sizes = simulation.observables().unwrap()["level_sizes"].as_array().unwrap().clone();
            assert_eq!(sizes.iter().map(|size| size.as_u64().unwrap()).sum::<u64>(), nodes);
        }
    }
}

#[test]
fn a_star_is_crossed_through_its_hub() {
    let star = fixture("star.txt", &(1..=3000).map(|leaf| format!("0 {leaf}\n")).collect::<String>());
    for mut simulation in conforms(&star.path, &["model.source=2999"], u64::MAX) {
        assert_eq!(simulation.observables().unwrap()["level_sizes"], json!([1, 1, 2999]));
    }
}

#[test]
fn loops_are_dropped_repeats_merged_and_ids_kept() {
    let file = fixture("small.txt", "# Directed graph\n007 b\nb 007\nb b\nb c\nb c\nd c\n");
    for (directed, edges, sizes) in [(true, 4, json!([1, 1, 1])), (false, 3, json!([1, 1, 1, 1]))] {
        for mut simulation in
            conforms(&file.path, &["model.source=007", &format!("world.directed={directed}")], u64::MAX)
        {
            assert_eq!(
                json!(simulation.observables().unwrap()),
                json!({ "nodes": 4, "edges": edges, "level_sizes": sizes })
            );
        }
    }
    assert!(refusal(&file.path, &["model.source=7"]).contains("the source `7` is not a node"));
}

#[test]
fn switching_changes_nothing() {
    for directed in ["world.directed=false", "world.directed=true"] {
        let scene = scene("small-world", &["start.nodes=700", directed]);
        let mut alone = on_cpu(&scene);
        alone.run(u64::MAX).unwrap();
        assert!(alone.step() > 12, "every backend gets a turn");
        for mut switched in switching(&scene, 150, 1024) {
            assert_eq!((switched.step(), switched.state_hash()), (alone.step(), alone.state_hash()));
        }
    }
}
