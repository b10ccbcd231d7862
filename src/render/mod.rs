//! Draws a picture from the buffers that the simulation steps, on screen or off.
//!
//! Everything is drawn in compute shaders: that scales to millions of points on cards with a weak rasteriser, and lets
//! drawing read split arrays as any kernel does.

mod camera;
pub mod film;
mod land;
pub mod palette;
mod png;
mod spheres;

use bytemuck::{Pod, Zeroable};
pub use camera::{Camera, Flat};
use glam::{UVec2, Vec3};
pub use png::Shot;
pub use spheres::line_of_sight;

use crate::error::{Error, Result};
use crate::gpu::{Array, Gpu, Pass, Shader, Stopwatch};
use crate::models::settings::{Holds, Key};
use crate::models::{COLOUR, CUT, Nodes, OVERLAY, Picture, TRAILS};
use crate::scene::Loaded;

/// Words of the canvas for each pixel: three of light, a depth, and who has it.
const CANVAS_WORDS: u32 = 5;
/// The side of the blocks of pixels in which a glow is worked out.
const GLOW_BLOCK: u32 = 6;

/// The `view` keys.
pub struct Look {
    pub palette: String,
    /// The place of `view.colour` among its choices.
    pub colouring: u32,
    cut: f32,
    trails: bool,
    pub overlay: bool,
}

impl Look {
    pub(crate) fn of(loaded: &Loaded) -> Self {
        let value = |key: &Key| loaded.settings.peek(key).ok().flatten();
        let flag = |key: &Key| value(key) == Some(true.into());
        let Holds::Choice(names) = COLOUR.holds else { unreachable!("the key is a choice") };
        Self {
            palette: loaded.palette(),
            colouring: names.iter().position(|&name| value(&COLOUR) == Some(name.into())).unwrap_or(0) as u32,
            cut: value(&CUT).and_then(|cut| cut.as_float()).unwrap_or(0.0) as f32,
            trails: flag(&TRAILS),
            overlay: flag(&OVERLAY),
        }
    }
}

/// `View` in WGSL. Each kind of picture reads the fields that concern it.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct View {
    eye: [f32; 3],
    /// Pixels per unit; in perspective, at unit distance.
    scale: f32,
    right: [f32; 3],
    radius: f32,
    down: [f32; 3],
    /// The value that takes the middle of the palette, for speeds, or else its end.
    range: f32,
    forward: [f32; 3],
    count: u32,
    extent: [f32; 3],
    edges: u32,
    centre: [f32; 2],
    round: u32,
    colouring: u32,
    cells: [f32; 3],
    cut: f32,
    pixels: [u32; 2],
    overlay: u32,
    picked: u32,
    halves: [[f32; 4]; 2],
}

pub struct Renderer {
    gpu: Gpu,
    size: UVec2,
    texture: wgpu::Texture,
    pub target: wgpu::TextureView,
    /// Where points and lines are gathered.
    canvas: Array,
    glow: Array,
    view: Array,
    palette: Array,
    /// For a network: the light and size of each vertex, and the greatest value.
    styles: Option<Array>,
    greatest: Array,
    trails: Option<spheres::Trails>,
    ground: Option<land::Ground>,
    pub stopwatch: Stopwatch,
}

/// One that a [`Shot`] can be taken of.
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
            view: gpu.uniform("view", &View::zeroed())?,
            palette: gpu.table("palette", &[[0f32; 4]; palette::STOPS])?,
            styles: None,
            greatest: gpu.table("greatest", &[0u32])?,
            trails: None,
            ground: None,
            stopwatch: Stopwatch::new(&gpu),
            gpu,
        })
    }

    pub fn size(&self) -> [u32; 2] {
        self.size.into()
    }

    fn shader(&self, name: &str) -> Shader {
        let shader = self.gpu.shader(&format!("render/{name}")).bind("view", &self.view).bind("palette", &self.palette);
        let shader = shader.define("GLOW_BLOCK", GLOW_BLOCK).bind("glow", &self.glow);
        shader.define("CANVAS_WORDS", CANVAS_WORDS).bind("canvas", &self.canvas).bind_image("picture", &self.target)
    }

    fn spread_glow(&self, pass: &mut Pass, shader: &Shader) -> Result<()> {
        for entry in ["gather_glow", "spread_glow"] {
            pass.each(&shader.kernel(entry)?, glow_blocks(self.size), &());
        }
        Ok(())
    }

    pub fn draw(&mut self, picture: &Picture, camera: &Camera, look: &Look) -> Result<()> {
        let (pixels, mut pass) = (self.size.as_vec2(), self.stopwatch.start());
        let mut view = View { pixels: self.size.into(), overlay: look.overlay.into(), ..View::zeroed() };
        if let Some(halves) = picture.halves() {
            view.halves = palette::halves(halves.map(|half| half.1)).map(palette::in_linear_light);
        }
        let shader = match picture {
            Picture::Lattice { cells, full } => {
                let flat = camera.flat(UVec2::from(cells.size()).as_vec2(), pixels, 1.0);
                (view.centre, view.scale) = (flat.centre.into(), flat.pixels_per_unit);
                view.range = *full;
                cells.attach(self.shader("lattice"))
            }
            Picture::Land { world, scenery } => self.land(&mut pass, &mut view, (world, *scenery), camera)?,
            Picture::Stars { bodies, centre, extent } => {
                let seen = camera.perspective(Vec3::splat(*extent), pixels);
                [view.eye, view.right, view.down, view.forward] =
                    [seen.eye - extent / 2.0 + centre, seen.right, seen.down, seen.forward].map(Into::into);
                (view.scale, view.radius, view.count, view.picked) =
                    (seen.focal_length, *extent, bodies.count, camera.picked);
                let shader = bodies.attach(self.shader("stars"));
                pass.clear(&self.canvas);
                pass.each(&shader.kernel("splat")?, bodies.count, &());
                self.spread_glow(&mut pass, &shader)?;
                if look.overlay {
                    pass.each(&shader.kernel("draw_nodes")?, bodies.nodes(), &bodies.nodes());
                }
                shader
            }
            Picture::Spheres(spheres) => self.spheres(&mut pass, &mut view, spheres, camera, look)?,
            Picture::Bars { bars, column, number, count, scale, marks, passes } => {
                let flat = camera.bars(*count, pixels);
                (view.centre, view.scale) = (flat.centre.into(), flat.pixels_per_unit);
                (view.count, view.round, view.extent) = (*count, *passes, [scale[0], scale[1], *marks as f32]);
                let shader = self.shader("bars").define("number", number.name()).bind("values", bars);
                let shader = shader.bind("queries", &column.queries).bind("marks", &column.results);
                pass.run(&shader.kernel("summarise")?, self.size.x, &());
                shader
            }
            Picture::Network(Nodes { vertices, layout, legend }) => {
                let flat = camera.network(pixels);
                (view.centre, view.scale) = (flat.centre.into(), flat.pixels_per_unit);
                (view.count, view.edges) = (legend.count(), (layout.edges.bytes() / 8) as u32);
                let styles = self.styles.take().filter(|styles| styles.bytes() == 16 * u64::from(view.count));
                let styles = styles.map_or_else(|| self.gpu.array::<[f32; 4]>("styles", view.count as usize), Ok)?;
                let shader =
                    self.shader("network").define("reading", legend.value_name()).define("LANES", legend.lanes());
                let shader =
                    shader.bind("places", &layout.places).bind("edges", &layout.edges).bind("values", &vertices.values);
                let shader = shader.bind("greatest", &self.greatest).bind("styles", self.styles.insert(styles));
                pass.clear(&self.canvas);
                pass.clear(&self.greatest);
                for (entry, count) in [
                    ("survey", view.count),
                    ("style", view.count),
                    ("draw_edges", view.edges),
                    ("draw_vertices", view.count),
                ] {
                    pass.each(&shader.kernel(entry)?, count, &());
                }
                shader
            }
        };
        pass.run(&shader.kernel("shade")?, self.size.x.div_ceil(8) * self.size.y.div_ceil(8), &());
        self.view.write(&self.gpu, 0, &[view])?;
        self.palette.write(&self.gpu, 0, &palette::linear(&look.palette))?;
        self.stopwatch.submit(pass);
        Ok(())
    }
}
