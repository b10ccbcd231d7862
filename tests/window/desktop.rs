//! The window on a virtual X server: presses its keys, and reads its title bar.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

/// Only a hang takes this long.
const PATIENCE: Duration = Duration::from_secs(120);

struct Killed(Child);

impl Drop for Killed {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

pub struct Desktop {
    app: Killed,
    display: String,
    _server: Killed,
}

#[derive(Debug)]
pub struct Title {
    pub scene: String,
    pub backend: String,
    pub step: u64,
    pub paused: bool,
}

impl Desktop {
    pub fn open(app: &mut Command) -> Self {
        let mut server = Command::new("Xvfb");
        // Without `-noreset` it starts again after each xdotool, and can turn the window away meanwhile.
        server.args(["-displayfd", "1", "-noreset", "-nolisten", "tcp", "-screen", "0", "1000x600x24"]);
        let mut server = Killed(server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
        let display = format!(":{}", BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap());
        app.env("DISPLAY", &display).env_remove("WAYLAND_DISPLAY");
        Self { app: Killed(app.spawn().unwrap()), display, _server: server }
    }

    pub fn app(&mut self) -> &mut Child {
        &mut self.app.0
    }

    /// Runs a program on this display, with arguments that have no spaces in them.
    pub fn run(&self, line: &str) -> String {
        let mut words = line.split(' ');
        let output = Command::new(words.next().unwrap()).args(words).env("DISPLAY", &self.display).output();
        String::from_utf8_lossy(&output.unwrap().stdout).into()
    }

    /// Runs an xdotool command on the window.
    pub fn tell(&self, command: &str) -> String {
        self.run(&format!("xdotool search --name tensoray {command}"))
    }

    pub fn press(&self, key: &str) {
        self.tell("windowfocus --sync");
        self.run(&format!("xdotool key {key}"));
    }

    pub fn switch(&mut self, backend: &str) -> Title {
        let key = 1 + ["cpu", "gpu", "tensor", "rt", "hybrid"].iter().position(|&name| name == backend).unwrap();
        self.press(&key.to_string());
        self.wait_for(|title| title.backend == backend)
    }

    fn title(&self) -> Option<Title> {
        let text = self.tell("getwindowname");
        let words: Vec<&str> = text.split_whitespace().collect();
        let at = words.iter().position(|&word| word == "step")?;
        Some(Title {
            scene: words[0].into(),
            backend: words[at - 2].into(),
            step: words[at + 1].parse().ok()?,
            paused: text.contains("(paused)"),
        })
    }

    pub fn wait_for(&mut self, wanted: impl Fn(&Title) -> bool) -> Title {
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
