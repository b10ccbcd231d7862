//! What the scoreboard's figures mean, in words.

use super::scoreboard::{Entrant, Scoreboard, ranked_energy};
use crate::gpu::Stage;
use crate::measure::bench::Measured;
use crate::measure::energy::Meter;
use crate::measure::{Figure, Lead, RunnerUp};
use crate::patterns::{Backend, Precision};
use crate::units::{percent, ratio, si};

/// How the sentences about one quantity are worded.
struct Wording {
    name: &'static str,
    wins: &'static str,
    unit: &'static str,
}

const TIME: Wording = Wording { name: "time", wins: "is fastest", unit: "s" };
const ENERGY: Wording = Wording { name: "energy", wins: "takes the least energy", unit: "J" };

/// Who wins on one quantity.
#[derive(Debug, Clone, PartialEq)]
pub struct Verdict {
    /// Unless it is a tie, or nothing else has been measured.
    pub winner: Option<Backend>,
    pub sentence: String,
    /// If the win is in f16: that it is, and what happens at equal accuracy.
    pub caveat: Option<String>,
}

fn verdict(
    board: &Scoreboard,
    wording: &Wording,
    figure: impl Fn(Backend, &Measured) -> Option<Figure> + Copy,
) -> Option<Verdict> {
    let Wording { name, wins, .. } = wording;
    let Lead { best, runner_up, .. } = board.lead(figure)?;
    let (winner, sentence) = match runner_up {
        None => (None, format!("Only {best} has a figure for {name}.")),
        Some(RunnerUp { entry, ratio: times, beyond_noise: true }) => {
            (Some(best), format!("{best} {wins}, {}× ahead of {entry}. The gap exceeds the noise.", ratio(times)))
        }
        Some(RunnerUp { entry, ratio: times, beyond_noise: false }) => {
            let gap = percent(times - 1.0);
            (None, format!("{best} and {entry} tie on {name}: the gap of {gap} is within the noise."))
        }
    };
    let when = match (board.is_stale(), board.is_complete()) {
        (true, _) => "Before the change: ",
        (false, false) if runner_up.is_some() => "So far, ",
        _ => "",
    };
    let caveat = runner_up.and_then(|_| at_equal_accuracy(board, best, wording, figure));
    Some(Verdict { winner, sentence: format!("{when}{sentence}"), caveat })
}

fn at_equal_accuracy(
    board: &Scoreboard,
    best: Backend,
    wording: &Wording,
    figure: impl Fn(Backend, &Measured) -> Option<Figure> + Copy,
) -> Option<String> {
    board.measured(Entrant::of(best)).filter(|measured| measured.precision == Precision::F16)?;
    let split = board.results().find(|&(entrant, _)| entrant == Entrant::split(best));
    let split = split.and_then(|(_, measured)| figure(best, measured));
    let opening = "That is in f16, at lower accuracy.";
    let Some((split, accurate)) = split.zip(board.accurate_lead(figure)) else { return Some(opening.into()) };
    let outcome = match accurate.runner_up {
        Some(RunnerUp { entry, beyond_noise: false, .. }) => format!("{} and {entry} tie", accurate.best),
        _ if accurate.best == best => "still wins".into(),
        _ => format!("{} wins", accurate.best),
    };
    Some(format!("{opening} At f32's accuracy {best} takes {}, and {outcome}.", si(split.value, wording.unit)))
}

pub fn on_time(board: &Scoreboard) -> Option<Verdict> {
    verdict(board, &TIME, |_, measured| Some(measured.time()))
}

pub fn on_energy(board: &Scoreboard, meter: &Meter) -> Option<Verdict> {
    board.fastest()?;
    let unranked = || Verdict {
        winner: None,
        sentence: "No sensor measures the energy, so it has no winner.".into(),
        caveat: None,
    };
    let ranked = verdict(board, &ENERGY, |backend, measured| ranked_energy(meter, backend, measured));
    Some(ranked.unwrap_or_else(unranked))
}

/// That the scene is too small to load the GPU, if it is.
pub fn on_launches(board: &Scoreboard) -> Option<String> {
    let (backend, share) = board.launch_bound()?;
    let share = percent(share);
    Some(format!("The scene is too small to load the GPU. Launch overhead decides: it is {share} of {backend}'s time."))
}

/// The share of a backend's time that is spent on the unit that it is named for.
pub fn on_units(backend: Backend, measured: &Measured) -> Option<String> {
    let emulated = measured.path.contains("emulated");
    let name = |stage: Stage| if stage == Stage::Products && emulated { "emulated matrices" } else { stage.name() };
    let share = |stage: Stage| Some(format!("{} in {}", percent(measured.share(stage)?), name(stage)));
    let shares = match backend {
        Backend::Cpu | Backend::Gpu => return None,
        Backend::Tensor => share(Stage::Products),
        Backend::Rt => share(Stage::Rays),
        // A kernel that both casts rays and multiplies is timed as rays.
        Backend::Hybrid if measured.share(Stage::Products) == Some(0.0) => {
            share(Stage::Rays).map(|rays| format!("{rays} and {} together", name(Stage::Products)))
        }
        Backend::Hybrid => share(Stage::Products).zip(share(Stage::Rays)).map(|(one, other)| format!("{one}, {other}")),
    };
    Some(shares.unwrap_or_else(|| "Its stages cannot be timed on this adapter".into()))
}

/// How much faster than our compute BVH RT cores would have to trace for a backend to win.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum BreakEven {
    WinsAlready,
    At(f64),
    /// The rest of its step is already longer than the rival's whole step.
    Never,
}

impl BreakEven {
    /// For a step of `seconds` of which a `share` is rays, against a step of `rival` seconds.
    fn of(seconds: f64, share: f64, rival: f64) -> Self {
        let left_for_rays = rival - seconds * (1.0 - share);
        match left_for_rays {
            _ if seconds <= rival => Self::WinsAlready,
            ..=0.0 => Self::Never,
            _ => Self::At(seconds * share / left_for_rays),
        }
    }

    /// Against the fastest backend that casts no rays, which faster rays would not help.
    pub fn on_board(board: &Scoreboard, backend: Backend) -> Option<Self> {
        let (_, measured) =
            board.results().find(|&(entrant, _)| entrant == Entrant::of(backend) && backend.traces())?;
        let rival = board.lead(|other, measured| (!other.traces()).then(|| measured.time()))?;
        Some(Self::of(measured.seconds, measured.share(Stage::Rays)?, rival.figure.value))
    }

    pub fn sentence(self) -> String {
        match self {
            Self::WinsAlready => "Ahead of those without rays, even with no RT cores".into(),
            Self::At(times) => format!("To win, RT cores would have to trace {}× as fast", ratio(times)),
            Self::Never => "No speed of RT cores would make it win".into(),
        }
    }
}

#[cfg(test)]
mod tests;
