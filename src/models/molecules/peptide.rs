//! A stretched chain of alanine in open space, under a small force field that is made to fold it in seconds.
//!
//! Carbons are united with their hydrogens. Hydrogen bonds come from the charges of the backbone, and a weak torsion
//! favours the angles of an α-helix.

use std::collections::HashSet;
use std::f64::consts::PI;

use glam::DVec3;

use super::chemistry::{CARBON, HYDROGEN, NITROGEN, OXYGEN};
use crate::formats::coordinates::Coordinates;
use crate::formats::topology::{Atom, Interaction, Label, Law, LennardJones, Topology, pairs_within};

const BOND_STIFFNESS: f64 = 250_000.0;
const ANGLE_STIFFNESS: f64 = 500.0;
const IMPROPER_STIFFNESS: f64 = 300.0;
const PEPTIDE_BARRIER: f64 = 35.0;
const HELIX_BIAS: f64 = 7.0;
/// The shares of Coulomb's law and of Lennard-Jones that act between atoms three bonds apart.
const SCALED_CHARGES: f64 = 0.833;
const SCALED_WELLS: f64 = 0.125;
/// φ and ψ, in degrees.
const STRETCHED: [f64; 2] = [-120.0, 130.0];
const HELICAL: [f64; 2] = [-60.0, -45.0];

struct Site {
    name: &'static str,
    atomic_number: u8,
    mass: f64,
    charge: f64,
    /// Sigma and epsilon.
    well: [f64; 2],
    /// Counted from the residue's first: the atom that it is bonded to, and the two that give its angle and its dihedral.
    behind: [i32; 3],
    length: f64,
    angle: f64,
    dihedral: f64,
}

#[rustfmt::skip]
const RESIDUE: [Site; 6] = [
    Site { name: "N", atomic_number: NITROGEN, mass: 14.007, charge: -0.5, well: [0.325, 0.71], behind: [-2, -4, -6], length: 0.133, angle: 116.0, dihedral: STRETCHED[1] },
    Site { name: "H", atomic_number: HYDROGEN, mass: 1.008, charge: 0.3, well: [0.1, 0.07], behind: [0, -2, -4], length: 0.101, angle: 119.5, dihedral: 0.0 },
    Site { name: "CA", atomic_number: CARBON, mass: 13.019, charge: 0.2, well: [0.38, 0.33], behind: [0, -2, -4], length: 0.146, angle: 122.0, dihedral: 180.0 },
    Site { name: "CB", atomic_number: CARBON, mass: 15.035, charge: 0.0, well: [0.39, 0.67], behind: [2, 0, -2], length: 0.153, angle: 110.0, dihedral: STRETCHED[0] - 122.0 },
    Site { name: "C", atomic_number: CARBON, mass: 12.011, charge: 0.5, well: [0.34, 0.4], behind: [2, 0, -2], length: 0.152, angle: 111.0, dihedral: STRETCHED[0] },
    Site { name: "O", atomic_number: OXYGEN, mass: 15.999, charge: -0.5, well: [0.296, 0.88], behind: [4, 2, 0], length: 0.123, angle: 121.0, dihedral: STRETCHED[1] - 180.0 },
];
/// The atoms of torsions, counted as in [`Site::behind`].
const PHI: [i32; 4] = [-2, 0, 2, 4];
const PSI: [i32; 4] = [0, 2, 4, 6];
const OMEGA: [i32; 4] = [2, 4, 6, 8];
/// These keep the amide and the carbonyl flat, and the α-carbon left-handed.
const IMPROPERS: [[i32; 4]; 3] = [[0, -2, 2, 1], [4, 2, 6, 5], [2, 0, 4, 3]];

fn dihedral([a, b, c, d]: [DVec3; 4]) -> f64 {
    let near = (b - a).cross(c - b);
    let far = (c - b).cross(d - c);
    near.cross(far).dot((c - b).normalize()).atan2(near.dot(far))
}

/// It grows from a residue of scaffolding, which is then left out.
fn grow(residues: usize) -> Vec<DVec3> {
    let mut positions = vec![DVec3::ZERO, DVec3::ZERO, DVec3::X, DVec3::ZERO, DVec3::ONE, DVec3::ZERO];
    for (place, site) in RESIDUE.iter().enumerate().cycle().take(RESIDUE.len() * residues) {
        let first = (positions.len() - place) as i32;
        let [bonded, second, third] = site.behind.map(|offset| positions[(first + offset) as usize]);
        let along = (bonded - second).normalize();
        let normal = (second - third).cross(along).normalize();
        let (sine, cosine) = site.angle.to_radians().sin_cos();
        let turn = site.dihedral.to_radians();
        let across = normal.cross(along) * turn.cos() + normal * turn.sin();
        positions.push(bonded + site.length * (across * sine - along * cosine));
    }
    positions.split_off(RESIDUE.len())
}

pub fn build(residues: usize) -> (Topology, Coordinates) {
    let positions = grow(residues);
    let mut topology =
        Topology { lennard_jones: LennardJones::matrix(&RESIDUE.map(|site| site.well)), ..Topology::default() };
    let mut bonds = Vec::new();
    for residue in 0..residues {
        let first = (residue * RESIDUE.len()) as i32;
        let atom = |offset: i32| u32::try_from(first + offset).ok().filter(|&atom| (atom as usize) < positions.len());
        for (kind, site) in (0..).zip(&RESIDUE) {
            let label = Label { name: site.name.into(), residue: "ALA".into(), residue_number: residue as u32 + 1 };
            let &Site { mass, charge, atomic_number, .. } = site;
            topology.atoms.push(Atom { mass, charge, kind, atomic_number: Some(atomic_number), label: Some(label) });
            bonds.extend(atom(site.behind[0]).map(|bonded| [bonded, first as u32 + kind]));
        }
        let four =
            |offsets: [i32; 4]| Some([atom(offsets[0])?, atom(offsets[1])?, atom(offsets[2])?, atom(offsets[3])?]);
        let favouring =
            |degrees: f64, height| Law::Torsion { phase: degrees.to_radians() + PI, height, periodicity: 1.0 };
        let planar = Law::Torsion { phase: PI, height: PEPTIDE_BARRIER, periodicity: 2.0 };
        for (offsets, law) in
            [(PHI, favouring(HELICAL[0], HELIX_BIAS)), (PSI, favouring(HELICAL[1], HELIX_BIAS)), (OMEGA, planar)]
        {
            topology.interactions.extend(four(offsets).map(|atoms| Interaction::new(&atoms, law)));
        }
        for atoms in IMPROPERS.into_iter().filter_map(four) {
            let angle = dihedral(atoms.map(|atom| positions[atom as usize]));
            topology
                .interactions
                .push(Interaction::new(&atoms, Law::Improper { angle, stiffness: IMPROPER_STIFFNESS }));
        }
    }
    // Bonds and angles rest as they were built.
    let offset = |from: u32, to: u32| positions[to as usize] - positions[from as usize];
    for (place, &[apex, atom]) in bonds.iter().enumerate() {
        let law = Law::Bond { length: offset(apex, atom).length(), stiffness: BOND_STIFFNESS };
        topology.interactions.push(Interaction::new(&[apex, atom], law));
        for earlier in bonds[..place].iter().rev().take(RESIDUE.len()).filter(|earlier| earlier.contains(&apex)) {
            let other = earlier[0] + earlier[1] - apex;
            let law =
                Law::Angle { angle: offset(apex, atom).angle_between(offset(apex, other)), stiffness: ANGLE_STIFFNESS };
            topology.interactions.push(Interaction::new(&[other, apex, atom], law));
        }
    }
    topology.exclusions = pairs_within(3, positions.len(), &bonds).collect();
    let nearer: HashSet<[u32; 2]> = pairs_within(2, positions.len(), &bonds).collect();
    for ends in topology.exclusions.iter().filter(|&ends| !nearer.contains(ends)) {
        let [first, last] = ends.map(|atom| &topology.atoms[atom as usize]);
        let law = Law::Pair {
            charge_product: SCALED_CHARGES * first.charge * last.charge,
            lennard_jones: topology.lennard_jones[first.kind as usize][last.kind as usize].times(SCALED_WELLS),
        };
        topology.interactions.push(Interaction::new(ends, law));
    }
    (topology, Coordinates { positions, ..Coordinates::default() })
}
