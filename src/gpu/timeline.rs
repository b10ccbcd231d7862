//! Records work, submits it, and adds up the time that the GPU spent on it.

use std::time::Duration;

use bytemuck::Pod;

use super::{Array, Gpu, Kernel};
use crate::error::Result;

const MOST_WORKGROUPS: u32 = 65_535;
const STAMP_BYTES: u64 = 16;

/// Commands being recorded. Consecutive dispatches share one compute pass.
pub struct Pass {
    // Declared first because it must end before the encoder does.
    open: Option<wgpu::ComputePass<'static>>,
    encoder: wgpu::CommandEncoder,
}

impl Pass {
    pub fn new(gpu: &Gpu) -> Self {
        Self { open: None, encoder: gpu.encoder() }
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

    fn stamp(&mut self, query_set: &wgpu::QuerySet, index: u32) {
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
}

impl Timeline {
    pub fn new(gpu: &Gpu) -> Self {
        let stamps = gpu.caps.timestamps().then(|| {
            let queries = wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: 2 };
            let resolved = wgpu::BufferDescriptor {
                label: Some("timestamps"),
                size: STAMP_BYTES,
                usage: wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC,
                mapped_at_creation: false,
            };
            (gpu.device.create_query_set(&queries), gpu.device.create_buffer(&resolved))
        });
        Self { gpu: gpu.clone(), stamps, staging: gpu.staging(256), busy: Some(Duration::ZERO) }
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
        if let Some((queries, _)) = &self.stamps {
            pass.stamp(queries, 0);
        }
        record(&mut pass);
        if let Some((queries, resolved)) = &self.stamps {
            pass.stamp(queries, 1);
            pass.encoder().resolve_query_set(queries, 0..2, resolved, 0);
            pass.encoder().copy_buffer_to_buffer(resolved, 0, &self.staging, 0, STAMP_BYTES);
        }
        if let Some(table) = table {
            pass.encoder().copy_buffer_to_buffer(&table.bands[0], 0, &self.staging, STAMP_BYTES, table.bytes());
        }
        let ([start, end], value) = self.gpu.finish(pass.into_encoder(), &self.staging, |bytes| {
            let (stamps, rest) = bytes.split_at(STAMP_BYTES as usize);
            (bytemuck::pod_read_unaligned::<[u64; 2]>(stamps), read(rest))
        })?;
        // Some drivers now and then give a zero, or a clock that runs backwards.
        let ticks = end.checked_sub(start).filter(|_| start > 0);
        let period = f64::from(self.gpu.queue.get_timestamp_period());
        self.busy =
            self.busy.zip(ticks).map(|(busy, ticks)| busy + Duration::from_nanos((ticks as f64 * period) as u64));
        Ok(value)
    }

    /// The GPU's time since the last call, if every submission was timed.
    pub fn take_busy(&mut self) -> Option<Duration> {
        self.busy.replace(Duration::ZERO)
    }
}
