//! Opens the real window on a virtual X server, presses its keys, and reads its title bar.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};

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
    scene: String,
    backend: String,
    step: u64,
    paused: bool,
}

impl Desktop {
    fn open(arguments: &str) -> Option<Self> {
        Self::with(tensoray(), arguments)
    }

    fn with(mut app: Command, arguments: &str) -> Option<Self> {
        Command::new("xdotool").arg("version").output().ok()?;
        let mut server = Command::new("Xvfb");
        // Without `-noreset` it starts again after each xdotool, and can turn the window away meanwhile.
        server.args(["-displayfd", "1", "-noreset", "-nolisten", "tcp", "-screen", "0", "1000x600x24"]);
        let mut server = Killed(server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()?);
        let display = format!(":{}", BufReader::new(server.0.stdout.take()?).lines().next()?.ok()?);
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

    fn switch(&mut self, backend: &str) -> Title {
        let key = 1 + ["cpu", "gpu", "tensor", "rt", "hybrid"].iter().position(|&name| name == backend).unwrap();
        self.press(&key.to_string());
        self.wait_for(|title| title.backend == backend)
    }

    fn title(&self) -> Option<Title> {
        let text = self.tell(&["getwindowname"]);
        let words: Vec<&str> = text.split_whitespace().collect();
        let at = words.iter().position(|&word| word == "step")?;
        Some(Title {
            scene: words[0].into(),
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
    for backend in &backends {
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

const SOAKED: [&str; 6] = [
    "model = { kind = 'life', rule = 'B3/S23' }\nworld.size = [70, 45]\nstart.density = 0.#",
    "model = { kind = 'gray-scott', feed = 0.0#5 }\nworld.size = [41, 23]",
    "model = { kind = 'lennard-jones', epsilon = 0.# }\nstart.cells = 4",
    "model = { kind = 'pagerank', damping = 0.# }\nstart = { generator = 'small-world', nodes = 99 }",
    "model = { kind = 'wildfire', radius = 4, wind = 0.# }\nworld.size = [67, 45]\nstart.embers = 99",
    "model = { kind = 'galaxy', gravity = 0.# }\nstart.count = 300",
];

/// A round of every scene and backend compiles the kernels, and the first actions fill the undo list. After that, memory
/// must stay level.
#[test]
#[ignore = "takes five minutes on a software adapter"]
fn a_thousand_switches_loads_edits_and_resizes_leave_no_error_and_no_growth() {
    let (folder, backends, mut app) = (tempfile::tempdir().unwrap(), backends(), tensoray());
    let write = |action: usize, scene: usize, digit: u32| {
        let text = format!("title = 'n{action}'\n{}\n", SOAKED[scene].replace('#', &digit.to_string()));
        std::fs::write(folder.path().join("soak.toml"), text).unwrap();
    };
    write(0, 0, 3);
    let log = concat!(env!("CARGO_TARGET_TMPDIR"), "/soak.log");
    println!("the window's errors go to {log}");
    app.current_dir(&folder).env("RUST_LOG", "error").stderr(std::fs::File::create(log).unwrap());
    // So that glibc hands freed memory back.
    app.env("MALLOC_ARENA_MAX", "1").env("MALLOC_MMAP_THRESHOLD_", "65536").env("MALLOC_TRIM_THRESHOLD_", "65536");
    let mut desktop = Desktop::with(app, "soak.toml").expect("Xvfb and xdotool are there");
    let (mut random, mut scene, mut megabytes) = (TestRng::deterministic_rng(RngAlgorithm::ChaCha), 0, Vec::new());
    desktop.wait_for(|title| title.step > 0);
    for (index, backend) in (0..SOAKED.len()).flat_map(|index| backends.iter().map(move |backend| (index, backend))) {
        scene = index;
        write(1001 + scene, scene, 3);
        desktop.wait_for(|title| title.scene == format!("n{}", 1001 + scene));
        desktop.switch(backend);
        for key in ["o", "r", "o"] {
            desktop.press(key);
            desktop.wait_for(|title| title.step > 2);
        }
    }
    for action in 1..=1000 {
        match random.random_range(0..5) {
            0 => _ = desktop.switch(&backends[random.random_range(0..backends.len())]),
            kind @ (1 | 2) => {
                scene = if kind == 1 { random.random_range(0..SOAKED.len()) } else { scene };
                write(action, scene, random.random_range(2..8));
                desktop.wait_for(|title| title.scene == format!("n{action}"));
            }
            3 => {
                let [width, height] = [200..1000, 100..600].map(|sides| random.random_range(sides).to_string());
                desktop.tell(&["windowsize", &width, &height]);
                std::thread::sleep(Duration::from_millis(200));
            }
            _ => {
                desktop.press(["b", "e", "w", "t", "m", "o", "h", "r"][random.random_range(0..8)]);
                // Below the toolbar, where a field would take the keys that follow.
                let [x, y] = [300..450, 140..300].map(|places| random.random_range(places));
                let drag = format!("mousemove {x} {y} mousedown 1 sleep 0.1 mousemove 400 200 sleep 0.1 mouseup 1");
                Command::new("xdotool").args(drag.split(' ')).env("DISPLAY", &desktop.display).status().unwrap();
            }
        }
        let memory = std::fs::read_to_string(format!("/proc/{}/statm", desktop.app.0.id())).unwrap();
        megabytes.push(memory.split(' ').nth(1).unwrap().parse::<f64>().unwrap() / 256.0);
    }
    desktop.wait_for(|_| true);
    assert_eq!(std::fs::read_to_string(log).unwrap(), "");
    let means = Vec::from_iter(megabytes.chunks(100).map(|hundred| hundred.iter().sum::<f64>() / 100.0));
    println!("resident MiB, for each hundred actions: {means:.0?}");
    assert!(means[9] < 1.05 * means[5].max(means[6]));
}
