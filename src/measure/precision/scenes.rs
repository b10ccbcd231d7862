//! The accuracy of a scene's own kernels.

use serde::Serialize;

use crate::error::Result;
use crate::patterns::Backend;
use crate::sim::Simulation;

/// After which a run is held against one on `cpu`.
pub const MARKS: [u64; 3] = [1, 8, 64];
/// Taken before the check, since a start can be too regular to tell much.
const SETTLING: u64 = 2;

#[derive(Debug, Clone, Serialize)]
pub struct Accuracy {
    pub pattern: &'static str,
    pub work: u64,
    pub unit: &'static str,
    /// `model.numbers`, where the backend heeds it.
    pub numbers: Option<String>,
    /// Against the reference.
    pub error: f64,
    pub tolerance: f64,
    pub measure: &'static str,
    /// The root mean square gap to `cpu` after each of the marks, or at the earlier end if that comes first.
    pub drift: [f64; MARKS.len()],
    pub drift_measure: &'static str,
}

pub fn accuracy(simulation: &mut Simulation) -> Result<Accuracy> {
    let start = simulation.snapshot()?;
    let machine = simulation.machine().clone();
    let backend = simulation.backend();
    let mut rival = start.resume(&machine, Backend::Cpu)?;
    let model = simulation.loaded().model.clone();
    let mut drift = [0.0; MARKS.len()];
    let mut drift_measure = "";
    for (mark, drift) in MARKS.into_iter().zip(&mut drift) {
        for run in [&mut *simulation, &mut rival] {
            run.run(start.step + mark - run.step())?;
        }
        // Where a tolerance ends the run, rounding can give one backend a step more than the other.
        let shared_step = simulation.step().min(rival.step());
        for run in [&mut *simulation, &mut rival] {
            if run.step() > shared_step {
                *run = start.resume(&machine, run.backend())?;
                run.run(shared_step - start.step)?;
            }
        }
        let gaps = simulation.gaps(&mut rival)?;
        *drift = gaps.root_mean_square();
        drift_measure = gaps.measure;
    }
    *simulation = start.resume(&machine, backend)?;
    simulation.run(if model.finishes() { 0 } else { SETTLING })?;
    let difference = simulation.advance_checked(u64::MAX)?;
    let (work, unit) = model.work();
    let numbers = simulation.loaded().settings.peek(&crate::models::NUMBERS)?;
    Ok(Accuracy {
        pattern: model.pattern_name(),
        work,
        unit,
        numbers: numbers.filter(|_| backend.multiplies()).and_then(|numbers| numbers.as_str().map(String::from)),
        error: difference.error,
        tolerance: difference.tolerance,
        measure: difference.measure,
        drift,
        drift_measure,
    })
}
