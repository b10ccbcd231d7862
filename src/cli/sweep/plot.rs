//! A sweep as SVG: rate and energy against the key, on logarithmic scales.

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor;

use super::Sweep;
use crate::measure::bench::Measured;
use crate::measure::energy::Source;
use crate::measure::units::si;
use crate::patterns::Backend;
use crate::render::palette;

const FONT: &str = "sans-serif";
type Drawn<T> = Result<T, DrawingAreaErrorKind<std::io::Error>>;

fn chart(
    area: &DrawingArea<SVGBackend, Shift>,
    sweep: &Sweep,
    [title, unit]: [&str; 2],
    of: fn(&Measured) -> f64,
) -> Drawn<()> {
    let along = |at: f64| if sweep.logarithmic { at.log2() } else { at };
    let points = |name: &str| {
        let entries = sweep.entries.iter().filter(|entry| entry.row.backend == name);
        let ran = entries.filter_map(|entry| Some((along(entry.at), of(entry.row.ran().filter(|ran| ran.verified)?))));
        Vec::from_iter(ran.filter(|point| point.1 > 0.0))
    };
    let series =
        Backend::ALL.iter().map(|&backend| (backend.name(), palette::backend(backend))).chain([("auto", [90; 3])]);
    let series =
        Vec::from_iter(series.map(|(name, colour)| (name, colour, points(name))).filter(|series| !series.2.is_empty()));
    let heights = || series.iter().flat_map(|series| &series.2).map(|point| point.1);
    let Some((low, high)) = heights().reduce(f64::min).zip(heights().reduce(f64::max)) else { return Ok(()) };
    let places = Vec::from_iter(sweep.values.iter().map(|value| along(value.0)));
    let (left, right) = (places[0], places[places.len() - 1]);
    let margin = if right > left { 0.04 * (right - left) } else { 1.0 };

    let mut builder = ChartBuilder::on(area);
    builder.caption(title, (FONT, 20)).margin(14).x_label_area_size(46).y_label_area_size(104);
    let (across, low, high) = (left - margin..right + margin, low / 1.5, high * 4.0);
    let mut chart = builder.build_cartesian_2d(across, (low..high).log_scale())?;
    let mut mesh = chart.configure_mesh();
    mesh.x_labels(0).disable_x_mesh().light_line_style(TRANSPARENT).label_style((FONT, 14)).x_desc(&sweep.key);
    mesh.y_label_formatter(&|height| si(*height, unit)).draw()?;
    let centred =
        TextStyle::from((FONT, 14)).pos(text_anchor::Pos::new(text_anchor::HPos::Center, text_anchor::VPos::Top));
    for (&at, (_, value)) in places.iter().zip(&sweep.values) {
        chart
            .plotting_area()
            .draw(&(EmptyElement::at((at, low)) + Text::new(value.clone(), (0, 8), centred.clone())))?;
    }
    for (name, [red, green, blue], points) in series {
        let colour = RGBColor(red, green, blue).mix(1.0);
        let line = chart.draw_series(LineSeries::new(points, colour.filled().stroke_width(2)).point_size(3))?;
        line.label(name).legend(move |(x, y)| Circle::new((x + 8, y), 5, colour.filled()));
    }
    for (number, crossover) in sweep.crossovers().into_iter().enumerate().filter(|_| unit != "J") {
        let (at, text) = (along(crossover.at), format!("{} overtakes {}", crossover.to, crossover.from));
        chart.draw_series(DashedLineSeries::new([(at, low), (at, high)], 4, 4, BLACK.mix(0.5).into()))?;
        let label = Text::new(text, (0, -20 - 16 * (number as i32 % 3)), centred.clone());
        chart.plotting_area().draw(&(EmptyElement::at((at, low)) + label))?;
    }
    let mut legend = chart.configure_series_labels();
    legend.position(SeriesLabelPosition::UpperRight).background_style(WHITE.mix(0.8)).label_font((FONT, 14)).draw()
}

pub fn draw(sweep: &Sweep) -> Drawn<String> {
    let (mut svg, ran) = (String::new(), || sweep.entries.iter().filter_map(|entry| entry.row.ran()));
    let page = SVGBackend::with_string(&mut svg, (1200, 520)).into_drawing_area();
    page.fill(&WHITE)?;
    page.draw_text(&sweep.summary, &(FONT, 13).into(), (14, 498))?;
    let (rates, energies) = page.split_vertically(490).0.split_horizontally(600);
    let unit = ran().next().map_or("", |measured| measured.unit);
    chart(&rates, sweep, [&format!("{}: rate", sweep.scene), &format!("{unit}/s")], |measured| measured.rate)?;
    let estimated = Vec::from_iter(ran().map(|measured| measured.energy_source == Source::Estimate));
    let note = match (estimated.contains(&true), estimated.contains(&false)) {
        (true, true) => ", partly estimated",
        (true, false) => ", estimated",
        _ => "",
    };
    chart(&energies, sweep, [&format!("Energy for a unit of work{note}"), "J"], |measured| measured.joules_per_unit)?;
    page.present()?;
    drop((page, rates, energies));
    Ok(svg)
}
