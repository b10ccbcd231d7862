//! A measured value with its spread, and the lead of one such value over the others.

/// A gap under this share is never taken for more than noise, since two runs of one program differ by as much.
const LEAST_GAP: f64 = 0.02;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Figure {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

impl Figure {
    /// A value whose spread takes in what each part of its measurement gave.
    pub fn among(value: f64, parts: impl IntoIterator<Item = f64>) -> Self {
        let alone = Self { value, low: value, high: value };
        parts.into_iter().fold(alone, |all, part| Self { value, low: all.low.min(part), high: all.high.max(part) })
    }

    pub fn without_spread(value: f64) -> Self {
        Self::among(value, [])
    }

    /// `change` must not fall as its argument rises.
    pub fn map(self, change: impl Fn(f64) -> f64) -> Self {
        Self { value: change(self.value), low: change(self.low), high: change(self.high) }
    }

    /// The product of two figures that are not negative.
    pub fn times(self, other: Self) -> Self {
        Self { value: self.value * other.value, low: self.low * other.low, high: self.high * other.high }
    }

    pub fn range(self) -> [f64; 2] {
        [self.low, self.high]
    }

    /// Half the width of the spread, as a share of the value.
    pub fn plus_minus(self) -> f64 {
        if self.high > self.low { (self.high - self.low) / (2.0 * self.value) } else { 0.0 }
    }

    pub fn is_clearly_below(self, other: Self) -> bool {
        self.high < other.low && self.value * (1.0 + LEAST_GAP) < other.value
    }
}

/// The entry with the least figure.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Lead<T> {
    pub best: T,
    pub figure: Figure,
    pub runner_up: Option<RunnerUp<T>>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct RunnerUp<T> {
    pub entry: T,
    /// Its figure over the best.
    pub ratio: f64,
    pub beyond_noise: bool,
}

impl<T> Lead<T> {
    pub fn among(entries: impl IntoIterator<Item = (T, Figure)>) -> Option<Self> {
        let mut ranked = Vec::from_iter(entries);
        ranked.sort_by(|(_, a), (_, b)| a.value.total_cmp(&b.value));
        let mut ranked = ranked.into_iter();
        let (best, figure) = ranked.next()?;
        let runner_up = ranked.next().map(|(entry, next)| RunnerUp {
            entry,
            ratio: next.value / figure.value,
            beyond_noise: figure.is_clearly_below(next),
        });
        Some(Self { best, figure, runner_up })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn gap(first: Figure, second: Figure) -> RunnerUp<char> {
        Lead::among([('c', Figure::without_spread(99.0)), ('b', second), ('a', first)]).unwrap().runner_up.unwrap()
    }

    #[test]
    fn a_lead_is_beyond_the_noise_only_if_the_spreads_are_apart() {
        let best = Figure::among(10.0, [9.0, 11.0]);
        assert_eq!(gap(best, Figure::among(15.0, [12.0])), RunnerUp { entry: 'b', ratio: 1.5, beyond_noise: true });
        assert!(!gap(best, Figure::among(15.0, [10.5])).beyond_noise);
        assert!(!gap(Figure::without_spread(10.0), Figure::without_spread(10.1)).beyond_noise);
        assert_eq!(best.plus_minus(), 0.1);
    }
}
