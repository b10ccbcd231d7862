//! Records work, submits it, and adds up the time that the GPU spent on it.

use std::cell::Cell;
use std::time::Duration;

use bytemuck::Pod;

use super::profile::{self, Spans, Stage};
use super::{Array, Gpu, Kernel, tuned};
use crate::error::Result;

const MOST_WORKGROUPS: u32 = 65_535;
/// The start and the end of a submission, and of one part of it.
const STAMPS: u32 = 4;
/// Queries are resolved to multiples of this.
const SPANS_AT: u64 = wgpu::QUERY_RESOLVE_BUFFER_ALIGNMENT;

/// Commands being recorded. Consecutive dispatches share one compute pass.
pub struct Pass {
    // Declared first because it must end before the encoder does.
    open: Option<wgpu::ComputePass<'static>>,
    encoder: wgpu::CommandEncoder,
    queries: Option<wgpu::QuerySet>,
    has_timed_part: bool,
    gpu: Gpu,
    /// The dispatches recorded, and the number at which they are sent ahead.
    dispatches: u32,
    send_at: u32,
    spans: Option<Spans>,
}

impl Pass {
    pub fn new(gpu: &Gpu) -> Self {
        let (gpu, encoder) = (gpu.clone(), gpu.encoder());
        Self {
            open: None,
            encoder,
            queries: None,
            has_timed_part: false,
            gpu,
            dispatches: 0,
            send_at: u32::MAX,
            spans: None,
        }
    }

    /// One that opens with the first of these timestamps.
    pub(super) fn stamped(gpu: &Gpu, stamps: Option<&Stamps>) -> Self {
        let mut pass = Self { queries: stamps.map(|stamps| stamps.queries.clone()), ..Self::new(gpu) };
        pass.stamp(0);
        pass
    }

    /// Runs `groups` workgroups, and perhaps a few more: large counts are folded into two dimensions.
    pub fn run<T: Pod>(&mut self, kernel: &Kernel, groups: u32, immediates: &T) {
        if groups > 0 {
            let rows = groups.div_ceil(MOST_WORKGROUPS);
            self.prepare(kernel, immediates).dispatch_workgroups(groups.div_ceil(rows), rows, 1);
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

    fn prepare<T: Pod>(&mut self, kernel: &Kernel, immediates: &T) -> &mut wgpu::ComputePass<'static> {
        self.dispatches += 1;
        if self.dispatches > self.send_at {
            // The GPU starts on these while the rest are recorded.
            self.open = None;
            self.gpu.submit([std::mem::replace(&mut self.encoder, self.gpu.encoder()).finish()]);
            self.send_at = self.send_at.saturating_mul(4);
        }
        let (encoder, spans) = (&mut self.encoder, &mut self.spans);
        if spans.as_ref().is_some_and(|spans| spans.labels.last() != Some(&kernel.label)) {
            self.open = None;
        }
        let pass = self.open.get_or_insert_with(|| {
            let first = spans.as_mut().and_then(|spans| spans.open(&kernel.label));
            begin(encoder, spans.as_ref().map(|spans| &spans.queries), first, first.map(|first| first + 1))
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
        self.open = None;
        &mut self.encoder
    }

    /// Records a build by the driver.
    pub(super) fn build(&mut self, record: impl FnOnce(&mut wgpu::CommandEncoder)) {
        let first = self.spans.as_mut().and_then(|spans| spans.open(&(Stage::Build, "acceleration structure".into())));
        let queries = self.spans.as_ref().map(|spans| spans.queries.clone());
        first.inspect(|&first| drop(begin(self.encoder(), queries.as_ref(), None, Some(first))));
        record(self.encoder());
        first.inspect(|&first| drop(begin(self.encoder(), queries.as_ref(), None, Some(first + 1))));
    }

    pub fn into_encoder(mut self) -> wgpu::CommandEncoder {
        self.open = None;
        self.encoder
    }

    /// Records a part of the submission that, if it is `wanted`, is timed apart. There can be one.
    pub fn timed(&mut self, wanted: bool, record: impl FnOnce(&mut Self)) {
        if !wanted {
            return record(self);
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

pub(super) struct Stamps {
    pub queries: wgpu::QuerySet,
    pub resolved: wgpu::Buffer,
}

impl Stamps {
    pub fn new(gpu: &Gpu) -> Option<Self> {
        (gpu.caps.timestamps() && tuned("measuring", 1) == 1).then(|| {
            let queries = wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: STAMPS };
            let resolved = wgpu::BufferDescriptor {
                label: Some("timestamps"),
                size: SPANS_AT + profile::BYTES,
                usage: wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC,
                mapped_at_creation: false,
            };
            Self { queries: gpu.device.create_query_set(&queries), resolved: gpu.device.create_buffer(&resolved) }
        })
    }
}

/// Some drivers now and then give a zero, or a clock that runs backwards.
pub(super) fn between(gpu: &Gpu, [start, end]: [u64; 2]) -> Option<Duration> {
    let ticks = end.checked_sub(start).filter(|_| start > 0)?;
    Some(Duration::from_nanos((ticks as f64 * f64::from(gpu.queue.get_timestamp_period())) as u64))
}

thread_local! {
    static UNCLOCKED: Cell<bool> = const { Cell::new(false) };
}

/// Spares what `work` does on this thread the cost of timestamps.
pub fn unclocked<T>(work: impl FnOnce() -> T) -> T {
    UNCLOCKED.set(true);
    let result = work();
    UNCLOCKED.set(false);
    result
}

/// One backend's way to the queue. Each batch of work is waited for, so at most one is in flight.
pub struct Timeline {
    gpu: Gpu,
    stamps: Option<Stamps>,
    staging: wgpu::Buffer,
    /// Kept from one profile to the next.
    spans: Option<Spans>,
    /// Timestamps cost some 80 µs a submission, so they are only taken while this is set.
    clocked: bool,
    /// `None` once a submission could not be timed.
    busy: Option<Duration>,
    last: Option<(Duration, Duration)>,
}

impl Timeline {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            gpu: gpu.clone(),
            stamps: Stamps::new(gpu),
            staging: gpu.staging(256),
            spans: None,
            clocked: false,
            busy: None,
            last: None,
        }
    }

    /// Runs what `record` records.
    pub fn run(&mut self, record: impl FnOnce(&mut Pass)) -> Result<()> {
        self.submit(record, None, |_| ())
    }

    /// Runs what `record` records, then reads a table in the same round trip.
    pub fn run_and_read<T: Pod>(&mut self, table: &Array, record: impl FnOnce(&mut Pass)) -> Result<Vec<T>> {
        self.submit(record, Some(table), |bytes| bytemuck::pod_collect_to_vec(&bytes[..table.bytes() as usize]))
    }

    fn submit<T>(
        &mut self,
        record: impl FnOnce(&mut Pass),
        table: Option<&Array>,
        read: impl FnOnce(&[u8]) -> T,
    ) -> Result<T> {
        let stamps = self.stamps.as_ref().filter(|_| self.clocked);
        let mut pass = Pass::stamped(&self.gpu, stamps);
        pass.send_at = tuned("send_at", 32);
        if profile::wanted() && stamps.is_some() {
            pass.spans = self.spans.take().or_else(|| Some(Spans::new(&self.gpu)));
        }
        record(&mut pass);
        pass.stamp(1);
        profile::count_round_trip(pass.dispatches);

        // The staging buffer takes the timestamps, the spans and the table, in that order.
        let (has_timed_part, mut spans) = (pass.has_timed_part, pass.spans.take());
        let labels = spans.as_mut().map(|spans| std::mem::take(&mut spans.labels)).unwrap_or_default();
        let table_at = SPANS_AT + 16 * labels.len() as u64;
        let bytes = table_at + table.map_or(0, Array::bytes);
        if self.staging.size() < bytes {
            self.staging = self.gpu.staging(bytes.next_multiple_of(1024));
        }
        if let Some(Stamps { queries, resolved }) = stamps {
            pass.encoder().resolve_query_set(queries, 0..if has_timed_part { STAMPS } else { 2 }, resolved, 0);
            if let Some(spans) = spans {
                pass.encoder().resolve_query_set(&spans.queries, 0..2 * labels.len() as u32, resolved, SPANS_AT);
                self.spans = Some(spans);
            }
            pass.encoder().copy_buffer_to_buffer(resolved, 0, &self.staging, 0, table_at);
        }
        if let Some(table) = table {
            pass.encoder().copy_buffer_to_buffer(&table.bands[0], 0, &self.staging, table_at, table.bytes());
        }
        let (stamps, value) = self.gpu.finish(pass.into_encoder(), &self.staging, |bytes| {
            let (stamps, rest) = bytes.split_at(table_at as usize);
            (bytemuck::pod_collect_to_vec::<_, [u64; 2]>(stamps), read(rest))
        })?;
        let time = |stamps| between(&self.gpu, stamps).filter(|_| self.clocked);
        for (label, &span) in labels.into_iter().zip(&stamps[SPANS_AT as usize / 16..]) {
            profile::add(label, time(span).unwrap_or_default());
        }
        let (whole, part) = (stamps[0], stamps[1]);
        self.busy = self.busy.zip(time(whole)).map(|(busy, time)| busy + time);
        self.last = time(whole).zip(if has_timed_part { time(part) } else { Some(Duration::ZERO) });
        Ok(value)
    }

    /// The GPU's time for the last submission, and for the part of it that was timed apart.
    pub fn last(&self) -> Option<(Duration, Duration)> {
        self.last
    }

    pub fn start_clock(&mut self) {
        (self.clocked, self.busy) = (!UNCLOCKED.get(), Some(Duration::ZERO));
    }

    /// The GPU's time since the clock was started, if every submission was timed.
    pub fn stop_clock(&mut self) -> Option<Duration> {
        self.clocked = false;
        self.busy.take()
    }
}
