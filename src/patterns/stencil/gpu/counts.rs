//! Bit-sliced running sums: 32 cells to an operation, each thread running down a strip one word wide.

use crate::error::Result;
use crate::gpu::tuned;
use crate::patterns::stencil::device::{Dense, Device, strip_rows};

const THREADS: u32 = 128;

pub fn dense(device: &Device) -> Result<Dense> {
    let weights = &device.stencil.weights;
    // The lanes at a subgroup's end that only feed their neighbours.
    let lent = (2 * weights.radius()).div_ceil(32);
    if weights.is_box() && 2 * lent <= device.gpu.caps.lanes()[0] { boxes(device, lent) } else { outline(device) }
}

fn boxes(device: &Device, lent: u32) -> Result<Dense> {
    let side = device.stencil.weights.side();
    // (columns summed so far, columns added), by the binary digits of the side: double, then perhaps add one.
    let mut additions = Vec::new();
    for digit in (0..side.ilog2()).rev() {
        let width = side >> (digit + 1);
        additions.push([width, width]);
        additions.extend((side >> digit & 1 == 1).then_some([2 * width, 1]));
    }
    let shader =
        device.shader("gpu/box").define("THREADS", THREADS).define("LENT", lent).define("additions", additions);
    let across = device.gpu.caps.lanes().map(|lanes| device.layout.words.div_ceil(lanes - lent) * lanes);
    let (across, height) = (across[0].max(across[1]), device.layout.size[1]);
    let rows = strip_rows(height, across, tuned("box_threads", 1 << 17), side.min(32));
    let groups = (across * height.div_ceil(rows)).div_ceil(THREADS);
    Ok(Dense { kernels: device.both(&shader, "sweep")?, groups, extent: rows })
}

fn outline(device: &Device) -> Result<Dense> {
    let weights = &device.stencil.weights;
    let shader = device.shader("gpu/outline").define("THREADS", THREADS).define("reach", weights.column_reach());
    let (across, height) = (device.layout.words, device.layout.size[1]);
    let rows = strip_rows(height, across, tuned("outline_threads", 1 << 16), weights.side());
    let groups = (across * height.div_ceil(rows)).div_ceil(THREADS);
    Ok(Dense { kernels: device.both(&shader, "sweep")?, groups, extent: rows })
}
