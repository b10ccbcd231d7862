//! The coupled pattern on a GPU: one of the stencil's two kernels, and sight by the grid or by rays.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

use super::{Beams, CELL_HEIGHT, Change, Coupled, Edit, MOST_LAMPS, Mover, Totals, World};
use crate::error::Result;
use crate::gpu::{Array, Gpu, Pass, Shader, Tracer};
use crate::patterns::sight::{self, Landscape};
use crate::patterns::stencil::{self, Both, DeviceCells, Launch, Stencil};
use crate::patterns::{Backend, Held, Pattern, Progress, Stepper, Unit};

/// The side of the block of cells that one workgroup lights.
const BLOCK: u32 = 8;

#[derive(Clone)]
pub struct DeviceWorld {
    pub cells: DeviceCells,
    pub landscape: Arc<Landscape>,
    /// What did the lattice and the free space in the last step.
    pub halves: [Backend; 2],
    movers: Array,
    clock: [u32; 2],
}

impl DeviceWorld {
    pub(super) fn upload(gpu: &Gpu, stencil: &Stencil, world: &World) -> Result<Self> {
        Ok(Self {
            cells: stencil.upload(gpu, &world.cells)?,
            landscape: world.landscape.clone(),
            halves: [Backend::Cpu; 2],
            movers: gpu.array_of("movers", &world.movers)?,
            clock: world.clock,
        })
    }

    pub(super) fn download(&self, gpu: &Gpu) -> Result<World> {
        let (cells, movers) = (Stencil::download(gpu, &self.cells)?, self.movers.read(gpu)?);
        Ok(World { cells, movers, landscape: self.landscape.clone(), clock: self.clock })
    }

    pub fn count(&self) -> u32 {
        (self.movers.bytes() / size_of::<Mover>() as u64) as u32
    }

    /// Lets a shader that includes `patterns/coupled/world.wgsl` reach the cells and the movers.
    pub fn attach(&self, shader: Shader) -> Shader {
        self.cells.attach(shader).bind("movers", &self.movers)
    }
}

/// `Setting` in WGSL.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Setting {
    count: u32,
    sky: f32,
    reach: f32,
    power: f32,
}

/// The kernels that look through one landscape. Those that write cells take the side that was written last.
struct Sighted {
    advance: Both,
    mark: Both,
    /// And its workgroups.
    shine: Option<(Both, u32)>,
}

pub struct Device {
    pattern: Coupled,
    tracer: Option<Tracer>,
    world: DeviceWorld,
    field: stencil::Device,
    sweep: Launch,
    sighted: Sighted,
}

impl Sighted {
    fn new(pattern: &Coupled, tracer: Option<Tracer>, world: &DeviceWorld, field: &stencil::Device) -> Result<Self> {
        let (gpu, Beams { reach, power }) = (&field.gpu, pattern.beams.unwrap_or(Beams { reach: 0.0, power: 0.0 }));
        let sky = pattern.sky(&world.landscape);
        let setting = Setting { count: world.count(), sky, reach, power };
        let plain =
            world.attach(gpu.shader("patterns/coupled/marks")).bind("setting", &gpu.uniform("setting", &setting)?);
        let sighted = sight::attach(plain.clone().sliced(), &world.landscape, pattern.wall_height, tracer)?;
        let movers = sighted.clone().of("patterns/coupled/movers").define("rule", pattern.rule.wgsl());
        let beams = sighted.of("patterns/coupled/beams").define("CELL_HEIGHT", CELL_HEIGHT);
        let beams = beams.define("BLOCK", BLOCK).define("MOST_LAMPS", MOST_LAMPS);
        let blocks: u32 = pattern.stencil.size.iter().map(|side| side.div_ceil(BLOCK)).product();
        Ok(Self {
            advance: field
                .both(&movers.bind("motion", &gpu.uniform("motion", &pattern.rule.parameters())?), "advance")?,
            mark: field.both(&plain, "mark")?,
            shine: pattern.beams.map(|_| field.both(&beams, "shine")).transpose()?.map(|shine| (shine, blocks)),
        })
    }

    fn shine(&self, pass: &mut Pass, side: usize) {
        self.shine.iter().for_each(|(kernels, blocks)| pass.run(&kernels[side ^ 1], *blocks, &()));
    }
}

impl Device {
    pub fn new(gpu: &Gpu, pattern: &Coupled, unit: Unit, world: DeviceWorld) -> Result<Self> {
        let mut field = stencil::Device::new(gpu, &pattern.stencil, world.cells.clone())?;
        let (sweep, tracer) = (stencil::whole_field(&field, unit.multiplies())?, unit.tracer());
        let sighted = Sighted::new(pattern, tracer, &world, &field)?;
        field.timeline.run(|pass| sighted.shine(pass, field.side))?;
        let world = DeviceWorld { halves: unit.halves(), ..world };
        Ok(Self { pattern: pattern.clone(), tracer, world, field, sweep, sighted })
    }
}

impl Stepper<Coupled> for Device {
    fn advance(&mut self, steps: u64) -> Result<Progress> {
        let Self { world, field, sweep, sighted, .. } = self;
        field.timeline.start_clock();
        field.timeline.run(|pass| {
            for _ in 0..steps {
                pass.each(&sighted.advance[field.side], world.count(), &world.clock);
                pass.each(&sighted.mark[field.side ^ 1], world.count(), &());
                sighted.shine(pass, field.side);
                sweep.record(pass, &field.halo, &mut field.side);
                world.clock[1] = world.clock[1].wrapping_add(1);
            }
        })?;
        Ok(Progress::of(steps, field.timeline.stop_clock()))
    }

    fn totals(&mut self) -> Result<Totals> {
        Ok(Totals::of(self.field.totals()?, &self.world.movers.read(&self.field.gpu)?))
    }

    fn export(&mut self) -> Result<Held<Coupled>> {
        Ok(Held::Device(DeviceWorld { cells: self.field.cells(), ..self.world.clone() }))
    }

    fn edit(&mut self, edit: &Edit) -> Result<()> {
        let Self { pattern, tracer, world, field, sighted, .. } = self;
        match edit.change {
            Some(change @ Change::Carry { .. }) => {
                let mut movers = world.movers.read(&field.gpu)?;
                change.apply(&mut world.landscape, &mut movers)?;
                world.movers.write(&field.gpu, 0, &movers)?;
            }
            Some(change) => {
                let mut changed = world.clone();
                change.apply(&mut changed.landscape, &mut [])?;
                if changed.landscape != world.landscape {
                    (*sighted, *world) = (Sighted::new(pattern, *tracer, &changed, field)?, changed);
                }
            }
            None => {}
        }
        field.timeline.run(|pass| sighted.shine(pass, field.side))?;
        field.stamp(&edit.stamp)
    }
}
