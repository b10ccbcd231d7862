//! Lenia's kernel: concentric rings, whose weights add up to one.

use glam::IVec3;

use crate::patterns::taps::{Tap, Taps, offsets_between};

/// At a `share` of the radius.
fn height(rings: &[f64], profile: &str, share: f64) -> f64 {
    let place = share * rings.len() as f64;
    let across = place.fract();
    let profile = match profile {
        "polynomial" => (4.0 * across * (1.0 - across)).powi(4),
        "exponential" => (4.0 - (across * (1.0 - across)).recip()).exp(),
        "staircase" if across < 0.25 => 0.5,
        _ => f64::from((0.25..=0.75).contains(&across)),
    };
    rings.get(place as usize).map_or(0.0, |ring| ring * profile)
}

/// `rings` are their heights from the inside out, and `profile` is one of [`super::KERNEL_FORMS`].
pub fn taps(rings: &[f64], profile: &str, radius: f64, is_deep: bool) -> Result<Taps, String> {
    // The kernel ends at the radius, so the outermost cells that count are one closer.
    let reach = (radius.ceil() as i32 - 1) * IVec3::new(1, 1, is_deep.into());
    let height = |offset: IVec3| height(rings, profile, offset.as_dvec3().length() / radius);
    let total: f64 = offsets_between(-reach, reach).map(height).sum();
    if total <= 0.0 || rings.iter().any(|&ring| ring < 0.0) {
        return Err("the rings must not be negative, and must give some cell a weight".into());
    }
    let tap = |offset: IVec3| Tap { offset, weight: (height(offset) / total) as f32 };
    Ok(Taps::new(offsets_between(-reach, reach).map(tap), false))
}
