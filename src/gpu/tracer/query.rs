//! The adapter's own acceleration structures: one bottom level for each band of primitives, under one top level.

use wgpu::AccelerationStructureFlags as Flags;

use super::Primitive;
use crate::gpu::shader::Resource;
use crate::gpu::{Array, Gpu, Pass, Shader};

const REBUILD: wgpu::AccelerationStructureUpdateMode = wgpu::AccelerationStructureUpdateMode::Build;
const IDENTITY: [f32; 12] = [1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0];
/// Without this a primitive may be visited twice. Nothing is opaque, so every hit reaches the kernel.
const ONCE: wgpu::AccelerationStructureGeometryFlags =
    wgpu::AccelerationStructureGeometryFlags::NO_DUPLICATE_ANY_HIT_INVOCATION;

pub struct Scene {
    top: wgpu::Tlas,
    bottoms: Vec<wgpu::Blas>,
    per_band: u32,
}

fn boxes(primitive_count: u32) -> wgpu::BlasAABBGeometrySizeDescriptor {
    wgpu::BlasAABBGeometrySizeDescriptor { primitive_count, flags: ONCE }
}

fn triangles(count: u32) -> wgpu::BlasTriangleGeometrySizeDescriptor {
    wgpu::BlasTriangleGeometrySizeDescriptor {
        vertex_format: wgpu::VertexFormat::Float32x3,
        vertex_count: 3 * count,
        index_format: None,
        index_count: None,
        flags: ONCE,
    }
}

impl Scene {
    pub fn new(gpu: &Gpu, kind: Primitive, primitives: &Array) -> Self {
        let per_band = (primitives.band_bytes / kind.bytes() as u64) as u32;
        // Our boxes move and are rebuilt all the time; our triangles stand still.
        let flags = if kind == Primitive::Box { Flags::PREFER_FAST_BUILD } else { Flags::PREFER_FAST_TRACE };
        let bottom = |_| {
            let sizes = match kind {
                Primitive::Box => wgpu::BlasGeometrySizeDescriptors::AABBs { descriptors: vec![boxes(per_band)] },
                Primitive::Triangle => {
                    wgpu::BlasGeometrySizeDescriptors::Triangles { descriptors: vec![triangles(per_band)] }
                }
            };
            gpu.device.create_blas(&wgpu::CreateBlasDescriptor { label: None, flags, update_mode: REBUILD }, sizes)
        };
        let bottoms: Vec<_> = primitives.bands.iter().map(bottom).collect();
        let max_instances = bottoms.len() as u32;
        let mut top = gpu.device.create_tlas(&wgpu::CreateTlasDescriptor {
            label: None,
            max_instances,
            flags,
            update_mode: REBUILD,
        });
        for (band, bottom) in bottoms.iter().enumerate() {
            top[band] = Some(wgpu::TlasInstance::new(bottom, IDENTITY, band as u32, 0xff));
        }
        Self { top, bottoms, per_band }
    }

    pub fn build(&self, pass: &mut Pass, kind: Primitive, primitives: &Array, count: u32) {
        let counts = (0..self.bottoms.len() as u32).map(|band| count.saturating_sub(band * self.per_band));
        let sizes: Vec<_> = counts.map(|left| left.min(self.per_band)).map(|n| (boxes(n), triangles(n))).collect();
        let entries = self.bottoms.iter().zip(&primitives.bands).zip(&sizes).map(|((blas, buffer), sizes)| {
            let geometry = match kind {
                Primitive::Box => wgpu::BlasGeometries::AabbGeometries(vec![wgpu::BlasAabbGeometry {
                    size: &sizes.0,
                    stride: kind.bytes() as u64,
                    aabb_buffer: buffer,
                    primitive_offset: 0,
                }]),
                Primitive::Triangle => wgpu::BlasGeometries::TriangleGeometries(vec![wgpu::BlasTriangleGeometry {
                    size: &sizes.1,
                    vertex_buffer: buffer,
                    first_vertex: 0,
                    vertex_stride: kind.bytes() as u64 / 3,
                    index_buffer: None,
                    first_index: None,
                    transform_buffer: None,
                    transform_buffer_offset: None,
                }]),
            };
            wgpu::BlasBuildEntry { blas, geometry }
        });
        pass.build(count, |encoder| encoder.build_acceleration_structures(&entries.collect::<Vec<_>>(), [&self.top]));
    }

    pub fn attach(&self, shader: Shader) -> Shader {
        let per_band = if self.bottoms.len() > 1 { self.per_band } else { 0 };
        let shader = shader.define("RAY_QUERIES", true).define("PRIMITIVES_PER_BAND", per_band);
        shader.attach("scene", Resource::Scene(self.top.clone()))
    }
}
