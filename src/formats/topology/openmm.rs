//! OpenMM's serialised `System`, and the `Integrator` beside it.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::{
    Atom, Constraint, Interaction, Law, LennardJones, MOST_ATOMS, MOST_TYPES, Protocol, Topology, atoms_among,
    check_size, not_computed,
};
use crate::error::Result;
use crate::formats::coordinates::BoxVectors;
use crate::formats::scan::{self, Fault, Parsed, quote};
use crate::formats::xml::{self, Element, Step, Tree};
use crate::formats::{Notes, located, pair};

const BONDED_FORCES: [&str; 4] = ["HarmonicBondForce", "HarmonicAngleForce", "PeriodicTorsionForce", "RBTorsionForce"];
/// What a force is called in the field, by a word in its class's name.
const OTHER_TERMS: [(&str, &str); 6] = [
    ("Barostat", "a barostat"),
    ("CMAP", "CMAP torsions"),
    ("Drude", "polarisation"),
    ("Amoeba", "AMOEBA's terms and polarisation"),
    ("GB", "an implicit solvent"),
    ("Custom", "a custom force"),
];

/// The XML file of this stem in the same folder.
pub fn sibling(path: &Path, stem: &str) -> Option<PathBuf> {
    pair::beside(&path.with_file_name(stem), &["xml"])
}

#[derive(Default)]
struct Reader {
    topology: Topology,
    masses: Vec<f64>,
    /// The sigma and epsilon of each type, and the types by the bits of those.
    wells: Vec<[f64; 2]>,
    kinds: HashMap<[u64; 2], u32>,
    vectors: BoxVectors,
    has_nonbonded_force: bool,
}

impl Reader {
    fn atoms(&self, element: &Element, count: usize) -> Parsed<Vec<u32>> {
        let names = ["p1", "p2", "p3", "p4"].into_iter().take(count);
        let numbers = names.map(|name| Ok(element.number(name)? as i64)).collect::<Parsed<Vec<_>>>()?;
        atoms_among(self.masses.len(), 0, &numbers).map_err(|cause| Fault::at(element.line, cause))
    }

    fn add(&mut self, element: &Element, law: Law) -> Parsed<()> {
        let atoms = self.atoms(element, law.atom_count())?;
        self.topology.interactions.push(Interaction::new(&atoms, law));
        Ok(())
    }

    fn open_force(&mut self, force: &Element, notes: &mut Notes) -> Parsed<()> {
        let class = force.attribute("type")?;
        let refusal = |term: &str| Err(Fault::at(force.line, format!("{} ({})", not_computed(term), quote(class))));
        if BONDED_FORCES.contains(&class) {
            return Ok(());
        } else if class == "CMMotionRemover" {
            notes.push("the motion of the centre of mass is not removed, as the file's CMMotionRemover would".into());
            return Ok(());
        } else if class != "NonbondedForce" {
            return refusal(
                OTHER_TERMS.iter().find(|(word, _)| class.contains(word)).map_or("a force", |known| known.1),
            );
        } else if std::mem::replace(&mut self.has_nonbonded_force, true) {
            return refusal("a second set of charges");
        }
        match force.number("method")? as u32 {
            0 => self.topology.is_isolated = true,
            1 | 2 => return refusal("a reaction field in place of Ewald's sum"),
            3 | 4 => self.topology.protocol.cutoff = Some(force.number("cutoff")?),
            _ => return refusal("a mesh for Lennard-Jones (LJPME)"),
        }
        if self.topology.is_isolated {
            return Ok(());
        } else if force.get("useswitchingfunction") == Some("1") {
            return refusal("a switching function");
        } else if force.get("dispersioncorrection") == Some("1") {
            notes.push("the energy leaves out the dispersion correction, which at fixed volume is a constant".into());
        }
        Ok(())
    }

    fn add_particle(&mut self, particle: &Element) -> Parsed<()> {
        let too_many = || Fault::at(particle.line, "the NonbondedForce has more particles than the System");
        let &mass = self.masses.get(self.topology.atoms.len()).ok_or_else(too_many)?;
        let well = [particle.number("sig")?, particle.number("eps")?];
        if well[1] < 0.0 {
            return Err(Fault::at(particle.line, "`eps` is negative"));
        }
        let kind = *self.kinds.entry(well.map(f64::to_bits)).or_insert_with(|| {
            self.wells.push(well);
            self.wells.len() as u32 - 1
        });
        self.topology.atoms.push(Atom { mass, charge: particle.number("q")?, kind, atomic_number: None, label: None });
        check_size("Lennard-Jones types", self.wells.len() as u64, MOST_TYPES)
    }

    fn open(&mut self, element: &Element, around: &[Element], notes: &mut Notes) -> Parsed<()> {
        let number = |name| element.number(name);
        let parent = around.last().map_or("", |parent| &parent.name);
        let is_in_force = around.get(2).is_some_and(|outer| outer.name == "force");
        match (parent, &*element.name) {
            ("periodicboxvectors", _) => self.vectors.take(element),
            ("particles", "particle") if is_in_force => self.add_particle(element),
            ("particles", "particle") => {
                self.masses.push(number("mass")?);
                check_size("atoms", self.masses.len() as u64, MOST_ATOMS)
            }
            ("particle", _) => Err(Fault::at(element.line, not_computed("virtual sites"))),
            ("particleoffsets" | "exceptionoffsets", _) => {
                Err(Fault::at(element.line, not_computed("parameter offsets")))
            }
            ("constraints", _) => {
                let atoms = self.atoms(element, 2)?;
                self.topology.constraints.push(Constraint { atoms: [atoms[0], atoms[1]], length: number("d")? });
                Ok(())
            }
            ("forces", _) => self.open_force(element, notes),
            ("bonds", _) => self.add(element, Law::Bond { length: number("d")?, stiffness: number("k")? }),
            ("angles", _) => self.add(element, Law::Angle { angle: number("a")?, stiffness: number("k")? }),
            ("torsions", _) if element.get("c0").is_some() => {
                let [c0, c1, c2, c3, c4, c5] = ["c0", "c1", "c2", "c3", "c4", "c5"].map(number);
                self.add(element, Law::RyckaertBellemans([c0?, c1?, c2?, c3?, c4?, c5?]))
            }
            ("torsions", _) => {
                let periodicity = number("periodicity")?;
                self.add(element, Law::Torsion { phase: number("phase")?, height: number("k")?, periodicity })
            }
            ("exceptions", _) => {
                let atoms = self.atoms(element, 2)?;
                self.topology.exclusions.push([atoms[0], atoms[1]]);
                let lennard_jones = LennardJones::of_well(number("sig")?, number("eps")?);
                self.add(element, Law::Pair { charge_product: number("q")?, lennard_jones })
            }
            _ => Ok(()),
        }
    }

    fn finish(mut self) -> Parsed<Topology> {
        if !self.has_nonbonded_force {
            self.wells.push([0.0; 2]);
            let inert = |&mass| Atom { mass, charge: 0.0, kind: 0, atomic_number: None, label: None };
            self.topology.atoms = self.masses.iter().map(inert).collect();
            self.topology.is_isolated = true;
        } else if self.topology.atoms.len() < self.masses.len() {
            return Err(Fault::in_file("the NonbondedForce has fewer particles than the System"));
        }
        tell_springs_from_bonds(&mut self.topology.interactions);
        self.topology.lennard_jones = LennardJones::matrix(&self.wells);
        self.topology.lattice = self.vectors.lattice()?;
        Ok(self.topology)
    }
}

/// OpenMM keeps Urey–Bradley terms among the bonds. They join the ends of an angle whose apex, unlike in a ring of three,
/// is nearer to both.
fn tell_springs_from_bonds(interactions: &mut [Interaction]) {
    let wide_angles = interactions.iter().filter(|own| matches!(own.law, Law::Angle { angle, .. } if angle > 1.4));
    let ends: HashSet<[u32; 2]> =
        wide_angles.flat_map(|angle| [[angle.atoms[0], angle.atoms[2]], [angle.atoms[2], angle.atoms[0]]]).collect();
    for interaction in interactions {
        if let Law::Bond { length, stiffness } = interaction.law
            && ends.contains(interaction.atoms())
        {
            interaction.law = Law::Spring { length, stiffness };
        }
    }
}

fn read_integrator(text: &str, protocol: &mut Protocol, notes: &mut Notes) -> Parsed<()> {
    let integrator = Tree::parse(text)?;
    let class = integrator.attribute("type")?;
    let given = |name| integrator.get(name).and_then(scan::finite).filter(|&value| value > 0.0);
    protocol.time_step = Some(integrator.number("stepsize")?);
    protocol.temperature = given("temperature");
    protocol.friction = given("friction");
    match class {
        "VerletIntegrator" => protocol.has_bath = Some(false),
        "LangevinIntegrator" | "LangevinMiddleIntegrator" => protocol.has_bath = Some(protocol.friction.is_some()),
        _ => notes.push(format!("the file's {} runs as a Langevin integrator", quote(class))),
    }
    Ok(())
}

pub fn read(path: &Path, text: &str, notes: &mut Notes) -> Result<Topology> {
    let mut reader = Reader::default();
    let walked = xml::walk(text, |step, element, around| match step {
        Step::Open => reader.open(element, around, notes),
        Step::Close => Ok(()),
    });
    let topology = walked.and_then(|()| reader.finish());
    let mut topology = topology.map_err(|fault| located(&path.display().to_string(), fault))?;
    if let Some(integrator) = sibling(path, "integrator") {
        pair::with_text(&integrator, |text| read_integrator(text, &mut topology.protocol, notes))?;
    }
    Ok(topology)
}
