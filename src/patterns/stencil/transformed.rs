//! A field whose sums come from a transform.

use glam::{IVec3, UVec2};

use super::device::{Decider, Device, Sweep};
use super::{Rule, Stencil};
use crate::error::Result;
use crate::gpu::{Array, Timeline};
use crate::patterns::inspection::Share;
use crate::patterns::inspection::lattice::Neighbourhood;
use crate::patterns::taps::{Tap, Taps, offsets_between};
use crate::patterns::transform::{Convolution, DeviceTransform, Method, Passes, Rival, Tiling};
use crate::patterns::{Backend, Pattern, Unit};

const BLOCK: [u32; 2] = [64, 16];

impl Stencil {
    pub(super) fn taps(&self) -> Taps {
        let reach = IVec3::new(1, 1, 0) * self.weights.radius() as i32;
        Taps::new(
            offsets_between(-reach, reach).map(|offset| Tap { offset, weight: self.weights.at(offset.x, offset.y) }),
            false,
        )
    }

    /// If this unit takes the sums by a transform.
    pub(super) fn tiling(&self, unit: Option<Unit>) -> Option<Tiling> {
        if self.method == Method::Direct || matches!(self.rule, Rule::Counts(_)) {
            return None;
        }
        let size = UVec2::from(self.size).extend(1);
        let rival = match (self.split, self.weights.is_mirrored()) {
            (false, _) => Rival::F16Stencil,
            (true, true) => Rival::MirroredSplitStencil,
            (true, false) => Rival::Other,
        };
        self.method.tiling(Convolution { taps: &self.taps(), size, periodic: self.periodic, rival }, unit)
    }
}

pub struct Transformed {
    tiling: Tiling,
    way: Backend,
    /// For each side.
    passes: [Passes; 2],
    sums: Array,
    rule: Decider,
}

impl Transformed {
    pub fn new(device: &Device, tiling: Tiling, multiplies: bool) -> Result<Self> {
        let gpu = &device.gpu;
        let transform = DeviceTransform::new(gpu, tiling, &device.stencil.taps(), multiplies)?;
        let sums = gpu.array::<f32>("sums", device.layout.sensed as usize * device.stencil.work() as usize + 4)?;
        let [there, back] = device
            .sides
            .each_ref()
            .map(|side| transform.passes(side.attach(gpu.shader("patterns/stencil/transform")), &sums));
        let shader =
            device.shader("transformed", None)?.define("BLOCK_WIDTH", BLOCK[0]).define("BLOCK_HEIGHT", BLOCK[1]);
        let rule = Decider::of_blocks(device, &shader.bind("transformed", &sums), BLOCK, None)?;
        Ok(Self {
            tiling,
            way: if multiplies { Backend::Tensor } else { Backend::Gpu },
            passes: [there?, back?],
            sums,
            rule,
        })
    }
}

impl Sweep for Transformed {
    fn advance(&mut self, device: &mut Device, steps: u64) -> Result<()> {
        let cells = device.stencil.work() as usize;
        device.timeline.run(|pass| {
            for _ in 0..steps {
                (0..device.layout.sensed as usize)
                    .for_each(|channel| self.passes[device.side].record(pass, channel, channel * cells));
                self.rule.record(pass, &device.halo, &mut device.side);
            }
        })
    }

    fn shares(&self, device: &Device, around: &Neighbourhood) -> Result<Vec<Share>> {
        Timeline::new(&device.gpu).run(|pass| self.passes[device.side].record(pass, 0, 0))?;
        let mut sum = [0.0];
        self.sums.read_into(
            &device.gpu,
            around.cell.y as usize * device.layout.size[0] as usize + around.cell.x as usize,
            &mut sum,
        )?;
        Ok(vec![self.tiling.share(around, self.way, sum[0])?])
    }
}
