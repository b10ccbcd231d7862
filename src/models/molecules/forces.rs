//! A topology as the engine's operators: the energy of each kind of term, written once, and what is held rigid.

use std::collections::{BTreeMap, HashMap};
use std::f64::consts::{PI, TAU};
use std::sync::Arc;

use super::chemistry::{Chemistry, HYDROGEN};
use crate::formats::topology::{Atom, Constraint, Law, Topology};
use crate::formula::Formula;
use crate::patterns::molecules::{Clusters, Geometry, Kind, Ledger, Mesh, Near, Term, Terms};
use crate::patterns::neighbours::{Exclusions, Space};

/// 1 / 4πε₀, in kJ nm / mol for two elementary charges.
const COULOMB: f64 = 138.935_457_6;

/// All that a run needs and that no slider changes.
pub struct Forces {
    pub near: Near,
    pub exclusions: Arc<Exclusions>,
    pub terms: Arc<[Terms]>,
    pub mesh: Option<Arc<Mesh>>,
    pub clusters: Arc<Clusters>,
    /// The kind of each atom, among those of `near`.
    pub tags: Vec<f32>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Form {
    Spring,
    QuarticBond,
    Angle,
    CosineAngle,
    Torsion,
    Improper,
    /// The first four terms of a Ryckaert–Bellemans polynomial, and its last two.
    LowCosines,
    HighCosines,
    Pair,
}

impl Form {
    fn energy<'a>(self, value: Formula<'a>, constants: [Formula<'a>; 4]) -> Formula<'a> {
        let [first, second, third, fourth] = constants;
        let harmonic = |excess: Formula<'a>| 0.5 * second * excess * excess;
        match self {
            Self::Spring | Self::Angle => harmonic(value - first),
            Self::QuarticBond => 0.5 * harmonic(value * value - first * first),
            Self::CosineAngle => harmonic(value.cos() - first),
            Self::Torsion => second * (1.0 + (third * value - first).cos()),
            Self::Improper => harmonic(value - first - TAU * ((value - first + PI) / TAU).floor()),
            Self::LowCosines => first - value.cos() * (second - value.cos() * (third - value.cos() * fourth)),
            Self::HighCosines => value.cos().pow(4) * (first - value.cos() * second),
            Self::Pair => {
                let sixth = (1.0 / value).pow(6);
                first / value + (second * sixth - third) * sixth
            }
        }
    }

    fn terms(self, each: Vec<Term>) -> Terms {
        let (name, geometry, ledger) = match self {
            Self::Spring => ("spring", Geometry::Distance, Ledger::Bonds),
            Self::QuarticBond => ("quartic_bond", Geometry::Distance, Ledger::Bonds),
            Self::Angle => ("angle", Geometry::Angle, Ledger::Angles),
            Self::CosineAngle => ("cosine_angle", Geometry::Angle, Ledger::Angles),
            Self::Torsion => ("torsion", Geometry::Dihedral, Ledger::Torsions),
            Self::Improper => ("improper", Geometry::Dihedral, Ledger::Torsions),
            Self::LowCosines => ("low_cosines", Geometry::Dihedral, Ledger::Torsions),
            Self::HighCosines => ("high_cosines", Geometry::Dihedral, Ledger::Torsions),
            Self::Pair => ("scaled_pair", Geometry::Distance, Ledger::Nonbonded),
        };
        Terms::new(name, geometry, ledger, each, |value, constants| self.energy(value, constants))
    }
}

/// The forms that make up a law, each with the constants that [`Form::energy`] takes. Those without strength are left out.
fn forms(law: Law) -> Vec<(Form, Vec<f64>)> {
    let (form, constants) = match law {
        Law::Bond { length, stiffness } | Law::Spring { length, stiffness } => (Form::Spring, vec![length, stiffness]),
        Law::QuarticBond { length, stiffness } => (Form::QuarticBond, vec![length, stiffness]),
        Law::Angle { angle, stiffness } => (Form::Angle, vec![angle, stiffness]),
        Law::CosineAngle { angle, stiffness } => (Form::CosineAngle, vec![angle.cos(), stiffness]),
        Law::Torsion { height: 0.0, .. } => return Vec::new(),
        Law::Torsion { phase, height, periodicity } => (Form::Torsion, vec![phase, height, periodicity]),
        Law::Improper { angle, stiffness } => (Form::Improper, vec![angle, stiffness]),
        Law::RyckaertBellemans([low @ .., 0.0, 0.0]) => (Form::LowCosines, low.into()),
        Law::RyckaertBellemans([low @ .., c4, c5]) => {
            return vec![(Form::LowCosines, low.into()), (Form::HighCosines, vec![c4, c5])];
        }
        Law::Pair { charge_product, lennard_jones } => {
            (Form::Pair, vec![COULOMB * charge_product, lennard_jones.c12, lennard_jones.c6])
        }
    };
    Vec::from_iter(constants.iter().any(|&constant| constant != 0.0).then_some((form, constants)))
}

fn sorted(first: u32, second: u32) -> [u32; 2] {
    [first.min(second), first.max(second)]
}

/// The lengths that are held: the file's own and, if `rigid`, those of water and of all bonds to hydrogen.
fn held_lengths(topology: &Topology, chemistry: &Chemistry, rigid: bool) -> BTreeMap<[u32; 2], f64> {
    let mut held =
        BTreeMap::from_iter(topology.constraints.iter().map(|own| (sorted(own.atoms[0], own.atoms[1]), own.length)));
    let interactions = || topology.interactions.iter().filter(|_| rigid).map(|own| (own.law, own.atoms()));
    for interaction in interactions() {
        if let (Law::Bond { length, .. } | Law::QuarticBond { length, .. }, &[first, second]) = interaction
            && (chemistry.is(first, HYDROGEN) || chemistry.is(second, HYDROGEN))
        {
            held.entry(sorted(first, second)).or_insert(length);
        }
    }
    for interaction in interactions() {
        if let (Law::Angle { angle, .. } | Law::CosineAngle { angle, .. }, &[first, apex, last]) = interaction
            && chemistry.is_water(apex)
            && let Some((&near, &far)) = held.get(&sorted(first, apex)).zip(held.get(&sorted(last, apex)))
        {
            held.entry(sorted(first, last))
                .or_insert((near * near + far * far - 2.0 * near * far * angle.cos()).sqrt());
        }
    }
    held
}

fn bonded_terms(topology: &Topology, held: &BTreeMap<[u32; 2], f64>) -> Vec<Terms> {
    // A kernel needs a term, though it may be one that does nothing.
    let mut by_form = BTreeMap::from([(Form::Spring, vec![Term::new(&[0], &[])])]);
    for interaction in &topology.interactions {
        let atoms = interaction.atoms();
        let mut sides = (0..atoms.len()).flat_map(|own| (0..own).map(move |other| sorted(atoms[own], atoms[other])));
        if matches!(interaction.law, Law::Pair { .. }) || !sides.all(|side| held.contains_key(&side)) {
            for (form, constants) in forms(interaction.law) {
                by_form.entry(form).or_default().push(Term::new(atoms, &constants));
            }
        }
    }
    by_form.into_iter().map(|(form, each)| form.terms(each)).collect()
}

impl Forces {
    /// A periodic `space` comes with its cutoff. The error is a cause.
    pub fn new(
        topology: &Topology,
        chemistry: &Chemistry,
        periodic: Option<(&Space, f64)>,
        rigid: bool,
    ) -> Result<Self, String> {
        let count = topology.atoms.len();
        let held = held_lengths(topology, chemistry, rigid);
        if let Some(([first, second], length)) = held.iter().find(|(_, length)| !(1e-3..10.0).contains(*length)) {
            return Err(format!(
                "atoms {} and {} are held {length} nm apart, which cannot be meant",
                first + 1,
                second + 1
            ));
        }
        let constraints = Vec::from_iter(held.iter().map(|(&atoms, &length)| Constraint { atoms, length }));
        let clusters = Clusters::new(count, &constraints).map_err(|atom| {
            let limit = "five atoms and four constraints, which is enough for water and for bonds to hydrogen";
            format!("constraints join atom {} to a group that is past the limit of {limit}", atom + 1)
        })?;

        let charges = Vec::from_iter(topology.atoms.iter().map(|atom| (atom.charge * COULOMB.sqrt()) as f32));
        let mut kinds = Vec::new();
        let mut known = HashMap::new();
        let tag = |(atom, &charge): (&Atom, &f32)| {
            *known.entry((atom.kind, charge.to_bits())).or_insert_with(|| {
                kinds.push(Kind { charge, lennard_jones: atom.kind });
                kinds.len() as f32 - 1.0
            })
        };
        let tags = topology.atoms.iter().zip(&charges).map(tag).collect();
        let matrix = &topology.lennard_jones;
        let near = Near::new(kinds, matrix.len(), |own, other| [matrix[own][other].c12, matrix[own][other].c6]);
        let mut near = near.ok_or("the atoms have too many different charges for so many Lennard-Jones types")?;

        let mut excluded = Vec::from_iter(topology.exclusions.iter().map(|&[first, second]| sorted(first, second)));
        excluded.sort_unstable();
        excluded.dedup();
        let mut terms = bonded_terms(topology, &held);
        let mut mesh = None;
        if let Some((space, cutoff)) = periodic {
            let own = Mesh::new(space, cutoff, charges.iter().map(|&charge| charge.into()));
            let own = own.ok_or("the box is too large for a mesh at this cutoff: lengthen `model.cutoff`")?;
            let product = |pair: &[u32; 2]| pair.iter().map(|&atom| f64::from(charges[atom as usize])).product::<f64>();
            let charged = excluded.iter().filter(|pair| product(pair) != 0.0);
            terms.push(own.mending(charged.map(|pair| Term::new(pair, &[product(pair)]))));
            near = near.screened(&own);
            mesh = Some(Arc::new(own));
        }
        let exclusions = Arc::new(Exclusions::new(count, &excluded));
        Ok(Self { near, exclusions, terms: terms.into(), mesh, clusters: clusters.into(), tags })
    }
}
