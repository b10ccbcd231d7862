//! One SIMD register of f32, one for each neighbour or body.

use std::ops::{Add, Div, Mul, Sub};

use pulp::Simd;

use crate::formula::Real;

/// No register that `on_simd` gives has more lanes.
pub const MOST_LANES: usize = 8;

#[derive(Clone, Copy)]
pub struct Lanes<S: Simd> {
    simd: S,
    values: S::f32s,
}

impl<S: Simd> Lanes<S> {
    pub const COUNT: usize = S::F32_LANES;

    #[inline(always)]
    pub fn splat(simd: S, value: f32) -> Self {
        Self { simd, values: simd.splat_f32s(value) }
    }

    #[inline(always)]
    pub fn load(simd: S, values: &[f32]) -> Self {
        Self { simd, values: bytemuck::pod_read_unaligned(bytemuck::cast_slice(&values[..Self::COUNT])) }
    }

    #[inline(always)]
    pub fn store(self, values: &mut [f32]) {
        values[..Self::COUNT].copy_from_slice(self.each());
    }

    /// The four components of the records with these indices. The lanes are in an order of the processor's choosing.
    ///
    /// # Safety
    ///
    /// Every index must be that of a record. Checking them would be a third of the instructions.
    #[inline(always)]
    pub unsafe fn gather(simd: S, records: &[[f32; 4]], indices: &[u32]) -> [Self; 4] {
        let mut rows = [simd.splat_f32s(0.0); 4];
        for (slot, &index) in bytemuck::cast_slice_mut::<_, [f32; 4]>(&mut rows).iter_mut().zip(&indices[..Self::COUNT])
        {
            debug_assert!((index as usize) < records.len());
            // SAFETY: the caller vouches for it.
            *slot = unsafe { *records.get_unchecked(index as usize) };
        }
        let [x, y, z, w] = simd.deinterleave_shfl_f32s(rows);
        [Self { simd, values: x }, Self { simd, values: y }, Self { simd, values: z }, Self { simd, values: w }]
    }

    /// For each lane of a gather, which of the indices it holds.
    #[inline(always)]
    pub fn order(simd: S) -> [usize; MOST_LANES] {
        let records: [[f32; 4]; MOST_LANES] = std::array::from_fn(|index| [index as f32; 4]);
        // SAFETY: there are eight records.
        let gathered = unsafe { Self::gather(simd, &records, &[0, 1, 2, 3, 4, 5, 6, 7]) }[0];
        std::array::from_fn(|lane| gathered.each().get(lane).map_or(0, |&index| index as usize))
    }

    #[inline(always)]
    pub fn each(&self) -> &[f32] {
        bytemuck::cast_slice(std::slice::from_ref(&self.values))
    }

    #[inline(always)]
    pub fn sum(self) -> f32 {
        self.simd.reduce_sum_f32s(self.values)
    }

    /// A bit for each lane whose sign is set.
    #[inline(always)]
    pub fn signs(self) -> u32 {
        #[cfg(target_arch = "x86_64")]
        if let Some(wide) = (&self.simd as &dyn std::any::Any).downcast_ref::<pulp::x86::V3>() {
            return wide.avx._mm256_movemask_ps(bytemuck::cast(self.values)) as u32;
        }
        self.each().iter().rfold(0, |bits, value| bits << 1 | value.to_bits() >> 31)
    }

    /// `self * factor + term`, fused where the processor can.
    #[inline(always)]
    pub fn mul_add(self, factor: Self, term: Self) -> Self {
        Self { values: self.simd.mul_add_e_f32s(self.values, factor.values, term.values), ..self }
    }

    /// One over the square root of positive, finite numbers, to about the last two bits.
    #[inline(always)]
    pub fn inverse_root(self) -> Self {
        // Intel's divider is no wider with AVX-512 than without, so there an estimate takes one step of Newton's method.
        #[cfg(target_arch = "x86_64")]
        if let Some(wide) = (&self.simd as &dyn std::any::Any).downcast_ref::<pulp::x86::V4>() {
            let values = bytemuck::cast(wide.avx512f._mm512_rsqrt14_ps(bytemuck::cast(self.values)));
            let estimate = Self { values, ..self };
            return estimate * (self * estimate).mul_add(self.of(-0.5) * estimate, self.of(1.5));
        }
        self.of(1.0) / self.sqrt()
    }

    /// The nearest whole number of periods, given their inverse. Adding 1.5 × 2²³ rounds to one.
    #[inline(always)]
    pub fn in_periods(self, inverse: f32) -> Self {
        let rounding = self.of(12_582_912.0);
        self.mul_add(self.of(inverse), rounding) - rounding
    }

    /// Less so many of a `length`.
    #[inline(always)]
    pub fn less(self, count: Self, length: f32) -> Self {
        count.mul_add(self.of(-length), self)
    }
}

macro_rules! arithmetic {
    ($($name:ident $method:ident $operation:ident),*) => {$(
        impl<S: Simd> $name for Lanes<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self { values: self.simd.$operation(self.values, other.values), ..self }
            }
        }
    )*};
}

arithmetic!(Add add add_f32s, Sub sub sub_f32s, Mul mul mul_f32s, Div div div_f32s);

impl<S: Simd> Real for Lanes<S> {
    #[inline(always)]
    fn of(self, value: f32) -> Self {
        Self::splat(self.simd, value)
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        Self { values: self.simd.sqrt_f32s(self.values), ..self }
    }

    #[inline(always)]
    fn min(self, other: Self) -> Self {
        Self { values: self.simd.min_f32s(self.values, other.values), ..self }
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        Self { values: self.simd.max_f32s(self.values, other.values), ..self }
    }

    #[inline(always)]
    fn if_under(self, bound: Self, then: Self, otherwise: Self) -> Self {
        let under = self.simd.less_than_f32s(self.values, bound.values);
        // pulp's `select_f32s` is not inlined, and a call would cost more than the rest of a pair.
        let chosen = self.simd.select_u32s(under, bytemuck::cast(then.values), bytemuck::cast(otherwise.values));
        Self { values: bytemuck::cast(chosen), ..self }
    }

    #[inline(always)]
    fn look_up(mut self, table: &[f32]) -> Self {
        for value in bytemuck::cast_slice_mut::<_, f32>(std::slice::from_mut(&mut self.values)) {
            *value = table[(*value as u32 as usize).min(table.len() - 1)];
        }
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct InverseRoot(f32);

    impl pulp::WithSimd for InverseRoot {
        type Output = f32;

        #[inline(always)]
        fn with_simd<S: Simd>(self, simd: S) -> f32 {
            Lanes::splat(simd, self.0).inverse_root().each()[Lanes::<S>::COUNT - 1]
        }
    }

    #[test]
    fn inverse_roots_are_right_at_every_width_and_magnitude() {
        for square in (-1000..1000).map(|power| 1.07f32.powi(power)) {
            let widest = pulp::Arch::new().dispatch(InverseRoot(square));
            for root in [widest, crate::patterns::on_simd(InverseRoot(square))] {
                let error = f64::from(root) * f64::from(square).sqrt() - 1.0;
                assert!(error.abs() < 2.5e-7, "{root} for {square}");
            }
        }
    }
}
