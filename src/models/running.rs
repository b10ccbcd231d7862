//! A model on a backend, with the model's types out of sight.

use std::any::Any;
use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use super::saved::Extras;
use super::{Diagram, Flaw, Model, Observables, Omissions, State, Touch};
use crate::error::{Error, Result};
use crate::formats::{Data, numpy, write_atomically};
use crate::gpu::{Gpu, Probe};
use crate::memory;
use crate::patterns::inspection::{Element, Inspection};
use crate::patterns::neighbours::Upkeep;
use crate::patterns::{
    Backend, Canonical, Cost, Difference, Footprint, Gaps, Held, Pattern, Precision, Progress, Ranks, Repeats, Stepper,
    TimedBy, Unit,
};
use crate::settings::Settings;
use crate::views::Picture;

const NUMPY: &str = "npz";

/// A copy of a canonical state in the host's memory.
pub type Kept = Arc<dyn Any + Send + Sync>;

/// What a backend did between two states.
#[derive(Debug, Clone, Copy)]
pub enum Done {
    Steps(u64),
    Repeats(Repeats),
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

    /// Runs it from the start on several processes. Only the first gets the run, and the others return when that has ended.
    fn launch_among(
        self: Arc<Self>,
        ranks: Arc<dyn Ranks>,
        device: Option<(Gpu, Unit)>,
    ) -> Result<Option<Box<dyn Running>>>;

    /// The work in a step, or in a whole run if the model finishes, and what it counts.
    fn work(&self) -> (u64, &'static str);
    fn pattern_name(&self) -> &'static str;
    fn has_form(&self, backend: Backend) -> bool;
    fn transforms(&self, unit: Option<Unit>) -> bool;
    fn cost(&self, state: &Kept, unit: Option<Unit>, upkeep: Option<Upkeep>) -> Result<Cost>;
    #[cfg(test)]
    fn expected_findings(&self, state: &Kept, element: Element, backend: Backend) -> Vec<f64>;
    fn gaps(&self, states: [&Kept; 2]) -> Result<Gaps>;
    fn finishes(&self) -> bool;
    fn timed_by(&self) -> TimedBy;
    fn precision(&self, backend: Backend) -> Precision;
    /// The most steps that one check can follow.
    fn steps_per_check(&self) -> u64;
    /// Holds `after` against what the reference makes of `before`.
    fn check(&self, before: &Kept, after: &Kept, done: Done, backend: Backend) -> Result<Difference>;
    /// The extensions of the files that it can be saved as, besides a scene.
    fn formats(&self) -> Vec<&'static str>;
    fn omissions(&self, format: &str, file: Option<&Data>) -> Omissions;
    fn extras(&self) -> Extras;
    /// The parts of a canonical state.
    fn parts<'a>(&self, state: &'a Kept) -> Result<Vec<&'a [u8]>>;
    fn diagram(&self) -> Option<Diagram>;
    fn time_step(&self) -> Option<f64>;
    fn step_nanoseconds(&self) -> Option<f64>;
    fn fields(&self) -> &[String];
    fn proofread(&self, settings: &Settings) -> Option<Flaw>;
}

pub trait Running: Any + Send {
    fn advance(&mut self, steps: u64, probe: &Probe) -> Result<Progress>;
    fn repeat(&mut self, runs: u64, probe: &Probe) -> Result<Option<(Progress, Duration)>>;
    /// As [`Launch::work`], of a world that may have grown.
    fn work(&self) -> (u64, &'static str);
    fn observe(&mut self) -> Result<Observables>;
    fn picture(&mut self, gpu: &Gpu) -> Result<Picture>;
    fn inspect(&mut self, asked: Option<Element>) -> Result<Inspection>;
    /// With its size in bytes.
    fn keep(&mut self) -> Result<(Kept, usize)>;
    /// Hands `take` the parts of the canonical state.
    fn with_parts(&mut self, take: &mut dyn FnMut(&[&[u8]])) -> Result<()>;
    /// The inner error is that of `out`.
    fn write(&mut self, format: &str, out: &mut dyn io::Write) -> Result<io::Result<()>>;
    fn save(&mut self, path: &Path, format: &str) -> Result<()>;
    /// Returns whether the touch meant anything to the model.
    fn touch(&mut self, touch: &Touch, step: u64) -> Result<bool>;
    /// Returns whether the model chooses its own steps, and so will finish at this time.
    fn stop_at(&mut self, time: f64) -> Result<bool>;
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
        memory::admit("a copy of the state", self.model.pattern().footprint().state)?;
        let held = self.stepper.export()?;
        self.on_host(held)
    }
}

fn other() -> Error {
    Error::Failed("a running state cannot pass to another model".into())
}

/// What a launch takes of the host's memory.
fn host_bytes(footprint: Footprint, gpu: Option<&Gpu>, from: &Origin) -> u64 {
    let has_own_memory = gpu.is_some_and(|gpu| gpu.caps.info.device_type == wgpu::DeviceType::DiscreteGpu);
    match from {
        Origin::Running(_) if has_own_memory => 0,
        // The state, and its copy on the way to the device.
        _ if has_own_memory => 2 * footprint.state,
        _ => footprint.state + footprint.working,
    }
}

impl<M: Model> Launch for M {
    fn launch(self: Arc<Self>, device: Option<(Gpu, Unit)>, from: Origin) -> Result<Box<dyn Running>> {
        let pattern = self.pattern();
        let gpu = device.as_ref().map(|(gpu, _)| gpu);
        memory::admit("this scene", host_bytes(pattern.footprint(), gpu, &from))?;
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

    fn launch_among(
        self: Arc<Self>,
        ranks: Arc<dyn Ranks>,
        device: Option<(Gpu, Unit)>,
    ) -> Result<Option<Box<dyn Running>>> {
        let whole = if ranks.rank() == 0 { self.pattern().footprint().state } else { 0 };
        memory::admit("this scene", 2 * whole)?;
        let gpu = device.as_ref().map(|(gpu, _)| gpu.clone());
        let stepper = self.pattern().among(ranks, device, || self.start())?;
        Ok(stepper.map(|stepper| Box::new(Run { model: self, stepper, gpu }) as Box<dyn Running>))
    }

    fn work(&self) -> (u64, &'static str) {
        (self.pattern().work(), self.pattern().unit())
    }

    fn pattern_name(&self) -> &'static str {
        self.pattern().name()
    }

    fn has_form(&self, backend: Backend) -> bool {
        self.pattern().has_form(backend)
    }

    fn transforms(&self, unit: Option<Unit>) -> bool {
        self.pattern().transforms(unit)
    }

    fn cost(&self, state: &Kept, unit: Option<Unit>, upkeep: Option<Upkeep>) -> Result<Cost> {
        let state = state.downcast_ref().ok_or_else(other)?;
        let searches = upkeep.map(|upkeep| self.pattern().upkeep_cost(state, unit, upkeep));
        Ok(self.pattern().cost(state, unit) + searches.unwrap_or_default())
    }

    #[cfg(test)]
    fn expected_findings(&self, state: &Kept, element: Element, backend: Backend) -> Vec<f64> {
        self.pattern().expected_findings(state.downcast_ref().expect("it is this model's"), element, backend)
    }

    fn gaps(&self, [first, second]: [&Kept; 2]) -> Result<Gaps> {
        Ok(self.pattern().gaps([first.downcast_ref().ok_or_else(other)?, second.downcast_ref().ok_or_else(other)?]))
    }

    fn finishes(&self) -> bool {
        Model::finishes(self)
    }

    fn timed_by(&self) -> TimedBy {
        self.pattern().timed_by()
    }

    fn precision(&self, backend: Backend) -> Precision {
        self.pattern().precision(backend.multiplies())
    }

    fn steps_per_check(&self) -> u64 {
        self.pattern().steps_per_check()
    }

    fn check(&self, before: &Kept, after: &Kept, done: Done, backend: Backend) -> Result<Difference> {
        let before = before.downcast_ref().ok_or_else(other)?;
        let after = after.downcast_ref().ok_or_else(other)?;
        let precision = self.precision(backend);
        Ok(match done {
            Done::Steps(steps) => self.pattern().check(before, after, steps, precision),
            Done::Repeats(repeats) => self.pattern().check_repeats(before, after, repeats, precision),
        })
    }

    fn formats(&self) -> Vec<&'static str> {
        [M::FORMATS, &[NUMPY]].concat()
    }

    fn omissions(&self, format: &str, file: Option<&Data>) -> Omissions {
        if format != NUMPY {
            return Model::omissions(self, format, file);
        }
        let mut omissions = Omissions::default();
        if let Some(Data::Arrays(given)) = file {
            let own = self.arrays(&self.start());
            let lost =
                given.iter().filter(|given| !given.name.is_empty() && own.iter().all(|own| own.name != given.name));
            omissions.of_file = lost.map(|array| array.title()).collect();
        }
        omissions
    }

    fn extras(&self) -> Extras {
        Model::extras(self)
    }

    fn parts<'a>(&self, state: &'a Kept) -> Result<Vec<&'a [u8]>> {
        Ok(state.downcast_ref::<State<M>>().ok_or_else(other)?.parts())
    }

    fn diagram(&self) -> Option<Diagram> {
        Model::diagram(self)
    }

    fn time_step(&self) -> Option<f64> {
        Model::time_step(self)
    }

    fn step_nanoseconds(&self) -> Option<f64> {
        Model::step_nanoseconds(self)
    }

    fn fields(&self) -> &[String] {
        Model::fields(self)
    }

    fn proofread(&self, settings: &Settings) -> Option<Flaw> {
        Model::proofread(self, settings)
    }
}

impl<M: Model> Running for Run<M> {
    fn advance(&mut self, steps: u64, probe: &Probe) -> Result<Progress> {
        self.stepper.advance(steps, probe)
    }

    fn repeat(&mut self, runs: u64, probe: &Probe) -> Result<Option<(Progress, Duration)>> {
        self.stepper.repeat(runs, probe)
    }

    fn work(&self) -> (u64, &'static str) {
        let pattern = self.model.pattern();
        (self.stepper.work().unwrap_or_else(|| pattern.work()), pattern.unit())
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

    fn inspect(&mut self, asked: Option<Element>) -> Result<Inspection> {
        self.stepper.inspect(self.model.pattern(), asked)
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

    fn write(&mut self, format: &str, out: &mut dyn io::Write) -> Result<io::Result<()>> {
        let state = self.state()?;
        Ok(self.model.save(&state, format, out).and_then(|()| out.flush()))
    }

    fn save(&mut self, path: &Path, format: &str) -> Result<()> {
        let state = self.state()?;
        write_atomically(path, |out| match format {
            NUMPY => numpy::write(out, &self.model.arrays(&state)),
            _ => self.model.save(&state, format, out),
        })
    }

    fn stop_at(&mut self, time: f64) -> Result<bool> {
        self.model.stop_at(time).map_or(Ok(false), |edit| self.stepper.edit(&edit).map(|()| true))
    }

    fn touch(&mut self, touch: &Touch, step: u64) -> Result<bool> {
        self.model.touch(touch, step)?.map_or(Ok(false), |edit| self.stepper.edit(&edit).map(|()| true))
    }
}
