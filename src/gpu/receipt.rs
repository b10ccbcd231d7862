//! Proof that work was done, for an API that reports a failed command buffer as finished.
//!
//! Each compute pass ends by adding one to a counter, which the host then holds against the passes that it recorded.

use super::{Array, Gpu, Kernel};
use crate::error::Result;

pub(super) struct Receipts {
    pub counter: Array,
    kernel: Kernel,
    /// What the counter should be. It starts at one, since memory that was never written is zero.
    expected: u32,
}

impl Gpu {
    /// Whether work must come with a receipt.
    pub(super) fn needs_receipts(&self) -> bool {
        #[cfg(test)]
        if self.runs_nothing() {
            return false;
        }
        self.caps.hides_failures()
    }

    /// A kernel that only adds one to `counter`.
    pub(crate) fn counting(&self, counter: &Array) -> Result<Kernel> {
        self.shader("gpu/count").bind("counter", counter).kernel("count")
    }
}

impl Receipts {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let counter = gpu.table("receipts", &[1u32])?;
        Ok(Self { kernel: gpu.counting(&counter)?, counter, expected: 1 })
    }

    /// Comes last in a pass.
    pub fn sign(&mut self, pass: &mut wgpu::ComputePass) {
        pass.set_pipeline(&self.kernel.program.pipeline);
        pass.set_bind_group(0, &self.kernel.bindings, &[]);
        pass.dispatch_workgroups(1, 1, 1);
        self.expected = self.expected.wrapping_add(1);
    }

    /// `counter` is as the host has read it, after the last pass.
    pub fn check(&self, gpu: &Gpu, counter: u32) -> Result<()> {
        if counter == self.expected { Ok(()) } else { Err(gpu.give_up()) }
    }
}
