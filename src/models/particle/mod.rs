//! Models of particles in free space.

pub mod lennard_jones;
mod start;
