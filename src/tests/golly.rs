//! Golly's rules and grids. Every population here was printed by `bgolly` 3.3.

use super::{Fixture, conforms_without, fixture, on_cpu, refusal, scene};
use crate::Simulation;
use crate::gpu::Tracer;

const SOUP: &str = "bboboooobbob$ooboobbobbbb$obobboobobbo$obobbobooboo$oobobooboobo$bboooboboobb$bbbbooooobob$\
                    boboobooooob$oobbbbbobbbb$obobobboobbb$oboooooobboo$oobobobobbbo!";

fn soup(rule: &str) -> Fixture {
    fixture("soup.rle", &format!("x = 12, y = 12, rule = {rule}\n{SOUP}"))
}

fn population(simulation: &mut Simulation) -> u64 {
    simulation.observables().unwrap()["population"].as_u64().unwrap()
}

/// After 21 steps from the soup.
#[track_caller]
fn end_with(populations: &[(&str, u64)]) {
    for &(rule, expected) in populations {
        let mut simulation = on_cpu(&scene(&soup(rule).path, &[]));
        simulation.run(21).unwrap();
        assert_eq!(population(&mut simulation), expected, "{rule}");
        assert!(simulation.advance_checked(1).unwrap().passes(), "{rule}");
    }
}

#[test]
fn maps_of_each_neighbourhood() {
    end_with(&[
        ("MAPFkoSUuTacOZyD8qk2h6YQGwYnCQnnphR1YFCBBNv61cTwWaxMmndY/w1x5f/CKbNkAlQZqdFrdttiDHCsPh4IQ", 557),
        ("MAPFhQrRFZVbYmqgrytrjqVeA", 219),
        ("MAPFvpFNQ", 136),
    ]);
}

#[test]
fn rules_in_which_empty_space_is_born() {
    end_with(&[
        ("B013568/S01", 90),
        ("B0123478/S01234678", 38),
        ("B02/S1V", 128),
        ("B01/S2H", 91),
        ("B013/S01:P14,14", 79),
    ]);
}

#[test]
fn hexagonal_non_totalistic_and_named_rules() {
    end_with(&[
        ("B2/S34H", 30),
        ("12a/2-e/4", 579),
        ("W30", 852),
        ("WireWorld", 75),
        ("BriansBrain", 16),
        ("LifeHistory", 38),
    ]);
}

#[test]
fn every_kind_of_grid() {
    end_with(&[
        ("B3/S23", 38),
        ("B3/S23:T12+5,12", 25),
        ("B3/S23:T13,12-2", 30),
        ("B3/S23:K12*,13", 28),
        ("B3/S23:K13,12*", 41),
        ("B3/S23:K12*+1,13", 20),
        ("B3/S23:K13,12*+1", 40),
        ("B3/S23:C12,13", 33),
        ("B3/S23:S12", 36),
        ("B3/S23:T0,12", 19),
        ("B3/S23:P12,0", 18),
        ("345/2/4:K12*,12", 53),
    ]);
}

#[test]
fn every_backend_looks_rules_up() {
    for (rule, expected, skipped) in [
        ("B3/S23:K13,12*+1", 40, None),
        ("B013568/S01", 90, Some(Tracer::Query)),
        ("12a/2-e/4", 579, Some(Tracer::Query)),
        ("LifeHistory", 38, Some(Tracer::Query)),
    ] {
        for mut simulation in conforms_without(skipped, &soup(rule).path, &[], 2) {
            simulation.run(19).unwrap();
            assert_eq!(population(&mut simulation), expected, "{rule} on {}", simulation.backend());
        }
    }
}

#[test]
fn the_gliders_of_the_r_pentomino_meet_no_edge() {
    let file = fixture("r.rle", "x = 3, y = 3, rule = B3/S23\nb2o$2o$bo!");
    let mut simulation = on_cpu(&scene(&file.path, &[]));
    simulation.run(1103).unwrap();
    assert_eq!(population(&mut simulation), 116);
    let cells = simulation.work().0;
    simulation.run(2000).unwrap();
    assert_eq!(population(&mut simulation), 116);
    assert!(simulation.work().0 > cells);
}

/// Both rules spread at the speed of light.
#[test]
fn a_world_grows_alike_on_every_backend_and_after_a_save() {
    for rule in ["B12/S", "B1e/S012345678"] {
        let file = fixture("dot.rle", &format!("x = 1, y = 8, rule = {rule}:T0,8\no!"));
        let scene_of = |path: &str| scene(path, &[]);
        let mut alone = on_cpu(&scene_of(&file.path));
        let first_cells = alone.work().0;
        alone.run(35).unwrap();
        let saved = file.path.replace("dot.rle", "saved.toml");
        alone.save(saved.as_ref()).unwrap();
        let mut resumed = on_cpu(&scene_of(&saved));
        alone.run(35).unwrap();
        resumed.run(35).unwrap();
        assert!(alone.work().0 > first_cells, "{rule}");
        let on_backend = |(backend, machine)| {
            let mut simulation = crate::Simulation::new(scene_of(&file.path), machine, Some(backend)).unwrap();
            simulation.run(70).unwrap();
            simulation
        };
        for mut other in super::variants().into_iter().map(on_backend).chain([resumed]) {
            assert_eq!((other.step(), other.state_hash()), (70, alone.state_hash()), "{rule}");
        }
    }
}

#[test]
fn a_batch_of_rays_is_taken_again_if_the_pattern_outgrows_it() {
    // It spreads at the speed of light, so soon every batch has more cells than were foreseen.
    let file = fixture("dot.rle", "x = 1, y = 1, rule = B1/S012345678:T96,64\no!");
    let mut alone = on_cpu(&scene(&file.path, &[]));
    alone.run(60).unwrap();
    for (backend, machine) in super::variants().into_iter().filter(|variant| variant.0 == crate::Backend::Rt) {
        let mut simulation = crate::Simulation::new(scene(&file.path, &[]), machine, Some(backend)).unwrap();
        simulation.advance(60).unwrap();
        assert_eq!(simulation.state_hash(), alone.state_hash());
    }
}

#[test]
fn a_rule_file_is_found_beside_the_pattern_or_above_it() {
    let rule = "@RULE Drift\n@TABLE\nn_states:2\nneighborhood:vonNeumann\nsymmetries:none\nvar a={0,1}\n0,0,0,0,1,1\n";
    let root = tempfile::tempdir().unwrap();
    let folder = root.path().join("Patterns/Deep");
    let pattern = folder.join("dot.rle");
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(&pattern, "x = 1, y = 1, rule = Drift\no!").unwrap();
    let pattern = pattern.to_str().unwrap();
    assert!(refusal(pattern, &[]).contains("no Drift.rule"));
    for place in [folder, root.path().join("Rules")] {
        std::fs::create_dir_all(&place).unwrap();
        std::fs::write(place.join("Drift.rule"), rule).unwrap();
        let mut simulation = on_cpu(&scene(pattern, &[]));
        simulation.run(9).unwrap();
        assert_eq!(population(&mut simulation), 10);
        std::fs::remove_file(place.join("Drift.rule")).unwrap();
    }
}
