//! Assembles WGSL from the templates under `shaders/`.
//!
//! Lines that start with `#` are MiniJinja statements: `#include`, `#if`, and `#for` where a kernel must be unrolled.
//! A value given to [`Shader::define`] is known to those, and to WGSL as a `const` if its name is in capitals.
//! Resources are declared without binding numbers and bound by name.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::LazyLock;

use include_dir::{Dir, include_dir};
use minijinja::syntax::SyntaxConfig;
use minijinja::value::ValueKind;
use minijinja::{Environment, Value};

use crate::error::{Error, Result};

use super::{Array, Gpu, Kernel, Stage};

static SOURCES: Dir = include_dir!("$CARGO_MANIFEST_DIR/shaders");

static TEMPLATES: LazyLock<Environment> = LazyLock::new(|| {
    let mut templates = Environment::new();
    templates.set_syntax(SyntaxConfig::builder().line_statement_prefix("#").build().expect("the prefix is valid"));
    templates.set_undefined_behavior(minijinja::UndefinedBehavior::SemiStrict);
    templates.set_keep_trailing_newline(true);
    templates.add_function("bits", |value: u32| bits(value));
    let folder = std::env::var_os("TENSORAY_SHADERS").map(minijinja::path_loader);
    templates.set_loader(move |name| match &folder {
        Some(load) => load(name),
        None => Ok(SOURCES.get_file(name).and_then(|file| file.contents_utf8()).map(String::from)),
    });
    templates
});

fn bits(value: u32) -> u32 {
    u32::BITS - value.leading_zeros()
}

/// A tuning constant: `default`, unless `TENSORAY_TUNE` holds `name=value` in its comma list.
pub fn tuned(name: &str, default: u32) -> u32 {
    let list = std::env::var("TENSORAY_TUNE").unwrap_or_default();
    let value = list.split(',').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('=')?.parse().ok());
    value.unwrap_or(default)
}

#[derive(Clone)]
pub(super) enum Resource {
    Array(Array),
    Scene(wgpu::Tlas),
    Image(wgpu::TextureView),
}

/// A shader file with its constants and resources, from which kernels are made.
#[derive(Clone)]
pub struct Shader {
    pub(super) gpu: Gpu,
    pub(super) file: String,
    pub(super) resources: BTreeMap<&'static str, Resource>,
    pub(super) checked: bool,
    pub(super) stage: Stage,
    values: BTreeMap<&'static str, Value>,
}

impl Gpu {
    /// The shader at `shaders/{name}.wgsl`.
    pub(crate) fn shader(&self, name: &str) -> Shader {
        let [fewest, most] = self.caps.lanes();
        Shader {
            gpu: self.clone(),
            file: format!("{name}.wgsl"),
            resources: BTreeMap::new(),
            values: BTreeMap::new(),
            checked: true,
            stage: Stage::Rule,
        }
        .define("FEWEST_LANES", fewest)
        .define("MOST_LANES", most)
        .define("has_subgroup_barrier", self.caps.features.contains(wgpu::Features::SUBGROUP_BARRIER))
    }
}

impl Shader {
    /// Another file, with the same constants and resources.
    pub fn of(self, name: &str) -> Self {
        Self { file: format!("{name}.wgsl"), ..self }
    }

    /// What its kernels count as in a profile. Matrices and BVHs set their own.
    pub fn stage(self, stage: Stage) -> Self {
        Self { stage, ..self }
    }

    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    pub fn define(mut self, name: &'static str, value: impl serde::Serialize) -> Self {
        self.values.insert(name, Value::from_serialize(value));
        self
    }

    pub fn bind(self, name: &'static str, array: &Array) -> Self {
        self.attach(name, Resource::Array(array.clone()))
    }

    pub fn bind_any(self, name: &'static str, array: Option<&Array>) -> Self {
        array.into_iter().fold(self, |shader, array| shader.bind(name, array))
    }

    pub fn bind_image(self, name: &'static str, view: &wgpu::TextureView) -> Self {
        self.attach(name, Resource::Image(view.clone()))
    }

    pub(super) fn attach(mut self, name: &'static str, resource: Resource) -> Self {
        self.resources.insert(name, resource);
        self
    }

    /// Turns on cooperative matrices, and returns the side of their tiles as well.
    pub fn with_matrices(self) -> Result<(Self, u32)> {
        let tile = self.gpu.caps.tile.clone().map_err(Error::Unavailable)?;
        Ok((self.define("TILE", tile).stage(Stage::Products).trusted(), tile))
    }

    /// Vouches that workgroup memory is never indexed out of bounds. Vulkan guards buffers itself, so there the bounds
    /// checks, which can cost a third of a kernel's registers, are then left out.
    pub fn trusted(self) -> Self {
        Self { checked: self.gpu.caps.info.backend != wgpu::Backend::Vulkan, ..self }
    }

    /// Compiles an entry point, or finds it compiled, and binds the resources that it uses.
    pub fn kernel(&self, entry: &str) -> Result<Kernel> {
        Kernel::new(self, entry)
    }

    /// Plain WGSL but for the binding numbers, without comments.
    pub(super) fn source(&self) -> Result<String> {
        let render = |file: &str| {
            let text = TEMPLATES.get_template(file).and_then(|template| template.render(&self.values));
            text.map_err(|error| Error::Failed(format!("shader {file}: {error:#}")))
        };
        let mut source = render("gpu/prelude.wgsl")?;
        for (name, value) in &self.values {
            if name.starts_with(char::is_uppercase) && matches!(value.kind(), ValueKind::Number | ValueKind::Bool) {
                writeln!(source, "const {name} = {};", value.to_string().to_lowercase()).unwrap();
            }
        }
        for line in render(&self.file)?.lines() {
            writeln!(source, "{}", line.split_once("//").map_or(line, |(code, _)| code).trim_end()).unwrap();
        }
        #[cfg(test)]
        if let Some([right, wrong]) = self.gpu.corruption {
            source = source.replace(right, wrong);
        }
        Ok(source)
    }
}
