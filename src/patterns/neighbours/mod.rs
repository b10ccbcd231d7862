//! The neighbours pattern: forces from those within a fixed radius, from those that touch, or from the k nearest.
//!
//! Every backend keeps, for each particle, a list of those within reach plus a skin, and searches again once some
//! particle has moved half the skin. The search is what tells the backends apart.

mod candidates;
mod cpu;
mod device;
mod exclusions;
mod gpu;
mod hybrid;
mod inspection;
mod reference;
mod rt;
mod rule;
mod skin;
mod space;
mod state;
mod store;
mod tensor;
mod tilt;

use std::sync::Arc;

pub(crate) use candidates::Crowd;
pub(super) use cpu::{Cpu, Next, Outcome, Present};
pub(super) use device::{Device, Job, Motion, Shaders};
pub use exclusions::Exclusions;
pub(super) use reference::check_neighbours;
pub use rule::{Body, Effect, Pair, PairRule, Situation, Surroundings};
pub use skin::Upkeep;
pub use space::{Boundary, Space};
pub use state::{BINS, DeviceParticles, Edit, Particles, Stir, Structure, Totals};
pub use store::GROUP;
pub use tilt::Tilt;

use super::{Backend, Cost, Difference, Footprint, Gaps, Pattern, Precision, Stepper, Unit};
use crate::error::{Error, Result};
use crate::gpu::Gpu;

/// The most entries that all lists together may hold.
pub const MOST_ENTRIES: u64 = 1 << 32;

/// Who a particle's neighbours are.
#[derive(Debug, Clone, Copy)]
pub enum Reach {
    /// Those closer than this.
    Fixed(f32),
    /// Those that it overlaps. A particle's tag is its radius.
    Radii { typical: f32, largest: f32 },
    /// The `k` nearest. The search starts at the radius `first`, and doubles it until it has them.
    Nearest { k: u32, first: f32 },
}

impl Reach {
    /// The distance between typical neighbours at their farthest.
    fn typical(self) -> f32 {
        match self {
            Self::Fixed(radius) | Self::Nearest { first: radius, .. } => radius,
            Self::Radii { typical, .. } => 2.0 * typical,
        }
    }

    /// A pair is listed within this, plus the skin, plus the radii of both.
    fn base(self) -> f32 {
        if let Self::Radii { .. } = self { 0.0 } else { self.typical() }
    }

    fn largest_radius(self) -> f32 {
        if let Self::Radii { largest, .. } = self { largest } else { 0.0 }
    }

    /// The distance between any two neighbours, at most, where there is such a bound.
    pub fn cutoff(self) -> f32 {
        self.base() + 2.0 * self.largest_radius()
    }
}

/// A Langevin bath: a drag, and random kicks that balance it at the temperature.
#[derive(Debug, Clone, Copy)]
pub struct Thermostat {
    pub temperature: f32,
    /// The time in which a velocity is forgotten.
    pub relaxation: f32,
    pub seed: u32,
}

#[derive(Debug, Clone)]
pub struct Neighbours<R> {
    pub rule: R,
    pub count: u32,
    /// Along a periodic axis it is at least two cutoffs wide.
    pub space: Space,
    pub reach: Reach,
    pub dt: f32,
    pub thermostat: Option<Thermostat>,
    /// Without one, the skin is tuned from measured times.
    pub skin: Option<f32>,
    pub exclusions: Option<Arc<Exclusions>>,
}

impl<R> Neighbours<R> {
    fn excludes(&self, own: usize, other: usize) -> bool {
        self.exclusions.as_ref().is_some_and(|exclusions| exclusions.of(own as u32).contains(&(other as u32)))
    }

    /// A particle that would go farther in one step has blown up.
    fn longest_stride(&self) -> f32 {
        if let Reach::Nearest { .. } = self.reach { self.space.size.max_element() } else { self.reach.cutoff() }
    }

    /// Of one search that lists so many pairs.
    fn search_cost(&self, listed: f64, unit: Option<Unit>) -> Cost {
        let count = f64::from(self.count);
        let backend = unit.map_or(Backend::Cpu, Unit::backend);
        let crowd = Crowd { dimensions: self.space.dimensions, reach: self.reach, listed: listed / count };
        let candidates = count * crowd.candidates(backend);
        let one_test = match backend {
            Backend::Cpu | Backend::Gpu | Backend::Rt => Cost::new(0.0, 8.0, 0.0),
            Backend::Tensor | Backend::Hybrid => Cost::new(0.0, 1.0, 16.0),
        };
        let tests = one_test.times(candidates).useful_for(listed / candidates.max(1.0));
        let rays = Cost::of_rays(if unit.and_then(Unit::tracer).is_some() { count } else { 0.0 });
        Cost::new(112.0 * count + 4.0 * listed, 0.0, 0.0) + tests + rays
    }

    /// The share of its velocity that a particle keeps in a step, and the variance of the kick to a unit mass.
    pub(super) fn bath(&self) -> [f32; 2] {
        self.thermostat.map_or([1.0, 0.0], |bath| {
            let kept = (-self.dt / bath.relaxation).exp();
            [kept, bath.temperature * (1.0 - kept * kept)]
        })
    }
}

pub(super) fn blown_up() -> Error {
    Error::Failed(
        "the run blew up: a particle would cross more than the cutoff in one step. \
         Particles overlap, or the time step is too long"
            .into(),
    )
}

fn too_crowded() -> Error {
    Error::Unavailable(format!("the particles are too crowded: their lists would pass {MOST_ENTRIES} entries"))
}

impl<R: PairRule> Pattern for Neighbours<R> {
    type State = Particles;
    type Resident = DeviceParticles;
    type Totals = Totals;
    type Edit = Edit;

    fn unit(&self) -> &'static str {
        "particles"
    }

    fn name(&self) -> &'static str {
        "neighbours"
    }

    fn work(&self) -> u64 {
        self.count.into()
    }

    fn footprint(&self) -> Footprint {
        let volume = f64::from((self.space.occupied * self.space.axes() + 1.0 - self.space.axes()).element_product());
        let neighbours = match self.reach {
            Reach::Nearest { k, .. } => f64::from(k),
            // With the skin, about the cube or square that is 1.9 reaches wide.
            reach => {
                f64::from(self.count) * f64::from(1.9 * reach.typical()).powi(self.space.dimensions as i32) / volume
            }
        };
        let entries = (self.work() * neighbours.min(self.count.into()) as u64).min(MOST_ENTRIES);
        Footprint { state: 32 * self.work(), working: 170 * self.work() + 4 * entries }
    }

    fn on_cpu(&self, state: Particles) -> Box<dyn Stepper<Self>> {
        Box::new(Cpu::new(self, state))
    }

    fn on_gpu(&self, gpu: &Gpu, unit: Unit, state: DeviceParticles) -> Result<Box<dyn Stepper<Self>>> {
        Ok(Box::new(Device::new(gpu, self, unit, state, device::FreeMotion::maker(self.count))?))
    }

    fn upload(&self, gpu: &Gpu, state: &Particles) -> Result<DeviceParticles> {
        DeviceParticles::upload(gpu, state, self.space)
    }

    fn download(gpu: &Gpu, resident: &DeviceParticles) -> Result<Particles> {
        resident.download(gpu)
    }

    fn steps_per_check(&self) -> u64 {
        if R::CONSERVATIVE { reference::steps_per_check(self.count) } else { 1 }
    }

    fn check(&self, before: &Particles, after: &Particles, steps: u64, _: Precision) -> Difference {
        reference::check(self, before, after, steps)
    }

    /// Matrix multiplies only find the candidates. Forces are in plain f32 on every backend.
    fn precision(&self, _: bool) -> Precision {
        Precision::F32
    }

    /// A step without a search, and with no skin.
    fn cost(&self, state: &Particles, _: Option<Unit>) -> Cost {
        let links = state.census.iter().map(|entry| f64::from(entry[0])).sum();
        Cost::new(64.0, 12.0, 0.0).times(self.count.into()) + Cost::new(4.0, 16.0, 0.0).times(links)
    }

    fn upkeep_cost(&self, state: &Particles, unit: Option<Unit>, upkeep: Upkeep) -> Cost {
        let links: f64 = state.census.iter().map(|entry| f64::from(entry[0])).sum();
        let dimensions = self.space.dimensions as i32;
        let listed = links * f64::from(1.0 + upkeep.skin / self.reach.typical()).powi(dimensions);
        let skin = Cost::new(4.0, 10.0, 0.0).times(listed - links).useful_for(0.0);
        skin + self.search_cost(listed, unit).times(1.0 / upkeep.lifetime)
    }

    #[cfg(test)]
    fn expected_findings(&self, state: &Particles, element: super::Element, _: Backend) -> Vec<f64> {
        let own = super::Element::index_under(Some(element), self.count).expect("it is a particle");
        vec![reference::finding(self, state, own as usize)]
    }

    fn gaps(&self, [first, second]: [&Particles; 2]) -> Gaps {
        let size = self.space.size;
        let at = |particle: &[f32; 4]| glam::Vec3::from_slice(particle);
        let gap = |(a, b)| {
            let offset = self.space.shortest(at(a) - at(b));
            (glam::Vec2::new(at(a).x, size.y - at(a).y), offset.length())
        };
        let finest = (self.count as f32 / (2.0 * size.x * size.y)).sqrt();
        let measure = "the distance between a particle's two places";
        Gaps::of(size.truncate(), finest, measure, first.positions.iter().zip(&second.positions).map(gap))
    }
}
