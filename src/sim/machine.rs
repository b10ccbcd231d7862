//! The hardware that simulations run on. The GPU is opened only once something needs it.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use super::trust::Trust;
use crate::error::{Error, Result};
use crate::gpu::{Gpu, GpuOptions, Tracer};
use crate::patterns::{Backend, Unit, cpu_path};

/// This computer, as the backends see it. Clones share one device.
#[derive(Clone, Default)]
pub struct Machine {
    options: GpuOptions,
    /// The tracer for `rt`, or none for the best that the adapter has.
    pub(crate) tracer: Option<Tracer>,
    gpu: Arc<OnceLock<Result<Gpu>>>,
    /// Where the results of first-start checks are kept from one run to the next, if they are.
    trust_folder: Option<PathBuf>,
    trust: Arc<OnceLock<Trust>>,
}

impl Machine {
    /// A machine that will open the GPU with these options.
    pub(crate) fn new(options: GpuOptions) -> Self {
        Self { options, ..Self::default() }
    }

    /// The same machine, which will open its device afresh.
    pub(crate) fn reopened(&self) -> Self {
        Self { gpu: Arc::default(), trust: Arc::default(), ..self.clone() }
    }

    /// The same machine on its next best adapter, if it has one and the user has not named this one.
    pub(crate) fn on_next_adapter(&self) -> Option<Self> {
        let mut next = self.reopened();
        next.options.passed_over += 1;
        (self.options.adapter.is_none() && next.gpu().is_ok()).then_some(next)
    }

    /// The same machine, as the process of this number among those on it. Each gets an adapter of its own while they last.
    pub(crate) fn taking_turn(self, turn: usize) -> Self {
        Self { options: GpuOptions { turn, ..self.options.clone() }, ..self.reopened() }
    }

    /// The same machine, with `rt` held to one tracer.
    pub(crate) fn with_tracer(&self, tracer: Option<Tracer>) -> Self {
        Self { tracer, ..self.clone() }
    }

    /// The same machine, which keeps the results of first-start checks in a folder, and heeds those that are there.
    pub(crate) fn remembering_in(&self, trust_folder: Option<PathBuf>) -> Self {
        Self { trust_folder, trust: Arc::default(), ..self.clone() }
    }

    /// The same machine with something done to its device, of which it knows nothing yet.
    #[cfg(test)]
    pub(crate) fn with_gpu(&self, change: impl FnOnce(Gpu) -> Result<Gpu>) -> Self {
        Self { gpu: Arc::new(self.gpu().cloned().and_then(change).into()), trust: Arc::default(), ..self.clone() }
    }

    /// The same machine, splitting its arrays at `bytes`.
    #[cfg(test)]
    pub(crate) fn with_binding_limit(&self, bytes: u64) -> Self {
        self.with_gpu(|gpu| gpu.with_binding_limit(Some(bytes)))
    }

    /// The same machine, with a piece of WGSL replaced in every kernel that has it.
    #[cfg(test)]
    pub(crate) fn with_corrupt_kernels(&self, right: &'static str, wrong: &'static str) -> Self {
        self.with_gpu(|mut gpu| {
            gpu.meddling.corruption = Some([right, wrong]);
            Ok(gpu)
        })
    }

    #[cfg(test)]
    pub(crate) fn around(gpu: Gpu) -> Self {
        Self { gpu: Arc::new(Ok(gpu).into()), ..Self::default() }
    }

    pub(crate) fn gpu(&self) -> Result<&Gpu> {
        self.gpu.get_or_init(|| Gpu::open(&self.options)).as_ref().map_err(Error::clone)
    }

    /// What first-start checks have found of the adapter.
    pub(crate) fn trust(&self) -> Result<&Trust> {
        let gpu = self.gpu()?;
        Ok(self.trust.get_or_init(|| Trust::of(&gpu.caps, self.trust_folder.as_deref())))
    }

    /// What runs `backend`: nothing but the processor, or a unit of the GPU.
    pub(crate) fn device(&self, backend: Backend) -> Result<Option<(Gpu, Unit)>> {
        if backend == Backend::Cpu {
            return Ok(None);
        }
        let gpu = self.gpu()?;
        gpu.caps.computes().map_err(Error::Unavailable)?;
        let tracer = || Tracer::choose(self.tracer, &gpu.caps);
        let unit = match backend {
            Backend::Cpu | Backend::Gpu => Unit::Plain,
            Backend::Tensor => Unit::Tensor { tile: gpu.matrices()?.tile },
            Backend::Rt => Unit::Rays(tracer()?),
            Backend::Hybrid => Unit::Hybrid { tile: gpu.matrices()?.tile, tracer: tracer()? },
        };
        self.trust()?.admit(backend, &unit.path(gpu)?)?;
        Ok(Some((gpu.clone(), unit)))
    }

    /// The unit of the GPU that `backend` uses, if any.
    pub(crate) fn unit(&self, backend: Backend) -> Result<Option<Unit>> {
        Ok(self.device(backend)?.map(|(_, unit)| unit))
    }

    /// What really runs when `backend` is chosen, or why it is off.
    pub fn path(&self, backend: Backend) -> Result<String> {
        self.device(backend)?.map_or_else(|| Ok(cpu_path()), |(gpu, unit)| unit.path(&gpu))
    }

    /// What really runs a scene on `backend`. A sum over a neighbourhood is direct unless this says FFT.
    pub(crate) fn path_for(&self, loaded: &crate::scene::Loaded, backend: Backend) -> Result<String> {
        let path = self.path(backend)?;
        Ok(if loaded.model.transforms(self.unit(backend)?) { format!("{path}, FFT") } else { path })
    }

    /// The name of the chip that `backend` runs on.
    pub fn adapter(&self, backend: Backend) -> String {
        match self.device(backend) {
            Ok(Some((gpu, _))) => gpu.name(),
            _ => processor(),
        }
    }
}

pub(crate) fn processor() -> String {
    let listing = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let name = listing.lines().find_map(|line| line.strip_prefix("model name")?.split_once(':'));
    name.map_or_else(|| format!("{} processor", std::env::consts::ARCH), |(_, name)| name.trim().into())
}
