//! A pass that counts digits by block, scans the counts, and scatters, so that no workgroup waits for another.

use super::{DIGIT_BITS, DIGITS, Method, Shape};
use crate::error::Result;
use crate::gpu::{Array, Kernel, Pass, Shader, tuned};

pub struct Counted {
    block: u32,
    most_stretches: u32,
    pub counts: Array,
    /// Where the caller's own kernel counts the digits, and ranks each key among its equals in its block.
    pub ranks: Option<Array>,
    shader: Shader,
    scan: Kernel,
    /// From each side. There is no `count` for ranked keys.
    count: Vec<Kernel>,
    scatter: Vec<Kernel>,
}

impl Counted {
    pub fn new(base: Shader, shape: Shape, is_ranked: bool) -> Result<Self> {
        let gpu = base.gpu().clone();
        // Ranks come block by block. Otherwise a few stretches for each core keep the table of counts small.
        let enough = if gpu.caps.software() { 64 } else { tuned("sort_stretches", 4096) };
        let most_stretches = shape.blocks().clamp(1, if is_ranked { u32::MAX } else { enough });
        let counts = gpu.array::<u32>("digit counts", (most_stretches * DIGITS) as usize)?;
        let ranks = is_ranked.then(|| gpu.array::<u32>("ranks", shape.capacity as usize)).transpose()?;
        let shader = base
            .of("gpu/sort/counted")
            .define("RANKED", is_ranked)
            .bind("counts", &counts)
            .bind_any("ranks", ranks.as_ref())
            .bind("totals", &gpu.table("digit totals", &[0u32; DIGITS as usize])?);
        let scan = shader.kernel("scan")?;
        let block = shape.block();
        Ok(Self { block, most_stretches, counts, ranks, shader, scan, count: Vec::new(), scatter: Vec::new() })
    }
}

impl Method for Counted {
    fn add_side(&mut self, arrays: &Shader) -> Result<()> {
        let shader = self.shader.clone().sharing(arrays);
        if self.ranks.is_none() {
            self.count.push(shader.kernel("count")?);
        }
        self.scatter.push(shader.kernel("scatter")?);
        Ok(())
    }

    fn pass(&self, pass: &mut Pass, side: usize, count: u32, digit: u32) {
        let blocks = count.div_ceil(self.block);
        let rounds = blocks.div_ceil(self.most_stretches).max(1);
        let stretches = blocks.div_ceil(rounds);
        let job = [count, stretches, digit * DIGIT_BITS, rounds];
        if let Some(count) = self.count.get(side) {
            pass.run(count, stretches, &job);
        }
        pass.run(&self.scan, DIGITS, &job);
        pass.run(&self.scatter[side], stretches, &job);
    }
}
