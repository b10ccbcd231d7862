//! The GPU's own clock.

use std::time::Duration;

use super::{Gpu, profile, tuned};

/// The start and the end of a submission, and of one part of it.
pub(super) const STAMPS: u32 = 4;
/// Queries are resolved to multiples of this.
pub(super) const SPANS_AT: u64 = wgpu::QUERY_RESOLVE_BUFFER_ALIGNMENT;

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

/// Some drivers give a zero, or a clock that stands still or runs backwards: now and then, or always.
pub(super) fn between(gpu: &Gpu, [start, end]: [u64; 2]) -> Option<Duration> {
    let ticks = (0 < start && start < end).then(|| end - start)?;
    Some(Duration::from_nanos((ticks as f64 * f64::from(gpu.queue.get_timestamp_period())) as u64))
}
