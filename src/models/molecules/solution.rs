//! Boxes of water, with or without a crystal of salt in the middle.

use std::sync::{Arc, LazyLock};

use glam::{DVec3, IVec3, UVec3};

use crate::formats::coordinates::{Coordinates, Lattice};
use crate::formats::pdb;
use crate::formats::topology::{Atom, Interaction, Label, Law, LennardJones, Topology};
use crate::patterns::taps::offsets_between;

/// A periodic cube of 64 TIP3P waters at 0.997 g/cm³, settled at 300 K.
static TILE: LazyLock<Coordinates> =
    LazyLock::new(|| pdb::parse(include_str!("../../../assets/water.pdb")).expect("the tile is well formed"));
pub const TILE_ATOMS: u64 = 192;

struct Species {
    name: &'static str,
    residue: &'static str,
    atomic_number: u8,
    mass: f64,
    charge: f64,
    sigma: f64,
    epsilon: f64,
}

/// TIP3P, after Jorgensen et al. (1983). The ions have the wells of Joung and Cheatham (2008), and three quarters of their
/// charge, which stands for the screening by electrons that a rigid water lacks.
#[rustfmt::skip]
const SPECIES: [Species; 4] = [
    Species { name: "O", residue: "HOH", atomic_number: 8, mass: 15.9994, charge: -0.834, sigma: 0.315_075, epsilon: 0.635_968 },
    Species { name: "H", residue: "HOH", atomic_number: 1, mass: 1.008, charge: 0.417, sigma: 0.0, epsilon: 0.0 },
    Species { name: "NA", residue: "NA", atomic_number: 11, mass: 22.99, charge: 0.75, sigma: 0.243_928, epsilon: 0.365_846 },
    Species { name: "CL", residue: "CL", atomic_number: 17, mass: 35.45, charge: -0.75, sigma: 0.447_766, epsilon: 0.148_913 },
];
const WATER: [u32; 3] = [0, 1, 1];
const IONS: [u32; 2] = [2, 3];
const WATER_BOND: Law = Law::Bond { length: 0.095_72, stiffness: 462_750.4 };
const WATER_ANGLE: Law = Law::Angle { angle: 104.52f64.to_radians(), stiffness: 836.8 };
/// Between neighbours in the crystal, and the least from an ion to a water's oxygen.
pub const ION_SPACING: f64 = 0.29;
const CLEARANCE: f64 = 0.27;

pub fn tile_side() -> f64 {
    TILE.lattice.map_or(0.0, |lattice| lattice.sides.x)
}

#[derive(Default)]
struct Builder {
    topology: Topology,
    positions: Vec<DVec3>,
    residues: u32,
}

impl Builder {
    /// Returns its first atom.
    fn add_residue(&mut self, kinds: &[u32], positions: impl IntoIterator<Item = DVec3>) -> u32 {
        self.residues += 1;
        for &kind in kinds {
            let Species { name, residue, atomic_number, mass, charge, .. } = SPECIES[kind as usize];
            let label = Label { name: Arc::from(name), residue: Arc::from(residue), residue_number: self.residues };
            self.topology.atoms.push(Atom {
                mass,
                charge,
                kind,
                atomic_number: Some(atomic_number),
                label: Some(label),
            });
        }
        self.positions.extend(positions);
        (self.positions.len() - kinds.len()) as u32
    }

    fn add_water(&mut self, positions: impl IntoIterator<Item = DVec3>) {
        let oxygen = self.add_residue(&WATER, positions);
        let [first, second] = [oxygen + 1, oxygen + 2];
        self.topology.exclusions.extend([[oxygen, first], [oxygen, second], [first, second]]);
        self.topology.interactions.extend([
            Interaction::new(&[oxygen, first], WATER_BOND),
            Interaction::new(&[oxygen, second], WATER_BOND),
            Interaction::new(&[first, oxygen, second], WATER_ANGLE),
        ]);
    }
}

/// So many `tiles` of water, around a cube of rock salt with `edge` ions along each side.
pub fn build(tiles: UVec3, edge: u32) -> (Topology, Coordinates) {
    let sides = tiles.as_dvec3() * tile_side();
    let last_ion = IVec3::splat(edge as i32 - 1);
    let corner = (sides - last_ion.as_dvec3() * ION_SPACING) / 2.0;
    let ion_at = |place: IVec3| corner + place.as_dvec3() * ION_SPACING;
    let is_clear = |oxygen: DVec3| {
        let nearest = || ((oxygen - corner) / ION_SPACING).round().as_ivec3().clamp(IVec3::ZERO, last_ion);
        edge == 0 || ion_at(nearest()).distance(oxygen) > CLEARANCE
    };
    let mut builder = Builder::default();
    for place in offsets_between(IVec3::ZERO, last_ion) {
        builder.add_residue(&[IONS[place.element_sum() as usize % 2]], [ion_at(place)]);
    }
    for tile in offsets_between(IVec3::ZERO, tiles.as_ivec3() - 1) {
        let shift = tile.as_dvec3() * tile_side();
        for water in TILE.positions.chunks(WATER.len()).filter(|water| is_clear(water[0] + shift)) {
            builder.add_water(water.iter().map(|position| position + shift));
        }
    }
    let Builder { mut topology, positions, .. } = builder;
    topology.lennard_jones = LennardJones::matrix(&SPECIES.map(|species| [species.sigma, species.epsilon]));
    (topology, Coordinates { positions, lattice: Some(Lattice { sides, tilt: [0.0; 3] }), ..Coordinates::default() })
}
