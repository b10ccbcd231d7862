//! The fields, on the host and on the GPU, and what is reported of them.

use bytemuck::{Pod, Zeroable};

use super::Layout;
use crate::error::Result;
use crate::gpu::{Array, Gpu, Shader};
use crate::patterns::{Canonical, part_as};

#[repr(C)]
#[derive(Debug, Clone, Copy, Default, PartialEq, Pod, Zeroable)]
pub struct Clock {
    pub time: f64,
    pub step: u64,
}

impl Clock {
    pub(super) fn after(self, dt: f64) -> Self {
        Self { time: self.time + dt, step: self.step + 1 }
    }
}

/// The canonical state.
#[derive(Debug, Clone, PartialEq)]
pub struct Fields {
    pub clock: Clock,
    pub size: [u32; 3],
    /// By field, then layer, then row, then column. Every one is finite.
    pub values: Vec<f32>,
}

impl Fields {
    pub fn each(&self) -> impl Iterator<Item = &[f32]> {
        self.values.chunks(self.size.iter().map(|&side| side as usize).product())
    }
}

impl Canonical for Fields {
    fn parts(&self) -> Vec<&[u8]> {
        vec![bytemuck::bytes_of(&self.clock), bytemuck::bytes_of(&self.size), bytemuck::cast_slice(&self.values)]
    }

    fn from_parts(parts: &[&[u8]]) -> Option<Self> {
        let [clock, size, values] = parts else { return None };
        let clock: Clock = bytemuck::try_pod_read_unaligned(clock).ok()?;
        let values: Vec<f32> = part_as(values)?;
        let is_sound = clock.time.is_finite() && clock.step < 1 << 63 && values.iter().all(|value| value.is_finite());
        is_sound.then_some(Self { clock, size: bytemuck::try_pod_read_unaligned(size).ok()?, values })
    }
}

#[derive(Clone)]
pub struct DeviceFields {
    /// One plane after the other.
    pub values: Array,
    pub(super) layout: Layout,
    pub(super) lattice: Array,
    pub(super) clock: Clock,
}

impl DeviceFields {
    pub(super) fn upload(gpu: &Gpu, layout: Layout, state: &Fields) -> Result<Self> {
        let values = gpu.array::<[f32; 4]>("fields", state.each().count() * layout.plane() / 4)?;
        for (field, own) in state.each().enumerate() {
            values.write(gpu, field * layout.plane(), &layout.padded(own))?;
        }
        Ok(Self { values, layout, lattice: gpu.uniform("lattice", &layout.uniform())?, clock: state.clock })
    }

    /// So many fields of zeros, without margins.
    pub fn blank(gpu: &Gpu, size: [u32; 3], count: usize) -> Result<Self> {
        let layout = Layout::new(size, glam::IVec3::ZERO);
        let values = gpu.array::<[f32; 4]>("fields", count * layout.plane() / 4)?;
        Ok(Self { values, layout, lattice: gpu.uniform("lattice", &layout.uniform())?, clock: Clock::default() })
    }

    pub(super) fn download(&self, gpu: &Gpu) -> Result<Fields> {
        let mut plane = vec![0.0; self.layout.plane()];
        let fields = self.values.bytes() as usize / size_of_val(&plane[..]);
        let mut values = Vec::with_capacity(fields * self.layout.size.element_product() as usize);
        for field in 0..fields {
            self.values.read_into(gpu, field * plane.len(), &mut plane)?;
            self.layout.rows(&plane).for_each(|row| values.extend_from_slice(row));
        }
        Ok(Fields { clock: self.clock, size: self.size(), values })
    }

    pub fn size(&self) -> [u32; 3] {
        self.layout.size.into()
    }

    /// The distance from a field's values to the next field's. On a graph, a field's first value is that of node 0.
    pub fn stride(&self) -> usize {
        self.layout.plane()
    }

    /// The distance from a row to the next.
    pub fn pitch(&self) -> usize {
        self.layout.pitch()
    }

    /// Binds what `patterns/fields/lattice.wgsl` declares.
    pub fn attach(&self, shader: Shader) -> Shader {
        shader.bind("lattice", &self.lattice).bind("fields", &self.values)
    }
}

/// Gives some elements of some fields a value.
pub struct Paint {
    pub fields: std::ops::Range<usize>,
    pub value: f32,
    /// In row order.
    pub cells: Vec<glam::IVec3>,
}

/// Of some values of one field.
#[derive(Debug, Clone, Copy)]
pub struct Summary {
    pub sum: f64,
    pub squares: f64,
    pub min: f32,
    pub max: f32,
}

impl Summary {
    pub(super) const EMPTY: Self = Self { sum: 0.0, squares: 0.0, min: f32::MAX, max: f32::MIN };

    pub(super) fn of(value: f32) -> Self {
        Self { sum: value.into(), squares: f64::from(value).powi(2), min: value, max: value }
    }

    pub(super) fn join(self, other: Self) -> Self {
        Self {
            sum: self.sum + other.sum,
            squares: self.squares + other.squares,
            min: self.min.min(other.min),
            max: self.max.max(other.max),
        }
    }
}

pub struct Totals {
    pub time: f64,
    pub fields: Vec<Summary>,
}
