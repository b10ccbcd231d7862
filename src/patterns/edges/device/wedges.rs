//! Common neighbours on a GPU. The parts add straight to the canonical values.

use std::sync::Arc;

use super::{DeviceVertices, Prepared};
use crate::error::Result;
use crate::gpu::{Kernel, Shader, Timeline};
use crate::patterns::edges::{Edges, Vertices};
use crate::patterns::{Held, Progress, Stepper};

/// The items in one submission, which keeps the queue short.
const BATCH: usize = 1 << 17;

pub struct Wedges {
    prepared: Arc<Prepared>,
    state: DeviceVertices,
    kernels: Vec<Kernel>,
    timeline: Timeline,
}

impl Wedges {
    pub fn new(base: &Shader, prepared: Arc<Prepared>, state: DeviceVertices) -> Result<Self> {
        let kernels = prepared.parts.iter().map(|part| part.kernel(base, "wedges")).collect::<Result<_>>()?;
        Ok(Self { prepared, state, kernels, timeline: Timeline::new(base.gpu()) })
    }
}

impl Stepper<Edges> for Wedges {
    fn advance(&mut self, steps: u64) -> Result<Progress> {
        self.timeline.start_clock();
        let last = self.prepared.parts[0].rounds.len() - 1;
        let first = last.min(self.state.round as usize);
        let end = first + steps.min((last - first) as u64) as usize;
        for (part, kernel) in self.prepared.parts.iter().zip(&self.kernels) {
            for start in (part.rounds[first]..part.rounds[end]).step_by(BATCH) {
                let count = (part.rounds[end] - start).min(BATCH as u32);
                self.timeline.run(|pass| pass.each(kernel, count * part.groups, &[start, start + count]))?;
            }
        }
        self.state.round = end as u32;
        self.state.active.write(self.prepared.gpu(), 0, &[u32::from(end < last)])?;
        Ok(Progress { finished: end == last, ..Progress::of((end - first) as u64, self.timeline.stop_clock()) })
    }

    fn totals(&mut self) -> Result<Vertices> {
        self.state.download(self.prepared.gpu())
    }

    fn export(&mut self) -> Result<Held<Edges>> {
        Ok(Held::Device(self.state.clone()))
    }
}
