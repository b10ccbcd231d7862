//! A compiled entry point with its resources bound.

use std::fmt::Write;
use std::sync::Arc;

use super::bands::{Split, band_name};
use super::profile::Label;
use super::shader::{Resource, Shader};
use crate::error::{Error, Result};

/// Past this many, those that are not in use are dropped. Every rule that is tried makes some more.
const KEPT_PROGRAMS: usize = 2048;

#[derive(Clone)]
pub struct Kernel {
    pub(super) program: Arc<Program>,
    pub(super) bindings: wgpu::BindGroup,
    pub(super) label: Label,
}

/// The part of a kernel that does not depend on which buffers are bound.
pub(super) struct Program {
    pub pipeline: wgpu::ComputePipeline,
    pub workgroup_size: u32,
    pub immediate_bytes: usize,
    /// Binding number, resource name and band of everything that the entry point uses.
    slots: Vec<(u32, &'static str, usize)>,
}

impl Kernel {
    pub(super) fn new(shader: &Shader, entry: &str) -> Result<Self> {
        let gpu = &shader.gpu;
        let source = shader.source()?;
        let mut identity = format!("{entry}\n{source}");
        for (name, resource) in &shader.resources {
            if let Resource::Array(array) = resource
                && array.bands.len() > 1
            {
                write!(identity, "{name} {} {}", array.bands.len(), array.band_bytes).unwrap();
            }
        }
        let key = xxhash_rust::xxh3::xxh3_128(identity.as_bytes());
        let known = gpu.shared.programs.lock().unwrap().get(&key).cloned();
        let program = match known {
            Some(program) => program,
            None => {
                let program = Arc::new(gpu.guarded(|| compile(shader, entry, source))?);
                let mut programs = gpu.shared.programs.lock().unwrap();
                if programs.len() >= KEPT_PROGRAMS {
                    programs.retain(|_, program| Arc::strong_count(program) > 1);
                }
                programs.insert(key, program.clone());
                program
            }
        };
        let entries = program.slots.iter().map(|&(binding, name, band)| {
            let resource = match &shader.resources[name] {
                Resource::Array(array) => array.bands[band].as_entire_binding(),
                Resource::Scene(scene) => scene.as_binding(),
                Resource::Image(view) => wgpu::BindingResource::TextureView(view),
            };
            wgpu::BindGroupEntry { binding, resource }
        });
        let bindings = gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some(&shader.file),
            layout: &program.pipeline.get_bind_group_layout(0),
            entries: &entries.collect::<Vec<_>>(),
        });
        Ok(Self { program, bindings, label: (shader.stage, format!("{}: {entry}", shader.file).into()) })
    }
}

fn compile(shader: &Shader, entry: &str, source: String) -> Result<Program> {
    let (gpu, label) = (&shader.gpu, format!("{}: {entry}", shader.file));
    let broken = |cause: String| Error::Failed(format!("shader {label}: {cause}"));
    let source = numbered(&split(shader, source).map_err(broken)?);
    let module = parse(&source).map_err(broken)?;
    let info = naga::valid::Validator::new(naga::valid::ValidationFlags::all(), naga::valid::Capabilities::all())
        .validate(&module)
        .map_err(|error| broken(error.emit_to_string(&source)))?;
    let index = module.entry_points.iter().position(|point| point.name == entry);
    let index = index.ok_or_else(|| broken("no such entry point".into()))?;

    let (mut slots, mut immediate_bytes) = (Vec::new(), 0);
    for (handle, variable) in module.global_variables.iter() {
        if info.get_entry_point(index)[handle].is_empty() {
            continue;
        }
        if variable.space == naga::AddressSpace::Immediate {
            immediate_bytes = module.types[variable.ty].inner.size(module.to_ctx()) as usize;
        }
        if let (Some(binding), Some(name)) = (&variable.binding, &variable.name) {
            let (name, band) = resource_of(shader, name).ok_or_else(|| broken(format!("`{name}` is not bound")))?;
            slots.push((binding.binding, name, band));
        }
    }
    let most = gpu.caps.limits.max_storage_buffers_per_shader_stage as usize;
    if slots.len() > most {
        let (needed, share) = (slots.len(), 100 * most / slots.len());
        return Err(Error::Unavailable(format!(
            "the scene's arrays need {needed} bindings and a kernel has {most}; about {share}% of its size would fit"
        )));
    }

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
    Ok(Program { pipeline, workgroup_size, immediate_bytes, slots })
}

fn parse(source: &str) -> Result<naga::Module, String> {
    naga::front::wgsl::parse_str(source).map_err(|error| error.emit_to_string(source))
}

/// The resource and band behind a WGSL variable.
fn resource_of(shader: &Shader, variable: &str) -> Option<(&'static str, usize)> {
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
