//! Weighted sums by Fourier transform, against the reference's direct ones.

use super::written::written;
use super::{MACHINE, scene, variants};
use crate::{Backend, Scene, Simulation};

fn is_transformed(scene: &Scene, backend: Backend) -> bool {
    MACHINE.path_for(&scene.load().unwrap(), backend).unwrap().ends_with("FFT")
}

/// Holds the backends that have a transform to the accuracy of f32.
fn agrees(name: &str, keys: &[&str]) {
    let scene = scene(name, &[keys, &["model.convolution=transform"]].concat());
    let has_transform = |backend| matches!(backend, Backend::Cpu | Backend::Gpu | Backend::Tensor);
    for (backend, machine) in variants().into_iter().filter(|variant| has_transform(variant.0)) {
        let mut run = Simulation::new(scene.clone(), machine, Some(backend)).unwrap();
        assert!(is_transformed(&scene, backend), "{backend}");
        for _ in 0..2 {
            let difference = run.advance_checked(1).unwrap();
            assert!(difference.error < 2e-5 && difference.conclusive, "{keys:?} on {backend}: {difference:?}");
        }
    }
}

#[test]
fn lenia_on_one_tile_and_on_several() {
    agrees("tissue", &["model.radius=7", "start.density=1", "world.size=[48,40]"]);
    agrees("tissue", &["model.radius=7", "start.density=1", "world.size=[211,37]", "world.boundary=open"]);
}

#[test]
fn a_lopsided_kernel_in_three_dimensions() {
    let file = written(
        "equations",
        "model.kernels.blur = { radius = 3, weight = 'exp(-((i - 1)^2 + (j + 2)^2 + (k - 1)^2)/4)' }
        model.updates.u = 'blur(u - 0.3)/40'
        start.fields.u = 'noise()'",
    );
    agrees(&file.path, &["world.size=[17,10,7]", "world.boundary=clamp"]);
}

#[test]
fn only_a_wide_kernel_is_transformed_unasked_and_never_a_count() {
    let is_transformed = |name: &str, keys: &[&str]| is_transformed(&scene(name, keys), Backend::Cpu);
    assert!(is_transformed("tissue", &["world.size=256", "model.radius=64"]));
    assert!(!is_transformed("tissue", &["world.size=256", "model.radius=64", "model.convolution=direct"]));
    assert!(!is_transformed("tissue", &["world.size=256", "model.radius=4"]));
    assert!(!is_transformed("tissue", &["world.size=256", "model.radius=13"]));
    let counting = "model.kernels.disc = { radius = 40, weight = 'r <= 40' }\nmodel.updates.u = 'disc(u) == 9'";
    assert!(!is_transformed(&written("equations", counting).path, &["world.size=256"]));
}
