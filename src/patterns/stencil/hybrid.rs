//! Rays find the tiles that can change, and matrix products run only there.
//!
//! Each tile is a box, grown by the reach, in a BVH that is built once. Each occupied tile casts a ray from its centre,
//! and the boxes that it meets are the active tiles.

use glam::{UVec2, Vec3};

use super::device::Device;
use super::sparse::{Sparse, Tiles};
use super::tensor;
use crate::error::Result;
use crate::gpu::Tracer;
use crate::gpu::tracer::{Bvh, Primitive};

pub fn sweep(device: &mut Device, tracer: Tracer) -> Result<Sparse> {
    let tiles = Tiles::new(device)?;
    let bvh = Bvh::new(&device.gpu, tracer, Primitive::Box, tiles.count())?;
    let chooser = bvh.attach(tiles.chooser(device, "hybrid")?);
    let [emit, _] = device.both(&chooser, "emit")?;
    let far_corner = UVec2::from(device.layout.size).as_vec2().extend(0.0);
    device.timeline.run(|pass| {
        pass.each(&emit, tiles.count(), &());
        bvh.build(pass, tiles.count(), [Vec3::ZERO, far_corner]);
    })?;
    let launch = tensor::launch(device, Some(&tiles))?;
    Sparse::new(device, tiles, &chooser, launch)
}
