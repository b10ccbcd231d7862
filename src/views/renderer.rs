//! The target that views draw on, and what they all share while they do.

use std::any::Any;

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec2, Vec3};

use super::camera::Perspective;
use super::{Camera, Flat, View, has_overlay, palette};
use crate::error::{Error, Result};
use crate::gpu::{Array, Gpu, Pass, Shader, Stopwatch};
use crate::settings::Settings;

/// Words of the canvas for each pixel: three of light, a depth, and who has it.
const CANVAS_WORDS: u32 = 5;
/// The side of the blocks of pixels in which a glow is worked out.
const GLOW_BLOCK: u32 = 6;
/// The room for a view's own uniform.
const SHOWN_WORDS: usize = 32;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Lens {
    eye: Vec3,
    /// Pixels per unit; in perspective, at unit distance.
    scale: f32,
    right: Vec3,
    overlay: u32,
    down: Vec3,
    after_down: u32,
    forward: Vec3,
    after_forward: u32,
    centre: Vec2,
    pixels: UVec2,
    halves: [[f32; 4]; 2],
}

#[cfg(test)]
crate::gpu::shared::shared!(lens_matches_wgsl: Lens as Lens in "views/view" {
    eye, scale, right, overlay, down, forward, centre, pixels, halves
});

pub struct Renderer {
    pub gpu: Gpu,
    size: UVec2,
    pub texture: wgpu::Texture,
    pub target: wgpu::TextureView,
    /// Where points and lines are gathered.
    canvas: Array,
    glow: Array,
    lens: Array,
    shown: Array,
    palette: Array,
    /// Whatever the last view kept for its next picture.
    kept: Option<Box<dyn Any + Send>>,
    pub stopwatch: Stopwatch,
}

/// One picture, while it is drawn.
pub struct Drawing<'a> {
    pub pass: Pass,
    pub camera: &'a Camera,
    pub settings: &'a Settings,
    renderer: &'a mut Renderer,
    lens: Lens,
}

/// One that can be read back.
pub fn texture(
    gpu: &Gpu,
    [width, height]: [u32; 2],
    format: wgpu::TextureFormat,
    usage: wgpu::TextureUsages,
) -> Result<wgpu::Texture> {
    let largest = gpu.caps.limits.max_texture_dimension_2d;
    if width.max(height) > largest {
        return Err(Error::Input(format!(
            "{width}×{height} is too large; {} draws up to {largest} pixels a side",
            gpu.name()
        )));
    }
    let descriptor = wgpu::TextureDescriptor {
        label: Some("picture"),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: usage | wgpu::TextureUsages::COPY_SRC,
        view_formats: &[],
    };
    gpu.guarded(|| Ok(gpu.device.create_texture(&descriptor)))
}

fn glow_blocks(size: UVec2) -> u32 {
    size.x.div_ceil(GLOW_BLOCK) * size.y.div_ceil(GLOW_BLOCK)
}

impl Renderer {
    pub fn new(gpu: &Gpu, size: [u32; 2]) -> Result<Self> {
        // The canvas is as large as the screen, whatever limit is forced on the simulation.
        let gpu = gpu.clone().with_binding_limit(None)?;
        let usage = wgpu::TextureUsages::STORAGE_BINDING | wgpu::TextureUsages::TEXTURE_BINDING;
        let texture = texture(&gpu, size, wgpu::TextureFormat::Rgba8Unorm, usage)?;
        Ok(Self {
            size: size.into(),
            target: texture.create_view(&Default::default()),
            texture,
            canvas: gpu.array::<u32>("canvas", CANVAS_WORDS as usize * size[0] as usize * size[1] as usize)?,
            glow: gpu.array::<[f32; 4]>("glow", 2 * glow_blocks(size.into()) as usize)?,
            lens: gpu.uniform("lens", &Lens::zeroed())?,
            shown: gpu.uniform("shown", &[0u32; SHOWN_WORDS])?,
            palette: gpu.table("palette", &[[0f32; 4]; palette::STOPS])?,
            kept: None,
            stopwatch: Stopwatch::new(&gpu),
            gpu,
        })
    }

    pub fn size(&self) -> [u32; 2] {
        self.size.into()
    }

    pub fn draw(&mut self, view: &dyn View, camera: &Camera, settings: &Settings) -> Result<()> {
        let mut lens = Lens { pixels: self.size, overlay: has_overlay(settings).into(), ..Lens::zeroed() };
        if let Some(halves) = view.halves() {
            lens.halves = palette::halves(halves.map(|half| half.backend)).map(palette::in_linear_light);
        }
        let mut drawing = Drawing { pass: self.stopwatch.start(), camera, settings, renderer: self, lens };
        let shader = view.draw(&mut drawing)?;
        let Drawing { mut pass, lens, .. } = drawing;
        pass.run(&shader.kernel("shade")?, self.size.x.div_ceil(8) * self.size.y.div_ceil(8), &());
        self.lens.write(&self.gpu, 0, &[lens])?;
        self.palette.write(&self.gpu, 0, &palette::linear(&palette::chosen(settings)))?;
        self.stopwatch.submit(pass);
        Ok(())
    }

    /// How far in front of the eye the last picture's surface is at a pixel, if there is one.
    pub fn depth_at(&self, pixel: [u32; 2]) -> Result<Option<f32>> {
        const NEARNESS: u32 = 3;
        let at = UVec2::from(pixel).min(self.size - 1);
        let mut nearness = [0u32];
        self.canvas.read_into(
            &self.gpu,
            (CANVAS_WORDS * (at.y * self.size.x + at.x) + NEARNESS) as usize,
            &mut nearness,
        )?;
        Ok((nearness[0] != 0).then(|| f32::from_bits(!nearness[0])))
    }

    /// The particle that the last picture shows at a pixel, or else the nearest within `reach` pixels on either axis.
    pub fn particle_at(&self, [x, y]: [u32; 2], reach: u32) -> Result<Option<u32>> {
        let at = UVec2::new(x, y).min(self.size - 1);
        let words = CANVAS_WORDS as usize;
        let rows = at.y.saturating_sub(reach)..(at.y + reach + 1).min(self.size.y);
        let mut canvas = vec![0u32; words * rows.len() * self.size.x as usize];
        self.canvas.read_into(&self.gpu, words * (rows.start * self.size.x) as usize, &mut canvas)?;
        let pixels = rows.flat_map(|y| (0..self.size.x).map(move |x| UVec2::new(x, y)));
        let owners = pixels
            .zip(canvas.chunks(words))
            .filter_map(|(pixel, words)| Some((pixel.chebyshev_distance(at), (words[4] & !(1 << 31)).checked_sub(1)?)));
        Ok(owners.min().filter(|&(distance, _)| distance <= reach).map(|(_, owner)| owner))
    }
}

impl Drawing<'_> {
    pub fn gpu(&self) -> &Gpu {
        &self.renderer.gpu
    }

    pub fn size(&self) -> UVec2 {
        self.renderer.size
    }

    pub fn pixels(&self) -> Vec2 {
        self.size().as_vec2()
    }

    pub fn look_down(&mut self, flat: &Flat) {
        self.lens.centre = flat.centre;
        self.lens.scale = flat.pixels_per_unit;
    }

    pub fn look_through(&mut self, perspective: &Perspective) {
        self.lens.eye = perspective.eye;
        self.lens.right = perspective.right;
        self.lens.down = perspective.down;
        self.lens.forward = perspective.forward;
        self.lens.scale = perspective.focal_length;
    }

    /// `shaders/views/{name}.wgsl`, with the canvas, the palette, the `lens`, and the view's own uniform as `shown`.
    pub fn shader(&self, name: &str, shown: &impl Pod) -> Result<Shader> {
        let renderer = &self.renderer;
        renderer.shown.write(&renderer.gpu, 0, std::slice::from_ref(shown))?;
        let shader = renderer.gpu.shader(&format!("views/{name}"));
        let shader = shader.define("GLOW_BLOCK", GLOW_BLOCK).define("CANVAS_WORDS", CANVAS_WORDS);
        let shader = shader.bind("lens", &renderer.lens).bind("shown", &renderer.shown);
        let shader = shader.bind("palette", &renderer.palette).bind("glow", &renderer.glow);
        Ok(shader.bind("canvas", &renderer.canvas).bind_image("picture", &renderer.target))
    }

    pub fn clear_canvas(&mut self) {
        self.pass.clear(&self.renderer.canvas);
    }

    /// Runs a kernel that takes no job, with a thread for each of `count` things.
    pub fn each(&mut self, shader: &Shader, entry: &str, count: u32) -> Result<()> {
        self.pass.each(&shader.kernel(entry)?, count, &());
        Ok(())
    }

    pub fn spread_glow(&mut self, shader: &Shader) -> Result<()> {
        let blocks = glow_blocks(self.size());
        self.each(shader, "gather_glow", blocks)?;
        self.each(shader, "spread_glow", blocks)
    }

    /// What the frame before was told to [`Drawing::keep`], if that was a `T`.
    pub fn take_kept<T: Any>(&mut self) -> Option<T> {
        Some(*self.renderer.kept.take()?.downcast().ok()?)
    }

    pub fn keep(&mut self, kept: impl Any + Send) {
        self.renderer.kept = Some(Box::new(kept));
    }
}
