//! The far field on a GPU. The backends share the tree and the multipoles, and differ in two halves: a walk or rays list
//! the nodes that a tile opens, and plain code or products sum the tiles among them.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::inspection::{Met, Pulled};
use super::tree::{CURVE_BITS, GROUP, Node, SHELL, Shape, Tree};
use super::{Bodies, Far, Totals};
use crate::error::Result;
use crate::gpu::sort::Sorter;
use crate::gpu::tracer::{Bvh, Hits, Primitive, Ray};
use crate::gpu::{Array, Gpu, Kernel, Number, Pass, Probe, Shader, Stage, Timeline};
use crate::patterns::inspection::{Element, Inspection};
use crate::patterns::{Backend, Held, Progress, Stepper, Unit};

/// The workgroups that add up the energy.
const PARTIAL_SUMS: u32 = 256;
/// The copies of each box in the BVH, and the distance between the shards that `far/rt.wgsl` deals them into.
const LEVELS: u32 = 8;
const SPACING: f32 = 4.0;

#[derive(Clone)]
pub struct DeviceBodies {
    pub count: u32,
    /// What did the near and the far half of the last step.
    pub halves: [Backend; 2],
    positions: Array,
    velocities: Array,
    pulls: Array,
    order: Array,
    nodes: Array,
}

impl DeviceBodies {
    pub(super) fn upload(gpu: &Gpu, bodies: &Bodies) -> Result<Self> {
        let count = bodies.positions.len();
        let resident = Self {
            count: count as u32,
            halves: [Backend::Cpu; 2],
            positions: gpu.array_of("positions", &bodies.positions)?,
            velocities: gpu.array_of("velocities", &bodies.velocities)?,
            pulls: gpu.array::<[f32; 4]>("pulls", count)?,
            order: gpu.array::<u32>("order", count)?,
            nodes: gpu.array::<Node>("tree", Shape::of(count as u32).nodes() as usize)?,
        };
        resident.order.write(gpu, 0, &bodies.tree.order)?;
        resident.nodes.write(gpu, 0, &bodies.tree.nodes)?;
        Ok(resident)
    }

    pub(super) fn download(&self, gpu: &Gpu) -> Result<Bodies> {
        let bodies = Bodies::new(self.positions.read(gpu)?, self.velocities.read(gpu)?);
        Ok(Bodies { pulls: self.pulls.read(gpu)?, ..bodies })
    }

    pub fn nodes(&self) -> u32 {
        Shape::of(self.count).nodes()
    }

    /// Lets a shader that includes `patterns/far/tree.wgsl` reach these bodies and their tree.
    pub fn attach(&self, shader: Shader) -> Shader {
        let shader = shader.define("GROUP", GROUP).define("FIRST_TILE", Shape::of(self.count).first_tile);
        let shader = shader.bind("positions", &self.positions).bind("velocities", &self.velocities);
        shader.bind("pulls", &self.pulls).bind("order", &self.order).bind("tree", &self.nodes)
    }
}

/// `World` in WGSL.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct World {
    count: u32,
    tiles: u32,
    gravity: f32,
    softening: f32,
    opening: f32,
}

#[cfg(test)]
crate::gpu::shared::shared!(world_matches_wgsl: World as World in "patterns/far/tree" {
    count, tiles, gravity, softening, opening
});

/// `Job` in `build.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Job {
    dt: f32,
    first: u32,
    end: u32,
}

#[cfg(test)]
crate::gpu::shared::shared!(job_matches_wgsl: Job as Job in "patterns/far/build" { dt, first, end });

/// Everything between two positions and their forces, in order.
struct Kernels {
    drift: Kernel,
    sorter: Sorter,
    rekey: Kernel,
    gather: Kernel,
    tiles: Kernel,
    branches: Kernel,
    rays: Option<(Bvh, Kernel)>,
    select: Kernel,
    multipoles: Kernel,
    near: Kernel,
}

pub struct Device {
    gpu: Gpu,
    far: Far,
    bodies: DeviceBodies,
    kernels: Kernels,
    energy: (Kernel, Array),
    timeline: Timeline,
}

impl Kernels {
    fn build(&self, pass: &mut Pass, count: u32, dt: f32) {
        let shape = Shape::of(count);
        pass.each(&self.drift, count, &Job { dt, first: 0, end: 0 });
        self.sorter.sort(pass, count, 32);
        pass.each(&self.rekey, count, &());
        self.sorter.sort(pass, count, 3 * CURVE_BITS - 32);
        pass.each(&self.gather, shape.tiles * GROUP as u32, &());
        pass.each(&self.tiles, shape.tiles, &());
        for level in shape.levels() {
            pass.each(&self.branches, level.len() as u32, &Job { dt, first: level.start, end: level.end });
        }
    }

    /// A step of no time only brings the forces up to date.
    fn step(&self, pass: &mut Pass, count: u32, dt: f32) {
        let shape = Shape::of(count);
        self.build(pass, count, dt);
        if let Some((bvh, emit)) = &self.rays {
            let boxes = LEVELS * shape.nodes();
            let corner = Vec3::splat(-SPACING / 2.0);
            pass.each(emit, boxes, &boxes);
            bvh.build(pass, boxes, [corner, corner + SPACING * Vec3::new(GROUP as f32, LEVELS as f32, 1.0)]);
        }
        pass.run(&self.select, shape.tiles, &());
        pass.run(&self.multipoles, shape.tiles, &());
        pass.run(&self.near, shape.tiles, &dt);
    }
}

impl Device {
    pub fn new(gpu: &Gpu, far: Far, unit: Unit, bodies: DeviceBodies) -> Result<Self> {
        let Far { count, gravity, softening, opening, .. } = far;
        let shape = Shape::of(count);
        let places = (count as usize).next_multiple_of(GROUP);
        let world = World { count, tiles: shape.tiles, gravity, softening, opening };
        let keys = gpu.array::<u32>("keys", places)?;
        let partials = [[0f32; 2]; PARTIAL_SUMS as usize];
        let partials = gpu.table("energies", &partials)?;
        let shader = bodies
            .attach(gpu.shader("patterns/far/build"))
            .sliced()
            .trusted()
            .define("PARTIAL_SUMS", PARTIAL_SUMS)
            .define("CURVE_BITS", CURVE_BITS)
            .define("DIMENSIONS", 3)
            .define("SHELL", SHELL)
            .define("LIST", far.list)
            .bind("world", &gpu.uniform("world", &world)?)
            .bind("keys", &keys)
            .bind("high_keys", &gpu.array::<u32>("high keys", places)?)
            .bind("sorted", &gpu.array::<[f32; 4]>("sorted bodies", places)?)
            .bind("far_sums", &gpu.array::<[f32; 4]>("far sums", places)?)
            .bind("lists", &gpu.array::<u32>("opened nodes", shape.tiles as usize * far.list as usize)?)
            .bind("lengths", &gpu.array::<[u32; 2]>("list lengths", shape.tiles as usize)?)
            .bind("partials", &partials);
        let of = |name: &str| shader.clone().of(&format!("patterns/far/{name}"));
        let sorting = of("build").stage(Stage::Sort);
        let building = of("build").stage(Stage::Build);
        let (rays, select) = match unit.tracer() {
            Some(tracer) => {
                let bvh = Bvh::new(gpu, tracer, Primitive::Box, LEVELS * shape.nodes())?;
                let caster = bvh.attach(of("rt")).define("LEVELS", LEVELS).define("SPACING", SPACING);
                let emit = caster.clone().stage(Stage::Build).kernel("emit")?;
                (Some((bvh, emit)), caster)
            }
            None => (None, of("walk").stage(Stage::Search)),
        };
        let near = if unit.multiplies() { of("products").with_matrices()?.0 } else { of("pairs") };
        let kernels = Kernels {
            drift: sorting.kernel("drift")?,
            sorter: Sorter::over(gpu, Number::U32, &keys, Some(&bodies.order), false)?,
            rekey: sorting.kernel("rekey")?,
            gather: sorting.kernel("gather")?,
            tiles: building.kernel("tiles")?,
            branches: building.kernel("branches")?,
            rays,
            select: select.kernel("select_nodes")?,
            multipoles: of("multipoles").stage(Stage::Far).kernel("sum_multipoles")?,
            near: near.kernel("sum_tiles")?,
        };
        let mut timeline = Timeline::new(gpu);
        timeline.run(|pass| {
            // Keys are made within the last tree's root, so there must be one.
            kernels.build(pass, count, 0.0);
            kernels.step(pass, count, 0.0);
        })?;
        let bodies = DeviceBodies { halves: unit.halves(), ..bodies };
        let energy = of("energy").kernel("add_up")?;
        Ok(Self { gpu: gpu.clone(), far, bodies, kernels, energy: (energy, partials), timeline })
    }
}

/// The rays of a body's tile. The twin of `select_nodes` in `rt.wgsl`.
fn cast(gpu: &Gpu, bvh: &Bvh, pulled: &Pulled) -> Result<Met> {
    let root = &pulled.tree.nodes[0];
    let squeezed = |point: Vec3| {
        (point - root.centre) / ((point - root.centre).abs() + 0.5 * root.trace.sqrt() + pulled.far.softening)
    };
    let members = pulled.own_tile().into_iter().map(|body| squeezed(body.truncate()));
    let low = members.clone().fold(Vec3::MAX, Vec3::min);
    let reach = 0.5 * (members.fold(Vec3::MIN, Vec3::max) - low);
    let level = (-reach.max_element().max(1e-9).log2() - 1e-3).clamp(0.0, LEVELS as f32 - 1.0).floor();
    let rays = (0..GROUP).map(|shard| Ray::at(SPACING * Vec3::new(shard as f32, level, 0.0) + low + reach));
    let walk = bvh.walk(gpu, &Vec::from_iter(rays), Hits::All)?;
    let nodes = walk.met.iter().map(|met| (met.primitive / LEVELS) as usize).filter(|&node| node > 0);
    Ok(Met { nodes: nodes.collect(), boxes_visited: walk.nodes.map(|nodes| nodes.tested) })
}

impl Stepper<Far> for Device {
    fn advance(&mut self, steps: u64, probe: &Probe) -> Result<Progress> {
        self.timeline.start_clock(probe);
        self.timeline.run(|pass| (0..steps).for_each(|_| self.kernels.step(pass, self.far.count, self.far.dt)))?;
        Ok(Progress::of(steps, self.timeline.stop_clock()))
    }

    fn totals(&mut self) -> Result<Totals> {
        let (kernel, partials) = &self.energy;
        let partials = self.timeline.run_and_read::<[f32; 2]>(partials, |pass| pass.run(kernel, PARTIAL_SUMS, &()))?;
        let [kinetic, potential] = [0, 1].map(|kind| partials.iter().map(|partial| f64::from(partial[kind])).sum());
        Ok(Totals { kinetic, potential })
    }

    fn inspect(&mut self, far: &Far, asked: Option<Element>) -> Result<Inspection> {
        let gpu = &self.gpu;
        let tree = Tree { order: self.bodies.order.read(gpu)?, nodes: self.bodies.nodes.read(gpu)? };
        let positions = self.bodies.positions.read(gpu)?;
        let pulled = Pulled::new(far, &tree, &positions, asked);
        let met = self.kernels.rays.as_ref().map(|(bvh, _)| cast(gpu, bvh, &pulled)).transpose()?;
        Ok(pulled.inspection(self.bodies.halves, met))
    }

    fn export(&mut self) -> Result<Held<Far>> {
        Ok(Held::Device(self.bodies.clone()))
    }
}
