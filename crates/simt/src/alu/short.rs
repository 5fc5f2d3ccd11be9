//! The two 16-bit floats, worked in single precision and without branches, so that loops vectorise.

use ptx::Rounding;

use super::rounding::{self, Exact};

/// The one NaN that the card makes, in either format.
const NAN: u32 = 0x7FFF;

/// A 16-bit format. A value is the low half of a word.
pub(crate) trait Short {
    /// The float that it equals.
    fn widen(bits: u32) -> f32;
    /// The nearest value, ties to even.
    fn narrow(value: f32) -> u32;

    /// Applies `function` to the low halves, and to the high ones.
    #[inline(always)]
    fn on_pairs(words: [u32; 3], function: impl Fn([f32; 3]) -> f32) -> u32 {
        let [a, b, c] = words;
        let low = function([Self::widen(a), Self::widen(b), Self::widen(c)]);
        let high = function([
            Self::widen(a >> 16),
            Self::widen(b >> 16),
            Self::widen(c >> 16),
        ]);
        Self::narrow(low) | Self::narrow(high) << 16
    }
}

/// `__half`.
pub(crate) struct Half;

/// `__nv_bfloat16`.
pub(crate) struct Brain;

impl Half {
    /// A float's exponent is biased by this much more than a half's.
    const EXTRA_BIAS: u32 = (127 - 15) << 23;
    const SMALLEST_NORMAL: f32 = 1.0 / 16384.0;
}

impl Short for Half {
    #[inline(always)]
    fn widen(bits: u32) -> f32 {
        let magnitude = bits & 0x7FFF;
        let wide = if magnitude < 0x400 {
            (magnitude as f32 * (Self::SMALLEST_NORMAL / 1024.0)).to_bits()
        } else if magnitude < 0x7C00 {
            (magnitude << 13) + Self::EXTRA_BIAS
        } else {
            magnitude << 13 | f32::INFINITY.to_bits()
        };
        f32::from_bits(wide | (bits & 0x8000) << 16)
    }

    #[inline(always)]
    fn narrow(value: f32) -> u32 {
        let magnitude = value.abs();
        let short = if magnitude < Self::SMALLEST_NORMAL {
            // Beside 0.5, a float's last place is that of a subnormal half, so the addition rounds.
            (magnitude + 0.5).to_bits() - 0.5_f32.to_bits()
        } else {
            drop_bits(magnitude.to_bits().wrapping_sub(Self::EXTRA_BIAS), 13).min(0x7C00)
        };
        if value.is_nan() {
            NAN
        } else {
            short | value.to_bits() >> 16 & 0x8000
        }
    }
}

impl Short for Brain {
    #[inline(always)]
    fn widen(bits: u32) -> f32 {
        f32::from_bits(bits << 16)
    }

    #[inline(always)]
    fn narrow(value: f32) -> u32 {
        if value.is_nan() {
            NAN
        } else {
            drop_bits(value.to_bits(), 16)
        }
    }
}

/// Shifts right, rounding to the nearest and ties to even.
#[inline(always)]
fn drop_bits(bits: u32, count: u32) -> u32 {
    bits.wrapping_add((1 << (count - 1)) - 1 + (bits >> count & 1)) >> count
}

/// `a × b + c`, made odd if it is inexact. Rounding that again gives what rounding once would.
#[inline(always)]
pub(super) fn fma_to_odd([a, b, c]: [f32; 3]) -> f32 {
    let exact = Exact::fma(a, b, c, Rounding::Zero);
    let truncated = rounding::to_f32(exact, Rounding::Zero);
    let is_inexact = truncated.is_finite() & !exact.equals(truncated);
    f32::from_bits(truncated.to_bits() | u32::from(is_inexact))
}
