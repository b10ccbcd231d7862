//! The hardware that simulations run on. The GPU is opened only once something needs it.

use std::sync::{Arc, OnceLock};

use crate::error::{Error, Result};
use crate::gpu::{Caps, Gpu, GpuOptions, Tracer};
use crate::patterns::{Backend, Unit, cpu_path};

/// This computer, as the backends see it. Clones share one device.
#[derive(Clone, Default)]
pub struct Machine {
    options: GpuOptions,
    /// The tracer for `rt`, or none for the best that the adapter has.
    pub(crate) tracer: Option<Tracer>,
    gpu: Arc<OnceLock<Result<Gpu>>>,
}

impl Machine {
    /// A machine that will open the GPU with these options.
    pub(crate) fn new(options: GpuOptions) -> Self {
        Self { options, ..Self::default() }
    }

    /// The same machine, which will open its device afresh.
    pub(crate) fn reopened(&self) -> Self {
        Self { gpu: Arc::default(), ..self.clone() }
    }

    /// The same machine, with `rt` held to one tracer.
    pub(crate) fn with_tracer(&self, tracer: Option<Tracer>) -> Self {
        Self { tracer, ..self.clone() }
    }

    /// The same machine, splitting its arrays at `bytes`.
    #[cfg(test)]
    pub(crate) fn with_binding_limit(&self, bytes: u64) -> Self {
        let gpu = self.gpu().and_then(|gpu| gpu.clone().with_binding_limit(Some(bytes)));
        Self { gpu: Arc::new(gpu.into()), ..self.clone() }
    }

    /// The same machine, with a piece of WGSL replaced in every kernel that has it.
    #[cfg(test)]
    pub(crate) fn with_corrupt_kernels(&self, right: &'static str, wrong: &'static str) -> Self {
        let mut gpu = self.gpu().cloned();
        gpu.iter_mut().for_each(|gpu| gpu.corruption = Some([right, wrong]));
        Self { gpu: Arc::new(gpu.into()), ..self.clone() }
    }

    #[cfg(test)]
    pub(crate) fn around(gpu: Gpu) -> Self {
        Self { gpu: Arc::new(Ok(gpu).into()), ..Self::default() }
    }

    pub(crate) fn gpu(&self) -> Result<&Gpu> {
        self.gpu.get_or_init(|| Gpu::open(&self.options)).as_ref().map_err(Error::clone)
    }

    /// What runs `backend`: nothing but the processor, or a unit of the GPU.
    pub(crate) fn device(&self, backend: Backend) -> Result<Option<(Gpu, Unit)>> {
        if backend == Backend::Cpu {
            return Ok(None);
        }
        let gpu = self.gpu()?;
        Ok(unit(&gpu.caps, backend, self.tracer)?.map(|unit| (gpu.clone(), unit)))
    }

    /// The unit of the GPU that `backend` uses, if any.
    pub(crate) fn unit(&self, backend: Backend) -> Result<Option<Unit>> {
        Ok(self.device(backend)?.map(|(_, unit)| unit))
    }

    /// What really runs when `backend` is chosen, or why it is off.
    pub fn path(&self, backend: Backend) -> Result<String> {
        Ok(self.device(backend)?.map_or_else(cpu_path, |(_, unit)| unit.path()))
    }

    /// The name of the chip that `backend` runs on.
    pub fn adapter(&self, backend: Backend) -> String {
        match self.device(backend) {
            Ok(Some((gpu, _))) => gpu.name(),
            _ => processor(),
        }
    }
}

/// The unit of an adapter that a backend uses, if it uses one.
fn unit(caps: &Caps, backend: Backend, tracer: Option<Tracer>) -> Result<Option<Unit>> {
    let tile = || caps.tile.clone().map_err(Error::Unavailable);
    Ok(Some(match backend {
        Backend::Cpu => return Ok(None),
        Backend::Gpu => Unit::Plain,
        Backend::Tensor => Unit::Tensor { tile: tile()? },
        Backend::Rt => Unit::Rays(Tracer::choose(tracer, caps)?),
        Backend::Hybrid => Unit::Hybrid { tile: tile()?, tracer: Tracer::choose(tracer, caps)? },
    }))
}

pub(crate) fn processor() -> String {
    let listing = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let name = listing.lines().find_map(|line| line.strip_prefix("model name")?.split_once(':'));
    name.map_or_else(|| format!("{} processor", std::env::consts::ARCH), |(_, name)| name.trim().into())
}
