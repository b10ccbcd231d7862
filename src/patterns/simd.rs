//! Chooses the SIMD instructions that the `cpu` backend runs on.

use pulp::{Arch, Simd, WithSimd};

/// Runs `work` compiled for the widest SIMD that this processor has. Everything it calls must be inlined into it.
#[inline(always)]
pub fn with_simd<T>(work: impl FnOnce() -> T) -> T {
    Arch::new().dispatch(work)
}

/// The same for work that uses registers of up to 256 bits by name. Without any, it gets arrays of 128 bits.
pub(super) fn on_simd<W: WithSimd>(work: W) -> W::Output {
    match Arch::new() {
        #[cfg(target_arch = "x86_64")]
        Arch::V4(simd) => Simd::vectorize(*simd, work),
        #[cfg(target_arch = "x86_64")]
        Arch::V3(simd) => Simd::vectorize(simd, work),
        #[cfg(target_arch = "aarch64")]
        Arch::Neon(simd) => Simd::vectorize(simd, work),
        _ => work.with_simd(pulp::Scalar128b),
    }
}

/// Whether `with_simd` has registers of 512 bits.
pub fn has_wide_registers() -> bool {
    #[cfg(target_arch = "x86_64")]
    if let Arch::V4(_) = Arch::new() {
        return true;
    }
    false
}

/// What the `cpu` backend runs on, in words that fit its button. Beside AVX-512, `on_simd` still uses AVX2.
pub fn cpu_path() -> String {
    let simd = match Arch::new() {
        #[cfg(target_arch = "x86_64")]
        Arch::V4(_) => "AVX2/512",
        #[cfg(target_arch = "x86_64")]
        Arch::V3(_) => "AVX2",
        #[cfg(target_arch = "aarch64")]
        Arch::Neon(_) => "Neon",
        _ => "baseline SIMD",
    };
    let threads = rayon::current_num_threads();
    format!("{threads} thread{}, {simd}", if threads == 1 { "" } else { "s" })
}
