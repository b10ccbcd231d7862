//! Adds a model, in which near cells excite each other and farther ones inhibit, so that noise turns into stripes.
//!
//! `cargo run --release --example stripes` opens it in the window, where 1 to 5 switch between all five backends.

use tensoray::{Error, FieldModel, Machine, Scene, Simulation};

struct Stripes;

impl FieldModel for Stripes {
    const NAME: &'static str = "stripes";
    const RADIUS: u32 = 12;
    const WGSL: &'static str = "own + 0.1 * (0.5 - own + 3.0 * sum)";

    /// A narrow bell less a wide one, each adding up to about one.
    fn weight(dx: i32, dy: i32) -> f32 {
        let bell = |width: f32| {
            (-((dx * dx + dy * dy) as f32) / (width * width)).exp() / (std::f32::consts::PI * width * width)
        };
        bell(2.5) - bell(5.0)
    }

    fn start(x: u32, y: u32, _: [u32; 2]) -> f32 {
        0.5 + 0.01 * (f64::from(x * 7919 + y * y * 31 + x * y).sin() * 1e4).fract() as f32
    }

    fn update(own: f64, sum: f64) -> f64 {
        own + 0.1 * (0.5 - own + 3.0 * sum)
    }
}

fn main() -> Result<(), Error> {
    let scene = Scene::of_model::<Stripes>(&["world.size=[480,360]"])?;
    tensoray::show(Simulation::new(scene, Machine::default(), None)?)
}
