//! The far field on threads and SIMD: each tile walks the tree once, with its bodies side by side in the lanes.

use glam::{Vec3, Vec4};
use rayon::prelude::*;

use super::inspection::Pulled;
use super::tree::{GROUP, Node, Shape, Sources};
use super::{Bodies, Far, Totals};
use crate::error::Result;
use crate::gpu::{Probe, Stage};
use crate::patterns::inspection::{Element, Inspection};
use crate::patterns::{Backend, Held, Progress, Stepper, with_simd};

type Lanes = [f32; GROUP];
/// The three coordinates and the mass of each body, or the acceleration and the potential.
type Tile = [Lanes; 4];

pub struct Cpu {
    far: Far,
    bodies: Bodies,
}

#[inline(always)]
fn offset(to: Vec3, own: &Tile, lane: usize) -> [f32; 3] {
    [to.x - own[0][lane], to.y - own[1][lane], to.z - own[2][lane]]
}

#[inline(always)]
fn inverse_distance([x, y, z]: [f32; 3], softening: f32) -> f32 {
    1.0 / x.mul_add(x, y.mul_add(y, z.mul_add(z, softening * softening))).sqrt()
}

/// The twin of `with_multipole` in WGSL.
#[inline(always)]
fn add_multipole(node: &Node, weight: f32, own: &Tile, softening: f32, sums: &mut Tile) {
    let mass = weight * node.mass;
    let squares = -3.0 * node.squares;
    let products = -3.0 * node.products;
    let trace = -0.5 * node.trace;
    let [pulls @ .., depths] = sums;
    for (lane, depth) in depths.iter_mut().enumerate() {
        let offset = offset(node.centre, own, lane);
        let inverse = inverse_distance(offset, softening);
        let thinning = inverse * inverse;
        let [x, y, z] = [offset[0] * thinning, offset[1] * thinning, offset[2] * thinning];
        let turned = [
            squares.x.mul_add(x, products.x.mul_add(y, products.z * z)),
            products.x.mul_add(x, squares.y.mul_add(y, products.y * z)),
            products.z.mul_add(x, products.y.mul_add(y, squares.z * z)),
        ];
        let along = x.mul_add(turned[0], y.mul_add(turned[1], z * turned[2]));
        let correction = along.mul_add(-0.5, thinning.mul_add(trace, 1.0));
        let strength = mass * inverse;
        let radial = strength * (correction.mul_add(3.0, -2.0) - along);
        let across = strength * thinning;
        for (axis, part) in [x, y, z].into_iter().enumerate() {
            pulls[axis][lane] = radial.mul_add(part, across.mul_add(turned[axis], pulls[axis][lane]));
        }
        *depth = strength.mul_add(correction, *depth);
    }
}

#[inline(always)]
fn add_body(position: Vec3, mass: f32, own: &Tile, softening: f32, sums: &mut Tile) {
    let [pulls @ .., depths] = sums;
    for (lane, depth) in depths.iter_mut().enumerate() {
        let offset = offset(position, own, lane);
        let inverse = inverse_distance(offset, softening);
        let potential = mass * inverse;
        let strength = potential * inverse * inverse;
        for (axis, part) in offset.into_iter().enumerate() {
            pulls[axis][lane] = strength.mul_add(part, pulls[axis][lane]);
        }
        *depth += potential;
    }
}

/// Pairs wait for square roots and divisions, and multipoles for multiplies. So the two take turns.
#[inline(always)]
fn sum_sources(far: &Far, nodes: &[Node], tiles: &[Tile], own: &Tile, sources: &Sources) -> Tile {
    let first_tile = Shape::of(far.count).first_tile as usize;
    let mut sums = Tile::default();
    let mut multipoles = sources.multipoles.iter();
    for &(node, weight) in &sources.tiles {
        let [x, y, z, masses] = &tiles[node - first_tile];
        for body in 0..GROUP {
            add_body(Vec3::new(x[body], y[body], z[body]), weight * masses[body], own, far.softening, &mut sums);
            if let Some(&(node, weight)) = multipoles.next() {
                add_multipole(&nodes[node], weight, own, far.softening, &mut sums);
            }
        }
    }
    for &(node, weight) in multipoles {
        add_multipole(&nodes[node], weight, own, far.softening, &mut sums);
    }
    sums
}

impl Cpu {
    pub fn new(far: Far, bodies: Bodies) -> Self {
        let mut cpu = Self { far, bodies };
        cpu.pull(&Probe::Off);
        cpu
    }

    fn pull(&mut self, probe: &Probe) {
        let far = &self.far;
        let Bodies { positions, pulls, tree, .. } = &mut self.bodies;
        probe.on_host(Stage::Sort, || tree.sort(positions));
        probe.on_host(Stage::Build, || tree.build(far, positions));
        // A last tile is filled up with massless copies.
        let tile = |ids: &[u32]| -> Tile {
            std::array::from_fn(|field| {
                let value = |lane: usize| positions[ids[lane.min(ids.len() - 1)] as usize][field];
                std::array::from_fn(|lane| if field == 3 && lane >= ids.len() { 0.0 } else { value(lane) })
            })
        };
        let tiles: Vec<Tile> = tree.order.par_chunks(GROUP).map(tile).collect();
        let sum = |sources: &mut Sources, (index, own): (usize, &Tile)| {
            with_simd(
                #[inline(always)]
                || {
                    tree.find_sources(tree.span_of(index, positions), sources);
                    sum_sources(far, &tree.nodes, &tiles, own, sources)
                },
            )
        };
        let sum_all = || tiles.par_iter().enumerate().map_init(Sources::default, sum).collect();
        let sums: Vec<Tile> = probe.on_host(Stage::Rule, sum_all);
        pulls.resize(positions.len(), [0.0; 4]);
        for (place, &id) in tree.order.iter().enumerate() {
            let [x, y, z, depth] = sums[place / GROUP].each_ref().map(|lanes| lanes[place % GROUP]);
            let own_depth = positions[id as usize][3] / far.softening;
            pulls[id as usize] = (far.gravity * Vec4::new(x, y, z, own_depth - depth)).into();
        }
    }

    fn step(&mut self, probe: &Probe) {
        let add = |to: &mut [[f32; 4]], rates: &[[f32; 4]], time: f32| {
            to.par_iter_mut()
                .zip(rates)
                .with_min_len(4096)
                .for_each(|(to, rate)| (0..3).for_each(|axis| to[axis] += time * rate[axis]));
        };
        add(&mut self.bodies.velocities, &self.bodies.pulls, self.far.dt / 2.0);
        add(&mut self.bodies.positions, &self.bodies.velocities, self.far.dt);
        self.pull(probe);
        add(&mut self.bodies.velocities, &self.bodies.pulls, self.far.dt / 2.0);
    }
}

impl Stepper<Far> for Cpu {
    fn advance(&mut self, steps: u64, probe: &Probe) -> Result<Progress> {
        rayon::scope(|_| (0..steps).for_each(|_| self.step(probe)));
        Ok(Progress::of(steps, None))
    }

    fn totals(&mut self) -> Result<Totals> {
        let Bodies { positions, velocities, pulls, .. } = &self.bodies;
        let mut totals = Totals::default();
        for ((position, velocity), pull) in positions.iter().zip(velocities).zip(pulls) {
            let half_mass = f64::from(position[3]) / 2.0;
            totals.kinetic += half_mass * Vec3::from_slice(velocity).as_dvec3().length_squared();
            totals.potential += half_mass * f64::from(pull[3]);
        }
        Ok(totals)
    }

    fn inspect(&mut self, far: &Far, asked: Option<Element>) -> Result<Inspection> {
        Ok(Pulled::new(far, &self.bodies.tree, &self.bodies.positions, asked).inspection([Backend::Cpu; 2], None))
    }

    fn export(&mut self) -> Result<Held<Far>> {
        Ok(Held::Host(self.bodies.clone()))
    }
}
