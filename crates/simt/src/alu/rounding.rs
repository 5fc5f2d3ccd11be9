//! Arithmetic that rounds towards zero or an infinity, which Rust cannot ask of the processor.
//!
//! Single precision is worked in double, where the error's sign can be had exactly. Double
//! precision is rare enough for a software library.

use ptx::Rounding;
use rustc_apfloat::ieee::Double;
use rustc_apfloat::{Float, Round};

use super::real::Real;

/// The operations that IEEE 754 rounds correctly.
#[derive(Clone, Copy, Debug)]
pub(super) enum Arithmetic {
    Add,
    Mul,
    Fma,
    Div,
    Sqrt,
}

/// A type that can be rounded in a chosen direction.
pub(super) trait Directed: Real {
    /// The result of `arithmetic`, rounded towards zero or an infinity.
    fn directed(arithmetic: Arithmetic, operands: [Self; 3], rounding: Rounding) -> Self;
}

impl Directed for f32 {
    fn directed(arithmetic: Arithmetic, [a, b, c]: [f32; 3], rounding: Rounding) -> f32 {
        // A quotient or root of floats that is not itself a float is much further from every float than
        // a double's own rounding, so the double can stand for it.
        let exact = match arithmetic {
            Arithmetic::Add => Exact::fma(a, 1.0, b, rounding),
            Arithmetic::Mul => Exact::of(f64::from(a) * f64::from(b)),
            Arithmetic::Fma => Exact::fma(a, b, c, rounding),
            Arithmetic::Div => Exact::of(f64::from(a) / f64::from(b)),
            Arithmetic::Sqrt => Exact::of(f64::from(a).sqrt()),
        };
        to_f32(exact, rounding)
    }
}

impl Directed for f64 {
    fn directed(arithmetic: Arithmetic, operands: [f64; 3], rounding: Rounding) -> f64 {
        match soft::<Double>(arithmetic, operands.map(f64::to_bits), rounding) {
            Some(bits) => f64::from_bits(bits),
            None => sqrt(operands[0], rounding),
        }
    }
}

/// The operation on the bits of any format. The library has no square root.
pub(super) fn soft<F: Float>(
    arithmetic: Arithmetic,
    operands: [u64; 3],
    rounding: Rounding,
) -> Option<u64> {
    let ([a, b, c], round) = (
        operands.map(|bits| F::from_bits(bits.into())),
        soft_rounding(rounding),
    );
    let result = match arithmetic {
        Arithmetic::Add => a.add_r(b, round),
        Arithmetic::Mul => a.mul_r(b, round),
        Arithmetic::Fma => a.mul_add_r(b, c, round),
        Arithmetic::Div => a.div_r(b, round),
        Arithmetic::Sqrt => return None,
    };
    Some(result.value.to_bits() as u64)
}

pub(super) fn soft_rounding(rounding: Rounding) -> Round {
    match rounding {
        Rounding::NearestAway => Round::NearestTiesToAway,
        Rounding::Zero => Round::TowardZero,
        Rounding::Down => Round::TowardNegative,
        Rounding::Up => Round::TowardPositive,
        Rounding::Nearest | Rounding::Approx | Rounding::Full => Round::NearestTiesToEven,
    }
}

/// A number as the nearest double and what that leaves out.
#[derive(Clone, Copy)]
pub(super) struct Exact {
    nearest: f64,
    error: f64,
}

impl Exact {
    fn of(value: f64) -> Self {
        Self {
            nearest: value,
            error: 0.0,
        }
    }

    #[inline(always)]
    pub(super) fn equals(self, value: f32) -> bool {
        (self.nearest == f64::from(value)) & (self.error == 0.0)
    }

    /// `a × b + c`. The product fits a double, and Knuth's two-sum recovers the sum's error.
    #[inline(always)]
    pub(super) fn fma(a: f32, b: f32, c: f32, rounding: Rounding) -> Self {
        let (product, c) = (f64::from(a) * f64::from(b), f64::from(c));
        // Terms that cancel give -0 when rounding down, and +0 otherwise.
        let nearest = if rounding == Rounding::Down {
            -(-product - c)
        } else {
            product + c
        };
        let c_share = nearest - product;
        Self {
            nearest,
            error: (product - (nearest - c_share)) + (c - c_share),
        }
    }
}

/// Rounds to the nearest float, then steps once if that went the wrong way.
#[inline(always)]
pub(super) fn to_f32(exact: Exact, rounding: Rounding) -> f32 {
    let rounded = exact.nearest as f32;
    let excess = (f64::from(rounded) - exact.nearest) - exact.error;
    let (too_high, too_low, negative) = (excess > 0.0, excess < 0.0, rounded.is_sign_negative());
    let (too_large, too_small) = if negative {
        (too_low, too_high)
    } else {
        (too_high, too_low)
    };
    let (inwards, outwards) = match rounding {
        Rounding::Zero => (true, false),
        Rounding::Down => (!negative, negative),
        Rounding::Up => (negative, !negative),
        _ => (false, false),
    };
    let step = i32::from(outwards & too_small) - i32::from(inwards & too_large);
    f32::from_bits(rounded.to_bits().wrapping_add_signed(step)).settled([])
}

fn sqrt(a: f64, rounding: Rounding) -> f64 {
    let root = a.sqrt();
    // Tiny numbers are scaled by an even power of two, so that the excess cannot underflow.
    let scale = if a < 1.0 {
        f64::from_bits((1023 + 256) << 52)
    } else {
        1.0
    };
    let excess = (root * scale).mul_add(root * scale, -(a * scale * scale));
    match rounding {
        Rounding::Zero | Rounding::Down if excess > 0.0 => root.next_down(),
        Rounding::Up if excess < 0.0 => root.next_up(),
        _ => root,
    }
}
