//! The window's own frames, drawn to a texture at a display's pace, for benchmarks and tests.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::canvas::Canvas;
use super::panels::Panels;
use super::worker::Command;
use crate::error::Result;
use crate::measure::energy::Meter;
use crate::patterns::Backend;
use crate::render::Shot;
use crate::sim::Simulation;

const FRAME: Duration = Duration::from_micros(16_667);

pub struct Offscreen {
    pub(super) panels: Panels,
    canvas: Canvas,
    target: wgpu::Texture,
    opened: Instant,
    /// When the last frame began, and when the last switch was asked for.
    framed: Instant,
    switched: Instant,
}

impl Offscreen {
    pub fn new(simulation: Simulation, meter: Arc<Meter>, size: [u32; 2]) -> Result<Self> {
        let (canvas, now) = (Canvas::new(simulation.machine().gpu()?, wgpu::TextureFormat::Rgba8Unorm), Instant::now());
        Ok(Self {
            target: canvas.texture(size)?,
            canvas,
            panels: Panels::new(simulation, meter),
            opened: now,
            framed: now,
            switched: now,
        })
    }

    /// Waits for its turn, and returns how long it then took until the GPU had drawn it.
    pub fn frame(&mut self, events: Vec<egui::Event>) -> Result<Duration> {
        std::thread::sleep(FRAME.saturating_sub(self.framed.elapsed()));
        self.framed = Instant::now();
        let size = [self.target.width(), self.target.height()];
        if let Some(gpu) = self.panels.recover(&self.canvas.gpu)? {
            self.canvas = Canvas::new(&gpu, self.target.format());
            self.target = self.canvas.texture(size)?;
        }
        let screen_rect = Some(egui::Rect::from_min_size(egui::Pos2::ZERO, size.map(|side| side as f32).into()));
        let input = egui::RawInput {
            screen_rect,
            events,
            time: Some(self.opened.elapsed().as_secs_f64()),
            ..Default::default()
        };
        let gpu = self.canvas.gpu.clone();
        gpu.frame(|| {
            self.canvas.frame(&mut self.panels, input, &self.target);
            gpu.finish(gpu.encoder(), &gpu.staging(4), |_| ())
        })?;
        Ok(self.framed.elapsed())
    }

    /// Fails with any error that the window has shown since the last switch.
    fn check(&self) -> Result<()> {
        let message = self.panels.worker.status().message.clone().filter(|message| message.0 >= self.switched);
        message.map_or(Ok(()), |message| message.1.map(drop))
    }

    pub fn switch(&mut self, backend: Backend) {
        self.switched = Instant::now();
        if self.panels.worker.status().backend != backend {
            self.panels.worker.send(Command::Switch(backend));
        }
    }

    pub fn runs(&self, backend: Backend) -> Result<bool> {
        self.check().map(|()| self.panels.worker.status().backend == backend)
    }

    pub fn has_picture(&self) -> Result<bool> {
        self.check().map(|()| self.panels.worker.status().picture.is_some())
    }

    pub fn step(&self) -> u64 {
        self.panels.worker.status().step
    }

    pub fn step_seconds(&self) -> Option<f64> {
        let status = self.panels.worker.status();
        status.history.figures.get(&status.backend).map(|figures| figures.step_seconds)
    }

    pub fn shot(&self) -> Result<Shot> {
        Shot::of(&self.canvas.gpu, &self.target)
    }
}
