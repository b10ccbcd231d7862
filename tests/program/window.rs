//! Opens the real window on a virtual X server, presses its keys, and reads its title bar.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use super::{backends, skip, tensoray};

/// Only a hang takes this long.
const PATIENCE: Duration = Duration::from_secs(120);

struct Killed(Child);

impl Drop for Killed {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

struct Desktop {
    app: Killed,
    display: String,
    _server: Killed,
}

#[derive(Debug)]
struct Title {
    backend: String,
    step: u64,
    paused: bool,
}

impl Desktop {
    fn open(arguments: &str) -> Option<Self> {
        Command::new("xdotool").arg("version").output().ok()?;
        let mut server = Command::new("Xvfb");
        server.args(["-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1000x600x24"]);
        let mut server = Killed(server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()?);
        let display = format!(":{}", BufReader::new(server.0.stdout.take()?).lines().next()?.ok()?);
        let mut app = tensoray();
        app.args(arguments.split(' ')).env("DISPLAY", &display).env_remove("WAYLAND_DISPLAY");
        Some(Self { app: Killed(app.spawn().unwrap()), display, _server: server })
    }

    /// Runs an xdotool command on the window.
    fn tell(&self, arguments: &[&str]) -> String {
        let mut command = Command::new("xdotool");
        let output =
            command.args(["search", "--name", "tensoray"]).args(arguments).env("DISPLAY", &self.display).output();
        String::from_utf8_lossy(&output.unwrap().stdout).into()
    }

    fn press(&self, key: &str) {
        self.tell(&["windowfocus", "--sync"]);
        assert!(Command::new("xdotool").args(["key", key]).env("DISPLAY", &self.display).status().unwrap().success());
    }

    fn title(&self) -> Option<Title> {
        let text = self.tell(&["getwindowname"]);
        let words: Vec<&str> = text.split_whitespace().collect();
        let at = words.iter().position(|&word| word == "step")?;
        Some(Title {
            backend: words[at - 2].into(),
            step: words[at + 1].parse().ok()?,
            paused: text.contains("(paused)"),
        })
    }

    fn wait_for(&mut self, wanted: impl Fn(&Title) -> bool) -> Title {
        let start = Instant::now();
        loop {
            assert_eq!(self.app.0.try_wait().unwrap(), None, "the window closed");
            match self.title() {
                Some(title) if wanted(&title) => return title,
                title => assert!(start.elapsed() < PATIENCE, "stuck at {title:?}"),
            }
            std::thread::sleep(Duration::from_millis(50));
        }
    }
}

#[test]
fn the_keys_switch_backends_and_the_steps_go_on() {
    let backends = backends();
    if backends.len() == 1 {
        return;
    }
    let Some(mut desktop) = Desktop::open("life --set world.size=[70,45]") else {
        return skip("Xvfb or xdotool is missing");
    };
    let mut step = desktop.wait_for(|title| title.step > 0).step;
    for (key, backend) in [("1", "cpu"), ("2", "gpu"), ("3", "tensor"), ("4", "rt"), ("5", "hybrid")] {
        if backends.iter().any(|available| available == backend) {
            desktop.press(key);
            let switched = desktop.wait_for(|title| title.backend == backend).step;
            assert!(switched >= step, "a switch keeps the step count");
            step = desktop.wait_for(|title| title.backend == backend && title.step > switched + 2).step;
        }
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
