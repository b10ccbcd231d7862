//! The right step, in f64: each value is worked out when it is asked for, from the values that its formula reads.
//!
//! It keeps no planes and no ghosts, and so shares nothing with the backends but the formulas.

use std::rc::Rc;

use foldhash::HashMap;
use glam::IVec3;
use rayon::prelude::*;

use super::planes::{self, ENERGY, FACES, FIELD, MASS, MOMENTUM, OF_STATE};
use super::sweep::{Plane, Source, Store, Sweep};
use super::{Edge, Flow, Gas};
use crate::formula::no_arrays;
use crate::patterns::Difference;
use crate::patterns::check::{Errors, Squares, sample};
use crate::patterns::taps::offsets_between;

/// The side of the blocks of cells that are followed, by the number of axes, and the most blocks.
const SIDES: [i32; 3] = [512, 24, 8];
const MOST_BLOCKS: usize = 32;
const TOLERANCE: f64 = 1e-3;
/// An error is held against a variable's change, and against this share of its size.
const SHARE_OF_SIZE: f64 = 0.01;

struct Reference<'a> {
    flow: &'a Flow,
    start: &'a Gas,
    dt: f64,
    /// In order, each with its stage.
    sweeps: Vec<(usize, &'a Sweep)>,
    known: HashMap<(usize, IVec3), Rc<[f64]>>,
}

impl<'a> Reference<'a> {
    /// Of the first so many stages.
    fn new(flow: &'a Flow, start: &'a Gas, stages: usize) -> Self {
        let stages = flow.scheme.stages.iter().take(stages).enumerate();
        let sweeps = stages.flat_map(|(stage, sweeps)| sweeps.iter().map(move |sweep| (stage, sweep))).collect();
        let dt = f64::from(flow.courant) / f64::from(start.clock.rate);
        Self { flow, start, dt, sweeps, known: HashMap::default() }
    }

    /// The cell that stands for one beyond the edges, and the sign that the variable takes.
    fn within(&self, variable: usize, mut cell: IVec3) -> (IVec3, f64) {
        let mut sign = 1.0;
        for axis in 0..3 {
            let cells = self.flow.grid.size[axis] as i32;
            let edge = self.flow.grid.edges[axis][0];
            if edge == Edge::Periodic {
                cell[axis] = (cell[axis] + cells) % cells;
            } else if variable == FACES + axis {
                cell[axis] = cell[axis].clamp(0, cells);
            } else if edge == Edge::Walls && !(0..cells).contains(&cell[axis]) {
                cell[axis] = (2 * cells - 1 - cell[axis]) % (2 * cells);
                sign *= if planes::VECTORS.map(|first| first + axis).contains(&variable) { -1.0 } else { 1.0 };
            } else {
                cell[axis] = cell[axis].clamp(0, cells - 1);
            }
        }
        (cell, sign)
    }

    /// As the sweep with this number finds it.
    fn value(&mut self, reader: usize, plane: Plane, cell: IVec3) -> f64 {
        let grid = &self.flow.grid;
        if plane.store == Store::Fixed {
            return self.flow.geometry.fixed_value(grid, plane.index, cell).into();
        }
        let output_of = |sweep: &Sweep| sweep.writes.iter().position(|&index| sweep.target.plane(index) == plane);
        let writer = (0..reader).rev().find_map(|number| Some((number, output_of(self.sweeps[number].1)?)));
        let stage_of = |number: usize| self.sweeps.get(number).map(|sweep| sweep.0);
        if let Some((number, output)) = writer.filter(|&(number, _)| stage_of(number) == stage_of(reader)) {
            return self.outputs(number, cell)[output];
        }
        let (origin, sign) = self.within(plane.index, cell);
        let value = match writer {
            Some((number, output)) => self.outputs(number, origin)[output],
            None => self.start.values[plane.index * grid.plane() + grid.place(origin)].into(),
        };
        let flows_out = plane.index == planes::VELOCITY && cell.x >= grid.size.x as i32;
        if flows_out { (sign * value).max(grid.least_outflow.into()) } else { sign * value }
    }

    fn evaluate(&mut self, reader: usize, sweep: &Sweep, cell: IVec3) -> Rc<[f64]> {
        let mut inputs = vec![0.0; sweep.reads.len()];
        for (input, source) in sweep.used_reads() {
            inputs[input] = match source {
                Source::Value { plane, offset } => self.value(reader, plane, cell + offset),
                Source::Difference { plane, axis } => {
                    self.value(reader, plane, cell + IVec3::AXES[axis]) - self.value(reader, plane, cell)
                }
                Source::Index(axis) => cell[axis].into(),
                Source::TimeStep => self.dt,
            };
        }
        let mut outputs = vec![0.0; sweep.writes.len() + usize::from(sweep.has_tally)];
        sweep.program.evaluate_into(&inputs, no_arrays, &mut outputs);
        outputs.into()
    }

    fn outputs(&mut self, number: usize, cell: IVec3) -> Rc<[f64]> {
        if let Some(known) = self.known.get(&(number, cell)) {
            return known.clone();
        }
        let outputs = self.evaluate(number, self.sweeps[number].1, cell);
        self.known.insert((number, cell), outputs.clone());
        outputs
    }

    /// After all its sweeps.
    fn state(&mut self, cell: IVec3) -> [f64; OF_STATE] {
        std::array::from_fn(|plane| self.value(self.sweeps.len(), Store::State.plane(plane), cell))
    }
}

/// The planes that are held to one scale.
const GROUPS: [std::ops::Range<usize>; 5] =
    [MASS..MOMENTUM, MOMENTUM..ENERGY, ENERGY..OF_STATE, FIELD..FACES, FACES..MASS];

/// What some cells add to the errors of each group, and their greatest rate.
struct Findings {
    squares: Vec<[Squares; GROUPS.len()]>,
    rate: f64,
}

/// Where the field is strong, rounding swamps the pressure. So primitive variables are judged by the conserved ones that
/// `conserving` makes of them.
fn follow(flow: &Flow, [before, after]: [&Gas; 2], steps: u64, conserving: &Sweep, cells: &[IVec3]) -> Findings {
    let mut right = Reference::new(flow, before, 2 * steps as usize);
    let mut readers = [after, before].map(|gas| Reference::new(flow, gas, 0));
    let mut findings = Findings { squares: Vec::new(), rate: 0.0 };
    for &cell in cells {
        let expected = right.state(cell);
        let [result, unchanged] = readers.each_mut().map(|reader| {
            let stored = reader.state(cell);
            let mut implied = stored;
            implied[MASS..].copy_from_slice(&reader.evaluate(0, conserving, cell));
            [stored, implied]
        });
        let of_group = |group: std::ops::Range<usize>| {
            let distance =
                |other: &[f64; OF_STATE]| group.clone().map(|k| (other[k] - expected[k]).powi(2)).sum::<f64>().sqrt();
            let error = |[stored, implied]: &[[f64; OF_STATE]; 2]| distance(stored).max(distance(implied));
            let at_rest = if group.start == MOMENTUM { (expected[MASS] * expected[ENERGY]).abs().sqrt() } else { 0.0 };
            let size = distance(&unchanged[0]).hypot(SHARE_OF_SIZE * distance(&[0.0; OF_STATE]).hypot(at_rest));
            Squares::of(Errors { result: error(&result), unchanged: error(&unchanged) }, size)
        };
        findings.squares.push(GROUPS.map(of_group));
        if let Some(last) = right.sweeps.len().checked_sub(1) {
            findings.rate = findings.rate.max(right.outputs(last, cell).last().copied().unwrap_or(0.0));
        }
    }
    findings
}

pub fn check(flow: &Flow, before: &Gas, after: &Gas, steps: u64) -> Difference {
    if let Some(failure) = Difference::of_non_finite(&after.values) {
        return failure;
    }
    let side = SIDES[flow.grid.axes().len() - 1];
    let last = flow.grid.size.as_ivec3() - 1;
    let corners = Vec::from_iter(offsets_between(IVec3::ZERO, last / side).map(|block| block * side));
    let mut followed = sample(corners.len(), MOST_BLOCKS);
    // These two touch every edge.
    followed.extend([0, corners.len() - 1]);
    followed.sort_unstable();
    followed.dedup();
    let sampled = followed.len() < corners.len();

    let conserving = flow.sweep(|author| {
        let conserved = author.physics.conserved(author.gas(Store::State, IVec3::ZERO), author.centre(IVec3::ZERO));
        author.sweeper.finish(Store::Shown, (0..).zip(conserved.each()), None)
    });
    let of_block = |&block: &usize| {
        let cells = Vec::from_iter(offsets_between(corners[block], last.min(corners[block] + side - 1)));
        follow(flow, [before, after], steps, &conserving, &cells)
    };
    let findings: Vec<Findings> = followed.par_iter().map(of_block).collect();

    let dt = steps as f64 * f64::from(flow.courant) / f64::from(before.clock.rate);
    let is_on_time = (after.clock.time - before.clock.time - dt).abs() <= 1e-5 * dt + 1e-15 * after.clock.time.abs();
    let excess = findings.iter().map(|own| own.rate).fold(0.0, f64::max) / f64::from(after.clock.rate) - 1.0;
    let has_rate = excess < 10.0 * TOLERANCE && (sampled || steps == 0 || excess > -10.0 * TOLERANCE);
    let of_group = |group: usize| {
        let squares: Squares = findings.iter().flat_map(|own| &own.squares).map(|cell| cell[group]).sum();
        Difference::new("relative L2 error of the change in a conserved variable", squares.relative(), TOLERANCE)
    };
    let worst = (1..GROUPS.len()).map(of_group).fold(of_group(0), Difference::worst);
    let timing = Difference::of_faults("wrong time steps", usize::from(!is_on_time) + usize::from(!has_rate));
    timing.filter(|_| worst.passes()).unwrap_or(worst).on_sample(sampled)
}

/// The mass that the predictor finds leaving a cell along the first axis.
#[cfg(test)]
pub fn first_outflow(flow: &Flow, state: &Gas, cell: IVec3) -> f64 {
    let mut reference = Reference::new(flow, state, 1);
    reference.outputs(0, cell + IVec3::AXES[flow.grid.axes()[0]])[0] - reference.outputs(0, cell)[0]
}
