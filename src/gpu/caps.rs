//! What an adapter offers, and why a backend is off where it is.

use wgpu::{Backend, CooperativeScalarType, DeviceType, Features};

use super::matrices::{Matrices, TileForm};

const MATRICES: Features = Features::EXPERIMENTAL_COOPERATIVE_MATRIX.union(Features::SHADER_F16);
const WANTED: Features = MATRICES
    .union(Features::IMMEDIATES)
    .union(Features::SUBGROUP)
    .union(Features::SUBGROUP_BARRIER)
    .union(Features::EXPERIMENTAL_RAY_QUERY)
    .union(Features::TIMESTAMP_QUERY);

#[derive(Debug, Clone)]
pub struct Caps {
    pub info: wgpu::AdapterInfo,
    pub features: Features,
    pub limits: wgpu::Limits,
    /// Its cooperative matrices, or why there are none that we can use.
    pub matrices: Result<Matrices, String>,
}

impl Caps {
    pub fn of(adapter: &wgpu::Adapter) -> Self {
        let features = adapter.features() & WANTED;
        Self { info: adapter.get_info(), features, limits: adapter.limits(), matrices: matrices(adapter) }
    }

    /// Whether it can draw, which is all that `cpu` needs of it.
    pub fn draws(&self) -> Result<(), String> {
        let lack = || format!("{} lacks push constants, which every shader here needs", self.info.name);
        self.features.contains(Features::IMMEDIATES).then_some(()).ok_or_else(lack)
    }

    /// Whether it can run the GPU backends too.
    pub fn computes(&self) -> Result<(), String> {
        self.draws()?;
        match self.info.backend {
            _ if self.subgroups() => Ok(()),
            Backend::Dx12 => Err(format!(
                "Direct3D 12 offers no subgroups on {}. It needs Microsoft's shader compiler DXC for them: put \
                 dxcompiler.dll beside the program. If it is there, the driver is too old",
                self.info.name
            )),
            _ => Err(format!("{} lacks subgroups, which every GPU backend needs", self.info.name)),
        }
    }

    pub fn subgroups(&self) -> bool {
        self.features.contains(Features::SUBGROUP)
    }

    /// Metal's can report a hit twice, and its builds can race, which no check at a small size would rule out.
    pub fn has_sound_ray_queries(&self) -> bool {
        self.ray_queries() && self.info.backend != Backend::Metal
    }

    /// On Metal, wgpu reports a command buffer that failed as finished.
    pub fn hides_failures(&self) -> bool {
        self.info.backend == Backend::Metal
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

    /// Every size that a subgroup may have.
    pub fn lane_counts(&self) -> impl Iterator<Item = u32> + use<> {
        let [fewest, most] = self.lanes();
        (fewest.ilog2()..=most.ilog2()).map(|power| 1 << power)
    }

    pub fn workgroup_bytes(&self) -> u32 {
        self.limits.max_compute_workgroup_storage_size
    }

    pub fn largest_binding(&self) -> u64 {
        self.limits.max_storage_buffer_binding_size.min(self.limits.max_buffer_size).min(u64::from(u32::MAX))
    }

    /// Orders adapters: usable before not, hardware before software, discrete before integrated, then by features.
    pub(super) fn merit(&self) -> impl Ord + use<> {
        let class = match self.info.device_type {
            DeviceType::DiscreteGpu => 3,
            DeviceType::IntegratedGpu => 2,
            DeviceType::VirtualGpu | DeviceType::Other => 1,
            DeviceType::Cpu => 0,
        };
        (
            self.draws().is_ok(),
            !self.software(),
            self.computes().is_ok(),
            class,
            self.matrices.is_ok(),
            self.ray_queries(),
        )
    }
}

fn matrices(adapter: &wgpu::Adapter) -> Result<Matrices, String> {
    let info = adapter.get_info();
    if !adapter.features().contains(MATRICES) {
        return Err(format!("{} offers no cooperative matrices", info.name));
    }
    let form = if info.backend == Backend::Vulkan { TileForm::Vectors } else { TileForm::Scalars };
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
        .map(|tile| Matrices { tile, form })
        .ok_or_else(|| format!("{} has no square f16 matrices of side 16 or 8", info.name))
}
