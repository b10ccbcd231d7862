//! Sweeps on a GPU, with an invocation for each place. The GPU chooses each step's length, so a batch needs no readback.

use std::ops::Range;
use std::time::Duration;

use bytemuck::{Pod, Zeroable};
use glam::IVec3;

use super::run::{Batch, Engine, MOST_STEPS, Pace};
use super::scheme::OUTCOMES;
use super::state::{Clock, FASTEST_RATE, MAXIMISED, SUMMED, Survey};
use super::sweep::{Plane, Source, Store, Sweep, Tally};
use super::tensor::{Differences, Products};
use super::{DeviceGas, Edge, Flow, Grid, planes};
use crate::error::Result;
use crate::gpu::{Array, Gpu, Kernel, Pass, Probe, Shader, Timeline, tuned};
use crate::patterns::{Backend, Held};

/// The workgroups that share one plane of a survey.
const SURVEY_GROUPS: u32 = 128;

/// `Status` in WGSL, where the fields are described.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Status {
    rate: f32,
    repairs: u32,
    floored: u32,
    dt: f32,
    left: f32,
    taken: u32,
    lengths: [f32; MOST_STEPS],
}

#[cfg(test)]
crate::gpu::shared::shared!(status_matches_wgsl: Status as Status in "patterns/flow/status" {
    rate, repairs, floored, dt, left, taken, lengths
});

impl Status {
    fn tally(&self) -> Tally {
        Tally { rate: self.rate, repairs: self.repairs, floored: self.floored }
    }
}

/// A sweep, compiled.
pub struct Dispatch {
    products: Option<Products>,
    kernel: Kernel,
    span: [u32; 2],
}

fn value_in_wgsl(plane: Plane, offset: IVec3) -> String {
    let mut place = format!("{}u * grid.plane + place", plane.index);
    for (cells, axis) in offset.to_array().into_iter().zip(["x", "y", "z"]).filter(|&(cells, _)| cells != 0) {
        place += &format!(" {} {}u * grid.strides.{axis}", if cells < 0 { '-' } else { '+' }, cells.abs());
    }
    format!("{}[{place}]", plane.store.name())
}

impl Dispatch {
    /// `shader` has the stores bound. With `differences`, those are taken by matrix multiplies.
    pub fn new(shader: &Shader, grid: &Grid, sweep: &Sweep, differences: Option<&Differences>) -> Result<Self> {
        let wanted = sweep.differences();
        let differences = differences.filter(|_| !wanted.is_empty());
        let expression = |source: Source| match source {
            Source::Value { plane, offset } => value_in_wgsl(plane, offset),
            Source::Difference { plane, axis } if differences.is_some() => {
                let number = wanted.iter().position(|&own| own == (plane, axis)).expect("it is among them");
                format!("differences[{number}u * grid.plane + place]")
            }
            Source::Difference { plane, axis } => {
                format!("{} - {}", value_in_wgsl(plane, IVec3::AXES[axis]), value_in_wgsl(plane, IVec3::ZERO))
            }
            Source::Index(axis) => format!("f32(cell_at(place)[{axis}])"),
            Source::TimeStep => "status.dt".into(),
        };
        let inputs = Vec::from_iter(sweep.used_reads().map(|(input, source)| (input, expression(source))));
        let own = shader.clone().of("patterns/flow/sweep").with_formulas(&[&sweep.program])?;
        let own = own
            .define("inputs", inputs)
            .define("stores", Store::ALL.map(Store::name))
            .define("target", sweep.target.name())
            .define("writes", &sweep.writes)
            .define("has_tally", sweep.has_tally)
            .define("takes_time", sweep.reads.contains(&Source::TimeStep));
        let span = sweep.span(grid);
        Ok(Self {
            products: differences.map(|own| own.products(shader, grid, &wanted)).transpose()?,
            kernel: own.bind_any("differences", differences.map(|own| &own.values)).kernel("sweep")?,
            span: [span.start as u32, span.end as u32],
        })
    }

    pub fn record(&self, pass: &mut Pass) {
        self.products.iter().for_each(|products| products.record(pass));
        pass.each(&self.kernel, self.span[1] - self.span[0], &self.span);
    }
}

impl DeviceGas {
    /// With the grid, the state and the fixed planes bound.
    pub(super) fn shader(&self, gpu: &Gpu) -> Shader {
        let shader = gpu.shader("").define("THREADS", tuned("flow_threads", 128)).bind("grid", &self.grid);
        shader.bind(Store::State.name(), &self.values).bind(Store::Fixed.name(), &self.fixed).trusted()
    }
}

pub struct Device {
    gpu: Gpu,
    flow: Flow,
    state: DeviceGas,
    /// Those that a step writes.
    stores: Vec<(Store, Array)>,
    shader: Shader,
    tile: Option<u32>,
    stages: Vec<Vec<Dispatch>>,
    /// For the outcome of each stage.
    ghosts: Vec<Kernel>,
    tick: Kernel,
    status: Array,
    /// Made when it is first wanted.
    survey: Option<(Dispatch, Kernel)>,
    surveyed: Array,
    timeline: Timeline,
}

impl Device {
    pub fn new(gpu: &Gpu, flow: &Flow, tile: Option<u32>, state: DeviceGas) -> Result<Self> {
        let grid = &flow.grid;
        let status = gpu.table("status", &[Status::zeroed()])?;
        let mut shader = state.shader(gpu).bind("status", &status);
        let mut stores = vec![(Store::State, state.values.clone())];
        for store in [Store::Halfway, Store::Fluxes, Store::Electric] {
            let array = gpu.array::<f32>(store.name(), flow.scheme.planes_in(store) * grid.plane())?;
            shader = shader.bind(store.name(), &array);
            stores.push((store, array));
        }
        let differences = tile.map(|tile| Differences::new(gpu, flow, tile)).transpose()?;
        let dispatch = |sweep| Dispatch::new(&shader, grid, sweep, differences.as_ref());
        let ghosts = |store: Store| {
            let edges = [Edge::Periodic, Edge::Walls, Edge::Joined].map(|edge| edge as u32);
            let own = shader.clone().of("patterns/flow/ghosts").define("target", store.name());
            let own = own.define("PERIODIC", edges[0]).define("WALLS", edges[1]).define("JOINED", edges[2]);
            let own = own.define("PLANES", flow.scheme.planes_in(store)).define("FACES", planes::FACES);
            own.define("VELOCITY", planes::VELOCITY).define("vectors", planes::VECTORS).kernel("fill_ghosts")
        };
        Ok(Self {
            gpu: gpu.clone(),
            flow: flow.clone(),
            stages: flow
                .scheme
                .stages
                .iter()
                .map(|stage| stage.iter().map(dispatch).collect())
                .collect::<Result<_>>()?,
            ghosts: OUTCOMES.into_iter().map(ghosts).collect::<Result<_>>()?,
            tick: shader
                .clone()
                .of("patterns/flow/tick")
                .define("FASTEST_BITS", FASTEST_RATE.to_bits())
                .kernel("tick")?,
            survey: None,
            surveyed: gpu.table("survey", &vec![0f32; (SUMMED + MAXIMISED) * SURVEY_GROUPS as usize])?,
            timeline: Timeline::new(gpu),
            state,
            stores,
            shader,
            tile,
            status,
        })
    }

    fn array(&self, store: Store) -> &Array {
        &self.stores.iter().find(|own| own.0 == store).expect("a step writes it").1
    }

    /// Runs what `record` records from this status, and returns the status as it then is.
    fn submit(&mut self, status: Status, record: impl FnOnce(&Kernels, &mut Pass)) -> Result<Status> {
        self.status.write(&self.gpu, 0, &[status])?;
        let places = self.flow.grid.plane() as u32;
        let kernels = Kernels { stages: &self.stages, ghosts: &self.ghosts, tick: &self.tick, places };
        Ok(self.timeline.run_and_read(&self.status, |pass| record(&kernels, pass))?[0])
    }
}

struct Kernels<'a> {
    stages: &'a [Vec<Dispatch>],
    ghosts: &'a [Kernel],
    tick: &'a Kernel,
    places: u32,
}

impl Kernels<'_> {
    fn fill_ghosts(&self, pass: &mut Pass, store: Store) {
        if let Some(stage) = OUTCOMES.iter().position(|&outcome| outcome == store) {
            pass.each(&self.ghosts[stage], self.places, &());
        }
    }

    fn take_stage(&self, pass: &mut Pass, stage: usize) {
        self.stages[stage].iter().for_each(|dispatch| dispatch.record(pass));
        self.fill_ghosts(pass, OUTCOMES[stage]);
    }
}

impl Engine for Device {
    fn take_stage(&mut self, stage: usize, dt: f32) -> Result<Tally> {
        Ok(self.submit(Status { dt, ..Status::zeroed() }, |kernels, pass| kernels.take_stage(pass, stage))?.tally())
    }

    fn take_steps(&mut self, count: usize, pace: Pace) -> Result<Batch> {
        let status =
            self.submit(Status { rate: pace.rate, left: pace.left, ..Status::zeroed() }, |kernels, pass| {
                for _ in 0..count {
                    pass.run(kernels.tick, 1, &pace.courant);
                    kernels.take_stage(pass, 0);
                    kernels.take_stage(pass, 1);
                }
            })?;
        let lengths = status.lengths[..status.taken as usize].to_vec();
        Ok(Batch { lengths, tally: status.tally(), has_arrived: status.left <= 0.0 })
    }

    fn apply(&mut self, sweep: &Sweep) -> Result<Tally> {
        let dispatch = Dispatch::new(&self.shader, &self.flow.grid, sweep, None)?;
        let status = self.submit(Status::zeroed(), |kernels, pass| {
            dispatch.record(pass);
            kernels.fill_ghosts(pass, sweep.target);
        });
        Ok(status?.tally())
    }

    fn survey(&mut self) -> Result<Survey> {
        if self.survey.is_none() {
            let reducing = self.shader.clone().of("patterns/flow/survey").bind("surveyed", &self.surveyed);
            let reducing = reducing.define("GROUPS", SURVEY_GROUPS).define("SUMMED", SUMMED).kernel("reduce")?;
            self.survey =
                Some((Dispatch::new(&self.shader, &self.flow.grid, &self.flow.scheme.survey, None)?, reducing));
        }
        let (sweep, reducing) = self.survey.as_ref().expect("just made");
        let parts = self.timeline.run_and_read::<f32>(&self.surveyed, |pass| {
            sweep.record(pass);
            pass.run(reducing, (SUMMED + MAXIMISED) as u32 * SURVEY_GROUPS, &());
        })?;
        let of_plane = |plane: usize| {
            let own = &parts[plane * SURVEY_GROUPS as usize..][..SURVEY_GROUPS as usize];
            own.iter().fold(0.0, |all, &part| Survey::combine(plane, all, part.into()))
        };
        Ok(Survey(std::array::from_fn(of_plane)))
    }

    fn read(&self, store: Store, runs: &[Range<usize>]) -> Result<Vec<f32>> {
        self.array(store).read_runs(&self.gpu, runs)
    }

    fn write(&mut self, store: Store, first: usize, values: &[f32]) -> Result<()> {
        self.array(store).write(&self.gpu, first, values)
    }

    fn export(&mut self, clock: Clock) -> Result<Held<Flow>> {
        Ok(Held::Device(DeviceGas { clock, ..self.state.clone() }))
    }

    fn way(&self) -> (Backend, Option<u32>) {
        (if self.tile.is_some() { Backend::Tensor } else { Backend::Gpu }, self.tile)
    }

    fn start_clock(&mut self, probe: &Probe) {
        self.timeline.start_clock(probe);
    }

    fn stop_clock(&mut self) -> Option<Duration> {
        self.timeline.stop_clock()
    }
}
