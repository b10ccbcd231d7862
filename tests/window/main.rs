//! The real window, under Xvfb. These tests have a `main` of their own, so that the soak test can run the program inside it.

#[path = "../common/mod.rs"]
mod common;
mod desktop;
mod memory;
mod soak;

use std::process::{Command, ExitCode};

use common::{backends, skip, tensoray};
use desktop::Desktop;
use libtest_mimic::{Arguments, Trial};

macro_rules! trials {
    ($($test:path),*) => {
        vec![$(Trial::test(stringify!($test), || {
            $test();
            Ok(())
        })),*]
    };
}

fn main() -> ExitCode {
    if std::env::var_os(soak::AS_PROGRAM).is_some() {
        return soak::program();
    }
    let is_there = |tool| Command::new(tool).arg("-help").output().is_ok();
    if !cfg!(target_os = "linux") || !["Xvfb", "xdotool"].into_iter().all(is_there) || backends().len() == 1 {
        skip("the window needs Linux with an adapter, Xvfb and xdotool");
        return ExitCode::SUCCESS;
    }
    let trials = trials![
        the_keys_switch_backends_and_the_steps_go_on,
        memory::growth_is_a_leak_unless_new_kernels_explain_it,
        soak::a_thousand_switches_loads_edits_and_resizes_leave_no_error_and_no_growth
    ];
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn the_keys_switch_backends_and_the_steps_go_on() {
    let mut desktop = Desktop::open(tensoray().args(["life", "--set", "world.size=[70,45]"]));
    let mut step = desktop.wait_for(|title| title.step > 0).step;
    for backend in &backends() {
        let switched = desktop.switch(backend).step;
        assert!(switched >= step, "a switch keeps the step count");
        step = desktop.wait_for(|title| title.backend == *backend && title.step > switched + 2).step;
    }
    desktop.press("space");
    let paused = desktop.wait_for(|title| title.paused).step;
    desktop.press("period");
    assert_eq!(desktop.wait_for(|title| title.step != paused).step, paused + 1);
    desktop.press("r");
    desktop.wait_for(|title| title.step == 0 && title.paused);
    desktop.press("space");
    desktop.wait_for(|title| title.step > 0 && !title.paused);
}
