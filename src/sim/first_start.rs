//! The first-start check: before a driver is trusted with a scene's kernels, they are held against the reference.

use clap::ValueEnum;

use super::trust::Failure;
use super::{Machine, Simulation};
use crate::error::{Error, Result};
use crate::gpu::MatrixChoice;
use crate::patterns::{Backend, Difference, Unit};
use crate::scene::{Scene, StandIn};

/// Each follows as many steps as the reference can at once.
const CHECKS: usize = 2;

fn worst_difference(scene: &Scene, machine: &Machine, backend: Backend) -> Result<Difference> {
    let mut simulation = Simulation::new(scene.clone(), machine.clone(), Some(backend))?;
    let mut worst = simulation.advance_checked(u64::MAX)?;
    for _ in 1..CHECKS {
        if !simulation.finished() {
            worst = worst.worst(simulation.advance_checked(u64::MAX)?);
        }
    }
    Ok(worst)
}

fn flag(name: &str, value: impl ValueEnum) -> String {
    value.to_possible_value().map(|value| format!(" --{name} {}", value.get_name())).unwrap_or_default()
}

impl Machine {
    /// The command that does the same check. It also names the check in the record.
    fn check_command(&self, stand_in: &StandIn, backend: Backend) -> Result<Option<String>> {
        let Some((gpu, unit)) = self.device(backend)? else { return Ok(None) };
        let mut command = format!("tensoray verify {} --backend {backend}", stand_in.arguments);
        if let Unit::Rays(tracer) | Unit::Hybrid { tracer, .. } = unit {
            command += &flag("tracer", tracer);
        }
        if backend.multiplies() && gpu.matrices()?.are_emulated() {
            command += &flag("matrices", MatrixChoice::Emulated);
        }
        Ok(Some(command))
    }

    /// Whether `backend` is on, and has yet to pass its check on this stand-in.
    pub(crate) fn must_check(&self, stand_in: &StandIn, backend: Backend) -> bool {
        let command = self.check_command(stand_in, backend).ok().flatten();
        command.zip(self.trust().ok()).is_some_and(|(command, trust)| !trust.has_passed(&command))
    }

    /// Checks `backend` if it must, and switches it off if it disagrees with the reference.
    pub(crate) fn check(&self, stand_in: &StandIn, backend: Backend) -> Result<()> {
        let Some(command) = self.check_command(stand_in, backend)?.filter(|_| self.must_check(stand_in, backend))
        else {
            return Ok(());
        };
        let model = stand_in.scene.model();
        let reason = match worst_difference(&stand_in.scene, self, backend) {
            Ok(difference) if difference.passes() => None,
            Ok(Difference { measure, error, tolerance, .. }) => Some(format!(
                "`{model}` disagrees with the reference ({measure}: {error:.3e}, of {tolerance:e} allowed)"
            )),
            Err(Error::Failed(why)) if !self.gpu()?.is_lost() => Some(format!("`{model}` does not run ({why})")),
            Err(error) => return Err(error),
        };
        // A fault that the CPU has too is the scene's, and not the driver's.
        let on_cpu =
            || worst_difference(&stand_in.scene, self, Backend::Cpu).is_ok_and(|difference| difference.passes());
        let path = self.path(backend)?;
        match reason.filter(|_| on_cpu()) {
            Some(reason) => {
                let failure = Failure { backend: backend.name().into(), path, reason, command };
                self.trust()?.note(|record| record.failures.push(failure));
            }
            None => self.trust()?.note(|record| _ = record.passed.insert(command)),
        }
        Ok(())
    }
}

impl Simulation {
    /// A small scene that needs the same kernels as this one.
    pub(crate) fn stand_in(&self) -> Result<StandIn> {
        let software = self.machine.gpu()?.caps.software();
        self.scene.stand_in(&self.loaded, !software)
    }
}
