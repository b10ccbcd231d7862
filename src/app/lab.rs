//! The measurements that the window asks of its worker, and what they have found.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use crate::error::Result;
use crate::measure::auto::{self, Choice, Goal};
use crate::measure::bench::{Measured, measure};
use crate::measure::ceilings::Both;
use crate::measure::energy::{Meter, Source};
use crate::measure::precision::{self, Distribution, Problem, Study};
use crate::models::Unchecked;
use crate::patterns::{Backend, Cost, Difference, Gaps, Progress};
use crate::sim::{Simulation, Snapshot};

/// How long each backend is timed in a race, without a sensor and with one.
const LAPS: [Duration; 2] = [Duration::from_millis(400), Duration::from_millis(1200)];
/// After a change, before a step is held against the reference.
const AUDIT_DELAY: Duration = Duration::from_millis(600);

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Request {
    Race,
    Auto(Goal),
    Ceilings,
    Precision(Problem, Distribution),
    /// Steps another backend beside the running one, or stops doing so.
    Compare(Option<Backend>),
    /// Ends a race after the backend in hand.
    Stop,
}

impl Request {
    /// What the worker is busy with meanwhile.
    pub fn work(self) -> &'static str {
        match self {
            Self::Race | Self::Stop => "Racing",
            Self::Auto(_) => "Trying each backend",
            Self::Ceilings => "Measuring the ceilings",
            Self::Precision(..) => "Measuring errors",
            Self::Compare(_) => "Starting the other backend",
        }
    }
}

/// One step of the running backend, looked at closely.
#[derive(Debug, Clone, Copy)]
pub struct Audit {
    pub step: u64,
    pub difference: Difference,
    pub cost: Cost,
}

#[derive(Clone)]
pub struct Comparison {
    pub rival: Backend,
    /// Since both had the same state.
    pub steps: u64,
    pub gaps: Arc<Gaps>,
}

#[derive(Clone, Default)]
pub struct Findings {
    pub audit: Option<Audit>,
    /// The step that the last race started from, and the backends that have run it.
    pub race_step: u64,
    pub laps: Arc<Vec<(Backend, Result<Measured>)>>,
    /// The backend that is on the track.
    pub racing: Option<Backend>,
    pub choice: Option<Choice>,
    pub ceilings: Option<Arc<Both>>,
    pub study: Option<(Problem, Distribution, Arc<Study>)>,
    pub comparison: Option<Comparison>,
}

pub struct Lab {
    pub meter: Arc<Meter>,
    start: Option<Snapshot>,
    /// And the step at which it had the same state.
    rival: Option<(Simulation, u64)>,
    audit_due: Option<Instant>,
    audits: Option<Receiver<Audit>>,
}

impl Lab {
    pub fn new(meter: Arc<Meter>) -> Self {
        Self { meter, start: None, rival: None, audit_due: Some(Instant::now() + AUDIT_DELAY), audits: None }
    }

    pub fn obey(&mut self, request: Request, simulation: &mut Simulation, findings: &mut Findings) -> Result<()> {
        let machine = simulation.machine().clone();
        match request {
            Request::Race => {
                self.start = Some(simulation.snapshot()?);
                (findings.race_step, findings.laps, findings.racing) =
                    (simulation.step(), Arc::default(), Some(Backend::ALL[0]));
                self.meter.rest();
            }
            Request::Stop => (self.start, findings.racing) = (None, None),
            Request::Auto(goal) => {
                let start = simulation.snapshot()?;
                let choice = auto::choose(|backend| start.resume(&machine, backend), &self.meter, goal)?;
                simulation.switch(choice.backend)?;
                self.rule_changed(findings);
                findings.choice = Some(choice);
            }
            Request::Ceilings => findings.ceilings = Some(Both::measure(&machine)?.into()),
            Request::Precision(problem, distribution) => {
                let study = precision::study(machine.gpu()?, &[problem], &[distribution])?;
                findings.study = Some((problem, distribution, study.into()));
            }
            Request::Compare(backend) => {
                (self.rival, findings.comparison) = (None, None);
                let fork = |backend| Ok((simulation.snapshot()?.resume(&machine, backend)?, simulation.step()));
                self.rival = backend.map(fork).transpose()?;
            }
        }
        Ok(())
    }

    /// Runs the next backend of the race, if one is on.
    pub fn lap(&mut self, simulation: &Simulation, findings: &mut Findings) {
        let (Some(start), Some(backend)) = (&self.start, findings.racing) else { return };
        let (began, duration) = (Instant::now(), LAPS[usize::from(self.meter.source(backend) != Source::Estimate)]);
        let runner = start.resume(simulation.machine(), backend);
        let lap = runner.and_then(|mut runner| measure(&mut runner, &self.meter, duration, began));
        Arc::make_mut(&mut findings.laps).push((backend, lap));
        findings.racing = Backend::ALL.get(findings.laps.len()).copied();
        self.start.take_if(|_| findings.racing.is_none());
    }

    /// Forgets what was found of the backend or the parameters that ran until now.
    pub fn rule_changed(&mut self, findings: &mut Findings) {
        (self.audit_due, self.audits, findings.audit) = (Some(Instant::now() + AUDIT_DELAY), None, None);
        (self.start, findings.racing, findings.choice) = (None, None, None);
    }

    /// Takes `steps` steps or, if an audit is due, one, which a thread of its own then holds against the reference.
    pub fn advance(&mut self, simulation: &mut Simulation, steps: u64) -> Result<(Progress, Duration)> {
        // A short run may be over before the delay is.
        let hurries = simulation.loaded().model.finishes();
        if self.audit_due.take_if(|due| hurries || *due <= Instant::now()).is_none() {
            return simulation.advance(steps);
        }
        let Unchecked { progress, wall, after, check } = simulation.advance_for_check(1)?;
        let (costing, (tell, hear)) = (simulation.costing(after)?, channel());
        let (step, alone) = (simulation.step(), rayon::ThreadPoolBuilder::new().num_threads(1).build());
        let audit = move || _ = costing().map(|cost| tell.send(Audit { step, difference: check(), cost }));
        self.audits = alone.ok().map(|alone| alone.spawn(audit)).map(|()| hear);
        Ok((progress, wall))
    }

    /// Returns whether an audit has come in.
    pub fn collect(&mut self, findings: &mut Findings) -> bool {
        let audit = self.audits.as_ref().and_then(|audits| audits.try_recv().ok());
        findings.audit = audit.or(findings.audit);
        audit.is_some()
    }

    /// Brings the other backend up to the same step, and maps the gaps. If the state was `touched`, they start level.
    pub fn compare(&mut self, simulation: &mut Simulation, touched: bool, findings: &mut Findings) -> Result<()> {
        if let Some(backend) = self.rival.as_ref().filter(|_| touched).map(|(rival, _)| rival.backend()) {
            self.obey(Request::Compare(Some(backend)), simulation, findings)?;
        }
        // If this fails, the comparison ends.
        let Some((mut rival, since)) = self.rival.take() else { return Ok(()) };
        findings.comparison = None;
        rival.run(simulation.step().saturating_sub(rival.step()))?;
        let (gaps, steps) = (simulation.gaps(&mut rival)?.into(), simulation.step().saturating_sub(since));
        (findings.comparison, self.rival) =
            (Some(Comparison { rival: rival.backend(), steps, gaps }), Some((rival, since)));
        Ok(())
    }

    /// The two go in step, and the other may be far slower.
    pub fn is_comparing(&self) -> bool {
        self.rival.is_some()
    }
}
