//! What the plots share: a page with the provenance of its figures at its foot.

use plotters::coord::Shift;
use plotters::prelude::*;

pub const FONT: &str = "sans-serif";
const WIDTH: u32 = 1200;
/// Of a line at the foot: the most characters, and the height.
const LINE_LENGTH: usize = 170;
const LINE_HEIGHT: u32 = 16;

pub type Drawn<T> = Result<T, DrawingAreaErrorKind<std::io::Error>>;
pub type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;

/// Breaks a line after spaces where it can.
fn wrapped(text: &str) -> Vec<String> {
    let mut lines = vec![String::new()];
    for word in text.split_inclusive(' ') {
        for piece in Vec::from_iter(word.chars()).chunks(LINE_LENGTH) {
            if lines[lines.len() - 1].chars().count() + piece.len() > LINE_LENGTH {
                lines.push(String::new());
            }
            lines.last_mut().expect("there is a line").extend(piece);
        }
    }
    lines
}

/// Two charts of this `height` side by side, which `draw` draws, over the lines of a `foot`.
pub fn page(height: u32, foot: &[String], draw: impl FnOnce(&Area, &Area) -> Drawn<()>) -> Drawn<String> {
    let foot = Vec::from_iter(foot.iter().flat_map(|line| wrapped(line)));
    let mut svg = String::new();
    {
        let size = (WIDTH, height + LINE_HEIGHT * (foot.len() as u32 + 1));
        let page = SVGBackend::with_string(&mut svg, size).into_drawing_area();
        page.fill(&WHITE)?;
        for (number, line) in (0..).zip(&foot) {
            page.draw_text(line, &(FONT, 13).into(), (14, (height + 6 + LINE_HEIGHT * number) as i32))?;
        }
        let (charts, _) = page.split_vertically(height);
        let (left, right) = charts.split_horizontally(WIDTH / 2);
        draw(&left, &right)?;
        page.present()?;
    }
    Ok(svg)
}
