//! The right answer, a part of the step at a time. Each part starts from what the backend made of the last, since a mover
//! that lands a hair to one side marks another cell.

use glam::{DVec3, UVec2};
use rayon::prelude::*;

use super::{Around, Beams, CELL_HEIGHT, Coupled, Exact, World};
use crate::patterns::check::{Errors, Squares, sample};
use crate::patterns::sight::reference::Reference;
use crate::patterns::sight::{Hit, Met};
use crate::patterns::{Difference, Pattern, Precision};

/// Triangles that the segments of one check may be held against, and the fewest segments.
const BUDGET: usize = 100_000_000;
const FEWEST: usize = 512;
/// Movers and light are in plain f32 on every backend.
const TOLERANCE: f64 = 1e-4;

/// Compares each of `count` things, or a sample if each casts many `segments`.
fn compare(
    sight: &Reference,
    [count, segments]: [usize; 2],
    measure: &'static str,
    term: impl Fn(usize) -> Option<Squares> + Sync + Send,
) -> Difference {
    let followed = sample(count, (BUDGET / segments.max(1) / (sight.triangles() + 500)).max(FEWEST));
    let sampled = followed.len() < count;
    let terms: Vec<_> = followed.into_par_iter().filter_map(term).collect();
    Difference::new(measure, terms.into_iter().sum::<Squares>().relative(), TOLERANCE).on_sample(sampled)
}

fn movers(pattern: &Coupled, sight: &Reference, before: &World, after: &World) -> Difference {
    let (cell, sky) = (|at: UVec2| before.cells.get(at.x, at.y), pattern.sky(&before.landscape).into());
    compare(sight, [before.movers.len(), 1], "relative L2 error of the movers", |id| {
        let around = Around { size: pattern.stencil.size.into(), sky, cell: &cell, clock: before.clock, id: id as u32 };
        let steered = pattern.rule.steer(before.movers[id].into(), &around);
        let hit = if steered.velocity == DVec3::ZERO {
            Hit::NONE
        } else {
            sight.sight(steered.position, steered.velocity)?
        };
        let expected = pattern.rule.arrive(steered, hit, &around);
        let error_in = |world: &World| {
            let got = Exact::from(world.movers[id]);
            got.position.distance(expected.position)
                + got.velocity.distance(expected.velocity)
                + (got.life - expected.life).abs()
                + (got.mark - expected.mark).abs()
        };
        // A cell, the way of one step, and what f32 can tell apart so far from the corner.
        let size = 1.0 + expected.velocity.length() + 2e-3 * expected.position.length();
        Some(Squares::of(Errors { result: error_in(after), unchanged: error_in(before) }, size))
    })
}

fn light(Beams { reach, power }: Beams, sight: &Reference, world: &World) -> Difference {
    let [width, height] = world.cells.size().map(|side| side as usize);
    compare(sight, [width * height, world.movers.len()], "relative L2 error of the light", |index| {
        let ([x, y], mut sum) = ([index % width, index / width].map(|at| at as u32), 0.0);
        let cell = DVec3::new(f64::from(x) + 0.5, f64::from(y) + 0.5, CELL_HEIGHT.into());
        for span in world.movers.iter().map(|lamp| lamp.position.as_dvec3() - cell) {
            let share = span.truncate().length() / f64::from(reach);
            if share < 1.0 && sight.sight(cell, span)?.met == Met::Nothing {
                sum += f64::from(power) * (1.0 - share * share).powi(2);
            }
        }
        let expected = sum.min(1.0);
        // Light follows from where the lamps are, so it does not show whether a step was taken.
        let errors = Errors { result: f64::from(world.cells.get(x, y)[1]) - expected, unchanged: 0.0 };
        Some(Squares::of(errors, expected))
    })
}

pub fn check(pattern: &Coupled, before: &World, after: &World, steps: u64, precision: Precision) -> Difference {
    if let Some(failure) = Difference::of_non_finite(bytemuck::cast_slice(&after.movers)) {
        return failure;
    }
    let (sight, mut cells) = (Reference::new(&before.landscape, pattern.wall_height), before.cells.clone());
    let mut parts = Vec::from_iter(pattern.beams.map(|beams| light(beams, &sight, after)));
    if steps > 0 {
        parts.push(movers(pattern, &sight, before, after));
        for (mark, at) in
            after.movers.iter().filter_map(|mover| Some((mover.mark, mover.marked(pattern.stencil.size)?)))
        {
            let [value, other] = cells.get(at.x, at.y);
            cells.set(at.x, at.y, [value.max(mark), other]);
        }
    }
    if pattern.beams.is_some() {
        cells.copy_channel(1, &after.cells);
    }
    Difference::of_all([pattern.stencil.check(&cells, &after.cells, steps, precision)].into_iter().chain(parts))
}
