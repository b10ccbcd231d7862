//! For tests: one adapter describing itself as another.
//!
//! `TENSORAY_POSE` makes the real adapter of the tests pose. Only the description changes, so the size that it really runs
//! must lie in the range that it claims. On lavapipe, `LP_NATIVE_VECTOR_WIDTH` sets that size, at 32 bits to a lane.

use naga::back::{hlsl, msl};
use wgpu::{Backend, DeviceType, Features};

use super::matrices::{Matrices, TileForm};
use super::{Caps, Gpu};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pose {
    Nvidia,
    Amd,
    Intel,
    Apple,
    /// Intel's lanes, and the fewest bindings of a card that has subgroups.
    Direct3d,
    /// With neither subgroups nor ray queries.
    Direct3dWithoutDxc,
    /// As it is, but with no matrices.
    Plain,
}

/// What a test does to a device's kernels.
#[derive(Clone, Copy, Default)]
pub struct Meddling {
    /// A piece of WGSL, and what to put in its place.
    pub corruption: Option<[&'static str; 2]>,
    /// The most workgroups in a slice of a dispatch.
    pub largest_slice: Option<u32>,
    /// Makes workgroups look back over arrays of any size, and give up after so many tries.
    pub patience: Option<u32>,
}

impl Pose {
    pub fn of_environment() -> Option<Self> {
        std::env::var("TENSORAY_POSE").ok().map(|name| match &*name {
            "intel" => Self::Intel,
            "apple" => Self::Apple,
            "plain" => Self::Plain,
            _ => panic!("TENSORAY_POSE is intel, apple or plain"),
        })
    }

    pub(super) fn describe(self, mut caps: Caps) -> Caps {
        let none = Err(format!("{self:?} has no matrices"));
        let wide = Ok(Matrices { tile: 16, form: TileForm::Vectors });
        let (lanes, kibibytes, matrices, backend) = match self {
            Self::Nvidia => ([32, 32], 48, wide, Backend::Vulkan),
            Self::Amd => ([32, 64], 32, wide, Backend::Vulkan),
            Self::Intel => ([8, 32], 32, none, Backend::Vulkan),
            Self::Apple => ([4, 64], 32, Ok(Matrices { tile: 8, form: TileForm::Scalars }), Backend::Metal),
            Self::Direct3d | Self::Direct3dWithoutDxc => ([8, 32], 32, none, Backend::Dx12),
            Self::Plain => (caps.lanes(), caps.workgroup_bytes() >> 10, none, caps.info.backend),
        };
        [caps.info.subgroup_min_size, caps.info.subgroup_max_size] = lanes;
        caps.info.backend = backend;
        caps.limits.max_compute_workgroup_storage_size = kibibytes << 10;
        if matrices.is_err() {
            caps.features.remove(Features::EXPERIMENTAL_COOPERATIVE_MATRIX | Features::SHADER_F16);
        }
        caps.matrices = matrices;
        match self {
            Self::Intel => caps.features.remove(Features::EXPERIMENTAL_RAY_QUERY),
            Self::Apple => {
                caps.features.remove(Features::TIMESTAMP_QUERY);
                caps.limits.max_storage_buffers_per_shader_stage = 29;
                caps.limits.max_buffers_and_acceleration_structures_per_shader_stage = 29;
            }
            Self::Direct3d | Self::Direct3dWithoutDxc => {
                caps.features.remove(Features::SUBGROUP_BARRIER);
                caps.limits.max_storage_buffers_per_shader_stage = 16;
                caps.limits.max_uniform_buffers_per_shader_stage = 14;
                caps.limits.max_immediate_size = 128;
            }
            _ => {}
        }
        if self == Self::Direct3dWithoutDxc {
            caps.features.remove(Features::SUBGROUP | Features::EXPERIMENTAL_RAY_QUERY);
        }
        caps
    }

    /// A device that validates every kernel, translates it as this adapter's API would have it, and runs nothing.
    pub fn idle_device(self) -> Gpu {
        let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
        descriptor.backends = wgpu::Backends::NOOP;
        descriptor.backend_options.noop.enable = true;
        let instance = wgpu::Instance::new(descriptor);
        let adapter = pollster::block_on(instance.request_adapter(&Default::default())).unwrap();
        let mut caps = self.describe(Caps::of(&adapter));
        caps.info.device_type = DeviceType::DiscreteGpu;
        caps.limits.max_bind_groups = 4;
        Gpu::on(instance, adapter, caps).unwrap()
    }

    /// The tests' own adapter, on a device of its own.
    pub fn device(self) -> Option<Gpu> {
        let instance = super::instance();
        let adapter = super::adapters(&instance).into_iter().next()?;
        let real = Caps::of(&adapter);
        let posed = self.describe(real.clone());
        let matrices = real.matrices.and(posed.matrices.clone());
        Gpu::on(instance, adapter, Caps { matrices, ..posed }).ok()
    }
}

impl Gpu {
    pub(crate) fn runs_nothing(&self) -> bool {
        self.adapter.get_info().backend == Backend::Noop
    }
}

/// Translates an entry point to the language of the adapter's API, as wgpu would.
pub(super) fn translate(
    caps: &Caps,
    module: &naga::Module,
    info: &naga::valid::ModuleInfo,
    entry: &str,
) -> Result<(), String> {
    let entry = (naga::ShaderStage::Compute, entry);
    let (module, info) =
        naga::back::pipeline_constants::process_overrides(module, info, Some(entry), &Default::default())
            .map_err(|error| error.to_string())?;
    let entry_point = Some((entry.0, entry.1.to_owned()));
    let mut text = String::new();
    match caps.info.backend {
        Backend::Metal => {
            let options = msl::Options { lang_version: (2, 4), fake_missing_bindings: true, ..Default::default() };
            let pipeline = msl::PipelineOptions { entry_point, ..Default::default() };
            let written = msl::Writer::new(&mut text).write(&module, &info, &options, &pipeline);
            written
                .map_err(|error| format!("in MSL: {error:?}"))?
                .entry_point_names
                .remove(0)
                .map_err(|e| e.to_string())?;
        }
        Backend::Dx12 => {
            let options = hlsl::Options {
                shader_model: if caps.subgroups() { hlsl::ShaderModel::V6_5 } else { hlsl::ShaderModel::V5_1 },
                fake_missing_bindings: true,
                immediates_target: Some(hlsl::BindTarget::default()),
                ..Default::default()
            };
            let pipeline = hlsl::PipelineOptions { entry_point };
            let written = hlsl::Writer::new(&mut text, &options, &pipeline).write(&module, &info, None);
            written
                .map_err(|error| format!("in HLSL: {error:?}"))?
                .entry_point_names
                .remove(0)
                .map_err(|e| e.to_string())?;
            // naga writes `num_workgroups` as a second workgroup id.
            if text.matches("SV_GroupID").count() > 1 {
                return Err("in HLSL: it reads num_workgroups".into());
            }
        }
        _ => {}
    }
    Ok(())
}
