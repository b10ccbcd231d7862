//! A stable radix sort of 32-bit keys, with or without 32-bit values: eight bits a pass, least significant first.

mod counted;
mod sweep;

use counted::Counted;
use sweep::Sweep;

use super::{Array, Gpu, Number, Pass, Shader, Stage, tuned};
use crate::error::Result;

const DIGIT_BITS: u32 = 8;
pub const DIGITS: u32 = 1 << DIGIT_BITS;

/// A way to find where each block's keys go.
trait Method: Send + Sync {
    /// `arrays` has bound what a pass from the next side reads and writes.
    fn add_side(&mut self, arrays: &Shader) -> Result<()>;

    /// Comes before a series of passes over the same keys, the first of which is by `digit`.
    fn begin(&self, _pass: &mut Pass, _side: usize, _count: u32, _digit: u32) {}

    fn pass(&self, pass: &mut Pass, side: usize, count: u32, digit: u32);
}

#[derive(Clone, Copy)]
struct Shape {
    capacity: u32,
    threads: u32,
    keys_per_thread: u32,
}

impl Shape {
    fn new(gpu: &Gpu, capacity: u32, has_values: bool, sweeps: bool) -> Self {
        let [fewest, most] = gpu.caps.lanes();
        let threads = (8 * fewest).clamp(most, DIGITS);
        // Long blocks make long writes, but need many registers and many keys. A software driver only compiles slower.
        if gpu.caps.software() {
            Self { capacity, threads, keys_per_thread: 4 }
        } else if sweeps && gpu.caps.workgroup_bytes() >= 48 << 10 {
            let keys_per_thread = tuned("sort_keys", if has_values { 40 } else { 44 });
            Self { capacity, threads: tuned("sort_threads", threads), keys_per_thread }
        } else {
            Self { capacity, threads, keys_per_thread: 12 }
        }
    }

    fn block(self) -> u32 {
        self.threads * self.keys_per_thread
    }

    fn blocks(self) -> u32 {
        self.capacity.div_ceil(self.block())
    }
}

#[derive(Clone)]
pub struct Side {
    pub keys: Array,
    pub values: Option<Array>,
}

pub struct Sorter {
    /// A pass goes from one of two sides to the other; a whole sort starts and ends on the first. A third side is a
    /// source, which is only read.
    pub sides: Vec<Side>,
    /// The keys that a workgroup takes at a time.
    pub block: u32,
    method: Box<dyn Method>,
    /// With what a ranking kernel writes bound.
    ranking: Shader,
}

impl Sorter {
    /// With `ranked`, the caller's own kernel comes before each pass. It counts the digits of each block, and gives each
    /// key's rank among those in its block with the same digit.
    pub fn over(gpu: &Gpu, number: Number, keys: &Array, values: Option<&Array>, ranked: bool) -> Result<Self> {
        let capacity = (keys.bytes() / 4) as u32;
        // Narrow subgroups make short blocks, whose ledger would be as large as the keys.
        let has_long_blocks = gpu.caps.lanes()[0] >= 32 || gpu.caps.software();
        let sweeps = !ranked && has_long_blocks && capacity <= sweep::MOST_KEYS && gpu.looks_back_over(capacity);
        let shape = Shape::new(gpu, capacity, values.is_some(), sweeps);
        let base = gpu
            .shader("")
            .stage(Stage::Sort)
            .trusted()
            .define("number", number.name())
            .define("THREADS", shape.threads)
            .define("KEYS_PER_THREAD", shape.keys_per_thread)
            .define("PAIRS", values.is_some());
        let mut ranking = gpu.shader("").define("BLOCK", shape.block());
        let method: Box<dyn Method> = if sweeps {
            Box::new(Sweep::new(base, shape)?)
        } else {
            let counted = Counted::new(base, shape, ranked)?;
            ranking = ranking.bind("counts", &counted.counts).bind_any("ranks", counted.ranks.as_ref());
            Box::new(counted)
        };
        let column = |label| gpu.array::<u32>(label, capacity as usize);
        let sides = vec![
            Side { keys: keys.clone(), values: values.cloned() },
            Side { keys: column("spare keys")?, values: values.map(|_| column("spare values")).transpose()? },
        ];
        let mut sorter = Self { sides, block: shape.block(), method, ranking };
        sorter.bind_side(0)?;
        sorter.bind_side(1)?;
        Ok(sorter)
    }

    /// The side to which a pass from `side` writes.
    pub fn after(side: usize) -> usize {
        1 - side % 2
    }

    fn bind_side(&mut self, side: usize) -> Result<()> {
        let from = &self.sides[side];
        let to = &self.sides[Self::after(side)];
        let arrays = self.ranking.gpu().shader("").bind("keys", &from.keys).bind("key_quads", &from.keys);
        let arrays = arrays.bind_any("values", from.values.as_ref());
        self.method.add_side(&arrays.bind("keys_out", &to.keys).bind_any("values_out", to.values.as_ref()))
    }

    /// Adds a side from which a sort can start and leave `keys` as they are, and `values` too if it has any.
    pub fn add_source(&mut self, keys: &Array, values: &Array) -> Result<()> {
        let has_values = self.sides[0].values.is_some();
        self.sides.push(Side { keys: keys.clone(), values: has_values.then(|| values.clone()) });
        self.bind_side(self.sides.len() - 1)
    }

    /// Lets a ranking kernel read the keys of one side, and write the counts and the ranks.
    pub fn attach(&self, shader: Shader, side: usize) -> Shader {
        shader.sharing(&self.ranking).bind("keys", &self.sides[side].keys)
    }

    /// Comes before passes over the first `count` keys of a side, which go by `digit` and each next one in turn.
    pub fn begin(&self, pass: &mut Pass, side: usize, count: u32, digit: u32) {
        self.method.begin(pass, side, count, digit);
    }

    pub fn pass(&self, pass: &mut Pass, side: usize, count: u32, digit: u32) {
        self.method.pass(pass, side, count, digit);
    }

    /// Sorts the first `count` keys, which have at most `bits` bits.
    pub fn sort(&self, pass: &mut Pass, count: u32, bits: u32) {
        let passes = bits.div_ceil(DIGIT_BITS);
        self.begin(pass, 0, count, 0);
        for digit in 0..passes {
            self.pass(pass, digit as usize % 2, count, digit);
        }
        if passes % 2 == 1 {
            let [home, spare] = [&self.sides[0], &self.sides[1]];
            pass.copy(&spare.keys, &home.keys);
            spare.values.iter().zip(&home.values).for_each(|(from, to)| pass.copy(from, to));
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
        // By counting, by looking back, and by giving that up at once.
        for patience in [None, Some(1000), Some(0)] {
            let mut gpu = gpu.clone();
            gpu.meddling.patience = patience;
            sorts_every_size(&gpu);
        }
    }

    fn sorts_every_size(gpu: &Gpu) {
        let [on_gpu, values] = ["keys", "values"].map(|label| gpu.array::<u32>(label, 70_001).unwrap());
        let sorter = Sorter::over(gpu, Number::U32, &on_gpu, Some(&values), false).unwrap();
        let block = sorter.block;
        for (count, bits) in [(0, 8), (1, 32), (block - 1, 3), (block, 16), (block + 1, 24), (70_001, 32), (70_001, 9)]
        {
            let keys: Vec<u32> =
                (0..count).map(|at| (Stream::new(1, 0).bits(at.into()) >> (64 - bits)) as u32).collect();
            let mut order: Vec<u32> = (0..count).collect();
            on_gpu.write(gpu, 0, &keys).unwrap();
            values.write(gpu, 0, &order).unwrap();
            Timeline::new(gpu).run(|pass| sorter.sort(pass, count, bits)).unwrap();
            order.sort_by_key(|&at| keys[at as usize]);
            assert!(values.read::<u32>(gpu).unwrap().starts_with(&order), "{count} keys of {bits} bits");
        }
    }
}
