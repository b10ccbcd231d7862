//! Life-like, Generations and Larger-than-Life rules.

use std::io;
use std::sync::Arc;

use super::{BOUNDARY, SIZE};
use crate::error::Result;
use crate::formats::rule::{self, LifeRule, Shape};
use crate::formats::{CellPattern, Data, rle};
use crate::models::settings::{Holds, Key, Settings};
use crate::models::{Input, Kind, Launch, Model, Observables, Picture, SEED, Start, observables};
use crate::patterns::stencil::{Cells, Counts, DeviceCells, Stencil, Weights};
use crate::random::Stream;

const MOST_CELLS: u64 = 1 << 33;

const RULE: Key =
    Key::new("model.rule", Holds::Text, "The rule, in any of Golly's spellings. Default: the file's, or B3/S23.");
const DENSITY: Key =
    Key::new("start.density", Holds::Number(0.0, 1.0), "The share of live cells in a random start. Default 0.5.")
        .slider(0.0, 1.0);
const MIXED: Key = Key::new(
    "start.mixed",
    Holds::Flag,
    "Whether the cells of a random start take any state from 1 up, rather than all 1. Default false.",
);

pub const KIND: Kind = Kind {
    name: "life",
    keys: &[&RULE, &SIZE, &BOUNDARY, &DENSITY, &MIXED, &SEED],
    reads: |data| matches!(data, Data::Cells(_)),
    state_is_whole: true,
    palette: "magma",
    load,
};

struct Life {
    rule: LifeRule,
    stencil: Stencil,
    start: Start<Cells>,
}

/// The rule. A grid suffix on it, or else on the file's, suggests the world.
fn rule(settings: &mut Settings, in_file: Option<(&str, String)>) -> Result<LifeRule> {
    if let Some((text, origin)) = &in_file {
        settings.suggest(&RULE, *text, origin);
    }
    let text = settings.get(&RULE, "B3/S23".to_owned())?;
    let (rule, topology) = rule::parse(&text).map_err(|cause| settings.fault(&RULE, cause))?;
    let own = topology.map(|topology| (topology, settings.entries[RULE.name].origin.clone()));
    if let Some((topology, origin)) =
        own.or_else(|| in_file.and_then(|(text, origin)| Some((rule::parse(text).ok()?.1?, origin))))
    {
        settings.suggest(&SIZE, topology.size.to_vec(), &origin);
        settings.suggest(&BOUNDARY, if topology.periodic { "periodic" } else { "open" }, &origin);
    }
    Ok(rule)
}

fn load(input: &mut Input) -> Result<Arc<dyn Launch>> {
    let pattern = input.file.and_then(|(name, data)| match &**data {
        Data::Cells(pattern) => Some((name, pattern)),
        _ => None,
    });
    let in_file = pattern
        .and_then(|(name, pattern)| pattern.rule.as_ref().map(|(text, line)| (&**text, format!("{name}:{line}"))));
    let rule = rule(&mut input.settings, in_file)?;
    let content = pattern.map(|(_, pattern)| pattern.size);
    let (size, periodic) = super::world(&mut input.settings, content, MOST_CELLS, &mut input.notes)?;
    let states = rule.states;

    let start: Start<Cells> = if let Some(saved) = input.saved(|cells: &Cells| cells.size() == size)? {
        Box::new(move || saved.with_states(states).into_owned())
    } else if let Some((_, pattern)) = pattern {
        if let Some(run) = pattern.runs.iter().find(|run| u32::from(run.state) >= states) {
            let cause = format!("the pattern has cells in state {}, but {rule} has only {states} states", run.state);
            return Err(input.settings.fault(&RULE, cause));
        }
        let pattern = pattern.clone();
        Box::new(move || centred(&pattern, size, states))
    } else {
        let (density, seed) = (input.settings.get(&DENSITY, 0.5)?, input.settings.get(&SEED, 1)?);
        let mixed = states > 2 && input.settings.get(&MIXED, false)?;
        Box::new(move || {
            let cells = Cells::random(size, states, density, Stream::new(seed, 0));
            if mixed { cells.with_random_ages(Stream::new(seed, 1)) } else { cells }
        })
    };

    let radius = rule.radius as i32;
    let weights = Weights::from_fn(rule.radius, |dx, dy| {
        f32::from(match rule.shape {
            Shape::Moore => true,
            Shape::VonNeumann => dx.abs() + dy.abs() <= radius,
            Shape::Circular => dx * dx + dy * dy <= radius * radius + radius,
        })
    });
    let counts = Counts { states, birth: rule.birth.clone(), survival: rule.survival.clone() };
    Ok(Arc::new(Life { rule, stencil: Stencil { size, periodic, weights, rule: counts }, start }))
}

/// The pattern in the middle of the world, rounding as Golly does.
fn centred(pattern: &CellPattern, size: [u32; 2], states: u32) -> Cells {
    let mut cells = Cells::dead(size, states);
    let [left, top] = [0, 1].map(|axis| size[axis] / 2 - pattern.size[axis] / 2);
    for run in &pattern.runs {
        (run.x..run.x + run.length).for_each(|x| cells.set(left + x, top + run.y, run.state));
    }
    cells
}

impl Model for Life {
    type Pattern = Stencil;

    const FORMATS: &[&str] = &["rle"];

    fn pattern(&self) -> &Stencil {
        &self.stencil
    }

    fn start(&self) -> Cells {
        (self.start)()
    }

    fn observe(&self, population: u64) -> Result<Observables> {
        Ok(observables([("population", population.into())]))
    }

    fn picture(&self, cells: DeviceCells) -> Picture {
        Picture::Lattice(cells)
    }

    fn save(&self, cells: &Cells, _: &str, out: &mut dyn io::Write) -> io::Result<()> {
        let [width, height] = self.stencil.size;
        let rule = format!("{}:{}{width},{height}", self.rule, if self.stencil.periodic { 'T' } else { 'P' });
        rle::write(out, [width, height], &rule, self.rule.states > 2, |x, y| cells.get(x, y))
    }
}
