//! A stable radix sort of 32-bit keys with 32-bit values.
//!
//! Eight bits a pass, least significant first. Each pass counts digits by block, scans the counts, and scatters, in
//! three dispatches, so no workgroup ever waits for another.

use super::{Array, Gpu, Kernel, Pass, tuned};
use crate::error::Result;

const DIGIT_BITS: u32 = 8;
const DIGITS: u32 = 1 << DIGIT_BITS;

pub struct Sorter {
    /// The input and, after [`Sorter::sort`], the output.
    pub keys: Array,
    pub values: Array,
    spare: [Array; 2],
    block: u32,
    scan: Kernel,
    /// Count and scatter, for the passes into the spare arrays and for those back.
    directions: [[Kernel; 2]; 2],
}

impl Sorter {
    pub fn new(gpu: &Gpu, capacity: u32) -> Result<Self> {
        let threads = (8 * gpu.caps.lanes()[0]).clamp(gpu.caps.lanes()[1], DIGITS);
        let keys_per_thread = tuned("sort_keys", 8);
        let block = threads * keys_per_thread;
        let column = |label| gpu.array::<u32>(label, capacity as usize);
        let (keys, values) = (column("sort keys")?, column("sort values")?);
        let spare = [column("spare keys")?, column("spare values")?];
        let shader = gpu
            .shader("gpu/sort")
            .define("THREADS", threads)
            .define("KEYS_PER_THREAD", keys_per_thread)
            .bind("counts", &gpu.array::<u32>("digit counts", (capacity.div_ceil(block) * DIGITS) as usize)?)
            .bind("totals", &gpu.table("digit totals", &[0u32; DIGITS as usize])?);
        let direction = |[keys, values]: [&Array; 2], [keys_out, values_out]: [&Array; 2]| -> Result<_> {
            let shader = shader.clone().bind("keys", keys).bind("values", values);
            let shader = shader.bind("keys_out", keys_out).bind("values_out", values_out);
            Ok([shader.kernel("count")?, shader.kernel("scatter")?])
        };
        let directions =
            [direction([&keys, &values], spare.each_ref())?, direction(spare.each_ref(), [&keys, &values])?];
        Ok(Self { scan: shader.kernel("scan")?, keys, values, spare, block, directions })
    }

    /// Sorts the first `count` pairs, whose keys have at most `bits` bits.
    pub fn sort(&self, pass: &mut Pass, count: u32, bits: u32) {
        let (blocks, passes) = (count.div_ceil(self.block), bits.div_ceil(DIGIT_BITS));
        for digit in 0..passes {
            let [counter, scatter] = &self.directions[digit as usize % 2];
            let job = [count, blocks, digit * DIGIT_BITS];
            pass.run(counter, blocks, &job);
            pass.run(&self.scan, DIGITS, &job);
            pass.run(scatter, blocks, &job);
        }
        if passes % 2 == 1 {
            pass.copy(&self.spare[0], &self.keys);
            pass.copy(&self.spare[1], &self.values);
        }
    }
}
