//! The far part of Ewald's sum, by smooth particle-mesh Ewald. After Essmann et al. (1995).
//!
//! Charges are spread on a mesh by B-splines, a transform turns them into a potential, and the same splines read its gradient.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, IVec3, Mat3, UVec3, Vec3};
use rayon::prelude::*;

use super::{Geometry, Ledger, Near, Term, Terms};
use crate::formula::Formula;
use crate::gpu::tuned;
use crate::patterns::neighbours::Space;
use crate::patterns::transform::{HostTransform, Source, Tiling};
use crate::patterns::{Cost, Unit};

/// The points that a charge reaches along each axis.
pub(super) const ORDER: usize = 5;
/// For each of them, 24 times its weight, as a polynomial in the charge's place between two points. The highest power is first.
pub(super) const SPLINE: [[f32; ORDER]; ORDER] = [
    [1.0, -4.0, 6.0, -4.0, 1.0],
    [-4.0, 12.0, -6.0, -12.0, 11.0],
    [6.0, -12.0, -6.0, 12.0, 11.0],
    [-4.0, 4.0, 6.0, 4.0, 1.0],
    [1.0, 0.0, 0.0, 0.0, 0.0],
];
const MOST_POINTS: usize = 1 << 27;

pub struct Mesh {
    pub tiling: Tiling,
    /// The inverse of the width at which Coulomb's law is split.
    pub(super) beta: f64,
    /// Takes a position to its place among the points.
    pub(super) onto_points: Mat3,
    /// What each frequency of the charges is multiplied by.
    pub(super) influence: Vec<f32>,
    /// Less each charge's energy with itself, and with the uniform background that makes the box neutral.
    pub(super) constant_energy: f64,
}

/// For each frequency along an axis, how much of its power the splines keep.
fn spline_power(points: u32) -> Vec<f64> {
    let power = |frequency: u32| {
        let wave = |k: usize| DVec2::from_angle(TAU * f64::from(frequency) * k as f64 / f64::from(points));
        (0..ORDER).map(|k| wave(k) * f64::from(SPLINE[k][ORDER - 1]) / 24.0).sum::<DVec2>().length_squared()
    };
    // Splines of odd order keep nothing of the highest frequency, which takes its neighbour's share.
    (0..points).map(|frequency| power(frequency - u32::from(2 * frequency == points))).collect()
}

/// Abramowitz and Stegun's 7.1.26, which is within 1.5e-7.
fn error_function(x: Formula) -> Formula {
    let t = 1.0 / (1.0 + 0.3275911 * x);
    let series = [-1.453152027, 1.421413741, -0.284496736, 0.254829592].into_iter();
    1.0 - series.fold(1.061405429 * t, |sum, coefficient| (sum + coefficient) * t) * (-(x * x)).exp()
}

impl Mesh {
    /// β times the cutoff. With the spacing of the points, it keeps forces within 1e-3 of Ewald's sum.
    pub(super) fn reach() -> f64 {
        f64::from(tuned("ewald_reach_percent", 280)) / 100.0
    }

    /// None if the box is too large for any.
    pub fn new(space: &Space, cutoff: f64, charges: impl Iterator<Item = f64> + Clone) -> Option<Self> {
        let beta = Self::reach() / cutoff;
        let spacing = f64::from(tuned("ewald_spacing_percent", 43)) / 100.0 / beta;
        let cell = space.tilt.cell(space.size.as_dvec3());
        let fewest = [0, 1, 2].map(|axis| ((cell.col(axis).length() / spacing).ceil() as u32).clamp(8, 1 << 16));
        let tiling = Tiling::whole(fewest.into()).filter(|tiling| tiling.points() <= MOST_POINTS)?;
        let size = tiling.size;
        let volume = cell.determinant();
        let reciprocal = cell.inverse().transpose();
        let powers = size.to_array().map(spline_power);
        let influence = |place: u32| {
            let frequency = UVec3::new(place % size.x, place / size.x % size.y, place / size.x / size.y);
            let signed = IVec3::select(
                (2 * frequency).cmpgt(size),
                frequency.as_ivec3() - size.as_ivec3(),
                frequency.as_ivec3(),
            );
            let squared = (reciprocal * signed.as_dvec3()).length_squared();
            let kept: f64 = (0..3).map(|axis| powers[axis][frequency[axis] as usize]).product();
            if place == 0 {
                0.0
            } else {
                ((-(PI / beta).powi(2) * squared).exp() / (PI * volume * squared * kept)) as f32
            }
        };
        let squares: f64 = charges.clone().map(|charge| charge * charge).sum();
        let net: f64 = charges.sum();
        Some(Self {
            tiling,
            beta,
            onto_points: (glam::DMat3::from_diagonal(size.as_dvec3()) * cell.inverse()).as_mat3(),
            influence: (0..tiling.points() as u32).into_par_iter().map(influence).collect(),
            constant_energy: -beta / PI.sqrt() * squares - PI * net * net / (2.0 * volume * beta * beta),
        })
    }

    /// The terms that take back what the mesh adds for some pairs. Each has the product of its charges as its constant.
    pub fn mending(&self, excluded: impl IntoIterator<Item = Term>) -> Terms {
        let terms = Terms::new("excluded", Geometry::Distance, Ledger::Nonbonded, excluded, |r, [charges, ..]| {
            -charges * error_function(r.parameter("beta", self.beta) * r) / r
        });
        Terms { mends_mesh: true, ..terms }
    }

    pub(super) fn cost(&self, atoms: f64, multiplies: bool) -> Cost {
        let unit = Some(if multiplies { Unit::Tensor { tile: 16 } } else { Unit::Plain });
        let points = self.tiling.cost(unit) + Cost::new(16.0, 0.0, 0.0);
        points.times(self.tiling.points() as f64) + Cost::new(48.0, 5.0 * ORDER.pow(3) as f64, 0.0).times(atoms)
    }
}

/// The points that one charge reaches.
struct Footing {
    /// Along each axis.
    points: [[u32; ORDER]; 3],
    weights: [Vec3; ORDER],
    slopes: [Vec3; ORDER],
    charge: f32,
}

impl Footing {
    fn new(mesh: &Mesh, position: Vec3, charge: f32) -> Self {
        let place = mesh.onto_points * position;
        let share = place - place.floor();
        let size = mesh.tiling.size;
        let first = place.floor().as_ivec3().rem_euclid(size.as_ivec3()).as_uvec3();
        let along = |axis: usize| {
            std::array::from_fn(|k| first[axis] + k as u32).map(|point| point.min(point.wrapping_sub(size[axis])))
        };
        Self {
            points: [along(0), along(1), along(2)],
            weights: SPLINE.map(|[a, b, c, d, e]| ((((a * share + b) * share + c) * share + d) * share + e) / 24.0),
            slopes: SPLINE.map(|[a, b, c, d, _]| (((4.0 * a * share + 3.0 * b) * share + 2.0 * c) * share + d) / 24.0),
            charge,
        }
    }
}

/// The mesh on threads.
pub(super) struct HostMesh {
    transform: HostTransform,
    charges: Vec<f32>,
    potential: Vec<f32>,
}

impl HostMesh {
    pub fn new(mesh: &Mesh) -> Self {
        let transform = HostTransform::of_factors(mesh.tiling, &mesh.influence);
        Self { transform, charges: vec![0.0; mesh.tiling.points()], potential: Vec::new() }
    }

    /// A thread takes a layer of points, and all the charges that reach it.
    fn spread(&mut self, size: UVec3, footings: &[Footing]) {
        let mut by_layer = vec![Vec::new(); size.z as usize];
        footings.iter().for_each(|footing| by_layer[footing.points[2][0] as usize].push(footing));
        self.charges.par_chunks_mut((size.x * size.y) as usize).enumerate().for_each(|(z, layer)| {
            layer.fill(0.0);
            for depth in 0..ORDER {
                for footing in &by_layer[(z + size.z as usize - depth) % size.z as usize] {
                    for (y, down) in footing.points[1].iter().zip(&footing.weights) {
                        let row = &mut layer[(y * size.x) as usize..][..size.x as usize];
                        let in_row = footing.charge * footing.weights[depth].z * down.y;
                        for (&x, across) in footing.points[0].iter().zip(&footing.weights) {
                            row[x as usize] += in_row * across.x;
                        }
                    }
                }
            }
        });
    }

    /// The gradient in units of points, and the potential.
    fn gather(&self, size: UVec3, footing: &Footing) -> (Vec3, f32) {
        let mut gradient = Vec3::ZERO;
        let mut potential = 0.0;
        for (deep, z) in footing.points[2].iter().enumerate() {
            for (down, y) in footing.points[1].iter().enumerate() {
                let row = &self.potential[((z * size.y + y) * size.x) as usize..][..size.x as usize];
                let values = footing.points[0].map(|x| row[x as usize]);
                let along = |factors: &[Vec3; ORDER]| (0..ORDER).map(|k| values[k] * factors[k].x).sum::<f32>();
                let sum = along(&footing.weights);
                let weight_y = footing.weights[down].y;
                let weight_z = footing.weights[deep].z;
                gradient.x += along(&footing.slopes) * weight_y * weight_z;
                gradient.y += sum * footing.slopes[down].y * weight_z;
                gradient.z += sum * weight_y * footing.slopes[deep].z;
                potential += sum * weight_y * weight_z;
            }
        }
        (gradient, potential)
    }

    /// Adds its forces, and returns its energy.
    pub fn add_forces(&mut self, mesh: &Mesh, near: &Near, positions: &[[f32; 4]], forces: &mut [Vec3]) -> f64 {
        let size = mesh.tiling.size;
        let footing = |atom: &[f32; 4]| Footing::new(mesh, Vec3::from_slice(atom), near.charge(atom[3]));
        let footings: Vec<Footing> = positions.par_iter().map(footing).collect();
        self.spread(size, &footings);
        let pitch = size.x as usize;
        let source = Source { values: &self.charges, origin: 0, pitch, layer_pitch: pitch * size.y as usize };
        self.transform.convolve(source, &mut self.potential);
        let energies = forces.par_iter_mut().zip(&footings).map(|(force, footing)| {
            let (gradient, potential) = self.gather(size, footing);
            *force -= footing.charge * (mesh.onto_points.transpose() * gradient);
            0.5 * f64::from(footing.charge * potential)
        });
        energies.sum::<f64>() + mesh.constant_energy
    }
}
