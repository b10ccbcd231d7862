//! Quantities as people read them.

/// Three significant digits and an SI prefix: `1.25 ms`, `640 G cells/s`.
pub fn si(value: f64, unit: &str) -> String {
    const PREFIXES: [&str; 10] = ["p", "n", "µ", "m", "", "k", "M", "G", "T", "P"];
    if value == 0.0 || !value.is_finite() {
        return format!("{value} {unit}");
    }
    let rounded: f64 = format!("{value:.2e}").parse().unwrap_or(value);
    let thousands = ((rounded.abs().log10() + 1e-9) / 3.0).floor().clamp(-4.0, 5.0);
    let scaled = rounded / 1000f64.powf(thousands);
    let decimals = 2 - (scaled.abs().log10() + 1e-9).floor().clamp(0.0, 2.0) as usize;
    let prefix = PREFIXES[(thousands + 4.0) as usize];
    let gap = if unit.len() > 2 && unit.starts_with(char::is_lowercase) && !prefix.is_empty() { " " } else { "" };
    format!("{scaled:.decimals$} {prefix}{gap}{unit}")
}

/// An estimate is marked.
pub fn joules(joules: f64, source: super::energy::Source) -> String {
    format!("{}{}", source.mark(), si(joules, "J"))
}

/// A whole number with its thousands set apart.
pub fn grouped(value: u64) -> String {
    match value / 1000 {
        0 => value.to_string(),
        thousands => format!("{},{:03}", grouped(thousands), value % 1000),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prefixes_follow_the_rounded_value() {
        assert_eq!(si(0.001254, "s"), "1.25 ms");
        assert_eq!(si(999.6, "W"), "1.00 kW");
        assert_eq!(si(6.4e11, "cells/s"), "640 G cells/s");
        assert_eq!(grouped(1_002_003), "1,002,003");
    }
}
