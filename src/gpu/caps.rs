//! What an adapter offers, and why a backend is off where it is.

use wgpu::{CooperativeScalarType, DeviceType, Features};

const REQUIRED: Features = Features::SUBGROUP.union(Features::IMMEDIATES);
const MATRICES: Features = Features::EXPERIMENTAL_COOPERATIVE_MATRIX.union(Features::SHADER_F16);
const OPTIONAL: Features =
    MATRICES.union(Features::EXPERIMENTAL_RAY_QUERY).union(Features::TIMESTAMP_QUERY).union(Features::SUBGROUP_BARRIER);

#[derive(Debug, Clone)]
pub struct Caps {
    pub info: wgpu::AdapterInfo,
    pub features: Features,
    pub limits: wgpu::Limits,
    /// The side of a cooperative-matrix tile, or why there are none.
    pub tile: Result<u32, String>,
}

impl Caps {
    pub fn of(adapter: &wgpu::Adapter) -> Self {
        let features = adapter.features() & (REQUIRED | OPTIONAL);
        Self { info: adapter.get_info(), features, limits: adapter.limits(), tile: tile(adapter) }
    }

    pub fn usable(&self) -> Result<(), String> {
        if self.features.contains(REQUIRED) {
            return Ok(());
        }
        Err(format!("{} lacks subgroups or push constants, which every GPU backend needs", self.info.name))
    }

    pub fn name(&self) -> String {
        format!("{}{}", self.info.name, if self.software() { ", software adapter" } else { "" })
    }

    pub fn software(&self) -> bool {
        self.info.device_type == DeviceType::Cpu
    }

    pub fn ray_queries(&self) -> bool {
        self.features.contains(Features::EXPERIMENTAL_RAY_QUERY)
    }

    pub fn timestamps(&self) -> bool {
        self.features.contains(Features::TIMESTAMP_QUERY)
    }

    /// The fewest and the most lanes that a subgroup may have. The driver picks, kernel by kernel.
    pub fn lanes(&self) -> [u32; 2] {
        [self.info.subgroup_min_size, self.info.subgroup_max_size]
    }

    pub fn workgroup_bytes(&self) -> u32 {
        self.limits.max_compute_workgroup_storage_size
    }

    pub fn largest_binding(&self) -> u64 {
        self.limits.max_storage_buffer_binding_size.min(self.limits.max_buffer_size).min(u64::from(u32::MAX))
    }

    /// Orders adapters: usable before not, discrete before integrated before software, then by features.
    pub(super) fn merit(&self) -> impl Ord + use<> {
        let class = match self.info.device_type {
            DeviceType::DiscreteGpu => 3,
            DeviceType::IntegratedGpu => 2,
            DeviceType::VirtualGpu | DeviceType::Other => 1,
            DeviceType::Cpu => 0,
        };
        (self.usable().is_ok(), class, self.tile.is_ok(), self.ray_queries())
    }
}

fn tile(adapter: &wgpu::Adapter) -> Result<u32, String> {
    let info = adapter.get_info();
    if !adapter.features().contains(MATRICES) {
        return Err(format!("{} offers no cooperative matrices", info.name));
    }
    // The kernels load tiles from arrays of vectors, which only SPIR-V can express.
    if info.backend != wgpu::Backend::Vulkan {
        return Err(format!("the matrix kernels need Vulkan, and {} is driven by {}", info.name, info.backend));
    }
    let shapes = adapter.cooperative_matrix_properties();
    let offers = |side: u32, sums: CooperativeScalarType| {
        shapes.iter().any(|shape| {
            [shape.m_size, shape.n_size, shape.k_size] == [side; 3]
                && shape.ab_type == CooperativeScalarType::F16
                && shape.cr_type == sums
        })
    };
    [16, 8]
        .into_iter()
        .find(|&side| offers(side, CooperativeScalarType::F16) && offers(side, CooperativeScalarType::F32))
        .ok_or_else(|| format!("{} has no square f16 matrices of side 16 or 8", info.name))
}
