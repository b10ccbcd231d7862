use std::process::{Command, Output};

use serde_json::{Value, json};

use super::{backends, tensoray};

fn with(mut command: Command, arguments: &str) -> Output {
    command.args(arguments.split(' ')).output().unwrap()
}

fn report(arguments: &str) -> Value {
    let output = with(tensoray(), &format!("{arguments} --json"));
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn run_reports_the_same_state_however_it_switches() {
    let (run, list) = ("run life --set world.size=[70,45] --steps 13", backends().join(","));
    let alone = report(&format!("{run} --backend cpu"));
    let switched = report(&format!("{run} --backend {list} --switch-every 3"));
    assert_eq!(switched["backend"], list);
    assert_eq!((&alone["scene"], &alone["model"], &alone["step"]), (&json!("life"), &json!("life"), &json!(13)));
    for field in ["observables", "state_hash", "step"] {
        assert_eq!(alone[field], switched[field]);
    }
}

#[test]
fn bench_and_verify_give_a_checked_row_for_each_backend() {
    let rows = report("bench life --set world.size=[70,45] --seconds 0")["rows"].clone();
    let verdicts = report("verify life --set world.size=[70,45] --steps 3")["rows"].clone();
    for backend in backends() {
        let of = |rows: &Value| rows.as_array().unwrap().iter().find(|row| row["backend"] == backend).unwrap().clone();
        let (row, verdict) = (of(&rows), of(&verdicts));
        assert_eq!((&row["work"], &row["unit"], &row["verified"]), (&json!(70 * 45), &json!("cells"), &json!(true)));
        assert!(row["joules"].as_f64() > Some(0.0) && row["rate"].as_f64() > Some(0.0));
        assert!(row["ms"]["p5"].as_f64() <= row["ms"]["p95"].as_f64());
        assert_eq!((&verdict["verified"], &verdict["error"]), (&json!(true), &json!(0.0)));
    }
}

#[test]
fn scenes_lists_names_titles_and_models() {
    assert!(
        report("scenes")
            .as_array()
            .unwrap()
            .contains(&json!({ "name": "life", "title": "Conway's Life", "model": "life" }))
    );
}

#[test]
fn an_image_shows_each_kind_of_picture() {
    if backends().len() == 1 {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("picture.png");
    for scene in [
        "life --set world.size=64",
        "melt --set start.cells=4",
        "wavefront --set start.nodes=500",
        "range-min",
        "wildfire --backend cpu --set world.size=200",
        "collision --backend cpu --set start.count=2000",
    ] {
        let mut command = tensoray();
        command.arg("run").arg("--image").arg(&path);
        assert!(with(command, &format!("{scene} --steps 5")).status.success());
        let image = image::open(&path).unwrap().into_rgb8();
        let bright = image.pixels().filter(|pixel| pixel.0.iter().any(|&channel| channel > 128)).count();
        assert!((500..1_000_000).contains(&bright), "{scene}: {bright} bright pixels");
    }
}

#[test]
fn bad_input_is_status_2_with_nothing_on_standard_output() {
    for (arguments, cause) in [
        ("run missing.rle", "missing.rle: cannot be read"),
        ("run life --backend cpu,gpu", "--switch-every"),
        ("run life --backend abacus", "invalid value"),
        ("run life --backend cpu --save out.csv", "can be saved as .rle, .toml"),
        ("run life --backend cpu --save no/such/folder/out.rle", "there is no folder"),
        ("run life --adapter abacus", "no adapter is named like `abacus`"),
    ] {
        let output = with(tensoray(), arguments);
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!((output.status.code(), output.stdout.len()), (Some(2), 0), "{arguments}: {message}");
        assert!(message.contains(cause), "{arguments}: {message}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn without_an_adapter_the_cpu_still_runs() {
    let blind = |arguments: &str| {
        let mut command = tensoray();
        command.env("VK_DRIVER_FILES", "none.json").env("VK_ICD_FILENAMES", "none.json");
        with(command, arguments)
    };
    assert_eq!(blind("run bosco --steps 1 --backend tensor").status.code(), Some(3));
    let fallen_back = blind("run bosco --steps 1 --json");
    assert_eq!(serde_json::from_slice::<Value>(&fallen_back.stdout).unwrap()["backend"], "cpu");
    assert!(String::from_utf8_lossy(&fallen_back.stderr).contains("running on cpu, since tensor is off"));
}
