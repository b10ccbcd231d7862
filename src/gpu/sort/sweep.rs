//! A pass that reads each key once, and finds where a block's keys go by looking back at the blocks before it.

use super::{DIGIT_BITS, DIGITS, Method, Shape};
use crate::error::Result;
use crate::gpu::{Array, Kernel, Pass, Shader, tuned};

/// The ledger has thirty bits for a place.
pub const MOST_KEYS: u32 = 1 << 29;
const PASSES: u32 = u32::BITS / DIGIT_BITS;

pub struct Sweep {
    block: u32,
    /// The workgroups that sweep again, which are none unless one has given up.
    second_try: Array,
    shader: Shader,
    clear: Kernel,
    settle: Kernel,
    mend: Kernel,
    /// From each side.
    survey: Vec<Kernel>,
    sweep: Vec<Kernel>,
}

impl Sweep {
    pub fn new(base: Shader, shape: Shape) -> Result<Self> {
        let gpu = base.gpu().clone();
        let second_try = gpu.table("second try", &[0u32; 4])?;
        let shader = base
            .of("gpu/sort/sweep")
            .define("RANKED", false)
            .define("PATIENCE", gpu.patience())
            .define("WINDOW", tuned("sort_window", 8))
            .bind("ledger", &gpu.array::<u32>("ledger", (shape.blocks() * DIGITS) as usize)?)
            .bind("starts", &gpu.table("digit starts", &[0u32; (PASSES * DIGITS) as usize])?)
            .bind("given_up", &gpu.table("given up", &[0u32])?)
            .bind("second_try", &second_try);
        Ok(Self {
            block: shape.block(),
            second_try,
            clear: shader.kernel("clear")?,
            settle: shader.kernel("settle")?,
            mend: shader.kernel("mend")?,
            shader,
            survey: Vec::new(),
            sweep: Vec::new(),
        })
    }
}

impl Method for Sweep {
    fn add_side(&mut self, arrays: &Shader) -> Result<()> {
        let shader = self.shader.clone().sharing(arrays);
        self.survey.push(shader.kernel("survey")?);
        self.sweep.push(shader.kernel("sweep")?);
        Ok(())
    }

    fn begin(&self, pass: &mut Pass, side: usize, count: u32, digit: u32) {
        let groups = count.div_ceil(self.block).min(tuned("survey_groups", 1056));
        pass.each(&self.clear, PASSES * DIGITS, &());
        pass.run(&self.survey[side], groups, &[count, groups, digit * DIGIT_BITS, 0]);
        pass.run(&self.settle, PASSES, &());
    }

    fn pass(&self, pass: &mut Pass, side: usize, count: u32, digit: u32) {
        let blocks = count.div_ceil(self.block);
        let job = |is_second_try: bool| [count, blocks, digit * DIGIT_BITS, is_second_try.into()];
        pass.run(&self.sweep[side], blocks, &job(false));
        pass.run(&self.mend, 1, &job(false));
        pass.run_indirect(&self.sweep[side], &self.second_try, &job(true));
    }
}
