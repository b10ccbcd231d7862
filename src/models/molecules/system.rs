//! The molecules of a scene and their box, from its files or from a generator.

use std::borrow::Cow;
use std::sync::Arc;

use glam::{DVec3, UVec3};

use super::chemistry::{Chemistry, Forest};
use super::forces::Forces;
use super::{COORDINATES, CUTOFF, RIGID, names, peptide, solution};
use crate::error::{Error, Result};
use crate::formats::Data;
use crate::formats::coordinates::{Coordinates, Lattice};
use crate::formats::topology::{Label, MOST_ATOMS, Protocol, Topology};
use crate::memory;
use crate::models::Input;
use crate::patterns::neighbours::{Boundary, Space, Tilt};
use crate::settings::{Holds, Setting, Settings};
use crate::views::{Part, Rib, Skeleton};

const USUAL_CUTOFF: f64 = 0.9;
/// Without a box every pair interacts, which is what a cutoff of this length gives.
const OPEN_CUTOFF: f64 = 1000.0;
const MOST_OPEN_ATOMS: usize = 1 << 14;
/// A molecule of more atoms is put in the middle of the picture.
const LARGEST_SOLVENT: usize = 20;
/// The memory that an atom takes while a system is built.
const BYTES_OF_ATOM: u64 = 700;

pub const CONTENTS: Setting<Contents> = Setting::enumerated(
    "start.contents",
    &["water", "brine", "peptide"],
    "Without a file: TIP3P water, the same around a crystal of salt, or a stretched chain of alanine in open space.",
);
pub const CELLS: Setting<Vec<u32>> = Setting::holding(
    "start.cells",
    Holds::Axes(&Holds::Whole(1, 256)),
    "The cubes of 64 waters along each axis. Each is 1.24 nm wide.",
)
.default_list("3")
.affordable(2);
pub const CRYSTAL: Setting<u32> =
    Setting::whole("start.crystal", 1..=64, "The ions along an edge of the crystal of salt.")
        .default(4)
        .slider(2.0, 8.0);
pub const RESIDUES: Setting<u32> = Setting::whole("start.residues", 2..=2000, "The length of the chain of alanine.")
    .default(24)
    .slider(6.0, 100.0)
    .affordable(40);

#[derive(Debug, Clone, Copy, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Contents {
    Water,
    Brine,
    Peptide,
}

/// What a system is made from. It is cheap to find, unlike the system.
enum Source<'a> {
    Files { name: &'a str, topology: &'a Topology, coordinates: &'a Coordinates },
    Solution { tiles: UVec3, crystal: u32 },
    Peptide { residues: u32 },
}

impl<'a> Source<'a> {
    fn of_files(input: &mut Input<'a>, name: &'a str, topology: &'a Topology) -> Result<Self> {
        input.settings.mark_used(&COORDINATES);
        let Some((other_name, Data::Coordinates(coordinates))) = input.coordinates.map(|(name, data)| (name, &**data))
        else {
            let cause =
                "no coordinates lie beside this topology under the same name: name their file in `start.coordinates`";
            return Err(Error::in_file(name, cause));
        };
        let [count, expected] = [coordinates.positions.len(), topology.atoms.len()];
        if count != expected {
            return Err(Error::in_file(other_name, format!("it has {count} atoms, and the topology has {expected}")));
        }
        Ok(Self::Files { name, topology, coordinates })
    }

    fn generated(settings: &mut Settings, notes: &mut Vec<String>) -> Result<Self> {
        let crystal = match settings.get(&CONTENTS)? {
            Contents::Peptide => return Ok(Self::Peptide { residues: settings.get(&RESIDUES)? }),
            Contents::Brine => settings.get(&CRYSTAL)?,
            Contents::Water => 0,
        };
        let tiles = match settings.get(&CELLS)?[..] {
            [all] => UVec3::splat(all),
            [x, y, z] => UVec3::new(x, y, z),
            _ => return Err(settings.fault(&CELLS, "`start.cells` has two values, and the world has three dimensions")),
        };
        let count = tiles.as_u64vec3().element_product() * solution::TILE_ATOMS;
        if count > MOST_ATOMS as u64 {
            return Err(settings.fault(&CELLS, format!("{count} atoms are past the limit of {MOST_ATOMS}")));
        }
        // An even number of ions along each edge keeps a crystal neutral.
        let room = (f64::from(tiles.min_element()) * solution::tile_side() / solution::ION_SPACING) as u32 - 1;
        if crystal > room {
            notes.push(format!("the crystal is cut to {} ions on a side, to fit the box", room / 2 * 2));
            return Ok(Self::Solution { tiles, crystal: room / 2 * 2 });
        }
        Ok(Self::Solution { tiles, crystal })
    }

    fn lattice(&self) -> Option<Lattice> {
        match *self {
            Self::Files { topology, coordinates, .. } => {
                coordinates.lattice.or(topology.lattice).filter(|_| !topology.is_isolated)
            }
            Self::Solution { tiles, .. } => {
                Some(Lattice { sides: tiles.as_dvec3() * solution::tile_side(), tilt: [0.0; 3] })
            }
            Self::Peptide { .. } => None,
        }
    }

    /// Differs wherever the molecules would. A file's data stays in its place for as long as a scene has it.
    fn recipe(&self) -> String {
        match *self {
            Self::Files { name, topology, coordinates } => format!("{name} {topology:p} {coordinates:p}"),
            Self::Solution { tiles, crystal } => format!("{tiles} {crystal}"),
            Self::Peptide { residues } => residues.to_string(),
        }
    }

    fn molecules(&self) -> Result<(Cow<'a, Topology>, Cow<'a, Coordinates>)> {
        let admit = |atoms: u64| memory::admit("these molecules", BYTES_OF_ATOM * atoms);
        let (topology, coordinates) = match *self {
            Self::Files { topology, coordinates, .. } => {
                return admit(topology.atoms.len() as u64)
                    .map(|()| (Cow::Borrowed(topology), Cow::Borrowed(coordinates)));
            }
            Self::Solution { tiles, crystal } => {
                admit(tiles.as_u64vec3().element_product() * solution::TILE_ATOMS)?;
                solution::build(tiles, crystal)
            }
            Self::Peptide { residues } => peptide::build(residues as usize),
        };
        Ok((Cow::Owned(topology), Cow::Owned(coordinates)))
    }
}

pub struct System {
    pub forces: Forces,
    pub space: Space,
    pub cutoff: f64,
    /// Where the space's corner lies in the coordinates of files.
    pub origin: DVec3,
    pub masses: Vec<f64>,
    /// The first ones, with the box and with a label for each atom.
    pub coordinates: Coordinates,
    pub elements: Vec<u8>,
    pub forest: Forest,
    pub skeleton: Arc<Skeleton>,
}

/// The space, and its corner. A solute lies in its middle, and without a box it is a cube around the atoms.
fn space(lattice: Option<Lattice>, positions: &[DVec3], forest: &Forest) -> (Space, DVec3) {
    let bounds = |points: &mut dyn Iterator<Item = DVec3>| {
        points.fold([DVec3::MAX, DVec3::MIN], |[low, high], point| [low.min(point), high.max(point)])
    };
    let Some(Lattice { sides, tilt }) = lattice else {
        let [low, high] = bounds(&mut positions.iter().copied());
        let side = DVec3::splat((high - low).max_element() + 0.5);
        return (Space::new(side.as_vec3(), [Boundary::Open; 3], 3), (low + high - side) / 2.0);
    };
    let space = Space { tilt: Tilt::reduced(tilt, sides), ..Space::new(sides.as_vec3(), [Boundary::Periodic; 3], 3) };
    if forest.largest().len() <= LARGEST_SOLVENT {
        return (space, DVec3::ZERO);
    }
    let mut whole = positions.to_vec();
    forest.make_whole(&mut whole, &space);
    let [low, high] = bounds(&mut forest.largest().iter().map(|&atom| whole[atom as usize]));
    (space, (low + high - sides) / 2.0)
}

fn skeleton(chemistry: &Chemistry, forest: &Forest) -> Skeleton {
    let part = |atom: u32| Part {
        parent: forest.parents[atom as usize],
        element: chemistry.elements[atom as usize].into(),
        is_water: chemistry.is_water(atom).into(),
        is_bonded: (!chemistry.partners[atom as usize].is_empty()).into(),
    };
    let backbone = chemistry.backbone();
    let chains = backbone.chunk_by(|own, next| chemistry.partners[own.carbon as usize].contains(&next.nitrogen));
    let mut ribs = Vec::new();
    for chain in chains.filter(|chain| chain.len() > 2) {
        let first = ribs.len() as u32;
        let ends = [first, first + chain.len() as u32 - 1];
        ribs.extend(chain.iter().map(|own| Rib { atoms: [own.alpha_carbon, own.carbon, own.oxygen], ends }));
    }
    Skeleton::new((0..chemistry.elements.len() as u32).map(part).collect(), chemistry.bonds().collect(), ribs)
}

impl System {
    fn build(source: &Source, cutoff: f64, rigid: bool, fault: impl Fn(String) -> Error) -> Result<Self> {
        let (topology, coordinates) = source.molecules()?;
        let lattice = source.lattice();
        let count = topology.atoms.len();
        if lattice.is_none() && count > MOST_OPEN_ATOMS {
            return Err(fault(format!(
                "without a box every pair interacts, and {count} atoms are past the limit of {MOST_OPEN_ATOMS}"
            )));
        }
        let chemistry = Chemistry::of(&topology);
        let forest = chemistry.forest();
        let (space, origin) = space(lattice, &coordinates.positions, &forest);
        let labels: Option<Vec<Label>> = topology.atoms.iter().map(|atom| atom.label.clone()).collect();
        let labels = labels.or_else(|| Some(coordinates.labels.clone()).filter(|labels| !labels.is_empty()));
        Ok(Self {
            forces: Forces::new(&topology, &chemistry, lattice.map(|_| (&space, cutoff)), rigid).map_err(fault)?,
            space,
            cutoff,
            origin,
            masses: topology.atoms.iter().map(|atom| atom.mass).collect(),
            coordinates: Coordinates {
                lattice,
                labels: labels.unwrap_or_else(|| names::labels(&chemistry, &forest)),
                ..coordinates.into_owned()
            },
            skeleton: skeleton(&chemistry, &forest).into(),
            elements: chemistry.elements,
            forest,
        })
    }

    /// With how its files ask to be run.
    pub fn load(input: &mut Input) -> Result<(Arc<Self>, Protocol)> {
        let (source, protocol) = match input.file.map(|(name, data)| (name, &**data)) {
            Some((name, Data::Topology(topology))) => (Source::of_files(input, name, topology)?, topology.protocol),
            _ => (Source::generated(&mut input.settings, &mut input.notes)?, Protocol::default()),
        };
        let cutoff = source.lattice().map_or(Ok(OPEN_CUTOFF), |lattice| cutoff(input, lattice, protocol))?;
        let rigid = input.settings.get(&RIGID)?;
        let name = input.file.map_or(&*input.settings.scene, |(name, _)| name);
        let build = || Self::build(&source, cutoff, rigid, |cause| Error::in_file(name, cause));
        Ok((input.memo.get(format!("{} {cutoff} {rigid}", source.recipe()), build)?, protocol))
    }
}

fn cutoff(input: &mut Input, lattice: Lattice, protocol: Protocol) -> Result<f64> {
    let settings = &mut input.settings;
    let half = (500.0 * lattice.sides.min_element()).floor() / 1000.0;
    if !settings.has(&CUTOFF) && protocol.cutoff.is_none() && half < USUAL_CUTOFF {
        input.notes.push(format!("`model.cutoff` is {half} nm, half the box, rather than {USUAL_CUTOFF}"));
    }
    let cutoff = settings.get_or(&CUTOFF, protocol.cutoff.unwrap_or(USUAL_CUTOFF.min(half)))?;
    if 2.0 * cutoff > lattice.sides.min_element() {
        let cause =
            format!("a periodic box must be two cutoffs wide: this one allows a cutoff of {half} nm, not {cutoff}");
        return Err(settings.fault(&CUTOFF, cause));
    }
    Ok(cutoff)
}
