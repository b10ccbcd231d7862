//! A compiled entry point with its resources bound.

use std::fmt::Write;
use std::sync::Arc;

use super::Array;
use super::compile::{Program, compile};
use super::profile::Label;
use super::shader::{Resource, Shader};
use crate::error::Result;

/// Past this many, those that are not in use are dropped. Every rule that is tried makes some more.
const KEPT_PROGRAMS: usize = 2048;
/// As the prelude calls it.
pub(super) const FIRST_GROUP: &str = "first_group";

#[derive(Clone)]
pub struct Kernel {
    pub(super) program: Arc<Program>,
    pub(super) bindings: wgpu::BindGroup,
    pub(super) label: Label,
    /// If it can be run in slices: the uniform that says where the present one starts.
    pub(super) first_group: Option<Array>,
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
                log::debug!("compiled {}: {entry}", shader.file);
                let mut programs = gpu.shared.programs.lock().unwrap();
                if programs.len() >= KEPT_PROGRAMS {
                    programs.retain(|_, program| Arc::strong_count(program) > 1);
                }
                programs.insert(key, program.clone());
                program
            }
        };
        let is_sliced = program.slots.iter().any(|&(_, name, _)| name == FIRST_GROUP);
        let first_group = is_sliced.then(|| gpu.uniform(FIRST_GROUP, &0u32)).transpose()?;
        let own = first_group.clone().map(Resource::Array);
        let entries = program.slots.iter().map(|&(binding, name, band)| {
            let resource = match own.as_ref().filter(|_| name == FIRST_GROUP).unwrap_or_else(|| &shader.resources[name])
            {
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
        Ok(Self { program, bindings, first_group, label: (shader.stage, format!("{}: {entry}", shader.file).into()) })
    }
}
