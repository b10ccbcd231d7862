//! `tensoray bench --frames`: the window's own loop, drawing off screen.

use std::path::Path;
use std::time::{Duration, Instant};

use serde::Serialize;

use super::rows::{Outcome, Row, Session};
use super::table::row;
use super::{Options, Wish, check_folder};
use crate::app::Offscreen;
use crate::error::{Error, Result};
use crate::measure::Spread;
use crate::measure::units::si;
use crate::patterns::Backend;
use crate::scene::Scene;
use crate::sim::Simulation;

#[derive(Serialize)]
struct Frames {
    /// From the start of a frame until the GPU has drawn it, the frames of the switch included.
    frame_ms: Spread,
    longest_frame_ms: f64,
    switch_ms: f64,
    steps_per_second: f64,
    /// The median time of a step, as the window shows it.
    step_ms: Option<f64>,
}

fn frames(window: &mut Offscreen, backend: Backend, duration: Duration) -> Result<Frames> {
    let (mut times, start) = (Vec::new(), Instant::now());
    window.switch(backend);
    while !window.runs(backend)? {
        times.push(window.frame(Vec::new())?);
    }
    let (switched, mut steps, mut last) = (Instant::now(), 0, window.step());
    while switched.elapsed() < duration || times.is_empty() {
        times.push(window.frame(Vec::new())?);
        steps += window.step().saturating_sub(std::mem::replace(&mut last, window.step()));
    }
    let times = || times.iter().map(|time| 1e3 * time.as_secs_f64());
    Ok(Frames {
        frame_ms: Spread::of(times()).expect("there is a frame"),
        longest_frame_ms: times().fold(0.0, f64::max),
        switch_ms: 1e3 * (switched - start).as_secs_f64(),
        steps_per_second: steps as f64 / switched.elapsed().as_secs_f64(),
        step_ms: window.step_seconds().map(|seconds| 1e3 * seconds),
    })
}

pub fn run(
    scenes: &[Scene],
    size: [u32; 2],
    duration: Duration,
    pictures: Option<&Path>,
    options: &Options,
) -> Result<()> {
    let named = |wish: &Wish| wish.backend().ok_or_else(|| Error::Input("--frames takes backends by name".into()));
    let (backends, session, mut rows) =
        (options.backend.iter().map(named).collect::<Result<Vec<_>>>()?, Session::new(options), Vec::new());
    pictures.map(|folder| check_folder(&folder.join("picture"))).transpose()?;
    for scene in scenes {
        let simulation = Simulation::fitted(scene.clone(), session.machine.clone(), None)?;
        let backends = if backends.is_empty() { vec![simulation.backend()] } else { backends.clone() };
        let mut window = Offscreen::new(simulation, session.meter.clone(), size)?;
        // The first picture compiles its shaders, which is part of opening a scene.
        while !window.has_picture()? {
            window.frame(Vec::new())?;
        }
        window.frame(Vec::new())?;
        for backend in backends {
            eprintln!("{} on {backend}", scene.name());
            let outcome = Outcome::of(frames(&mut window, backend, duration))?;
            rows.push(Row { scene: scene.name().into(), backend: backend.name(), auto: None, outcome });
        }
        if let Some(folder) = pictures {
            window.shot()?.save(&folder.join(scene.name().replace('/', "-")).with_added_extension("png"))?;
        }
    }
    let cells = |frames: &Frames| {
        let time = |ms: f64| si(ms / 1e3, "s");
        let [median, p95, longest, switch] =
            [frames.frame_ms.median, frames.frame_ms.p95, frames.longest_frame_ms, frames.switch_ms].map(time);
        row([
            &median,
            &p95,
            &longest,
            &switch,
            &frames.step_ms.map_or("–".into(), time),
            &format!("{:.1}", frames.steps_per_second),
        ])
    };
    session.report(&rows, row(["median frame", "p95", "longest", "switch", "step", "steps/s"]), cells, |_| true)
}
