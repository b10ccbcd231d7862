//! The window. It only draws and listens: a worker thread steps the simulation, so nothing here waits for a step.

mod history;
mod lab;
mod nodes;
mod panels;
mod screen;
mod theme;
mod worker;

use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::WindowId;

use crate::error::{Error, Result};
use crate::gpu::Gpu;
use crate::measure::auto::Goal;
use crate::measure::energy::Meter;
use crate::sim::Simulation;
use panels::Panels;
use screen::Screen;

/// What opens when no scene is named.
pub const FIRST_SCENE: &str = "waves";

/// Shows `simulation` until the window is closed. Given a goal, it first picks a backend for that.
pub fn run(simulation: Simulation, meter: Meter, goal: Option<Goal>) -> Result<()> {
    let no_display =
        |_| Error::Failed("there is no display to open a window on; `tensoray run SCENE` needs none".into());
    let events = EventLoop::new().map_err(no_display)?;
    let gpu = simulation.machine().gpu()?.clone();
    let mut app = App { panels: Panels::new(simulation, meter, goal), gpu, screen: None, outcome: Ok(()) };
    events.run_app(&mut app).map_err(|error| Error::Failed(format!("the window failed: {error}")))?;
    app.outcome
}

struct App {
    // Dropped first, which stops the worker while the window is still there.
    panels: Panels,
    screen: Option<Screen>,
    gpu: Gpu,
    outcome: Result<()>,
}

impl App {
    fn stop_on(&mut self, events: &ActiveEventLoop, outcome: Result<()>) {
        if outcome.is_err() {
            self.outcome = outcome;
            events.exit();
        }
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if self.screen.is_none() {
            let opened = Screen::open(events, &self.gpu).map(|screen| self.screen = Some(screen));
            self.stop_on(events, opened);
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(screen) = &mut self.screen else { return };
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => events.exit(),
            WindowEvent::RedrawRequested => {
                let drawn = screen.frame(|ui, painter| self.panels.show(ui, painter));
                screen.set_title(self.panels.title());
                self.stop_on(events, drawn);
            }
            event => screen.take(&event),
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        if let Some(screen) = &mut self.screen {
            events.set_control_flow(ControlFlow::WaitUntil(screen.wake(self.panels.is_lively())));
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The clipboard must go before the display connection does.
        self.panels.stop();
        self.screen = None;
    }
}
