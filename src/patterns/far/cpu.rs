//! The far field on threads and SIMD: each tile walks the tree once, with its bodies side by side in the lanes.

use glam::{Vec3, Vec4};
use pulp::Simd;
use rayon::prelude::*;

use super::inspection::Pulled;
use super::sink::{Sink, Tile};
use super::tree::{GROUP, Shape, Sources, Span, Tree};
use super::{Bodies, Far, Totals};
use crate::error::Result;
use crate::gpu::{Probe, Stage};
use crate::patterns::inspection::{Element, Inspection};
use crate::patterns::{Backend, Held, Progress, Stepper};

pub struct Cpu {
    far: Far,
    bodies: Bodies,
}

/// A last tile is filled up with massless copies.
fn tiles_of(tree: &Tree, positions: &[[f32; 4]]) -> Vec<Tile> {
    let tile = |ids: &[u32]| {
        Tile(std::array::from_fn(|field| {
            let value = |lane: usize| positions[ids[lane.min(ids.len() - 1)] as usize][field];
            std::array::from_fn(|lane| if field == 3 && lane >= ids.len() { 0.0 } else { value(lane) })
        }))
    };
    tree.order.par_chunks(GROUP).map(tile).collect()
}

/// Finds what pulls on one tile, and sums it.
struct Summation<'a> {
    far: &'a Far,
    tree: &'a Tree,
    tiles: &'a [Tile],
    own: &'a Tile,
    span: Span,
    sources: &'a mut Sources,
}

impl pulp::WithSimd for Summation<'_> {
    type Output = Tile;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Tile {
        let Self { far, tree, tiles, own, span, sources } = self;
        tree.find_sources(span, sources);
        let first_tile = Shape::of(far.count).first_tile as usize;
        let mut sink = Sink::new(simd, own, far.softening);
        let mut multipoles = sources.multipoles.iter();
        // Without AVX-512, pairs wait for square roots and divisions, and multipoles for multiplies. So the two take turns.
        let takes_turns = S::F32_LANES < 16;
        for &(node, weight) in &sources.tiles {
            let [x, y, z, masses] = &tiles[node - first_tile].0;
            for body in 0..GROUP {
                sink.add_body(Vec3::new(x[body], y[body], z[body]), weight * masses[body]);
                if takes_turns && let Some(&(node, weight)) = multipoles.next() {
                    sink.add_multipole(&tree.nodes[node], weight);
                }
            }
        }
        for &(node, weight) in multipoles {
            sink.add_multipole(&tree.nodes[node], weight);
        }
        sink.sums
    }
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
        let tiles = tiles_of(tree, positions);
        let sum = |sources: &mut Sources, (index, own): (usize, &Tile)| {
            let span = tree.span_of(index, positions);
            pulp::Arch::new().dispatch(Summation { far, tree, tiles: &tiles, own, span, sources })
        };
        // A tile in a dense core takes many times as long as one outside, so the threads take few at a time.
        let sum_all = || tiles.par_iter().enumerate().with_max_len(32).map_init(Sources::default, sum).collect();
        let sums: Vec<Tile> = probe.on_host(Stage::Rule, sum_all);
        let mut places = vec![0; positions.len()];
        for (place, &id) in (0u32..).zip(&tree.order) {
            places[id as usize] = place;
        }
        let pull_on = |(&place, position): (&u32, &[f32; 4])| {
            let place = place as usize;
            let [x, y, z, depth] = sums[place / GROUP].0.each_ref().map(|lanes| lanes[place % GROUP]);
            let own_depth = position[3] / far.softening;
            (far.gravity * Vec4::new(x, y, z, own_depth - depth)).into()
        };
        places.par_iter().zip(&*positions).with_min_len(4096).map(pull_on).collect_into_vec(pulls);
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::scramble;

    #[test]
    fn narrow_registers_give_the_sums_of_the_widest() {
        let far = Far { count: 5000, gravity: 1.0, softening: 0.01, opening: 0.53, dt: 0.01, list: 0 };
        let body = |id: u32| std::array::from_fn(|field| 1.0 + scramble(4 * id + field as u32) as f32 / 2f32.powi(32));
        let bodies = Bodies::new((0..far.count).map(body).collect(), Vec::new());
        let Bodies { positions, tree, .. } = &Cpu::new(far, bodies).bodies;
        let tiles = &tiles_of(tree, positions);
        let (own, span) = (&tiles[0], tree.span_of(0, positions));
        let sources = &mut Sources::default();
        let widest = pulp::Arch::new().dispatch(Summation { far: &far, tree, tiles, own, span, sources });
        let narrow = crate::patterns::on_simd(Summation { far: &far, tree, tiles, own, span, sources });
        assert!(!sources.multipoles.is_empty() && !sources.tiles.is_empty());
        for (&widest, &narrow) in widest.0.as_flattened().iter().zip(narrow.0.as_flattened()) {
            assert!((widest - narrow).abs() < 1e-4 * widest.abs(), "{narrow}, not {widest}");
        }
    }
}
