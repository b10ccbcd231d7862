//! Molecules on threads. The near pairs, the lists and the order of the atoms are those of the neighbours pattern.

use glam::Vec3;
use rayon::prelude::*;

use super::clusters::{Cluster, MOST_ATOMS, Solver, Vectors};
use super::mesh::HostMesh;
use super::{Conformation, Edit, LONGEST_STRIDE, Ledger, Molecules, Pull, Term, Terms, Totals, explained};
use crate::error::Result;
use crate::formula::{BLOCK, Blocks, no_arrays};
use crate::gpu::{Probe, Stage};
use crate::patterns::inspection::{Element, Inspection};
use crate::patterns::neighbours::{self, Next, Outcome, Present, Space};
use crate::patterns::{Held, Progress, Stepper};
use crate::random::jitter;

/// A minimisation takes steps of this many ps, in which no atom goes faster than so many nm/ps.
const QUENCH_DT: f32 = 0.001;
const QUENCH_SPEED: f32 = 4.0;

type Pairs = neighbours::Cpu<super::Near>;

pub struct Cpu {
    pairs: Pairs,
    forcing: Forcing,
    pull: Pull,
}

/// Adds up the forces.
struct Forcing {
    pattern: Molecules,
    mesh: Option<HostMesh>,
}

struct Forces {
    /// In the order of the last search.
    each: Vec<Vec3>,
    /// By ledger, without those of the near pairs.
    energies: [f64; 4],
}

/// The forces of a block of terms, and their energy.
fn block_forces(terms: &Terms, block: &[Term], present: Present, space: &Space) -> (Vec<[Vec3; 4]>, f64) {
    let periods = space.periods();
    let coordinate = |term: &Term| {
        let position = |k: usize| Vec3::from_slice(&present.positions[present.places[term.atoms[k] as usize] as usize]);
        terms.geometry.measure(|a, b| space.tilt.shortest(position(a) - position(b), periods).as_dvec3())
    };
    let coordinates = Vec::from_iter(block.iter().map(coordinate));
    let mut formula = Blocks::new(&terms.program);
    formula.set(0, coordinates.iter().map(|coordinate| coordinate.value as f32));
    (0..4).for_each(|k| formula.set(1 + k, block.iter().map(|term| term.constants[k])));
    formula.run(block.len(), &no_arrays);
    let forces = coordinates
        .iter()
        .zip(formula.output(0))
        .map(|(own, slope)| own.gradients.map(|gradient| gradient.as_vec3() * -slope));
    (forces.collect(), formula.output(1)[..block.len()].iter().copied().map(f64::from).sum())
}

impl Forcing {
    fn forces(&mut self, pairs: &Pairs, probe: &Probe) -> Forces {
        let present = pairs.present();
        let near = &self.pattern.near;
        let mut forces = Forces { each: probe.on_host(Stage::Rule, || pairs.pair_forces()), energies: [0.0; 4] };
        probe.on_host(Stage::Rule, || {
            for terms in self.pattern.terms.iter() {
                let blocks = terms.each.par_chunks(BLOCK).map(|block| block_forces(terms, block, present, &near.space));
                for (block, (of_terms, energy)) in terms.each.chunks(BLOCK).zip(blocks.collect::<Vec<_>>()) {
                    forces.energies[terms.ledger as usize] += energy;
                    for (term, of_atoms) in block.iter().zip(of_terms) {
                        for (&atom, force) in term.atoms.iter().zip(of_atoms).take(terms.geometry.atoms()) {
                            forces.each[present.places[atom as usize] as usize] += force;
                        }
                    }
                }
            }
        });
        if let Some((host, mesh)) = self.mesh.as_mut().zip(self.pattern.mesh.as_ref()) {
            forces.energies[Ledger::Nonbonded as usize] +=
                probe.on_host(Stage::Far, || host.add_forces(mesh, &near.rule, present.positions, &mut forces.each));
        }
        forces
    }
}

/// A cluster whose velocities have had a kick.
struct Kicked<'a> {
    solver: Solver<'a>,
    velocities: Vectors,
    inverse_masses: [f32; MOST_ATOMS],
}

impl<'a> Kicked<'a> {
    /// `velocity` takes an atom's place in the order, and gives its velocity before the constraints act.
    fn new(cluster: &'a Cluster, present: Present, space: &Space, velocity: impl Fn(usize) -> Vec3) -> Self {
        let mut offsets = Vectors::default();
        let mut velocities = Vectors::default();
        let mut inverse_masses = [0.0; MOST_ATOMS];
        let position = |atom: u32| Vec3::from_slice(&present.positions[present.places[atom as usize] as usize]);
        for (k, &atom) in cluster.atoms().iter().enumerate() {
            let place = present.places[atom as usize] as usize;
            offsets[k] = space.shortest(position(atom) - position(cluster.atoms()[0]));
            velocities[k] = velocity(place);
            inverse_masses[k] = present.velocities[place][3].recip();
        }
        let solver = Solver::new(cluster, &offsets, inverse_masses);
        solver.project(&mut velocities);
        Self { solver, velocities, inverse_masses }
    }

    /// Drifts for a time `dt`, halfway through which `bath` gives each atom of the cluster a new velocity.
    fn drift(self, dt: f32, bath: impl Fn(usize, Vec3, f32) -> Vec3) -> Moved {
        // What a file or rounding has left of the constraints is mended first, which must not heat the atoms.
        let mut strides = Vectors::default();
        let was_sound = self.solver.restore(&mut strides);
        let bathed: Vectors = std::array::from_fn(|k| bath(k, self.velocities[k], self.inverse_masses[k]));
        let free: Vectors = std::array::from_fn(|k| strides[k] + 0.5 * dt * (self.velocities[k] + bathed[k]));
        strides = free;
        let is_sound = self.solver.restore(&mut strides) && was_sound;
        Moved { strides, velocities: std::array::from_fn(|k| bathed[k] + (strides[k] - free[k]) / dt), is_sound }
    }
}

struct Moved {
    strides: Vectors,
    velocities: Vectors,
    is_sound: bool,
}

fn kicked_velocity(present: Present, place: usize, force: Vec3, time: f32) -> Vec3 {
    Vec3::from_slice(&present.velocities[place]) + force * (time / present.velocities[place][3])
}

/// Fills the next copy with what `step` makes of each cluster.
fn move_clusters(
    pattern: &Molecules,
    present: Present,
    next: Next,
    step: impl Fn(&Cluster) -> Moved + Sync + Send,
) -> Outcome {
    let moved: Vec<Moved> = pattern.clusters.each.par_iter().map(step).collect();
    let atoms = next.positions.par_iter_mut().zip(next.velocities).enumerate().with_min_len(BLOCK);
    let outcomes = atoms.map(|(place, (next_position, next_velocity))| {
        let [cluster, k] = pattern.clusters.homes[present.ids[place] as usize].map(|number| number as usize);
        let Moved { strides, velocities, is_sound } = &moved[cluster];
        let position = Vec3::from_slice(&present.positions[place]) + strides[k];
        *next_position = position.extend(present.positions[place][3]).into();
        *next_velocity = velocities[k].extend(present.velocities[place][3]).into();
        let is_short = strides[k].length() < LONGEST_STRIDE;
        let stale = position.distance(Vec3::from_slice(&present.anchors[place])) > present.leash;
        Outcome { stale, blown: !(is_short && *is_sound) }
    });
    outcomes.reduce(Outcome::default, Outcome::or)
}

/// One step of BAOAB, which without a bath is velocity Verlet. The twin of `step.wgsl`.
fn integrate(pattern: &Molecules, present: Present, forces: &[Vec3], next: Next) -> Outcome {
    let near = &pattern.near;
    let kick = if present.kick_owed { near.dt } else { 0.5 * near.dt };
    let [kept, variance] = near.bath();
    move_clusters(pattern, present, next, |cluster| {
        let kicked =
            Kicked::new(cluster, present, &near.space, |place| kicked_velocity(present, place, forces[place], kick));
        kicked.drift(near.dt, |k, velocity, inverse_mass| match (near.thermostat, cluster.atoms().get(k)) {
            (Some(bath), Some(&atom)) => {
                velocity * kept + jitter(bath.seed, present.step, atom) * (variance * inverse_mass).sqrt()
            }
            _ => velocity,
        })
    })
}

/// One step downhill. The atoms coast while the forces speed them up, and stop once they do not.
fn quench(pattern: &Molecules, present: Present, forces: &[Vec3], next: Next) -> Outcome {
    let power: f32 =
        present.velocities.iter().zip(forces).map(|(velocity, force)| force.dot(Vec3::from_slice(velocity))).sum();
    let velocity = |place: usize| {
        let kept = Vec3::from_slice(&present.velocities[place]) * if power > 0.0 { 0.97 } else { 0.0 };
        let kick = forces[place].as_dvec3() * f64::from(QUENCH_DT / present.velocities[place][3]);
        (kept.as_dvec3() + kick).clamp_length_max(QUENCH_SPEED.into()).as_vec3()
    };
    move_clusters(pattern, present, next, |cluster| {
        Kicked::new(cluster, present, &pattern.near.space, velocity).drift(QUENCH_DT, |_, velocity, _| velocity)
    })
}

impl Molecules {
    /// The same atoms after so many steps towards a minimum of the energy, or as many as can be taken.
    pub fn minimised(&self, state: Conformation, steps: u32) -> Conformation {
        let mut at_rest = state.clone();
        at_rest.particles.velocities.iter_mut().for_each(|velocity| velocity[..3].fill(0.0));
        let Cpu { mut pairs, mut forcing, .. } = Cpu::new(self, at_rest);
        let step =
            |pairs: &Pairs, next: Next| quench(self, pairs.present(), &forcing.forces(pairs, &Probe::Off).each, next);
        let mut state = state;
        if let Ok(Held::Host(end)) = pairs.advance_by(steps.into(), &Probe::Off, step).and_then(|_| pairs.export()) {
            state.particles.positions = end.positions;
        }
        state
    }

    /// Takes from the velocities whatever would stretch a constraint.
    pub fn project_velocities(&self, state: &mut Conformation) {
        let particles = &mut state.particles;
        let ids = Vec::from_iter(0..self.near.count);
        let given = particles.velocities.clone();
        let present = Present::by_id(&particles.positions, &given, &ids);
        for cluster in &self.clusters.each {
            let kicked = Kicked::new(cluster, present, &self.near.space, |place| Vec3::from_slice(&given[place]));
            for (&atom, velocity) in cluster.atoms().iter().zip(kicked.velocities) {
                velocity.write_to_slice(&mut particles.velocities[atom as usize]);
            }
        }
    }
}

impl Cpu {
    pub fn new(pattern: &Molecules, state: Conformation) -> Self {
        let forcing = Forcing { pattern: pattern.clone(), mesh: pattern.mesh.as_deref().map(HostMesh::new) };
        Self { pairs: Pairs::new(&pattern.near, state.particles), forcing, pull: Pull::NONE }
    }

    /// The forces and, by id, the velocities at the time of the positions. The lists must be fresh.
    fn measure(&mut self) -> (Forces, Vec<[f32; 4]>) {
        let forces = self.forcing.forces(&self.pairs, &Probe::Off);
        let present = self.pairs.present();
        let Molecules { near, clusters, .. } = &self.forcing.pattern;
        let finished = |cluster| {
            let velocity = |place: usize| kicked_velocity(present, place, forces.each[place], 0.5 * near.dt);
            Kicked::new(cluster, present, &near.space, velocity).velocities
        };
        let finished: Vec<Vectors> = clusters.each.par_iter().filter(|_| present.kick_owed).map(finished).collect();
        let velocity = |(&place, &[cluster, k]): (&u32, &[u32; 2])| {
            let stored = present.velocities[place as usize];
            let finished = finished.get(cluster as usize).map(|own| own[k as usize]).filter(|own| own.is_finite());
            finished.map_or(stored, |velocity| velocity.extend(stored[3]).into())
        };
        let velocities = present.places.iter().zip(&clusters.homes).map(velocity).collect();
        (forces, velocities)
    }
}

impl Stepper<Molecules> for Cpu {
    fn advance(&mut self, steps: u64, probe: &Probe) -> Result<Progress> {
        let Self { pairs, forcing, pull } = self;
        let step = |pairs: &Pairs, next: Next| {
            let present = pairs.present();
            let mut forces = forcing.forces(pairs, probe).each;
            if let Some(place) = present.places.get(pull.atom as usize).map(|&place| place as usize) {
                forces[place] +=
                    pull.force_at(Vec3::from_slice(&present.positions[place]), &forcing.pattern.near.space);
            }
            probe.on_host(Stage::Rule, || integrate(&forcing.pattern, present, &forces, next))
        };
        pairs.advance_by(steps, probe, step).map_err(explained)
    }

    fn totals(&mut self) -> Result<Totals> {
        let of_pairs = self.pairs.totals()?.potential;
        let (Forces { each, mut energies }, velocities) = self.measure();
        energies[Ledger::Nonbonded as usize] += of_pairs;
        let kinetic = |velocity: &[f32; 4]| 0.5 * f64::from(velocity[3] * Vec3::from_slice(velocity).length_squared());
        Ok(Totals {
            energies,
            kinetic: velocities.iter().map(kinetic).sum(),
            half_step_kinetic: self.pairs.present().velocities.iter().map(kinetic).sum(),
            squared_forces: each.iter().map(|force| force.as_dvec3().length_squared()).sum(),
            step: self.pairs.present().step,
        })
    }

    fn export(&mut self) -> Result<Held<Molecules>> {
        let Held::Host(mut particles) = self.pairs.export()? else { unreachable!("the processor has it") };
        let (forces, velocities) = self.measure();
        particles.velocities = velocities;
        let forces = self.pairs.present().places.iter().map(|&place| forces.each[place as usize].extend(0.0).into());
        Ok(Held::Host(Conformation { particles, forces: forces.collect() }))
    }

    fn inspect(&mut self, pattern: &Molecules, asked: Option<Element>) -> Result<Inspection> {
        self.pairs.inspect(&pattern.near, asked)
    }

    fn edit(&mut self, edit: &Edit) -> Result<()> {
        match *edit {
            Edit::Pick(picked) => self.pairs.edit(&neighbours::Edit::Pick(picked))?,
            Edit::Pull(pull) => self.pull = pull,
        }
        Ok(())
    }
}
