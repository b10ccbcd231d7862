//! The least that each method moves and computes for a cell.

use super::sparse::Tiles;
use super::tensor::may_fold;
use super::{Cells, Rule, Stencil};
use crate::patterns::{Cost, Pattern, Unit};

/// Instructions to meet a box on a ray and look up its weight.
const HIT: f64 = 8.0;

/// The share of squares of this side that have anything in their first plane.
fn occupied(cells: &Cells, side: u32) -> f64 {
    let [width, height] = cells.size().map(|side| side as usize);
    let per_word = cells.format().cells_per_word() as usize;
    let row_words = width.div_ceil(per_word);
    let side = side as usize;
    let plane = &cells.words[..row_words * height];
    if side == 1 {
        let live = |word: &u32| if per_word == 1 { u32::from(*word != 0) } else { word.count_ones() };
        return plane.iter().map(|word| f64::from(live(word))).sum::<f64>() / (width * height) as f64;
    }
    let across = width.div_ceil(side);
    let words = side / per_word;
    let in_band = |band: &[u32]| {
        let any = |row: &[u32], tile| row.iter().skip(tile * words).take(words).any(|&word| word != 0);
        (0..across).filter(|&tile| band.chunks(row_words).any(|row| any(row, tile))).count()
    };
    plane.chunks(row_words * side).map(in_band).sum::<usize>() as f64 / (across * height.div_ceil(side)) as f64
}

pub fn of(stencil: &Stencil, cells: &Cells, unit: Option<Unit>) -> Cost {
    let weights = &stencil.weights;
    let format = stencil.rule.format();
    let side = f64::from(weights.side());
    let support = f64::from(weights.support());
    let bytes = 8.0 * f64::from(format.planes()) / f64::from(format.cells_per_word());
    if let Some(tiling) = stencil.tiling(unit) {
        let sums = tiling.cost(unit).times(stencil.layout().sensed.into());
        return (sums + Cost::new(bytes, 8.0, 0.0)).times(stencil.work() as f64);
    }
    let folded = if weights.is_mirrored() { 0.5 } else { 1.0 };
    let filled = support / (side * side);
    let each = match (&stencil.rule, unit) {
        (_, Some(Unit::Rays(_))) => {
            Cost::new(bytes, HIT * side * side * occupied(cells, 1), 0.0).useful_for(filled) + Cost::of_rays(1.0)
        }
        (rule, Some(Unit::Tensor { tile } | Unit::Hybrid { tile, .. })) => {
            // A row of weights spans whole tiles, zeros and all.
            let span = f64::from((2 * weights.radius()).next_multiple_of(tile) + tile);
            let split = stencil.split && matches!(rule, Rule::Field(_));
            let rows_of_weights = if may_fold(weights, split) { 0.5 * side } else { side };
            let rows = match rule {
                Rule::Counts(_) if weights.is_box() => 2.0,
                Rule::Counts(_) => rows_of_weights,
                Rule::Field(rule) => f64::from(rule.sensed()) * rows_of_weights * if split { 3.0 } else { 1.0 },
            };
            Cost::new(bytes, 2.0, 0.0) + Cost::new(0.0, 0.0, span * rows).useful_for(filled * side / span)
        }
        (Rule::Field(rule), None) => Cost::new(bytes, f64::from(rule.sensed()) * folded * support + 8.0, 0.0),
        // A GPU multiplies the whole square, zeros and all.
        (Rule::Field(rule), Some(_)) => {
            let terms = f64::from(rule.sensed()) * folded * side * side;
            Cost::new(bytes, 8.0, 0.0) + Cost::new(0.0, terms, 0.0).useful_for(filled)
        }
        // Sixteen generations in a launch, of about ten gates for 32 cells.
        (Rule::Counts(rule), Some(_)) if rule.states == 2 && weights.radius() == 1 && weights.is_box() => {
            Cost::new(bytes / 16.0, 10.0 / 32.0, 0.0)
        }
        // Two gates for each bit of a sum, and 32 cells to a gate; or on the processor two cells to a 32-bit lane.
        (Rule::Counts(_), _) if weights.is_box() && unit.is_none() => Cost::new(bytes, 3.0, 0.0),
        (Rule::Counts(_), _) if weights.is_box() => Cost::new(bytes, support.log2() * (2.0 + side.log2()) / 16.0, 0.0),
        (Rule::Counts(_), _) => Cost::new(bytes, (2.0 * side + support.log2()) / 16.0, 0.0),
    };
    let skips = stencil.skip_empty && matches!(unit, Some(Unit::Plain | Unit::Hybrid { .. }));
    let share = if skips && stencil.rule.is_quiescent() { occupied(cells, Tiles::SIDE) } else { 1.0 };
    each.times(share * stencil.work() as f64)
}
