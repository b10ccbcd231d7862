//! The far-field pattern: every body pulls on every other, by a softened inverse square.
//!
//! Bodies are sorted along Hilbert's curve into tiles, under a tree with eight children to a node. Each node has an
//! opening sphere, inside its parent's. A tile takes a node's multipole where its box reaches the parent's sphere and
//! not the node's own, and sums another tile exactly where it reaches that tile's. Spheres have soft edges, across which
//! a node hands over to its children, so the weights of any source add up to one and every backend gets the same sum.

mod cpu;
mod device;
mod inspection;
mod reference;
mod sink;
mod tree;

pub use device::DeviceBodies;
use glam::{Vec2, Vec3, Vec3Swizzles};
use tree::Tree;

use super::{Canonical, Cost, Difference, Footprint, Gaps, Pattern, Precision, Stepper, Unit, part_as};
use crate::error::Result;
use crate::gpu::Gpu;

/// The largest magnitude of a position, a velocity or a mass, and the inverse of the least mass but zero.
pub const LARGEST: f32 = 1e12;
/// What a body without mass weighs in the tree, where every node needs a centre. Rounding loses its pull beside any
/// other's. `build.wgsl` has the same figure.
const TEST_MASS: f32 = 1e-28;
/// The nodes that one tile's list holds.
pub const LIST: u32 = 1024;

#[derive(Debug, Clone, Copy)]
pub struct Far {
    pub count: u32,
    pub gravity: f32,
    pub softening: f32,
    /// The angle, bound over softened distance, under which a node is taken whole.
    pub opening: f32,
    pub dt: f32,
    /// A tile that opens more nodes is left to a walk by each of its bodies.
    pub list: u32,
}

/// By id.
#[derive(Debug, Clone, Default)]
pub struct Bodies {
    /// With the mass.
    pub positions: Vec<[f32; 4]>,
    /// With a shade from 0 to 1, or a negative one for a body that is not drawn.
    pub velocities: Vec<[f32; 4]>,
    /// Acceleration and potential. They and the tree follow from the positions, and are not part of the canonical state.
    pulls: Vec<[f32; 4]>,
    tree: Tree,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Totals {
    pub kinetic: f64,
    pub potential: f64,
}

impl Bodies {
    pub fn new(positions: Vec<[f32; 4]>, velocities: Vec<[f32; 4]>) -> Self {
        Self { positions, velocities, ..Self::default() }
    }

    /// The first body that single precision cannot hold.
    pub fn first_unsound(&self) -> Option<usize> {
        self.positions.iter().zip(&self.velocities).position(|(position, velocity)| {
            let has_sound_mass = position[3] == 0.0 || position[3] >= LARGEST.recip();
            !position.iter().chain(velocity).all(|value| value.abs() <= LARGEST) || !has_sound_mass
        })
    }
}

impl Canonical for Bodies {
    fn parts(&self) -> Vec<&[u8]> {
        vec![bytemuck::cast_slice(&self.positions), bytemuck::cast_slice(&self.velocities)]
    }

    fn from_parts(parts: &[&[u8]]) -> Option<Self> {
        let [positions, velocities] = parts else { return None };
        let bodies = Self::new(part_as(positions)?, part_as(velocities)?);
        (positions.len() == velocities.len() && !positions.is_empty() && bodies.first_unsound().is_none())
            .then_some(bodies)
    }
}

impl Pattern for Far {
    type State = Bodies;
    type Resident = DeviceBodies;
    type Totals = Totals;
    type Edit = ();

    fn unit(&self) -> &'static str {
        "bodies"
    }

    fn name(&self) -> &'static str {
        "far field"
    }

    fn work(&self) -> u64 {
        self.count.into()
    }

    fn footprint(&self) -> Footprint {
        Footprint { state: 32 * self.work(), working: 96 * self.work() }
    }

    fn on_cpu(&self, state: Bodies) -> Box<dyn Stepper<Self>> {
        Box::new(cpu::Cpu::new(*self, state))
    }

    fn on_gpu(&self, gpu: &Gpu, unit: Unit, state: DeviceBodies) -> Result<Box<dyn Stepper<Self>>> {
        Ok(Box::new(device::Device::new(gpu, *self, unit, state)?))
    }

    fn upload(&self, gpu: &Gpu, state: &Bodies) -> Result<DeviceBodies> {
        DeviceBodies::upload(gpu, state)
    }

    fn download(gpu: &Gpu, resident: &DeviceBodies) -> Result<Bodies> {
        resident.download(gpu)
    }

    fn steps_per_check(&self) -> u64 {
        1
    }

    fn check(&self, before: &Bodies, after: &Bodies, steps: u64, _: Precision) -> Difference {
        reference::check(self, before, after, steps)
    }

    fn precision(&self, multiplies: bool) -> Precision {
        Precision::of_floats(multiplies)
    }

    fn cost(&self, state: &Bodies, unit: Option<Unit>) -> Cost {
        let [multipoles, pairs] = Tree::terms(self, &state.positions);
        let multiplies = unit.is_some_and(Unit::multiplies);
        let (pair, product) = if multiplies { (10.0, 16.0) } else { (14.0, 0.0) };
        // The body, its pull, and eight passes of the sort.
        let plain = Cost::new(96.0 + 8.0 * 20.0, 38.0 * multipoles + pair * pairs, 0.0);
        // Three coordinates and a norm, each in two halves, fill twelve of a product's sixteen lanes.
        let products = Cost::new(0.0, 0.0, product * pairs).useful_for(12.0 / 16.0);
        let rays = Cost::of_rays(unit.and_then(Unit::tracer).is_some().into());
        (plain + products + rays).times(self.count.into())
    }

    fn gaps(&self, [first, second]: [&Bodies; 2]) -> Gaps {
        let at = |body: &[f32; 4]| Vec3::from_slice(body);
        let middle = |of: &dyn Fn(Vec3) -> f32| {
            let mut values = Vec::from_iter(first.positions.iter().map(|body| of(at(body))));
            *values.select_nth_unstable_by(first.positions.len() / 2, f32::total_cmp).1
        };
        let centre = Vec3::from([0, 1, 2].map(|axis| middle(&|point| point[axis])));
        let reach = 2.5 * middle(&|point| point.distance(centre)) + self.softening;
        let gap = |(a, b)| ((at(a) - centre).xz() + reach, at(a).distance(at(b)));
        let measure = "the distance between a body's two places";
        let pairs = first.positions.iter().zip(&second.positions);
        Gaps::of(Vec2::splat(2.0 * reach), (self.count as f32).sqrt() / reach, measure, pairs.map(gap))
    }

    #[cfg(test)]
    fn expected_findings(&self, state: &Bodies, element: super::Element, _: super::Backend) -> Vec<f64> {
        let id = super::Element::index_under(Some(element), self.count).expect("it is a body");
        vec![reference::acceleration(self, state, id as usize).length()]
    }
}
