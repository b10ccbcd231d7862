//! Bars on a logarithmic scale, since backends can be a thousand times apart.

use egui::{Color32, Painter, Rect, Stroke, pos2};

use crate::app::theme;
use crate::measure::Figure;

/// The length of the shortest bar, in decades.
const STUB: f64 = 0.3;

#[derive(Clone, Copy)]
pub struct Scale {
    least: f64,
    /// From the least value to the end of the track.
    decades: f64,
}

impl Scale {
    pub fn over(values: impl Iterator<Item = f64> + Clone) -> Self {
        let least = values.clone().fold(f64::INFINITY, f64::min);
        let most = values.fold(0.0, f64::max);
        Self { least, decades: (most / least).log10().max(1.0) }
    }

    /// How far along the track a value lies, from 0 to 1.
    fn share(self, value: f64) -> f32 {
        ((STUB + (value / self.least).log10()) / (STUB + self.decades)).clamp(0.0, 1.0) as f32
    }

    /// A bar with a notch at each tenfold of the least value, and a whisker over its spread.
    pub fn paint(self, painter: &Painter, track: Rect, figure: Figure, colour: Color32) {
        let across = |value: f64| track.left() + self.share(value) * track.width();
        let rounding = track.height() / 2.0;
        painter.rect_filled(track, rounding, theme::STAGE);
        painter.rect_filled(track.with_max_x(across(figure.value)), rounding, colour);
        for decade in 1..=self.decades as i32 {
            painter.vline(across(self.least * 10f64.powi(decade)), track.y_range(), (1.5, theme::CARD));
        }
        let ends = figure.range().map(|value| pos2(across(value), track.center().y));
        if ends[1].x - ends[0].x >= 2.0 {
            painter.line_segment(ends, Stroke::new(track.height() / 4.0, theme::TEXT));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bars_stay_apart_and_visible_over_a_thousandfold_range() {
        let scale = Scale::over([1.0, 2.0, 1000.0].into_iter());
        let [least, double, most] = [1.0, 2.0, 1000.0].map(|value| scale.share(value));
        assert!(least > 0.08 && double > 1.9 * least && most == 1.0);
    }
}
