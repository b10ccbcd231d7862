//! A model on a backend, with the model's types out of sight.

use std::any::Any;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{Diagram, Model, Observables, Picture, State, Touch};
use crate::error::{Error, Result};
use crate::formats::write_atomically;
use crate::gpu::Gpu;
use crate::patterns::{Backend, Canonical, Cost, Difference, Gaps, Held, Pattern, Progress, Stepper, Unit};

/// A copy of a canonical state in the host's memory.
pub type Kept = Arc<dyn Any + Send + Sync>;

/// Steps that have been taken, and are yet to be compared with the reference.
pub struct Unchecked {
    pub progress: Progress,
    /// Of the steps alone.
    pub wall: Duration,
    pub after: Kept,
    /// Compares them, on any thread.
    pub check: Box<dyn FnOnce() -> Difference + Send>,
}

/// Where a run gets its state.
pub enum Origin<'a> {
    Start,
    /// It stays usable, but may share GPU memory with the new run, so only one of the two can go on.
    Running(&'a mut dyn Running),
    Kept(&'a Kept),
}

/// A loaded model, ready to run.
pub trait Launch: Send + Sync {
    /// Runs it on the CPU, or on `device`.
    fn launch(self: Arc<Self>, device: Option<(Gpu, Unit)>, from: Origin) -> Result<Box<dyn Running>>;

    /// The work in a step, or in a whole run if the model finishes, and what it counts.
    fn work(&self) -> (u64, &'static str);
    fn pattern_name(&self) -> &'static str;
    fn has_form(&self, backend: Backend) -> bool;
    fn cost(&self, state: &Kept, unit: Option<Unit>) -> Result<Cost>;
    fn gaps(&self, states: [&Kept; 2]) -> Result<Gaps>;
    fn finishes(&self) -> bool;
    fn formats(&self) -> &'static [&'static str];
    fn diagram(&self) -> Option<Diagram>;
}

pub trait Running: Any + Send {
    fn advance(&mut self, steps: u64) -> Result<Progress>;
    fn repeat(&mut self, runs: u64) -> Result<Option<(Progress, Duration)>>;
    /// Takes up to `steps` steps, as many as the reference can follow.
    fn advance_for_check(&mut self, steps: u64) -> Result<Unchecked>;
    fn observe(&mut self) -> Result<Observables>;
    fn picture(&mut self, gpu: &Gpu) -> Result<Picture>;
    /// With its size in bytes.
    fn keep(&mut self) -> Result<(Kept, usize)>;
    /// Hands `take` the parts of the canonical state.
    fn with_parts(&mut self, take: &mut dyn FnMut(&[&[u8]])) -> Result<()>;
    fn save(&mut self, path: &Path, format: &str) -> Result<()>;
    /// Returns whether the touch meant anything to the model.
    fn touch(&mut self, touch: &Touch, step: u64) -> Result<bool>;
}

struct Run<M: Model> {
    model: Arc<M>,
    stepper: Box<dyn Stepper<M::Pattern>>,
    gpu: Option<Gpu>,
}

impl<M: Model> Run<M> {
    fn on_host(&self, held: Held<M::Pattern>) -> Result<State<M>> {
        match held {
            Held::Host(state) => Ok(state),
            Held::Device(resident) => {
                M::Pattern::download(self.gpu.as_ref().expect("the state is on a GPU"), &resident)
            }
        }
    }

    fn state(&mut self) -> Result<State<M>> {
        let held = self.stepper.export()?;
        self.on_host(held)
    }
}

fn other() -> Error {
    Error::Failed("a running state cannot pass to another model".into())
}

impl<M: Model> Launch for M {
    fn launch(self: Arc<Self>, device: Option<(Gpu, Unit)>, from: Origin) -> Result<Box<dyn Running>> {
        let pattern = self.pattern();
        let held: Held<M::Pattern> = match from {
            Origin::Start => Held::Host(self.start()),
            Origin::Kept(kept) => Held::Host(kept.downcast_ref::<State<M>>().ok_or_else(other)?.clone()),
            Origin::Running(from) => {
                let from: &mut Run<M> = (from as &mut dyn Any).downcast_mut().ok_or_else(other)?;
                match from.stepper.export()? {
                    Held::Device(resident) if device.is_some() && pattern.adopts(&resident) => Held::Device(resident),
                    held => Held::Host(from.on_host(held)?),
                }
            }
        };
        let stepper = match (&device, held) {
            (None, Held::Host(state)) => pattern.on_cpu(state),
            (None, Held::Device(_)) => unreachable!("a state stays on the GPU only for a GPU backend"),
            (Some((gpu, unit)), held) => gpu.guarded(|| {
                let resident = match held {
                    Held::Host(state) => pattern.upload(gpu, &state)?,
                    Held::Device(resident) => resident,
                };
                pattern.on_gpu(gpu, *unit, resident)
            })?,
        };
        Ok(Box::new(Run { model: self, stepper, gpu: device.map(|(gpu, _)| gpu) }))
    }

    fn work(&self) -> (u64, &'static str) {
        (self.pattern().work(), M::Pattern::UNIT)
    }

    fn pattern_name(&self) -> &'static str {
        M::Pattern::NAME
    }

    fn has_form(&self, backend: Backend) -> bool {
        self.pattern().has_form(backend)
    }

    fn cost(&self, state: &Kept, unit: Option<Unit>) -> Result<Cost> {
        Ok(self.pattern().cost(state.downcast_ref().ok_or_else(other)?, unit))
    }

    fn gaps(&self, [first, second]: [&Kept; 2]) -> Result<Gaps> {
        Ok(self.pattern().gaps([first.downcast_ref().ok_or_else(other)?, second.downcast_ref().ok_or_else(other)?]))
    }

    fn finishes(&self) -> bool {
        Model::finishes(self)
    }

    fn formats(&self) -> &'static [&'static str] {
        M::FORMATS
    }

    fn diagram(&self) -> Option<Diagram> {
        Model::diagram(self)
    }
}

impl<M: Model> Running for Run<M> {
    fn advance(&mut self, steps: u64) -> Result<Progress> {
        self.stepper.advance(steps)
    }

    fn repeat(&mut self, runs: u64) -> Result<Option<(Progress, Duration)>> {
        self.stepper.repeat(runs)
    }

    fn advance_for_check(&mut self, steps: u64) -> Result<Unchecked> {
        let steps = steps.min(self.model.pattern().steps_per_check());
        let (before, start) = (self.state()?, Instant::now());
        let (progress, wall) = (self.stepper.advance(steps)?, start.elapsed());
        // A run that is about to blow up stops short.
        let steps = if progress.finished { steps } else { progress.steps };
        let (after, model) = (Arc::new(self.state()?), self.model.clone());
        Ok(Unchecked {
            progress,
            wall,
            after: after.clone(),
            check: Box::new(move || model.pattern().check(&before, &after, steps)),
        })
    }

    fn observe(&mut self) -> Result<Observables> {
        self.model.observe(self.stepper.totals()?)
    }

    fn picture(&mut self, gpu: &Gpu) -> Result<Picture> {
        let resident = match self.stepper.export()? {
            Held::Host(state) => self.model.pattern().upload(gpu, &state)?,
            Held::Device(resident) => resident,
        };
        self.model.picture(gpu, resident)
    }

    fn keep(&mut self) -> Result<(Kept, usize)> {
        let state = self.state()?;
        let bytes = state.parts().iter().map(|part| part.len()).sum();
        Ok((Arc::new(state), bytes))
    }

    fn with_parts(&mut self, take: &mut dyn FnMut(&[&[u8]])) -> Result<()> {
        take(&self.state()?.parts());
        Ok(())
    }

    fn save(&mut self, path: &Path, format: &str) -> Result<()> {
        let state = self.state()?;
        write_atomically(path, |out| self.model.save(&state, format, out))
    }

    fn touch(&mut self, touch: &Touch, step: u64) -> Result<bool> {
        self.model.touch(touch, step)?.map_or(Ok(false), |edit| self.stepper.edit(&edit).map(|()| true))
    }
}
