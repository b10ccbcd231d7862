//! A start that somebody drew: a pattern from a file or from the scene itself, or a picture.

use std::sync::Arc;

use glam::UVec3;

use super::{Edges, SIZE, Sheet};
use crate::error::{Error, Result};
use crate::formats::{self, CellPattern, Data, Run};
use crate::models::{Input, SEED, Start};
use crate::patterns::stencil::{Cell, Cells, Format};
use crate::random::Stream;
use crate::settings::Setting;

pub const PATTERN: Setting<String> = Setting::text("start.pattern", "Cells to start from, as RLE, in place of a file.");
pub const COPIES: Setting<u32> = Setting::whole(
    "start.copies",
    1..=100_000,
    "Copies of the pattern. One lies in the middle; more are scattered, each turned or mirrored.",
)
.default(1)
.slider(1.0, 64.0)
.affordable(4);

pub enum Seed {
    Pattern(CellPattern),
    /// Holds a [`Data::Image`].
    Picture(Arc<Data>),
}

impl Seed {
    /// The scene's own pattern or else the file's, if there is either. A picture suggests the size of the world.
    pub fn of(input: &mut Input) -> Result<Option<Self>> {
        if let Some(text) = input.settings.optional(&PATTERN)? {
            let pattern =
                formats::parse_cells(PATTERN.name, &text).map_err(|error| input.settings.fault(&PATTERN, error))?;
            return Ok(Some(Self::Pattern(pattern)));
        }
        Ok(input.file.and_then(|(name, data)| match &**data {
            Data::Cells(pattern) => Some(Self::Pattern(pattern.clone())),
            Data::Image(image) => {
                input.settings.suggest(&SIZE, image.size.to_vec(), name);
                Some(Self::Picture(data.clone()))
            }
            _ => None,
        }))
    }

    pub fn pattern(&self) -> Option<&CellPattern> {
        if let Self::Pattern(pattern) = self { Some(pattern) } else { None }
    }

    pub fn size(&self) -> [u32; 2] {
        match self {
            Self::Pattern(pattern) => pattern.size,
            Self::Picture(data) => image(data).size,
        }
    }

    /// `shade` makes a cell of a brightness from 0 to 1, and `state` of a pattern's state.
    pub(super) fn start(
        self,
        input: &mut Input,
        sheet: Sheet,
        shade: impl Fn(f32) -> Cell + Send + Sync + 'static,
        state: impl Fn(u8) -> Cell + Send + Sync + 'static,
    ) -> Result<Start<Cells>> {
        let Sheet { size, format, .. } = sheet;
        let own = self.size();
        // Rounded as Golly does.
        let middle = [0, 1].map(|axis| size[axis] / 2 - own[axis] / 2);
        let pattern = match self {
            Self::Pattern(pattern) => pattern,
            Self::Picture(data) => {
                return Ok(Box::new(move || {
                    Cells::from_fn(size, format, |x, y| match [x.wrapping_sub(middle[0]), y.wrapping_sub(middle[1])] {
                        [x, y] if x < own[0] && y < own[1] => {
                            shade(f32::from(image(&data).values[(y * own[0] + x) as usize]) / 255.0)
                        }
                        _ => Cell::default(),
                    })
                }));
            }
        };
        let copies = input.settings.get(&COPIES)?;
        let places = if copies == 1 {
            vec![(placed(input, &pattern, sheet)?.unwrap_or(middle), 0)]
        } else {
            let places = scatter(size, own[0].max(own[1]).max(1), copies, Stream::new(input.settings.get(&SEED)?, 0));
            places.map_err(|most| {
                input.settings.fault(&COPIES, format!("`start.copies` is {copies}, and this world has room for {most}"))
            })?
        };
        Ok(Box::new(move || {
            let mut cells = Cells::empty(size, format);
            for &(corner, symmetry) in &places {
                for (x, y, value) in each_cell(&pattern) {
                    let [x, y] = [(x, 0), (y, 1)]
                        .map(|(at, axis)| if symmetry >> axis & 1 == 1 { own[axis] - 1 - at } else { at });
                    let [x, y] = if symmetry & 4 == 0 { [x, y] } else { [y, x] };
                    cells.set(corner[0].wrapping_add(x) % size[0], corner[1].wrapping_add(y) % size[1], state(value));
                }
            }
            cells
        }))
    }
}

/// The corner of a pattern whose file places it on a grid. On a torus the pattern may wrap around. Between dead edges
/// only its cells must lie inside, so a corner before the first row or column is a negative number that has wrapped.
fn placed(input: &Input, pattern: &CellPattern, sheet: Sheet) -> Result<Option<[u32; 2]>> {
    let Some(from_middle) = pattern.corner else { return Ok(None) };
    if matches!(sheet.format, Format::Channels(_)) || sheet.edges == Edges::Growing {
        return Ok(None);
    }
    let sides = sheet.size.map(i64::from);
    let [left, top] = [0, 1].map(|axis| from_middle[axis].saturating_add(sides[axis] / 2));
    if sheet.edges == Edges::Wrapping {
        return Ok(Some([left.rem_euclid(sides[0]) as u32, top.rem_euclid(sides[1]) as u32]));
    }
    let is_inside = |run: &Run| {
        let first = left.saturating_add(run.x.into());
        (0..=sides[0] - i64::from(run.length)).contains(&first)
            && (0..sides[1]).contains(&top.saturating_add(run.y.into()))
    };
    if !pattern.runs.iter().all(is_inside) {
        let [x, y] = from_middle;
        let cause =
            format!("its position, {x},{y} from the middle, puts cells outside the {}×{} grid", sides[0], sides[1]);
        let source = input.file.map_or(PATTERN.name, |(name, _)| name);
        return Err(Error::in_file(source, format!("{cause}: move the pattern, or widen `world.size`")));
    }
    Ok(Some([left as u32, top as u32]))
}

fn image(data: &Data) -> &formats::Image {
    let Data::Image(image) = data else { unreachable!("a picture is only made from an image") };
    image
}

/// A number from 0 to 1 for each cell of a random start.
pub fn draw(stream: Stream, cell: UVec3) -> f64 {
    stream.unit(u64::from(cell.z) << 49 | u64::from(cell.y) << 32 | u64::from(cell.x))
}

/// The column, row and state of every cell that is not zero.
pub fn each_cell(pattern: &CellPattern) -> impl Iterator<Item = (u32, u32, u8)> {
    pattern.runs.iter().flat_map(|run| (run.x..run.x + run.length).map(|x| (x, run.y, run.state)))
}

/// A corner and one of eight symmetries for each copy, each in a plot of its own; or how many copies would fit.
fn scatter(size: [u32; 2], side: u32, copies: u32, stream: Stream) -> Result<Vec<([u32; 2], u32)>, u64> {
    let plots = |plot: u32| u64::from(size[0] / plot) * u64::from(size[1] / plot);
    let plot = (side..=size[0].min(size[1])).rfind(|&plot| plots(plot) >= copies.into()).ok_or(plots(side))?;
    let across = size[0] / plot;
    let play = plot - side;
    let chosen =
        Stream::new(stream.bits(u64::MAX), 1).permutation(plots(plot) as u32).into_iter().take(copies as usize);
    let place = |index: u32| {
        let draw = |k: u64, bound: u32| stream.below(3 * u64::from(index) + k, bound);
        let corner =
            [(index % across, 0), (index / across, 1)].map(|(at, k)| at * plot + play / 4 + draw(k, play / 2 + 1));
        (corner, draw(2, 8))
    };
    Ok(chosen.map(place).collect())
}
