//! Times submissions that nobody waits for. A reading comes in a frame or two late.

use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use super::timeline::{Stamps, between};
use super::{Gpu, Pass};

pub struct Stopwatch {
    gpu: Gpu,
    stamps: Option<Stamps>,
    staging: wgpu::Buffer,
    /// Hears whether the staging buffer could be read.
    pending: Option<Receiver<bool>>,
    /// Smoothed.
    pub reading: Option<Duration>,
}

impl Stopwatch {
    pub fn new(gpu: &Gpu) -> Self {
        Self { gpu: gpu.clone(), stamps: Stamps::new(gpu), staging: gpu.staging(16), pending: None, reading: None }
    }

    pub fn start(&mut self) -> Pass {
        if let Some(mapped) = self.pending.as_ref().and_then(|pending| pending.try_recv().ok()) {
            let stamps = self.staging.get_mapped_range(..).map(|bytes| bytemuck::pod_read_unaligned(&bytes));
            if let Some(time) = stamps.ok().and_then(|stamps| between(&self.gpu, stamps)) {
                self.reading = Some((3 * self.reading.unwrap_or(time) + time) / 4);
            }
            if mapped {
                self.staging.unmap();
            }
            self.pending = None;
        }
        Pass::stamped(&self.gpu, self.stamps.as_ref().filter(|_| self.pending.is_none()))
    }

    pub fn submit(&mut self, mut pass: Pass) {
        pass.stamp(1);
        let mut encoder = pass.into_encoder();
        if let Some(Stamps { queries, resolved }) = self.stamps.as_ref().filter(|_| self.pending.is_none()) {
            let (tell, hear) = channel();
            encoder.resolve_query_set(queries, 0..2, resolved, 0);
            encoder.copy_buffer_to_buffer(resolved, 0, &self.staging, 0, 16);
            encoder.map_buffer_on_submit(&self.staging, wgpu::MapMode::Read, .., move |map| _ = tell.send(map.is_ok()));
            self.pending = Some(hear);
        }
        self.gpu.submit([encoder.finish()]);
    }
}
