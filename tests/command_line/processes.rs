//! A fluid under `mpirun`.

use std::process::{Command, Output};

use serde_json::Value;

use super::common::{CACHE, DATA, backends};
use super::report;

const RUN: &str = "run orszag-tang --set world.size=[24,19] --until 3 --json";

/// Each of `parts` is the arguments of one process.
fn under_mpirun(parts: &[&str]) -> Output {
    let mut command = Command::new("mpirun");
    command.env("XDG_CACHE_HOME", CACHE).env("XDG_DATA_HOME", DATA);
    command.env("OMPI_ALLOW_RUN_AS_ROOT", "1").env("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1");
    command.env("OMPI_MCA_rmaps_base_oversubscribe", "1").env("OMPI_MCA_mpi_yield_when_idle", "1");
    for (rank, arguments) in parts.iter().enumerate() {
        command
            .args((rank > 0).then_some(":"))
            .args(["-n", "1", env!("CARGO_BIN_EXE_tensoray")])
            .args(arguments.split(' '));
    }
    command.output().expect("the feature `mpi` needs `mpirun`")
}

#[test]
fn two_processes_save_the_result_of_one() {
    let folder = tempfile::tempdir().unwrap();
    let saved = folder.path().join("both.toml").display().to_string();
    for backend in backends().into_iter().filter(|backend| ["cpu", "gpu"].contains(&&**backend)) {
        let run = format!("{RUN} --backend {backend} --save {saved}");
        let output = under_mpirun(&[&run, &run]);
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let both: Value = serde_json::from_slice(&output.stdout).unwrap();
        let reopened = report(&format!("run {saved} --steps 0 --backend cpu"));
        let alone = report(&format!("{} --backend {backend}", RUN.replace(" --json", "")));
        assert_eq!((&both["processes"], &both["step"]), (&2.into(), &alone["step"]));
        assert_eq!(both["state_hash"], reopened["state_hash"]);
        for name in ["time", "kinetic_energy", "magnetic_energy"] {
            let [found, expected] = [&reopened, &alone].map(|report| report["observables"][name].as_f64().unwrap());
            assert!((found / expected - 1.0).abs() < 1e-6, "{name} on {backend}");
        }
    }
}

#[test]
fn an_error_on_one_process_ends_them_all() {
    let run = format!("{RUN} --backend cpu");
    let output = under_mpirun(&[&run, &format!("{run} --set model.gamma=0")]);
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("error: process 1: "));
    let other_model = under_mpirun(&["run life --backend cpu"; 2]);
    assert!(String::from_utf8_lossy(&other_model.stderr).contains("only the model `fluid` can be split"));
}
