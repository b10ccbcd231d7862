//! What the GPU backends of the stencil share: the two copies of the cells, the halo, and the census.

use bytemuck::{Pod, Zeroable};

use super::sparse::Tiles;
use super::{Cells, Format, Layout, MOST_CHANNELS, Rule, Stamp, Stencil, Totals};
use crate::error::Result;
use crate::gpu::{Array, Gpu, Kernel, Pass, Probe, Shader, Timeline};
use crate::patterns::inspection::Share;
use crate::patterns::inspection::lattice::Neighbourhood;
use crate::patterns::inspection::{Buffer, Element, Inspection};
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
    halo: u32,
    plane: u32,
}

#[cfg(test)]
crate::gpu::shared::shared!(shape_matches_wgsl: Shape as Lattice in "patterns/stencil/lattice" {
    size, words, pitch, left, margin, halo, plane
});

impl DeviceCells {
    pub(super) fn upload(gpu: &Gpu, layout: Layout, cells: &Cells) -> Result<Self> {
        let Layout { size, words, pitch, left, margin, halo, .. } = layout;
        let shape = Shape { size, words, pitch, left, margin, halo, plane: layout.plane_len() as u32 };
        Ok(Self {
            layout,
            next: gpu.array::<u32>("next cells", layout.len())?,
            current: gpu.array_of("cells", &layout.pad(cells, 0))?,
            shape: gpu.uniform("lattice", &shape)?,
        })
    }

    pub(super) fn download(&self, gpu: &Gpu) -> Result<Cells> {
        Ok(self.layout.strip(&self.current.read(gpu)?))
    }

    pub fn size(&self) -> [u32; 2] {
        self.layout.size
    }

    pub fn is_field(&self) -> bool {
        matches!(self.layout.format, Format::Channels(_))
    }

    /// Lets a shader that includes `patterns/stencil/lattice.wgsl` read these cells.
    pub fn attach(&self, shader: Shader) -> Shader {
        let shader = match self.layout.format {
            Format::States(states) => shader.define("STATES", states).define("FIELD", false),
            Format::Channels(_) => shader.define("FIELD", true),
        };
        let shader = shader.define("PLANES", self.layout.format.planes()).define("CHANNELS", self.layout.sensed);
        shader.bind("lattice", &self.shape).bind("cells", &self.current)
    }

    fn flipped(&self) -> Self {
        Self { current: self.next.clone(), next: self.current.clone(), ..self.clone() }
    }
}

/// One backend's way to compute the next cells.
pub trait Sweep: Send {
    fn advance(&mut self, device: &mut Device, steps: u64) -> Result<()>;

    /// How it takes the sum of one cell.
    fn shares(&self, device: &Device, around: &Neighbourhood) -> Result<Vec<Share>>;

    /// Learns that cells were changed from outside.
    fn disturb(&mut self) {}
}

/// A kernel for each direction between the two copies.
pub type KernelPair = [Kernel; 2];

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct RowTotals {
    sums: [f32; MOST_CHANNELS],
    population: u32,
    /// The cells that a neighbourhood would notice, in the row and in its halo.
    pub sensed: u32,
}

#[cfg(test)]
crate::gpu::shared::shared!(row_totals_matches_wgsl: RowTotals as RowTotals in "patterns/stencil/census" {
    sums, population, sensed
});

pub struct Device {
    pub gpu: Gpu,
    pub stencil: Stencil,
    pub layout: Layout,
    pub timeline: Timeline,
    /// Which of `sides` is the present.
    pub side: usize,
    pub sides: [DeviceCells; 2],
    pub halo: Halo,
    census: KernelPair,
    row_totals: Array,
}

/// Refreshes the halo of the copy that a sweep has written.
pub struct Halo {
    kernels: KernelPair,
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
        let row_totals = gpu.table("row totals", &vec![RowTotals::zeroed(); layout.rows() as usize])?;
        let halo = gpu.shader("patterns/stencil/halo").define("PERIODIC", stencil.periodic);
        let words = (2 * layout.halo + 1) * layout.rows() + 2 * layout.margin * (layout.words - 1);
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

    /// The shader at `patterns/stencil/{name}.wgsl`, told of the rule, and held to `tiles` if there are any.
    pub fn shader(&self, name: &str, tiles: Option<&Tiles>) -> Result<Shader> {
        let weights = &self.stencil.weights;
        let mut shader = self.gpu.shader(&format!("patterns/stencil/{name}"));
        shader = match &self.stencil.rule {
            Rule::Counts(counts) => {
                let [birth, survival] = counts.with_centre();
                shader.define("SUPPORT", weights.support()).define("birth", birth).define("survival", survival)
            }
            Rule::Field(rule) => rule.attach(shader)?,
        };
        shader = shader.define("RADIUS", weights.radius());
        Ok(match tiles {
            Some(tiles) => tiles.attach(shader),
            None => shader,
        })
    }

    pub fn both(&self, shader: &Shader, entry: &str) -> Result<KernelPair> {
        both(&self.sides, shader, entry)
    }

    /// The totals of each row, from the top of the halo.
    pub fn census(&mut self) -> Result<Vec<RowTotals>> {
        let kernel = &self.census[self.side];
        let rows = self.layout.rows();
        self.timeline.run_and_read(&self.row_totals, |pass| pass.run(kernel, rows, &()))
    }

    /// Ends so many steps, each as `record` records it from a side, and then the census, in one round trip. The cells before
    /// them are copied to `kept`, if there is one.
    pub fn take_steps(
        &mut self,
        steps: u64,
        kept: Option<&Array>,
        record: impl Fn(&mut Pass, usize),
    ) -> Result<Vec<RowTotals>> {
        self.timeline.run_and_read(&self.row_totals, |pass| {
            kept.inspect(|kept| pass.copy(&self.sides[self.side].current, kept));
            for _ in 0..steps {
                record(pass, self.side);
                self.halo.finish_step(pass, &mut self.side);
            }
            pass.run(&self.census[self.side], self.layout.rows(), &());
        })
    }

    /// Goes back to the cells that were `kept`.
    pub fn restore(&mut self, kept: &Array) -> Result<()> {
        self.timeline.run(|pass| pass.copy(kept, &self.sides[self.side].current))
    }

    pub fn totals(&mut self) -> Result<Totals> {
        let rows = self.census()?.into_iter();
        Ok(rows.map(|row| Totals { population: row.population.into(), sums: row.sums.map(f64::from) }).sum())
    }

    pub fn cells(&self) -> DeviceCells {
        self.sides[self.side].clone()
    }

    pub fn inspect(
        &self,
        asked: Option<Element>,
        shares: impl FnOnce(&Neighbourhood) -> Result<Vec<Share>>,
    ) -> Result<Inspection> {
        let plane = self.layout.plane(Buffer::Device(&self.gpu, &self.sides[self.side].current));
        self.stencil.inspect(plane, asked, shares)
    }

    pub fn stamp(&mut self, stamp: &Stamp) -> Result<()> {
        let patches = self.layout.patches(stamp, self.stencil.periodic);
        let shader =
            self.gpu.shader("patterns/stencil/stamp").bind("patches", &self.gpu.array_of("patches", &patches)?);
        let kernel = shader.bind("cells", &self.sides[self.side].current).kernel("stamp")?;
        let count = patches.len() as u32;
        self.timeline.run(|pass| {
            pass.each(&kernel, count, &count);
            self.halo.finish_step(pass, &mut (self.side ^ 1));
        })
    }
}

fn both(sides: &[DeviceCells; 2], shader: &Shader, entry: &str) -> Result<KernelPair> {
    let [there, back] = sides.each_ref().map(|side| side.attach(shader.clone()).bind("next", &side.next).kernel(entry));
    Ok([there?, back?])
}

/// A kernel that decides the lattice, or a list of its tiles, in one dispatch.
pub struct Decider {
    pub kernels: KernelPair,
    /// Workgroups for the whole lattice, or for each tile.
    pub groups: u32,
    /// The height of a strip, for kernels that run down strips.
    pub rows: u32,
}

impl Decider {
    /// For a kernel whose workgroups each decide a block of this size.
    pub fn of_blocks(device: &Device, shader: &Shader, block: [u32; 2], tiles: Option<&Tiles>) -> Result<Self> {
        let area = if tiles.is_some() { [Tiles::SIDE; 2] } else { device.layout.size };
        let groups = area[0].div_ceil(block[0]) * area[1].div_ceil(block[1]);
        Ok(Self { kernels: device.both(shader, "sweep")?, groups, rows: block[1] })
    }

    pub fn record(&self, pass: &mut Pass, halo: &Halo, side: &mut usize) {
        pass.run(&self.kernels[*side], self.groups, &self.rows);
        halo.finish_step(pass, side);
    }
}

impl Stepper<Stencil> for (Device, Box<dyn Sweep>) {
    fn advance(&mut self, steps: u64, probe: &Probe) -> Result<Progress> {
        let (device, sweep) = self;
        device.timeline.start_clock(probe);
        sweep.advance(device, steps)?;
        Ok(Progress::of(steps, device.timeline.stop_clock()))
    }

    fn totals(&mut self) -> Result<Totals> {
        self.0.totals()
    }

    fn inspect(&mut self, _: &Stencil, asked: Option<Element>) -> Result<Inspection> {
        let (device, sweep) = self;
        device.inspect(asked, |around| sweep.shares(device, around))
    }

    fn export(&mut self) -> Result<Held<Stencil>> {
        Ok(Held::Device(self.0.cells()))
    }

    fn edit(&mut self, stamp: &Stamp) -> Result<()> {
        self.1.disturb();
        self.0.stamp(stamp)
    }
}

/// The height of a strip: enough of them, `across` to a row, to make `wanted`, but none shorter than `shortest`.
pub fn strip_rows(height: u32, across: u32, wanted: u32, shortest: u32) -> u32 {
    height.div_ceil((wanted / across).max(1)).max(shortest)
}
