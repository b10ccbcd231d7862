//! What the GPU backends of the stencil share: the two copies of the cells, the halo, and the census.

use bytemuck::{Pod, Zeroable};

use super::{Cells, Layout, Stencil};
use crate::error::Result;
use crate::gpu::{Array, Gpu, Kernel, Pass, Shader, Timeline};
use crate::patterns::{Held, Progress, Stepper};

#[derive(Clone)]
pub struct DeviceCells {
    pub(super) layout: Layout,
    current: Array,
    /// Travels with the cells, so that a switch does not need room for a third copy.
    next: Array,
    shape: Array,
}

/// `Lattice` in WGSL.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Shape {
    size: [u32; 2],
    words: u32,
    pitch: u32,
    left: u32,
    margin: u32,
    plane: u32,
    padding: u32,
}

impl DeviceCells {
    pub(super) fn upload(gpu: &Gpu, layout: Layout, cells: &Cells) -> Result<Self> {
        let Layout { size, words, pitch, left, margin, .. } = layout;
        let shape = Shape { size, words, pitch, left, margin, plane: layout.plane_len() as u32, padding: 0 };
        Ok(Self {
            layout,
            next: gpu.array::<u32>("next cells", layout.len())?,
            current: gpu.array_of("cells", &layout.pad(cells))?,
            shape: gpu.uniform("lattice", &shape)?,
        })
    }

    pub(super) fn download(&self, gpu: &Gpu) -> Result<Cells> {
        Ok(self.layout.strip(&self.current.read(gpu)?))
    }

    pub fn size(&self) -> [u32; 2] {
        self.layout.size
    }

    /// Lets a shader that includes `patterns/stencil/lattice.wgsl` read these cells.
    pub fn attach(&self, shader: Shader) -> Shader {
        let shader = shader.define("STATES", self.layout.states).define("PLANES", self.layout.planes);
        shader.bind("lattice", &self.shape).bind("cells", &self.current)
    }

    fn flipped(&self) -> Self {
        Self { current: self.next.clone(), next: self.current.clone(), ..self.clone() }
    }
}

/// One backend's way to compute the next cells.
pub trait Sweep: Send {
    fn advance(&mut self, device: &mut Device, steps: u64) -> Result<()>;
}

/// A kernel for each direction between the two copies.
pub type Both = [Kernel; 2];

pub struct Device {
    pub gpu: Gpu,
    pub stencil: Stencil,
    pub layout: Layout,
    pub timeline: Timeline,
    /// Which of `sides` is the present.
    pub side: usize,
    sides: [DeviceCells; 2],
    pub halo: Halo,
    census: Both,
    row_totals: Array,
}

/// Refreshes the halo of the copy that a sweep has written.
pub struct Halo {
    kernels: Both,
    words: u32,
}

impl Halo {
    /// Ends a step that read from `side`, and turns `side` over.
    pub fn finish_step(&self, pass: &mut Pass, side: &mut usize) {
        pass.each(&self.kernels[*side], self.words, &());
        *side ^= 1;
    }
}

impl Device {
    pub fn new(gpu: &Gpu, stencil: &Stencil, cells: DeviceCells) -> Result<Self> {
        let layout = cells.layout;
        let sides = [cells.clone(), cells.flipped()];
        let row_totals = gpu.table("row totals", &vec![[0u32; 2]; layout.rows() as usize])?;
        let halo = gpu.shader("patterns/stencil/halo").define("PERIODIC", stencil.periodic);
        let beside = 2 * layout.margin / 32 + 1;
        let words = beside * layout.rows() + 2 * layout.margin * (layout.words - 1);
        let census = gpu.shader("patterns/stencil/census").bind("row_totals", &row_totals);
        let mut device = Self {
            gpu: gpu.clone(),
            stencil: stencil.clone(),
            layout,
            timeline: Timeline::new(gpu),
            side: 0,
            halo: Halo { kernels: both(&sides, &halo, "refresh")?, words },
            census: both(&sides, &census, "count_rows")?,
            sides,
            row_totals,
        };
        device.timeline.run(|pass| device.halo.finish_step(pass, &mut 1))?;
        Ok(device)
    }

    /// The shader at `patterns/stencil/{name}.wgsl`, told of the rule.
    pub fn shader(&self, name: &str) -> Shader {
        let [birth, survival] = self.stencil.rule.with_centre();
        let shader = self.gpu.shader(&format!("patterns/stencil/{name}"));
        let shader = shader.define("RADIUS", self.stencil.weights.radius());
        shader.define("SUPPORT", self.stencil.weights.support()).define("birth", birth).define("survival", survival)
    }

    pub fn both(&self, shader: &Shader, entry: &str) -> Result<Both> {
        both(&self.sides, shader, entry)
    }

    /// For each row from the top of the halo: its non-zero cells, and the live cells in it and in its halo.
    pub fn census(&mut self) -> Result<Vec<[u32; 2]>> {
        let (kernel, rows) = (&self.census[self.side], self.layout.rows());
        self.timeline.run_and_read(&self.row_totals, |pass| pass.run(kernel, rows, &()))
    }
}

fn both(sides: &[DeviceCells; 2], shader: &Shader, entry: &str) -> Result<Both> {
    let [there, back] = sides.each_ref().map(|side| side.attach(shader.clone()).bind("next", &side.next).kernel(entry));
    Ok([there?, back?])
}

/// A sweep that is one dispatch over the whole lattice.
pub struct Dense {
    pub kernels: Both,
    pub groups: u32,
    /// The kernel's one run-time parameter: the rows of a strip, or the blocks in a row.
    pub extent: u32,
}

impl Dense {
    pub fn record(&self, pass: &mut Pass, halo: &Halo, side: &mut usize) {
        pass.run(&self.kernels[*side], self.groups, &self.extent);
        halo.finish_step(pass, side);
    }
}

impl Sweep for Dense {
    fn advance(&mut self, device: &mut Device, steps: u64) -> Result<()> {
        device.timeline.run(|pass| (0..steps).for_each(|_| self.record(pass, &device.halo, &mut device.side)))
    }
}

impl Stepper<Stencil> for (Device, Box<dyn Sweep>) {
    fn advance(&mut self, steps: u64) -> Result<Progress> {
        let (device, sweep) = self;
        device.timeline.take_busy();
        sweep.advance(device, steps)?;
        Ok(Progress::of(steps, device.timeline.take_busy()))
    }

    fn totals(&mut self) -> Result<u64> {
        Ok(self.0.census()?.iter().map(|&[population, _]| u64::from(population)).sum())
    }

    fn export(&mut self) -> Result<Held<Stencil>> {
        Ok(Held::Device(self.0.sides[self.0.side].clone()))
    }
}

/// The height of a strip: enough of them, `across` to a row, to make `wanted`, but none shorter than `shortest`.
pub fn strip_rows(height: u32, across: u32, wanted: u32, shortest: u32) -> u32 {
    height.div_ceil((wanted / across).max(1)).max(shortest)
}
