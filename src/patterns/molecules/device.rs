//! Molecules on a GPU. The neighbours pattern keeps the lists and queues the steps, and these kernels take the place of its own.
//!
//! Bonded forces and the mesh's charges are added up in fixed point, so that their order does not matter and a run repeats.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{Mat3A, UVec3};
use serde::Serialize;

use super::clusters::{MOST_ATOMS, MOST_ITERATIONS, NEARLY_MET};
use super::mesh::{ORDER, SPLINE};
use super::state::{PULL_STIFFNESS, STRONGEST_PULL};
use super::{DeviceConformation, Edit, Geometry, LONGEST_STRIDE, Ledger, Molecules, Near, Pull, Totals, explained};
use crate::error::Result;
use crate::gpu::{Array, Gpu, Kernel, Pass, Probe, Shader, Stage, tuned};
use crate::patterns::inspection::{Element, Inspection};
use crate::patterns::neighbours::{self, Job, Motion, Neighbours, Shaders};
use crate::patterns::transform::{DeviceTransform, Passes};
use crate::patterns::{Held, Progress, Stepper, Unit};

/// The slot of a measurement, which no flag makes void.
const MEASURING: u32 = u32::MAX;

/// The invocations that share an atom's list. Few atoms need more of them to fill a GPU.
fn list_parts(atoms: u32) -> u32 {
    tuned("list_parts", if atoms < 100_000 { 8 } else { 5 })
}

fn cluster_threads() -> u32 {
    tuned("cluster_threads", 32)
}

/// `Mesh` in WGSL.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct MeshShape {
    onto_points: [[f32; 4]; 3],
    size: UVec3,
    points: u32,
}

#[cfg(test)]
crate::gpu::shared::shared!(mesh_matches_wgsl: MeshShape as Mesh in "patterns/molecules/mesh" { onto_points, size, points });

/// `Tally` in WGSL.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Tally {
    energies: [f32; 4],
    kinetic: f32,
    half_step_kinetic: f32,
    squared_forces: f32,
    padding: f32,
}

#[cfg(test)]
crate::gpu::shared::shared!(tally_matches_wgsl: Tally as Tally in "patterns/molecules/measure" {
    energies, kinetic, half_step_kinetic, squared_forces
});

/// The terms of one form, as the template sees them.
#[derive(Serialize)]
struct Form<'a> {
    geometry: Geometry,
    atoms: usize,
    ledger: usize,
    statements: &'a str,
}

/// What the kernels have beside the neighbours pattern's own.
struct Operators {
    atoms: u32,
    terms: u32,
    clusters: u32,
    own: Shader,
    /// With the formulas of the terms, in place of those of the pairs.
    of_terms: Shader,
    transform: Option<DeviceTransform>,
    potential: Array,
}

/// For the atoms of one side.
struct Side {
    terms: Kernel,
    spread: Option<Kernel>,
    near: Kernel,
    step: Kernel,
    measure: Kernel,
}

struct Kernels {
    operators: Arc<Operators>,
    sides: [Side; 2],
    transform: Option<Passes>,
}

impl Kernels {
    fn new(operators: Arc<Operators>, shaders: Shaders) -> Result<Self> {
        let shader = |name: &str, side| shaders(&format!("patterns/molecules/{name}"), side).sharing(&operators.own);
        let side = |side: usize| -> Result<Side> {
            let spread = || shader("spread", side).stage(Stage::Far).kernel("spread");
            Ok(Side {
                terms: shader("terms", side).sharing(&operators.of_terms).kernel("add_terms")?,
                spread: operators.transform.as_ref().map(|_| spread()).transpose()?,
                near: shader("near", side).define("PARTS", list_parts(operators.atoms)).kernel("add_pairs")?,
                step: shader("step", side).define("THREADS", cluster_threads()).kernel("take_step")?,
                measure: shader("measure", side).define("THREADS", cluster_threads()).kernel("measure")?,
            })
        };
        let source = shader("transform", 0).stage(Stage::Far);
        let transform = operators.transform.as_ref().map(|own| own.passes(source, &operators.potential)).transpose()?;
        Ok(Self { sides: [side(0)?, side(1)?], transform, operators })
    }

    fn record_forces(&self, pass: &mut Pass, side: &Side, job: Job) {
        let Operators { atoms, terms, .. } = *self.operators;
        pass.each(&side.terms, terms, &job);
        if let Some((spread, transform)) = side.spread.as_ref().zip(self.transform.as_ref()) {
            pass.each(spread, ORDER as u32 * atoms, &job);
            transform.record(pass, job.slot as usize, 0);
        }
        pass.run(&side.near, atoms.div_ceil(neighbours::GROUP), &job);
    }
}

impl Motion for Kernels {
    fn record_step(&self, pass: &mut Pass, side: usize, job: Job) {
        self.record_forces(pass, &self.sides[side], job);
        pass.each(&self.sides[side].step, self.operators.clusters, &job);
    }

    fn amend_measurement(&self, pass: &mut Pass, side: usize, mut job: Job) {
        job.slot = MEASURING;
        self.record_forces(pass, &self.sides[side], job);
        pass.each(&self.sides[side].measure, self.operators.clusters, &job);
    }
}

pub struct Device {
    gpu: Gpu,
    pairs: neighbours::Device,
    forces: Array,
    tallies: Array,
    pull: Array,
    constant_energy: f64,
}

/// Defines and binds the bonded terms.
fn with_terms(shader: Shader, pattern: &Molecules) -> Result<Shader> {
    let gpu = shader.gpu().clone();
    let forms = pattern.terms.iter().map(|terms| Form {
        geometry: terms.geometry,
        atoms: terms.geometry.atoms(),
        ledger: terms.ledger as usize,
        statements: &terms.program.wgsl.statements,
    });
    let ends = pattern.terms.iter().scan(0, |end, terms| {
        *end += terms.each.len() as u32;
        Some(*end)
    });
    let terms = Vec::from_iter(pattern.terms.iter().flat_map(|terms| terms.each.iter().copied()));
    Ok(shader
        .define("forms", Vec::from_iter(forms))
        .bind("form_ends", &gpu.table("ends of the forms", &Vec::from_iter(ends))?)
        .bind("terms", &gpu.array_of("terms", &terms)?)
        .bind("term_energies", &gpu.array::<f32>("energies of terms", terms.len())?)
        .bind("term_forces", &gpu.array::<i32>("forces of terms", 3 * pattern.near.count as usize)?))
}

impl Device {
    pub fn new(gpu: &Gpu, pattern: &Molecules, unit: Unit, state: DeviceConformation) -> Result<Self> {
        let atoms = pattern.near.count;
        let clusters = pattern.clusters.each.len() as u32;
        let tallies = gpu.table("tallies", &vec![Tally::zeroed(); clusters.div_ceil(cluster_threads()) as usize])?;
        let pull = gpu.uniform("pull", &Pull::NONE)?;
        let points = pattern.mesh.as_ref().map_or(0, |mesh| mesh.tiling.points());
        let potential = gpu.array::<f32>("potential", points)?;
        let mut own = with_terms(gpu.shader(""), pattern)?
            .define("MEASURING", MEASURING)
            .define("MOST_ATOMS", MOST_ATOMS)
            .define("MOST_ITERATIONS", MOST_ITERATIONS)
            .define("NEARLY_MET", NEARLY_MET)
            .define("LONGEST_STRIDE", LONGEST_STRIDE)
            .define("PULL_STIFFNESS", PULL_STIFFNESS)
            .define("STRONGEST_PULL", STRONGEST_PULL)
            .define("ORDER", ORDER)
            .define("spline", SPLINE)
            .define("has_mesh", pattern.mesh.is_some())
            .bind("clusters", &gpu.array_of("clusters", &pattern.clusters.each)?)
            .bind("cluster_count", &gpu.uniform("cluster count", &clusters)?)
            .bind("forces", &gpu.array::<[f32; 4]>("forces", atoms as usize)?)
            .bind("forces_by_id", &state.forces)
            .bind("tallies", &tallies)
            .bind("pull", &pull);
        let mut transform = None;
        if let Some(mesh) = &pattern.mesh {
            let columns = Mat3A::from(mesh.onto_points);
            let onto_points = [0, 1, 2].map(|axis| columns.col(axis).extend(0.0).to_array());
            let shape = MeshShape { onto_points, size: mesh.tiling.size, points: points as u32 };
            own = own
                .bind("mesh", &gpu.uniform("mesh", &shape)?)
                .bind("mesh_charges", &gpu.array::<i32>("charges of the mesh", points)?)
                .bind("potential", &potential);
            transform = Some(DeviceTransform::of_factors(gpu, mesh.tiling, &mesh.influence, unit.multiplies())?);
        }
        let of_terms =
            gpu.shader("").with_formulas(&Vec::from_iter(pattern.terms.iter().map(|terms| &*terms.program)))?;
        let terms = pattern.term_count() as u32;
        let operators = Arc::new(Operators { atoms, terms, clusters, own, of_terms, transform, potential });
        let make = move |shaders: Shaders| Ok(Box::new(Kernels::new(operators.clone(), shaders)?) as Box<dyn Motion>);
        Ok(Self {
            gpu: gpu.clone(),
            pairs: neighbours::Device::new(gpu, &pattern.near, unit, state.particles, Box::new(make))?,
            forces: state.forces,
            tallies,
            pull,
            constant_energy: pattern.mesh.as_ref().map_or(0.0, |mesh| mesh.constant_energy),
        })
    }

    fn pairs(&mut self) -> &mut dyn Stepper<Neighbours<Near>> {
        &mut self.pairs
    }
}

impl Stepper<Molecules> for Device {
    fn advance(&mut self, steps: u64, probe: &Probe) -> Result<Progress> {
        self.pairs().advance(steps, probe).map_err(explained)
    }

    fn totals(&mut self) -> Result<Totals> {
        let mut totals = Totals { step: self.pairs.step(), ..Totals::default() };
        totals.energies[Ledger::Nonbonded as usize] = self.pairs().totals()?.potential + self.constant_energy;
        for tally in self.tallies.read::<Tally>(&self.gpu)? {
            totals.energies.iter_mut().zip(tally.energies).for_each(|(sum, energy)| *sum += f64::from(energy));
            totals.kinetic += f64::from(tally.kinetic);
            totals.half_step_kinetic += f64::from(tally.half_step_kinetic);
            totals.squared_forces += f64::from(tally.squared_forces);
        }
        Ok(totals)
    }

    fn export(&mut self) -> Result<Held<Molecules>> {
        let Held::Device(particles) = self.pairs().export()? else { unreachable!("the GPU has it") };
        Ok(Held::Device(DeviceConformation { particles, forces: self.forces.clone() }))
    }

    fn inspect(&mut self, pattern: &Molecules, asked: Option<Element>) -> Result<Inspection> {
        self.pairs().inspect(&pattern.near, asked)
    }

    fn edit(&mut self, edit: &Edit) -> Result<()> {
        match *edit {
            Edit::Pick(picked) => self.pairs().edit(&neighbours::Edit::Pick(picked)),
            Edit::Pull(pull) => self.pull.write(&self.gpu, 0, &[pull]),
        }
    }
}
