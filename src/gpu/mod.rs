//! The device, and the pieces that every GPU backend is built from.

mod array;
mod bands;
mod budget;
mod caps;
mod compile;
mod kernel;
mod look_back;
mod matrices;
mod number;
mod pass;
#[cfg(test)]
pub(crate) mod pose;
pub(crate) mod profile;
mod receipt;
mod shader;
#[cfg(test)]
pub(crate) mod shared;
pub(crate) mod sort;
mod stamps;
mod stopwatch;
mod timeline;
pub(crate) mod tracer;
mod transfer;

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::{Arc, Mutex, RwLock};
use std::time::{Duration, Instant};

pub(crate) use array::Array;
pub(crate) use budget::{Budget, SUBMISSION_TIME};
pub(crate) use caps::Caps;
pub(crate) use kernel::Kernel;
pub(crate) use matrices::{Matrices, MatrixChoice};
pub(crate) use number::Number;
pub(crate) use pass::Pass;
pub(crate) use profile::{Probe, Stage};
pub(crate) use shader::{Shader, tuned};
pub(crate) use stopwatch::Stopwatch;
pub(crate) use timeline::Timeline;
pub use tracer::Tracer;

use crate::error::{Error, Result};

/// The smallest binding limit that may be forced.
const SMALLEST_BINDING_LIMIT: u64 = 1024;

/// For an answer from a device that may have gone.
const PATIENCE: Duration = Duration::from_secs(10);
const ANNOUNCEMENT_TIME: Duration = Duration::from_secs(2);

/// How to choose and open a device.
#[derive(Debug, Clone, Default)]
pub struct GpuOptions {
    /// Part of the adapter's name, in any letter case. Without it, the most capable adapter is taken.
    pub adapter: Option<String>,
    /// Splits arrays at this many bytes, where that is less than the adapter's own limit.
    pub binding_limit: Option<u64>,
    /// Without a choice, the adapter's matrices are taken where it has any.
    pub matrices: Option<MatrixChoice>,
    /// So many of the most capable adapters are left out.
    pub passed_over: usize,
    /// Processes on one machine take turns with the adapters that are like the best. This is the turn of this one.
    pub turn: usize,
}

/// An open device. Clones share it, and its compiled kernels.
#[derive(Clone)]
pub struct Gpu {
    pub(crate) instance: wgpu::Instance,
    pub(crate) adapter: wgpu::Adapter,
    pub(crate) device: wgpu::Device,
    pub(crate) queue: wgpu::Queue,
    pub(crate) caps: Arc<Caps>,
    binding_limit: u64,
    matrix_choice: Option<MatrixChoice>,
    shared: Arc<Shared>,
    #[cfg(test)]
    pub(crate) meddling: pose::Meddling,
}

/// wgpu's own handles can compare equal across instances.
impl PartialEq for Gpu {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.shared, &other.shared)
            && self.binding_limit == other.binding_limit
            && self.matrix_choice == other.matrix_choice
    }
}

#[derive(Default)]
struct Shared {
    programs: Mutex<HashMap<u128, Arc<compile::Program>>>,
    /// The first error that no scope caught.
    fault: Mutex<Option<String>>,
    lost: AtomicBool,
    /// Held for writing while a surface is reconfigured, which wgpu refuses if another thread submits.
    submissions: RwLock<()>,
    kept: transfer::KeptBuffers,
    /// Each has a receipt of its own.
    downloads: AtomicU32,
}

impl Gpu {
    /// Opens an adapter with every feature that the backends can use.
    pub fn open(options: &GpuOptions) -> Result<Self> {
        let instance = instance();
        let mut adapters = adapters(&instance);
        if let Some(wanted) = &options.adapter {
            let names: Vec<_> = adapters.iter().map(|adapter| adapter.get_info().name).collect();
            adapters.retain(|adapter| adapter.get_info().name.to_lowercase().contains(&wanted.to_lowercase()));
            if adapters.is_empty() {
                let found = if names.is_empty() { "none".into() } else { names.join(", ") };
                return Err(Error::Input(format!("no adapter is named like `{wanted}`; this machine has: {found}")));
            }
        }
        let kinds =
            Vec::from_iter(adapters.iter().map(|adapter| (adapter.get_info().name, adapter.get_info().backend)));
        let alike = Vec::from_iter((0..kinds.len()).filter(|&place| kinds[place] == kinds[0]));
        let own = alike.get(options.turn % alike.len().max(1)).copied().unwrap_or(0);
        let adapter = adapters.into_iter().nth(own + options.passed_over).ok_or_else(|| {
            Error::Unavailable(
                "no Vulkan, Metal or Direct3D 12 adapter was found; `run --backend cpu` needs none".into(),
            )
        })?;
        let caps = Caps::of(&adapter);
        #[cfg(test)]
        let caps = pose::Pose::of_environment().map_or(caps.clone(), |pose| pose.describe(caps));
        let gpu = Self { matrix_choice: options.matrices, ..Self::on(instance, adapter, caps)? };
        gpu.with_binding_limit(options.binding_limit)
    }

    fn on(instance: wgpu::Instance, adapter: wgpu::Adapter, caps: Caps) -> Result<Self> {
        caps.draws().map_err(Error::Unavailable)?;
        let (device, queue) = pollster::block_on(adapter.request_device(&wgpu::DeviceDescriptor {
            label: Some("tensoray"),
            required_features: caps.features,
            required_limits: caps.limits.clone(),
            // SAFETY: cooperative matrices and ray queries are only ever given this crate's own shaders.
            experimental_features: unsafe { wgpu::ExperimentalFeatures::enabled() },
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            trace: wgpu::Trace::Off,
        }))
        .map_err(|error| Error::Unavailable(format!("{} could not be opened: {error}", caps.info.name)))?;

        let shared = Arc::new(Shared::default());
        let weak = Arc::downgrade(&shared);
        let report = move |message: String| {
            if let Some(shared) = weak.upgrade() {
                shared.fault.lock().unwrap().get_or_insert(message);
            }
        };
        let weak = Arc::downgrade(&shared);
        device.set_device_lost_callback(move |_, message| {
            log::warn!("the device was lost: {message}");
            weak.upgrade().inspect(|shared| shared.lost.store(true, Ordering::Relaxed));
        });
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| report(error.to_string())));
        let binding_limit = caps.largest_binding();
        Ok(Self {
            instance,
            adapter,
            device,
            queue,
            caps: Arc::new(caps),
            binding_limit,
            matrix_choice: None,
            shared,
            #[cfg(test)]
            meddling: pose::Meddling::default(),
        })
    }

    /// The same device, splitting its arrays at `bytes` if that is less than the adapter's limit.
    pub fn with_binding_limit(mut self, bytes: Option<u64>) -> Result<Self> {
        if bytes.is_some_and(|bytes| bytes < SMALLEST_BINDING_LIMIT) {
            return Err(Error::Input(format!("the binding limit must be at least {SMALLEST_BINDING_LIMIT} bytes")));
        }
        self.binding_limit = self.caps.largest_binding().min(bytes.unwrap_or(u64::MAX));
        Ok(self)
    }

    /// What runs the matrix multiplies.
    pub(crate) fn matrices(&self) -> Result<Matrices> {
        Matrices::choose(self.matrix_choice, &self.caps).map_err(Error::Unavailable)
    }

    /// The adapter's name, marked if it is a software one.
    pub fn name(&self) -> String {
        self.caps.name()
    }

    /// Runs `build` inside error scopes, so that a failure leaves the device and the caller as they were.
    pub(crate) fn guarded<T>(&self, build: impl FnOnce() -> Result<T>) -> Result<T> {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        let [internal, invalid, memory] = [Internal, Validation, OutOfMemory].map(|f| self.device.push_error_scope(f));
        let built = build();
        let [memory, invalid, internal] = [memory, invalid, internal].map(|scope| pollster::block_on(scope.pop()));
        if memory.is_some() {
            return Err(Error::Unavailable(format!("the scene does not fit in the memory of {}", self.name())));
        }
        match invalid.or(internal) {
            Some(error) => Err(Error::Failed(format!("the GPU reported: {error}"))),
            None => built,
        }
    }

    pub(crate) fn is_lost(&self) -> bool {
        self.shared.lost.load(Ordering::Relaxed)
    }

    /// Gives up a device that has dropped some work without a word, since nothing in its memory can be trusted.
    fn give_up(&self) -> Error {
        self.shared.lost.store(true, Ordering::Relaxed);
        Error::Failed(format!("{} did not finish its work: it timed out, or ran out of memory", self.name()))
    }

    /// wgpu panics if it is the one to find that the device has gone.
    fn unless_lost<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let outcome = (!self.is_lost()).then(|| catch_unwind(AssertUnwindSafe(work)));
        if !matches!(outcome, Some(Ok(Ok(_)))) {
            // A loss may only be announced once the queue has drained.
            let drain = wgpu::PollType::Wait { submission_index: None, timeout: Some(PATIENCE) };
            let drained = catch_unwind(AssertUnwindSafe(|| self.device.poll(drain)));
            if matches!(outcome, Some(Err(_))) {
                self.await_loss(matches!(drained, Ok(Err(wgpu::PollError::Timeout))));
            }
        }
        match outcome.filter(|_| !self.is_lost()) {
            Some(outcome) => outcome.unwrap_or_else(|panic| resume_unwind(panic)),
            None => Err(Error::Failed(format!(
                "{} stopped answering: its driver was reset, or it was removed",
                self.name()
            ))),
        }
    }

    /// Follows a panic. Another thread may have found the loss first, and not yet have announced it. A device whose
    /// queue `is_stuck` never will.
    fn await_loss(&self, is_stuck: bool) {
        self.shared.lost.fetch_or(is_stuck, Ordering::Relaxed);
        let start = Instant::now();
        while !self.is_lost() && start.elapsed() < ANNOUNCEMENT_TIME {
            std::thread::sleep(Duration::from_millis(5));
        }
    }

    /// A frame on a lost device is dropped without an error, since the next one recovers.
    pub(crate) fn frame(&self, draw: impl FnOnce() -> Result<()>) -> Result<()> {
        self.unless_lost(draw).or_else(|error| if self.is_lost() { Ok(()) } else { Err(error) })
    }

    /// Fails if the device has reported an error since the last call.
    pub(crate) fn check(&self) -> Result<()> {
        let fault = self.shared.fault.lock().unwrap().take();
        fault.map_or(Ok(()), |fault| Err(Error::Failed(format!("the GPU reported: {fault}"))))
    }

    pub(crate) fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }

    pub(crate) fn submit(&self, commands: impl IntoIterator<Item = wgpu::CommandBuffer>) -> wgpu::SubmissionIndex {
        let _shared = self.shared.submissions.read().unwrap();
        self.queue.submit(commands)
    }

    /// Waits for everything that any thread has submitted so far.
    pub(crate) fn drain(&self) -> Result<()> {
        self.unless_lost(|| {
            let drained = self.device.poll(wgpu::PollType::wait_indefinitely());
            drained.map(drop).map_err(unanswered)
        })
    }

    /// Runs `work` while no other thread submits.
    pub(crate) fn exclusively(&self, work: impl FnOnce()) {
        let _exclusive = self.shared.submissions.write().unwrap();
        work();
    }

    /// Submits `encoder`, waits for it, and hands over the contents of `staging`, which it has filled.
    pub(crate) fn finish<T>(
        &self,
        encoder: wgpu::CommandEncoder,
        staging: &wgpu::Buffer,
        read: impl FnOnce(&[u8]) -> T,
    ) -> Result<T> {
        self.unless_lost(|| {
            let mapped = self.submit_and_map(encoder, staging, wgpu::MapMode::Read);
            let value = staging.get_mapped_range(..).map(|view| read(&view));
            if value.is_ok() {
                staging.unmap();
            }
            self.check()?;
            mapped.and(value.map_err(unanswered))
        })
    }

    /// Submits `encoder`, and waits until it is done and `staging` is mapped.
    fn submit_and_map(&self, encoder: wgpu::CommandEncoder, staging: &wgpu::Buffer, mode: wgpu::MapMode) -> Result<()> {
        let (mapped, answer) = std::sync::mpsc::channel();
        encoder.map_buffer_on_submit(staging, mode, .., move |result| _ = mapped.send(result));
        let submission_index = Some(self.submit([encoder.finish()]));
        // Being woken can take as long as a short submission. A software driver needs the core itself.
        let watched = Duration::from_micros(if self.caps.software() { 0 } else { tuned("watch_us", 1000).into() });
        let start = Instant::now();
        while start.elapsed() < watched
            && self.device.poll(wgpu::PollType::Poll).is_ok_and(|status| !status.is_queue_empty())
        {}
        self.device.poll(wgpu::PollType::Wait { submission_index, timeout: None }).map_err(unanswered)?;
        answer.recv_timeout(PATIENCE).map_err(unanswered)?.map_err(unanswered)
    }

    /// A buffer that the host can read.
    pub(crate) fn staging(&self, size: u64) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("staging"),
            size,
            usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        })
    }
}

fn unanswered(cause: impl std::fmt::Display) -> Error {
    Error::Failed(format!("the GPU stopped answering: {cause}"))
}

fn instance() -> wgpu::Instance {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    descriptor.backends = wgpu::Backends::PRIMARY;
    // Indirect counts come from our own kernels, and checking each would cost a dispatch.
    descriptor.flags = wgpu::InstanceFlags::empty();
    wgpu::Instance::new(descriptor.with_env())
}

/// Every adapter, the most capable first.
fn adapters(instance: &wgpu::Instance) -> Vec<wgpu::Adapter> {
    let mut adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::PRIMARY));
    adapters.sort_by_cached_key(|adapter| std::cmp::Reverse(Caps::of(adapter).merit()));
    adapters
}

/// What each adapter on this machine offers, the most capable first.
pub(crate) fn survey() -> Vec<Caps> {
    adapters(&instance()).iter().map(Caps::of).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_counts_as_a_loss_only_if_one_is_announced() {
        let gpu = pose::Pose::Nvidia.idle_device();
        assert!(catch_unwind(AssertUnwindSafe(|| gpu.frame(|| panic!("a bug")))).is_err());
        let shared = gpu.shared.clone();
        let announce_late = move || {
            std::thread::sleep(Duration::from_millis(50));
            shared.lost.store(true, Ordering::Relaxed);
        };
        let draw = || {
            std::thread::spawn(announce_late);
            // No message is printed, which could take longer than the announcement.
            resume_unwind(Box::new("the device has gone"))
        };
        assert_eq!(gpu.frame(draw), Ok(()));
    }
}
