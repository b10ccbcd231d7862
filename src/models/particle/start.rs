//! Where particles begin, and how fast.

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use crate::formats::Atoms;
use crate::patterns::neighbours::Particles;
use crate::random::Stream;

/// A face-centred cubic block of unit masses at rest, in the middle of a box.
pub fn fcc(cells: [u32; 3], spacing: f64, size: DVec3) -> Particles {
    const BASIS: [[f64; 3]; 4] = [[0.25, 0.25, 0.25], [0.75, 0.75, 0.25], [0.75, 0.25, 0.75], [0.25, 0.75, 0.75]];
    let corner = (size - DVec3::from(cells.map(f64::from)) * spacing) / 2.0;
    let place = |atom: u32| {
        let cell = [atom / 4 % cells[0], atom / 4 / cells[0] % cells[1], atom / 4 / cells[0] / cells[1]];
        let position = corner + (DVec3::from(cell.map(f64::from)) + DVec3::from(BASIS[atom as usize % 4])) * spacing;
        position.as_vec3().extend(1.0).to_array()
    };
    let positions: Vec<_> = (0..4 * cells.iter().product::<u32>()).into_par_iter().map(place).collect();
    Particles { velocities: vec![[0.0, 0.0, 0.0, 1.0]; positions.len()], positions }
}

pub fn from_atoms(atoms: &Atoms, origin: DVec3, size: DVec3) -> Particles {
    let place = |(&position, &kind): (&[f64; 3], &u32)| {
        (DVec3::from(position) - origin).rem_euclid(size).as_vec3().extend(kind as f32).to_array()
    };
    let velocity = |(atom, &mass): (usize, &f64)| {
        let velocity = atoms.velocities.as_ref().map_or(DVec3::ZERO, |velocities| velocities[atom].into());
        velocity.as_vec3().extend(mass as f32).to_array()
    };
    Particles {
        positions: atoms.positions.iter().zip(&atoms.types).map(place).collect(),
        velocities: atoms.masses.iter().enumerate().map(velocity).collect(),
    }
}

pub fn to_atoms(particles: &Particles, origin: DVec3, size: DVec3) -> Atoms {
    let vector = |value: &[f32; 4]| Vec3::from_slice(value).as_dvec3();
    Atoms {
        origin: origin.into(),
        size: size.into(),
        positions: particles.positions.iter().map(|position| (origin + vector(position)).into()).collect(),
        velocities: Some(particles.velocities.iter().map(|velocity| vector(velocity).into()).collect()),
        masses: particles.velocities.iter().map(|velocity| velocity[3].into()).collect(),
        types: particles.positions.iter().map(|position| position[3] as u32).collect(),
        sigma_epsilon: None,
    }
}

/// Draws Maxwell velocities with no net momentum, at exactly `temperature` over 3N − 3 degrees of freedom.
pub fn heat(particles: &mut Particles, temperature: f64, stream: Stream) {
    let masses: Vec<f64> = particles.velocities.iter().map(|velocity| velocity[3].into()).collect();
    let draw = |(atom, mass): (usize, &f64)| {
        DVec3::from([0, 1, 2].map(|axis| stream.normal(3 * atom as u64 + axis))) / mass.sqrt()
    };
    let drawn: Vec<DVec3> = masses.par_iter().enumerate().map(draw).collect();
    let drift =
        drawn.iter().zip(&masses).map(|(velocity, mass)| velocity * mass).sum::<DVec3>() / masses.iter().sum::<f64>();
    let twice_kinetic: f64 =
        drawn.iter().zip(&masses).map(|(velocity, mass)| mass * velocity.distance_squared(drift)).sum();
    let freedom = 3.0 * (masses.len() as f64 - 1.0);
    let scale = if freedom > 0.0 { (temperature * freedom / twice_kinetic).sqrt() } else { 0.0 };
    for (stored, velocity) in particles.velocities.iter_mut().zip(drawn) {
        ((velocity - drift) * scale).as_vec3().write_to_slice(stored);
    }
}
