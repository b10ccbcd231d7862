//! The command line, as a user meets it.

#[path = "../common/mod.rs"]
mod common;
#[cfg(target_os = "linux")]
mod keeping;
#[cfg(feature = "mpi")]
mod processes;

use std::process::{Command, Output};

use common::{backends, tensoray};
use serde_json::{Value, json};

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
    let run = "run life --set world.size=[70,45] --steps 13";
    let list = backends().join(",");
    let alone = report(&format!("{run} --backend cpu"));
    let switched = report(&format!("{run} --backend {list} --switch-every 3"));
    assert_eq!(switched["backend"], list);
    assert_eq!((&alone["scene"], &alone["model"], &alone["step"]), (&json!("life"), &json!("life"), &json!(13)));
    for field in ["observables", "state_hash", "step"] {
        assert_eq!(alone[field], switched[field]);
    }
}

#[test]
fn a_fluid_ends_on_the_time_that_is_asked_for_however_it_switches() {
    let list = Vec::from_iter(backends().into_iter().filter(|name| ["cpu", "gpu"].contains(&&**name))).join(",");
    let run = report(&format!("run orszag-tang --set world.size=[24,19] --until 3 --backend {list} --switch-every 2"));
    assert_eq!(run["observables"]["time"], 3.0);
}

#[test]
fn bench_and_verify_give_a_checked_row_for_each_backend() {
    let rows = report("bench life --set world.size=[70,45] --seconds 0")["rows"].clone();
    let verdicts = report("verify life --set world.size=[70,45] --steps 3")["rows"].clone();
    for backend in backends() {
        let of = |rows: &Value| rows.as_array().unwrap().iter().find(|row| row["backend"] == backend).unwrap().clone();
        let row = of(&rows);
        let verdict = of(&verdicts);
        assert_eq!((&row["work"], &row["unit"], &row["verified"]), (&json!(70 * 45), &json!("cells"), &json!(true)));
        assert!(row["joules"].as_f64() > Some(0.0) && row["rate"].as_f64() > Some(0.0));
        assert!(row["ms"]["p5"].as_f64() <= row["ms"]["p95"].as_f64());
        assert_eq!((&verdict["verified"], &verdict["error"]), (&json!(true), &json!(0.0)));
        assert_eq!((&row["conclusive"], &verdict["conclusive"]), (&json!(true), &json!(true)));
    }
}

#[test]
fn a_check_of_an_empty_world_is_inconclusive_but_no_failure() {
    for command in ["bench --seconds 0", "verify"] {
        let arguments = format!("{command} life --backend cpu --set world.size=40 --set start.density=0");
        let row = &report(&arguments)["rows"][0];
        assert_eq!((&row["verified"], &row["conclusive"]), (&json!(true), &json!(false)));
        assert!(String::from_utf8_lossy(&with(tensoray(), &arguments).stdout).contains("inconclusive"));
    }
}

#[test]
fn frames_report_what_the_scoreboard_draws() {
    if backends().len() == 1 {
        return;
    }
    let frames = "bench life --frames --present --size 640x360 --seconds 0 --set world.size=64 --cpu-watts 50";
    let row = &report(&format!("{frames} --backend cpu"))["rows"][0];
    assert!(row["step_ms"].as_f64() > Some(0.0) && row["step_joules"].as_f64() > Some(0.0), "{row}");
    assert_eq!(report(&format!("{frames} --no-measuring"))["rows"][0]["step_ms"], Value::Null);
}

#[test]
fn frames_go_through_a_talk_and_run_refuses_one() {
    let folder = tempfile::tempdir().unwrap();
    let talk = "version = 1\n[[slide]]\nscene = 'life'\nset.world.size = 40\n[[slide]]\nscene = 'sum'\nbackend = 'cpu'";
    std::fs::write(folder.path().join("two.toml"), talk).unwrap();
    let in_folder = |arguments: &str| {
        let mut command = tensoray();
        command.current_dir(&folder);
        with(command, arguments)
    };
    for (arguments, cause) in [("run two.toml", "is a talk"), ("life run sum", "must come after the subcommand")] {
        let refused = in_folder(arguments);
        assert!(refused.status.code() == Some(2) && String::from_utf8_lossy(&refused.stderr).contains(cause));
    }
    if backends().len() == 1 {
        return;
    }
    let shown = in_folder("bench two.toml --frames --no-measuring --size 640x360 --seconds 0 --pictures . --json");
    let rows = &serde_json::from_slice::<Value>(&shown.stdout).unwrap()["rows"];
    assert_eq!([&rows[1]["scene"], &rows[1]["backend"], &rows[1]["settings"]["model.kind"]], ["two/02", "cpu", "sum"]);
    let [first, second] = ["two-01.png", "two-02.png"].map(|name| std::fs::read(folder.path().join(name)).unwrap());
    assert_ne!(first, second);
}

#[test]
fn results_carry_their_origin_and_compare_names_the_keys_that_differ() {
    let folder = tempfile::tempdir().unwrap();
    let in_folder = |arguments: &str| {
        let mut command = tensoray();
        command.current_dir(&folder).env("TENSORAY_TUNE", "send_at=16");
        with(command, arguments)
    };
    let bench = "bench life --backend cpu --seconds 0 --json --set";
    let first = in_folder(&format!("{bench} world.size=[40,30]")).stdout;
    let mut saved: Value = serde_json::from_slice(&first).unwrap();
    assert_eq!(saved["command"], format!("tensoray {bench} 'world.size=[40,30]'"));
    assert_eq!(saved["tuning"]["TENSORAY_TUNE"], "send_at=16");
    assert!(saved.get("commit").is_some());
    let settings = &saved["rows"][0]["settings"];
    assert_eq!((&settings["world.size"], &settings["world.boundary"]), (&json!([40, 30]), &json!("periodic")));

    // As PowerShell saves it, and as the first release printed it.
    let utf16 = "\u{feff}".encode_utf16().chain(str::from_utf8(&first).unwrap().encode_utf16());
    let row = saved["rows"][0].as_object_mut().unwrap();
    row.retain(|name, _| !["settings", "spread", "conclusive", "precision"].contains(&name.as_str()));
    let old = json!({ "machine": saved["machine"], "rows": saved["rows"] });
    for (name, bytes) in [
        ("a.json", first.clone()),
        ("same.json", utf16.flat_map(u16::to_le_bytes).collect()),
        ("b.json", in_folder(&format!("{bench} world.size=50 --set view.speed=5")).stdout),
        ("old.json", old.to_string().into()),
        ("verify.json", in_folder("verify life --backend cpu --json").stdout),
    ] {
        std::fs::write(folder.path().join(name), bytes).unwrap();
    }
    let printed = |arguments: &str| String::from_utf8(in_folder(arguments).stdout).unwrap();
    assert!(printed("compare a.json same.json").contains("No key differs."));
    assert!(printed("compare a.json old.json").contains("old.json does not record its keys"));
    assert!(
        printed("compare a.json b.json --plot p.svg").contains("world.size is [40,30] in a.json, [50,50] in b.json")
    );
    let svg = std::fs::read_to_string(folder.path().join("p.svg")).unwrap();
    assert!(svg.contains("<circle") && svg.contains("send_at=16") && svg.contains("world.boundary"), "{svg}");
    let compared: Value = serde_json::from_str(&printed("compare a.json b.json --json")).unwrap();
    let keys = compared["differences"].as_array().unwrap().iter().map(|own| json!([own["key"], own["changes_work"]]));
    assert_eq!(Value::from_iter(keys), json!([["view.speed", false], ["world.size", true], ["work", true]]));
    for arguments in ["compare a.json verify.json", "compare a.json p.svg", "compare a.json --plot a.json"] {
        assert_eq!(in_folder(arguments).status.code(), Some(2), "{arguments}");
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
        ("run life --backend cpu --save out.csv", "can be saved as .rle, .npz, .toml"),
        ("run life --backend cpu --save no/such/folder/out.rle", "there is no folder"),
        ("bench life --sweep world.size", "is not KEY=A,B,C"),
        ("bench life --sweep world.sise=1,2", "did you mean `world.size`"),
        ("bench life --cpu-watts 0", "expected watts"),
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

#[test]
fn auto_names_its_choice_and_leaves_the_state_alone() {
    let run = "run life --set world.size=[70,45] --steps 13";
    let auto = report(&format!("{run} --backend auto"));
    let alone = report(&format!("{run} --backend cpu"));
    assert_eq!((&auto["state_hash"], &auto["backend"]), (&alone["state_hash"], &auto["auto"]["backend"]));
    let trials = auto["auto"]["trials"].as_array().unwrap();
    let best = trials.iter().min_by(|a, b| a["ms"].as_f64().unwrap().total_cmp(&b["ms"].as_f64().unwrap())).unwrap();
    assert_eq!((trials.len(), &best["backend"]), (backends().len(), &auto["backend"]));
}

#[test]
fn a_sweep_that_is_cut_short_keeps_its_rows_in_all_three_files() {
    let folder = tempfile::tempdir().unwrap();
    let sweep = |values: &str| {
        let mut command = tensoray();
        command.current_dir(&folder);
        with(
            command,
            &format!("bench life --backend cpu --seconds 0 --set world.size=40 --out s --sweep model.rule={values}"),
        )
    };
    let read = |extension| std::fs::read_to_string(folder.path().join("s").with_extension(extension)).unwrap();
    assert!(sweep("B3/S23,'R2,C2,S3-5,B4'").status.success());
    assert_eq!(serde_json::from_str::<Value>(&read("json")).unwrap()["rows"][1]["value"], "'R2,C2,S3-5,B4'");
    assert_eq!(sweep("B36/S23,nonsense").status.code(), Some(2));
    let kept: Value = serde_json::from_str(&read("json")).unwrap();
    assert_eq!((&kept["complete"], kept["rows"].as_array().unwrap().len()), (&json!(false), 1));
    assert!(kept["machine"]["version"].is_string());
    assert!(read("csv").lines().nth(1).unwrap().starts_with("life,model.rule,B36/S23,cpu,1600,cells,"));
    assert!(read("csv").contains("ms_low,ms_high") && read("csv").contains("tensoray bench life"));
    assert!(read("svg").contains("B36/S23") && read("svg").contains("<circle"));
}

#[test]
fn the_pages_name_winners_errors_and_what_is_unmeasured() {
    let folder = tempfile::tempdir().unwrap();
    for (arguments, expected) in [
        ("bench life --set world.size=40 --seconds 0", "| stencil | life | cpu | cpu |"),
        ("precision life --seconds 0", "| cpu | 10,000 | 0 | 0 | 0 | 0 | 0 |"),
        ("precision bench/lenia13 --set world.size=40 --seconds 0", "| stencil | bench/lenia13 | split | cpu | cpu |"),
    ] {
        let mut command = tensoray();
        command.current_dir(&folder);
        assert!(with(command, &format!("{arguments} --backend cpu --tracer compute --page page.md")).status.success());
        let page = std::fs::read_to_string(folder.path().join("page.md")).unwrap();
        assert!(page.contains(expected) && page.contains("RT cores is unmeasured"), "{page}");
    }
}

#[test]
fn info_measures_every_ceiling() {
    let ceilings = &report("info --measure --tracer compute")["ceilings"];
    for chip in ["cpu", "gpu"].into_iter().take(backends().len()) {
        let numbers = Vec::from_iter(ceilings[chip].as_object().unwrap().values().filter_map(Value::as_f64));
        assert!(numbers.len() >= 9 && numbers.iter().all(|&number| number > 0.0), "{ceilings}");
    }
}

#[test]
fn a_run_is_recorded_as_frames_and_never_over_others() {
    if backends().len() == 1 {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let record = || {
        let mut command = tensoray();
        command.current_dir(&folder);
        with(command, "run life --set world.size=64 --steps 5 --record film --record-every 2 --size 33x21")
            .status
            .code()
    };
    assert_eq!([record(), record()], [Some(0), Some(2)]);
    let frame =
        |number: u32| image::open(folder.path().join(format!("film/{number:06}.png"))).map(|image| image.into_rgb8());
    assert_eq!(frame(3).unwrap().dimensions(), (33, 21));
    assert!(frame(1).unwrap() != frame(2).unwrap() && frame(4).is_err());
}

#[test]
#[cfg(target_os = "linux")]
fn a_backend_with_a_wrong_kernel_is_refused_and_info_says_how_to_show_it() {
    if backends().len() == 1 {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let shaders = folder.path().join("shaders");
    assert!(Command::new("cp").arg("-r").arg("shaders").arg(&shaders).status().unwrap().success());
    let kernel = shaders.join("patterns/order/sums.wgsl");
    std::fs::write(&kernel, std::fs::read_to_string(&kernel).unwrap().replace("return a + b;", "return a;")).unwrap();
    let faulty = |arguments: &str| {
        let mut command = tensoray();
        command.env("TENSORAY_SHADERS", &shaders).env("XDG_CACHE_HOME", folder.path());
        with(command, arguments)
    };
    assert_eq!(faulty("run sum --backend gpu").status.code(), Some(3));
    assert_eq!(serde_json::from_slice::<Value>(&faulty("run sum --json").stdout).unwrap()["backend"], "cpu");
    let info: Value = serde_json::from_slice(&faulty("info --json").stdout).unwrap();
    assert_eq!(info["backends"][1]["available"], false);
    let command = info["checks"]["failures"][0]["command"].as_str().unwrap().replace("tensoray ", "");
    let again = Vec::from_iter(shlex::split(&command).unwrap().into_iter().map(|word| word.replace(' ', "")));
    assert_eq!(faulty(&again.join(" ")).status.code(), Some(1), "{command}");
}

#[test]
#[cfg(unix)]
fn ffmpeg_is_told_the_codec_and_the_colours_and_its_error_is_passed_on() {
    use std::os::unix::fs::PermissionsExt;
    if backends().len() == 1 {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let ffmpeg = folder.path().join("ffmpeg");
    std::fs::write(&ffmpeg, "#!/bin/sh\necho \"Unknown encoder in $*\" >&2\nexit 1\n").unwrap();
    std::fs::set_permissions(&ffmpeg, std::fs::Permissions::from_mode(0o755)).unwrap();
    let mut command = tensoray();
    command.current_dir(&folder).env("PATH", folder.path());
    let output = with(command, "run life --backend cpu --set world.size=64 --steps 2 --size 33x21 --record a.mp4");
    let message = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(1));
    assert!(
        ["Unknown encoder", "-c:v libx264", "-colorspace bt709"].iter().all(|part| message.contains(part)),
        "{message}"
    );
}

#[test]
fn a_run_goes_on_until_a_time_and_saves_along_the_way() {
    let folder = tempfile::tempdir().unwrap();
    let file = |name: &str| folder.path().join(name);
    let saving = |name: &str| format!("--backend cpu --save-every 2 --save {}", file(name).display());
    let fields =
        report(&format!("run equations --set world.size=9 --set model.dt=0.02 --until 0.1 {}", saving("u.npz")));
    assert_eq!(fields["step"], 5);
    assert!(["u-000000.npz", "u-000002.npz", "u-000004.npz", "u.npz"].iter().all(|name| file(name).exists()));
    let resumed = format!(
        "run equations --set world.size=9 --set model.dt=0.02 --set start.file={}",
        file("u-000002.npz").display()
    );
    assert_eq!(report(&format!("{resumed} --until 0.1 --backend cpu"))["observables"], fields["observables"]);

    let atoms = report(&format!("run melt --set start.cells=4 --until 0.015 {}", saving("melt.xyz")));
    let frames = std::fs::read_to_string(file("melt.xyz")).unwrap().lines().filter(|line| *line == "256").count();
    assert_eq!((&atoms["step"], frames), (&json!(3), 3));
    assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 5);
    assert_eq!(with(tensoray(), "run life --until 3 --backend cpu").status.code(), Some(2));
}
