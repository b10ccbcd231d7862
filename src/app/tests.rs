//! The window's panels and worker, off screen.

use std::sync::Arc;
use std::time::{Duration, Instant};

use egui::{Event, Key, Modifiers};

use super::Offscreen;
use super::worker::{Command, Status};
use crate::measure::energy::Meter;
use crate::models::Touch;
use crate::render::Camera;
use crate::{Backend, Machine, Scene, Simulation};

/// Only a hang takes this long.
const PATIENCE: Duration = Duration::from_secs(180);
const SCENE: &str = "model = { kind = 'life', rule = 'B3/S23' }\nworld.size = [70, 45]\n";

struct Window {
    window: Offscreen,
    folder: tempfile::TempDir,
}

impl Window {
    fn open() -> Option<Self> {
        Self::sized([640, 400])
    }

    /// Paused, on a scene file of its own, and with a device of its own.
    fn sized(size: [u32; 2]) -> Option<Self> {
        let (machine, folder) = (Machine::default(), tempfile::tempdir().unwrap());
        machine.gpu().ok()?;
        std::fs::write(folder.path().join("a.toml"), SCENE).unwrap();
        let scene = Scene::open(folder.path().join("a.toml"), &[""; 0]).unwrap();
        let (meter, simulation) =
            (Arc::new(Meter::new(&machine)), Simulation::new(scene, machine, Some(Backend::Gpu)).unwrap());
        let mut this = Self { window: Offscreen::new(simulation, meter, size).unwrap(), folder };
        this.until(|status| status.step > 2);
        this.press(Modifiers::NONE, Key::Space);
        this.until(|status| !status.playing);
        Some(this)
    }

    fn send(&self, command: Command) {
        self.window.panels.worker.send(command);
    }

    fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.window
            .frame(vec![Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers }])
            .unwrap();
    }

    fn until(&mut self, wanted: impl Fn(&Status) -> bool) -> Arc<Status> {
        let start = Instant::now();
        loop {
            let status = self.window.panels.worker.status();
            self.window.frame(Vec::new()).unwrap();
            if status.busy.is_none() && wanted(&status) {
                return status;
            }
            assert!(start.elapsed() < PATIENCE, "stuck at step {}: {:?}", status.step, status.message);
        }
    }

    /// Replaces a piece of the first text.
    fn rewrite(&self, from: &str, to: &str) {
        std::fs::write(self.folder.path().join("a.toml"), SCENE.replace(from, to)).unwrap();
    }
}

fn population(status: &Status) -> u64 {
    status.observables["population"].as_u64().unwrap()
}

fn says(status: &Status, words: &str) -> bool {
    status.message.as_ref().is_some_and(|(_, message)| format!("{message:?}").contains(words))
}

#[test]
fn a_changed_file_is_followed_a_broken_one_is_not_and_edits_can_be_undone() {
    let Some(mut window) = Window::open() else { return };
    let first = window.until(|_| true);
    window.rewrite("'B3/S23'", "'B3/S23");
    assert_eq!(window.until(|status| says(status, "a.toml:2: ")).step, first.step);
    window.rewrite("B3/", "B368/");
    let reloaded = window.until(|status| says(status, "Reloaded"));
    assert_eq!((reloaded.step, population(&reloaded)), (first.step, population(&first)), "a rule keeps the state");
    assert_eq!(reloaded.loaded.settings.entries["model.rule"].value.as_str(), Some("B368/S23"));

    window.send(Command::Touch(Touch::Stroke { from: [0.0; 2], to: [0.0; 2], radius: 99.0, erase: true }));
    window.until(|status| population(status) == 0);
    window.press(Modifiers::COMMAND, Key::Z);
    window.until(|status| population(status) == population(&first));
    window.press(Modifiers::COMMAND, Key::Y);
    window.until(|status| population(status) == 0);
    window.rewrite("70", "7");
    assert_eq!(window.until(|status| status.loaded.model.work().0 == 7 * 45).step, 0, "a size starts again");

    let (mut camera, path) = (Camera::default(), window.folder.path().join("saved.toml"));
    camera.zoom(3.3, glam::Vec2::new(0.2, -0.1));
    camera.orbit(glam::Vec2::new(5.3, 0.1));
    window.send(Command::Save(path.clone(), camera));
    window.until(|status| says(status, "Saved"));
    assert_eq!(Camera::of(&Scene::open(path, &[""; 0]).unwrap().load().unwrap()), camera);
}

#[test]
fn a_run_of_one_step_is_both_timed_and_checked() {
    let Some(mut window) = Window::open() else { return };
    window.send(Command::Open("sum".into()));
    let done =
        window.until(|status| status.scene.name() == "sum" && status.finished && status.findings.audit.is_some());
    assert!(done.history.figures[&done.backend].step_seconds > 0.0 && done.findings.audit.unwrap().difference.passes());
}

#[test]
fn sheets_can_be_drawn_in_a_window_of_one_pixel() {
    let Some(mut window) = Window::sized([1, 1]) else { return };
    for key in [Key::G, Key::Questionmark, Key::D, Key::H, Key::G] {
        window.press(Modifiers::NONE, key);
        window.until(|_| true);
    }
    assert_eq!(window.until(|_| true).message, None);
}

#[test]
fn a_lost_device_is_replaced_and_the_run_goes_on_from_its_snapshot() {
    let Some(mut window) = Window::open() else { return };
    let paused = window.until(|status| status.rescue.as_ref().is_some_and(|rescue| rescue.step == status.step));
    paused.machine.gpu().unwrap().device.destroy();
    let recovered =
        window.until(|status| says(status, &format!("the GPU was lost; going on from step {} on gpu", paused.step)));
    let later = window.until(|status| status.step > paused.step + 2);
    let mut alone = Simulation::new(paused.scene.clone(), Machine::default(), Some(Backend::Cpu)).unwrap();
    window.press(Modifiers::NONE, Key::Space);
    let last = window.until(|status| !status.playing && status.step >= later.step);
    alone.run(last.step).unwrap();
    assert_eq!(alone.observables().unwrap(), last.observables);
    recovered.machine.gpu().unwrap().device.destroy();
    window.until(|status| status.backend == Backend::Cpu && says(status, "the GPU was lost"));
}

#[test]
fn a_race_and_a_comparison_leave_the_run_where_it_was() {
    let Some(mut window) = Window::open() else { return };
    let first = window.until(|_| true);
    window.press(Modifiers::NONE, Key::C);
    let raced = window.until(|status| status.findings.laps.len() == Backend::ALL.len());
    assert!(raced.findings.laps.iter().flat_map(|lap| &lap.1).all(|lap| lap.verified && lap.joules > 0.0));
    assert_eq!(
        (raced.step, population(&raced), raced.findings.laps[0].1.is_ok()),
        (first.step, population(&first), true)
    );
    window.press(Modifiers::NONE, Key::D);
    window.press(Modifiers::NONE, Key::Period);
    let compared =
        window.until(|status| status.findings.comparison.as_ref().is_some_and(|comparison| comparison.steps == 1));
    let gaps = &compared.findings.comparison.as_ref().unwrap().gaps;
    assert_eq!((gaps.count, gaps.differing), (70 * 45, 0));
    assert_eq!(window.until(|status| status.findings.audit.is_some()).findings.audit.unwrap().difference.error, 0.0);
}
