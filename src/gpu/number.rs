//! The 32-bit number types, held as their bits, and the one order that all backends use.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Number {
    U32,
    I32,
    F32,
}

const SIGN: u32 = 1 << 31;

impl Number {
    /// The name in WGSL, and in scenes.
    pub fn name(self) -> &'static str {
        match self {
            Self::U32 => "u32",
            Self::I32 => "i32",
            Self::F32 => "f32",
        }
    }

    /// A key that orders as an unsigned number does. Floats go from −∞ through −0 and +0 to +∞, and then NaN.
    #[inline(always)]
    pub fn ordered(self, bits: u32) -> u32 {
        match self {
            Self::U32 => bits,
            Self::I32 => bits ^ SIGN,
            Self::F32 => bits ^ ((bits as i32 >> 31) as u32 | SIGN),
        }
    }

    pub fn value(self, bits: u32) -> f64 {
        match self {
            Self::U32 => bits.into(),
            Self::I32 => (bits as i32).into(),
            Self::F32 => f32::from_bits(bits).into(),
        }
    }

    /// The nearest number of this type. Every NaN becomes the same one.
    pub fn bits(self, value: f64) -> u32 {
        match self {
            Self::U32 => value.round() as u32,
            Self::I32 => value.round() as i32 as u32,
            Self::F32 => if value.is_nan() { f32::NAN.abs() } else { value as f32 }.to_bits(),
        }
    }
}
