//! Forces stay right with a list that is too long, so only this shows that a search really selects.

use glam::Vec3;

use super::*;
use crate::random::Stream;

#[derive(Clone)]
struct NoForce;

impl PairRule for NoForce {
    const WGSL: &str = "fn pair(squared: f32, rule: vec4<f32>) -> vec2<f32> { return vec2(0.0); }";

    fn parameters(&self) -> [f32; 4] {
        [0.0; 4]
    }

    fn pair(&self, _: f32) -> [f32; 2] {
        [0.0; 2]
    }

    fn exact_force(&self, _: f64) -> f64 {
        0.0
    }
}

#[test]
fn lists_hold_what_is_within_reach_and_no_more() {
    for size in [Vec3::new(9.0, 5.0, 4.0), Vec3::new(2.0, 2.5, 7.0)] {
        let point = |id: u64| Vec3::from([0, 1, 2].map(|axis| Stream::new(7, axis).unit(id) as f32)) * size;
        let points: Vec<Vec3> = (0..1500).map(point).collect();
        let world = Neighbours { rule: NoForce, count: 1500, size: size.into(), cutoff: 1.0, dt: 1.0 };
        let within = |own: Vec3, reach: f32| {
            let offsets = points.iter().map(|&other| own - other).map(|offset| offset - size * (offset / size).round());
            offsets.filter(|offset| offset.length() < reach).count() as u32 - 1
        };
        let positions = points.iter().map(|point| point.extend(1.0).into()).collect();
        let state = Particles { positions, velocities: vec![[0.0, 0.0, 0.0, 1.0]; 1500] };
        for (backend, machine) in
            crate::tests::variants().into_iter().filter(|variant| variant.0 != crate::Backend::Hybrid)
        {
            let Some((gpu, unit)) = machine.device(backend).unwrap() else { continue };
            let (search, resident) = (world.search(&gpu, unit).unwrap(), world.upload(&gpu, &state).unwrap());
            let lengths = device::Device::new(&gpu, &world, search, resident).unwrap().list_lengths();
            for (&point, length) in points.iter().zip(lengths) {
                assert!(
                    (within(point, world.reach() - 1e-5)..=within(point, world.reach() + 1e-4)).contains(&length),
                    "{unit:?}"
                );
            }
        }
    }
}
