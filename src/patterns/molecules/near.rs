//! The near pairs: Lennard-Jones, and the part of Coulomb's law that the mesh does not hold.
//!
//! That part is 1/r − erf(βr)/r. The second term is smooth in r², so within the cutoff it is a polynomial, and so is its force.

use std::f64::consts::{FRAC_2_SQRT_PI, PI};
use std::sync::Arc;

use crate::formula::Real;
use crate::patterns::neighbours::{Effect, Pair, PairRule};

/// The coefficients of a polynomial, which leave an error of about a millionth.
const COEFFICIENTS: usize = 11;

/// What atoms of the same tag share.
#[derive(Debug, Clone, Copy)]
pub struct Kind {
    pub charge: f32,
    /// Its row and column in the Lennard-Jones matrix.
    pub lennard_jones: u32,
}

#[derive(Clone)]
pub struct Near {
    pub(super) kinds: Arc<[Kind]>,
    /// Each kind's charge, and then where its row starts. A row has c12, c6 and the charge of every kind.
    table: Arc<[f32]>,
    screening: Option<Screening>,
}

/// Polynomials in 2 (r / cutoff)² − 1, the highest power first.
#[derive(Clone)]
struct Screening {
    cutoff: f32,
    beta: f32,
    /// In units of β.
    potential: [f32; COEFFICIENTS],
    /// The force for each unit of offset, in units of β³.
    push: [f32; COEFFICIENTS],
}

/// The polynomial that meets a curve at Chebyshev's nodes, between −1 and 1.
fn interpolation(curve: impl Fn(f64) -> f64) -> [f32; COEFFICIENTS] {
    let nodes: [f64; COEFFICIENTS] = std::array::from_fn(|k| (PI * (k as f64 + 0.5) / COEFFICIENTS as f64).cos());
    let mut differences = nodes.map(curve);
    for order in 1..COEFFICIENTS {
        for k in (order..COEFFICIENTS).rev() {
            differences[k] = (differences[k] - differences[k - 1]) / (nodes[k] - nodes[k - order]);
        }
    }
    // Newton's form, multiplied out.
    let mut powers = [0.0; COEFFICIENTS];
    for (node, difference) in nodes.into_iter().zip(differences).rev() {
        powers = std::array::from_fn(|k| powers.get(k + 1).copied().unwrap_or(difference) - node * powers[k]);
    }
    powers.map(|power| power as f32)
}

#[inline(always)]
fn polynomial<T: Real>(coefficients: &[f32; COEFFICIENTS], x: T) -> T {
    let mut sum = x.of(coefficients[0]);
    for &coefficient in &coefficients[1..] {
        sum = sum * x + x.of(coefficient);
    }
    sum
}

impl Near {
    /// The entries of a table whose places a kernel can find from an f32.
    const MOST_ENTRIES: usize = 1 << 23;

    /// `coefficients` gives c12 and c6 for two of so many `types`. None if there are too many kinds.
    pub fn new(kinds: Vec<Kind>, types: usize, coefficients: impl Fn(usize, usize) -> [f64; 2]) -> Option<Self> {
        let count = kinds.len();
        if count * (2 + 3 * types) > Self::MOST_ENTRIES {
            return None;
        }
        let mut table = Vec::from_iter(kinds.iter().map(|kind| kind.charge));
        table.extend(kinds.iter().map(|kind| (count * (2 + 3 * kind.lennard_jones as usize)) as f32));
        for (own, other) in (0..types).flat_map(|own| kinds.iter().map(move |other| (own, other))) {
            let [c12, c6] = coefficients(own, other.lennard_jones as usize);
            table.extend([c12 as f32, c6 as f32, other.charge]);
        }
        Some(Self { kinds: kinds.into(), table: table.into(), screening: None })
    }

    /// Less what this mesh holds.
    pub fn screened(self, mesh: &super::Mesh) -> Self {
        let scaled = |x: f64| super::Mesh::reach() * (0.5 * x + 0.5).sqrt();
        let potential = |z: f64| libm::erf(z) / z;
        let push = |z: f64| (potential(z) - FRAC_2_SQRT_PI * (-z * z).exp()) / (z * z);
        let screening = Screening {
            cutoff: (super::Mesh::reach() / mesh.beta) as f32,
            beta: mesh.beta as f32,
            potential: interpolation(|x| potential(scaled(x))),
            push: interpolation(|x| push(scaled(x))),
        };
        Self { screening: Some(screening), ..self }
    }

    #[inline(always)]
    pub(super) fn charge(&self, tag: f32) -> f32 {
        self.table[tag as usize]
    }

    /// c12 and c6.
    pub(super) fn lennard_jones(&self, [own, other]: [f32; 2]) -> [f64; 2] {
        let entry = self.table[self.kinds.len() + own as usize] as usize + 3 * other as usize;
        [self.table[entry].into(), self.table[entry + 1].into()]
    }
}

impl PairRule for Near {
    const CONSERVATIVE: bool = true;

    fn table(&self) -> &[f32] {
        &self.table
    }

    #[inline(always)]
    fn interact<T: Real>(&self, pair: &Pair<T>) -> Effect<T> {
        let one = pair.squared.of(1.0);
        let [own, other] = pair.tags;
        let row = (own + one.parameter("kinds", self.kinds.len() as f32)).look_up_within(&self.table);
        let entry = row + other * one.of(3.0);
        let charges = own.look_up_within(&self.table) * (entry + one.of(2.0)).look_up_within(&self.table);
        let inverse = one / pair.squared.sqrt();
        let second = inverse * inverse;
        let sixth = second * second * second;
        let repulsion = entry.look_up_within(&self.table) * sixth;
        let attraction = (entry + one).look_up_within(&self.table);
        let mut potential = inverse;
        let mut push = inverse * second;
        if let Some(screening) = &self.screening {
            let x = pair.squared * one.parameter("scale", 2.0 / screening.cutoff.powi(2)) - one;
            potential = potential - one.parameter("beta", screening.beta) * polynomial(&screening.potential, x);
            push = push - one.parameter("beta_cubed", screening.beta.powi(3)) * polynomial(&screening.push, x);
        }
        let of_lennard_jones = (repulsion * one.of(12.0) - attraction * one.of(6.0)) * sixth * second;
        Effect {
            force: pair.offset * (of_lennard_jones + charges * push),
            energy: (repulsion - attraction) * sixth + charges * potential,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_interpolation_follows_a_smooth_curve() {
        let coefficients = interpolation(|x| (-2.0 * x).exp());
        for x in [-1.0, -0.3, 0.0, 0.77, 1.0] {
            assert!((polynomial(&coefficients, x) - f64::exp(-2.0 * x)).abs() < 2e-6);
        }
    }
}
