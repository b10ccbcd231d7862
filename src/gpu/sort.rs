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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::Timeline;
    use crate::random::Stream;

    #[test]
    fn sorts_as_the_standard_library_does() {
        let variants = crate::tests::variants();
        let Some(gpu) = variants.iter().find_map(|(_, machine)| machine.gpu().ok()) else { return };
        let sorter = Sorter::new(gpu, 70_001).unwrap();
        let block = sorter.block;
        for (count, bits) in [(0, 8), (1, 32), (block - 1, 3), (block, 16), (block + 1, 24), (70_001, 32), (70_001, 9)]
        {
            let keys: Vec<u32> =
                (0..count).map(|at| (Stream::new(1, 0).bits(at.into()) >> (64 - bits)) as u32).collect();
            let mut order: Vec<u32> = (0..count).collect();
            sorter.keys.write(gpu, 0, &keys).unwrap();
            sorter.values.write(gpu, 0, &order).unwrap();
            Timeline::new(gpu).run(|pass| sorter.sort(pass, count, bits)).unwrap();
            order.sort_by_key(|&at| keys[at as usize]);
            assert!(sorter.values.read::<u32>(gpu).unwrap().starts_with(&order), "{count} keys of {bits} bits");
        }
    }
}
