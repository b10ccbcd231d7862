//! Flows on a GPU: in each round the parts make partial sums, one kernel applies the rule, and one totals the lanes.

use std::iter::repeat_n;
use std::sync::Arc;
use std::time::{Duration, Instant};

use bytemuck::{Pod, Zeroable};

use super::{DeviceVertices, Prepared};
use crate::error::Result;
use crate::gpu::{Array, Kernel, Probe, Shader, Timeline, tuned};
use crate::patterns::edges::{Edges, Ending, FlowRule, MOST_LANES, Vertices};
use crate::patterns::inspection::{Element, Inspection};
use crate::patterns::{Held, Pattern, Progress, Stepper};

const THREADS: u32 = 256;
const LONGEST_STRIDE: u64 = 64;

/// `Flow` in WGSL.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Constants {
    sources: [u32; MOST_LANES],
    calm: f32,
    most_rounds: u32,
    groups: u32,
    padding: u32,
}

#[cfg(test)]
crate::gpu::shared::shared!(constants_matches_wgsl: Constants as Flow in "patterns/edges/flow/round" {
    sources, calm, most_rounds, groups
});

/// What a dispatch is to do: `job.mode` in WGSL.
#[derive(Clone, Copy)]
enum Mode {
    /// Reads the canonical values, which are those of round `job.round`.
    Import,
    Round,
    /// A round even after the end, for timing.
    Forced,
}

pub struct Flow {
    prepared: Arc<Prepared>,
    state: DeviceVertices,
    gathers: Vec<Kernel>,
    apply: Kernel,
    total: Kernel,
    export: Kernel,
    /// The round, and whether the run is going.
    status: Array,
    timeline: Timeline,
    groups: u32,
    going: bool,
    /// The rounds at the end of each timed batch that a check follows.
    checked_rounds: u64,
    /// While rounds are being repeated, the round of the canonical values.
    repeated_from: Option<u32>,
}

impl Flow {
    pub fn new(
        base: Shader,
        edges: &Edges,
        rule: &FlowRule,
        prepared: Arc<Prepared>,
        state: DeviceVertices,
    ) -> Result<Self> {
        let gpu = base.gpu().clone();
        let lanes = edges.lanes;
        let Ending { calm, most_rounds } = rule.ending;
        let groups = (prepared.count * lanes.div_ceil(4) as u32).div_ceil(THREADS).min(tuned("flow_groups", 1056));
        let constants = Constants { sources: rule.sources, calm, most_rounds, groups, padding: 0 };
        let going = state.active.read::<u32>(&gpu)?[0];
        let status = gpu.table("status", &[state.round, going])?;
        let (gathers, rounds) = prepared.flow_kernels(base.bind("status", &status), lanes)?;
        let rounds = rounds
            .of("patterns/edges/flow/round")
            .define("THREADS", THREADS)
            .with_formulas(&[&rule.emit, &rule.update])?
            .define("whole_values", rule.is_exact())
            .bind("flow", &gpu.uniform("flow", &constants)?)
            .bind("values", &gpu.array::<u32>("values", prepared.count as usize * lanes)?)
            .bind("leaks", &gpu.table("leaks", &[0f32; MOST_LANES])?)
            .bind("tallies", &gpu.table("tallies", &vec![0f32; 2 * lanes * groups as usize])?);
        let apply = rounds.kernel("apply")?;
        let total = rounds.kernel("total")?;
        let export = rounds.kernel("put_back")?;
        let timeline = Timeline::new(&gpu);
        let mut flow = Self {
            prepared,
            state,
            gathers,
            apply,
            total,
            export,
            status,
            timeline,
            groups,
            going: going > 0,
            checked_rounds: edges.steps_per_check(),
            repeated_from: None,
        };
        flow.submit([Mode::Import])?;
        Ok(flow)
    }

    fn submit(&mut self, modes: impl IntoIterator<Item = Mode>) -> Result<()> {
        let canonical_round = self.repeated_from.unwrap_or(self.state.round);
        let status = self.timeline.run_and_read::<u32>(&self.status, |pass| {
            for mode in modes {
                let job = [mode as u32, canonical_round];
                if !matches!(mode, Mode::Import) {
                    self.prepared.gather(pass, &self.gathers, &job);
                }
                pass.run(&self.apply, self.groups, &job);
                pass.run(&self.total, 1, &job);
            }
        })?;
        self.state.round = status[0];
        self.going = status[1] > 0;
        Ok(())
    }

    fn put_back(&mut self) -> Result<&DeviceVertices> {
        self.timeline.run(|pass| pass.run(&self.export, self.groups, &()))?;
        Ok(&self.state)
    }
}

impl Stepper<Edges> for Flow {
    fn advance(&mut self, steps: u64, probe: &Probe) -> Result<Progress> {
        self.timeline.start_clock(probe);
        let mut done = 0;
        while self.going && done < steps {
            let before = self.state.round;
            self.submit(repeat_n(Mode::Round, (steps - done).min(LONGEST_STRIDE) as usize))?;
            done += u64::from(self.state.round.wrapping_sub(before));
        }
        Ok(Progress { finished: !self.going, ..Progress::of(done, self.timeline.stop_clock()) })
    }

    /// Long after its start a flow stands still, and a check would say nothing. So the last rounds of each batch go back
    /// to the start.
    fn repeat(&mut self, runs: u64, probe: &Probe) -> Result<Option<(Progress, Duration)>> {
        if self.repeated_from.is_none() {
            self.repeated_from = Some(self.put_back()?.round);
        }
        let checked = runs.min(self.checked_rounds);
        let forced = |rounds: u64| repeat_n(Mode::Forced, rounds as usize);
        self.timeline.start_clock(probe);
        let start = Instant::now();
        self.submit(forced(runs - checked).chain([Mode::Import]).chain(forced(checked)))?;
        Ok(Some((Progress::of(runs, self.timeline.stop_clock()), start.elapsed())))
    }

    fn totals(&mut self) -> Result<Vertices> {
        self.put_back()?.clone().download(self.prepared.gpu())
    }

    fn inspect(&mut self, edges: &Edges, asked: Option<Element>) -> Result<Inspection> {
        edges.inspect(&self.totals()?, asked, Some(&self.prepared))
    }

    fn export(&mut self) -> Result<Held<Edges>> {
        Ok(Held::Device(self.put_back()?.clone()))
    }

    fn edit(&mut self, &[vertex, value]: &[u32; 2]) -> Result<()> {
        self.put_back()?.clone().values.write(self.prepared.gpu(), vertex as usize, &[value])?;
        self.status.write(self.prepared.gpu(), 1, &[1u32])?;
        self.submit([Mode::Import])
    }
}
