//! Spreads on a GPU: in each round the parts mark what has been reached, and one kernel settles it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use bytemuck::{Pod, Zeroable};

use super::{DeviceVertices, Prepared};
use crate::error::Result;
use crate::gpu::{Array, Kernel, Pass, Probe, Shader, Timeline, tuned};
use crate::patterns::edges::{Edges, PULL_SHARE, Spread, Vertices};
use crate::patterns::inspection::{Element, Inspection};
use crate::patterns::{Held, Progress, Stepper};

/// Rounds in the first submission. Each later one has twice as many, so that a short search wastes few and a long one
/// waits seldom.
const FIRST_STRIDE: u32 = 9;
const LONGEST_STRIDE: u32 = 256;

/// `Tally` in WGSL.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Tally {
    vertices: u32,
    edges: u32,
    open_edges: u32,
    last_round: u32,
}

#[cfg(test)]
crate::gpu::shared::shared!(tally_matches_wgsl: Tally as Tally in "patterns/edges/spread/frontier" {
    vertices, edges, open_edges, last_round
});

pub struct Front {
    prepared: Arc<Prepared>,
    gathers: Vec<Kernel>,
    hook: Option<Kernel>,
    settle: Kernel,
    state: DeviceVertices,
    rounds: Shader,
    export: Kernel,
    restart: Option<Kernel>,
    tallies: Array,
    timeline: Timeline,
    /// Vertices times lanes.
    values: u32,
    /// The places of the sources of repeated searches, the next one first.
    trials: Vec<u32>,
    finished: bool,
    stride: u32,
}

impl Front {
    pub fn new(
        base: Shader,
        edges: &Edges,
        spread: Spread,
        prepared: Arc<Prepared>,
        state: DeviceVertices,
    ) -> Result<Self> {
        let gpu = base.gpu().clone();
        let values = prepared.count * edges.lanes as u32;
        let bitmap = |name| gpu.array::<u32>(name, values.div_ceil(32) as usize);
        let column = |name, wanted: bool| gpu.array::<u32>(name, values as usize * usize::from(wanted));
        let open = bitmap("open")?;
        let tallies = gpu.table("tallies", &[Tally::zeroed(); 3])?;
        let base = base
            .define("PULL_SHARE", PULL_SHARE)
            .define("spread", format!("{spread:?}").to_lowercase())
            .bind("values", &column("values", true)?)
            .bind("offers", &column("offers", spread != Spread::Levels)?)
            .bind("hooks", &column("hooks", spread == Spread::Labels)?)
            .bind("frontier", &bitmap("frontier")?)
            .bind("touched", &bitmap("touched")?)
            .bind("open", &open)
            .bind("tallies", &tallies);
        let gather = |part: &super::Part| {
            // Where values fall by more than levels, the products only open the rows that plain code then relaxes.
            let opens = part.multiplies() && spread != Spread::Levels;
            part.kernel(&base.clone().bind_any("touched", opens.then_some(&open)), "spread")
        };
        let rounds = base.clone().of("patterns/edges/spread/round");
        let mut timeline = Timeline::new(&gpu);
        let begin = rounds.kernel("begin")?;
        timeline.run(|pass| pass.each(&begin, values.div_ceil(32), &[state.round, 0]))?;
        Ok(Self {
            gathers: prepared.parts.iter().map(gather).collect::<Result<_>>()?,
            hook: (spread == Spread::Labels).then(|| rounds.kernel("hook")).transpose()?,
            settle: rounds.kernel("settle")?,
            prepared,
            export: rounds.kernel("put_back")?,
            restart: None,
            trials: edges.trials.iter().map(|&source| edges.graph.arranged().places[source as usize]).collect(),
            state,
            rounds,
            tallies,
            timeline,
            values,
            finished: false,
            stride: FIRST_STRIDE,
        })
    }

    /// Takes up to `steps` rounds, after whatever `first` records.
    fn run(&mut self, steps: u64, probe: &Probe, first: impl FnOnce(&mut Pass)) -> Result<Progress> {
        self.timeline.start_clock(probe);
        let start = self.state.round;
        let mut first = Some(first);
        while !self.finished && u64::from(self.state.round - start) < steps {
            let left = steps - u64::from(self.state.round - start);
            let rounds = self.state.round + 1..=self.state.round + left.min(self.stride.into()) as u32;
            let tallies = self.timeline.run_and_read::<Tally>(&self.tallies, |pass| {
                pass.send_after(tuned("spread_send_after", 5));
                first.take().into_iter().for_each(|first| first(pass));
                for round in rounds.clone() {
                    self.prepared.gather(pass, &self.gathers, &[round, 0]);
                    self.hook.iter().for_each(|hook| pass.each(hook, self.values, &()));
                    pass.each(&self.settle, self.values.div_ceil(32), &[round, 0]);
                }
            })?;
            self.state.round = tallies[0].last_round;
            self.finished = self.state.round < *rounds.end();
            self.stride = (2 * self.stride).min(LONGEST_STRIDE);
        }
        Ok(Progress {
            finished: self.finished,
            ..Progress::of((self.state.round - start).into(), self.timeline.stop_clock())
        })
    }

    fn put_back(&mut self) -> Result<&DeviceVertices> {
        self.timeline.run(|pass| pass.each(&self.export, self.values.div_ceil(32), &()))?;
        Ok(&self.state)
    }
}

impl Stepper<Edges> for Front {
    fn advance(&mut self, steps: u64, probe: &Probe) -> Result<Progress> {
        self.run(steps, probe, |_| ())
    }

    /// One whole search from the next source, from clearing the levels to hearing that it has ended.
    fn repeat(&mut self, _: u64, probe: &Probe) -> Result<Option<(Progress, Duration)>> {
        let Some(&source) = self.trials.first() else { return Ok(None) };
        let restart = self.restart.take().map_or_else(|| self.rounds.kernel("restart"), Ok)?;
        self.trials.rotate_left(1);
        self.state.round = 0;
        self.finished = false;
        self.stride = FIRST_STRIDE;
        let start = Instant::now();
        let values = self.values;
        let busy = self.run(u64::MAX, probe, |pass| pass.each(&restart, values.div_ceil(8), &[0, source]))?.busy;
        self.restart = Some(restart);
        Ok(Some((Progress::of(1, busy), start.elapsed())))
    }

    fn totals(&mut self) -> Result<Vertices> {
        self.put_back()?.clone().download(self.rounds.gpu())
    }

    fn inspect(&mut self, edges: &Edges, asked: Option<Element>) -> Result<Inspection> {
        edges.inspect(&self.totals()?, asked, Some(&self.prepared))
    }

    fn export(&mut self) -> Result<Held<Edges>> {
        Ok(Held::Device(self.put_back()?.clone()))
    }
}
