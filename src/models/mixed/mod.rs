//! Models whose step has a short-range half for matrix products, and a long-range half for rays.

mod clusters;
pub mod galaxy;
pub mod lamps;
mod land;
mod noise;
pub mod wildfire;

use super::settings::{Holds, Key};

const OVERLAY: Key = Key::new(
    super::OVERLAY.name,
    Holds::Flag,
    "Whether each part of the world is painted in the colour of the unit that computes it. Default false.",
);
