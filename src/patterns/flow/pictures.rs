//! What a picture shows of the gas, worked out on the GPU and handed over as plain fields.

use std::array::from_fn;

use glam::IVec3;

use super::device::Dispatch;
use super::planes::FACES;
use super::scheme::{Author, across};
use super::sweep::{Store, Sweep};
use super::{DeviceGas, Flow, Triple, dot};
use crate::error::Result;
use crate::formula::Formula;
use crate::gpu::{Array, Gpu, Pass};
use crate::patterns::fields::DeviceFields;

/// Those of [`Sight::Glow`]. A world with depth needs one.
const MOST_PLANES: usize = 5;
/// In units of the rest mass's energy. Near a floor the temperature means nothing, and would outshine the rest.
const HOTTEST: f64 = 0.15;

#[derive(Debug, Clone, Copy, PartialEq, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Quantity {
    Density,
    Pressure,
    Speed,
    Vorticity,
    Current,
    MagneticPressure,
}

#[derive(Clone, Copy)]
pub enum Sight {
    /// The first field is the quantity. With `potential`, the second is the vector potential at each cell's lowest corner, from
    /// 0 to 1, whose contours are the field lines.
    Plain { quantity: Quantity, logarithm: bool, potential: bool },
    /// The light that the gas gives off, and then its four-velocity.
    Glow,
}

/// What the fields are worked out in.
#[derive(Clone)]
pub struct Easel {
    planes: Array,
    fields: DeviceFields,
    range: Array,
}

/// In a world without depth it is the part that points out of the picture, and otherwise its length.
fn curl<'a>(author: &Author<'a>, vector: impl Fn(IVec3) -> Triple<'a>) -> Formula<'a> {
    let lowered = |offset: IVec3, component: usize| {
        vector(offset)[component] * author.centre(offset).radius.pow(if component == 1 { 2 } else { 0 })
    };
    let slope = |component: usize, axis: usize| {
        if !author.grid.has_axis(axis) {
            return author.sweeper.number(0.0);
        }
        let step = IVec3::AXES[axis];
        0.5 * (lowered(step, component) - lowered(-step, component)) * author.inverse_width(axis)
    };
    let curl: Triple = from_fn(across).map(|[first, second]| slope(second, first) - slope(first, second));
    if author.grid.has_axis(2) { dot(curl, curl).sqrt() } else { curl[2] / author.centre(IVec3::ZERO).radius }
}

fn quantity<'a>(author: &Author<'a>, quantity: Quantity) -> Formula<'a> {
    let at = author.centre(IVec3::ZERO);
    let gas = author.gas(Store::State, IVec3::ZERO);
    let velocity =
        |offset| author.physics.three_velocity(author.gas(Store::State, offset).velocity, author.centre(offset));
    match quantity {
        Quantity::Density => gas.density,
        Quantity::Pressure => gas.pressure,
        Quantity::Speed => {
            let [x, y, z] = velocity(IVec3::ZERO);
            let lengths = [x, y * at.radius, z * at.radius * at.sine];
            dot(lengths, lengths).sqrt()
        }
        Quantity::Vorticity => curl(author, velocity),
        Quantity::Current => curl(author, |offset| author.gas(Store::State, offset).field),
        Quantity::MagneticPressure => author.physics.magnetic_pressure(gas, at),
    }
}

fn sweep(author: &Author, sight: Sight) -> Sweep {
    let mut values = Vec::new();
    match sight {
        Sight::Plain { quantity: shown, logarithm, potential } => {
            let value = quantity(author, shown);
            values.push(if logarithm { value.abs().max(1e-12).log() * std::f64::consts::LOG10_E } else { value });
            // The potential's steps along y and along x.
            let flux =
                |axis: usize| author.sweeper.own(Store::State.plane(FACES + axis)) / author.inverse_width(1 - axis);
            if potential {
                values.extend([flux(0), -flux(1)]);
            }
        }
        Sight::Glow => {
            let at = author.centre(IVec3::ZERO);
            let gas = author.gas(Store::State, IVec3::ZERO);
            let dilation = author.physics.time_dilation(gas, at);
            values.extend([gas.density * (gas.pressure / gas.density).min(HOTTEST).pow(2), dilation]);
            values.extend(author.physics.drift(gas, at).map(|drift| drift * dilation));
        }
    }
    author.sweeper.finish(Store::Shown, (0..).zip(values), None)
}

impl DeviceGas {
    fn easel(&self, gpu: &Gpu, flow: &Flow) -> Result<Easel> {
        let mut kept = self.easel.lock().unwrap();
        if let Some(easel) = &*kept {
            return Ok(easel.clone());
        }
        let count = if flow.grid.has_axis(2) { 1 } else { MOST_PLANES };
        let easel = Easel {
            planes: gpu.array::<f32>("shown planes", count * flow.grid.plane())?,
            fields: DeviceFields::blank(gpu, flow.grid.size.into(), count)?,
            range: gpu.table("range of the potential", &[0u32; 4])?,
        };
        Ok(kept.insert(easel).clone())
    }

    /// Records the work that makes the fields of a sight.
    pub fn show(&self, gpu: &Gpu, pass: &mut Pass, flow: &Flow, sight: Sight) -> Result<DeviceFields> {
        let easel = self.easel(gpu, flow)?;
        let size = flow.grid.size;
        let sweep = flow.sweep(|author| sweep(author, sight));
        let shader = self.shader(gpu).bind(Store::Shown.name(), &easel.planes);
        Dispatch::new(&shader, &flow.grid, &sweep, None)?.record(pass);
        let shader =
            shader.of("patterns/flow/pictures").bind("packed", &easel.fields.values).bind("range", &easel.range);
        let job = [sweep.writes.len() as u32, easel.fields.pitch() as u32, easel.fields.stride() as u32];
        pass.each(&shader.kernel("pack")?, size.element_product(), &job);
        if let Sight::Plain { potential: true, .. } = sight {
            pass.clear(&easel.range);
            pass.each(&shader.kernel("integrate_potential")?, size.x, &job);
            pass.each(&shader.kernel("scale_potential")?, size.element_product(), &job);
        }
        Ok(easel.fields)
    }
}
