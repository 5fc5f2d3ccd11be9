//! What `f32` and `f64` share, and the NaNs that the card makes of each.

use std::ops::{Add, Div, Mul, Neg, Sub};

/// A floating-point type that the processor has.
pub(super) trait Real:
    Copy
    + PartialOrd
    + Into<f64>
    + Neg<Output = Self>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
{
    const ZERO: Self;
    const ONE: Self;
    const MIN_POSITIVE: Self;

    fn from_register(bits: u64) -> Self;
    fn to_register(self) -> u64;
    fn is_nan(self) -> bool;
    fn is_sign_negative(self) -> bool;
    fn abs(self) -> Self;
    fn sqrt(self) -> Self;
    fn mul_add(self, factor: Self, addend: Self) -> Self;

    /// Zero of the same sign if it is subnormal.
    fn flushed(self) -> Self;

    /// If it is NaN, the NaN that the card gives for these operands. The processor's own differs.
    /// Of several NaNs among them, the last one listed wins.
    fn settled<const N: usize>(self, operands: [Self; N]) -> Self;
}

/// `.sat`: into [0, 1], with NaN as 0.
#[inline(always)]
pub(super) fn saturate<T: Real>(a: T) -> T {
    let positive = if a > T::ZERO { a } else { T::ZERO };
    if positive < T::ONE { positive } else { T::ONE }
}

/// The methods that only pass on to the type's own.
macro_rules! inherent {
    ($ty:ty, $bits:ty) => {
        const ZERO: Self = 0.0;
        const ONE: Self = 1.0;
        const MIN_POSITIVE: Self = <$ty>::MIN_POSITIVE;

        #[inline(always)]
        fn from_register(bits: u64) -> Self {
            Self::from_bits(bits as $bits)
        }
        #[inline(always)]
        fn to_register(self) -> u64 {
            self.to_bits().into()
        }
        #[inline(always)]
        fn is_nan(self) -> bool {
            <$ty>::is_nan(self)
        }
        #[inline(always)]
        fn is_sign_negative(self) -> bool {
            <$ty>::is_sign_negative(self)
        }
        #[inline(always)]
        fn abs(self) -> Self {
            <$ty>::abs(self)
        }
        /// The optimiser takes any NaN that replaces a plain root's for the processor's own, and so
        /// would undo `settled`. It does not see through this.
        #[inline(always)]
        fn sqrt(self) -> Self {
            let root = <$ty>::sqrt(self.abs()).copysign(self);
            if self < 0.0 { <$ty>::NAN } else { root }
        }
        #[inline(always)]
        fn mul_add(self, factor: Self, addend: Self) -> Self {
            <$ty>::mul_add(self, factor, addend)
        }
        #[inline(always)]
        fn flushed(self) -> Self {
            if self.is_subnormal() {
                Self::ZERO.copysign(self)
            } else {
                self
            }
        }
    };
}

impl Real for f32 {
    inherent!(f32, u32);

    /// Single precision has one NaN for every occasion.
    #[inline(always)]
    fn settled<const N: usize>(self, _: [Self; N]) -> Self {
        Self::from_bits(if self.is_nan() {
            0x7FFF_FFFF
        } else {
            self.to_bits()
        })
    }
}

impl Real for f64 {
    inherent!(f64, u64);

    /// Double precision passes on an operand's NaN, made quiet, and has another for `0 / 0` and its kin.
    #[inline(always)]
    fn settled<const N: usize>(self, operands: [Self; N]) -> Self {
        let mut nan = 0xFFF8_0000_0000_0000;
        for operand in operands {
            nan = if operand.is_nan() {
                operand.to_bits() | 1 << 51
            } else {
                nan
            };
        }
        Self::from_bits(if self.is_nan() { nan } else { self.to_bits() })
    }
}
