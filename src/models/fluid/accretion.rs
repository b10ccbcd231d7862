//! Gas around a black hole: the torus of Fishbone and Moncrief (1976), and the spherical inflow of Bondi and Michel.

use std::f64::consts::FRAC_PI_2;

use glam::IVec3;

use super::metric::horizon;
use super::{Floors, GAMMA, SIZE, SPIN};
use crate::error::Result;
use crate::models::{SEED, Start};
use crate::patterns::flow::{Edge, Flow, Gas, Grid, Polar};
use crate::random::Stream;
use crate::settings::{Setting, Settings};

/// The cells inside the horizon, from where nothing can come back, and the least share of its radius that they reach in to.
const HIDDEN_CELLS: f64 = 5.0;
const DEEPEST: f64 = 0.75;
const FEWEST_CELLS: u32 = 16;
const CROWDING: f64 = 0.35;
/// Of the torus's pressure, which seeds the magnetorotational instability.
const NOISE: f64 = 0.02;
/// The field's loops follow the contours of the density above this.
const THINNEST_MAGNETISED: f64 = 0.2;
/// The atmosphere starts so many times above its floors.
const ATMOSPHERE: f64 = 2.0;
const SONIC_RADIUS: f64 = 8.0;

pub const RADIUS: Setting<f64> = Setting::number(
    "world.radius",
    10.0..=1e4,
    "Around a hole, the world's outer radius, in units of the hole's mass.",
)
.default(50.0);
pub const FLOW: Setting<Accretion> = Setting::enumerated(
    "start.flow",
    &["torus", "bondi"],
    "Around a hole: a torus in equilibrium, or steady spherical accretion that turns supersonic at a radius of 8.",
);
pub const INNER_EDGE: Setting<f64> =
    Setting::number("start.inner_edge", 2.5..=1e3, "The radius of the torus's inner edge.")
        .default(6.0)
        .slider(4.0, 10.0);
pub const DENSEST: Setting<f64> =
    Setting::number("start.densest", 3.0..=1e3, "The radius at which the torus is densest.")
        .default(12.0)
        .slider(8.0, 20.0);
pub const MAGNETISATION: Setting<f64> = Setting::number(
    "start.magnetisation",
    0.0..=10.0,
    "The torus's greatest magnetic pressure over its greatest gas pressure, which is 1/β.",
)
.default(0.01)
.slider(0.0, 0.1);

#[derive(Clone, Copy, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Accretion {
    Torus,
    Bondi,
}

pub fn world(settings: &mut Settings, size: [u32; 3], spin: f64) -> Result<(Grid, Polar)> {
    if size[2] > 1 || size[0].min(size[1]) < FEWEST_CELLS {
        let cause = format!(
            "a world around a hole has two axes, radius and polar angle, of at least {FEWEST_CELLS} cells each"
        );
        return Err(settings.fault(&SIZE, cause));
    }
    let outer = settings.get(&RADIUS)?;
    let gauge = horizon(spin);
    let inner = gauge * (gauge / outer).powf(HIDDEN_CELLS / (f64::from(size[0]) - HIDDEN_CELLS)).max(DEEPEST);
    // Observers at rest in space fall inwards, so gas must move outwards among them just to stay.
    let depth = 2.0 / outer;
    let least_outflow = (depth / (1.0 - depth * depth).sqrt()) as f32;
    let grid = Grid { least_outflow, ..Grid::new(size.into(), [Edge::Outflow, Edge::Walls, Edge::Periodic]) };
    Ok((grid, Polar { cells: [size[0], size[1]], inner, outer, crowding: CROWDING, gauge }))
}

/// The functions of a place in which Kerr's metric is written.
struct Kerr {
    sigma: f64,
    delta: f64,
    /// (r² + a²)² − Δ a² sin²θ.
    area: f64,
}

impl Kerr {
    fn at(spin: f64, radius: f64, angle: f64) -> Self {
        let delta = radius * radius - 2.0 * radius + spin * spin;
        Self {
            sigma: radius * radius + (spin * angle.cos()).powi(2),
            delta,
            area: (radius * radius + spin * spin).powi(2) - delta * (spin * angle.sin()).powi(2),
        }
    }
}

/// The three-velocity of gas whose radius and azimuth change at these rates. `depth` is 2r/Σ.
fn three_velocity(depth: f64, outwards: f64, around: f64) -> [f64; 3] {
    let lapse = (1.0 + depth).sqrt().recip();
    [(outwards + depth / (1.0 + depth)) / lapse, 0.0, around / lapse]
}

#[derive(Clone, Copy)]
struct Torus {
    spin: f64,
    gamma: f64,
    inner_edge: f64,
    densest: f64,
}

impl Torus {
    /// The product of the angular momentum and the time dilation, which is the same throughout: that of an orbit where it is densest.
    fn rotation(&self) -> f64 {
        let Self { spin, densest: radius, .. } = *self;
        let period = radius.powf(1.5);
        (period + spin) * (radius * radius - 2.0 * spin * radius.sqrt() + spin * spin)
            / (period * (period - 3.0 * radius.sqrt() + 2.0 * spin))
    }

    /// Twice the squared Lorentz factor against observers with no angular momentum, less 1.
    fn boost(&self, kerr: &Kerr, angle: f64) -> f64 {
        (1.0 + 4.0 * kerr.delta * (self.rotation() * kerr.sigma / (kerr.area * angle.sin())).powi(2)).sqrt()
    }

    /// The specific enthalpy less 1, which is above zero inside the torus.
    fn heat(&self, radius: f64, angle: f64) -> f64 {
        let potential = |radius: f64, angle: f64| {
            let kerr = Kerr::at(self.spin, radius, angle);
            let boost = self.boost(&kerr, angle);
            0.5 * ((1.0 + boost) * kerr.area / (kerr.sigma * kerr.delta)).ln()
                - 0.5 * boost
                - 2.0 * self.spin * radius * self.rotation() / kerr.area
        };
        if radius < self.inner_edge {
            0.0
        } else {
            (potential(radius, angle) - potential(self.inner_edge, FRAC_PI_2)).exp_m1().max(0.0)
        }
    }

    fn density(&self, radius: f64, angle: f64) -> f64 {
        (self.heat(radius, angle) / self.heat(self.densest, FRAC_PI_2)).powf((self.gamma - 1.0).recip())
    }

    fn pressure(&self, radius: f64, angle: f64) -> f64 {
        self.density(radius, angle) * self.heat(radius, angle) * (self.gamma - 1.0) / self.gamma
    }

    fn velocity(&self, radius: f64, angle: f64) -> [f64; 3] {
        let kerr = Kerr::at(self.spin, radius, angle);
        let boost = self.boost(&kerr, angle);
        let speed = ((boost - 1.0) / (boost + 1.0)).sqrt();
        let around = (2.0 * self.spin * radius + speed * kerr.sigma * kerr.delta.sqrt() / angle.sin()) / kerr.area;
        three_velocity(2.0 * radius / kerr.sigma, 0.0, around)
    }

    fn gas(&self, flow: &Flow, polar: Polar, floors: Floors, noise: Stream, strength: f64) -> Gas {
        let centre = |cell: IVec3| {
            let radius = polar.radius(f64::from(cell.x) + 0.5);
            let angle = polar.angle(f64::from(cell.y) + 0.5);
            let least_density = ATMOSPHERE * floors.density * radius.powf(-1.5);
            let least_pressure = ATMOSPHERE * floors.pressure * radius.powf(-2.5);
            let density = self.density(radius, angle);
            if density < least_density {
                return [least_density, 0.0, 0.0, 0.0, least_pressure];
            }
            let ripple = 1.0 + NOISE * (2.0 * noise.unit(flow.grid.place(cell) as u64) - 1.0);
            let [outwards, southwards, around] = self.velocity(radius, angle);
            [density, outwards, southwards, around, (ripple * self.pressure(radius, angle)).max(least_pressure)]
        };
        let corner = |cell: IVec3| [polar.radius(cell.x.into()), polar.angle(cell.y.into())];
        let potential =
            |[radius, angle]: [f64; 2]| strength * (self.density(radius, angle) - THINNEST_MAGNETISED).max(0.0);
        let slope = |cell: IVec3, axis: usize| {
            let next = corner(cell + IVec3::AXES[axis]);
            (potential(next) - potential(corner(cell))) / (next[axis] - corner(cell)[axis])
        };
        flow.begin(0.0, centre, |axis, cell| match axis {
            0 => slope(cell, 1),
            1 => -slope(cell, 0),
            _ => 0.0,
        })
    }
}

fn torus(settings: &mut Settings, flow: &Flow, polar: Polar, floors: Floors) -> Result<Start<Gas>> {
    let torus = Torus {
        spin: settings.get(&SPIN)?,
        gamma: settings.get(&GAMMA)?,
        inner_edge: settings.get(&INNER_EDGE)?,
        densest: settings.get(&DENSEST)?,
    };
    let just_inside = 1.001 * torus.inner_edge;
    if torus.densest >= polar.outer
        || [just_inside, torus.densest].iter().any(|&radius| torus.heat(radius, FRAC_PI_2) == 0.0)
    {
        let cause = "no torus has this inner edge and is densest there: the edge must lie further in, but outside the cusp, \
            and both within `world.radius`";
        return Err(settings.fault(&DENSEST, cause));
    }
    let wanted = settings.get(&MAGNETISATION)? * torus.pressure(torus.densest, FRAC_PI_2);
    let noise = Stream::new(settings.get(&SEED)?, 0);
    let flow = flow.clone();
    Ok(Box::new(move || {
        let of_unit = flow.totals_of(torus.gas(&flow, polar, floors, noise, 1.0)).greatest_magnetic_pressure;
        torus.gas(&flow, polar, floors, noise, if of_unit > 0.0 { (wanted / of_unit).sqrt() } else { 0.0 })
    }))
}

/// The density, three-velocity and pressure of steady inflow to a hole without spin. The density is 1 where it turns supersonic.
fn bondi(gamma: f64, radius: f64) -> [f64; 5] {
    let index = (gamma - 1.0).recip();
    let squared_sonic_speed = 0.5 / SONIC_RADIUS;
    let sonic_temperature = index / (index + 1.0) * squared_sonic_speed / (1.0 - (index + 3.0) * squared_sonic_speed);
    let density = |temperature: f64| (temperature / sonic_temperature).powf(index);
    let inflow = |temperature: f64, radius: f64| {
        squared_sonic_speed.sqrt() * (SONIC_RADIUS / radius).powi(2) / density(temperature)
    };
    let bernoulli = |temperature: f64, radius: f64| {
        (1.0 + (index + 1.0) * temperature).powi(2) * (1.0 - 2.0 / radius + inflow(temperature, radius).powi(2))
    };
    // Bernoulli's constant has its value at two temperatures, of which the supersonic one is the lower.
    let is_too_cold = |temperature: f64| {
        let is_supersonic = bernoulli(1.000_001 * temperature, radius) < bernoulli(temperature, radius);
        let is_above = bernoulli(temperature, radius) > bernoulli(sonic_temperature, SONIC_RADIUS);
        if radius < SONIC_RADIUS { is_supersonic && is_above } else { is_supersonic || !is_above }
    };
    let mut bounds = [1e-2 * sonic_temperature, 1e2 * sonic_temperature];
    for _ in 0..60 {
        let middle = (bounds[0] * bounds[1]).sqrt();
        bounds[usize::from(!is_too_cold(middle))] = middle;
    }
    let temperature = bounds[0];
    let speed = inflow(temperature, radius);
    let depth = 2.0 / radius;
    let dilation = (1.0 + (1.0 + depth) * speed * speed) / ((1.0 - depth + speed * speed).sqrt() + depth * speed);
    let [outwards, ..] = three_velocity(depth, -speed / dilation, 0.0);
    [density(temperature), outwards, 0.0, 0.0, density(temperature) * temperature]
}

pub fn start(settings: &mut Settings, flow: &Flow, polar: Polar, floors: Floors) -> Result<Start<Gas>> {
    if let Accretion::Torus = settings.get(&FLOW)? {
        return torus(settings, flow, polar, floors);
    }
    let gamma = settings.get(&GAMMA)?;
    if settings.get(&SPIN)? != 0.0 || !(1.1..=1.6).contains(&gamma) {
        return Err(settings.fault(&FLOW, "Bondi's flow needs `model.spin = 0`, and a `model.gamma` from 1.1 to 1.6"));
    }
    let columns = Vec::from_iter((0..polar.cells[0]).map(|x| bondi(gamma, polar.radius(f64::from(x) + 0.5))));
    let flow = flow.clone();
    Ok(Box::new(move || flow.begin(0.0, |cell| columns[cell.x as usize], |_, _| 0.0)))
}
