use super::{after, observed, values, written};
use crate::formats::{NamedArray, Numbers, numpy};
use crate::scene::gallery;
use crate::tests::{Fixture, fixture, on_cpu, refusal, scene};

fn npz(arrays: &[NamedArray]) -> Fixture {
    let file = fixture("arrays.npz", "");
    numpy::write(&mut std::fs::File::create(&file.path).unwrap(), arrays).unwrap();
    file
}

fn arrays_in(file: &Fixture) -> Vec<NamedArray> {
    numpy::parse(&std::fs::read(&file.path).unwrap()).unwrap()
}

#[test]
fn every_scene_saves_arrays_and_most_start_from_them() {
    let [first, second] = ["first.npz", "second.npz"].map(|name| fixture(name, ""));
    for name in gallery().filter(|name| !["lenia", "pearls"].contains(name)) {
        let original = scene(name, &[]).affordable().unwrap();
        let mut run = on_cpu(&original);
        run.run(1).unwrap();
        run.save(first.path.as_ref()).unwrap();
        let saved = arrays_in(&first);
        assert!(saved[0].values().any(|value| value != saved[0].at(0)) || original.model() == "components", "{name}");
        let size = original
            .resolved(run.loaded())
            .into_iter()
            .filter(|(key, _)| ["world.size", "start.nodes"].contains(&&**key));
        let mut keys = Vec::from_iter(size.map(|(key, value)| format!("{key}={value}")));
        keys.push(format!("start.file={}", first.path));
        let is_analysis = run.loaded().model.pattern_name() == "edges" && original.model() != "network";
        if is_analysis || ["wildfire", "lamps", "molecules"].contains(&original.model()) {
            continue;
        }
        keys.extend((saved[0].name == "value").then(|| "start.column=value".to_owned()));
        let mut again = on_cpu(&crate::Scene::open(name, &keys).unwrap());
        again.save(second.path.as_ref()).unwrap();
        let read = arrays_in(&second);
        assert!(
            saved[0].values().zip(read[0].values()).all(|(a, b)| (a - b).abs() <= 1e-5 || saved[0].name == "position"),
            "{name}"
        );
        assert_eq!(saved[0].shape, read[0].shape, "{name}");
    }
}

#[test]
fn particles_come_back_with_their_box_and_energy() {
    let file = fixture("melt.npz", "");
    let mut run = on_cpu(&scene("melt", &["start.cells=4"]));
    run.run(5).unwrap();
    run.save(file.path.as_ref()).unwrap();
    let mut again = on_cpu(&scene(&file.path, &[]));
    assert!((observed(&mut again, "pressure") / observed(&mut run, "pressure") - 1.0).abs() < 1e-5);
}

#[test]
fn arrays_go_to_fields_by_name_and_a_misfit_is_named() {
    let file = written("equations", "model.rates = { u = '0', v = '0' }\nstart.fields = { u = '7', v = '8' }");
    let array =
        |name, shape: &[usize], value| NamedArray::new(name, shape, Numbers::F64(vec![value; shape.iter().product()]));
    let given = npz(&[array("extra", &[1], 0.0), array("v", &[1, 2], 3.0), array("time", &[], 4.5)]);
    let mut run = after(1, &file, &[&format!("start.file={}", given.path)]);
    assert_eq!((values(&mut run), observed(&mut run, "time")), (vec![7.0, 7.0, 3.0, 3.0], 5.5));
    assert_eq!(run.notes(), ["ignored the array `extra`"]);
    assert!(run.save(given.path.as_ref()).unwrap_err().to_string().contains("would lose the array `extra`"));
    for (arrays, cause) in [
        (vec![array("w", &[2], 0.0)], "called `u` or `v`, and the file has `w`"),
        (vec![array("u", &[2], 0.0), array("v", &[3], 0.0)], "has the shape [3]"),
        (vec![array("u", &[2, 2, 2, 2], 0.0)], "one, two or three axes"),
        (vec![array("u", &[2], 1e300)], "not finite"),
    ] {
        let given = npz(&arrays);
        assert!(refusal(&file.path, &[&format!("start.file={}", given.path)]).contains(cause), "{cause}");
    }
    assert!(refusal(&npz(&[array("state", &[2, 2], 0.5)]).path, &[]).contains("whole states under 2"));
}

#[test]
fn a_network_takes_its_values_from_a_second_file() {
    let given = npz(&[NamedArray::new("u", &[3], Numbers::U8(vec![1, 2, 4]))]);
    let edges = fixture("edges.txt", "1 2\n2 3\n");
    let file = written("network", "model.updates.u = 'sum(u)'");
    let keys = [&*format!("start.values={}", given.path), &format!("start.file={}", edges.path)];
    assert_eq!(values(&mut after(1, &file, &keys)), [2.0, 5.0, 2.0]);
    assert!(refusal(&file.path, &keys[..1]).contains("one for each node"));
}
