//! Counter-based randomness: a value depends only on its seed, stream and index, never on who asks first.

/// SplitMix64's output function.
fn mix(mut x: u64) -> u64 {
    x = (x ^ (x >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    x = (x ^ (x >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ (x >> 31)
}

const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;

#[derive(Debug, Clone, Copy)]
pub struct Stream(u64);

impl Stream {
    /// Streams with one seed and different `purpose`s are independent.
    pub fn new(seed: u64, purpose: u64) -> Self {
        Self(mix(mix(seed.wrapping_add(GOLDEN)) ^ purpose.wrapping_mul(GOLDEN)))
    }

    pub fn bits(self, index: u64) -> u64 {
        mix(self.0.wrapping_add(index.wrapping_mul(GOLDEN)))
    }

    /// Uniform in [0, 1).
    pub fn unit(self, index: u64) -> f64 {
        (self.bits(index) >> 11) as f64 / (1u64 << 53) as f64
    }

    /// Uniform in 0..bound.
    pub fn below(self, index: u64, bound: u32) -> u32 {
        ((u128::from(self.bits(index)) * u128::from(bound)) >> 64) as u32
    }

    /// Standard normal, by Box and Muller's method.
    pub fn normal(self, index: u64) -> f64 {
        let radius = (-2.0 * (1.0 - self.unit(2 * index)).ln()).sqrt();
        radius * (std::f64::consts::TAU * self.unit(2 * index + 1)).cos()
    }

    /// A uniformly random order of 0..len.
    pub fn permutation(self, len: u32) -> Vec<u32> {
        let mut order: Vec<u32> = (0..len).collect();
        for last in (1..len).rev() {
            order.swap(last as usize, self.below(last.into(), last + 1) as usize);
        }
        order
    }
}

/// Wellons's `lowbias32` hash, which shaders can compute too: the twin of `scramble` in `gpu/random.wgsl`.
#[inline(always)]
pub fn scramble(mut x: u32) -> u32 {
    x = x.wrapping_add(0x9e37_79b9);
    x = (x ^ (x >> 16)).wrapping_mul(0x7feb_352d);
    x = (x ^ (x >> 15)).wrapping_mul(0x846c_a68b);
    x ^ (x >> 16)
}

/// Random bits for one element at one step, the same on every backend.
#[inline(always)]
pub fn draw(seed: u32, step: u32, element: u32) -> u32 {
    scramble(scramble(scramble(seed) ^ step).wrapping_add(scramble(element)))
}

/// Three uniform numbers of mean zero and variance one, from ten bits each.
#[inline(always)]
pub fn jitter(seed: u32, step: u32, element: u32) -> glam::Vec3 {
    let bits = draw(seed, step, element);
    (glam::UVec3::new(bits & 1023, bits >> 10 & 1023, bits >> 20 & 1023).as_vec3() - 511.5) * (12f32.sqrt() / 1024.0)
}
