//! Records commands, and cuts them into submissions that a slow GPU gets through in time.

use std::time::{Duration, Instant};

use bytemuck::Pod;

use super::profile::{Spans, Stage};
use super::receipt::Receipts;
use super::stamps::Stamps;
use super::{Array, Budget, Gpu, Kernel};

const MOST_WORKGROUPS: u32 = 65_535;
/// A larger dispatch is folded into rows of so many workgroups.
pub(super) const FOLDED_ROW: u32 = 1024;
/// wgpu holds the scratch memory of each build by the driver until its submission has ended. So one is waited for once
/// it has built this many primitives, counting each build as at least so many.
const MOST_BUILT: u64 = 1 << 22;
const SMALLEST_BUILD: u64 = 1 << 16;

/// What a pass needs to cut itself into submissions, and to wait for each.
pub(super) struct Pacing {
    /// In dispatches.
    pub budget: Budget,
    pub receipts: Option<Receipts>,
    /// Whether the part that is timed apart goes by the wall clock, and how long it then took.
    pub by_wall: bool,
    pub wall_part: Duration,
    pub waits: u32,
    /// Since the last wait: when that was, the dispatches, and the primitives built.
    since: Instant,
    dispatches: u64,
    built: u64,
}

impl Pacing {
    pub fn new(budget: Budget, receipts: Option<Receipts>, by_wall: bool) -> Self {
        let since = Instant::now();
        Self { budget, receipts, by_wall, wall_part: Duration::ZERO, waits: 0, since, dispatches: 0, built: 0 }
    }

    /// Learns that the GPU has done everything so far. Returns how long that took.
    pub fn caught_up(&mut self) -> Duration {
        let took = self.since.elapsed();
        self.budget.record(self.dispatches, took);
        self.waits += 1;
        self.since = Instant::now();
        self.dispatches = 0;
        self.built = 0;
        took
    }
}

/// Commands being recorded. Consecutive dispatches share one compute pass.
pub struct Pass {
    // Declared first because it must end before the encoder does.
    open: Option<wgpu::ComputePass<'static>>,
    encoder: wgpu::CommandEncoder,
    queries: Option<wgpu::QuerySet>,
    gpu: Gpu,
    pub(super) has_timed_part: bool,
    /// The dispatches recorded, and the number at which they are sent ahead.
    pub(super) dispatches: u32,
    pub(super) send_at: u32,
    pub(super) spans: Option<Spans>,
    /// Without it, everything is one submission.
    pub(super) pacing: Option<Pacing>,
}

impl Pass {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            open: None,
            encoder: gpu.encoder(),
            queries: None,
            gpu: gpu.clone(),
            has_timed_part: false,
            dispatches: 0,
            send_at: u32::MAX,
            spans: None,
            pacing: None,
        }
    }

    /// One that opens with the first of these timestamps.
    pub(super) fn stamped(gpu: &Gpu, stamps: Option<&Stamps>) -> Self {
        let mut pass = Self { queries: stamps.map(|stamps| stamps.queries.clone()), ..Self::new(gpu) };
        pass.stamp(0);
        pass
    }

    /// Runs `groups` workgroups, and perhaps more: large counts are folded into whole rows.
    pub fn run<T: Pod>(&mut self, kernel: &Kernel, groups: u32, immediates: &T) {
        match &kernel.first_group {
            Some(first_group) if self.pacing.is_some() && groups > self.slice(kernel) => {
                self.run_in_slices(kernel, first_group, groups, immediates);
            }
            _ => self.dispatch(kernel, groups, immediates),
        }
    }

    /// Runs at least `threads` invocations.
    pub fn each<T: Pod>(&mut self, kernel: &Kernel, threads: u32, immediates: &T) {
        self.run(kernel, threads.div_ceil(kernel.program.workgroup_size), immediates);
    }

    /// Runs as many workgroups as the first three words of a table say.
    pub fn run_indirect<T: Pod>(&mut self, kernel: &Kernel, table: &Array, immediates: &T) {
        self.prepare(kernel, immediates).dispatch_workgroups_indirect(&table.bands[0], 0);
    }

    fn dispatch<T: Pod>(&mut self, kernel: &Kernel, groups: u32, immediates: &T) {
        match groups {
            0 => {}
            1..=MOST_WORKGROUPS => self.prepare(kernel, immediates).dispatch_workgroups(groups, 1, 1),
            _ => self.prepare(kernel, immediates).dispatch_workgroups(FOLDED_ROW, groups.div_ceil(FOLDED_ROW), 1),
        }
    }

    /// The most workgroups of a kernel for one submission. If they are folded they make whole rows, so that none runs twice.
    fn slice(&self, kernel: &Kernel) -> u32 {
        let allowed = u32::try_from(kernel.program.slices.lock().unwrap().allowed()).unwrap_or(u32::MAX);
        #[cfg(test)]
        let allowed = self.gpu.meddling.largest_slice.unwrap_or(allowed);
        if allowed > MOST_WORKGROUPS { allowed - allowed % FOLDED_ROW } else { allowed }
    }

    fn run_in_slices<T: Pod>(&mut self, kernel: &Kernel, first_group: &Array, groups: u32, immediates: &T) {
        let gpu = self.gpu.clone();
        // A write takes effect ahead of the next submission.
        let start_at = |first: u32| gpu.queue.write_buffer(&first_group.bands[0], 0, &first.to_le_bytes());
        self.wait();
        let mut first = 0;
        while first < groups {
            let count = self.slice(kernel).min(groups - first);
            start_at(first);
            self.dispatch(kernel, count, immediates);
            let took = self.wait();
            kernel.program.slices.lock().unwrap().record(count.into(), took);
            first += count;
        }
        start_at(0);
    }

    /// For work so short that recording it takes nearly as long: the GPU starts after these first dispatches.
    pub fn send_after(&mut self, dispatches: u32) {
        self.send_at = dispatches;
    }

    /// Lets the GPU start on what has been recorded.
    fn send(&mut self) {
        self.end_pass();
        self.gpu.submit([std::mem::replace(&mut self.encoder, self.gpu.encoder()).finish()]);
    }

    /// Waits until the GPU has done what has been recorded. Returns the time since the last wait.
    fn wait(&mut self) -> Duration {
        if !self.gpu.is_lost() {
            self.send();
            // A failure shows again when the last submission is waited for.
            _ = self.gpu.drain();
        }
        self.pacing.as_mut().map(Pacing::caught_up).unwrap_or_default()
    }

    fn end_pass(&mut self) {
        let receipts = self.pacing.as_mut().and_then(|pacing| pacing.receipts.as_mut());
        if let Some((mut pass, receipts)) = self.open.take().zip(receipts) {
            receipts.sign(&mut pass);
        }
    }

    /// Comes before a dispatch, or a build of so many primitives. It waits first if the submission is full.
    fn make_room(&mut self, primitives: u64) {
        let is_full = |pacing: &Pacing| {
            pacing.dispatches >= pacing.budget.allowed() || pacing.built > 0 && pacing.built + primitives > MOST_BUILT
        };
        if self.pacing.as_ref().is_some_and(is_full) {
            self.wait();
        }
        if let Some(pacing) = &mut self.pacing {
            pacing.dispatches += 1;
            pacing.built += primitives;
        }
    }

    fn prepare<T: Pod>(&mut self, kernel: &Kernel, immediates: &T) -> &mut wgpu::ComputePass<'static> {
        self.make_room(0);
        self.dispatches += 1;
        if self.dispatches > self.send_at {
            self.send();
            self.send_at = self.send_at.saturating_mul(4);
        }
        if self.spans.as_ref().is_some_and(|spans| spans.labels.last() != Some(&kernel.label)) {
            self.end_pass();
        }
        let pass = self.open.get_or_insert_with(|| {
            let first = self.spans.as_mut().and_then(|spans| spans.open(&kernel.label));
            let queries = self.spans.as_ref().map(|spans| &spans.queries);
            begin(&mut self.encoder, queries, first, first.map(|first| first + 1))
        });
        pass.set_pipeline(&kernel.program.pipeline);
        pass.set_bind_group(0, &kernel.bindings, &[]);
        if kernel.program.immediate_bytes > 0 {
            assert_eq!(size_of::<T>(), kernel.program.immediate_bytes, "Rust and WGSL disagree on the immediates");
            pass.set_immediates(0, bytemuck::bytes_of(immediates));
        }
        pass
    }

    pub fn clear(&mut self, array: &Array) {
        for band in &array.bands {
            self.encoder().clear_buffer(band, 0, None);
        }
    }

    /// Copies between two arrays of the same length and type.
    pub fn copy(&mut self, from: &Array, to: &Array) {
        for (from, to) in from.bands.iter().zip(&to.bands) {
            self.encoder().copy_buffer_to_buffer(from, 0, to, 0, None);
        }
    }

    pub fn encoder(&mut self) -> &mut wgpu::CommandEncoder {
        self.end_pass();
        &mut self.encoder
    }

    /// Records a build of so many primitives by the driver.
    pub(super) fn build(&mut self, primitives: u32, record: impl FnOnce(&mut wgpu::CommandEncoder)) {
        self.make_room(SMALLEST_BUILD.max(primitives.into()));
        let first = self.spans.as_mut().and_then(|spans| spans.open(&(Stage::Build, "acceleration structure".into())));
        let queries = self.spans.as_ref().map(|spans| spans.queries.clone());
        first.inspect(|&first| drop(begin(self.encoder(), queries.as_ref(), None, Some(first))));
        record(self.encoder());
        first.inspect(|&first| drop(begin(self.encoder(), queries.as_ref(), None, Some(first + 1))));
    }

    pub fn into_encoder(mut self) -> wgpu::CommandEncoder {
        self.end_pass();
        self.encoder
    }

    /// Records a part of the submission that, if it is `wanted`, is timed apart. There can be one.
    pub fn timed(&mut self, wanted: bool, record: impl FnOnce(&mut Self)) {
        if !wanted {
            return record(self);
        }
        if self.pacing.as_ref().is_some_and(|pacing| pacing.by_wall) {
            self.wait();
            let start = Instant::now();
            record(self);
            self.wait();
            self.pacing.iter_mut().for_each(|pacing| pacing.wall_part = start.elapsed());
            return;
        }
        self.stamp(2);
        record(self);
        self.stamp(3);
        self.has_timed_part = true;
    }

    pub(super) fn stamp(&mut self, index: u32) {
        if let Some(queries) = self.queries.clone() {
            begin(self.encoder(), Some(&queries), None, Some(index));
        }
    }
}

/// Opens a compute pass that writes these timestamps at its start and its end.
fn begin(
    encoder: &mut wgpu::CommandEncoder,
    queries: Option<&wgpu::QuerySet>,
    beginning_of_pass_write_index: Option<u32>,
    end_of_pass_write_index: Option<u32>,
) -> wgpu::ComputePass<'static> {
    let timestamp_writes = queries.filter(|_| end_of_pass_write_index.is_some()).map(|query_set| {
        wgpu::ComputePassTimestampWrites { query_set, beginning_of_pass_write_index, end_of_pass_write_index }
    });
    encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes }).forget_lifetime()
}
