//! What the GPU backends of the neighbours pattern share: sorting, the lists, forces and integration.
//!
//! Steps are queued blind. One that carries a particle past its leash raises a flag that turns the steps behind it
//! into no-ops; the host then searches again and goes on from the last step that counted.

use bytemuck::{Pod, Zeroable};

use super::grid::Grid;
use super::{Neighbours, PairRule, Totals, blown_up};
use crate::error::Result;
use crate::gpu::sort::Sorter;
use crate::gpu::{Array, Gpu, Kernel, Number, Pass, Shader, Timeline};
use crate::patterns::{Held, Progress, Stepper};

const THREADS: u32 = 128;
/// Lists are interleaved in groups of this many particles.
const GROUP: u32 = 32;

/// The canonical state in GPU memory.
#[derive(Clone)]
pub struct DeviceParticles {
    pub positions: Array,
    pub velocities: Array,
    pub count: u32,
    pub size: [f32; 3],
}

/// One backend's way to fill the lists from the sorted particles.
pub trait Search: Send {
    /// `shader` gives the shader of that name with the particles, cells and lists bound.
    fn kernels(&self, shader: &dyn Fn(&str) -> Shader) -> Result<Vec<Kernel>>;
    fn record(&self, pass: &mut Pass, kernels: &[Kernel], count: u32, grid: Grid);
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct World {
    size: [f32; 3],
    count: u32,
    cells: [u32; 3],
    capacity: u32,
    rule: [f32; 4],
    cutoff: f32,
    reach: f32,
    leash: f32,
    dt: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Status {
    /// The first step of this submission that must not run.
    stale_at: u32,
    /// The longest list, if any is too long.
    overflow: u32,
    blown: u32,
    padding: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Job {
    step: u32,
    /// The time over which the force acts on the stored velocity.
    kick: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Sums {
    terms: [f32; 3],
    neighbours: u32,
}

/// The kernels, which are bound to lists of one capacity. Pairs have one kernel for each copy of the positions.
struct Kernels {
    locate: [Kernel; 2],
    gather: [Kernel; 2],
    settle: Kernel,
    index_cells: Kernel,
    search: Vec<Kernel>,
    step: [Kernel; 2],
    measure: [Kernel; 2],
}

/// Everything that outlives a change of capacity.
struct Store {
    gpu: Gpu,
    world: World,
    rule: &'static str,
    grid: Grid,
    positions: [Array; 2],
    arrays: Vec<(&'static str, Array)>,
    status: Array,
    sums: Array,
    sorter: Sorter,
    search: Box<dyn Search>,
}

pub struct Device {
    store: Store,
    /// `None` only if the lists could not grow.
    kernels: Option<Kernels>,
    canonical: DeviceParticles,
    timeline: Timeline,
    side: usize,
    kick_owed: bool,
    stale: bool,
    /// Steps since the last search, and how many the one before it lasted.
    age: u32,
    lifetime: u32,
}

impl Store {
    fn shader(&self, name: &str, side: usize, world: &Array, lists: &Array) -> Shader {
        let shader = self.gpu.shader(&format!("patterns/neighbours/{name}"));
        let shader = self.arrays.iter().fold(shader, |shader, (name, array)| shader.bind(name, array));
        shader
            .define("GROUP", GROUP)
            .define("NARROW", self.grid.cells.min_element() < 3)
            .define("rule", self.rule)
            .bind("world", world)
            .bind("lists", lists)
            .bind("positions", &self.positions[side])
            .bind("next", &self.positions[1 - side])
    }

    fn kernels(&self) -> Result<Kernels> {
        let World { count, capacity, .. } = self.world;
        let world = self.gpu.uniform("world", &self.world)?;
        let lists =
            self.gpu.array::<u32>("neighbour lists", count.next_multiple_of(GROUP) as usize * capacity as usize)?;
        let kernel =
            |name, entry, side| self.shader(name, side, &world, &lists).define("THREADS", THREADS).kernel(entry);
        let both = |name, entry| -> Result<_> { Ok([kernel(name, entry, 0)?, kernel(name, entry, 1)?]) };
        Ok(Kernels {
            locate: both("sort", "locate")?,
            gather: both("sort", "gather")?,
            settle: kernel("sort", "settle", 1)?,
            index_cells: kernel("sort", "index_cells", 0)?,
            search: self.search.kernels(&|name| self.shader(name, 0, &world, &lists))?,
            step: both("forces", "take_step")?,
            measure: both("forces", "measure")?,
        })
    }

    /// Sorts the particles into the first copy of the positions, and fills the lists.
    fn record_search(&self, pass: &mut Pass, kernels: &Kernels, side: usize) {
        let (count, cells) = (self.world.count, self.grid.len());
        pass.each(&kernels.locate[side], count, &());
        self.sorter.sort(pass, count, u32::BITS - (cells - 1).leading_zeros());
        pass.each(&kernels.gather[side], count, &());
        pass.each(&kernels.settle, count, &());
        pass.each(&kernels.index_cells, cells + 1, &());
        self.search.record(pass, &kernels.search, count, self.grid);
    }
}

impl Device {
    pub fn new<R: PairRule>(
        gpu: &Gpu,
        pattern: &Neighbours<R>,
        search: Box<dyn Search>,
        canonical: DeviceParticles,
    ) -> Result<Self> {
        let (count, reach) = (pattern.count, pattern.reach());
        let grid = Grid::new(pattern.size, reach, count);
        let expected = 4.19 * count as f32 * pattern.size.iter().map(|side| reach / side).product::<f32>();
        let world = World {
            size: pattern.size,
            count,
            cells: grid.cells.to_array(),
            capacity: capacity_for(expected as u32),
            rule: pattern.rule.parameters(),
            cutoff: pattern.cutoff,
            reach,
            leash: pattern.leash(),
            dt: pattern.dt,
        };
        let vectors = |name| gpu.array::<[f32; 4]>(name, count as usize);
        let numbers = |name| gpu.array::<u32>(name, count as usize);
        let (positions, velocities) = ([vectors("positions")?, vectors("positions")?], vectors("velocities")?);
        let (homes, order) = (numbers("homes")?, numbers("order")?);
        let sorter = Sorter::over(gpu, Number::U32, &homes, Some(&order), false)?;
        let status = gpu.table("status", &[Status::zeroed()])?;
        let sums = gpu.table("sums", &vec![Sums::zeroed(); count.div_ceil(THREADS) as usize])?;
        let mut timeline = Timeline::new(gpu);
        timeline.run(|pass| {
            pass.copy(&canonical.positions, &positions[0]);
            pass.copy(&canonical.velocities, &velocities);
        })?;
        let arrays = vec![
            ("velocities", velocities),
            ("ids", gpu.array_of("ids", &(0..count).collect::<Vec<_>>())?),
            ("anchors", vectors("anchors")?),
            ("sorted_velocities", vectors("sorted velocities")?),
            ("lengths", numbers("list lengths")?),
            ("cell_starts", gpu.array::<u32>("cell starts", grid.len() as usize + 1)?),
            ("homes", homes),
            ("order", order),
            ("positions_by_id", canonical.positions.clone()),
            ("velocities_by_id", canonical.velocities.clone()),
            ("status", status.clone()),
            ("sums", sums.clone()),
        ];
        let store =
            Store { gpu: gpu.clone(), world, rule: R::WGSL, grid, positions, arrays, status, sums, sorter, search };
        let kernels = Some(store.kernels()?);
        let mut device =
            Self { store, kernels, canonical, timeline, side: 0, kick_owed: false, stale: true, age: 0, lifetime: 8 };
        device.submit(0)?;
        Ok(device)
    }

    /// Searches if that is due, then tries `steps` steps. Returns how many counted.
    fn submit(&mut self, steps: u32) -> Result<u32> {
        loop {
            let kernels = match &self.kernels {
                Some(kernels) => kernels,
                None => self.kernels.insert(self.store.kernels()?),
            };
            let (store, dt) = (&self.store, self.store.world.dt);
            store.status.write(&store.gpu, 0, &[Status { stale_at: u32::MAX, ..Status::zeroed() }])?;
            let status = self.timeline.run_and_read::<Status>(&store.status, |pass| {
                if self.stale {
                    store.record_search(pass, kernels, self.side);
                    (self.side, self.age) = (0, 0);
                }
                for step in 0..steps {
                    let kick = if self.kick_owed || step > 0 { dt } else { 0.5 * dt };
                    pass.each(&kernels.step[(self.side + step as usize) % 2], store.world.count, &Job { step, kick });
                }
            })?[0];
            if status.overflow > 0 {
                self.store.world.capacity = capacity_for(status.overflow);
                self.kernels = None;
                continue;
            }
            let done = steps.min(status.stale_at);
            self.side = (self.side + done as usize) % 2;
            self.kick_owed |= done > 0;
            self.age = self.age.saturating_add(done);
            self.stale = status.stale_at != u32::MAX;
            if self.stale {
                self.lifetime = self.age;
            }
            return if status.blown > 0 { Err(blown_up()) } else { Ok(done) };
        }
    }

    /// Brings the canonical arrays up to date, and returns the sums of each workgroup.
    fn measure(&mut self) -> Result<Vec<Sums>> {
        if self.stale {
            self.submit(0)?;
        }
        let kernel = &self.kernels.as_ref().expect("the lists are fresh").measure[self.side];
        let job = Job { step: 0, kick: if self.kick_owed { 0.5 * self.store.world.dt } else { 0.0 } };
        self.timeline.run_and_read(&self.store.sums, |pass| pass.each(kernel, self.store.world.count, &job))
    }
}

/// Room for lists of about this length, in whole vectors of four.
fn capacity_for(length: u32) -> u32 {
    (length + length / 4 + 8).next_multiple_of(4)
}

impl<R: PairRule> Stepper<Neighbours<R>> for Device {
    fn advance(&mut self, steps: u64) -> Result<Progress> {
        self.timeline.take_busy();
        let mut left = steps;
        while left > 0 {
            // A step or two past the expected end of the lists: a no-op is cheaper than a round trip.
            let age = if self.stale { 0 } else { self.age };
            let hoped = (self.lifetime.saturating_sub(age) + 2).max(age / 2).min(1024);
            left -= u64::from(self.submit(left.min(hoped.into()) as u32)?);
        }
        Ok(Progress::of(steps, self.timeline.take_busy()))
    }

    fn totals(&mut self) -> Result<Totals> {
        Ok(Totals::from_sums(self.measure()?.iter().map(|sums| (sums.neighbours.into(), sums.terms.map(f64::from)))))
    }

    fn export(&mut self) -> Result<Held<Neighbours<R>>> {
        self.measure()?;
        Ok(Held::Device(self.canonical.clone()))
    }
}

#[cfg(test)]
impl Device {
    /// The length of each particle's list, by id.
    pub fn list_lengths(&self) -> Vec<u32> {
        let read =
            |wanted| self.store.arrays.iter().find(|(name, _)| *name == wanted).unwrap().1.read::<u32>(&self.store.gpu);
        let mut lengths: Vec<_> = read("ids").unwrap().into_iter().zip(read("lengths").unwrap()).collect();
        lengths.sort_unstable();
        lengths.into_iter().map(|(_, length)| length).collect()
    }
}
