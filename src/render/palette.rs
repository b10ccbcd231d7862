//! Colour ramps by name.

use glam::Vec3;

/// From midnight through blue to white, steadily lighter.
const ICE: [[f32; 3]; 6] = [
    [6.0, 8.0, 22.0],
    [32.0, 38.0, 104.0],
    [36.0, 98.0, 184.0],
    [58.0, 166.0, 222.0],
    [150.0, 222.0, 236.0],
    [244.0, 254.0, 255.0],
];

/// The sRGB colour at `share`, from 0 to 1, along a palette.
pub fn colour(palette: &str, share: f32) -> [u8; 3] {
    let gradient = match palette {
        "magma" => colorous::MAGMA,
        "inferno" => colorous::INFERNO,
        "plasma" => colorous::PLASMA,
        "viridis" => colorous::VIRIDIS,
        "cividis" => colorous::CIVIDIS,
        "turbo" => colorous::TURBO,
        _ => {
            let place = share.clamp(0.0, 1.0) * (ICE.len() - 1) as f32;
            let [below, above] = [place.floor(), place.ceil()].map(|stop| Vec3::from(ICE[stop as usize]));
            return below.lerp(above, place.fract()).to_array().map(|channel| channel.round() as u8);
        }
    };
    gradient.eval_continuous(share.into()).into_array()
}

pub const STOPS: usize = 256;

/// The palette in linear light, for shaders.
pub fn linear(palette: &str) -> [[f32; 4]; STOPS] {
    std::array::from_fn(|stop| {
        let colour = colour(palette, stop as f32 / (STOPS - 1) as f32);
        Vec3::from(colour.map(|channel| (f32::from(channel) / 255.0).powf(2.2))).extend(1.0).to_array()
    })
}
