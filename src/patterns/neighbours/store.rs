//! The arrays and kernels that the GPU backends of the neighbours pattern share.

use bytemuck::{Pod, Zeroable};
use glam::{UVec3, Vec3, Vec4};

use super::device::{MakeMotion, Motion};
use super::inspection::{Searched, Seeker, Sorted};
use super::skin::Skin;
use super::space::most_cells;
use super::state::{MOST_CHOSEN, Sums};
use super::{
    BINS, Boundary, DeviceParticles, MOST_ENTRIES, Neighbours, PairRule, Reach, Structure, Tilt, rule, too_crowded,
};
use crate::error::{Error, Result};
use crate::gpu::sort::Sorter;
use crate::gpu::{Array, Gpu, Kernel, Number, Pass, Shader, Stage, tuned};

/// Lists are interleaved in groups of this many particles, and so many make a tile.
pub const GROUP: u32 = 32;
/// The runs of neighbours that a search holds back before it writes them: for a list up to this capacity, and for a longer one
/// or one that is scattered along a curve.
const LONG_LIST: u32 = 256;
const RUNS: [u32; 2] = [24, 80];

/// One backend's way to fill the lists from the sorted particles.
pub trait Search: Send {
    /// Whether it wants the particles along Hilbert's curve, rather than by cell.
    fn follows_curve(&self) -> bool {
        false
    }

    /// Whether it tests fewer candidates for long lists if rows of cells are half as wide as the reach.
    fn gains_by_fine_cells(&self) -> bool {
        false
    }

    /// `shader` gives the shader of that name with the particles, cells and lists bound.
    fn kernels(&self, shader: &dyn Fn(&str) -> Shader) -> Result<Vec<Kernel>>;
    fn record(&self, pass: &mut Pass, kernels: &[Kernel], count: u32);
    fn structure(&self, world: &World, anchors: &Array) -> Structure;
    fn follow(&self, gpu: &Gpu, world: &World, seeker: &Seeker) -> Result<Searched>;
}

/// `World` in WGSL, where the fields are described.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct World {
    size: Vec3,
    pub count: u32,
    pub span: Vec3,
    pub capacity: u32,
    pub cells: UVec3,
    pub reach: f32,
    period: Vec3,
    leash: f32,
    inverse_period: Vec3,
    margin: f32,
    walls: Vec3,
    cutoff: f32,
    largest_radius: f32,
    slack: f32,
    everywhere: f32,
    longest_stride: f32,
    pub dt: f32,
    seed: u32,
    bath: [f32; 2],
    turn_period: u32,
    after_turn_period: [u32; 3],
    tilt: Tilt,
    padding: u32,
}

#[cfg(test)]
crate::gpu::shared::shared!(world_matches_wgsl: World as World in "patterns/neighbours/world" {
    size, count, span, capacity, cells, reach, period, leash, inverse_period, margin, walls, cutoff, largest_radius,
    slack, everywhere, longest_stride, dt, seed, bath, turn_period, tilt
});

/// `Status` in WGSL, where the fields are described.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Status {
    pub stale_at: u32,
    pub overflow: u32,
    pub blown: u32,
    pub side: u32,
    pub done: u32,
    pub last_cycle: u32,
    pub expired: u32,
    pub expiries: u32,
    pub halted: u32,
}

#[cfg(test)]
crate::gpu::shared::shared!(status_matches_wgsl: Status as Status in "patterns/neighbours/world" {
    stale_at, overflow, blown, side, done, last_cycle, expired, expiries, halted
});

/// The kernels, which are bound to lists of one capacity. Pairs have one kernel for each copy of the particles.
pub struct Kernels {
    locate: Kernel,
    gather: Kernel,
    index: Kernel,
    search: Vec<Kernel>,
    strike: Option<Kernel>,
    pub turn: Kernel,
    pub motion: Box<dyn Motion>,
    pub measure: [Kernel; 2],
}

/// Everything that outlives a change of capacity.
pub struct Store {
    pub gpu: Gpu,
    pub world: World,
    pub status: Array,
    pub sums: Array,
    pub histogram: Array,
    uniform: Array,
    /// Positions and velocities, twice.
    pub sides: [[Array; 2]; 2],
    ids: Array,
    anchors: Array,
    sorter: Sorter,
    search: Box<dyn Search>,
    excludes: bool,
    /// With everything above bound.
    base: Shader,
}

impl Store {
    pub fn new<R: PairRule>(
        gpu: &Gpu,
        pattern: &Neighbours<R>,
        skin: &Skin,
        search: Box<dyn Search>,
        canonical: &DeviceParticles,
    ) -> Result<Self> {
        let count = pattern.count;
        let space = &pattern.space;
        let fold = &skin.fold;
        let [period, inverse_period] = space.periods();
        let threads = tuned("particle_threads", 128);
        let shares = (pattern.reach.typical() + skin.width) / fold.span;
        let expected = count as f32
            * if space.dimensions == 2 {
                std::f32::consts::PI * shares.x * shares.y
            } else {
                4.2 * shares.element_product()
            };
        let nearest = if let Reach::Nearest { k, .. } = pattern.reach { k } else { 0 };
        let world = World {
            size: space.size,
            count,
            span: fold.span,
            capacity: if nearest > 0 {
                nearest.next_multiple_of(4)
            } else {
                capacity_for(((1.15 * expected) as u32).min(count))
            },
            period,
            inverse_period,
            walls: space.is(Boundary::Walls).into(),
            cutoff: pattern.reach.cutoff(),
            turn_period: pattern.rule.turn_period(),
            largest_radius: pattern.reach.largest_radius(),
            slack: fold.slack(),
            everywhere: fold.everywhere(),
            longest_stride: pattern.longest_stride(),
            dt: pattern.dt,
            seed: pattern.thermostat.map_or(0, |bath| bath.seed),
            bath: pattern.bath(),
            tilt: space.tilt,
            ..World::zeroed()
        };
        let vectors = |name| gpu.array::<[f32; 4]>(name, count as usize);
        let numbers = |name| gpu.array::<u32>(name, count as usize);
        let side = || -> Result<_> { Ok([vectors("positions")?, vectors("velocities")?]) };
        let homes = numbers("homes")?;
        let order = numbers("order")?;
        let ids = gpu.array_of("ids", &(0..count).collect::<Vec<_>>())?;
        let anchors = vectors("anchors")?;
        let uniform = gpu.uniform("world", &world)?;
        let status = gpu.table("status", &[Status::zeroed()])?;
        let sums = gpu.table("sums", &vec![Sums::zeroed(); count.div_ceil(threads) as usize])?;
        let histogram = gpu.table("histogram", &[0u32; BINS])?;
        let cells = if search.follows_curve() { 0 } else { most_cells(count) };
        let mut base = gpu
            .shader("")
            .define("THREADS", threads)
            .define("GROUP", GROUP)
            .define("BINS", BINS)
            .define("MOST_CHOSEN", MOST_CHOSEN)
            .define("DIMENSIONS", space.dimensions)
            .define("NEAREST", nearest)
            .define("radii", R::SIZED)
            .define("tilted", !space.tilt.is_none())
            .define("excludes", pattern.exclusions.is_some())
            .define("narrow", fold.narrow)
            .define("curve", search.follows_curve())
            .define("conservative", R::CONSERVATIVE)
            .with_formulas(&[&rule::interaction(&pattern.rule), &rule::steering(&pattern.rule)])?
            .bind("rule_table", &gpu.table("rule", pattern.rule.table())?)
            .bind("world", &uniform)
            .bind("status", &status)
            .bind("ids", &ids)
            .bind("anchors", &anchors)
            .bind("lengths", &numbers("list lengths")?)
            .bind("cell_starts", &gpu.array::<u32>("cell starts", cells as usize + 1)?)
            .bind("homes", &homes)
            .bind("order", &order)
            .bind("positions_by_id", &canonical.positions)
            .bind("velocities_by_id", &canonical.velocities)
            .bind("census", &canonical.census)
            .bind("chosen", &canonical.chosen)
            .bind("histogram", &histogram)
            .bind("sums", &sums);
        if let Some(exclusions) = &pattern.exclusions {
            base = base
                .bind("places", &numbers("places")?)
                .bind("exclusion_starts", &gpu.array_of("exclusion starts", &exclusions.starts)?)
                .bind("excluded", &gpu.array_of("exclusions", &exclusions.partners)?);
        }
        let sorter = Sorter::over(gpu, Number::U32, &homes, Some(&order), false)?;
        let sides = [side()?, side()?];
        let mut store = Self {
            gpu: gpu.clone(),
            world,
            status,
            sums,
            histogram,
            uniform,
            sides,
            ids,
            anchors,
            sorter,
            search,
            excludes: pattern.exclusions.is_some(),
            base,
        };
        store.fit(skin)?;
        Ok(store)
    }

    /// `side` is the copy that holds the particles.
    pub fn sorted(&self, side: usize) -> Result<Sorted> {
        let vectors =
            |array: &Array| Ok::<_, Error>(array.read(&self.gpu)?.into_iter().map(Vec4::from_array).collect());
        Ok(Sorted {
            ids: self.ids.read(&self.gpu)?,
            anchors: vectors(&self.anchors)?,
            positions: vectors(&self.sides[side][0])?,
        })
    }

    pub fn follow(&self, seeker: &Seeker) -> Result<Searched> {
        self.search.follow(&self.gpu, &self.world, seeker)
    }

    fn has_long_lists(&self) -> bool {
        self.world.capacity > LONG_LIST
    }

    /// Brings the grid and the kernels' constants into line with the skin. A search must follow.
    pub fn fit(&mut self, skin: &Skin) -> Result<()> {
        let reach = skin.reach();
        let leash = 0.5 * skin.width;
        let margin = skin.margin();
        let is_fine = self.has_long_lists() && self.search.gains_by_fine_cells();
        let cells = skin.fold.cells(skin.width, self.world.count, is_fine);
        self.world = World { cells, reach, leash, margin, ..self.world };
        self.uniform.write(&self.gpu, 0, &[self.world])
    }

    pub fn shader(&self, name: &str, side: usize) -> Shader {
        let [positions, velocities] = &self.sides[side];
        let [next_positions, next_velocities] = &self.sides[1 - side];
        let shader = self.base.clone().of(name);
        let shader = shader.bind("positions", positions).bind("velocities", velocities);
        shader.bind("next_positions", next_positions).bind("next_velocities", next_velocities)
    }

    pub fn kernels(&self, make_motion: &MakeMotion) -> Result<Kernels> {
        let entries = u64::from(self.world.count.next_multiple_of(GROUP)) * u64::from(self.world.capacity);
        if entries > MOST_ENTRIES {
            return Err(too_crowded());
        }
        self.uniform.write(&self.gpu, 0, &[self.world])?;
        let lists = self.gpu.array::<[u32; 4]>("neighbour lists", entries as usize / 4)?;
        let runs = tuned("list_runs", RUNS[usize::from(self.has_long_lists() || self.search.follows_curve())]);
        let with_lists = |name: &str, side| {
            self.shader(name, side)
                .bind("lists", &lists)
                .define("RUNS", runs)
                .define("long_lists", self.has_long_lists())
                .trusted()
        };
        let shader = |name: &str, side| with_lists(&format!("patterns/neighbours/{name}"), side);
        let sort = shader("sort", 0).stage(Stage::Sort);
        Ok(Kernels {
            locate: sort.kernel("locate")?,
            gather: sort.kernel("gather")?,
            index: sort.kernel("index")?,
            turn: sort.clone().stage(Stage::Rule).kernel("turn")?,
            search: self.search.kernels(&|name| shader(name, 0).stage(Stage::Search))?,
            strike: self.excludes.then(|| shader("exclude", 0).stage(Stage::Search).kernel("strike")).transpose()?,
            motion: make_motion(&with_lists)?,
            measure: [shader("measure", 0).kernel("measure")?, shader("measure", 1).kernel("measure")?],
        })
    }

    /// Sorts the particles into the first copy, and fills the lists.
    pub fn record_search(&self, pass: &mut Pass, kernels: &Kernels) {
        let count = self.world.count;
        let cells = self.world.cells.element_product();
        let (bits, indexed) =
            if self.search.follows_curve() { (32, 0) } else { (u32::BITS - (cells - 1).leading_zeros(), cells + 1) };
        pass.each(&kernels.locate, count, &());
        self.sorter.sort(pass, count, bits);
        pass.each(&kernels.gather, count, &());
        pass.each(&kernels.index, count.max(indexed), &());
        self.search.record(pass, &kernels.search, count);
        kernels.strike.iter().for_each(|strike| pass.each(strike, count, &()));
    }

    pub fn structure(&self) -> Structure {
        self.search.structure(&self.world, &self.anchors)
    }
}

/// Room for lists of about this length, in whole vectors of four.
pub fn capacity_for(length: u32) -> u32 {
    (length + length / 8 + 4).next_multiple_of(4)
}
