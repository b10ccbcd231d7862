//! What the view of a step shows, against the reference for the same element.

use glam::UVec2;

use super::{scene, variants_for};
use crate::patterns::inspection::{Element, Exhibit, Inspection};
use crate::patterns::neighbours::{Crowd, Reach};
use crate::{Backend, Simulation};

/// The units that must each have a part, with something to show.
fn units_of(backend: Backend) -> Vec<Backend> {
    if backend == Backend::Hybrid { vec![Backend::Tensor, Backend::Rt] } else { vec![backend] }
}

fn agrees(inspection: &Inspection, expected: &[f64], tolerance: f64) -> bool {
    let is_near = |(found, expected): (f64, &f64)| (found - expected).abs() <= tolerance * expected.abs().max(1e-2);
    let found = inspection.findings.iter().map(|finding| finding.value);
    found.len() == expected.len() && found.zip(expected).all(is_near)
}

/// Inspects the backend's own choice and each of `elements`, after `steps` steps.
fn shows_the_truth(name: &str, overrides: &[&str], steps: u64, elements: &[Element], tolerance: f64) {
    let scene = scene(name, overrides);
    for (backend, machine) in variants_for(&scene) {
        let label = format!("{name} {overrides:?} on {backend} ({})", machine.path(backend).unwrap());
        let mut simulation = Simulation::new(scene.clone(), machine, Some(backend)).unwrap();
        simulation.run(steps).unwrap();
        let state = simulation.snapshot().unwrap().state;
        let mut has_found_something = false;
        for asked in [None].into_iter().chain(elements.iter().copied().map(Some)) {
            let inspection = simulation.inspect(asked).unwrap_or_else(|error| panic!("{label}: {error}"));
            let expected = simulation.loaded().model.expected_findings(&state, inspection.element, backend);
            let Inspection { element, findings, parts, .. } = &inspection;
            assert!(
                agrees(&inspection, &expected, tolerance),
                "{label} at {element:?}: {findings:?}, not {expected:?}"
            );
            assert!(!agrees(&inspection, &Vec::from_iter(expected.iter().map(|value| 1.1 * value + 1.0)), tolerance));
            assert!(asked.is_none_or(|asked| asked == *element), "{label} shows {element:?}");
            has_found_something |= expected.iter().all(|&value| value != 0.0);
            for unit in units_of(backend) {
                let part = parts.iter().find(|part| part.way == unit).unwrap_or_else(|| panic!("{label} lacks {unit}"));
                let has_sketch = part.exhibits.iter().any(|exhibit| matches!(exhibit, Exhibit::Sketch(_)));
                assert!(!part.exhibits.is_empty() && (has_sketch || unit != Backend::Rt), "{label}: {unit}");
            }
        }
        assert!(has_found_something, "{label} has only shown zeros");
        assert!(simulation.advance_checked(1).unwrap().passes(), "{label} was disturbed");
    }
}

fn cells<const N: usize>(cells: [[u32; 2]; N]) -> [Element; N] {
    cells.map(|cell| Element::Cell(UVec2::from(cell)))
}

#[test]
fn lattices() {
    let corners = cells([[0, 0], [63, 63], [17, 40]]);
    shows_the_truth("life", &["world.size=64"], 3, &corners, 0.0);
    shows_the_truth("life", &["world.size=64", "model.rule=R5,C0,S33-57,B34-45"], 1, &corners, 0.0);
    shows_the_truth("lenia", &["world.size=64", "start.copies=4", "model.numbers=split"], 2, &corners, 1e-4);
}

#[test]
fn rule_tables_and_transforms() {
    let corners = cells([[0, 0], [47, 39]]);
    shows_the_truth("life", &["world.size=[48,40]", "model.rule=2345/2345e/4"], 2, &corners, 0.0);
    let keys = ["world.size=[48,40]", "model.radius=7", "start.density=1", "model.convolution=transform"];
    shows_the_truth("tissue", &keys, 1, &corners, 2e-3);
}

#[test]
fn formulas() {
    shows_the_truth("flames", &["world.size=64"], 2, &cells([[0, 0], [63, 63], [17, 40]]), 1e-3);
    shows_the_truth("network", &["start.nodes=99"], 2, &[0, 98].map(Element::Index), 1e-4);
}

#[test]
fn particles() {
    let some = [0, 31, 98].map(Element::Index);
    shows_the_truth("melt", &["start.cells=5"], 12, &some, 0.0);
    shows_the_truth("brine", &["start.cells=2", "start.crystal=2"], 2, &some[..1], 0.0);
    shows_the_truth("tumbler", &["start.count=300"], 600, &some, 0.0);
    shows_the_truth("starlings", &["start.count=300"], 2, &some, 1e-4);
}

/// The number that stands before "candidates" in the view's sentences.
fn candidates_shown(inspection: &Inspection) -> f64 {
    let sentences = inspection.parts.iter().map(|part| part.words.as_str());
    let (before, _) = sentences.filter_map(|words| words.split_once(" candidates")).next().unwrap();
    before.rsplit(' ').next().unwrap().replace(',', "").parse().unwrap()
}

#[test]
fn the_cost_of_a_search_counts_the_candidates_that_the_view_shows() {
    const FOLLOWED: u32 = 12;
    let scene = scene("melt", &["start.cells=12", "start.density=0.8442", "model.cutoff=2.5", "model.skin=0.3"]);
    let listed = 0.8442 * 4.0 / 3.0 * std::f64::consts::PI * 2.8f64.powi(3);
    let crowd = Crowd { dimensions: 3, reach: Reach::Fixed(2.5), listed };
    for (backend, machine) in variants_for(&scene) {
        let mut simulation = Simulation::new(scene.clone(), machine, Some(backend)).unwrap();
        simulation.run(30).unwrap();
        let shown_for = |index| candidates_shown(&simulation.inspect(Some(Element::Index(571 * index))).unwrap());
        let shown = (0..FOLLOWED).map(shown_for).sum::<f64>() / f64::from(FOLLOWED);
        let estimate = crowd.candidates(backend);
        assert!((0.8..1.25).contains(&(estimate / shown)), "{backend} shows {shown}, and its cost takes {estimate}");
    }
}

#[test]
fn fluids() {
    shows_the_truth("orszag-tang", &["world.size=[24,19]"], 3, &cells([[0, 0], [14, 3], [23, 18]]), 1e-3);
}

#[test]
fn bodies() {
    shows_the_truth("collision", &["start.count=3000"], 1, &[0, 1500, 2999].map(Element::Index), 5e-3);
}

#[test]
fn arrays() {
    let some = [0, 1023, 4999].map(Element::Index);
    for (kind, steps) in [("sum", 0), ("scan", 0), ("min-max", 0), ("sort", 1)] {
        shows_the_truth(
            "sort",
            &[&format!("model.kind={kind}"), "start.count=5000", "start.type=f32"],
            steps,
            &some,
            1e-5,
        );
    }
    shows_the_truth("sort", &["model.kind=range-min", "start.count=5000"], 0, &[], 0.0);
}

#[test]
fn graphs() {
    for kind in ["bfs", "sssp", "pagerank", "triangles"] {
        let overrides = ["start.nodes=300", &format!("model.kind={kind}")];
        shows_the_truth("small-world", &overrides, 1, &[0, 299].map(Element::Index), 1e-5);
    }
}

#[test]
fn mixed_worlds() {
    shows_the_truth("lamps", &["world.size=99"], 3, &cells([[50, 50]]), 5e-3);
    shows_the_truth("wildfire", &["world.size=99", "start.embers=99"], 30, &cells([[50, 50]]), 5e-3);
}
