//! Turns assembled WGSL into a pipeline, provided that the adapter has room for it.

use std::fmt::Write;
use std::sync::Mutex;

use naga::AddressSpace;

use super::bands::{Split, band_name};
use super::kernel::FIRST_GROUP;
use super::shader::{Resource, Shader};
use super::{Budget, Caps};
use crate::error::{Error, Result};

/// The workgroups of a sliced kernel's first submission.
const FIRST_SLICE: u64 = 256;
/// Metal rounds each variable in workgroup memory up to this many bytes.
const WORKGROUP_GRAIN: u32 = 16;

/// The part of a kernel that does not depend on which buffers are bound.
pub(super) struct Program {
    pub pipeline: wgpu::ComputePipeline,
    pub workgroup_size: u32,
    pub immediate_bytes: usize,
    /// Binding number, resource name and band of everything that the entry point uses.
    pub slots: Vec<(u32, &'static str, usize)>,
    /// In workgroups, if it is sliced.
    pub slices: Mutex<Budget>,
}

/// What an entry point asks of the adapter.
#[derive(Default)]
struct Needs {
    workgroup_bytes: u32,
    storage_buffers: u32,
    uniform_buffers: u32,
    /// Both kinds, and acceleration structures.
    buffers: u32,
}

impl Needs {
    /// wgpu does not check workgroup memory, and a driver may crash or compute nonsense.
    fn fit(&self, caps: &Caps, label: &str) -> Result<()> {
        let limits = &caps.limits;
        if self.workgroup_bytes > caps.workgroup_bytes() {
            return Err(Error::Unavailable(format!(
                "the kernel {label} needs {} bytes of workgroup memory, and {} has {}",
                self.workgroup_bytes,
                caps.info.name,
                caps.workgroup_bytes()
            )));
        }
        let bindings = [
            (self.storage_buffers, limits.max_storage_buffers_per_shader_stage),
            (self.uniform_buffers, limits.max_uniform_buffers_per_shader_stage),
            (self.buffers, limits.max_buffers_and_acceleration_structures_per_shader_stage),
        ];
        match bindings.into_iter().find(|(needed, most)| needed > most) {
            Some((needed, most)) => Err(Error::Unavailable(format!(
                "the scene's arrays need {needed} bindings and a kernel has {most}; about {}% of its size would fit",
                100 * most / needed
            ))),
            None => Ok(()),
        }
    }
}

pub(super) fn compile(shader: &Shader, entry: &str, source: String) -> Result<Program> {
    let (gpu, label) = (&shader.gpu, format!("{}: {entry}", shader.file));
    let broken = |cause: String| Error::Failed(format!("shader {label}: {cause}"));
    let source = numbered(&split(shader, source).map_err(broken)?);
    let module = parse(&source).map_err(broken)?;
    let info = naga::valid::Validator::new(naga::valid::ValidationFlags::all(), naga::valid::Capabilities::all())
        .validate(&module)
        .map_err(|error| broken(error.emit_to_string(&source)))?;
    let index = module.entry_points.iter().position(|point| point.name == entry);
    let index = index.ok_or_else(|| broken("no such entry point".into()))?;

    let mut slots = Vec::new();
    let mut immediate_bytes = 0;
    let mut needs = Needs::default();
    for (handle, variable) in module.global_variables.iter() {
        if info.get_entry_point(index)[handle].is_empty() {
            continue;
        }
        let kind = &module.types[variable.ty].inner;
        match variable.space {
            AddressSpace::Immediate => immediate_bytes = kind.size(module.to_ctx()) as usize,
            AddressSpace::WorkGroup => {
                needs.workgroup_bytes += kind.size(module.to_ctx()).next_multiple_of(WORKGROUP_GRAIN);
            }
            AddressSpace::Storage { .. } => needs.storage_buffers += 1,
            AddressSpace::Uniform => needs.uniform_buffers += 1,
            _ => {}
        }
        if let (Some(binding), Some(name)) = (&variable.binding, &variable.name) {
            let (name, band) = resource_of(shader, name).ok_or_else(|| broken(format!("`{name}` is not bound")))?;
            slots.push((binding.binding, name, band));
            needs.buffers += u32::from(!matches!(kind, naga::TypeInner::Image { .. }));
        }
    }
    needs.fit(&gpu.caps, &label)?;
    #[cfg(test)]
    super::pose::translate(&gpu.caps, &module, &info, entry).map_err(broken)?;

    let checks = wgpu::ShaderRuntimeChecks {
        force_loop_bounding: false,
        int_div_checks: false,
        bounds_checks: shader.checked,
        ..wgpu::ShaderRuntimeChecks::checked()
    };
    let descriptor =
        wgpu::ShaderModuleDescriptor { label: Some(&label), source: wgpu::ShaderSource::Wgsl(source.into()) };
    // SAFETY: every loop in our shaders ends, and none divides by zero. The guards against both keep drivers from
    // unrolling. Bounds checks stay on, unless the shader is `trusted`.
    let compiled = unsafe { gpu.device.create_shader_module_trusted(descriptor, checks) };
    let pipeline = gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: Some(&label),
        layout: None,
        module: &compiled,
        entry_point: Some(entry),
        compilation_options: wgpu::PipelineCompilationOptions {
            constants: &[],
            zero_initialize_workgroup_memory: false,
        },
        cache: None,
    });
    let workgroup_size = module.entry_points[index].workgroup_size.iter().product();
    Ok(Program { pipeline, workgroup_size, immediate_bytes, slots, slices: Budget::starting_at(FIRST_SLICE).into() })
}

fn parse(source: &str) -> Result<naga::Module, String> {
    naga::front::wgsl::parse_str(source).map_err(|error| error.emit_to_string(source))
}

/// The resource and band behind a WGSL variable.
fn resource_of(shader: &Shader, variable: &str) -> Option<(&'static str, usize)> {
    if variable == FIRST_GROUP {
        return Some((FIRST_GROUP, 0));
    }
    shader.resources.iter().find_map(|(&name, resource)| match resource {
        Resource::Array(array) if array.bands.len() > 1 => {
            (0..array.bands.len()).find(|&band| band_name(name, band) == variable).map(|band| (name, band))
        }
        _ => (name == variable).then_some((name, 0)),
    })
}

/// Rewrites the uses of every array that has several bands.
fn split(shader: &Shader, mut source: String) -> Result<String, String> {
    for (name, resource) in &shader.resources {
        let Resource::Array(array) = resource else { continue };
        if array.bands.len() == 1 {
            continue;
        }
        let marker = format!("> {name}: array<");
        let Some(line) = source.lines().find(|line| line.starts_with("var<storage") && line.contains(&marker)) else {
            continue;
        };
        let (space, element) = line["var<".len()..line.len() - ">;".len()].split_once(&marker).expect("just found");
        let module = parse(&numbered(&source))?;
        let variable = module.global_variables.iter().find(|(_, variable)| variable.name.as_deref() == Some(name));
        let Some(&naga::TypeInner::Array { stride, .. }) = variable.map(|(_, found)| &module.types[found.ty].inner)
        else {
            return Err(format!("`{name}` is not an array"));
        };
        let elements_per_band = array.band_bytes / u64::from(stride);
        let split = Split { name, space, element, bands: array.bands.len(), elements_per_band };
        source = split.apply(&source.replacen(line, "", 1));
    }
    Ok(source)
}

/// Gives every resource a binding number.
fn numbered(source: &str) -> String {
    let (mut out, mut next) = (String::with_capacity(source.len()), 0);
    for line in source.lines() {
        if ["var<storage", "var<uniform", "var "].iter().any(|start| line.starts_with(start)) {
            write!(out, "@group(0) @binding({next}) ").unwrap();
            next += 1;
        }
        writeln!(out, "{line}").unwrap();
    }
    out
}
