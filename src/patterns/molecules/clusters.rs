//! Atoms that constraints hold together, and the solver for them.
//!
//! All constraints of a cluster are solved at once, by Newton's method on their multipliers: M-SHAKE, after Kräutler et al.
//! (2001). For water that gives what SETTLE gives. The twin of `cluster.wgsl`.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec3, Vec4};

use crate::formats::topology::Constraint;

pub const MOST_ATOMS: usize = 5;
pub const MOST_CONSTRAINTS: usize = 4;
pub const MOST_ITERATIONS: u32 = 16;
/// A squared length that is off by less than this share is right to rounding after one more iteration.
pub const NEARLY_MET: f32 = 5e-4;

/// `Cluster` in WGSL. A free atom is a cluster of one.
#[repr(C)]
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
pub struct Cluster {
    /// Zero for a constraint that it does not have.
    squared_lengths: [f32; MOST_CONSTRAINTS],
    atoms: [u32; MOST_ATOMS],
    count: u32,
    /// For each constraint a byte: the place of its one atom, and of its other. They are equal where there is no constraint.
    heads: [u8; MOST_CONSTRAINTS],
    tails: [u8; MOST_CONSTRAINTS],
}

#[cfg(test)]
crate::gpu::shared::shared!(cluster_matches_wgsl: Cluster as Cluster in "patterns/molecules/cluster" {
    squared_lengths, atoms, count, heads, tails
});

impl Cluster {
    pub fn atoms(&self) -> &[u32] {
        &self.atoms[..self.count as usize]
    }

    /// The places of each one's atoms, and its squared length.
    pub fn constraints(&self) -> impl Iterator<Item = ([usize; 2], f32)> {
        let all =
            (0..MOST_CONSTRAINTS).map(|k| ([self.heads[k].into(), self.tails[k].into()], self.squared_lengths[k]));
        all.filter(|&(_, squared)| squared > 0.0)
    }
}

pub struct Clusters {
    pub(super) each: Vec<Cluster>,
    /// For each atom, its cluster and its place in that.
    pub(super) homes: Vec<[u32; 2]>,
    pub constraints: usize,
}

impl Clusters {
    /// No pair may be constrained twice. The error is an atom of a cluster that is too large.
    pub fn new(count: usize, constraints: &[Constraint]) -> Result<Self, u32> {
        let mut leaders = Vec::from_iter(0..count as u32);
        let leader_of = |leaders: &[u32], mut atom: u32| {
            for _ in 0..MOST_ATOMS {
                atom = leaders[atom as usize];
            }
            atom
        };
        for constraint in constraints {
            let [first, second] = constraint.atoms.map(|atom| leader_of(&leaders, atom));
            leaders[first.max(second) as usize] = first.min(second);
        }
        let mut each = Vec::<Cluster>::new();
        let mut homes = Vec::<[u32; 2]>::with_capacity(count);
        for atom in 0..count as u32 {
            let leader = leaders[atom as usize];
            if leader == atom {
                each.push(Cluster::zeroed());
            }
            let number = homes.get(leader as usize).map_or(each.len() as u32 - 1, |home| home[0]);
            let cluster = &mut each[number as usize];
            *cluster.atoms.get_mut(cluster.count as usize).ok_or(atom)? = atom;
            homes.push([number, cluster.count]);
            cluster.count += 1;
        }
        for &Constraint { atoms, length } in constraints {
            let [[number, head], [other_number, tail]] = atoms.map(|atom| homes[atom as usize]);
            let cluster = &mut each[number as usize];
            let free = cluster.constraints().count();
            if number != other_number || free == MOST_CONSTRAINTS {
                return Err(atoms[0]);
            }
            cluster.squared_lengths[free] = (length * length) as f32;
            cluster.heads[free] = head as u8;
            cluster.tails[free] = tail as u8;
        }
        Ok(Self { each, homes, constraints: constraints.len() })
    }
}

/// A vector for each atom of a cluster.
pub type Vectors = [Vec3; MOST_ATOMS];
/// One for each constraint.
type Spans = [Vec3; MOST_CONSTRAINTS];

/// A cluster where it stands.
pub struct Solver<'a> {
    cluster: &'a Cluster,
    inverse_masses: [f32; MOST_ATOMS],
    /// From each constraint's tail to its head. Its force acts along that.
    spans: Spans,
    /// How far a unit multiplier of one constraint moves the span of another, in spans of the first.
    coupling: [Vec4; MOST_CONSTRAINTS],
}

impl<'a> Solver<'a> {
    /// `offsets` are from any one point, with no periodic face between them.
    pub fn new(cluster: &'a Cluster, offsets: &Vectors, inverse_masses: [f32; MOST_ATOMS]) -> Self {
        let mut solver =
            Self { cluster, inverse_masses, spans: Spans::default(), coupling: [Vec4::ZERO; MOST_CONSTRAINTS] };
        solver.spans = solver.spans_of(offsets);
        for (atom, inverse_mass) in inverse_masses.into_iter().enumerate().take(cluster.count as usize) {
            let signs = solver.signs(atom);
            (0..MOST_CONSTRAINTS).for_each(|k| solver.coupling[k] += signs * signs[k] * inverse_mass);
        }
        solver
    }

    /// For each constraint: 1 if the atom is its head, and −1 if it is its tail.
    fn signs(&self, atom: usize) -> Vec4 {
        let is = |ends: [u8; MOST_CONSTRAINTS]| Vec4::from(ends.map(|end| f32::from(usize::from(end) == atom)));
        is(self.cluster.heads) - is(self.cluster.tails)
    }

    fn spans_of(&self, vectors: &Vectors) -> Spans {
        std::array::from_fn(|k| {
            vectors[usize::from(self.cluster.heads[k])] - vectors[usize::from(self.cluster.tails[k])]
        })
    }

    /// Adds the moves that change each span by so much `along` these directions.
    fn push(&self, vectors: &mut Vectors, directions: &Spans, along: Vec4) {
        let column = |k: usize| {
            let idle = Vec4::AXES[k] * f32::from(self.cluster.squared_lengths[k] == 0.0);
            self.coupling[k] * Vec4::from(directions.map(|direction| direction.dot(self.spans[k]))) + idle
        };
        let multipliers = Mat4::from_cols(column(0), column(1), column(2), column(3)).inverse() * along;
        for (k, ([head, tail], _)) in self.cluster.constraints().enumerate() {
            vectors[head] += self.spans[k] * (multipliers[k] * self.inverse_masses[head]);
            vectors[tail] -= self.spans[k] * (multipliers[k] * self.inverse_masses[tail]);
        }
    }

    /// Takes away what would stretch a constraint.
    pub fn project(&self, velocities: &mut Vectors) {
        if self.cluster.count > 1 {
            let rates = self.spans_of(velocities);
            self.push(velocities, &self.spans, -Vec4::from(std::array::from_fn(|k| rates[k].dot(self.spans[k]))));
        }
    }

    /// Mends some `moves` so that the constraints hold after them. Returns whether that was possible.
    pub fn restore(&self, moves: &mut Vectors) -> bool {
        let wanted = Vec4::from(self.cluster.squared_lengths);
        self.cluster.count == 1
            || (0..MOST_ITERATIONS).any(|_| {
                let changes = self.spans_of(moves);
                let spans: Spans = std::array::from_fn(|k| self.spans[k] + changes[k]);
                let shortfall = wanted - Vec4::from(spans.map(Vec3::length_squared));
                self.push(moves, &spans, 0.5 * shortfall);
                shortfall.abs().cmple(NEARLY_MET * wanted).all()
            })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chain(atoms: u32) -> Vec<Constraint> {
        (1..atoms).rev().map(|atom| Constraint { atoms: [atom, atom - 1], length: 0.1 }).collect()
    }

    #[test]
    fn a_cluster_has_at_most_five_atoms() {
        let clusters = Clusters::new(7, &chain(5)).unwrap();
        assert_eq!(Vec::from_iter(clusters.each.iter().map(Cluster::atoms)), [&[0, 1, 2, 3, 4][..], &[5], &[6]]);
        assert!(Clusters::new(7, &chain(6)).is_err() && Clusters::new(99, &chain(99)).is_err());
    }
}
