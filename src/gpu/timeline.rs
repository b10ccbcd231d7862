//! Records work, submits it, and adds up the time that the GPU spent on it.

use std::time::Duration;

use bytemuck::Pod;

use super::{Array, Gpu, Kernel};
use crate::error::Result;

const MOST_WORKGROUPS: u32 = 65_535;
/// The start and the end of a submission, and of one part of it.
const STAMPS: u32 = 4;
const STAMP_BYTES: u64 = 8 * STAMPS as u64;

/// Commands being recorded. Consecutive dispatches share one compute pass.
pub struct Pass {
    // Declared first because it must end before the encoder does.
    open: Option<wgpu::ComputePass<'static>>,
    encoder: wgpu::CommandEncoder,
    queries: Option<wgpu::QuerySet>,
    has_timed_part: bool,
}

impl Pass {
    pub fn new(gpu: &Gpu) -> Self {
        Self { open: None, encoder: gpu.encoder(), queries: None, has_timed_part: false }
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
        let encoder = &mut self.encoder;
        let pass = self.open.get_or_insert_with(|| encoder.begin_compute_pass(&Default::default()).forget_lifetime());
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

    fn stamp(&mut self, index: u32) {
        let Some(query_set) = &self.queries.clone() else { return };
        let writes = wgpu::ComputePassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: None,
            end_of_pass_write_index: Some(index),
        };
        self.encoder().begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes: Some(writes) });
    }
}

/// One backend's way to the queue. Every submission is waited for, so at most one is in flight.
pub struct Timeline {
    gpu: Gpu,
    stamps: Option<(wgpu::QuerySet, wgpu::Buffer)>,
    staging: wgpu::Buffer,
    /// `None` once a submission could not be timed.
    busy: Option<Duration>,
    last: Option<(Duration, Duration)>,
}

impl Timeline {
    pub fn new(gpu: &Gpu) -> Self {
        let stamps = gpu.caps.timestamps().then(|| {
            let queries = wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: STAMPS };
            let resolved = wgpu::BufferDescriptor {
                label: Some("timestamps"),
                size: STAMP_BYTES,
                usage: wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC,
                mapped_at_creation: false,
            };
            (gpu.device.create_query_set(&queries), gpu.device.create_buffer(&resolved))
        });
        Self { gpu: gpu.clone(), stamps, staging: gpu.staging(256), busy: Some(Duration::ZERO), last: None }
    }

    /// Runs what `record` records.
    pub fn run(&mut self, record: impl FnOnce(&mut Pass)) -> Result<()> {
        self.submit(record, None, |_| ())
    }

    /// Runs what `record` records, then reads a table in the same round trip.
    pub fn run_and_read<T: Pod>(&mut self, table: &Array, record: impl FnOnce(&mut Pass)) -> Result<Vec<T>> {
        if self.staging.size() < STAMP_BYTES + table.bytes() {
            self.staging = self.gpu.staging(STAMP_BYTES + table.bytes());
        }
        self.submit(record, Some(table), |bytes| bytemuck::pod_collect_to_vec(&bytes[..table.bytes() as usize]))
    }

    fn submit<T>(
        &mut self,
        record: impl FnOnce(&mut Pass),
        table: Option<&Array>,
        read: impl FnOnce(&[u8]) -> T,
    ) -> Result<T> {
        let mut pass = Pass::new(&self.gpu);
        pass.queries = self.stamps.as_ref().map(|stamps| stamps.0.clone());
        pass.stamp(0);
        record(&mut pass);
        pass.stamp(1);
        let has_timed_part = pass.has_timed_part;
        if let Some((queries, resolved)) = &self.stamps {
            pass.encoder().resolve_query_set(queries, 0..if has_timed_part { STAMPS } else { 2 }, resolved, 0);
            pass.encoder().copy_buffer_to_buffer(resolved, 0, &self.staging, 0, STAMP_BYTES);
        }
        if let Some(table) = table {
            pass.encoder().copy_buffer_to_buffer(&table.bands[0], 0, &self.staging, STAMP_BYTES, table.bytes());
        }
        let ([whole, part], value) = self.gpu.finish(pass.into_encoder(), &self.staging, |bytes| {
            let (stamps, rest) = bytes.split_at(STAMP_BYTES as usize);
            (bytemuck::pod_read_unaligned::<[[u64; 2]; 2]>(stamps), read(rest))
        })?;
        let period = f64::from(self.gpu.queue.get_timestamp_period());
        // Some drivers now and then give a zero, or a clock that runs backwards.
        let time = |[start, end]: [u64; 2]| {
            end.checked_sub(start)
                .filter(|_| start > 0)
                .map(|ticks| Duration::from_nanos((ticks as f64 * period) as u64))
        };
        self.busy = self.busy.zip(time(whole)).map(|(busy, time)| busy + time);
        self.last = time(whole).zip(if has_timed_part { time(part) } else { Some(Duration::ZERO) });
        Ok(value)
    }

    /// The GPU's time for the last submission, and for the part of it that was timed apart.
    pub fn last(&self) -> Option<(Duration, Duration)> {
        self.last
    }

    /// The GPU's time since the last call, if every submission was timed.
    pub fn take_busy(&mut self) -> Option<Duration> {
        self.busy.replace(Duration::ZERO)
    }
}
